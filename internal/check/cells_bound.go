package check

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A halfspace is the linear model of a margin on one cell. Every step of the cell
// where the margin is at most 0 has normal·v ≤ outer. The margin seems to be at
// most 0 wherever normal·v ≤ inner.
type halfspace struct {
	normal       subdivide.Point
	outer, inner float64
}

func newHalfspace(cell subdivide.Box, margin *subdivide.Jet) halfspace {
	slope, rest := margin.Linear(cell)
	level := dotBox(slope, subdivide.PointBox(cell.N, cell.Centre())).Sub(rest)
	return halfspace{slope, level.Hi, level.Lo}
}

func dotBox(w subdivide.Point, b subdivide.Box) (sum interval.I) {
	for j, x := range b.X[:b.N] {
		sum = sum.Add(x.Scale(w[j]))
	}
	return sum
}

func (h halfspace) dot(v subdivide.Point) (sum float64) {
	for j, w := range h.normal {
		sum += w * v[j]
	}
	return sum
}

func (h halfspace) seemsToHold(v subdivide.Point) bool {
	return h.dot(v) <= h.inner+1e-12*math.Abs(h.inner)
}

// mix returns a halfspace that holds what both hold, for a share from 0 to 1.
func (h halfspace) mix(o halfspace, share float64, cell subdivide.Box) (m halfspace) {
	rest := 1 - share
	level := interval.Point(h.outer).Scale(rest).Add(interval.Point(o.outer).Scale(share))
	for j, x := range cell.X[:cell.N] {
		exact := interval.Point(h.normal[j]).Scale(rest).Add(interval.Point(o.normal[j]).Scale(share))
		m.normal[j] = exact.Mid()
		level = level.Sub(exact.Shift(-m.normal[j]).Mul(x))
	}
	m.outer, m.inner = level.Hi, rest*h.inner+share*o.inner
	return m
}

// deepestCut returns the halfspace, among those of the margins and the mixtures
// of the best two, that keeps the cell farthest off, and that distance.
func deepestCut(cell subdivide.Box, margins []subdivide.Jet, maxNorm bool) (best halfspace, bound float64) {
	var second halfspace
	bound, secondBound := -1.0, -1.0
	for i := range margins {
		if i > 0 && margins[i].Value.Hi < 0 {
			continue
		}
		h := newHalfspace(cell, &margins[i])
		if d := h.distance(cell, maxNorm); d > bound {
			second, secondBound, best, bound = best, bound, h, d
		} else if d > secondBound {
			second, secondBound = h, d
		}
	}
	if secondBound < 0 {
		return best, bound
	}
	// Bisect for the share at which the nearest point violates both alike.
	first, lo, hi := best, 0.0, 1.0
	for range 24 {
		h := first.mix(second, (lo+hi)/2, cell)
		if d := h.distance(cell, maxNorm); d > bound {
			best, bound = h, d
		}
		if v, _ := h.nearest(cell, h.outer, maxNorm); second.dot(v)-second.outer > first.dot(v)-first.outer {
			lo = (lo + hi) / 2
		} else {
			hi = (lo + hi) / 2
		}
	}
	return best, bound
}

// nearest returns, roughly, the point of the cell nearest the origin with
// normal·v ≤ level. It is the clamp of −s·normal to the cell, or of −s·sign(normal)
// in the maximum norm, for the least s ≥ 0 that will do.
func (h halfspace) nearest(cell subdivide.Box, level float64, maxNorm bool) (v subdivide.Point, s float64) {
	w := h.normal
	for j := range w {
		if maxNorm && w[j] != 0 {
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

// distance returns a proved lower bound on the norm of the points of the cell in
// the halfspace. Any multiplier s is sound: docs/proofs/cells.md.
func (h halfspace) distance(cell subdivide.Box, maxNorm bool) float64 {
	if dotBox(h.normal, cell).Lo > h.outer {
		return math.Inf(1)
	}
	_, s := h.nearest(cell, h.outer, maxNorm)
	if maxNorm {
		return h.maxDistance(cell, s*(1-cellGap/100))
	}
	var plain, dual interval.I
	for j, x := range cell.X[:cell.N] {
		pull := interval.Point(h.normal[j]).Scale(s)
		plain, dual = plain.Add(x.Sqr()), dual.Add(x.Add(pull).Sqr().Sub(pull.Sqr()))
	}
	squared := plain.Lo
	if dual = dual.Sub(interval.Point(h.outer).Scale(s).Scale(2)); s > 0 && dual.Lo > squared {
		squared = dual.Lo
	}
	return interval.Sqrt(interval.Point(max(squared, 0))).Lo
}

// maxDistance returns t if no point of the cell within t of the origin is in the
// halfspace, and otherwise the distance of the cell.
func (h halfspace) maxDistance(cell subdivide.Box, t float64) float64 {
	plain := 0.0
	for _, x := range cell.X[:cell.N] {
		plain = max(plain, x.Mig())
	}
	if !(t > plain) {
		return plain
	}
	for j, x := range cell.X[:cell.N] {
		cell.X[j] = x.Meet(interval.I{Lo: -t, Hi: t})
	}
	if dotBox(h.normal, cell).Lo > h.outer {
		return t
	}
	return plain
}
