package measure

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A system is the subject whose boundary is the common zeros of several formulas.
// That boundary parts no classes: every point off it has class 0.
type system []*formula

func (s system) cost() (work float64) {
	for _, f := range s {
		work += f.cost() + 40*float64(len(s)) + float64(len(s)*f.k)
	}
	return work
}

func (system) isEverywhere() bool { return false }

func (s system) newProjector() *projector {
	p := newProjector(nil, s.cost(), s[0].k)
	p.system = s.newSolver(&p.work)
	return p
}

// A systemSolver looks for common zeros in plain floating point, by the
// Gauss–Newton method. Each equation is scaled to have a unit gradient.
type systemSolver struct {
	tools []*formulaTool
	// At the point last linearised: each equation's scale and scaled value, the scaled
	// gradients by rows, and their pseudo-inverse with a column for each equation.
	scales, values    []float64
	jacobian, inverse kernel.Mat
	// y is the point that was found last.
	y []float64

	gram       kernel.Mat
	step, pull []float64
	cost       float64
	work       *float64
}

func (s system) newSolver(work *float64) *systemSolver {
	c, k := len(s), s[0].k
	v := &systemSolver{
		scales: make([]float64, c), values: make([]float64, c), pull: make([]float64, c), y: make([]float64, k), step: make([]float64, k),
		jacobian: kernel.NewMat(c, k), inverse: kernel.NewMat(k, c), gram: kernel.NewMat(c, c), cost: 2 * s.cost(), work: work,
	}
	for _, f := range s {
		v.tools = append(v.tools, f.newTool())
	}
	return v
}

// linearise evaluates the system at s.y, and reports whether that gave numbers.
func (s *systemSolver) linearise() bool {
	const ridge = 1e-12 // which keeps dependent equations solvable
	*s.work += s.cost
	for i, t := range s.tools {
		value, row := t.scores(s.y)[1], s.jacobian.Row(i)
		t.gradient(row, 1, 0)
		if s.scales[i] = 1 / norm(row); math.IsInf(s.scales[i], 0) {
			s.scales[i] = 1
		}
		floats.Scale(s.scales[i], row)
		s.values[i] = value * s.scales[i]
		for j := range i + 1 {
			s.gram.Row(i)[j] = kernel.Dot(row, s.jacobian.Row(j))
		}
		s.gram.Row(i)[i] += ridge
		for a, g := range row {
			s.inverse.Row(a)[i] = g
		}
	}
	if !kernel.Cholesky(s.gram) {
		return false
	}
	kernel.SolveLT(s.gram, s.inverse)
	kernel.SolveL(s.gram, s.inverse)
	return norm(s.values) <= math.MaxFloat64
}

// nearest moves s.y to a common zero that is locally nearest to x, and returns its
// distance, or +Inf if it finds none. Once that is clearly beyond far, it returns a rough guess.
func (s *systemSolver) nearest(x []float64, far float64) float64 {
	const steps, fullSteps, tolerance = 40, 4, 1e-5
	noise := 0x1p-48 * norm(x)
	for try := range steps {
		if !s.linearise() {
			break
		}
		// The step is Newton's onto the zeros, and a share of the way along them towards x.
		share := 1 / float64(1+try/fullSteps)
		floats.Scale(share, floats.SubTo(s.step, x, s.y))
		kernel.MulVec(s.pull, s.jacobian, s.step)
		floats.Add(s.pull, s.values)
		for a := range s.step {
			s.step[a] -= kernel.Dot(s.inverse.Row(a), s.pull)
		}
		floats.Add(s.y, s.step)
		distance := separation(s.y, x)
		small := tolerance*distance + noise
		if try == steps-1 {
			small *= 100
		}
		if norm(s.step) <= small && norm(s.values) <= small || try == 0 && distance > far {
			return distance
		}
	}
	return math.Inf(1)
}

// distance guesses that from x to the zeros. The guess is close if it is near r, and rough beyond 3r.
func (s *systemSolver) distance(x []float64, r float64) float64 {
	copy(s.y, x)
	return s.nearest(x, 3*r)
}

// carefulDistance is distance from several starts. It returns 3r if it finds no zero that near.
func (s *systemSolver) carefulDistance(rng *rand.Rand, x []float64, r float64) float64 {
	const restarts = 4
	best := min(3*r, s.distance(x, r))
	for range restarts {
		normals(rng, s.step)
		normalize(s.step)
		floats.AddScaledTo(s.y, x, best, s.step)
		best = min(best, s.nearest(x, 3*r))
	}
	return best
}

// polish takes s.y onto the zeros as nearly as floats allow, and linearises there.
func (s *systemSolver) polish(steps int) bool {
	for range steps {
		if !s.linearise() {
			return false
		}
		if norm(s.values) <= 0x1p-50*norm(s.y) {
			return true
		}
		for a := range s.y {
			s.y[a] -= kernel.Dot(s.inverse.Row(a), s.values)
		}
	}
	return s.linearise()
}

// orthonormal returns, by rows, the weights of combinations of the equations whose
// gradients are about orthonormal at the point last linearised.
func (s *systemSolver) orthonormal() kernel.Mat {
	weights := kernel.NewMat(len(s.tools), len(s.tools))
	for i := range weights.Rows {
		weights.Row(i)[i] = 1
	}
	kernel.SolveL(s.gram, weights)
	for i := range weights.Rows {
		floats.Mul(weights.Row(i), s.scales)
	}
	return weights
}

// multipliers returns the λ for which Σ λ·∇f is nearest to x − s.y, at the point last linearised.
func (s *systemSolver) multipliers(x []float64) []float64 {
	kernel.MulVecT(s.pull, s.inverse, floats.SubTo(s.step, x, s.y))
	floats.Mul(s.pull, s.scales)
	return slices.Clone(s.pull)
}
