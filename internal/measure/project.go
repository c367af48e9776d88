package measure

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An evaluator evaluates a subject in plain floating point. Nothing it says is proved.
type evaluator interface {
	// scores returns the scores at v, valid until the next call.
	scores(v []float64) []float64
	// gradient sets grad to that of score a − score b at the last point scored.
	gradient(grad []float64, a, b int)
	// scoreRows returns the scores of each row, valid until the next call.
	scoreRows(points kernel.Mat) kernel.Mat
}

// A projector guesses distances with an evaluator, and counts the work it spends.
type projector struct {
	evaluator evaluator
	// system takes the place of evaluator for several formulas, and then only distances are served.
	system          *systemSolver
	cost, work      float64
	y, grad, normal []float64
}

func newProjector(e evaluator, cost float64, k int) *projector {
	return &projector{
		evaluator: e, cost: cost + 4*float64(k) + 40,
		y: make([]float64, k), grad: make([]float64, k), normal: make([]float64, k),
	}
}

// exhausted reports whether the work has reached budget, or ctx has ended.
func (s *projector) exhausted(ctx context.Context, budget float64) bool {
	return s.work >= budget || ctx.Err() != nil
}

func (s *projector) scores(v []float64) []float64 {
	s.work += s.cost
	return s.evaluator.scores(v)
}

func (s *projector) scoreRows(points kernel.Mat) kernel.Mat {
	s.work += s.cost * float64(points.Rows)
	return s.evaluator.scoreRows(points)
}

// slope sets s.grad for the last point scored, and returns its length.
func (s *projector) slope(a, b int) float64 {
	s.work += s.cost
	s.evaluator.gradient(s.grad, a, b)
	return norm(s.grad)
}

// nearestRival returns the best class at x, and the rival whose linearised
// boundary is nearest, with that distance. s.normal points away from the rival.
func (s *projector) nearestRival(x []float64) (class, rival int, distance float64) {
	scores := s.scores(x)
	class = floats.MaxIdx(scores)
	least := screen.Lead(scores, class)
	rival, distance = -1, math.Inf(1)
	for j, score := range scores {
		if margin := scores[class] - score; j != class && margin <= 2*least {
			if margin == 0 {
				return class, j, 0
			}
			if length := s.slope(class, j); margin/length < distance {
				rival, distance = j, margin/length
				floats.ScaleTo(s.normal, 1/length, s.grad)
			}
		}
	}
	return class, rival, distance
}

// bestRival returns the class with the highest score, other than the given one.
func bestRival(scores []float64, class int) int {
	best := (class + 1) % len(scores)
	for j, score := range scores {
		if j != class && score > scores[best] {
			best = j
		}
	}
	return best
}

