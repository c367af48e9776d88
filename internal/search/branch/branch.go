// Package branch widens a proved radius by branch and bound over the ranges of
// hidden units, for every activation and both norms. It only searches: each
// bound, narrowing and split that it proposes is carried out by a check.Cover,
// which alone says what is proved. See docs/proofs/branching.md.
package branch

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

const (
	// closeEnough times a witness's distance is as much as is worth proving.
	closeEnough = 1 - 0.95*question.Tolerance
	// Radii this near each other, relatively, cost much the same to work in.
	nearly = 0.01
	// A witness will lie about this much beyond the crossing that suggests it.
	witnessRoom = 1 + 0.7*question.Tolerance
	farthest    = 1e100
	maxAttempts = 100
)

// A Query asks for a larger radius for every clause.
type Query struct {
	// Enough, if positive, is as far as the search goes.
	Enough float64
	// Upper, if positive, is the length of a step known to change the class.
	Upper float64
	// Budget is the work allowed, in multiplications inside a matrix product.
	Budget int64
	// Suggest, if not nil, is given steps at which a clause wins or comes close, as
	// starts for a search. It returns the length of the shortest crossing it knows.
	Suggest func(step []float64, clause int) float64
}

// A Searcher answers queries on the networks of one frame, on one goroutine.
type Searcher struct {
	frame   *graph.Frame
	slopes  *slopes.Proposer
	tuner   *tuner
	chooser chooser
	pass    *graph.Pass
	shrunk  []float64

	ledger *check.Ledger
	goal   question.Goal
	depth  float64
	net    *graph.Graph
	query  Query
	// upper is the length of the shortest crossing step known.
	upper float64
	// end is the work at which the budget is spent.
	end   int64
	queue queue
	spare []*node
	// plain holds the least-area lines of the whole region.
	plain, scratch multipliers
}

// New returns a searcher that bounds with r, which must be made for f.
func New(p *check.Problem, s *slopes.Proposer) *Searcher {
	f, t := p.Frame, newTuner(p, s)
	return &Searcher{
		frame: f, slopes: s, tuner: t, chooser: newChooser(t), pass: graph.NewPass(f.Step),
		shrunk: make([]float64, f.B.Rows), plain: newMultipliers(f.Step), scratch: newMultipliers(f.Step),
	}
}

func (s *Searcher) work() int64 { return s.ledger.Work() + s.slopes.Work() + s.tuner.work }

// Budget returns the work that a row of the frame deserves: about a second for a
// small network, and some five for a large one.
func Budget(f *graph.Frame) int64 {
	return min(max(1e6*int64(f.Step.Weights()), 1e10), 5.5e10)
}

// Widen raises the radii in q.Proved, for net, which frame.At made. It climbs a
// ladder of radii, each proved afresh, since ranges hold for one radius only;
// the cost rises so steeply that the last rung dominates. If ctx ends, it stops
// with what it has.
func (s *Searcher) Widen(ctx context.Context, l *check.Ledger, q Query) {
	s.ledger, s.goal = l, l.Question().Goal
	s.net, s.query, s.upper, s.end = l.Question().Net, q, orInf(q.Upper), s.work()+q.Budget
	ladder, whole := ladder{step: firstStep}, l.Question().Region.Farthest()
	for range maxAttempts {
		lower := l.Lower()
		top := min(s.upper*closeEnough, orInf(q.Enough), whole, farthest)
		if !(0 < lower && lower < top) || !ladder.affordable(s.end-s.work()) || ctx.Err() != nil {
			return
		}
		radius := lower * math.Exp(ladder.step)
		if radius*(1+nearly) > top && !ladder.stalled {
			radius = top
		}
		radius = min(radius, top)
		ladder.step = math.Log(radius / lower)
		began := s.work()
		s.prepare(ctx, radius)
		ready := s.work()
		done := s.attempt(ctx, max(patience*ladder.tree, q.Budget/12, min(q.Budget/4, 1e8)))
		if !done && len(s.queue) > 0 {
			s.suggestWeakest()
		}
		if done {
			ladder.passed(ready-began, s.work()-ready, s.end-s.work())
		} else if !ladder.failed(l.Lower() > lower || s.upper*closeEnough < top) {
			return
		}
	}
}

func orInf(x float64) float64 {
	if x > 0 {
		return x
	}
	return math.Inf(1)
}
