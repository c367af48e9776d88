package attack

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

var single = Arithmetic{Round: func(x float64) float64 { return float64(float32(x)) }, Unit: 0x1p-24, Float: true}

// singleClass evaluates a chain of layers as a plain float32 runtime would.
func singleClass(net *graph.Graph, x []float64) int {
	for _, layer := range net.Layers {
		z, w := make([]float64, layer.Width()), layer.Terms[0].W.Mat()
		for k := range z {
			sum := float32(layer.Bias[k])
			for j, v := range x {
				sum += float32(w.Row(k)[j]) * float32(v)
			}
			z[k] = float64(sum)
		}
		if x = slices.Clone(z); layer.Act != nil {
			layer.Act.Eval(x, nil, z)
		}
	}
	return graph.Best(x)
}

func TestStrictWitnessesFlipInSinglePrecision(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for i := range 40 {
		net := testnet.Random(rng, []activation.Func{activation.Tanh, activation.ReLU}[i%2], 3, 100, 20, 10, 4)
		// The ends are not float32 values, and round outward.
		space := question.Space{Norm: testnet.Norm(i%3 == 0), Lo: slices.Repeat([]float64{-1.1}, 100), Hi: slices.Repeat([]float64{1.1}, 100)}
		x0 := testnet.Normal(rng, 100, 1)
		for j, v := range x0 {
			x0[j] = min(max(v, -1.1), 1.1)
		}
		p := check.NewProblem(net, space)
		l, _ := p.NewChecker().Open(x0, question.ClassChange{}, nil)
		s, class, runtime := New(p.Frame), l.Question().Goal[0][0].Plus, NewRuntime(p, nil, single)
		s.Begin(l.Question())
		ok := Offer(l, s.Run(t.Context(), Local).Step)
		near := l.Witness()
		if !ok {
			t.Fatalf("case %d: no witness", i)
		}
		strict, ok := runtime.Strict(x0, class, near.Point)
		if !ok || strict.Class == class || strict.Distance > near.Distance*1.002+1e-4 {
			t.Fatalf("case %d: class %d at %v, from class %d at %v", i, strict.Class, strict.Distance, class, near.Distance)
		}
		if singleClass(net, strict.Point) != strict.Class || testnet.PreciseClass(net, strict.Point) != strict.Class {
			t.Errorf("case %d: the witness does not have its class", i)
		}
		for _, v := range strict.Point {
			if v != single.Round(v) || math.Abs(v) > 1.1 {
				t.Fatalf("case %d: %v is no float32 of the domain", i, v)
			}
		}
		if runtime.Fragile(x0, class) || !runtime.Fragile(near.Point, s.goal[near.Clause][0].Minus) {
			t.Errorf("case %d: the row is called fragile, or a point of the boundary is not", i)
		}
	}
}

func TestStrictWitnessOfWholeNumbers(t *testing.T) {
	p := check.NewProblem(linear(rows{{0, 0}, {3, 4}}, 0, -10), question.Space{})
	whole := Arithmetic{Round: math.RoundToEven, Unit: single.Unit}
	got, ok := NewRuntime(p, nil, whole).Strict([]float64{0, 0}, 0, []float64{1.2, 1.6})
	if !ok || !slices.Equal(got.Point, []float64{1, 2}) {
		t.Errorf("got %v, %v", got, ok)
	}
}

func TestNoStrictWitnessWhereTheClassesOnlyTouch(t *testing.T) {
	p := check.NewProblem(oneInput(activation.ReLU, []float64{1, -1}, []float64{1, 1}, 0), question.Space{})
	if got, ok := NewRuntime(p, nil, single).Strict([]float64{1}, 1, []float64{0}); ok {
		t.Errorf("got %v", got)
	}
}

func TestRowsBeyondTheCeilingAreNeverFragile(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	spared, fragile := 0, 0
	for i := range 30 {
		net := testnet.Random(rng, []activation.Func{activation.Tanh, activation.ReLU, activation.GELU}[i%3], 2, 20, 10, 6, 3)
		x0 := testnet.Normal(rng, 20, math.Pow(10, float64(i%4-1)))
		s, runtime := begin(net, x0, question.Region{}), NewRuntime(check.NewProblem(net, question.Space{}), nil, single)
		step := s.Run(t.Context(), Local).Step
		for short := 1.0; short > 1e-9 && step != nil; short /= 3 {
			x := slices.Clone(x0)
			for j := range x {
				x[j] += (1 - short) * step[j]
			}
			scores := graph.NewPass(net).Forward(net, x)
			class, sorted := graph.Best(scores), slices.Sorted(slices.Values(scores))
			beyond, near := runtime.Beyond(x, sorted[2]-sorted[1]), runtime.Fragile(x, class)
			switch {
			case beyond && near:
				t.Fatalf("case %d: a fragile row with the scores %v is passed over", i, scores)
			case beyond:
				spared++
			case near:
				fragile++
			}
		}
	}
	if spared < 50 || fragile < 50 {
		t.Errorf("only %d rows were spared, and %d fragile", spared, fragile)
	}
}
