package subdivide

import (
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Field is a list of functions of the same few variables. It is immutable.
type Field interface {
	// Dim is the number of variables, from 1 to MaxDim.
	Dim() int
	// Outputs is the number of functions.
	Outputs() int
	// ExactSign returns the sign of function k at x, or false if it cannot tell.
	ExactSign(k int, x []*big.Rat) (sign int, ok bool)
	// NewEncloser returns a workspace for one goroutine.
	NewEncloser() Encloser
}

// An Encloser bounds the functions of a Field. A result never depends on the
// rest of its batch.
type Encloser interface {
	// Enclose sets jets[i*Outputs+k] to the jet of function k over boxes[i].
	Enclose(boxes []Box, jets []Jet)
	// Values encloses each function at p, at less cost than Enclose. The result
	// stays valid until the next call.
	Values(p Point) []interval.I
}

// A Jet encloses a function f over a box. With d = x − Centre, for x in the box,
//
//	f(x) ∈ Value,  f(x) ∈ At + Grad·d,  and if Smooth  f(x) ∈ At + Slope·d + ½·dᵀ·Hess·d.
//
// Grad holds the gradient throughout the box, and across a kink the slope of every
// chord. It is the whole line where f may jump or be undefined. If a network's
// layer has a Dev, only the bounds on values mean anything.
type Jet struct {
	// At and Slope hold the value and gradient at the centre.
	At    interval.I
	Slope [MaxDim]interval.I

	Value interval.I
	Grad  [MaxDim]interval.I
	// Hess is symmetric. Unless Smooth, it is the whole line and Slope is Grad.
	Hess [MaxDim][MaxDim]interval.I
	// Smooth is false if the box may hold a kink.
	Smooth bool
}

// Blurred reports whether the jet's range is no more than its rounding, so that
// cutting the box further would not sharpen it.
func (j *Jet) Blurred() bool {
	noise := j.At.Width()
	return j.Value.Width() <= 1.5*noise && noise < 1
}

// Linear returns a linear model: f(x) ∈ rest + slope·(x − Centre) throughout the
// box b of the jet.
func (j *Jet) Linear(b Box) (slope Point, rest interval.I) {
	reach := b.Reach()
	rest = j.At
	for a, s := range j.Slope[:b.N] {
		if s.Mag() < 0x1p500 {
			slope[a] = s.Mid()
		}
		rest = rest.Add(s.Sub(interval.Point(slope[a])).Mul(interval.Within(reach[a])))
	}
	if j.Smooth {
		rest = rest.Add(j.curvature(b.N, reach))
	}
	return slope, rest
}

// curvature encloses ½·dᵀ·Hess·d for |d| ≤ reach.
func (j *Jet) curvature(n int, reach Point) (sum interval.I) {
	for a := range n {
		d := interval.Within(reach[a])
		row := j.Hess[a][a].Mul(d.Sqr()).Scale(0.5)
		for b := range a {
			row = row.Add(j.Hess[a][b].Mul(interval.Within(reach[b])).Mul(d))
		}
		sum = sum.Add(row)
	}
	return sum
}

// Tighten meets the ranges with the centred forms over the jet's box b.
func (j *Jet) Tighten(b Box) {
	if !j.Smooth {
		j.dropCurvature(b.N)
	}
	reach := b.Reach()
	taylor := j.At.Add(j.curvature(b.N, reach))
	for a, g := range j.Slope[:b.N] {
		taylor = taylor.Add(g.Mul(interval.Within(reach[a])))
		for c, h := range j.Hess[a][:b.N] {
			g = g.Add(h.Mul(interval.Within(reach[c])))
		}
		j.Grad[a] = j.Grad[a].Meet(g)
	}
	j.Value = j.Value.Meet(taylor).Meet(MeanValue(j.At, j.Grad[:b.N], &reach))
}

// MeanValue encloses a function over a box, from its value at the centre and its gradient throughout.
func MeanValue(at interval.I, grad []interval.I, reach *Point) interval.I {
	for a, g := range grad {
		at = at.Add(g.Mul(interval.Within(reach[a])))
	}
	return at
}

// Less returns the jet of f − factor·g over b, where j is that of f.
func (j *Jet) Less(factor float64, g *Jet, b Box) Jet {
	less := func(x, y interval.I) interval.I { return x.Sub(y.Scale(factor)) }
	d := Jet{At: less(j.At, g.At), Value: less(j.Value, g.Value), Smooth: j.Smooth && g.Smooth}
	for a := range b.N {
		d.Slope[a], d.Grad[a] = less(j.Slope[a], g.Slope[a]), less(j.Grad[a], g.Grad[a])
		for c := range b.N {
			d.Hess[a][c] = less(j.Hess[a][c], g.Hess[a][c])
		}
	}
	d.Tighten(b)
	return d
}

// dropCurvature removes every claim that needs a second derivative.
func (j *Jet) dropCurvature(n int) {
	j.Smooth, j.Slope = false, j.Grad
	for a := range n {
		for b := range n {
			j.Hess[a][b] = interval.Whole()
		}
	}
}
