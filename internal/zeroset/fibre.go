package zeroset

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// Fibre finds the zeros of the function at which its gradient is parallel to the
// direction, either way, and is not zero. If within is not nil, only the points
// of the box in that region count.
func Fibre(ctx context.Context, f subdivide.Field, box subdivide.Box, within Region, direction subdivide.Point, lim subdivide.Limits) Roots {
	roots := problem{field: f, system: fibreSystem(direction), box: box, within: within}.solve(ctx, lim, 1)
	for i := range roots.Points {
		r := &roots.Points[i]
		length := math.Copysign(floats.Norm(direction[:], 2), floats.Dot(r.Normal[:], direction[:]))
		for j := range box.N {
			r.Normal[j] = direction[j]/length + 0 // + 0 turns −0 into 0
		}
	}
	return roots
}

// fibreSystem is the system of Lemma 4.8: f = 0, and v[p]·∂f/∂x[j] = v[j]·∂f/∂x[p]
// for each j but the axis p of the largest entry of v.
func fibreSystem(v subdivide.Point) func(*equations, subdivide.Box, []subdivide.Jet) {
	p := 0
	for j := range v {
		if math.Abs(v[j]) > math.Abs(v[p]) {
			p = j
		}
	}
	return func(e *equations, b subdivide.Box, jets []subdivide.Jet) {
		jet, reach := &jets[0], b.Reach()
		e.set(p, jet)
		if subdivide.Sign(jet.Value) != 0 {
			return
		}
		for j := range b.N {
			if j == p {
				continue
			}
			across := func(row *[maxDim]interval.I) interval.I { return row[j].Scale(v[p]).Sub(row[p].Scale(v[j])) }
			e.at[j] = across(&jet.Slope)
			centred := e.at[j]
			for k := range b.N {
				e.jacobian[j][k] = across(&jet.Hess[k])
				centred = centred.Add(e.jacobian[j][k].Mul(interval.I{Lo: -reach[k], Hi: reach[k]}))
			}
			e.value[j] = centred.Meet(across(&jet.Grad))
		}
	}
}
