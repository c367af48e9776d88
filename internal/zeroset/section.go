package zeroset

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// RandomDirection returns a direction in n variables, nearly uniform, with
// entries of few digits so that it can be typed again.
func RandomDirection(rng *rand.Rand, n int) (v subdivide.Point) {
	for j := range n {
		v[j] = rng.NormFloat64()
	}
	length := floats.Norm(v[:], 2)
	for j := range n {
		v[j] = math.Round(v[j]/length*1e6) / 1e6
	}
	return v
}

// A Section is the part, within a box, of the affine space Origin + Σ t[j]·Axes[j].
type Section struct {
	Origin []float64
	Axes   [][]float64
	// Cover holds the t of all its points.
	Cover subdivide.Box

	lo, hi []float64
}

// A Probe returns a function's value at x and sets its gradient, both roughly.
type Probe func(grad, x []float64) float64

// RandomSection draws a section of dimension k of the box from lo to hi. In many
// variables a uniform one would miss the zero set, so its first axis joins two
// points of opposite sign if a short search finds such.
func RandomSection(rng *rand.Rand, lo, hi []float64, k int, f Probe) Section {
	s := Section{Cover: subdivide.Box{N: k}, lo: lo, hi: hi}
	from, to := s.crossing(rng, f)
	s.Origin = s.place(from)
	// The axes are orthonormal in the unit cube, where |t[j]| ≤ Σ|axis[i]|. The
	// margin of a hundredth is far above their rounding.
	var unit [][]float64
	for j := range k {
		axis := to
		if j > 0 {
			axis = s.draw(rng)
		}
		floats.Sub(axis, from)
		for range 2 {
			for _, earlier := range unit {
				floats.AddScaled(axis, -floats.Dot(axis, earlier), earlier)
			}
			floats.Scale(1/floats.Norm(axis, 2), axis)
		}
		unit = append(unit, axis)
		reach := 1.01 * floats.Norm(axis, 1)
		s.Cover.X[j] = interval.Within(reach)
		scaled := make([]float64, len(lo))
		for i := range scaled {
			scaled[i] = axis[i] * (hi[i] - lo[i])
		}
		s.Axes = append(s.Axes, scaled)
	}
	return s
}

// inset keeps the points that span a section off the faces of the unit cube.
const inset = 1.0 / 32

func (s *Section) draw(rng *rand.Rand) []float64 {
	u := make([]float64, len(s.lo))
	for i := range u {
		u[i] = inset + (1-2*inset)*rng.Float64()
	}
	return u
}

// place maps the unit cube to the box.
func (s *Section) place(u []float64) []float64 {
	x := make([]float64, len(u))
	for i := range u {
		x[i] = min(max(s.lo[i]*(1-u[i])+s.hi[i]*u[i], s.lo[i]), s.hi[i])
	}
	return x
}

// crossing returns two points of the unit cube, of opposite sign if it can.
func (s *Section) crossing(rng *rand.Rand, f Probe) (from, to []float64) {
	const starts, steps = 8, 32
	grad := make([]float64, len(s.lo))
	for range starts {
		from, to = s.draw(rng), s.draw(rng)
		sign := math.Copysign(1, f(grad, s.place(from)))
		for range steps {
			if sign*f(grad, s.place(to)) < 0 {
				return from, to
			}
			for i, g := range grad {
				to[i] = min(max(to[i]-math.Copysign(rng.Float64()/16, sign*g), inset), 1-inset)
			}
		}
	}
	return from, to
}

// Coordinate encloses coordinate i of the points whose t lie in b.
func (s *Section) Coordinate(b subdivide.Box, i int) interval.I {
	x := interval.Point(s.Origin[i])
	for j, axis := range s.Axes {
		x = x.Add(b.X[j].Scale(axis[i]))
	}
	return x
}

// Within is the Region of the t that lie in the box.
func (s *Section) Within(b subdivide.Box) int {
	place := 1
	for i := range s.Origin {
		switch x := s.Coordinate(b, i); {
		case x.Hi < s.lo[i] || s.hi[i] < x.Lo:
			return -1
		case x.Lo < s.lo[i] || s.hi[i] < x.Hi:
			place = 0
		}
	}
	return place
}
