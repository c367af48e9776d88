package graph_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

// Each case here leans on one term of an error bound, so that no other can cover for it.

func within(exact *big.Float, mid, rad float64) bool {
	return precise.Abs(precise.Sub(exact, precise.F(mid))).Cmp(precise.F(rad)) <= 0
}

func linear(w *graph.Matrix, bias []float64) *graph.Graph {
	return &graph.Graph{Inputs: w.Cols, Layers: []graph.Layer{{Terms: []graph.Term{{From: graph.Input, W: w}}, Bias: bias}}}
}

func TestCentringPaysForEachRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for _, c := range []struct {
		name                string
		size                int
		weight, input, bias float64
	}{
		{"large bias", 4, 0x1p-30, 0x1p-30, 1},
		{"products", 4, 1, 1, 0},
		{"large matrix", 128, 1, 1, 0},
		{"subnormal input", 4, 0x1p1000, 0x1p-1050, 0},
		{"underflow", 4, 0x1p-600, 0x1p-600, 0},
	} {
		n := linear(graph.Dense(c.size, c.size, testnet.Normal(rng, c.size*c.size, c.weight), nil), testnet.Normal(rng, c.size, c.bias))
		x := testnet.Normal(rng, c.size, c.input)
		centred := graph.NewFrame(n, nil).At(x).Output()
		for k, exact := range testnet.PreciseScores(n, x) {
			if !within(exact, centred.Bias[k], centred.BiasRad[k]) {
				t.Fatalf("%s: %v ± %v misses %v", c.name, centred.Bias[k], centred.BiasRad[k], exact)
			}
		}
	}
}

func TestRadiusPaysForItsOwnRounding(t *testing.T) {
	n := linear(graph.Dense(1, 1, []float64{0}, []float64{0x1p-60}), []float64{0})
	n.Output().BiasRad = []float64{1}
	if rad := graph.NewFrame(n, nil).At([]float64{1}).Output().BiasRad[0]; rad <= 1 {
		t.Errorf("%v is less than 1 + 2⁻⁶⁰", rad)
	}
}

func TestEnclosureMultipliesRadii(t *testing.T) {
	n := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1}}, 0),
		testnet.Layer(0, nil, [][]float64{{1}}, 0),
	}}
	n.Layers[0].BiasRad = []float64{0.5}
	testnet.Loosen(&n.Output().Terms[0], 0.5)
	if s := graph.NewEncloser(n).Scores(n, []float64{1})[0]; !s.Contains(1.5 * 1.5) {
		t.Errorf("%v misses 2.25", s)
	}
}

func TestEnclosurePaysForTheActivation(t *testing.T) {
	n := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, testnet.Sloppy{Func: activation.Tanh, Side: 1}, [][]float64{{1}}, 0),
		testnet.Layer(0, nil, [][]float64{{1}}, 0),
	}}
	if s := graph.NewEncloser(n).Scores(n, []float64{0})[0]; !s.Contains(0) {
		t.Errorf("%v misses tanh 0", s)
	}
}

func TestScaledWeightsHoldTheTrueOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for i := range 300 {
		unit, rad := []float64{1, 1, 0x1p-530}[i%3], []float64{0, rng.Float64(), 0}[i%3]
		w, s := unit*rng.Float64(), unit*rng.Float64()
		scaled := graph.NewFrame(linear(graph.Dense(1, 1, []float64{w}, []float64{rad}), []float64{0}), []float64{s}).Step.Output().Terms[0].W.Row(0)
		exact := precise.Mul(precise.Add(precise.F(w), precise.F(rad)), precise.F(s))
		if scaled.Rad == nil || !within(exact, scaled.Val[0], scaled.Rad[0]) {
			t.Fatalf("%v ± %v misses %v", scaled.Val, scaled.Rad, exact)
		}
	}
}

func TestBoxHoldsTheDomain(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	n := linear(graph.Dense(1, 1, []float64{1}, nil), []float64{0})
	for range 300 {
		s, x, end := rng.Float64(), rng.NormFloat64(), 5+rng.ExpFloat64()
		lo, hi := graph.NewFrame(n, []float64{s}).Box([]float64{x}, []float64{-end}, []float64{end})
		for _, e := range []float64{-end, end} {
			if step := precise.Quo(precise.Sub(precise.F(e), precise.F(x)), precise.F(s)); !precise.Within(step, lo[0], hi[0]) {
				t.Fatalf("%v to %v misses %v", lo, hi, step)
			}
		}
	}
}

func squared(v []float64) *big.Float {
	sum := precise.F(0)
	for _, x := range v {
		sum = precise.Add(sum, precise.Mul(precise.F(x), precise.F(x)))
	}
	return sum
}

// The lengths must rise from B's row to A's to the frame's bound, also when the
// squares are subnormal.
func TestRowLengthsAreRoundedUp(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for i := range 200 {
		row := testnet.Normal(rng, 5, []float64{1, 0x1p-530}[i%2])
		f := graph.NewFrame(linear(graph.Dense(1, 5, row, nil), []float64{0}), nil)
		a, b := squared(f.A.Row(0)), squared(row)
		if b.Cmp(a) > 0 || a.Cmp(squared(f.Norms)) > 0 || b.Cmp(squared([]float64{graph.Norm(row)})) > 0 {
			t.Fatalf("the row %v has A = %v, the bound %v and the norm %v", row, f.A.Row(0), f.Norms, graph.Norm(row))
		}
	}
}
