package schedule

import (
	"context"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/relax"
)

// tilted returns the stage that lets the quadratic certificates use a domain: it
// moves the domain into the scores by Lagrange multipliers, and solves the result
// in the whole space with that effort.
func (r *row) tilted(effort Effort) stage {
	return func(ctx context.Context) {
		if r.region.Lo == nil || r.region.MaxNorm || r.checkCost > maxCheckCost || !r.net.Smooth() || r.lower() == 0 {
			return
		}
		multipliers := r.boxMultipliers()
		if graph.MaxAbs(multipliers.Data) == 0 {
			return
		}
		net := check.Tilt(r.net, r.region, r.rivals, multipliers)
		if net == nil {
			return
		}
		solver := New(net, Options{To: r.options.To, Effort: effort}).NewSolver()
		found, err := solver.Decide(ctx, make([]float64, net.Inputs), r.eps)
		if err == nil && found.Class == r.class {
			r.prove(found.Lower)
		}
	}
}

// boxMultipliers proposes, for each rival, the part of the margin's gradient that
// the box holds back, at the step where the margin is least in the largest
// ball that there is hope to prove.
func (r *row) boxMultipliers() kernel.Mat {
	const rounds, hope = 8, 1.7
	inputs, radius := r.net.Inputs, min(r.upper, hope*r.lower())
	var descent relax.Descent
	descent.Reset(r.region.Within(radius), inputs)
	multipliers, pass := kernel.NewMat(len(r.rivals), inputs), graph.NewPass(r.net)
	v, next, gradient := make([]float64, inputs), make([]float64, inputs), make([]float64, inputs)
	measure := func(at []float64, rival int) {
		pass.Forward(r.net, at)
		pass.Backward(r.net, graph.Margin{Plus: r.class, Minus: rival}, gradient)
	}
	for i, rival := range r.rivals {
		if radius == r.upper && rival == r.rival {
			measure(r.step, rival)
		} else {
			clear(v)
			for range rounds {
				measure(v, rival)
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
