package subdivide

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/tubular/tubular/internal/parallel"
)

// A Verdict is what a Judge says of one cell.
type Verdict int

const (
	// Split asks for the two halves of the cell.
	Split Verdict = iota
	// Drop settles the cell with nothing to record.
	Drop
	// Keep settles the cell and records the judge's finding.
	Keep
	// GiveUp lists the cell as undecided.
	GiveUp
)

// A Judge rules on a cell, given the jet of each function over it. Its ruling
// must depend on nothing else.
type Judge[T any] func(cell Box, jets []Jet) (Verdict, T)

// A Narrower is a Judge that may shrink a cell to the part that matters before
// it asks for a split.
type Narrower[T any] func(cell *Box, jets []Jet) (Verdict, T)

// DefaultCells is the budget of a walk unless Limits sets another.
const DefaultCells = 1 << 20

// maxCuts limits the cuts across one axis, once a cell is shorter than 1. Only near
// zero do floats allow more.
const maxCuts = 72

// maxDepth is how deep a walk from root may go. A huge box gets as fine cells as a
// unit one.
func maxDepth(root Box) int {
	reach := root.Reach()
	_, doublings := math.Frexp(slices.Max(reach[:]))
	return (maxCuts + max(doublings-1, 0)) * root.N
}

// block is how many cells a worker takes at a time.
const block = 32

// Limits bounds a walk. The zero value works.
type Limits struct {
	// Cells is the most cells to examine; 0 is DefaultCells.
	Cells int
	// Threads is the number of goroutines; 0 is one for each processor.
	Threads int
}

// An Outcome is the result of a walk. The settled and the undecided cells
// together cover the box.
type Outcome[T any] struct {
	Found     []T
	Undecided []Box
	// Cells is the number of cells examined.
	Cells int
	// OutOfCells and Interrupted say why the walk ended early, if it did.
	OutOfCells, Interrupted bool
}

// Walk subdivides root breadth first. It calls newJudge once for each goroutine,
// with an encloser that the judge may use. Unless ctx ends, the outcome is the
// same, in the same order, on any number of threads.
func Walk[T any](ctx context.Context, f Field, root Box, lim Limits, newJudge func(Encloser) Judge[T]) Outcome[T] {
	return walk(ctx, f, root, lim, Box.Split, func(enc Encloser) Narrower[T] {
		judge := newJudge(enc)
		return func(cell *Box, jets []Jet) (Verdict, T) { return judge(*cell, jets) }
	})
}

// WalkNarrowing is like [Walk], but cuts each cell across the side that is longest
// beside the root's. Its cells are not nested, and cover only the parts that matter.
func WalkNarrowing[T any](ctx context.Context, f Field, root Box, lim Limits, newJudge func(Encloser) Narrower[T]) Outcome[T] {
	return walk(ctx, f, root, lim, func(b Box) (lo, hi Box, ok bool) { return b.CutLongest(root) }, newJudge)
}

type splitter func(Box) (lo, hi Box, ok bool)

func walk[T any](ctx context.Context, f Field, root Box, lim Limits, split splitter, newJudge func(Encloser) Narrower[T]) Outcome[T] {
	if lim.Cells <= 0 {
		lim.Cells = DefaultCells
	}
	if lim.Threads <= 0 {
		lim.Threads = runtime.GOMAXPROCS(0)
	}
	var out Outcome[T]
	var workers []*worker[T]
	root.Depth = 0
	for level := []Box{root}; len(level) > 0; {
		if room := lim.Cells - out.Cells; len(level) > room {
			out.Undecided, out.OutOfCells = append(out.Undecided, level[room:]...), true
			level = level[:room]
		}
		rulings := make([]ruling[T], (len(level)+block-1)/block)
		for len(workers) < min(lim.Threads, len(rulings)) {
			enc := f.NewEncloser()
			workers = append(workers, &worker[T]{enc, newJudge(enc), split, make([]Jet, block*f.Outputs()), maxDepth(root)})
		}
		ruleLevel(ctx, workers, level, rulings)
		level = out.collect(rulings)
	}
	return out
}

// A ruling holds the verdicts on one block of cells.
type ruling[T any] struct {
	found           []T
	next, undecided []Box
	examined        int
}

// collect adds a level's rulings to the outcome, and returns the next level.
func (o *Outcome[T]) collect(rulings []ruling[T]) (next []Box) {
	for _, r := range rulings {
		o.Found = append(o.Found, r.found...)
		o.Undecided = append(o.Undecided, r.undecided...)
		o.Cells += r.examined
		o.Interrupted = o.Interrupted || r.examined == 0
		next = append(next, r.next...)
	}
	return next
}

func ruleLevel[T any](ctx context.Context, workers []*worker[T], level []Box, rulings []ruling[T]) {
	var taken atomic.Int64
	parallel.Each(len(workers), len(rulings), func() func(int) {
		w := workers[taken.Add(1)-1]
		return func(i int) {
			cells := level[i*block : min(len(level), (i+1)*block)]
			if ctx.Err() != nil {
				rulings[i].undecided = cells
			} else {
				rulings[i] = w.rule(cells)
			}
		}
	})
}

type worker[T any] struct {
	enc      Encloser
	judge    Narrower[T]
	split    splitter
	jets     []Jet
	maxDepth int
}

func (w *worker[T]) rule(cells []Box) ruling[T] {
	r := ruling[T]{examined: len(cells)}
	outputs := len(w.jets) / block
	w.enc.Enclose(cells, w.jets[:len(cells)*outputs])
	for i, cell := range cells {
		switch verdict, finding := w.judge(&cell, w.jets[i*outputs:][:outputs]); verdict {
		case Drop:
		case Keep:
			r.found = append(r.found, finding)
		case GiveUp:
			r.undecided = append(r.undecided, cell)
		case Split:
			if lo, hi, ok := w.split(cell); ok && cell.Depth < w.maxDepth {
				r.next = append(r.next, lo, hi)
			} else {
				r.undecided = append(r.undecided, cell)
			}
		}
	}
	return r
}
