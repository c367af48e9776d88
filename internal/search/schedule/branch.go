package schedule

import (
	"context"

	"github.com/tubular/tubular/internal/search/branch"
)

const (
	// The default effort branches with 1/briefShare of the highest's budget, or
	// with the work of briefPasses linear passes if that is more, up to maxBrief.
	briefShare, briefPasses, maxBrief = 150, 6, 1.5e9
	// Up to this many weights, a network is small enough to branch on by default.
	smallWeights = 20000
)

// branchBriefly branches a little, except on large smooth networks in a Euclidean
// ball: there the bounds on curvature are far better value.
func (r *row) branchBriefly(ctx context.Context) {
	served := !r.region.MaxNorm && r.net.Smooth()
	budget := max(branch.Budget(r.frame)/briefShare, briefPasses*r.passWork)
	if budget <= maxBrief && (!served || r.net.Weights() <= smallWeights) {
		r.branchFor(ctx, budget)
	}
}

// branchFully spends the highest effort's budget on branching.
func (r *row) branchFully(ctx context.Context) {
	r.branchFor(ctx, max(branch.Budget(r.frame), briefPasses*r.passWork))
}

func (r *row) branchFor(ctx context.Context, budget int64) {
	if r.brancher == nil {
		r.brancher = branch.New(r.frame, r.relaxer)
	}
	q := branch.Query{
		Class: r.class, Rivals: r.rivals, Proved: r.proved, Region: r.region, Upper: r.upper, Budget: budget,
		Suggest: func(step []float64, rival int) float64 { return r.suggest(ctx, step, rival) },
	}
	if goal := r.goal(); goal < r.upper {
		q.Region.Radius = goal
	}
	r.brancher.Widen(ctx, r.net, q)
}
