package cells

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Halfspace is the linear model of a margin on one cell. Every step of the cell
// where the margin is at most 0 has Normal·v ≤ Outer. The margin seems to be at
// most 0 wherever Normal·v ≤ Inner.
type Halfspace struct {
	Normal       subdivide.Point
	Outer, Inner float64
}

// NewHalfspace returns that of a margin, given its jet on the cell.
func NewHalfspace(cell subdivide.Box, margin *subdivide.Jet) Halfspace {
	slope, rest := margin.Linear(cell)
	level := dotBox(slope, subdivide.PointBox(cell.N, cell.Centre())).Sub(rest)
	return Halfspace{slope, level.Hi, level.Lo}
}

func dotBox(w subdivide.Point, b subdivide.Box) (sum interval.I) {
	for j, x := range b.X[:b.N] {
		sum = sum.Add(x.Scale(w[j]))
	}
	return sum
}

// Mix returns a halfspace that holds what both hold, for a share from 0 to 1.
func (h Halfspace) Mix(o Halfspace, share float64, cell subdivide.Box) (m Halfspace) {
	share = min(max(share, 0), 1)
	rest := 1 - share
	level := interval.Point(h.Outer).Scale(rest).Add(interval.Point(o.Outer).Scale(share))
	for j, x := range cell.X[:cell.N] {
		exact := interval.Point(h.Normal[j]).Scale(rest).Add(interval.Point(o.Normal[j]).Scale(share))
		m.Normal[j] = exact.Mid()
		level = level.Sub(exact.Shift(-m.Normal[j]).Mul(x))
	}
	m.Outer, m.Inner = level.Hi, rest*h.Inner+share*o.Inner
	return m
}

// Distance returns a proved lower bound on the norm of the points of the cell in
// the halfspace. Any multiplier s is sound: docs/proofs/cells.md.
func (h Halfspace) Distance(cell subdivide.Box, norm question.Norm, s float64) float64 {
	if dotBox(h.Normal, cell).Lo > h.Outer {
		return math.Inf(1)
	}
	if norm == question.LInf {
		return h.maxDistance(cell, s)
	}
	var plain, dual interval.I
	for j, x := range cell.X[:cell.N] {
		pull := interval.Point(h.Normal[j]).Scale(s)
		plain, dual = plain.Add(x.Sqr()), dual.Add(x.Add(pull).Sqr().Sub(pull.Sqr()))
	}
	squared := plain.Lo
	if dual = dual.Sub(interval.Point(h.Outer).Scale(s).Scale(2)); s > 0 && s <= math.MaxFloat64 && dual.Lo > squared {
		squared = dual.Lo
	}
	return interval.Sqrt(interval.Point(max(squared, 0))).Lo
}

// maxDistance returns t if no point of the cell within t of the origin is in the
// halfspace, and otherwise the distance of the cell.
func (h Halfspace) maxDistance(cell subdivide.Box, t float64) float64 {
	plain := 0.0
	for _, x := range cell.X[:cell.N] {
		plain = max(plain, x.Mig())
	}
	if !(t > plain && t <= math.MaxFloat64) {
		return plain
	}
	for j, x := range cell.X[:cell.N] {
		cell.X[j] = x.Meet(interval.Within(t))
	}
	if dotBox(h.Normal, cell).Lo > h.Outer {
		return t
	}
	return plain
}
