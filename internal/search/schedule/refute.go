package schedule

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/branch"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A Refutation says how to work on a whole domain.
type Refutation struct {
	Threads int
	// Log may be nil.
	Log check.Log
	// Round, if not nil, gives the nearest value that a free feature may take.
	Round func(float64) float64
	// Accept, if not nil, says whether a point at which the goal is proved to hold will do.
	// Calls do not overlap.
	Accept func(point []float64) bool
}

// A refuter is the state of one call of Refute.
type refuter struct {
	Refutation
	ledger  *check.Ledger
	descent *attack.Descent
	found   Result
}

// Refute works on the whole domain, which must be finite, until no point of it is proved to
// meet the goal, or one is found and accepted. The Status is then NoBoundary, or Bracket with
// that Point. It is NoWitness if no search can help, or if ctx ends, which is then the error.
func (p *Problem) Refute(ctx context.Context, centre []float64, o Refutation) (Result, error) {
	ledger, _ := p.NewChecker().Open(centre, p.options.Target, o.Log)
	r := &refuter{Refutation: o, ledger: ledger, descent: attack.NewDescent(p.Frame), found: describe(ledger)}
	r.found.Status, r.found.Upper = NoWitness, math.Inf(1)
	q := ledger.Question()
	if r.offer(centre); q.Net.Inputs == 0 {
		ledger.Everywhere()
	}
	region := q.Region.Within(q.Region.Farthest())
	decision := p.branch.Decide(ledger, region.Radius)
	turn := branch.Query{Budget: turnBudget, Threads: o.Threads, Memory: allMemory, Upper: math.Inf(1), Suggest: r.suggest}
	open := func() bool { return r.found.Point == nil && !math.IsInf(ledger.Lower(), 1) && ctx.Err() == nil }
	// Where a pass is cheap it goes first, since it closes most boxes of a large union.
	if open() && q.Net.Weights()*q.Net.Units() <= cheapPass {
		ledger.Start(ctx, region.Radius, q.Goal.All(), slopes.New(p.Problem).Advisor())
	}
	for work, hopeful := int64(firstAttack), true; hopeful && open(); work = attackShare * turnBudget {
		clauses := slices.DeleteFunc(q.Goal.All(), func(c int) bool { return math.IsInf(ledger.Proved(c), 1) })
		r.descent.Restart(ctx, q, region, clauses, work, func(step []float64, clause int) bool { return r.suggest(step, clause) == 0 })
		if open() {
			_, hopeful = decision.Run(ctx, turn)
		}
	}
	if err := ledger.Consistent(); err != nil {
		return Result{}, err
	}
	switch lower := ledger.Lower(); {
	case math.IsInf(lower, 1):
		r.found.Status, r.found.Lower = NoBoundary, math.MaxFloat64
	case r.found.Point == nil:
		return r.found, ctx.Err()
	}
	return r.found, nil
}

// suggest descends from a step, so that the clause holds with room for rounding, and offers
// the result. It returns 0 once a point is accepted, and otherwise +Inf.
func (r *refuter) suggest(step []float64, clause int) float64 {
	const steps = 40
	if q := r.ledger.Question(); r.found.Point == nil {
		r.descent.Run(q.Net, q.Goal[clause], q.Region.Within(q.Region.Farthest()), step, steps)
		point := make([]float64, r.ledger.Frame.Net.Inputs)
		r.ledger.Around().Place(r.ledger.Frame, point, step, 1)
		r.offer(point)
	}
	if r.found.Point == nil {
		return math.Inf(1)
	}
	return 0
}

func (r *refuter) offer(point []float64) {
	point = slices.Clone(point)
	for _, j := range r.ledger.Frame.Free {
		if r.Round != nil {
			point[j] = attack.RoundWithin(r.Round, point[j], r.ledger.Space.Lo[j], r.ledger.Space.Hi[j])
		}
	}
	if r.ledger.Try(point) <= 0 && (r.Accept == nil || r.Accept(point)) {
		r.found.Status, r.found.Point, r.found.Upper = Bracket, point, r.ledger.Around().Distance(point)*upperRoom
	}
}
