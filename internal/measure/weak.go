package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// MinWeak is the smallest δ of a weak condition number: the work grows as 1/δ.
const MinWeak = 1e-3

// A raySet is a set of directions from one point, uniform on the sphere of N
// dimensions, of which it keeps the K coordinates that the subject sees.
type raySet struct {
	directions, points kernel.Mat
	classes            []int
}

func (f *raySet) draw(rng *rand.Rand, count, n, k int) {
	f.directions.Resize(count, k)
	for i := range count {
		d := f.directions.Row(i)
		normals(rng, d)
		floats.Scale(1/math.Sqrt(kernel.Dot(d, d)+chiSquared(rng, n-k)), d)
	}
}

// classesAt returns the class at the given distance from x along each listed direction.
func (f *raySet) classesAt(s *projector, x []float64, rays []int, distance func(ray int) float64) []int {
	f.classes = slices.Grow(f.classes[:0], len(rays))[:len(rays)]
	for start := 0; start < len(rays); start += blockSize {
		chunk := rays[start:min(start+blockSize, len(rays))]
		f.points.Resize(len(chunk), len(x))
		for i, ray := range chunk {
			floats.AddScaledTo(f.points.Row(i), x, distance(ray), f.directions.Row(ray))
		}
		scores := s.scoreRows(f.points)
		for i := range chunk {
			f.classes[start+i] = floats.MaxIdx(scores.Row(i))
		}
	}
	return f.classes
}

// advance splits rays into those that have left the class at a distance from x,
// and the others, which stay in the storage of rays.
func (f *raySet) advance(s *projector, x []float64, class int, rays []int, distance float64) (left, stayed []int) {
	stayed = rays[:0]
	for i, c := range f.classesAt(s, x, rays, func(int) float64 { return distance }) {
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

// weakDistance is [Model.WeakDistance] from the centre of a subject that sees k of n directions.
func weakDistance(ctx context.Context, subject Subject, n, k int, delta, near float64) (distance, stdErr float64, err error) {
	const growth, halvings, farthest = 1.25, 10, 1e9
	count := max(1000, int(50/delta))
	rank := delta * float64(count+1)
	spread := math.Sqrt(rank * (1 - delta))
	s, x := subject.newProjector(), make([]float64, k)
	class := floats.MaxIdx(s.scores(x))
	_, _, guess := s.nearestRival(x)
	if guess == 0 {
		return 0, 0, nil
	}
	limit := min(farthest*max(near, min(guess, 1)), 1e150)

	var f raySet
	f.draw(stream(0, forWeak, 0), count, n, k)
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
		for i, c := range f.classesAt(s, x, left, func(ray int) float64 { return outer[ray] / ratio }) {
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
