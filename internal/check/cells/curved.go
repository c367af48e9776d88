package cells

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A lagrangian lies under |v|² + 2s·g(v) on a cell, for a smooth margin g. It is a constant plus
// one parabola for each axis: "Curvature" in docs/proofs/cells.md.
type lagrangian struct {
	axes [MaxDirections]parabola
	// least is at most the constant plus the least of every parabola.
	least float64
}

// A parabola is bend·d² + 2·pull·d, which is at least least while |d| ≤ reach.
type parabola struct {
	centre, reach, bend, least float64
	pull                       interval.I
}

// set takes any multiplier s. One that is not positive and finite counts as 0.
func (l *lagrangian) set(cell *subdivide.Box, margin *subdivide.Jet, s float64) {
	if !(s > 0 && s < 0x1p1000) {
		s = 0
	}
	centre, reach := cell.Centre(), cell.Reach()
	sum := margin.At.Scale(2 * s)
	for a, r := range reach[:cell.N] {
		mixed := 0.0
		for b, h := range margin.Hess[a][:cell.N] {
			if b != a {
				mixed = interval.Up(mixed + interval.Up(h.Mag()*reach[b]))
			}
		}
		p, c := &l.axes[a], interval.Point(centre[a])
		*p = parabola{centre: centre[a], reach: r, pull: margin.Slope[a].Scale(s).Add(c)}
		if r > 0 {
			p.bend = margin.Hess[a][a].Shift(-interval.Up(mixed / r)).Scale(s).Shift(1).Lo
			p.least = p.minimum()
		}
		sum = sum.Add(c.Sqr()).Shift(p.least)
	}
	l.least = sum.Lo
}

func (p *parabola) minimum() float64 {
	bend, pull := interval.Point(p.bend), interval.Point(p.pull.Mag())
	if rise := bend.Scale(p.reach); rise.Hi <= pull.Lo {
		return rise.Sub(pull).Sub(pull).Scale(p.reach).Lo
	}
	if p.bend > 0 {
		return -pull.Sqr().Div(bend).Hi
	}
	return math.Inf(-1)
}

// distance bounds from below the norm of the cell's points at which the margin is at most 0.
func (l *lagrangian) distance() float64 { return interval.Sqrt(interval.Point(max(l.least, 0))).Lo }

// confine shrinks the cell around those of them that lie within the radius. It
// reports whether there may be any.
func (l *lagrangian) confine(cell *subdivide.Box, radius float64) bool {
	gap := interval.Point(radius).Sqr().Shift(-l.least)
	if gap.Hi < 0 {
		return false
	}
	for a := range cell.N {
		p := &l.axes[a]
		if cell.X[a] = cell.X[a].Meet(p.below(gap.Shift(p.least).Hi).Shift(p.centre)); cell.X[a].Empty() {
			return false
		}
	}
	return true
}

// below holds each d within reach at which the parabola is at most the level.
func (p *parabola) below(level float64) interval.I {
	bend := interval.Point(p.bend)
	if p.bend > 0 {
		vertex := p.pull.Neg().Div(bend)
		squared := interval.Point(level).Div(bend).Add(vertex.Sqr())
		return vertex.Add(interval.Within(interval.Sqrt(interval.Point(max(squared.Hi, 0))).Hi))
	}
	// A concave parabola lies over its chord.
	end := interval.Point(level).Sub(bend.Scale(p.reach).Scale(p.reach)).Div(p.pull.Scale(2))
	switch p.pull.Sign() {
	case 1:
		end.Lo = math.Inf(-1)
	case -1:
		end.Hi = math.Inf(1)
	}
	return end
}
