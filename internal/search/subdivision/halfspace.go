package subdivision

import (
	"math"

	"github.com/tubular/tubular/internal/check/cells"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
)

// A halfspace is the check's, with what a search asks of it.
type halfspace struct{ cells.Halfspace }

func newHalfspace(cell subdivide.Box, margin *subdivide.Jet) halfspace {
	return halfspace{cells.NewHalfspace(cell, margin)}
}

func (h halfspace) dot(v subdivide.Point) (sum float64) {
	for j, w := range h.Normal {
		sum += w * v[j]
	}
	return sum
}

func (h halfspace) seemsToHold(v subdivide.Point) bool {
	return h.dot(v) <= h.Inner+1e-12*math.Abs(h.Inner)
}

// distance returns the check's bound with the best multiplier, and that multiplier.
func (h halfspace) distance(cell subdivide.Box, norm question.Norm) (bound, s float64) {
	if _, s = h.nearest(cell, h.Outer, norm); norm == question.LInf {
		s *= 1 - cellGap/100
	}
	return h.Distance(cell, norm, s), s
}

// deepestCut returns the halfspace, among those of the margins and the mixtures
// of the best two, that keeps the cell farthest off, and that distance.
func deepestCut(cell subdivide.Box, margins []subdivide.Jet, norm question.Norm) (best halfspace, m cells.Multipliers, bound float64) {
	var second halfspace
	bound, secondBound := -1.0, -1.0
	for i := range margins {
		if i > 0 && margins[i].Value.Hi < 0 {
			continue
		}
		h := newHalfspace(cell, &margins[i])
		if d, s := h.distance(cell, norm); d > bound {
			second, secondBound, best, bound = best, bound, h, d
			m.Second, m.First, m.S = m.First, i, s
		} else if d > secondBound {
			second, secondBound, m.Second = h, d, i
		}
	}
	if secondBound < 0 {
		return best, m, bound
	}
	// Bisect for the share at which the nearest point violates both alike.
	const halvings = 24
	first, lo, hi := best, 0.0, 1.0
	for range halvings {
		share := (lo + hi) / 2
		h := halfspace{first.Mix(second.Halfspace, share, cell)}
		if d, s := h.distance(cell, norm); d > bound {
			best, bound, m.Share, m.S = h, d, share, s
		}
		if v, _ := h.nearest(cell, h.Outer, norm); second.dot(v)-second.Outer > first.dot(v)-first.Outer {
			lo = share
		} else {
			hi = share
		}
	}
	return best, m, bound
}

// nearest returns, roughly, the point of the cell nearest the origin with
// normal·v ≤ level. It is the clamp of −s·normal to the cell, or of −s·sign(normal)
// in the maximum norm, for the least s ≥ 0 that will do.
func (h halfspace) nearest(cell subdivide.Box, level float64, norm question.Norm) (v subdivide.Point, s float64) {
	w := h.Normal
	for j := range w {
		if norm == question.LInf && w[j] != 0 {
			w[j] = math.Copysign(1, w[j])
		}
	}
	at := func(s float64) (v subdivide.Point) {
		for j, x := range cell.X[:cell.N] {
			v[j] = min(max(-s*w[j], x.Lo), x.Hi)
		}
		return v
	}
	// The excess is piecewise linear and falling: find the piece where it ends.
	lo, atLo, hi, atHi := 0.0, h.dot(at(0))-level, math.Inf(1), 0.0
	if !(atLo > 0) {
		return at(0), 0
	}
	for j, x := range cell.X[:cell.N] {
		for _, knot := range [2]float64{-x.Lo / w[j], -x.Hi / w[j]} {
			if !(lo < knot && knot < hi) {
				continue
			}
			if excess := h.dot(at(knot)) - level; excess > 0 {
				lo, atLo = knot, excess
			} else {
				hi, atHi = knot, excess
			}
		}
	}
	if s = lo; !math.IsInf(hi, 1) {
		s += (hi - lo) * atLo / (atLo - atHi)
	}
	return at(s), s
}
