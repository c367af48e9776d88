package schedule

import (
	"math"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// A wave is the term out·act(in·x + shift) of a margin in one input.
type wave struct {
	out       float64
	act       activation.Func
	in, shift float64
}

// marginNet returns the network with the scores 0 and bias + Σ waves.
func marginNet(bias float64, waves ...wave) *graph.Graph {
	n := &graph.Graph{Inputs: 1}
	scores := graph.Layer{Bias: []float64{0, bias}}
	for l, w := range waves {
		n.Layers = append(n.Layers, testnet.Layer(graph.Input, w.act, [][]float64{{w.in}}, w.shift))
		scores.Terms = append(scores.Terms, graph.Term{From: l, W: graph.Dense(2, 1, []float64{0, w.out}, nil)})
	}
	n.Layers = append(n.Layers, scores)
	return n
}

func solve(t testing.TB, net *graph.Graph, o Options, x ...float64) Result {
	t.Helper()
	r, err := New(net, o).NewSolver().Solve(t.Context(), x, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// These are faults that other tools have had, each as a tiny case with its answer.
func TestKnownDistances(t *testing.T) {
	tanh, gelu := activation.Tanh, activation.GELU
	oneOutput := marginNet(-1, wave{2, tanh, 1, 0})
	dip, threeRoots := marginNet(0.125, wave{1, gelu, 1, 0}), marginNet(0, wave{1, tanh, 4, 0}, wave{-2, tanh, 1, 0})
	scaled := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, tanh, [][]float64{{2, 0.25}}, -2.5),
		testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, 0),
	}}
	threeLines := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{{0}, {1}, {4}}, 0, -1, -2),
	}}
	for _, c := range []struct {
		name           string
		net            *graph.Graph
		x              []float64
		class, nearest int
		want           float64
	}{
		{"one output, above", oneOutput, []float64{2}, 1, 0, 1.450694},
		{"one output, below", oneOutput, []float64{0}, 0, 1, 0.549306},
		{"saturated tanh", marginNet(0, wave{800, tanh, 1, 0}), []float64{25}, 1, 0, 25},
		{"huge softplus", marginNet(-1000, wave{1, activation.Softplus, 1, 0}), []float64{2000}, 1, 0, 1000},
		{"scaler", scaled, []float64{2, 6}, 1, 0, 1.488417},
		{"GELU's dip, from the left", dip, []float64{-3}, 1, 0, 1.693336},
		{"GELU's dip, from the right", dip, []float64{1}, 1, 0, 1.341025},
		{"GELU's tanh form", marginNet(0.125, wave{1, activation.GELUTanh(math.Sqrt(2/math.Pi), 0.044715), 1, 0}), []float64{-3}, 1, 0, 1.691507},
		{"constant operand", marginNet(-0.75, wave{1, tanh, 1, 0}, wave{1, activation.Sigmoid, 0, 0}), []float64{1}, 1, 0, 0.744587},
		{"root on the cut", threeRoots, []float64{0.125}, 1, 0, 0.125},
		{"outer root", threeRoots, []float64{1}, 0, 1, 0.469362},
		{"runner-up never wins", threeLines, []float64{0}, 0, 2, 0.5},
		{"step between grid points", marginNet(0.05, wave{-100, tanh, 0.01, 0}, wave{-0.95, tanh, -1000, -880}), []float64{0}, 1, 0, 0.882334},
	} {
		for effort := Fast; effort <= Max; effort++ {
			r := solve(t, c.net, Options{Effort: effort}, c.x...)
			if r.Class != c.class || !(r.Lower > 0) || r.Lower > c.want+5e-7 || r.Upper < c.want-5e-7 {
				t.Errorf("%s, effort %d: %+v misses %v", c.name, effort, r, c.want)
			}
			if effort >= Normal && (r.Status != Exact || r.Nearest != c.nearest || testnet.PreciseClass(c.net, r.Point) != c.nearest) {
				t.Errorf("%s, effort %d: %+v is not exact with class %d", c.name, effort, r, c.nearest)
			}
		}
	}
}

func TestRowsWithoutACrossing(t *testing.T) {
	tanh, softplus := activation.Tanh, activation.Softplus
	touch := marginNet(0, wave{1, softplus, 1, 0}, wave{1, softplus, -1, 0}, wave{-2, softplus, 0, 0})
	for effort := Fast; effort <= Max; effort++ {
		o := Options{Effort: effort}
		if r := solve(t, marginNet(1, wave{0, tanh, 1, 0}), o, 3); r.Status != NoBoundary || r.Lower != math.MaxFloat64 || r.Point != nil {
			t.Errorf("a constant margin gave %+v", r)
		}
		if r := solve(t, marginNet(0, wave{1, tanh, 4, 0}, wave{-2, tanh, 1, 0}), o, 0); r.Status != Tie || r.Lower != 0 {
			t.Errorf("a row on the boundary gave %+v", r)
		}
		if r := solve(t, touch, o, 1); r.Status != NoWitness || r.Lower > 1 || r.Lower < 0.3 {
			t.Errorf("a boundary that is touched gave %+v", r)
		}
	}
}

// With no input free, only rounding keeps the goal open, and a step has no coordinates.
func TestRefutingAPointDoesNotPanic(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{1}}, 0)}}
	x, goal := []float64{1}, question.Goal{{{Plus: 0, Minus: graph.None, Offset: interval.I{Lo: -1.5, Hi: -0.5}}}}
	p := New(net, Options{Space: question.Space{Norm: question.LInf, Scale: []float64{0}, Lo: x, Hi: x}, Target: goal})
	if r, err := p.Refute(t.Context(), x, Refutation{Threads: 1}); err != nil || r.Status != NoWitness {
		t.Errorf("got %+v, %v", r, err)
	}
}

// Class 1 passes class 0 at −1, but the score of class 2 has no value below 0.
func TestNoWitnessLiesBesideAnUndefinedScore(t *testing.T) {
	third := graph.Term{From: 0, W: graph.Sparse(3, 1, []int32{0, 0, 0, 1}, []int32{0}, []float64{-1}, nil)}
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Sqrt, [][]float64{{1}}, 0),
		testnet.Layer(graph.Input, nil, [][]float64{{0}, {-1}, {0}}, 0, -1, -5),
	}}
	net.Output().Terms = append(net.Output().Terms, third)
	if r := solve(t, net, Options{}, 2); r.Point != nil || r.Lower < 1.9 || r.Lower > 2 {
		t.Errorf("from %v to %v, with the witness %v", r.Lower, r.Upper, r.Point)
	}
	l, _ := New(net, Options{}).NewChecker().Open([]float64{2}, question.ClassChange{}, nil)
	if l.Try([]float64{-3}); l.Witness().Point != nil {
		t.Error("the ledger took a witness at which a score is undefined")
	}
}
