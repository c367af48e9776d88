package slopes

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// OutlineSize is the most lines that an Outline holds.
const OutlineSize = 7

// outlineWork is the cost of an outline's inner lines, in multiplications in Gemm.
// A ramp's whole outline costs rampOutlineWork.
const outlineWork, rampOutlineWork = 2500, 500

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

// setRamp sketches a ramp. Its envelope is the chord, unless it bends upward within p.
func (o *Outline) setRamp(c *relax.Curve, p *relax.Span) {
	fLo, fHi, first, last := c.Sign*p.HLo, c.Sign*p.HHi, c.Sign*p.DLo, c.Sign*p.DHi
	if kink, f := c.Kink(); first < last && p.Lo < kink && kink < p.Hi {
		o.N = OutlineSize
		for i, share := range outlineShares {
			slope := first + share*(last-first)
			o.Lines[i] = Contact{slope, f - slope*kink, kink}
		}
	} else {
		if chord := (fHi - fLo) / (p.Hi - p.Lo); first != last && finite(chord) {
			first = chord
		}
		o.N, last = 2, first
	}
	o.Lines[0], o.Lines[o.N-1] = Contact{first, fLo - first*p.Lo, p.Lo}, Contact{last, fHi - last*p.Hi, p.Hi}
}

// Outline sketches a unit of layer l over z: σ if side is 0, and −σ if it is 1.
func (s *Proposer) Outline(o *Outline, l, side int, z interval.I) {
	c := s.plan.Curve(l, side)
	s.z, s.h, s.d = append(s.z[:0], z.Lo, z.Hi), resize(s.h, 2), resize(s.d, 2)
	s.net.Layers[l].Act.Eval(s.h, s.d, s.z)
	p := relax.Span{Lo: z.Lo, Hi: z.Hi, HLo: s.h[0], HHi: s.h[1], DLo: s.d[0], DHi: s.d[1]}
	fLo, fHi := c.Sign*p.HLo, c.Sign*p.HHi
	if c.Ramp {
		o.setRamp(c, &p)
		s.work += rampOutlineWork
		return
	}
	s.work += outlineWork / 2

	first := (fHi - fLo) / (p.Hi - p.Lo)
	if !finite(first) {
		first = c.Sign * p.DLo
	}
	last := first
	o.N = 2
	if at, f := c.Lowest(&p, first); fLo+first*(at-p.Lo)-f > slopeNoise*(1+math.Abs(f)) {
		atLo, _ := envelope(c, &p, p.Lo, p.HLo, p.DLo)
		atHi, _ := envelope(c, &p, p.Hi, p.HHi, p.DHi)
		first, last = min(first, atLo), max(last, atHi)
		o.N = OutlineSize
		s.work += outlineWork
	}
	o.Lines[0] = Contact{first, fLo - first*p.Lo, p.Lo}
	o.Lines[o.N-1] = Contact{last, fHi - last*p.Hi, p.Hi}
	for i := 1; i < o.N-1; i++ {
		slope := first + outlineShares[i]*(last-first)
		at, f := c.Lowest(&p, slope)
		o.Lines[i] = Contact{slope, f - slope*at, at}
	}
}

// SetLine makes the outline that of a linear function over z.
func (o *Outline) SetLine(slope, floor float64, z interval.I) {
	o.N, o.Lines[0], o.Lines[1] = 2, Contact{slope, floor, z.Lo}, Contact{slope, floor, z.Hi}
}

// MeanSlope is that of the chord over the outline's range.
func (o *Outline) MeanSlope() float64 {
	a, b := o.Lines[0], o.Lines[o.N-1]
	if a.Slope == b.Slope {
		return a.Slope
	}
	return (b.Slope*b.At + b.Floor - a.Slope*a.At - a.Floor) / (b.At - a.At)
}

// OutlineJoin gives each operand of a layer of products or maxima its part of the
// least-area planes over z. The first operand of each output takes the floor.
func (s *Proposer) OutlineJoin(l int, z []interval.I, outline func(k, side int) *Outline) {
	layer, n := &s.net.Layers[l], len(z)
	s.spans, s.planes = resize(s.spans, n), resize(s.planes, 2*n)
	for k, z := range z {
		s.spans[k] = relax.Span{Lo: z.Lo, Hi: z.Hi}
	}
	s.leastArea(s.planes, l, s.spans)
	var operands []interval.I
	for side, sign := range [2]float64{1, -1} {
		slopes := s.planes[side*n:][:n]
		for k, slope := range slopes {
			floor := 0.0
			if k < layer.Outputs() {
				operands, s.d = graph.Operands(operands[:0], layer, k, z), graph.Operands(s.d[:0], layer, k, slopes)
				floor = layer.Op.Floor(sign, s.d, operands)
			}
			outline(k, side).SetLine(slope, floor, z[k])
		}
	}
	s.work += outlineWork / 2 * int64(n)
}
