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
