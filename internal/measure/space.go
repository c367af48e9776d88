package measure

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Shape is a family of distributions.
type Shape int

// The shapes: uniform in a ball, isotropic Gaussian, uniform in a box.
const (
	Ball Shape = iota
	Gauss
	Box
)

// A Space is the distribution of the step from the centre. The step has N
// coordinates. The subject sees the first K, and of the rest only the length is
// drawn. A box has no such length: a tail over a box needs K = N.
type Space struct {
	Shape  Shape
	N, K   int
	Size   float64   // the radius, or σ
	Lo, Hi []float64 // the N ranges of a box
}

// A purpose keeps the random streams of different tasks apart.
type purpose uint64

const (
	forSamples purpose = iota
	forPilot
	forEstimate
	forCrofton
	forWeak
	forSizing
	forRounding
	forMargins
)

// stream returns the random numbers of one block, whoever computes it.
func stream(seed uint64, p purpose, block uint64) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(p))
	binary.LittleEndian.PutUint64(key[16:], block)
	return rand.New(rand.NewChaCha8(key))
}

// A latent is a standard normal vector that place maps to a step. A uniform
// point of the ball is the first N coordinates of a normalised normal vector of
// N+2, so one representation serves every shape.
type latent struct {
	u     []float64 // the K coordinates that are seen
	rest  float64   // the squared length of the other N−K
	extra float64   // the squared length of a ball's two more
}

func (s *Space) newLatent() latent { return latent{u: make([]float64, s.K)} }

func (z *latent) set(from *latent) {
	copy(z.u, from.u)
	z.rest, z.extra = from.rest, from.extra
}

// hidden returns the degrees of freedom of a latent's rest and extra.
func (s *Space) hidden() (rest, extra int) {
	switch s.Shape {
	case Ball:
		return s.N - s.K, 2
	case Gauss:
		return s.N - s.K, 0
	}
	return 0, 0
}

func (s *Space) drawLatent(rng *rand.Rand, z *latent) {
	normals(rng, z.u)
	rest, extra := s.hidden()
	z.rest, z.extra = chiSquared(rng, rest), chiSquared(rng, extra)
}

// place sets v to the step of z, and returns the length of its unseen part.
// v may be z.u.
func (s *Space) place(v []float64, z *latent) (rest float64) {
	scale := s.Size
	switch s.Shape {
	case Box:
		for i, u := range z.u {
			v[i] = s.Lo[i] + (s.Hi[i]-s.Lo[i])*normalBelow(u)
		}
		return 0
	case Ball:
		scale /= math.Sqrt(kernel.Dot(z.u, z.u) + z.rest + z.extra)
	}
	for i, u := range z.u {
		v[i] = scale * u
	}
	return scale * math.Sqrt(z.rest)
}

// draw sets v to a random step, and returns the length of its unseen part.
func (s *Space) draw(rng *rand.Rand, v []float64) (rest float64) {
	if s.Shape == Box {
		for i := range v {
			v[i] = s.Lo[i] + (s.Hi[i]-s.Lo[i])*rng.Float64()
		}
		return 0
	}
	z := latent{u: v}
	s.drawLatent(rng, &z)
	return s.place(v, &z)
}

// spread returns about the standard deviation of coordinate i.
func (s *Space) spread(i int) float64 {
	switch s.Shape {
	case Ball:
		return s.Size / math.Sqrt(float64(s.N+2))
	case Box:
		return (s.Hi[i] - s.Lo[i]) / math.Sqrt(12)
	}
	return s.Size
}

// LogVolume returns the natural logarithm of the volume of a ball or box.
func (s *Space) LogVolume() float64 {
	if s.Shape == Ball {
		n := float64(s.N)
		return n*math.Log(s.Size) + n/2*math.Log(math.Pi) - logGamma(n/2+1)
	}
	sum := 0.0
	for i, lo := range s.Lo {
		sum += math.Log(s.Hi[i] - lo)
	}
	return sum
}

func normals(rng *rand.Rand, u []float64) {
	for i := range u {
		u[i] = rng.NormFloat64()
	}
}

func chiSquared(rng *rand.Rand, degrees int) float64 {
	if degrees == 0 {
		return 0
	}
	return distuv.ChiSquared{K: float64(degrees), Src: rng}.Rand()
}

func normalBelow(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func norm(v []float64) float64 { return math.Sqrt(kernel.Dot(v, v)) }

// normalize scales v to length 1, and reports whether it could.
func normalize(v []float64) bool {
	length := norm(v)
	// Below that, squares that underflow would make the length wrong.
	if !(length > 0x1p-500 && length <= math.MaxFloat64) {
		return false
	}
	for i := range v {
		v[i] /= length
	}
	return true
}

func separation(a, b []float64) float64 {
	sum := 0.0
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return math.Sqrt(sum)
}