// rivalsByScore lists the other classes, the likeliest to win first.
func rivalsByScore(scores []float64, class int) []int {
	rivals := slices.Delete(upTo(len(scores)), class, class+1)
	slices.SortStableFunc(rivals, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return rivals
}

// tolerances end the search for a distance. They loosen, as kinks stop convergence.
var tolerances = [...]float64{1e-5, 1e-3, 1e-2}

// distance guesses the class of x and its distance to the boundary, by
// projecting on the linearised boundary again and again. The guess is close if
// it is near r, and rough beyond 3r.
func (s *projector) distance(x []float64, r float64) (class int, distance float64) {
	if s.system != nil {
		return 0, s.system.distance(x, r)
	}
	class, rival, t := s.nearestRival(x)
	if rival < 0 || t == 0 {
		return class, t
	}
	noise := 0x1p-48 * norm(x)
	for try := range 24 {
		step := min(t, 3*r)
		floats.AddScaledTo(s.y, x, -step, s.normal)
		scores := s.scores(s.y)
		margin := scores[class] - scores[rival]
		length := s.slope(class, rival)
		next := (margin + step*kernel.Dot(s.grad, s.normal)) / length
		switch {
		case margin >= 0 && step == 3*r:
			return class, max(t, step)
		case !(next > 0 && next <= math.MaxFloat64) || margin < 0 && next > step:
			t = step / 2 // the linear model fails this far out
			continue
		case math.Abs(next-t) <= tolerances[min(try/3, 2)]*t+noise:
			return class, next
		}
		// Full turns oscillate where the boundary curves sharply away.
		if try < 3 {
			clear(s.normal)
		}
		kernel.Axpy(float64(1+try%2)/length/float64(1+try/3), s.grad, s.normal)
		normalize(s.normal)
		t = next
	}
	return class, t
}

// carefulDistance is a slower search than distance, from several starts and against
// several rivals. It accepts only points that it has seen to be on the boundary,
// and returns 3r if there is none that near.
func (s *projector) carefulDistance(rng *rand.Rand, x []float64, r float64) float64 {
	const mostRivals, restarts = 3, 2
	if s.system != nil {
		return s.system.carefulDistance(rng, x, r)
	}
	class, guess := s.distance(x, r)
	if guess == 0 {
		return 0
	}
	rivals := rivalsByScore(s.scores(x), class)
	rivals = rivals[:min(len(rivals), mostRivals)]
	best := 3 * r
	for start := range len(rivals) + restarts {
		rival := rivals[0]
		if copy(s.y, x); start < len(rivals) {
			rival = rivals[start]
		} else {
			normals(rng, s.normal)
			normalize(s.normal)
			kernel.Axpy(best, s.normal, s.y)
		}
		s.scores(s.y)
		floats.ScaleTo(s.normal, 1/s.slope(class, rival), s.grad)
		best = min(best, s.descend(x, class, rival, min(guess, best), best))
	}
	return best
}

// descend turns the direction s.normal, by ever smaller steps, towards the gradient
// where it meets the boundary. It returns the least distance of such a meeting, or
// limit. The first guess is t.
func (s *projector) descend(x []float64, class, rival int, t, limit float64) float64 {
	const turns, near, aligned = 32, 0.01, 1 - 1e-5
	best, noise := limit, 0x1p-48*norm(x)
	for turn := range turns {
		scores := s.scores(floats.AddScaledTo(s.y, x, -t, s.normal))
		margin, length := scores[class]-scores[rival], s.slope(class, rival)
		along := kernel.Dot(s.grad, s.normal)
		next := t + margin/along
		switch {
		case along > 0 && math.Abs(next-t) <= near*t+noise:
			if best = min(best, next); along > aligned*length && math.Abs(next-t) <= near*near*t+noise {
				return best
			}
		case margin < 0:
			best = min(best, t)
		case math.IsNaN(next) || turn > 1 && t == limit && margin > length*t/4:
			return best
		}
		if !(along > 0) {
			next = 0
		}
		t = min(max(next, t/2), limit)
		kernel.Axpy(2/float64(2+turn)/length, s.grad, s.normal)
		normalize(s.normal)
	}
	return best
}

// onto moves y to where scores a and b tie, by Newton's method, and leaves the
// unit normal there in s.normal. It reports success.
func (s *projector) onto(y []float64, a, b int, spread float64) bool {
	const steps, tolerance = 40, 1e-5
	longest := 4 * spread * math.Sqrt(float64(len(y)))
	for range steps {
		scores := s.scores(y)
		margin, length := scores[a]-scores[b], s.slope(a, b)
		if !(length > 0 && length <= math.MaxFloat64) {
			return false
		}
		floats.ScaleTo(s.normal, 1/length, s.grad)
		step := margin / length
		if math.Abs(step) > longest {
			step, longest = math.Copysign(longest, step), 0.8*longest
		}
		if kernel.Axpy(-step, s.normal, y); math.Abs(step) <= tolerance*spread {
			return true
		}
	}
	return false
}

// project moves y to a point where scores a and b tie that is locally nearest to
// x, and leaves the unit normal there in s.normal. It reports success. Each step
// slides along the boundary, and is shortened until it gains.
func (s *projector) project(y, x []float64, a, b int, spread float64) bool {
	const steps, tolerance = 40, 1e-3
	if !s.onto(y, a, b, spread) {
		return false
	}
	normal, tangent := slices.Clone(s.normal), make([]float64, len(y))
	share := 1.0
	for range steps {
		distance := norm(floats.SubTo(tangent, x, y))
		kernel.Axpy(-kernel.Dot(tangent, normal), normal, tangent)
		if share*norm(tangent) <= tolerance*distance {
			break
		}
		floats.AddScaledTo(s.y, y, share, tangent)
		if s.onto(s.y, a, b, spread) && separation(s.y, x) < distance {
			copy(y, s.y)
			copy(normal, s.normal)
			share = min(1, 1.5*share)
		} else {
			share /= 3
		}
	}
	copy(s.normal, normal)
	return true
}

// findRoot returns a zero of f between a and b, where it takes the values fa
// and fb of opposite signs. It stops at a value within tolerance of zero or, if
// f proves rough, within the given share of the distance to the nearer end.
func findRoot(f func(float64) float64, a, fa, b, fb, tolerance, share float64) float64 {
	start, end := a, b
	x0, f0, x1, f1 := a, fa, b, fb
	if math.Abs(f0) < math.Abs(f1) {
		x0, f0, x1, f1 = x1, f1, x0, f0
	}
	for try := 0; try < 80 && !(math.Abs(f1) <= tolerance); try++ {
		x := x1 - f1*(x1-x0)/(f1-f0)
		if x == x1 && !math.IsInf(f0, 0) && try > 0 || try > 5 && math.Abs(b-a) <= share*min(math.Abs(x1-start), math.Abs(x1-end)) {
			break
		}
		if !(min(a, b) < x && x < max(a, b)) || try > 8 && try%2 == 0 {
			if x = a + (b-a)/2; x == a || x == b {
				break
			}
		}
		fx := f(x)
		if (fx < 0) == (fa < 0) {
			a = x
		} else {
			b = x
		}
		if math.Abs(fx) < math.Abs(f1) {
			x0, f0, x1, f1 = x1, f1, x, fx
		} else {
			x0, f0 = x, fx
		}
	}
	return x1
}
