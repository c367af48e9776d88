package subdivision

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/subdivide"
)

// A lagrangian is |v|² + 2s·q(v) on a cell, in plain floats. q is the check's quadratic
// model under a smooth margin, which has one term for each axis.
type lagrangian struct {
	n                          int
	at                         float64
	centre, reach, slope, bend subdivide.Point
}

func (l *lagrangian) set(cell *subdivide.Box, margin *subdivide.Jet) {
	l.n, l.at, l.centre, l.reach = cell.N, margin.At.Lo, cell.Centre(), cell.Reach()
	for a, r := range l.reach[:l.n] {
		l.slope[a], l.bend[a] = margin.Slope[a].Lo/2+margin.Slope[a].Hi/2, margin.Hess[a][a].Lo
		for b, h := range margin.Hess[a][:l.n] {
			if b != a && r > 0 {
				l.bend[a] -= h.Mag() * l.reach[b] / r
			}
		}
	}
}

// A tangent touches the Lagrangian's minimum, a concave function of s.
type tangent struct{ s, value, rise float64 }

func (l *lagrangian) minimum(s float64) tangent {
	squared, q := 0.0, l.at
	for a, r := range l.reach[:l.n] {
		bend, pull := 1+s*l.bend[a], l.centre[a]+s*l.slope[a]
		d := math.Copysign(r, -pull)
		if bend*r > math.Abs(pull) {
			d = -pull / bend
		}
		squared += (l.centre[a] + d) * (l.centre[a] + d)
		q += (l.slope[a] + l.bend[a]*d/2) * d
	}
	return tangent{s, squared + 2*s*q, 2 * q}
}

// best returns about the greatest distance that a multiplier proves, and that
// multiplier. It is not particular about distances beyond enough.
func (l *lagrangian) best(enough float64) (distance, s float64) {
	steepness := 0.0
	for _, b := range l.slope[:l.n] {
		steepness += b * b
	}
	lo, hi, goal := l.minimum(0), tangent{}, enough*enough*(1+cellGap/4)
	top := lo
	s = enough / math.Sqrt(steepness+1e-200)
	for step := 0; step < multiplierSteps && lo.rise > 0 && top.value < goal; step++ {
		t := l.minimum(s)
		if t.value > top.value {
			top = t
		}
		if t.rise > 0 {
			lo = t
		} else {
			hi = t
		}
		if hi.s == 0 {
			s *= multiplierGrowth
			continue
		}
		// The crossing of the tangents finds a corner, and the secant a smooth maximum.
		s = (hi.value - lo.value + lo.rise*lo.s - hi.rise*hi.s) / (lo.rise - hi.rise)
		if possible := lo.value + lo.rise*(s-lo.s); !(possible-top.value > multiplierTolerance*(goal-top.value)) {
			break
		}
		if step%2 == 0 {
			s = lo.s + (hi.s-lo.s)*lo.rise/(lo.rise-hi.rise)
		}
	}
	return math.Sqrt(top.value), top.s
}

// mayCross reports whether the margin's upper linear model may reach 0 within the radius,
// if the cell's sides are ignored.
func (l *lagrangian) mayCross(margin *subdivide.Jet, radius float64) bool {
	atOrigin, steepness := margin.At.Hi, 0.0
	for a, r := range l.reach[:l.n] {
		atOrigin += max(margin.Hess[a][a].Hi, 0)*r*r/2 - l.slope[a]*l.centre[a]
		for b := range a {
			atOrigin += margin.Hess[a][b].Mag() * r * l.reach[b]
		}
		steepness += l.slope[a] * l.slope[a]
	}
	return margin.At.Hi < 0 && kernel.Dot(l.centre[:], l.centre[:]) < radius*radius || atOrigin < radius*math.Sqrt(steepness)
}
