package check

import (
	"math"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check/quadratic"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// rampSum opens a cover for the margin 1 − Σ max(v, 0) of four inputs. Its distance is ¼ in the
// maximum norm, ½ in the Euclidean and 1 in the sum norm. The clause's first margin always holds.
// Two straight units come first. They cancel, which the level lines of the cover cannot see.
func rampSum(t *testing.T, space question.Space, centre []float64, radius float64, weightRadii ...float64) *Ledger {
	rows, bias := [][]float64{{0, 0, 0, 1}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}, []float64{5, 5}
	for _, x := range centre {
		bias = append(bias, -x)
	}
	net := testnet.Margin(activation.ReLU, rows, bias, []float64{1, -1, -1, -1, -1, -1}, 2)
	testnet.Loosen(&net.Layers[0].Terms[0], weightRadii...)
	goal := question.Goal{{{Plus: 1, Minus: graph.None, Offset: interval.Point(-1)}, {Plus: 0, Minus: 1, Offset: interval.Point(-1)}}}
	l, _ := NewProblem(net, space).NewChecker().Open(centre, goal, nil)
	l.Start(t.Context(), radius, goal.All(), relax.Advisor{})
	return l
}

// bestFolding is tight for rampSum, in a sphere with that axis or, if it is 1, in the ball.
func bestFolding(axis, radius float64) Folding {
	all, mu := func(x float64) []float64 { return []float64{math.NaN(), math.NaN(), x, x, x, x} }, 1/(4*axis*axis)
	return Folding{Margin: 1, Axes: all(axis)[2:], Radius: radius, Certificate: &quadratic.Certificate{
		Mu: mu, Multiplier: all(-mu), Anchor: all(0.25), Curvature: all(3.999 * mu), Slope: all(0), Penalty: all(0), Slack: 1e-4 * mu,
	}}
}

func TestFoldingProvesTheDistanceAndNoMore(t *testing.T) {
	origin, first := make([]float64, 4), []float64{1, 0, 0, 0}
	ball, box, sum := question.Space{}, question.Space{Norm: question.LInf}, question.Space{Norm: question.L1}
	// The one switch reaches the boundary, at the distance 0.1.
	switched := question.Space{Choices: []question.Choice{{Columns: []int{0, 1}, Cost: 0.1}}}
	axes := func(axes ...float64) Folding {
		f := bestFolding(1, 0.24)
		f.Axes = axes
		return f
	}
	for name, c := range map[string]struct {
		space  question.Space
		centre []float64
		within float64
		Folding
		want float64
	}{
		"a ball":                    {ball, origin, 2, axes(), 0.5},
		"a ball for a box":          {box, origin, 2, axes(), 0},
		"a ball for a switch":       {switched, first, 2, axes(), 0},
		"a box":                     {box, origin, 2, bestFolding(3, 0.249), 0.249},
		"a box that is too large":   {box, origin, 2, bestFolding(3, 0.251), 0},
		"a box for a switch":        {switched, first, 2, bestFolding(3, 0.2), 0},
		"a box for the sum norm":    {sum, origin, 2, bestFolding(0.1, 0.249), 0.249},
		"all of the subdomain":      {box, origin, 0.24, bestFolding(3, 0.24), math.Inf(1)},
		"most of the subdomain":     {box, origin, 0.251, bestFolding(3, 0.249), 0.249},
		"a negative radius":         {box, origin, 2, bestFolding(3, -0.1), 0},
		"negative axes":             {box, origin, 2, bestFolding(-3, 0.249), 0.249},
		"negative axes, too large":  {box, origin, 2, bestFolding(-3, 0.251), 0},
		"too few axes":              {box, origin, 2, axes(1, 1, 1), 0},
		"an axis of 0":              {box, origin, 2, axes(0, 1, 1, 1), 0},
		"an axis that is infinite":  {box, origin, 2, axes(math.Inf(1), 1, 1, 1), 0},
		"an axis that is no number": {box, origin, 2, axes(math.NaN(), 1, 1, 1), 0},
	} {
		l := rampSum(t, c.space, c.centre, c.within)
		before := l.Lower()
		if got := l.Folded(Root, c.Folding); got > c.want || got < 0.999*c.want || l.Lower() != max(before, min(got, c.within)) {
			t.Errorf("%s: proved %v, not %v, and the ledger went from %v to %v", name, got, c.want, before, l.Lower())
		}
	}
}

// Each ramp may be steeper by a thousandth, which counts for more the longer the step.
func TestFoldingPaysForLooseWeights(t *testing.T) {
	radii, f := make([]float64, 6*4), bestFolding(1, 0)
	for j := range 4 {
		radii[(2+j)*4+j] = 0.001
	}
	f.Axes = nil
	if got := rampSum(t, question.Space{}, make([]float64, 4), 0.6, radii...).Folded(Root, f); got > 0.5/1.001 || got < 0.4 {
		t.Errorf("proved %v", got)
	}
}

// After an error the codec gives the least number allowed, which names no clause of an empty goal.
func TestNoStepPanicsWithoutAClause(t *testing.T) {
	net := testnet.Margin(activation.ReLU, [][]float64{{1}}, []float64{0}, []float64{-1}, 1)
	for k := range kinds {
		l := open(question.Question{Net: net, Goal: question.Goal{}}, nil)
		if err := l.Replay(t.Context(), append([]byte{byte(2 * k)}, make([]byte, 100)...)); err == nil && k == kindFolded {
			t.Error("a step named a clause that does not exist")
		}
	}
}

// Only steps with a sum of at least 1 are bad, so within a box of 0.251 each input is at least 0.247.
func TestFoldingConfinesOnlyAWholeSubdomain(t *testing.T) {
	for within, confined := range map[float64]bool{0.251: true, 0.26: false} {
		l := rampSum(t, question.Space{Norm: question.LInf}, make([]float64, 4), within)
		f, z := bestFolding(1, 0.251), relax.NewRanges(l.Question().Net)
		f.Curvature, f.Confine = slices.Repeat([]float64{0.5}, 6), true
		l.Folded(Root, f)
		l.Extent(Root, z)
		for k, got := range z[0][2:] {
			if got.Lo > 1-3*within || got.Hi < within || confined != (got.Lo > 0.1) {
				t.Errorf("within %v, unit %d has the range %v", within, k, got)
			}
		}
	}
}

// capLedger opens a cover of radius 1 on two inputs, in which clause 0 holds from x = edge up, and
// clause 1 from −edge down. No margin reads the units that bend: the second of the first layer, and
// the first of the second. Both have the pre-activation 0.2·x + y. The folding is tight for clause 0.
func capLedger(t *testing.T, space question.Space, edge float64, clauses ...int) (*Ledger, Folding) {
	net := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1, 0}, {0.2, 1}, {0, 1}}, 5, 0, 5),
		testnet.Layer(0, activation.ReLU, [][]float64{{0.2, 0, 1}, {1, 0, 0}}, -6, 0),
		testnet.Layer(1, nil, [][]float64{{0, 1}}, -5),
	}}
	goal := question.Goal{{{Plus: graph.None, Minus: 0, Offset: interval.Point(edge)}}, {{Plus: 0, Minus: graph.None, Offset: interval.Point(edge)}}}
	l, _ := NewProblem(net, space).NewChecker().Open(make([]float64, 2), goal, nil)
	l.Start(t.Context(), 1, clauses, relax.Advisor{})
	f := Folding{Certificate: quadratic.NewCertificate(net.Units()), Radius: 1, Confine: true}
	if f.Mu, f.Penalty[1] = edge, 1e-9; space.Norm != question.L2 {
		f.Axes = []float64{1, 1}
	}
	return l, f
}

