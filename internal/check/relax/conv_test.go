package relax

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// convolution returns a padded 3×3 convolution of a square image, channels first.
func convolution(rng *rand.Rand, in, out, side, stride int) *graph.Matrix {
	start, index, val := []int32{0}, []int32{}, []float64{}
	n := side / stride
	for range out {
		filter := testnet.Normal(rng, 9*in, 1.3/math.Sqrt(float64(9*in)))
		for at := range n * n {
			for p, w := range filter {
				y, x := at/n*stride+p%9/3-1, at%n*stride+p%3-1
				if 0 <= y && y < side && 0 <= x && x < side {
					index, val = append(index, int32((p/9*side+y)*side+x)), append(val, w)
				}
			}
			start = append(start, int32(len(val)))
		}
	}
	return graph.Sparse(out*n*n, in*side*side, start, index, val, nil)
}

// convNet has a convolution for each count of channels, all but the first of
// stride 2, and then two dense layers.
func convNet(rng *rand.Rand, act activation.Func, side, dense int, channels ...int) *graph.Graph {
	n := &graph.Graph{Inputs: 3 * side * side}
	in, width := 3, 0
	add := func(w *graph.Matrix) {
		terms := []graph.Term{{From: len(n.Layers) - 1, W: w}}
		n.Layers = append(n.Layers, graph.Layer{Terms: terms, Bias: testnet.Normal(rng, w.Rows, 0.1), Act: act})
		width = w.Rows
	}
	for l, out := range channels {
		stride := min(l+1, 2)
		add(convolution(rng, in, out, side, stride))
		in, side = out, side/stride
	}
	for _, out := range []int{dense, 10} {
		add(graph.Dense(out, width, testnet.Normal(rng, out*width, 1.3/math.Sqrt(float64(width))), nil))
	}
	n.Output().Act = nil
	return n
}

func queryAt(n *graph.Graph, x []float64, region question.Region) Query {
	q := Query{Class: graph.Best(graph.NewPass(n).Forward(n, x)), Region: region}
	for j := range n.Classes() {
		if j != q.Class {
			q.Rivals = append(q.Rivals, j)
		}
	}
	return q
}

func TestSparseAndDenseWeightsGiveTheSameRanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	n := convNet(rng, activation.ReLU, 8, 6, 3, 5, 4)
	x := testnet.Normal(rng, n.Inputs, 1)
	dense := &graph.Graph{Inputs: n.Inputs}
	for _, layer := range n.Layers {
		w := layer.Terms[0].W
		layer.Terms = []graph.Term{{From: layer.Terms[0].From, W: graph.Dense(w.Rows, w.Cols, w.Mat().Data, nil)}}
		dense.Layers = append(dense.Layers, layer)
	}
	for _, region := range []question.Region{{Radius: 0.3}, {Radius: 0.03, MaxNorm: true}} {
		f, g := graph.NewFrame(n, nil), graph.NewFrame(dense, nil)
		got, want := New(f).Ranges(f.At(x), region, nil), New(g).Ranges(g.At(x), region, nil)
		for l := range want {
			for k, z := range want[l] {
				if !(math.Abs(got[l][k].Lo-z.Lo)+math.Abs(got[l][k].Hi-z.Hi) < 1e-7) {
					t.Fatalf("unit %d of layer %d: %v, but %v with dense weights", k, l, got[l][k], z)
				}
			}
		}
	}
}

// BenchmarkLargeConvolution finds the radius of a net with 3×32×32 inputs and
// 26,724 units.
func BenchmarkLargeConvolution(b *testing.B) {
	for _, act := range []activation.Func{activation.Tanh, activation.ReLU} {
		b.Run(act.Name(), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(9, 9))
			n := convNet(rng, act, 32, 100, 16, 32, 32)
			x, f := testnet.Normal(rng, n.Inputs, 1), graph.NewFrame(n, nil)
			r, net, q := New(f), f.At(x), queryAt(n, x, question.Region{})
			var proof Proof
			for b.Loop() {
				proof = r.Radius(context.Background(), net, q)
			}
			b.ReportMetric(proof.Radius, "radius")
			b.ReportMetric(float64(proof.Passes), "passes")
		})
	}
}
