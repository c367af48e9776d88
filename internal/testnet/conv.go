package testnet

import (
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
)

// convolution returns a padded 3×3 convolution of a square image, channels first.
func convolution(rng *rand.Rand, in, out, side, stride int) *graph.Matrix {
	start, index, val := []int32{0}, []int32{}, []float64{}
	n := side / stride
	for range out {
		filter := Normal(rng, 9*in, 1.3/math.Sqrt(float64(9*in)))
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

// Convolutional has a convolution for each count of channels, all but the first of
// stride 2, and then two dense layers.
func Convolutional(rng *rand.Rand, act activation.Func, side, dense int, channels ...int) *graph.Graph {
	n := &graph.Graph{Inputs: 3 * side * side}
	in, width := 3, 0
	add := func(w *graph.Matrix) {
		terms := []graph.Term{{From: len(n.Layers) - 1, W: w}}
		n.Layers = append(n.Layers, graph.Layer{Terms: terms, Bias: Normal(rng, w.Rows, 0.1), Act: act})
		width = w.Rows
	}
	for l, out := range channels {
		stride := min(l+1, 2)
		add(convolution(rng, in, out, side, stride))
		in, side = out, side/stride
	}
	for _, out := range []int{dense, 10} {
		add(graph.Dense(out, width, Normal(rng, out*width, 1.3/math.Sqrt(float64(width))), nil))
	}
	n.Output().Act = nil
	return n
}
