package zeroset

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// Fibre finds the regular points of the set at which the direction is normal to it,
// either way. If within is not nil, only the points
// of the box in that region count.
func Fibre(ctx context.Context, s Set, box subdivide.Box, within Region, direction subdivide.Point, lim subdivide.Limits) Roots {
	system := fibreSystem(direction)
	if s.Equations > 1 {
		system = minorSystem(s, direction)
	}
	roots := problem{set: s, system: system, box: box, within: within}.solve(ctx, lim)
	for i := range roots.Points {
		r := &roots.Points[i]
		length := floats.Norm(direction[:], 2)
		if s.Equations == 1 {
			length = math.Copysign(length, floats.Dot(r.Normal[:], direction[:]))
		}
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
		if jet.Value.Sign() != 0 {
			return
		}
		for j := range b.N {
			if j == p {
				continue
			}
			across := func(row *[maxDim]interval.I) interval.I { return row[j].Scale(v[p]).Sub(row[p].Scale(v[j])) }
			e.at[j] = across(&jet.Slope)
			for k := range b.N {
				e.jacobian[j][k] = across(&jet.Hess[k])
			}
			e.value[j] = subdivide.MeanValue(e.at[j], e.jacobian[j][:b.N], &reach).Meet(across(&jet.Grad))
		}
	}
}

// minorSystem serves any codimension c, as in Remark 3.5. The direction lies in
// the span of the gradients only if all minors of order c+1 vanish. Those that
// border one minor of order c suffice, wherever that one does not vanish.
func minorSystem(s Set, v subdivide.Point) func(*equations, subdivide.Box, []subdivide.Jet) {
	return func(e *equations, b subdivide.Box, jets []subdivide.Jet) {
		for k := range s.Equations {
			e.set(k, &jets[k])
		}
		if e.excluded(s.Equations) {
			return
		}
		var m minors
		m.fill(b, jets[:s.Equations], &v)
		pivots, independent := m.pivots(s.Equations, b.N)
		e.weaker = !independent
		for a, row := 0, s.Equations; a < b.N; a++ {
			if d := &m[pivots|1<<a]; !pivots.has(a) {
				e.at[row], e.value[row], e.jacobian[row] = d.at, d.value, d.grad
				row++
			}
		}
	}
}
