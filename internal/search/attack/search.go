// Package attack looks for the shortest step that makes a goal hold.
//
// Nothing here is trusted: a step becomes an upper bound only once the ledger
// has checked it. See docs/proofs/witness.md.
package attack

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// Level is an amount of work.
type Level int

// Each level does the work of those before it, and more.
const (
	Fast   Level = iota // any decent crossing
	Local               // the likely clauses from one start each; the best is converged
	Normal              // more starts, as far as the network's curvature calls for them
	Max                 // many starts
)

// Result is the best that a search has found. Its slices are valid until the
// search's next call.
type Result struct {
	// Step lies on the boundary, to about 1e-11 of its length. It is nil, and
	// Length +Inf, if none was found.
	Step   []float64
	Length float64
	Clause int
}

// A Search serves the networks of one frame, on one goroutine. Its results
// depend only on the calls since the last Begin.
type Search struct {
	margin
	ctx     context.Context // of the call in progress
	clauses []int           // nearest first, by guess
	kinked  bool
	done    Level
	scale   float64 // the length of a step that can move a unit by about its own size
	seed    rand.PCG
	rng     *rand.Rand

	guess, found []float64 // by clause
	walked       []bool
	repeats      []int // restarts in a row that met the same minimum
	result       Result
	step         []float64

	now, next, spare, best *point
	improved, converged    bool // of best: not yet in result; needs no more descent
	memory                 memory
	dir, trial, start      vec
}

// New returns a search for the networks that f.At makes.
func New(f *graph.Frame) *Search {
	widest := 0
	for _, l := range f.Step.Layers {
		widest = max(widest, l.Width())
	}
	s := &Search{step: make([]float64, f.B.Cols)}
	s.frame, s.pass, s.rng = f, graph.NewPass(f.Step), rand.New(&s.seed)
	s.buf, s.reach, s.adjoint = make([]float64, f.B.Rows), make([]float64, f.B.Rows), make([]float64, f.B.Rows)
	s.shifted, s.low, s.high = make([]float64, widest), make([]float64, widest), make([]float64, widest)
	return s
}

// Begin starts afresh on a question whose goal does not hold at the centre.
func (s *Search) Begin(q question.Question) {
	s.net, s.region, s.goal, s.clauses = q.Net, insideDomains(q.Net, q.Region), q.Goal, s.clauses[:0]
	s.kinked = !q.Net.Smooth()
	for i, c := range q.Goal {
		s.clauses, s.kinked = append(s.clauses, i), s.kinked || len(c) > 1
	}
	if n := len(q.Goal); len(s.guess) != n {
		s.guess, s.found, s.walked, s.repeats = make([]float64, n), make([]float64, n), make([]bool, n), make([]int, n)
	}
	s.reset(newSpace(s.frame, s.region))
}

// reset forgets all that was found, and moves to the given space.
func (s *Search) reset(sp space) {
	if s.space = sp; s.best == nil || len(s.dir) != s.size {
		s.allocate()
	}
	for c := range s.guess {
		s.guess[c], s.found[c], s.walked[c] = math.Inf(1), math.Inf(1), false
	}
	s.done, s.work, s.improved, s.converged = -1, 0, false, false
	s.best.length, s.best.clause = math.Inf(1), -1
	s.result.Step, s.result.Length, s.result.Clause = nil, math.Inf(1), -1
	s.seed.Seed(1, 2)
}

func (s *Search) allocate() {
	newVec := func() vec { return make(vec, s.size) }
	newPoint := func() *point { return &point{at: newVec(), res: newVec(), ray: newVec()} }
	s.now, s.next, s.spare, s.best = newPoint(), newPoint(), newPoint(), newPoint()
	s.dir, s.trial, s.start, s.grad, s.clipped = newVec(), newVec(), newVec(), newVec(), newVec()
	for i := range pairs {
		s.memory.step[i], s.memory.change[i] = newVec(), newVec()
	}
}

// Run does the work up to the given level that is not yet done, so a caller can
// raise the level while its bracket stays open. It returns early if ctx ends.
func (s *Search) Run(ctx context.Context, level Level) Result {
	s.ctx = ctx
	for s.done < level && s.movable() {
		s.done++
		s.explore(s.done)
		if s.best.clause >= 0 && s.cancels(s.best.at, s.best.length) {
			s.reset(plainSpace(s.frame))
		}
	}
	return s.report()
}

// From searches for one clause from the step v, which need not cross, and
// returns the best of all that the search has found.
func (s *Search) From(ctx context.Context, clause int, v []float64) Result {
	s.ctx = ctx
	if !s.movable() {
		return s.report()
	}
	if s.done < Fast {
		s.rank()
	}
	s.load(s.start, v)
	if s.walk(clause, 0, 2*max(s.best.length, s.length(s.start))) {
		s.pursue(thorough)
	}
	switch {
	case s.improved && s.cancels(s.best.at, s.best.length):
		level := s.done
		s.reset(plainSpace(s.frame))
		s.Run(ctx, level)
		return s.From(ctx, clause, v)
	case s.improved:
		s.converge(Local)
	case s.result.Step != nil:
		s.load(s.best.at, s.result.Step) // the first load may have spoilt it
	}
	return s.report()
}

// movable reports whether a step can change anything.
func (s *Search) movable() bool { return s.size > 0 && len(s.adjoint) > 0 && len(s.clauses) > 0 }

func (s *Search) report() Result {
	r := &s.result
	if s.improved {
		s.store(s.step, s.best.at)
		r.Step, r.Length, r.Clause, s.improved = s.step, s.best.length, s.best.clause, false
	}
	return *r
}
