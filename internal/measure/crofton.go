package measure

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Slope estimates the limit of P{Δ ≤ ε}/ε for small ε, by Crofton's formula.
// In a ball or box, the boundary's area is half the slope times the volume.
type Slope struct {
	Value, StdErr    float64
	Lines, Crossings int
}

// crofton counts the changes of class along random lines through random points,
// each weighted by the density of the distribution on its line.
func (p *Problem) crofton(ctx context.Context) *Slope {
	const steps, fewest, most, work = 96, 32, 20_000, 5e8
	k := p.Space.K
	s := newScout(p.Subject, k)
	rng := stream(p.Seed, forCrofton, 0)
	x, d := make([]float64, k), make([]float64, k)
	points, classes := kernel.NewMat(steps+1, k), make([]int, steps+1)
	var m moments
	slope := &Slope{}
	for ; slope.Lines < fewest || slope.Lines < most && s.work < work*p.Effort; slope.Lines++ {
		if ctx.Err() != nil {
			return nil
		}
		p.Space.draw(rng, x)
		normals(rng, d)
		normalize(d)
		lo, hi, density := p.Space.line(x, d)
		// A random shift of the inner points makes the middle of a step an
		// unbiased place to weigh a crossing.
		shift := rng.Float64() - 0.5
		place := func(i float64) float64 { return lo + (hi-lo)*(i+shift)/steps }
		for i := range classes {
			floats.AddScaledTo(points.Row(i), x, place(float64(i)), d)
		}
		floats.AddScaledTo(points.Row(0), x, lo, d)
		floats.AddScaledTo(points.Row(steps), x, hi, d)
		s.classify(classes, points)
		sum := 0.0
		for i := range steps {
			if classes[i] != classes[i+1] {
				sum += density(place(float64(i) + 0.5))
				slope.Crossings++
			}
		}
		m.add(sum)
	}
	// A random line meets a surface in proportion to the mean of |normal·d|.
	meanCosine := math.Exp(logGamma(float64(k)/2)-logGamma(float64(k+1)/2)) / math.SqrtPi
	slope.Value, slope.StdErr = 2*m.mean/meanCosine, 2*m.stdErr()/meanCosine
	if !(slope.Value+slope.StdErr <= math.MaxFloat64) {
		return nil
	}
	return slope
}

// line returns the distribution of t on the line x + t·d, for a unit vector d:
// its density, and the range that holds all but a negligible part.
func (s *Space) line(x, d []float64) (lo, hi float64, density func(t float64) float64) {
	const reach = 5 // standard deviations
	foot := -kernel.Dot(x, d)
	switch s.Shape {
	case Gauss:
		return foot - reach*s.Size, foot + reach*s.Size, func(t float64) float64 {
			z := (t - foot) / s.Size
			return math.Exp(-z*z/2) / (s.Size * math.Sqrt(2*math.Pi))
		}
	case Ball:
		half := math.Sqrt(s.Size*s.Size - kernel.Dot(x, x) + foot*foot)
		power := float64(s.N-s.K) / 2
		peak := math.Exp(logGamma(power+1.5)-logGamma(power+1)) / (math.SqrtPi * half)
		width := half * min(1, reach/math.Sqrt(2*power+3))
		return foot - width, foot + width, func(t float64) float64 {
			z := (t - foot) / half
			return peak * math.Pow(1-z*z, power)
		}
	}
	lo, hi = math.Inf(-1), math.Inf(1)
	for i := range x {
		a, b := (s.Lo[i]-x[i])/d[i], (s.Hi[i]-x[i])/d[i]
		lo, hi = max(lo, min(a, b)), min(hi, max(a, b))
	}
	return lo, hi, func(float64) float64 { return 1 / (hi - lo) }
}
