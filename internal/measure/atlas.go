package measure

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A surveyor finds the chart of a cell in at most maxDirections variables.
type surveyor interface{ survey(c cell) chart }

// A hypersurface surveys a boundary that parts classes.
type hypersurface struct {
	encloser
	k int
}

// An encloser bounds a subject of at most maxDirections variables over boxes.
type encloser interface {
	// margin returns the classes that can lead in the box, and the jet of the
	// score of the second less that of the first if they are exactly two. With
	// one class, both are that class; with more than two, both are -1.
	margin(box subdivide.Box) (pair [2]int, jet subdivide.Jet)
	// zero looks for a point of the box that is exactly on the boundary, and
	// returns a tiny cell that holds it.
	zero(c cell) (cell, bool)
}

// An atlas is a tree of charts that is deepened where questions lead. A chart
// depends on its cell alone, so answers do not depend on earlier questions.
type atlas struct {
	surveyor surveyor
	root     chart
	charts   int
}

// A chart is what one enclosure proves of the boundary in a cell. The proofs are
// in docs/proofs/sampling.md.
type chart struct {
	// If y in the cell is the boundary point nearest to some x, and the chart is
	// regular, |x − foot|² ≤ |x − y|² + 2·tilt·|x − y| + spread.
	foot         point
	spread, tilt float64
	// A boundary point lies within reach of foot, which may be +Inf.
	reach   float64
	regular bool
	// class leads throughout the cell, or is -1 if the cell may meet the boundary.
	class int
	cell  cell
	kids  *[2]chart

	// In a regular chart, the margin of pair[1] over pair[0] at x lies in
	// rest + slope·(x − foot).
	pair  [2]int32
	slope point
	rest  interval.I

	stamp int64 // the last block of samples that paid for the kids
}

func newAtlas(s surveyor, root cell) *atlas {
	return &atlas{surveyor: s, root: s.survey(root), charts: 1}
}

// expand returns the halves of a chart, or nil if it is too small to have any.
func (a *atlas) expand(c *chart) *[2]chart {
	if c.kids == nil {
		if halves, ok := c.cell.split(); ok {
			c.kids, a.charts = &[2]chart{a.surveyor.survey(halves[0]), a.surveyor.survey(halves[1])}, a.charts+2
		}
	}
	return c.kids
}

func (h hypersurface) survey(c cell) chart {
	// The margin takes in the foot of any plane that meets the cell.
	wide := c.grown(h.k, c.halfDiagonal()*float64(h.k)/12)
	box := wide.box(h.k)
	pair, jet := h.margin(box)
	out := chart{cell: c, class: -1, reach: math.Inf(1), pair: [2]int32{int32(pair[0]), int32(pair[1])}}
	if pair[0] == pair[1] {
		out.class = pair[0]
		return out
	}
	if out.flatten(box, &jet) {
		out.class = out.classOn(&c)
	} else if tiny, ok := h.zero(c); ok {
		out.witness(tiny)
	}
	return out
}

// witness records a tiny cell that holds a point of the boundary.
func (c *chart) witness(tiny cell) {
	c.foot = tiny.centre()
	_, far := tiny.squaredRange(&c.foot)
	c.reach = rootUp(far)
}

// classOn returns the class that the chart proves on a part of its cell, or -1.
func (c *chart) classOn(part *cell) int {
	if c.class >= 0 || !c.regular {
		return c.class
	}
	margin := c.rest
	for i, slope := range c.slope {
		if slope != 0 {
			margin = margin.Add(part.side(i).Shift(-c.foot[i]).Scale(slope))
		}
	}
	switch {
	case margin.Lo > 0:
		return int(c.pair[1])
	case margin.Hi < 0:
		return int(c.pair[0])
	}
	return -1
}

// distances bounds the distance to the boundary for the points of a cell. The
// upper bound always holds, and the lower one for each point whose nearest
// boundary point is in this chart.
func (c *chart) distances(from *cell) (lower, upper float64) {
	near, far := from.squaredRange(&c.foot)
	upper = rootUp(far) + c.reach*(1+slop)
	if c.regular {
		if square := near*(1-slop) - c.spread; square > 0 {
			lower = rootDown(square+c.tilt*c.tilt) - c.tilt*(1+slop)
		}
		if c.reach <= c.tilt*4 {
			return lower, upper
		}
	}
	return max(lower, from.gapTo(&c.cell)), upper
}

// blur returns about how far the chart's bounds on a distance r can be off.
func (c *chart) blur(r float64) float64 {
	size := 2 * c.cell.halfDiagonal()
	if !c.regular {
		return size
	}
	return min(size, math.Sqrt(r*r+2*r*c.tilt+c.spread)-r+c.tilt)
}
