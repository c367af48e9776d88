package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// This file only proposes slopes and points of contact. A bad proposal costs
// tightness, never truth.

const (
	tableSize  = 512 // a power of two
	tableReach = 1000.0
	// tableError is roughly how far the slopes that a table gives are off.
	tableError = 1e-4
	// A tangent this little above the curve is taken to lie under it.
	slopeNoise = 1e-13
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
func newTable(c *curve, lo, hi float64) table {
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
		t.knots[i] = knot{z: z[i], f: c.sign * h[i]}
		t.d[i] *= c.sign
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

// lowest returns roughly the point of p where f(z) − s·z is least, and f there.
func (c *curve) lowest(p *span, s float64) (z, f float64) {
	z, f = p.lo, c.sign*p.hLo
	if c.sign*p.hHi-s*p.hi < f-s*z {
		z, f = p.hi, c.sign*p.hHi
	}
	for _, j := range c.joints {
		if p.lo < j.lo && j.lo < p.hi && j.floor-s*j.lo < f-s*z {
			z, f = j.lo, j.floor
		}
	}
	for i := range c.bowls {
		b := &c.bowls[i]
		if b.lo < p.hi && p.lo < b.hi && !c.monotone(b, p, s) {
			if t, ft := b.table.touch(s); p.lo < t && t < p.hi && ft-s*t < f-s*z {
				z, f = t, ft
			}
		}
	}
	return z, f
}

// slope returns that of the curve's convex envelope over p at the point m, where
// σ and σ' are h and d. At the midpoint, this line leaves the least area.
func (c *curve) slope(p *span, m, h, d float64) float64 {
	f, d := c.sign*h-slopeNoise*(1+math.Abs(h)), c.sign*d
	if f+d*(p.lo-m) <= c.sign*p.hLo && f+d*(p.hi-m) <= c.sign*p.hHi {
		if !c.kinked {
			return d
		}
		// A tangent can pass under both ends, and still over a kink's neighbourhood.
		if z, low := c.lowest(p, d); f+d*(z-m)-low <= tableError*(p.hi-p.lo) {
			return d
		}
	}
	return c.bridge(p, m)
}

// bridge returns the slope of the straight part of the envelope
// that passes over m. It lowers a chord until nothing lies under it.
func (c *curve) bridge(p *span, m float64) (s float64) {
	left, right := p.lo, p.hi
	fLeft, fRight := c.sign*p.hLo, c.sign*p.hHi
	enough := 0.0
	for range 6 {
		s = (fRight - fLeft) / (right - left)
		z, f := c.lowest(p, s)
		depth := fLeft + s*(z-left) - f
		if !(depth > enough) || z == left || z == right {
			break
		}
		if z < m || z == p.lo {
			left, fLeft = z, f
		} else {
			right, fRight = z, f
		}
		// Convergence is quadratic, so a small step is the last that matters.
		if depth < 16*enough {
			return (fRight - fLeft) / (right - left)
		}
		enough = max(enough, depth/64)
	}
	return s
}
