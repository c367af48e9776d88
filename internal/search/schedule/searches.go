package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/dual"
	"github.com/tubular/tubular/internal/search/slopes"
	"github.com/tubular/tubular/internal/search/subdivision"
)

// This file states a row for each search.

func attackUpTo(level attack.Level) func(*row, context.Context) {
	return func(r *row, ctx context.Context) { r.offer(r.attacker.Run(ctx, level)) }
}

// linear proves what the linear relaxation can.
func (r *row) linear(ctx context.Context) {
	q := slopes.Query{Clauses: r.Goal.All()}
	if enough := r.enough(); !math.IsInf(enough, 1) && r.Net.Inputs > 0 {
		if q.Enough = enough; enough < r.upper() {
			q.Hint = enough
		}
	} else if r.ledger.Everywhere(); r.settled() {
		return
	}
	began := r.ledger.Work()
	passes := r.slopes.Radius(ctx, r.ledger, q)
	r.passWork = (r.ledger.Work() - began) / int64(max(passes, 1))
}

// linearThoroughly goes a little further on convolutions, at some cost.
func (r *row) linearThoroughly(ctx context.Context) {
	r.slopes.Radius(ctx, r.ledger, slopes.Query{Clauses: r.Goal.All(), Enough: r.enough(), Hint: thoroughGain * r.lower(), Thorough: true})
}

// linearAtWitness closes a bracket in which the graph is as good as linear.
func (r *row) linearAtWitness(ctx context.Context) {
	r.ledger.Start(ctx, r.enough(), r.Goal.All(), r.slopes.Advisor())
}

// anchored tries the quadratic certificate about stationary points.
func (r *row) anchored(ctx context.Context) {
	t := r.task()
	r.dual.Anchored(ctx, t)
	if r.anchoredAt = r.upper(); t.Suspect != nil {
		r.suggest(ctx, t.Suspect, t.Suspected)
	}
}

// free optimises the quadratic certificate in full.
func (r *row) free(ctx context.Context) {
	t, budget := r.task(), float64(freeBudget)
	if r.checkCost > cachedCheckCost {
		budget /= 2
	}
	r.dual.Free(ctx, t, budget)
}

func (r *row) task() *dual.Task {
	if r.dual == nil {
		r.dual = dual.New(r.Frame, r.slopes)
	}
	t := &dual.Task{Ledger: r.ledger, Goal: min(r.enough(), quadraticGain*r.lower())}
	if t.Goal == r.upper() {
		t.Step, t.Nearest = r.step, r.clause
	}
	return t
}

// subdivideFor closes the bracket by subdivision. Without a witness it searches ever larger balls.
func subdivideFor(work float64) func(*row, context.Context) {
	const growth, smallest, rounds = 4, 0x1p-20, 32
	return func(r *row, ctx context.Context) {
		for left, round := work, 0; left > 0 && round < rounds && !r.settled(); round++ {
			radius := r.enough()
			if radius < r.upper() {
				radius *= exactRatio // the search stops just short of its radius
			}
			if r.step == nil {
				radius = min(radius, growth*max(r.lower(), smallest))
			}
			found := subdivision.Run(ctx, r.ledger, radius, left)
			r.offer(attack.Result{Step: found.Step, Length: r.Region.Length(found.Step), Clause: found.Clause})
			if found.Step != nil && !r.settled() {
				r.suggest(ctx, found.Step, found.Clause)
			}
			if left = found.Work; r.step != nil || r.lower() < radius/2 {
				return
			}
		}
	}
}
