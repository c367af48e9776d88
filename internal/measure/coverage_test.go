package measure

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

var (
	coverageSeeds  = flag.Int("coverage-seeds", 1, "check the error bars of estimates with this many seeds")
	coverageEffort = flag.Float64("coverage-effort", 0, "check the error bars of every event, at this effort")
)

// A knownEvent is one whose probability is known, and the least effort that should estimate it.
type knownEvent struct {
	name     string
	problem  *Problem
	effort   float64
	want     float64
	estimate func(t *testing.T, p *Problem) *Estimate
}

func ofTube(t *testing.T, p *Problem) *Estimate {
	return p.estimateRare(t.Context(), event{level: p.Levels[0]}, estimateWork*p.Effort)
}

func ofFlip(t *testing.T, p *Problem) *Estimate {
	return p.estimateRare(t.Context(), event{flip: true, class: p.centreClass()}, estimateWork*p.Effort)
}

func ofSlope(t *testing.T, p *Problem) *Estimate { return &p.estimateSlope(t.Context()).Estimate }

func ofWeakTail(t *testing.T, p *Problem) *Estimate {
	return p.estimateWeak(t.Context(), event{level: p.Levels[0]})
}

func identityRows(n int) [][]float64 {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = make([]float64, n)
		rows[i][i] = 1
	}
	return rows
}

// walls returns events whose boundary is one flat piece for each coordinate, five
// deviations away: as that many rival classes, as one class, and as a formula.
func walls(t *testing.T, n int, effort float64) []knownEvent {
	inside := func(x float64) float64 { return math.Expm1(float64(n) * math.Log1p(-normalBelow(-x))) }
	tube, flip, slope := inside(5.1)-inside(4.9), -inside(5), (inside(5+1e-5)-inside(5-1e-5))/1e-5
	classes := networkProblem(&graph.Graph{Inputs: n, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, append([][]float64{make([]float64, n)}, identityRows(n)...), append([]float64{5}, make([]float64, n)...)...),
	}}, make([]float64, n), gauss(n, 1), 0.1)
	// Its gradient is 0 nearly everywhere.
	hinges := networkProblem(&graph.Graph{Inputs: n, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, identityRows(n), slices.Repeat([]float64{-4.5}, n)...),
		testnet.Layer(0, nil, [][]float64{make([]float64, n), slices.Repeat([]float64{1}, n)}, 0.5, 0),
	}}, make([]float64, n), gauss(n, 1), 0.1)
	product := formulaProblem(t, strings.ReplaceAll(sumOf("(1-x%d/5)", n), "+", "*"), gauss(n, 1), 0.1)
	name := func(kind string) string { return fmt.Sprintf("%d %s", n, kind) }
	return []knownEvent{
		{name("classes"), classes, effort, tube, ofTube},
		{name("classes, flip"), classes, effort, flip, ofFlip},
		{name("classes, slope"), classes, 4 * effort, slope, ofSlope},
		{name("hinges, flip"), hinges, effort, flip, ofFlip},
		{name("factors"), product, 4 * effort, tube, ofTube},
	}
}

// smallSpheres returns events whose boundary is small and curved.
func smallSpheres(t *testing.T) []knownEvent {
	sphere := func(n int, at, r float64) string {
		return fmt.Sprintf("(%s-%g*x1+%.17g)", sumOf("x%d^2", n), 2*at, at*at-r*r)
	}
	one := func(n int, at, r, eps, effort float64) knownEvent {
		name := fmt.Sprintf("sphere of radius %g in %d dimensions", r, n)
		return knownEvent{name, formulaProblem(t, sphere(n, at, r), gauss(n, 1), eps), effort, offCentreShell(n, at, r-eps, r+eps), ofTube}
	}
	const thin = 1e-6
	return []knownEvent{
		one(3, 3, 0.1, 0.02, 0.02), one(2, 2, 0.001, 0.0002, 0.02), one(3, 1, 0.01, 0.05, 0.02), one(10, 3, 0.5, 0.01, 0.1),
		{"sphere, slope", formulaProblem(t, sphere(3, 3, 0.1), gauss(3, 1)), 0.05, offCentreShell(3, 3, 0.1-thin, 0.1+thin) / thin, ofSlope},
		{"sphere and plane", formulaProblem(t, sphere(3, 2, 0.01)+"*(x2-5)", gauss(3, 1), 0.005), 0.05,
			offCentreShell(3, 2, 0.005, 0.015) + slab(gauss(3, 1), 4.995, 5.005), ofTube},
		{"two spheres side by side", formulaProblem(t, "((x-3)^2+(y-0.4)^2+z^2-1e-4)*((x-3)^2+(y+0.4)^2+z^2-1e-4)", gauss(3, 1), 0.005), 0.1,
			2 * offCentreShell(3, math.Hypot(3, 0.4), 0.005, 0.015), ofTube},
		{"far sphere and plane", formulaProblem(t, "("+sumOf("x%d^2", 20)+"-81)*(x1-6)", gauss(20, 1), 0.01), 1,
			shell(gauss(20, 1), 8.99, 9.01) + slab(gauss(20, 1), 5.99, 6.01), ofTube},
	}
}

