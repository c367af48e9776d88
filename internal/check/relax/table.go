package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// This file only looks up points of contact. A bad one costs
// tightness, never truth.

const (
	tableSize  = 512 // a power of two
	tableReach = 1000.0
)

// A table inverts the slope of a curve on one bowl.
type table struct {
	// first and last are the outermost floats strictly inside the bowl.
	first, last float64
	// d holds the slopes, in increasing order, at knots.
	d     *[tableSize]float64
	knots *[tableSize]knot
}

// A knot has a point of the curve, and the rate dz/df' up to the next knot.
type knot struct{ z, f, rate float64 }

// newTable spaces its knots evenly near 0 and geometrically in the tails.
func newTable(c *Curve, lo, hi float64) table {
	t := table{first: -math.MaxFloat64, last: math.MaxFloat64, d: new([tableSize]float64), knots: new([tableSize]knot)}
	if !math.IsInf(lo, 0) {
		t.first = interval.Up(lo)
	}
	if !math.IsInf(hi, 0) {
		t.last = interval.Down(hi)
	}
	from := math.Asinh(max(lo, min(hi, 0)-tableReach))
	to := math.Asinh(min(hi, max(lo, 0)+tableReach))
	var z, h [tableSize]float64
	for i := range z {
		z[i] = clamp(math.Sinh(from+(to-from)*float64(i)/(tableSize-1)), t.first, t.last)
	}
	c.act.Eval(h[:], t.d[:], z[:])
	for i := range z {
		t.knots[i] = knot{z: z[i], f: c.Sign * h[i]}
		t.d[i] *= c.Sign
		if i == 0 {
			continue
		}
		if t.d[i] > t.d[i-1] {
			t.knots[i-1].rate = min((z[i]-z[i-1])/(t.d[i]-t.d[i-1]), math.MaxFloat64)
		} else {
			t.d[i] = t.d[i-1]
		}
	}
	return t
}

// touch returns roughly the point of the bowl where the slope is s, and f there.
func (t *table) touch(s float64) (z, f float64) {
	if !(s > t.d[0]) {
		return t.knots[0].z, t.knots[0].f
	}
	// The sign bit stands in for a comparison that no processor could predict.
	i := 0
	for step := tableSize / 2; step > 0; step /= 2 {
		i += step & int(int64(math.Float64bits(t.d[(i+step)%tableSize]-s))>>63)
	}
	k := &t.knots[i]
	dz := (s - t.d[i]) * k.rate
	return k.z + dz, k.f + dz*(t.d[i]+s)/2
}

// Lowest returns roughly the point of p where f(z) − s·z is least, and f there.
func (c *Curve) Lowest(p *Span, s float64) (z, f float64) {
	z, f = p.Lo, c.Sign*p.HLo
	if c.Sign*p.HHi-s*p.Hi < f-s*z {
		z, f = p.Hi, c.Sign*p.HHi
	}
	for _, j := range c.jointsOf(p) {
		if p.Lo < j.lo && j.lo < p.Hi && j.floor-s*j.lo < f-s*z {
			z, f = j.lo, j.floor
		}
	}
	for i := range c.bowls {
		b := &c.bowls[i]
		if b.lo < p.Hi && p.Lo < b.hi && !c.monotone(b, p, s) {
			if t, ft := b.table.touch(s); p.Lo < t && t < p.Hi && ft-s*t < f-s*z {
				z, f = t, ft
			}
		}
	}
	return z, f
}