// bending returns the ranges of the units of a capLedger that bend.
func bending(l *Ledger, id Subdomain) [2]interval.I {
	z := relax.NewRanges(l.Question().Net)
	l.Extent(id, z)
	return [2]interval.I{z[0][1], z[1][0]}
}

// The ellipsoid touches the bad steps at both corners of their cap, so the ranges have little to spare.
func TestFoldingConfinesToTheBadStepsAndNoFurther(t *testing.T) {
	for name, c := range map[string]struct {
		space question.Space
		edge  float64
		bad   interval.I
	}{
		"a ball":        {question.Space{}, 0.8, interval.I{Lo: -0.44, Hi: 0.76}},
		"a box":         {question.Space{Norm: question.LInf}, 0.999, interval.I{Lo: -0.8002, Hi: 1.2}},
		"whole numbers": {question.Space{Norm: question.LInf, Whole: []int{1}}, 0.999, interval.I{Lo: -0.8002, Hi: 1.2}},
	} {
		l, f := capLedger(t, c.space, c.edge, 0)
		l.Folded(Root, f)
		for _, z := range bending(l, Root) {
			if z.Meet(c.bad) != c.bad || z.Width() > 1.025*c.bad.Width() {
				t.Errorf("%s: the range is %v, and the bad steps fill %v", name, z, c.bad)
			}
		}
	}
}

func TestConfinedRangesReachNoOtherClause(t *testing.T) {
	for _, norm := range []question.Norm{question.L2, question.LInf, question.L1} {
		l, f := capLedger(t, question.Space{Norm: norm}, 0.99, 0, 1)
		whole := bending(l, Root)
		if l.Folded(Root, f); bending(l, Root) != whole {
			t.Errorf("norm %d: a subdomain of two clauses was confined", norm)
		}
		own := l.Detach(Root, 0)
		if l.Folded(own, f); bending(l, own) == whole || bending(l, Root) != whole {
			t.Errorf("norm %d: the copy has the ranges %v, and the original %v", norm, bending(l, own), bending(l, Root))
		}

		l, f = capLedger(t, question.Space{Norm: norm}, 0.99, 0)
		l.Folded(Root, f)
		if l.Start(t.Context(), 1, []int{1}, relax.Advisor{}); bending(l, Root) != whole {
			t.Errorf("norm %d: the next cover begins with the ranges %v", norm, bending(l, Root))
		}
	}
}
