package measure

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A probe evaluates a subject in plain floating point. Nothing it says is proved.
type probe interface {
	// scores returns the scores at v, valid until the next call.
	scores(v []float64) []float64
	// gradient sets grad to that of score a − score b at the last point scored.
	gradient(grad []float64, a, b int)
	// classify sets the best class of each row.
	classify(classes []int, points kernel.Mat)
}

// A scout guesses distances with a probe, and counts the work it spends.
type scout struct {
	probe           probe
	cost, work      float64
	y, grad, normal []float64
}

func newScout(s Subject, k int) *scout {
	return &scout{
		probe: s.newProbe(), cost: s.cost() + 4*float64(k) + 40,
		y: make([]float64, k), grad: make([]float64, k), normal: make([]float64, k),
	}
}

// tired reports whether the work has reached budget, or ctx has ended.
func (s *scout) tired(ctx context.Context, budget float64) bool {
	return s.work >= budget || ctx.Err() != nil
}

func (s *scout) scores(v []float64) []float64 {
	s.work += s.cost
	return s.probe.scores(v)
}

func (s *scout) classify(classes []int, points kernel.Mat) {
	s.work += s.cost * float64(points.Rows)
	s.probe.classify(classes, points)
}

// slope sets s.grad for the last point scored, and returns its length.
func (s *scout) slope(a, b int) float64 {
	s.work += s.cost
	s.probe.gradient(s.grad, a, b)
	return norm(s.grad)
}

// nearestRival returns the best class at x, and the rival whose linearised
// boundary is nearest, with that distance. s.normal points away from the rival.
func (s *scout) nearestRival(x []float64) (class, rival int, distance float64) {
	scores := s.scores(x)
	class = floats.MaxIdx(scores)
	least := lead(scores, class)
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

// lead returns how far a class is ahead of the best other one.
func lead(scores []float64, class int) float64 {
	best := math.Inf(-1)
	for j, score := range scores {
		if j != class && score > best {
			best = score
		}
	}
	return scores[class] - best
}

// tolerances end the search for a distance. They loosen, as kinks stop convergence.
var tolerances = [...]float64{1e-5, 1e-3, 1e-2}

// distance guesses the class of x and its distance to the boundary, by
// projecting on the linearised boundary again and again. The guess is close if
// it is near r, and rough beyond 3r.
func (s *scout) distance(x []float64, r float64) (class int, distance float64) {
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

// project moves y to a point where scores a and b tie that is locally nearest
// to x, and leaves the unit normal there in s.normal. It reports success.
func (s *scout) project(y, x []float64, a, b int, stride float64) bool {
	for try := range 60 {
		scores := s.scores(y)
		margin := scores[a] - scores[b]
		length := s.slope(a, b)
		if !(length > 0 && length <= math.MaxFloat64) {
			return false
		}
		floats.ScaleTo(s.normal, 1/length, s.grad)
		t := margin/length + kernel.Dot(s.normal, x) - kernel.Dot(s.normal, y)
		floats.AddScaledTo(s.y, x, -t, s.normal)
		move := separation(s.y, y)
		if move <= 1e-3*stride || try == 59 && math.Abs(margin/length) <= 0.1*stride {
			return true
		}
		share := min(1, (stride+separation(y, x))/move)
		if try >= 8 {
			share /= 2
		}
		for i := range y {
			y[i] += share * (s.y[i] - y[i])
		}
	}
	return false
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
