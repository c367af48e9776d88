package measure

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

var fullSeeds = flag.Int("rare-seeds", 0, "check every rare event, at full effort, with this many seeds")

type rareCase struct {
	name    string
	problem *Problem
	want    float64
}

// solveFor returns the x from lo to hi at which a monotone f is target.
func solveFor(f func(float64) float64, lo, hi, target float64) float64 {
	for range 200 {
		if mid := (lo + hi) / 2; (f(mid) > target) == (f(lo) > target) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// offCentreShell is shell for a standard Gaussian whose centre is offset from the sphere's.
func offCentreShell(n int, offset, lo, hi float64) float64 {
	sum := 0.0
	for j := 0.0; j < 400; j++ {
		poisson := math.Exp(j*math.Log(offset*offset/2) - offset*offset/2 - logGamma(j+1))
		sum += poisson * shell(gauss(n+2*int(j), 1), lo, hi)
	}
	return sum
}

// rareCases returns events of probability p in n dimensions, rare by being far, thin or both.
func rareCases(t *testing.T, n int, p float64) (cases []rareCase) {
	root := math.Sqrt(float64(n))
	plane, sphere := "("+sumOf("x%d", n)+")", sumOf("x%d^2", n)
	add := func(name string, space Space, eps, want float64, format string, args ...any) {
		cases = append(cases, rareCase{fmt.Sprintf("%s/n=%d/p=%g", name, n, p), formulaProblem(t, fmt.Sprintf(format, args...), space, eps), want})
	}
	g, b := gauss(n, 1), ball(n, 1)
	d := solveFor(func(d float64) float64 { return slab(g, d-0.05, d+0.05) }, 1, 20, p)
	add("far plane", g, 0.05, p, "%s-%.17g", plane, d*root)
	add("two planes", g, 0.05, 2*p, "%s^2-%.17g", plane, d*d*float64(n))
	add("corner", g, 0.05, 2*p, "(x1-%.17g)*(x2-%.17g)", d, d)
	add("thin plane", g, p, 2*p*math.Exp(-0.5)/math.Sqrt(2*math.Pi), "%s-%.17g", plane, root)
	eps := 0.01 / root
	d = solveFor(func(d float64) float64 { return slab(b, d-eps, d+eps) }, 0.1, 1+eps, p)
	add("plane in ball", b, eps, p, "%s-%.17g", plane, d*root)
	d = solveFor(func(r float64) float64 { return shell(g, r-0.05, r+0.05) }, root, root+20, p)
	add("outer sphere", g, 0.05, p, "%s-%.17g", sphere, d*d)
	d = solveFor(func(r float64) float64 { return shell(b, r*0.999, r*1.001) }, 0, 0.999, p)
	add("sphere in ball", b, d/1000, p, "%s-%.17g", sphere, d*d)
	add("thin sphere", g, p, shell(g, root-1e-4, root+1e-4)*p/1e-4, "%s-%d", sphere, n)
	d = solveFor(func(r float64) float64 { return offCentreShell(n, 4, r-0.05, r+0.05) }, root+2, root+30, p)
	add("off-centre sphere", g, 0.05, p, "%s+8*x1+16-%.17g", sphere, d*d)
	return cases
}

func TestRareEvents(t *testing.T) {
	seeds, effort := 1, 0.01
	var cases []rareCase
	if *fullSeeds > 0 {
		seeds, effort = *fullSeeds, 1
		for _, n := range []int{2, 50, 784} {
			for _, p := range []float64{1e-4, 1e-8, 1e-12} {
				cases = append(cases, rareCases(t, n, p)...)
			}
		}
	} else {
		cases = append(append(rareCases(t, 2, 1e-4), rareCases(t, 2, 1e-12)...), rareCases(t, 50, 1e-8)...)
	}
	runs, beyond := 0, 0
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for seed := range seeds {
				c.problem.Seed, c.problem.Effort = uint64(seed), effort
				e := c.problem.estimateRare(t.Context(), event{level: c.problem.Levels[0]}, estimateWork*effort)
				if e == nil {
					t.Fatal("no estimate")
				}
				t.Logf("%s: %.4f ± %.4f of the truth", e.Method, e.Value/c.want, e.StdErr/c.want)
				if runs++; math.Abs(e.Value-c.want) > 3*e.StdErr {
					beyond++
				}
				if math.Abs(e.Value/c.want-1) > 0.1 {
					t.Errorf("%+v, want %g", *e, c.want)
				}
			}
		})
	}
	if t.Logf("%d of %d are beyond three standard errors", beyond, runs); beyond > 1+runs/100 {
		t.Fail()
	}
}

func near(t *testing.T, what string, e *Estimate, want, tolerance float64) {
	t.Helper()
	if e == nil || e.Withheld != "" || math.Abs(e.Value-want) > 4*e.StdErr || e.StdErr > tolerance*want {
		t.Errorf("%s: %+v, want %g", what, e, want)
	}
}

