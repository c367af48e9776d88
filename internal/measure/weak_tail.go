package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// The weak condition number of x exceeds t where more than δ of the directions
// from x change class within the event's radius.

const notFlat = "the event is too rare to count, and the boundary too curved to be taken for flat"

// flatShare returns the share of the directions in n dimensions that reach a plane,
// if its distance is the given share of their length.
func flatShare(n int, cosine float64) float64 {
	switch {
	case cosine >= 1:
		return 0
	case n == 1:
		return 0.5
	}
	return mathext.RegIncBeta(float64(n-1)/2, 0.5, 1-cosine*cosine) / 2
}

// flatCosine is the inverse of flatShare.
func flatCosine(n int, share float64) float64 {
	switch {
	case share >= 0.5:
		return 0
	case n == 1 || share <= 0:
		return 1
	}
	return math.Sqrt(mathext.InvRegIncBeta(0.5, float64(n-1)/2, 1-2*share))
}

// A shareMeter measures the share of the directions from a point that change class.
// The tangent plane is its control variate: only the directions on which that and
// the boundary disagree add noise.
type shareMeter struct {
	raySet
	n                  int
	count, more, fewer float64
	flat               float64
}

// start begins at a point whose distance is the given share of the radius.
func (m *shareMeter) start(cosine float64) {
	m.count, m.more, m.fewer, m.flat = 0, 0, 0, flatShare(m.n, cosine)
}

// measure adds count directions from x, each looked along so many times. The plane
// is at distance from x, against s.normal.
func (m *shareMeter) measure(s *projector, rng *rand.Rand, x []float64, distance, r float64, count, looks int) {
	class := floats.MaxIdx(s.scores(x))
	m.draw(rng, count, m.n, len(x))
	s.work += 15 * float64(count*(len(x)+4))
	reaches := func(ray int) bool { return -r*kernel.Dot(m.directions.Row(ray), s.normal) > distance }
	var left []int
	rays := upTo(count)
	for look := looks; look > 0; look-- {
		left, rays = m.advance(s, x, class, rays, r*float64(look)/float64(looks))
		m.more += float64(len(slices.DeleteFunc(left, reaches)))
	}
	m.fewer += float64(len(rays) - len(slices.DeleteFunc(rays, reaches)))
	m.count += float64(count)
}

func (m *shareMeter) share() (value, stdErr float64) {
	return m.flat + (m.more-m.fewer)/m.count, math.Sqrt(m.more+m.fewer+0.25) / m.count
}

// inWeakEvent doubles the directions until the share is clearly to one side of δ.
// If it never is, the answer is the chance that it lies above.
func (p *Problem) inWeakEvent() indicator {
	const first, doublings, looks, clearly = 8, 7, 2, 3
	m := shareMeter{n: p.Space.N}
	return func(s *projector, rng *rand.Rand, x []float64, r float64, careful bool) float64 {
		_, distance := s.distance(x, r)
		if !(distance <= r) {
			return 0
		}
		m.start(distance / r)
		count, each, z := int(first/min(p.Weak, 1-p.Weak)), looks, 0.0
		if careful {
			each *= refinement
		}
		for range doublings {
			m.measure(s, rng, x, distance, r, count, each)
			share, stdErr := m.share()
			if z, count = (share-p.Weak)/stdErr, int(m.count); math.Abs(z) > clearly {
				return math.Round(normalBelow(z))
			}
		}
		if m.more+m.fewer == 0 {
			return math.Round(normalBelow(z)) // flat as far as can be seen
		}
		return normalBelow(z)
	}
}

// estimateWeak counts samples. If the event is too rare for that, it takes the
// boundary for flat over the event's radius, and measures the error of doing so.
func (p *Problem) estimateWeak(ctx context.Context, e event) *Estimate {
	plain, hits := p.estimatePlain(ctx, e, p.inWeakEvent())
	cosine := flatCosine(p.Space.N, p.Weak)
	if hits >= plainHits || cosine == 0 || plain == nil {
		return plain
	}
	bend := p.flatError(ctx, e, cosine)
	if !(bend < worstError) {
		return bestOf([]*Estimate{plain, {Value: 1, StdErr: 1, Withheld: notFlat}})
	}
	e.level /= cosine
	flat := p.estimateRare(ctx, e, estimateWork*p.Effort)
	if flat != nil && bend > 0 {
		e.level /= 1 + bend
		wider := p.estimateRare(ctx, e, estimateWork*p.Effort)
		if wider == nil || wider.Withheld != "" {
			return wider
		}
		flat = flat.widened(max(wider.Value-flat.Value, bend*flat.Value))
	}
	if flat == nil {
		return nil
	}
	return bestOf([]*Estimate{plain, flat})
}

// flatError returns the relative error in the width of the event that comes of
// taking the boundary for flat. It measures the share of directions from where the
// flat event ends, on either side of several points of the boundary.
func (p *Problem) flatError(ctx context.Context, e event, cosine float64) float64 {
	const points, hits = 16, 256
	s, m := p.Subject.newProjector(), shareMeter{n: p.Space.N}
	rng := stream(p.Seed, forWeak, math.Float64bits(e.level))
	x, y, centre := make([]float64, p.Space.K), make([]float64, p.Space.K), make([]float64, p.Space.K)
	var errors moments
	for i := 0; i < 2*points && !s.exhausted(ctx, estimateWork*p.Effort); i++ {
		rest := p.Space.draw(rng, y)
		class, rival, _ := s.nearestRival(y)
		// Half the points are near samples, and half are design points.
		if copy(x, y); i%2 == 1 {
			copy(x, centre)
		}
		if rival < 0 || !s.project(y, x, class, rival, p.Space.spread(0)) {
			continue
		}
		r := p.radius(e, p.length(y, rest))
		floats.Scale(float64(1-i&2), s.normal)
		floats.AddScaledTo(x, y, r*cosine, s.normal)
		m.start(cosine)
		m.measure(s, rng, x, r*cosine, r, int(hits/p.Weak), refinement)
		share, _ := m.share()
		errors.add(math.Abs(flatCosine(p.Space.N, share)/flatCosine(p.Space.N, m.flat) - 1))
	}
	if errors.count == 0 {
		return math.Inf(1)
	}
	return math.Hypot(errors.mean, errors.deviation())
}
