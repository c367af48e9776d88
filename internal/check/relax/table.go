package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// This file only looks up points of contact. A bad one costs
// tightness, never truth.

const (
	tableSize  = 8 * 8 * 8
	tableReach = 1000.0
)

// A table inverts the slope of a curve on one bowl.
type table struct {
	// first and last are the outermost floats strictly inside the bowl.
	first, last float64
	// ranks orders the knots' slopes, which increase.
	ranks *[tableSize]int64
	knots *[tableSize]knot
}

// A knot has a point of the curve, its slope d, and the rate dz/df' up to the next knot.
type knot struct{ z, f, d, rate float64 }

// rank orders floats as integers whose differences cannot overflow.
func rank(x float64) int64 {
	bits := int64(math.Float64bits(x))
	return (bits ^ int64(uint64(bits>>63)>>1)) >> 1
}

// newTable spaces its knots evenly near 0 and geometrically in the tails.
func newTable(c *Curve, lo, hi float64) table {
	t := table{first: -math.MaxFloat64, last: math.MaxFloat64, ranks: new([tableSize]int64), knots: new([tableSize]knot)}
	if !math.IsInf(lo, 0) {
		t.first = interval.Up(lo)
	}
	if !math.IsInf(hi, 0) {
		t.last = interval.Down(hi)
	}
	from := math.Asinh(max(lo, min(hi, 0)-tableReach))
	to := math.Asinh(min(hi, max(lo, 0)+tableReach))
	var z, h, d [tableSize]float64
	for i := range z {
		z[i] = clamp(math.Sinh(from+(to-from)*float64(i)/(tableSize-1)), t.first, t.last)
	}
	c.act.Eval(h[:], d[:], z[:])
	for i := range z {
		if d[i] *= c.Sign; i > 0 && d[i] > d[i-1] {
			t.knots[i-1].rate = min((z[i]-z[i-1])/(d[i]-d[i-1]), math.MaxFloat64)
		} else if i > 0 {
			d[i] = d[i-1]
		}
		t.knots[i], t.ranks[i] = knot{z: z[i], f: c.Sign * h[i], d: d[i]}, rank(d[i])
	}
	return t
}

// touch returns roughly the point of the bowl where the slope is s, and f there.
func (t *table) touch(s float64) (z, f float64) {
	if !(s > t.knots[0].d) {
		return t.knots[0].z, t.knots[0].f
	}
	// Each round makes seven comparisons at once. Sign bits stand in for them, since no
	// processor could predict their branches.
	i, ranks, sought := uint64(0), t.ranks, rank(s)
	for step := uint64(tableSize / 8); step > 0; step /= 8 {
		below := func(j uint64) uint64 { return uint64(ranks[(i+j*step)%tableSize]-sought) >> 63 }
		i += step * ((below(1) + below(2)) + (below(3) + below(4)) + (below(5) + below(6) + below(7)))
	}
	k := &t.knots[i]
	dz := (s - k.d) * k.rate
	return k.z + dz, k.f + dz*(k.d+s)/2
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
