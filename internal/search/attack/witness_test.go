package attack

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// shrinkToBoundary bisects a step that changes class, and reports whether it did.
func shrinkToBoundary(f *graph.Frame, x0, step []float64, class int) bool {
	pass, x, v := graph.NewPass(f.Net), make([]float64, len(x0)), make([]float64, len(step))
	lo, hi := 0.0, 2.0
	for range 60 {
		t := (lo + hi) / 2
		for i := range v {
			v[i] = t * step[i]
		}
		if f.Point(x, x0, v); graph.Best(pass.Forward(f.Net, x)) == class {
			lo = t
		} else {
			hi = t
		}
	}
	copy(step, v)
	return hi < 2
}

// offer puts a step from x0 to a new ledger, and returns the witness and the class that leads there.
func offer(net *graph.Graph, space question.Space, to []int, x0, step []float64) (w check.Witness, class int, ok bool) {
	l, _ := check.NewProblem(net, space).NewChecker().Open(x0, question.ClassChange{To: to}, nil)
	if !Offer(l, step) {
		return w, -1, false
	}
	w = l.Witness()
	return w, l.Question().Goal[w.Clause][0].Minus, true
}

func TestWitnessesChangeClassInHighPrecision(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	acts := []activation.Func{activation.Tanh, activation.GELU, activation.ReLU, activation.Softplus}
	for done := 0; done < 60; {
		net := testnet.Random(rng, acts[done%len(acts)], 3, 4, 6, 5, 3)
		scale := []float64{0.3, 0, 7, 1}
		f := graph.NewFrame(net, scale)
		x0, step := testnet.Normal(rng, 4, 1), testnet.Normal(rng, 3, 2)
		class := graph.Best(graph.NewPass(net).Forward(net, x0))
		if !shrinkToBoundary(f, x0, step, class) {
			continue
		}
		done++
		region := question.Region{Norm: testnet.Norm(done%2 == 0)}
		w, winner, ok := offer(net, question.Space{Norm: region.Norm, Scale: scale}, nil, x0, step)
		if !ok || winner == class || testnet.PreciseClass(net, w.Point) != winner || w.Point[1] != x0[1] {
			t.Fatalf("witness %v, %v for class %d at %v", w, ok, class, x0)
		}
		squared := precise.F(0)
		for i, j := range f.Free {
			d := precise.Quo(precise.Sub(precise.F(w.Point[j]), precise.F(x0[j])), precise.F(f.Scale[i]))
			if d = precise.Mul(d, d); region.Norm == question.L2 {
				squared = precise.Add(squared, d)
			} else if d.Cmp(squared) > 0 {
				squared = d
			}
		}
		if !precise.Within(precise.Sqrt(squared), w.Distance*(1-1e-14), w.Distance) || w.Distance > region.Length(step)*(1+1e-7) {
			t.Fatalf("distance %v for a step of length %v", w.Distance, region.Length(step))
		}
	}
}

func TestWitnessRules(t *testing.T) {
	// Class 2 wins beyond 0.5. Class 1 passes class 0 at 1, but wins nowhere.
	three := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{{0}, {1}, {4}}, 0, -1, -2),
	}}
	for name, c := range map[string]struct {
		space question.Space
		to    []int
		step  float64
		want  float64 // 0: no witness
	}{
		"the class is the winner's": {question.Space{}, nil, 1, 1},
		"a target must beat all":    {question.Space{}, []int{1}, 1, 0},
		"clipped to the domain":     {question.Space{Lo: []float64{0}, Hi: []float64{0.75}}, nil, 1, 0.75},
		"beyond the domain":         {question.Space{Lo: []float64{0}, Hi: []float64{0.25}}, nil, 1, 0},
		"the wrong way":             {question.Space{}, nil, -1, 0},
		"not a number":              {question.Space{}, nil, math.NaN(), 0},
		"infinite":                  {question.Space{}, nil, math.Inf(1), 0},
	} {
		w, winner, ok := offer(three, c.space, c.to, []float64{0}, []float64{c.step})
		if ok != (c.want > 0) || (ok && (winner != 2 || math.Abs(w.Distance-c.want) > 1e-7)) {
			t.Errorf("%s: got %v, %v", name, w, ok)
		}
	}
}

// softplus(x) + softplus(−x) − 2·softplus(0) touches 0 at x = 0, where rounding
// can make it seem negative.
func TestRoundingNoiseIsNoWitness(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Softplus, [][]float64{{1}, {-1}, {0}}, 0, 0, 0),
		testnet.Layer(0, nil, [][]float64{{0, 0, 0}, {1, 1, -2}}, 0, 0),
	}}
	for k := range 200 {
		if w, _, ok := offer(net, question.Space{}, nil, []float64{1}, []float64{-1 + float64(k)*1e-10}); ok {
			t.Fatalf("got %v", w)
		}
	}
}

func TestWitnessClearsAWideEnclosure(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{0}, {1}}, 0, -1)}}
	net.Output().BiasRad = []float64{0, 1e-3}
	w, _, ok := offer(net, question.Space{}, nil, []float64{0}, []float64{1})
	if !ok || w.Distance < 1.001 || w.Distance > 1.002 {
		t.Errorf("got %v, %v", w, ok)
	}
}
