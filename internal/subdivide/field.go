package subdivide

import "github.com/tubular/tubular/internal/numeric/interval"

// A Field is a list of functions of the same few variables. It is immutable.
type Field interface {
	// Dim is the number of variables, from 1 to MaxDim.
	Dim() int
	// Outputs is the number of functions.
	Outputs() int
	// Continuous is false if the functions may jump. Their jets then still
	// bound values, but say nothing of derivatives, nor that a sign change
	// passes through zero.
	Continuous() bool
	// Vanishes reports whether every function is proved to be exactly 0 at p.
	Vanishes(p Point) bool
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
// If the field is continuous, Grad holds the gradient throughout the box, and
// across a kink the slope of every chord.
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

// Sign returns +1 or −1 if x is proved to have that sign, and otherwise 0.
func Sign(x interval.I) int {
	switch {
	case x.Lo > 0:
		return 1
	case x.Hi < 0:
		return -1
	}
	return 0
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
		rest = rest.Add(s.Sub(interval.Point(slope[a])).Mul(span(reach[a])))
	}
	if j.Smooth {
		rest = rest.Add(j.curvature(b.N, reach))
	}
	return slope, rest
}

// curvature encloses ½·dᵀ·Hess·d for |d| ≤ reach.
func (j *Jet) curvature(n int, reach Point) (sum interval.I) {
	for a := range n {
		d := span(reach[a])
		row := j.Hess[a][a].Mul(d.Sqr()).Scale(0.5)
		for b := range a {
			row = row.Add(j.Hess[a][b].Mul(span(reach[b])).Mul(d))
		}
		sum = sum.Add(row)
	}
	return sum
}

// roughen removes every claim that needs a second derivative.
func (j *Jet) roughen(n int) {
	j.Smooth, j.Slope = false, j.Grad
	for a := range n {
		for b := range n {
			j.Hess[a][b] = interval.Whole()
		}
	}
}

func span(r float64) interval.I { return interval.I{Lo: -r, Hi: r} }
