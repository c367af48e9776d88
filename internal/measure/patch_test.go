package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

// onBoundary moves y to where the two scores tie, and leaves the gradient there in s.grad.
func onBoundary(s *projector, y []float64) bool {
	for range 50 {
		scores := s.scores(y)
		margin, length := scores[1]-scores[0], s.slope(1, 0)
		if math.Abs(margin) < 1e-14*length {
			return true
		}
		for i, g := range s.grad {
			y[i] -= margin * g / (length * length)
		}
	}
	return false
}

// Every patch above a boundary point, from the coarsest down, must be right about it.
func TestPatchesHoldTheBoundary(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	problems := []*Problem{
		formulaProblem(t, "x^2/4+y^2+3*z^2-1", cube(3, 2)),
		formulaProblem(t, "x*y*z", cube(3, 2)),
		formulaProblem(t, "y-tanh(9*x)*exp(-x^2)", cube(2, 2)),
		formulaProblem(t, "(x^2+y^2)^2-2*(x^2-y^2)", cube(2, 2)),
	}
	for i, act := range []activation.Func{activation.Tanh, activation.ReLU, activation.ELU(1), activation.Mish} {
		k := 2 + i%2
		problems = append(problems, networkProblem(testnet.Random(rng, act, 3, k, 6, 6, 2), make([]float64, k), cube(k, 2)))
	}
	const noise = 1e-11
	regular, tight := 0, 0
	for n, p := range problems {
		k := p.Space.K
		a, s := newPatchTree(p.Subject.newPatcher(), p.support()), p.Subject.newProjector()
		for range 150 {
			var y cell
			p.Space.draw(rng, y.lo[:k])
			found := onBoundary(s, y.lo[:k])
			if y.hi = y.lo; !found || !a.root.cell.holds(&y) {
				continue
			}
			normalize(s.grad)
			for c := &a.root; c.cell.halfDiagonal() > 1e-3; {
				if c.class >= 0 {
					t.Fatalf("subject %d: %+v is said to be free of %v", n, *c, y.lo)
				}
				var square, normalPart, level float64
				for i := range k {
					d := y.lo[i] - c.base[i]
					square, normalPart, level = square+d*d, normalPart+d*s.grad[i], level+d*c.slope[i]
				}
				if c.regular {
					if square > c.spread+noise || math.Abs(normalPart) > c.normalPart+noise || !c.rest.Contains(-level) && math.Abs(level) > noise {
						t.Fatalf("subject %d: %+v, but %v has spread %g, normalPart %g, level %g", n, *c, y.lo, square, normalPart, level)
					}
					if regular++; math.Abs(normalPart) > c.normalPart/4 {
						tight++
					}
				}
				children := a.expand(c)
				if c = &children[0]; !c.cell.holds(&y) {
					c = &children[1]
				}
			}
		}
	}
	if regular < 5000 || tight < 100 {
		t.Errorf("%d regular patches were checked, %d of them near their bound", regular, tight)
	}
}
