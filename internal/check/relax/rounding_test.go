package relax

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// These tests use ReLU where it is linear. The relaxation is then exact, and
// rounding is all that separates a bound from the value that rationals give.

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// exactly returns the pre-activation of every unit of a chain of ReLU layers at v, by layer.
func exactly(n *graph.Graph, v []float64) (z [][]*big.Rat) {
	var h []*big.Rat
	for _, x := range v {
		h = append(h, rat(x))
	}
	for _, layer := range n.Layers {
		w, sums := layer.Terms[0].W.Mat(), []*big.Rat{}
		for k, b := range layer.Bias {
			sum := rat(b)
			for j, x := range w.Row(k) {
				sum.Add(sum, new(big.Rat).Mul(rat(x), h[j]))
			}
			sums = append(sums, sum)
		}
		z, h = append(z, sums), nil
		for _, sum := range sums {
			h = append(h, new(big.Rat).Mul(sum, big.NewRat(int64(max(sum.Sign(), 0)), 1)))
		}
	}
	return z
}

// cancelling returns a chain with one input whose units are all active for
// |v| ≤ 1, and whose huge weights nearly cancel in pairs.
func cancelling(rng *rand.Rand) *graph.Graph {
	n := testnet.Random(rng, activation.ReLU, 1, 1, 8, 8, 2)
	for l, layer := range n.Layers {
		w := layer.Terms[0].W.Mat()
		huge := math.Ldexp(1, 20*rng.IntN(3))
		for k := range w.Rows {
			row := w.Row(k)
			for j := range row {
				row[j] *= huge
				if j%2 == 1 {
					row[j] = -row[j-1]
				}
			}
			layer.Bias[k] = (1 + rng.Float64()) * math.Ldexp(1, 20*rng.IntN(2)+10*l)
			if l == 0 {
				layer.Bias[k] += math.Abs(row[0])
			}
			if k%2 == 1 && layer.Act != nil {
				for j, x := range w.Row(k - 1) {
					row[j] = x * (1 + 0x1p-50*rng.Float64())
				}
				layer.Bias[k] = layer.Bias[k-1]
			}
		}
		layer.Terms[0].W = graph.Dense(w.Rows, w.Cols, w.Data, nil)
	}
	return n
}

func holds(z interval.I, x *big.Rat) bool { return rat(z.Lo).Cmp(x) <= 0 && x.Cmp(rat(z.Hi)) <= 0 }

func TestBoundsHoldExactlyWhenHugeWeightsCancel(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for i := range 400 {
		n := cancelling(rng)
		r := started(n, question.Region{Norm: testnet.Norm(i%2 == 0), Radius: 1})
		ranges, bound := r.z, r.lead()
		for _, v := range []float64{-1, 1} {
			z := exactly(n, []float64{v})
			if margin := new(big.Rat).Sub(z[2][0], z[2][1]); rat(bound).Cmp(margin) > 0 {
				t.Fatalf("case %d: the bound %v exceeds the margin %v", i, bound, margin.FloatString(20))
			}
			for l := range ranges {
				for k, want := range ranges[l] {
					if !holds(want, z[l][k]) {
						t.Fatalf("case %d: unit %d of layer %d is %v, outside %v", i, k, l, z[l][k].FloatString(20), want)
					}
				}
			}
		}
	}
}

// Each small weight is lost when it is added to the first, so a sum errs by as
// much as it can.
func TestLongSumsThatLoseEveryTerm(t *testing.T) {
	const inputs = 4000
	w, corner := make([]float64, inputs), make([]float64, inputs)
	for j := range w {
		w[j], corner[j] = 0x1p-54, -1
	}
	w[0] = 1
	n := &graph.Graph{Inputs: inputs, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{w, make([]float64, inputs)}, 0, 0),
	}}
	r := started(n, question.Region{Norm: question.LInf, Radius: 1})
	if bound, least := r.lead(), exactly(n, corner)[0][0]; rat(bound).Cmp(least) > 0 {
		t.Errorf("the bound %v exceeds the margin %v", bound, least.FloatString(20))
	}
}

// A huge push on a range that is one point must cancel exactly.
func TestHugePushesAllowForTheirRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for range 200 {
		w, at := 1+rng.Float64(), float64(rng.IntN(1000))
		n := testnet.Margin(activation.ReLU, [][]float64{{w}, {w}}, []float64{at, at}, []float64{1, 0}, 0)
		push := 0x1p45 * (1 + rng.Float64())
		m := []Multiplier{{Slope: [2]float64{1, -1}, Push: push}, {Unit: 1, Push: -push}}
		z := Ranges{{interval.Point(at), interval.Point(at)}}
		n.Layers[0].BiasRad = []float64{0, 0}
		r := started(n, question.Region{Radius: 1})
		cone := r.tunedLead(z, m...)
		if cone.At(0) > at {
			t.Fatalf("the bound %v exceeds the margin %v", cone.At(0), at)
		}
		// With the bias uncertain, the pushes may not be taken to contradict each other.
		n.Layers[0].Bias[0], n.Layers[0].BiasRad[0] = at+0x1p-20, 0x1p-20
		if cone = r.tunedLead(z, m...); cone.At(0) > at {
			t.Fatalf("with a bias radius, the bound %v exceeds the margin %v", cone.At(0), at)
		}
	}
}
