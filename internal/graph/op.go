package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// An Op joins several pre-activations, its operands, into one output. A layer of
// m outputs lays its operands end to end: output k reads k, k+m, k+2m and so on.
// See "Products and maxima" in docs/proofs/linear.md.
type Op interface {
	// Arity is the number of operands.
	Arity() int
	// Smooth reports whether the output is analytic in the operands.
	Smooth() bool
	// Eval sets the outputs h, in plain floating point. Unless d is nil, it gets the
	// derivative of its output with respect to each pre-activation in z.
	Eval(h, d, z []float64)
	// Enclose contains the output, over a range for each operand.
	Enclose(z []interval.I) interval.I
	// Slope contains the output's slope in operand t, over those ranges.
	Slope(t int, z []interval.I) interval.I
	// Floor is at most sign·output − slopes·operands, over those ranges. It is right
	// for any slopes. The sign is 1 or −1.
	Floor(sign float64, slopes []float64, z []interval.I) float64
}

// Product multiplies two operands.
type Product struct{}

// Arity implements [Op].
func (Product) Arity() int { return 2 }

// Smooth implements [Op].
func (Product) Smooth() bool { return true }

// Eval implements [Op].
func (Product) Eval(h, d, z []float64) {
	x, y := z[:len(h)], z[len(h):]
	for k := range h {
		h[k] = x[k] * y[k]
	}
	if d != nil {
		copy(d, y)
		copy(d[len(h):], x)
	}
}

// Enclose implements [Op].
func (Product) Enclose(z []interval.I) interval.I { return z[0].Mul(z[1]) }

// Slope implements [Op].
func (Product) Slope(t int, z []interval.I) interval.I { return z[1-t] }

// Floor implements [Op]. A bilinear function is least at a corner.
func (Product) Floor(sign float64, slopes []float64, z []interval.I) float64 {
	least := math.Inf(1)
	for _, x := range [2]float64{z[0].Lo, z[0].Hi} {
		for _, y := range [2]float64{z[1].Lo, z[1].Hi} {
			xy, sx, sy := sign*x*y, slopes[0]*x, slopes[1]*y
			least = min(least, below(xy-sx-sy, math.Abs(xy)+math.Abs(sx)+math.Abs(sy), 2))
		}
	}
	return least
}

// below lowers a computed sum by more than its rounding, given the sum of its terms'
// magnitudes and that it has at most 2·arity products. Overflow gives NaN or −Inf.
func below(sum, size float64, arity int) float64 {
	return sum - (float64(4*arity+8)*0x1p-53*size + 0x1p-1000)
}

// Maximum takes the largest of that many operands.
type Maximum int

// Arity implements [Op].
func (n Maximum) Arity() int { return int(n) }

// Smooth implements [Op].
func (Maximum) Smooth() bool { return false }

// Eval implements [Op]. The first of equal operands takes the slope.
func (Maximum) Eval(h, d, z []float64) {
	clear(d)
	for k := range h {
		best := k
		for i := k + len(h); i < len(z); i += len(h) {
			if z[i] > z[best] || math.IsNaN(z[i]) {
				best = i
			}
		}
		if h[k] = z[best]; d != nil {
			d[best] = 1
		}
	}
}

// Enclose implements [Op].
func (Maximum) Enclose(z []interval.I) interval.I {
	top := z[0]
	for _, x := range z[1:] {
		top = interval.I{Lo: max(top.Lo, x.Lo), Hi: max(top.Hi, x.Hi)}
	}
	return top
}

// Slope implements [Op].
func (Maximum) Slope(t int, z []interval.I) interval.I {
	slope := interval.Point(1)
	for i, x := range z {
		switch {
		case i == t || z[t].Lo > x.Hi:
		case x.Lo > z[t].Hi:
			return interval.I{}
		default:
			slope.Lo = 0
		}
	}
	return slope
}

// Floor implements [Op].
func (n Maximum) Floor(sign float64, slopes []float64, z []interval.I) float64 {
	least := math.Inf(1)
	if sign < 0 {
		// −max is the least of the −z[i], and each of those is linear.
		for i := range z {
			sum, size := 0.0, 0.0
			for t, x := range z {
				s := slopes[t]
				if t == i {
					s, size = s+1, size+x.Mag()
				}
				sum, size = sum-max(s*x.Lo, s*x.Hi), size+math.Abs(slopes[t])*x.Mag()
			}
			least = min(least, below(sum, size, len(z)))
		}
		return least
	}
	// Among points whose maximum is at most t, each operand may be chosen alone. The
	// result is piecewise linear in t, and bends only at the operands' upper ends.
	lowest := n.Enclose(z).Lo
	least = capped(lowest, slopes, z)
	for _, x := range z {
		if !(x.Hi <= lowest) {
			least = min(least, capped(x.Hi, slopes, z))
		}
	}
	return least
}

// capped is at most t − slopes·operands, wherever no operand exceeds t.
func capped(t float64, slopes []float64, z []interval.I) float64 {
	sum, size := t, math.Abs(t)
	for i, x := range z {
		s := slopes[i]
		sum, size = sum-max(s*x.Lo, s*min(x.Hi, t)), size+math.Abs(s)*x.Mag()
	}
	return below(sum, size, len(z))
}
