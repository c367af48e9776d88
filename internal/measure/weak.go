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

// MinWeak is the smallest δ of a weak condition number: the work grows as 1/δ.
const MinWeak = 1e-3

// A fan is a set of directions from one point, uniform on the sphere of N
// dimensions, of which it keeps the K coordinates that the subject sees.
type fan struct {
	directions, points kernel.Mat
	classes            []int
}

func (f *fan) spread(rng *rand.Rand, count, n, k int) {
	f.directions.Resize(count, k)
	for i := range count {
		d := f.directions.Row(i)
		normals(rng, d)
		floats.Scale(1/math.Sqrt(kernel.Dot(d, d)+chiSquared(rng, n-k)), d)
	}
}

// look returns the class at the given distance from x along each listed direction.
func (f *fan) look(s *scout, x []float64, rays []int, distance func(ray int) float64) []int {
	f.classes = slices.Grow(f.classes[:0], len(rays))[:len(rays)]
	for start := 0; start < len(rays); start += blockSize {
		chunk := rays[start:min(start+blockSize, len(rays))]
		f.points.Resize(len(chunk), len(x))
		for i, ray := range chunk {
			floats.AddScaledTo(f.points.Row(i), x, distance(ray), f.directions.Row(ray))
		}
		s.classify(f.classes[start:start+len(chunk)], f.points)
	}
	return f.classes
}

// advance splits rays into those that have left the class at a distance from x,
// and the others, which stay in the storage of rays.
func (f *fan) advance(s *scout, x []float64, class int, rays []int, distance float64) (left, stayed []int) {
	stayed = rays[:0]
	for i, c := range f.look(s, x, rays, func(int) float64 { return distance }) {
		if c == class {
			stayed = append(stayed, rays[i])
		} else {
			left = append(left, rays[i])
		}
	}
	return left, stayed
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

// estimateWeak estimates the tail of the weak condition number, which exceeds t
// where more than δ of the directions change class within the event's radius.
func (p *Problem) estimateWeak(ctx context.Context, e event) *Estimate {
	const rank, looks, enough = 32, 4, 100
	var f fan
	rng := stream(p.Seed, forWeak, math.Float64bits(e.level))
	// The rank-th nearest of this many directions is at the δ-quantile on average.
	count := max(rank, int(math.Round(rank/p.Weak))-1)
	plain, hits := p.estimatePlain(ctx, e, func(s *scout, x []float64, r float64) bool {
		class := floats.MaxIdx(s.scores(x))
		f.spread(rng, count, p.Space.N, p.Space.K)
		s.work += 15 * float64(count*len(x))
		rays := upTo(count)
		for look := looks; look > 0; look-- {
			_, rays = f.advance(s, x, class, rays, r*float64(look)/looks)
			if count-len(rays) >= rank {
				return true
			}
		}
		return false
	})
	if hits >= enough || p.Weak >= 0.5 {
		return plain
	}
	// Seen from near enough the boundary is flat, and the δ-quantile of the
	// distance along a direction is the distance over a quantile of the cosine.
	if p.Space.N > 1 {
		e.level /= math.Sqrt(mathext.InvRegIncBeta(0.5, float64(p.Space.N-1)/2, 1-2*p.Weak))
	}
	return p.estimateRare(ctx, e)
}

// weakDistance is [Model.WeakDistance] from the centre of a subject that sees k of n directions.
func weakDistance(ctx context.Context, subject Subject, n, k int, delta, near float64) (distance, stdErr float64, err error) {
	const growth, halvings, farthest = 1.25, 10, 1e9
	count := max(1000, int(50/delta))
	rank := delta * float64(count+1)
	spread := math.Sqrt(rank * (1 - delta))
	s, x := newScout(subject, k), make([]float64, k)
	class := floats.MaxIdx(s.scores(x))
	_, _, guess := s.nearestRival(x)
	if guess == 0 {
		return 0, 0, nil
	}
	limit := min(farthest*max(near, min(guess, 1)), 1e150)

	var f fan
	f.spread(stream(0, forWeak, 0), count, n, k)
	outer := make([]float64, count) // for a ray that has left, a distance at which it had
	var left []int
	rays := upTo(count)
	for r := max(near, limit*1e-18); r <= limit && len(rays) > 0 && float64(len(left)) < rank+spread+1; r *= growth {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		var now []int
		now, rays = f.advance(s, x, class, rays, r)
		for _, ray := range now {
			outer[ray] = r
		}
		left = append(left, now...)
	}
	ratio := growth
	for range halvings {
		ratio = math.Sqrt(ratio)
		for i, c := range f.look(s, x, left, func(ray int) float64 { return outer[ray] / ratio }) {
			if c != class {
				outer[left[i]] /= ratio
			}
		}
	}
	sorted := make([]float64, len(left))
	for i, ray := range left {
		sorted[i] = outer[ray]
	}
	slices.Sort(sorted)
	if int(math.Round(rank)) > len(sorted) && len(rays) > 0 {
		return math.Inf(1), 0, nil
	}
	ranked := func(at float64) float64 { return sorted[min(max(int(math.Round(at)), 1), len(sorted))-1] }
	return ranked(rank), math.Hypot((ranked(rank+spread)-ranked(rank-spread))/2, (ratio-1)*ranked(rank)), nil
}
