package schedule

import (
	"math"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// speck is class 1 only on a small blob about (7, −5), which no gradient at the
// origin points to: exp(−(50x−350)²) + exp(−(50y+250)²) > 1.5.
func speck() *graph.Graph {
	return &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Gaussian, [][]float64{{50, 0}, {0, 50}}, -350, 250),
		testnet.Layer(0, nil, [][]float64{{0, 0}, {1, 1}}, 0, -1.5),
	}}
}

func TestSubdivisionFindsWhatNoGradientShows(t *testing.T) {
	got, err := New(speck(), Options{Space: question.Space{Norm: question.LInf}}).NewSolver().Solve(t.Context(), []float64{0, 0}, nil)
	want := 7 - math.Sqrt(math.Ln2)/50
	if err != nil || got.Status != Exact || got.Lower > want || got.Upper < want {
		t.Errorf("%+v, %v, want %v", got, err, want)
	}
}

func TestSubdivisionClearsADomain(t *testing.T) {
	// The two units never peak together, which no bound on each alone can see.
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Gaussian, [][]float64{{1}, {1}}, -2, 2),
		testnet.Layer(0, nil, [][]float64{{0, 0}, {1, 1}}, 0, -1.01),
	}}
	got, err := New(net, Options{Space: question.Space{Lo: []float64{-9}, Hi: []float64{9}}}).NewSolver().Solve(t.Context(), []float64{0}, nil)
	if err != nil || got.Status != NoBoundary {
		t.Errorf("within the domain: %+v, %v", got, err)
	}
	got, err = New(net, Options{}).NewSolver().Solve(t.Context(), []float64{0}, nil)
	if err != nil || got.Point != nil || got.Lower < 1e6 {
		t.Errorf("on the whole line: %+v, %v", got, err)
	}
}
