package measure

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

func TestTubesOfSeveralFormulas(t *testing.T) {
	torus := func(eps float64) float64 { return 2 * math.Pi * math.Pi * eps * eps }
	// The tube of a sphere of radius 1 within a hyperplane of R⁴.
	ring := func(eps float64) float64 { return 4 * math.Pi * math.Pi * eps * eps * (1 + eps*eps/4) }
	for _, c := range []struct {
		formulas  string
		space     Space
		eps, want float64
	}{
		{"x^2+y^2-1; z", ball(3, 2), 0.3, torus(0.3) / (32 * math.Pi / 3)},
		{"x^2+y^2+z^2-1; x^2+y^2+z^2-1+(x+y+z)/100", cube(3, 2), 0.3, torus(0.3) / 64},
		{"x^2+y^2-1; x-y", cube(2, 1), 0.25, 2 * math.Pi / 16 / 4},
		{"x-y; x+y", gauss(5, 1), 0.5, shell(gauss(2, 1), 0, 0.5)},
		{"x; y; x+y", cube(2, 1), 0.5, math.Pi / 16},
		{"x^2+y^2; z", gauss(3, 1), 1, shell(gauss(3, 1), 0, 1)},
		{"x-x; y-1/2", cube(2, 1), 0.1, 0.1},
		{"x; x-0.01", cube(2, 1), 0.5, 0},
		{"x^2+y^2-1; x-1.01", cube(2, 1), 0.5, 0},
		{"x1^2+x2^2+x3^2+x4^2-1; x4", cube(4, 1.5), 0.3, ring(0.3) / 81},
		{"x1+x2+x3+x4+x5+x6; x1-x2; x3+x4-x5", gauss(8, 1), 1, shell(gauss(3, 1), 0, 1)},
	} {
		t.Run(c.formulas, func(t *testing.T) {
			p := formulaProblem(t, c.formulas, c.space, c.eps)
			p.Effort = 0.02
			f := p.Solve(t.Context(), proving).Levels[0]
			if holds(t, f, c.want); f.Proved != nil && f.Proved.Width() > 0.3*f.Proved.Hi+1e-20 || f.Tally.Undecided > 10 {
				t.Errorf("proved %v, sampled %+v: too wide", f.Proved, f.Tally)
			}
		})
	}
}

// Without independent gradients an exact zero still proves nearness.
func TestSingularSystemInManyVariables(t *testing.T) {
	f := formulaProblem(t, "x1^2+x2^2+x3^2; x4", gauss(4, 1), 1).Solve(t.Context(), sampling(500)).Levels[0]
	if holds(t, f, shell(gauss(4, 1), 0, 1)); f.Tally.Inside < 25 || f.Tally.Undecided > 250 {
		t.Errorf("%+v", f.Tally)
	}
}

func TestTailOfALine(t *testing.T) {
	p := formulaProblem(t, "x; y", gauss(6, 1), 3)
	p.Tail, p.Effort = true, 0.1
	holds(t, p.Solve(t.Context(), proving).Levels[0], mathext.RegIncBeta(1, 2, 1.0/9))
}

func TestThinTubeOfACircle(t *testing.T) {
	const eps = 0.05
	p := formulaProblem(t, "x^2+y^2-1; z", cube(3, 2), eps)
	near(t, "circle", p.estimateRare(t.Context(), event{level: eps}, 1.5e8), 2*math.Pi*math.Pi*eps*eps/64, 0.2)
}

// The distance to a circle is known, so every bracket can be checked, in few directions and in many.
func TestDistancesToACircle(t *testing.T) {
	radii := []float64{0.05, 0.1, 0.2, 0.4, 0.8}
	for _, formulas := range []string{"exp(x^2+y^2+z^2)-exp(1); z*(2+x^2)", "x1^2+x2^2+x3^2+x4^2-1; x3+x4; x3-x4^3-2*x4"} {
		p := formulaProblem(t, formulas, gauss(4, 0.5), radii...)
		s := sampler{Problem: p, decider: p.Subject.newDecider(), events: p.events(), effort: 1}
		if p.Space.K <= maxDirections {
			s.locator = newLocator(p)
		}
		tallies, _ := s.block(t.Context(), forSamples, 0, blockSize)
		for i, b := range s.brackets {
			x := s.points.Row(i)
			want := math.Hypot(norm(x[:2])-1, math.Sqrt(kernel.Dot(x[2:], x[2:])))
			if b.Lower > want || b.Upper < want {
				t.Errorf("%s at %v: %+v, want %g", formulas, x, b, want)
			}
		}
		if middle := tallies[3]; middle.Inside < 10 || middle.Undecided > blockSize/8 {
			t.Errorf("%s: %+v", formulas, tallies)
		}
	}
}

// Every patch above a point of a curve, from the coarsest down, must be right about it.
func TestPatchesHoldACurve(t *testing.T) {
	const noise = 1e-11
	rng := rand.New(rand.NewPCG(8, 8))
	regular, tight := 0, 0
	for _, formulas := range []string{"x^2+y^2-1; z", "y-x^2; z-x^3", "x^2+y^2+z^2-1; (x-1/2)^2+y^2-1/4", "exp(x)-y-z; 1000*(x*y-z)"} {
		p := formulaProblem(t, formulas, cube(3, 2))
		tree, s := newPatchTree(p.Subject.newPatcher(), p.support()), p.Subject.newProjector().system
		for range 40 {
			p.Space.draw(rng, s.y)
			y := cell{}
			found := s.polish(40) && norm(s.values) < 1e-14
			if y.lo, y.hi = point(s.y), point(s.y); !found || !tree.root.cell.holds(&y) {
				continue
			}
			for c := &tree.root; c.cell.halfDiagonal() > 1e-3; {
				offset, slopes, normal := floats.SubTo(make([]float64, 3), s.y, c.base[:]), make([]float64, 2), make([]float64, 3)
				kernel.MulVec(slopes, s.jacobian, offset)
				kernel.MulVec(normal, s.inverse, slopes)
				if c.class >= 0 || c.regular && (kernel.Dot(offset, offset) > c.spread+noise || norm(normal) > c.normalPart+noise) {
					t.Fatalf("%s: %+v, but %v is on the curve", formulas, *c, s.y)
				}
				if c.regular {
					regular++
				}
				if c.regular && norm(normal) > c.normalPart/20 && kernel.Dot(offset, offset) > c.spread/2 {
					tight++
				}
				children := tree.expand(c)
				if c = &children[0]; !c.cell.holds(&y) {
					c = &children[1]
				}
			}
		}
	}
	if regular < 1000 || tight < 20 {
		t.Errorf("%d regular patches were checked, %d of them near their bounds", regular, tight)
	}
}
