package lipschitz

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/testnet"
)

var acts = []activation.Func{
	activation.Tanh, activation.ReLU, activation.GELU, activation.Gaussian, activation.LeakyReLU(-0.5), activation.Softplus, activation.Identity,
}

// tightest returns the constant of the margin of class 0 over class 1.
func tightest(t *testing.T, net *graph.Graph, radius float64) float64 {
	t.Helper()
	s := New(net, radius).NewSearch(0)
	if s == nil {
		t.Fatal("no certificate")
	}
	s.Tighten(t.Context(), 1, 0, math.Inf(1))
	return s.Constants[1]
}

func TestConstantsExceedEverySlope(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	tight := 0
	for trial := range 84 {
		net := testnet.Random(rng, acts[trial%len(acts)], 2, [][]int{{3, 2}, {2, 1, 2}, {3, 5, 2}, {3, 4, 4, 3}}[trial%4]...)
		if trial%3 == 0 {
			testnet.AddSkips(rng, net, 1)
		}
		radius := []float64{0.3, math.Inf(1), 3, 0.01, 1}[trial%5]
		got, steepest := tightest(t, net, radius), 0.0
		pass, gradient := graph.NewPass(net), make([]float64, net.Inputs)
		for range 500 {
			x := testnet.Normal(rng, net.Inputs, 1)
			floats.Scale(min(radius, 5)*math.Sqrt(rng.Float64())/floats.Norm(x, 2), x)
			pass.Forward(net, x)
			pass.Backward(net, graph.Margin{Plus: 0, Minus: 1}, gradient)
			steepest = max(steepest, floats.Norm(gradient, 2))
		}
		if got < steepest {
			t.Errorf("trial %d: the constant is %g, but a slope is %g", trial, got, steepest)
		} else if got < 1.1*steepest {
			tight++
		}
	}
	if tight < 40 {
		t.Errorf("only %d constants are within a tenth of a slope", tight)
	}
}

// With independent rows every pattern of active units occurs, so the constant is the
// largest over them. The relaxation loses at most √(π/2) (Nesterov, 1998).
func TestOneLayerAgainstEveryPattern(t *testing.T) {
	const units = 8
	rng := rand.New(rand.NewPCG(2, 2))
	for range 10 {
		net := testnet.Random(rng, activation.ReLU, 1, 10, units, 2)
		first, last := net.Layers[0].Terms[0].W.Mat(), net.Layers[1].Terms[0].W.Mat()
		want := 0.0
		for pattern := range 1 << units {
			gradient := make([]float64, net.Inputs)
			for k := range units {
				kernel.Axpy(float64(pattern>>k&1)*(last.Row(0)[k]-last.Row(1)[k]), first.Row(k), gradient)
			}
			want = max(want, floats.Norm(gradient, 2))
		}
		if got := tightest(t, net, math.Inf(1)); got < want || got > 1.26*want {
			t.Errorf("%g, want just over %g", got, want)
		}
	}
}

func TestConstantsHonourRadii(t *testing.T) {
	const rad = 1e-3
	net := &graph.Graph{Inputs: 1}
	for l, act := range []activation.Func{activation.Identity, nil} {
		w := graph.Dense(l+1, 1, []float64{1, 0}[:l+1], []float64{rad, 0}[:l+1])
		net.Layers = append(net.Layers, graph.Layer{Act: act, Bias: make([]float64, l+1), Terms: []graph.Term{{From: l - 1, W: w}}})
	}
	n := New(net, 1)
	if got := n.constant(n.check([]float64{1e-5}), 0, 1); got < (1+rad)*(1+rad) {
		t.Errorf("the constant is %v", got)
	}
}

func TestUnboundedSlopesAreRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, act := range []activation.Func{activation.Exp, activation.Square, activation.Floor, activation.Log} {
		if Serves(testnet.Random(rng, act, 1, 2, 2, 2)) {
			t.Errorf("%s is served", act.Name())
		}
	}
}

func TestMeansAgainstQuadrature(t *testing.T) {
	const sigma, step = 0.7, 1.0 / 1024
	rng := rand.New(rand.NewPCG(4, 4))
	for _, act := range acts {
		net := testnet.Random(rng, act, 2, 1, 4, 2)
		testnet.AddSkips(rng, net, 1)
		pass, want := graph.NewPass(net), 0.0
		for z := -9.0; z < 9; z += step {
			want += pass.Forward(net, []float64{sigma * z})[1] * math.Exp(-z*z/2) * step / math.Sqrt(2*math.Pi)
		}
		if got := Means(net, sigma)[1]; want < got.Lo-1e-7 || want > got.Hi+1e-7 || got.Width() > 0.05 {
			t.Errorf("%s: %v, want %g", act.Name(), got, want)
		}
	}
	if got := Means(testnet.Random(rng, activation.Tanh, 1, 2, 2, 2, 2), 1); got != nil {
		t.Errorf("two hidden layers have the means %v", got)
	}
}
