package schedule

import (
	"context"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/search/slopes"
)

// tiltAt lets the quadratic certificates use a domain: the ledger moves the domain into
// the scores by Lagrange multipliers, and the result is solved with that effort.
func tiltAt(effort Effort) func(*row, context.Context) {
	return func(r *row, ctx context.Context) {
		multipliers := r.boxMultipliers()
		if graph.MaxAbs(multipliers.Data) == 0 {
			return
		}
		ledger := r.ledger.Tilt(multipliers)
		if ledger == nil {
			return
		}
		if _, scores := ledger.Centre(); r.Goal.Fails(scores) {
			newProblem(ledger.Problem, r.options, r.stages).NewSolver().newRow(ledger, r.eps).runUpTo(ctx, effort)
		}
	}
}

// boxMultipliers proposes, for each clause, the part of the margin's gradient that
// the box holds back, at the step where the margin is least in the largest
// ball that there is hope to prove.
func (r *row) boxMultipliers() kernel.Mat {
	const rounds = 8
	inputs, radius := r.Net.Inputs, min(r.upper(), tiltGain*r.lower())
	var descent slopes.Descent
	descent.Reset(r.Region.Within(radius), inputs)
	multipliers, pass := kernel.NewMat(len(r.Goal), inputs), graph.NewPass(r.Net)
	v, next, gradient := make([]float64, inputs), make([]float64, inputs), make([]float64, inputs)
	for i, clause := range r.Goal {
		measure := func(at []float64) {
			pass.Forward(r.Net, at)
			pass.Backward(r.Net, clause[0], gradient)
		}
		if radius == r.upper() && i == r.clause {
			measure(r.step)
		} else {
			clear(v)
			for range rounds {
				measure(v)
				descent.Step(next, gradient, 0)
				for j := range v {
					v[j] = (v[j] + next[j]) / 2
				}
			}
		}
		descent.Held(multipliers.Row(i), gradient)
	}
	return multipliers
}
