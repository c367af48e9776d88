package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/search/branch"
)

func (r *row) briefBudget() float64 {
	if r.Region.Lattice != nil {
		return float64(max(latticeBrief, briefPasses*r.passWork))
	}
	return float64(max(branch.Budget(r.Net)/briefShare, briefPasses*r.passWork))
}

func (r *row) branchBriefly(ctx context.Context) {
	r.branchFor(ctx, branch.Query{Budget: int64(r.briefBudget()), Memory: rowMemory})
	r.decision = nil // later stages begin other covers
}

func (r *row) branchFully(ctx context.Context) {
	r.branchFor(ctx, branch.Query{Budget: max(branch.Budget(r.Net), briefPasses*r.passWork), Memory: rowMemory, Curved: true})
}

func (r *row) curve(ctx context.Context) {
	r.branch.Curve(ctx, r.ledger, branch.Query{Budget: curveBudget, Upper: r.upper()})
}

// branchFor widens the bracket or, if there are radii to decide, attempts the least that is
// open, and then the next. It reports whether more work might still help.
func (r *row) branchFor(ctx context.Context, q branch.Query) (hopeful bool) {
	q.Suggest = func(step []float64, clause int) float64 { return r.suggest(ctx, step, clause) }
	if lower, upper := r.lower(), r.upper(); len(r.eps) == 0 {
		q.Upper = upper
		left := r.branch.Widen(ctx, r.ledger, q)
		return left < q.Budget*3/4 || r.lower() > lower || r.upper() < upper
	}
	for !r.settled() && ctx.Err() == nil {
		radius := r.leastOpen()
		if r.decision == nil || r.decision.Radius() != radius {
			r.decision = r.branch.Decide(r.ledger, radius)
		}
		q.Upper = r.upper()
		if q.Budget, hopeful = r.decision.Run(ctx, q); r.leastOpen() == radius {
			return hopeful
		}
	}
	return false
}

// leastOpen is the radius that would settle the least ε that is open, or +Inf.
func (r *row) leastOpen() float64 {
	radius := math.Inf(1)
	for _, eps := range r.eps {
		if eps < r.upper() && r.ledger.Lower() < beyond(eps) {
			radius = min(radius, beyond(eps), r.Region.Farthest())
		}
	}
	return radius
}

// beyond is the radius that must be proved, for a lower end above eps to be reported.
func beyond(eps float64) float64 { return eps/(lowerRoom*lowerRoom) + 1e-300 }
