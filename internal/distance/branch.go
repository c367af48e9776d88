package distance

import (
	"context"

	"github.com/tubular/tubular/internal/branch"
)

const (
	// The default effort branches with this fraction of the highest's budget.
	briefShare = 150
	// A budget below this many linear passes would be spent before it gained.
	fewestPasses = 6
	// Up to this many weights, a network is small enough to branch on by default.
	smallWeights = 20000
)

// branchBriefly branches a little, unless the network is large and the quadratic
// certificate has served it, which is then far better value.
func (r *row) branchBriefly(ctx context.Context) {
	served := !r.region.MaxNorm && r.region.Lo == nil && r.net.Smooth()
	if !served || branch.Weights(r.net) <= smallWeights {
		r.branchFor(ctx, branch.Budget(r.frame)/briefShare)
	}
}

// branchFully spends the highest effort's budget on branching.
func (r *row) branchFully(ctx context.Context) { r.branchFor(ctx, branch.Budget(r.frame)) }

func (r *row) branchFor(ctx context.Context, budget int64) {
	if budget < fewestPasses*r.passWork {
		return
	}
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