func TestSplitting(t *testing.T) {
	for _, c := range []rareCase{
		{"plane in a ball", formulaProblem(t, "x-0.7", ball(30, 1), 0.01), slab(ball(30, 1), 0.69, 0.71)},
		{"speck in a box", formulaProblem(t, "(x-0.3)^2+(y-0.6)^2-1e-6", cube(2, 1), 1e-4), math.Pi * 1e-7},
	} {
		e := newSplitter(c.problem, event{level: c.problem.Levels[0]}, stream(1, forEstimate, 0)).estimate(t.Context(), 2e8)
		near(t, c.name, e, c.want, 0.15)
	}
}

func TestEstimatesStartByThemselves(t *testing.T) {
	// The class changes where |x1 + x2| = 6·√2, six deviations away on two sides.
	net := &graph.Graph{Inputs: 5, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1, 1, 0, 0, 0}, {-1, -1, 0, 0, 0}}, 0, 0),
		testnet.Layer(0, nil, [][]float64{{0, 0}, {1, 1}}, 0, -6*math.Sqrt2),
	}}
	space := gauss(5, 1)
	p := networkProblem(net, make([]float64, 5), space, 0.5, 5)
	p.Effort = 0.05
	a := p.Solve(t.Context(), Plan{Shards: 1, Threads: 2, Estimate: true})
	near(t, "tube", a.Levels[0].Estimate, 2*slab(space, 5.5, 6.5), 0.02)
	near(t, "flip", a.Flip.Estimate, 2*slab(space, 6, 99), 0.02)
	if e := a.Levels[1].Estimate; e != nil {
		t.Errorf("a common event has the estimate %+v", *e)
	}
}

func TestWeakDistance(t *testing.T) {
	const n = 30
	w := make([]float64, n)
	w[3], w[7] = 3, 4
	m := NewModel(&graph.Graph{Inputs: n, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{make([]float64, n), w}, 0, -10),
	}}, nil, true)
	for _, delta := range []float64{0.01, 0.25} {
		d, stdErr, _ := m.WeakDistance(t.Context(), make([]float64, n), delta, 1.9)
		near(t, "plane", &Estimate{Value: d, StdErr: stdErr}, 2/math.Sqrt(mathext.InvRegIncBeta(0.5, (n-1)/2.0, 1-2*delta)), 0.1)
	}
	if d, _, _ := m.WeakDistance(t.Context(), make([]float64, n), 0.7, 1.9); !math.IsInf(d, 1) {
		t.Errorf("only half of all directions meet a plane, yet the 0.7-quantile is %g", d)
	}
}

func TestCroftonSlope(t *testing.T) {
	const eps = 1e-5
	for _, c := range []rareCase{
		{"sphere in ball", formulaProblem(t, "x^2+y^2+z^2-0.25", ball(3, 1)), shell(ball(3, 1), 0.5-eps, 0.5+eps)},
		{"sphere, Gaussian", formulaProblem(t, sumOf("x%d^2", 8)+"-9", gauss(8, 1)), shell(gauss(8, 1), 3-eps, 3+eps)},
		{"plane in a wide ball", formulaProblem(t, "x+y-0.1*sqrt(2)", ball(100, 1)), slab(ball(100, 1), 0.1-eps, 0.1+eps)},
		{"circle in box", formulaProblem(t, "x^2+y^2-0.25", cube(2, 1)), math.Pi * 2 * eps / 4},
	} {
		c.problem.Effort = 0.1
		near(t, c.name, &c.problem.crofton(t.Context()).Estimate, c.want/eps, 0.04)
	}
}

// The scores are log(x + 0.5), and 5 ± y. The last two meet on a line of length 1.5 where the first has a value.
func TestTheEdgeOfADomainIsNoBoundary(t *testing.T) {
	net := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Log, [][]float64{{1, 0}}, 0.5),
		testnet.Layer(graph.Input, nil, [][]float64{{0, 0}, {0, 1}, {0, -1}}, 0, 5, 5),
	}}
	net.Output().Terms = append(net.Output().Terms, graph.Term{From: 0, W: graph.Dense(3, 1, []float64{1, 0, 0}, nil)})
	p := networkProblem(net, []float64{0, 0}, cube(2, 1))
	p.Effort = 0.1
	near(t, "slope", &p.crofton(t.Context()).Estimate, 2*1.5/4, 0.04)
}

func TestNoSlopeWhereTheBoundaryLiesInTheEdge(t *testing.T) {
	for formula, space := range map[string]Space{
		"x+1": cube(1, 1), "(x-1)*(y-0.3)": cube(2, 1), "(x-1)^2*(y+z)": cube(3, 1), "x^2+y^2-1": ball(2, 1),
	} {
		p := formulaProblem(t, formula, space)
		if p.Effort = 0.01; p.estimateSlope(t.Context()).Withheld != onEdge {
			t.Errorf("%s has a slope", formula)
		}
	}
	p := formulaProblem(t, "x-0.9999", cube(1, 1))
	p.Effort = 0.01
	near(t, "a point beside the edge", ofSlope(t, p), 1, 0.04)
}

func TestErrorCoversWhatLiesBeyondThePaths(t *testing.T) {
	p := formulaProblem(t, "x-30", gauss(1, 1), 0.1)
	p.Effort = 0.01
	if e, want := ofTube(t, p), normalBelow(-29.9)-normalBelow(-30.1); math.Abs(e.Value-want) > 2*e.StdErr {
		t.Errorf("%+v, want %g", e, want)
	}
}
