package relax

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// This file helps a search to choose multipliers. Nothing in it is proved.

// OutlineSize is the most lines that an Outline holds.
const OutlineSize = 7

// outlineShares places an outline's lines between its least and greatest slopes.
var outlineShares = [OutlineSize]float64{0, 1e-3, 0.15, 0.5, 0.85, 1 - 1e-3, 1}

// An Outline sketches the convex envelope of σ, or of −σ, over one range by
// lines that touch it, from left to right. The first touches at the range's
// lower end and the last at its upper.
type Outline struct {
	N     int
	Lines [OutlineSize]Contact
}

// A Contact is the line Slope·z + Floor, which touches the envelope At a point.
type Contact struct{ Slope, Floor, At float64 }

// Outline sketches a unit of layer l over z: σ if side is 0, and −σ if it is 1.
func (r *Relaxer) Outline(o *Outline, l, side int, z interval.I) {
	c, s := r.layers[l].curves[side], &r.lines
	s.z, s.h, s.d = append(s.z[:0], z.Lo, z.Hi), resize(s.h, 2), resize(s.d, 2)
	c.act.Eval(s.h, s.d, s.z)
	p := span{z.Lo, z.Hi, s.h[0], s.h[1], s.d[0], s.d[1]}
	fLo, fHi := c.sign*p.hLo, c.sign*p.hHi
	r.work += lineWork / 2

	first := (fHi - fLo) / (p.hi - p.lo)
	if !finite(first) {
		first = c.sign * p.dLo
	}
	last := first
	o.N = 2
	if at, f := c.lowest(&p, first); fLo+first*(at-p.lo)-f > slopeNoise*(1+math.Abs(f)) {
		first, last = min(first, c.slope(&p, p.lo, p.hLo, p.dLo)), max(last, c.slope(&p, p.hi, p.hHi, p.dHi))
		o.N = OutlineSize
		r.work += lineWork
	}
	o.Lines[0] = Contact{first, fLo - first*p.lo, p.lo}
	o.Lines[o.N-1] = Contact{last, fHi - last*p.hi, p.hi}
	for i := 1; i < o.N-1; i++ {
		slope := first + outlineShares[i]*(last-first)
		at, f := c.lowest(&p, slope)
		o.Lines[i] = Contact{slope, f - slope*at, at}
	}
}

// A Descent finds where linear functions of the step are least over a region.
type Descent struct {
	edges  edges
	coords []int32
}

// Reset sets the region, for steps with that many coordinates.
func (d *Descent) Reset(region graph.Region, inputs int) {
	d.edges.set(region, inputs)
	if len(d.coords) != inputs {
		d.coords = graph.Count(0, inputs)
	}
}

// Step sets v to roughly the step of the region at which a·v + ½·pull·|v|² is
// least, where |v| is Euclidean.
func (d *Descent) Step(v, a []float64, pull float64) {
	region := d.edges.region
	switch {
	case region.MaxNorm:
	case region.Lo == nil:
		pull = max(pull, graph.Norm(a)/region.Radius)
	default:
		pull = max(pull, d.edges.level(a, d.coords))
	}
	give := 1 / max(pull, 1e-300)
	for j, x := range a {
		room := region.Radius
		if region.Lo != nil {
			room = min(room, d.edges.room[against(int32(j), x)])
		}
		v[j] = math.Copysign(min(math.Abs(x)*give, room), -x)
	}
}

// Drop returns about how far a·v falls over the region.
func (d *Descent) Drop(a []float64) float64 {
	boxed, slope := d.edges.split(a, d.coords)
	return boxed + slope*d.edges.region.Radius
}

// Held sets held to the part of a that the box holds back, where a·v is least in a
// Euclidean ball with a box.
func (d *Descent) Held(held, a []float64) {
	level := d.edges.level(a, d.coords)
	for j, x := range a {
		held[j] = 0
		if excess := math.Abs(x) - level*d.edges.room[against(int32(j), x)]; excess > 0 {
			held[j] = math.Copysign(excess, x)
		}
	}
}
