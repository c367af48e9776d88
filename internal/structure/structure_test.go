package structure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

func parse(t *testing.T, source string) *expr.Expr {
	t.Helper()
	e, err := expr.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// oneLayer has the scores 0 and Σ_k act(weights[k]·x) − 1/4.
func oneLayer(act activation.Func, weights ...[]float64) *graph.Graph {
	w := len(weights)
	return &graph.Graph{Inputs: len(weights[0]), Layers: []graph.Layer{
		testnet.Layer(graph.Input, act, weights, make([]float64, w)...),
		testnet.Layer(0, nil, [][]float64{make([]float64, w), slices.Repeat([]float64{1}, w)}, 0, -0.25),
	}}
}

func ids(list []bound.Applied) string {
	var names []string
	for _, a := range list {
		names = append(names, a.ID)
	}
	return strings.Join(names, " ")
}

// asFormula writes out the first score of a network.
func asFormula(net *graph.Graph) string {
	values := map[int][]string{graph.Input: {"x", "y"}}
	for i, l := range net.Layers {
		for k, bias := range l.Bias {
			z := fmt.Sprintf("%.3f", bias)
			for _, term := range l.Terms {
				for j, w := range term.W.Mat().Row(k) {
					z += fmt.Sprintf("+%.3f*%s", w, values[term.From][j])
				}
			}
			if l.Act != nil {
				z = l.Act.Name() + "(" + z + ")"
			}
			values[i] = append(values[i], z)
		}
	}
	return values[len(net.Layers)-1][0]
}

func TestFormatCoversTheWrittenChain(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	acts := []activation.Func{activation.Tanh, activation.SiLU, activation.GELU, activation.Mish, activation.Gaussian, activation.Arctan, activation.Softplus}
	for range 30 {
		net := testnet.Random(rng, activation.Tanh, 1, 2, 2, 1, 1, 2)
		testnet.AddSkips(rng, net, 1)
		for i := range net.Hidden() {
			net.Layers[i].Act = acts[rng.IntN(len(acts))]
		}
		if got, want := *OfNetwork(net, nil).Format, parse(t, asFormula(net)).Format(); got.Alpha < want.Alpha || got.Beta != want.Beta || got.S < want.S {
			t.Errorf("format %v, but the chain of %s has %v", got, asFormula(net), want)
		}
	}
	if s := OfNetwork(oneLayer(activation.ReLU, []float64{1}), nil); s.Format != nil || len(s.Ball(1, 1)) > 0 || s.Theorems() != nil {
		t.Error("a bound applies to a ReLU network")
	}
}

func TestRankAndLattice(t *testing.T) {
	s := OfNetwork(oneLayer(activation.Tanh, []float64{0.5, -3, 1}, []float64{0.125, -0.75, 0.25}, []float64{0, 0, 0}, []float64{1, 0, 0}), nil)
	if l := s.Lattice; s.Rank != 2 || l.Q.String() != "8" || l.L.Upper() != "24" || l.A.Upper() != "38" || l.Width != 3 {
		t.Errorf("rank %d, q %v, L %s, A %s, width %d", s.Rank, l.Q, l.L.Upper(), l.A.Upper(), l.Width)
	}
	// No tolerance may hide the last bit, and no radius may be ignored.
	if s := OfNetwork(oneLayer(activation.Tanh, []float64{1, 1}, []float64{1, math.Nextafter(1, 2)}), nil); s.Rank != 2 {
		t.Errorf("nearly parallel rows have rank %d", s.Rank)
	}
	net := oneLayer(activation.Tanh, []float64{1, 0}, []float64{1, 0})
	testnet.Loosen(&net.Layers[0].Terms[0], 0, 0, 0, 1e-20)
	if s := OfNetwork(net, nil); s.Rank != 2 || s.Lattice != nil {
		t.Errorf("inexact weights have rank %d and lattice %v", s.Rank, s.Lattice)
	}
	net = oneLayer(activation.Tanh, []float64{1, 0})
	net.Output().Terms = append(net.Output().Terms, graph.Term{From: graph.Input, W: graph.Dense(2, 2, []float64{0, 0, 0, 1}, nil)})
	if s := OfNetwork(net, [][]float64{{1, 0}}); s.Rank != 2 || s.Lattice != nil {
		t.Errorf("with a skip from the input: rank %d and lattice %v", s.Rank, s.Lattice)
	}
}

func TestBoundsAreThoseOfTheRegistry(t *testing.T) {
	s := OfNetwork(oneLayer(activation.Tanh, []float64{1, 0}, []float64{0.5, -1}, []float64{1.5, 1}), nil)
	given := map[string]string{
		"n": "2", "j": "2", "rank": "2", "alpha": "2", "beta": "1", "betas": "[1]", "s": "3", "L": "3", "A": "9", "Z": "7", "width": "3", "m": "2",
		"P": "[[2,0],[1,-2],[3,2]]", "layers": `[{"tanh":3}]`, "eps": "0.25", "rho": "8", "sigma": "2", "sides": "[1,3]", "t": "50", "delta": "0.5",
	}
	lists := [][]bound.Applied{s.Ball(0.25, 8), s.Gaussian(0.25, 2), s.Box(0.25, []float64{1, 3}), s.Tail(50, false), s.WeakTail(50, 0.5), s.Degree(), s.Components(), s.Section(0)[:1]}
	for _, list := range lists {
		if len(list) == 0 || slices.ContainsFunc(list, func(a bound.Applied) bool { return logOf(a) < logOf(list[0]) }) {
			t.Errorf("the list %q is empty, or its best is not first", ids(list))
		}
		for _, got := range list {
			statement, _ := bound.Lookup(got.ID)
			inputs := map[string]string{}
			for _, in := range statement.Inputs {
				if !in.Optional {
					inputs[in.Name] = given[in.Name]
				}
			}
			if want, err := bound.Evaluate(got.ID, inputs); err != nil || got.Value.Number != want.Value.Number {
				t.Errorf("%s is %v, want %v (%v)", got.ID, got.Value, want.Value, err)
			}
		}
	}
}

func TestHypotheses(t *testing.T) {
	flat := OfNetwork(oneLayer(activation.Sigmoid, []float64{1, 2}), nil)
	if got := flat.Ball(0.1, 1); ids(got) != "tube-lattice tube-free tube" || len(got[0].Assumes) > 0 || got[2].Hypotheses[1].Status != bound.Refuted {
		t.Errorf("for a boundary of lines: %+v", got)
	}
	if got := ofText(t, "x-x").Ball(0.1, 1); len(got) > 0 {
		t.Errorf("%s apply to the formula 0", ids(got))
	}
	// With x held at 0, x*y is 0 everywhere.
	product := ofText(t, "x*y")
	for x, assumed := range []int{1, 0} {
		s := product.Restrict([]float64{0, 1}, []float64{float64(x), 0})
		if got := s.Gaussian(0.1, 1)[0]; s.N != 1 || len(got.Assumes) != assumed {
			t.Errorf("at x = %d: dimension %d, assumes %v", x, s.N, got.Assumes)
		}
	}
}

func TestThreshold(t *testing.T) {
	s := OfNetwork(testnet.Random(rand.New(rand.NewPCG(2, 0)), activation.Tanh, 1, 3, 4, 3), nil)
	id, at, _ := s.Threshold()
	u, _ := strconv.ParseFloat(at.Lower(), 64)
	if below, above := s.Ball(u*(1-1e-15), 1)[0], s.Ball(u*(1+1e-12), 1)[0]; below.ID != id || below.Vacuous || !above.Vacuous {
		t.Errorf("%s about %v: %v, then %v", id, u, below.Value, above.Value)
	}
	if _, _, finite := OfNetwork(oneLayer(activation.Tanh, []float64{0}), nil).Threshold(); finite {
		t.Error("the bound for a constant network reaches 1")
	}
}

func TestRoundingStaysWithinEta(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for _, act := range []activation.Func{activation.Sigmoid, activation.Tanh} {
		// One unit that rounds to 0 changes by nearly all of η.
		r, err := OfNetwork(oneLayer(act, []float64{0.03, 0.04}), nil).Round(2, []float64{0.6, 0.8}, 0.5, 0.5)
		h := make([]float64, 2)
		act.Eval(h, nil, []float64{0, 0.1})
		if change := h[1] - h[0]; err != nil || r.Eta < change || r.Eta > 1.01*change {
			t.Errorf("%s: η = %v for a change of %v (%v)", act.Name(), r.Eta, change, err)
		}

		net := testnet.Random(rng, act, 2, 2, 5, 3)
		rounded := &graph.Graph{Inputs: 2, Layers: slices.Clone(net.Layers)}
		weights := slices.Clone(net.Layers[0].Terms[0].W.Mat().Data)
		for i, w := range weights {
			weights[i] = math.Round(3*w) / 3
		}
		rounded.Layers[0].Terms = []graph.Term{{From: graph.Input, W: graph.Dense(5, 2, weights, nil)}}
		r, _ = OfNetwork(net, nil).Round(3, []float64{1, -1}, 0.5, 1)
		for range 200 {
			sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
			x := []float64{1 + 1.5*cos, -1 + 1.5*sin}
			a, b := graph.NewPass(net).Forward(net, x), graph.NewPass(net).Forward(rounded, x)
			if change := math.Abs(a[2] - a[0] - b[2] + b[0]); change > r.Eta {
				t.Fatalf("%s: a change of %v is above η = %v", act.Name(), change, r.Eta)
			}
		}
	}
}

func TestZeros(t *testing.T) {
	if got := ofText(t, "x^2+y^2-1", "x^3-y").Zeros(); got[0].Value.Number != "6" {
		t.Errorf("a conic and a cubic meet in at most %v points", got[0].Value)
	}
}
