package kernel

import "math"

// PieceTerms is the number of coefficients of a piece: one cache line.
const PieceTerms = 8

// Piecewise is a function given by polynomials about evenly spaced nodes. The
// nearest node serves each argument, so the outer ones serve the tails.
type Piecewise struct {
	// Density is the number of nodes in a unit of length, a power of two.
	Density float64
	// Nodes holds coefficients, lowest first, for an odd number of nodes, fewer
	// than 2²⁵. The middle one is at 0.
	Nodes [][PieceTerms]float64
}

// Eval sets h to the function at x and, unless it is nil, d to its derivative.
// Both come from Horner's rule in the offset from the node, which is exact
// between the outer nodes. NaN gives NaN. h may be x.
func (p *Piecewise) Eval(h, d, x []float64) {
	if d == nil {
		d = h // each derivative is stored before its value
	}
	sameLength(h, x)
	sameLength(d, x)
	active.piecewise(lent(h), lent(d), lent(x), lend(p))
}

func piecewiseGo(h, d, x []float64, p *Piecewise) {
	half, step := len(p.Nodes)/2, 1/p.Density
	for i, v := range x {
		k := v * p.Density
		if !(math.Abs(k) <= float64(half)) {
			k = math.Copysign(float64(half), v)
		}
		k = (k + rounder) - rounder
		c, e := &p.Nodes[half+int(k)], v-k*step
		value, slope := c[7]*e+c[6], c[7]
		for j := PieceTerms - 3; j >= 0; j-- {
			value, slope = value*e+c[j], slope*e+value
		}
		d[i] = slope
		h[i] = value
	}
}