func knownEvents(t *testing.T) []knownEvent {
	weak := func(formula string, space Space, level, delta float64) *Problem {
		p := formulaProblem(t, formula, space, level)
		p.Tail, p.Weak = true, delta
		return p
	}
	flatTail := func(n int, level, delta float64) float64 {
		return mathext.RegIncBeta(0.5, float64(n-1)/2, math.Pow(flatCosine(n, delta)/level, 2))
	}
	return slices.Concat(walls(t, 1, 0.01), walls(t, 7, 0.01), walls(t, 20, 0.1), walls(t, 100, 1), smallSpheres(t), []knownEvent{
		{"plane, slope", formulaProblem(t, "x", gauss(1, 1)), 0.01, math.Sqrt(2 / math.Pi), ofSlope},
		{"touching plane, slope", formulaProblem(t, "x^3-x^2-x+1", gauss(1, 1)), 0.01, 4 * math.Exp(-0.5) / math.Sqrt(2*math.Pi), ofSlope},
		{"close planes, slope", formulaProblem(t, "(x+y)^2-1e-6", gauss(2, 1)), 0.01, 2 * math.Sqrt(2/math.Pi), ofSlope},
		{"weak tail near a half", weak("x", ball(50, 1), 10, 0.49), 0.05, flatTail(50, 10, 0.49), ofWeakTail},
		{"weak tail", weak("x", gauss(10, 1), 5, 0.1), 0.02, flatTail(10, 5, 0.1), ofWeakTail},
		{"rare weak tail", weak("x", gauss(10, 1), 1e8, 0.1), 0.02, flatTail(10, 1e8, 0.1), ofWeakTail},
	})
}

// The errors of estimates, in their own standard errors, must be no larger than a normal law's.
func TestCoverage(t *testing.T) {
	const quick = 0.05 // the most effort of an event that is checked by default
	events := knownEvents(t)
	if *coverageEffort == 0 {
		events = slices.DeleteFunc(events, func(c knownEvent) bool { return c.effort > quick })
	}
	checkCoverage(t, events, *coverageSeeds)
}

func TestCoverageOverManySeeds(t *testing.T) {
	small := smallSpheres(t)[1]
	small.effort = 0.015
	checkCoverage(t, []knownEvent{small}, 20)
	checkCoverage(t, walls(t, 100, 0.2)[1:2], 1)
}

func checkCoverage(t *testing.T, events []knownEvent, seeds int) {
	t.Helper()
	var runs, beyond, withheld int
	for _, c := range events {
		t.Run(c.name, func(t *testing.T) {
			c.problem.Effort = max(c.effort, *coverageEffort)
			var report strings.Builder
			for seed := range seeds {
				c.problem.Seed, runs = uint64(seed), runs+1
				e := c.estimate(t, c.problem)
				fmt.Fprintf(&report, " %s %.3f±%.3f", e.Method+e.Withheld, e.Value/c.want, e.StdErr/c.want)
				switch z := math.Abs(e.Value-c.want) / e.StdErr; {
				case e.Withheld != "":
					withheld++
				case z > 4.5:
					t.Errorf("seed %d: %+v, want %g", seed, *e, c.want)
				case z > 3:
					beyond++
				}
			}
			t.Log(report.String())
		})
	}
	if t.Logf("of %d runs, %d are beyond three standard errors and %d are withheld", runs, beyond, withheld); beyond > 1+runs/100 || withheld > runs/20 {
		t.Fail()
	}
}
