// Package branch widens a proved radius by branch and bound, over the inputs or over the
// ranges of hidden units. It serves every node and norm. It only searches: each bound,
// narrowing and split is a step of the ledger. See docs/proofs/branching.md.
package branch

import (
	"context"
	"math"
	"sync"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/internal/search/batch"
)

// A Query says what a search may spend, and what is known.
type Query struct {
	// Budget is the work allowed, in multiplications inside a matrix product. With one
	// thread, the result depends on nothing else.
	Budget  int64
	Threads int
	// Memory is about how many bytes open subdomains may take.
	Memory int
	// Curved lets a search for the widest radius use quadratic certificates, as a decision always may.
	Curved bool
	// Upper is the length of a step known to meet the goal, or +Inf.
	Upper float64
	// Suggest, if not nil, is given steps at which a clause holds or comes close. It
	// returns the length of the shortest such step that it knows. Calls do not overlap.
	Suggest func(step []float64, clause int) float64
}

// A Problem holds the set-up that all searches on one graph share. It is safe for concurrent use.
type Problem struct {
	*check.Problem
	weights32 func() *batch.Weights[float32]
	weights64 func() *batch.Weights[float64]
	workers   sync.Pool
}

// New prepares a problem. It costs nothing until the first search.
func New(p *check.Problem) *Problem {
	b := &Problem{
		Problem:   p,
		weights32: sync.OnceValue(func() *batch.Weights[float32] { return batch.NewWeights[float32](p.Frame) }),
		weights64: sync.OnceValue(func() *batch.Weights[float64] { return batch.NewWeights[float64](p.Frame) }),
	}
	b.workers.New = func() any { return b.newWorker() }
	return b
}

// Budget returns the work that a row deserves at the highest effort: about a second for a
// small graph, and some five for a large one.
func Budget(g *graph.Graph) int64 { return min(max(1e6*int64(g.Weights()), 1e10), 5.5e10) }

// with lends a worker for one tree, and returns the work that it did.
func (p *Problem) with(l *check.Ledger, t *tree, do func(*worker)) int64 {
	w := p.workers.Get().(*worker)
	defer p.workers.Put(w)
	began := w.spent()
	w.ledger, w.tree = l.With(w.checker), t
	do(w)
	w.ledger, w.tree = nil, nil
	return w.spent() - began
}

// grow works on a tree for about that much more work.
func (p *Problem) grow(ctx context.Context, l *check.Ledger, t *tree, work int64) {
	if t.until = t.work + work; t.root == nil {
		return
	}
	parallel.Each(t.Threads, max(t.Threads, 1), func() func(int) {
		return func(int) { p.with(l, t, func(w *worker) { w.grow(ctx) }) }
	})
}

// finish goes on with a tree that is nearly closed, up to that much work in all. One that is
// left open seldom proves anything.
func (p *Problem) finish(ctx context.Context, l *check.Ledger, t *tree, most int64) {
	for before := int64(-1); before < t.work && t.work < most && 0 < t.open() && t.open()*nearlyClosed <= t.nodes; {
		before = t.work
		p.grow(ctx, l, t, t.work/8)
	}
}

// A Decision is an attempt to prove one radius, which can be taken up again. Its ledger must
// not begin another cover in between.
type Decision struct {
	problem *Problem
	ledger  *check.Ledger
	tree    *tree
}

// Decide begins an attempt at a finite radius.
func (p *Problem) Decide(l *check.Ledger, radius float64) *Decision {
	t := newTree(radius)
	t.rangeSteps *= 2
	return &Decision{p, l, t}
}

// Radius is the one attempted.
func (d *Decision) Radius() float64 { return d.tree.radius }

// Subdomains counts those that have been bounded and split.
func (d *Decision) Subdomains() int { return d.tree.nodes }

// Run goes on with the attempt. It returns the work that is left, and whether more might
// still settle it.
func (d *Decision) Run(ctx context.Context, q Query) (left int64, hopeful bool) {
	t := d.tree
	if t.Query = q; t.root == nil {
		q.Budget -= d.problem.with(d.ledger, t, func(w *worker) { w.plant(ctx, q.Budget/2) })
	}
	d.problem.grow(ctx, d.ledger, t, max(q.Budget, 1))
	return t.until - t.work, t.root != nil && t.open() > len(t.stuck) && !t.refuted()
}

// Widen raises the ledger's radii as far as it can. It tries ever
// larger radii, each proved afresh, since ranges hold for one radius only; the cost rises
// so steeply that the last dominates. Nothing is tried while a radius is 0, but on a lattice. It returns
// the work that is left.
func (p *Problem) Widen(ctx context.Context, l *check.Ledger, q Query) (left int64) {
	stride, left := stride{step: firstStep}, q.Budget
	for range maxAttempts {
		lower := l.Lower()
		top := min(q.Upper*closeEnough, l.Question().Region.Farthest(), farthest)
		lattice := l.Question().Region.Lattice != nil
		// Categories that cost nothing may keep the radius at 0 until they are split.
		opening := lattice && lower == 0 && top == farthest
		if opening {
			top = openingRadius
		}
		// Splits of whole numbers and categories prove radii by themselves, so one tree serves.
		direct := lattice && top < farthest
		if !((0 < lower || direct) && lower < top) || !stride.affordable(left) || ctx.Err() != nil {
			break
		}
		radius := lower * math.Exp(stride.step)
		if radius*(1+nearly) > top && !stride.stalled || direct {
			radius = top
		}
		t := newTree(min(radius, top))
		t.Query, t.partial = q, true
		t.precise.Store(t.radius*(1+nearly) > q.Upper)
		stride.step = math.Log(t.radius / lower)
		setUp := p.with(l, t, func(w *worker) { w.plant(ctx, q.Budget/4) })
		allowed := max(patience*stride.tree, q.Budget/12, min(q.Budget/4, 1e8))
		if direct {
			allowed = left
		}
		t.closing = min(4*allowed, left-setUp)
		p.grow(ctx, l, t, min(allowed, left-setUp))
		if !direct {
			// It may hold a crossing, and never close.
			p.finish(ctx, l, t, min(growth*t.work, left-setUp+q.Budget/overdraft))
		}
		if left -= setUp + t.work; !t.closed() && t.root != nil {
			left -= p.with(l, t, func(w *worker) { w.suggestWeakest(ctx) })
		}
		if q.Upper = t.Upper; opening && l.Lower() > 0 {
			stride.step = longestStep
		} else if direct && !t.refuted() {
			break
		} else if direct {
			continue
		} else if t.closed() {
			stride.passed(setUp, t.work, left)
		} else if !stride.failed(l.Lower() > lower || q.Upper*closeEnough < top) {
			break
		}
	}
	return left
}
