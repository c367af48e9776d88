package schedule

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

// A picture is the shape of a layer's outputs: square, and channels first.
type picture struct{ channels, side int }

func (p picture) size() int { return p.channels * p.side * p.side }

// drawConvolutions draws a small network on images, with poolings and residual connections.
func (t *trap) drawConvolutions() {
	rng := t.rng
	in := picture{pick(rng, 1, 1, 2), pick(rng, 3, 4, 4, 5, 6)}
	act := pick(rng, activation.ReLU, activation.Tanh, pick(rng, trapActivations...))
	gain := pick(rng, 0.5, 1, 1.5, t.decades(-2, 1))
	t.net = &graph.Graph{Inputs: in.size()}
	add := func(layer graph.Layer, w *graph.Matrix) {
		layer.Terms = append(layer.Terms, graph.Term{From: len(t.net.Layers) - 1, W: w})
		t.net.Layers = append(t.net.Layers, layer)
	}
	for range pick(rng, 1, 2, 2, 3) {
		out := picture{1 + rng.IntN(3), (in.side + 1) / 2}
		if in.side < 5 && t.oneIn(2) {
			out.side = in.side
		}
		w, bias := t.convolution(in, out, gain)
		layer := graph.Layer{Act: act, Bias: bias}
		if before := len(t.net.Layers) - 1; before >= 0 && t.oneIn(3) && out.size() <= t.net.Inputs {
			layer.Terms = []graph.Term{{From: graph.Input, W: selection(t.net.Inputs, graph.Count(0, out.size()))}}
		}
		add(layer, w)
		if in = out; in.side > 1 && t.oneIn(2) {
			w, in = windows(in, pick(rng, 1, 2, 2))
			add(graph.Layer{Op: graph.Maximum(4), Bias: make([]float64, w.Rows)}, w)
		}
	}
	sizes := []int{in.size(), 2 + rng.IntN(4), pick(rng, 2, 2, 3)}
	if t.oneIn(2) {
		sizes = append(sizes[:1], sizes[2])
	}
	for _, layer := range testnet.Random(rng, act, gain, sizes...).Layers {
		add(graph.Layer{Act: layer.Act, Bias: layer.Bias}, layer.Terms[0].W)
	}
}

// convolution pads the picture, and takes the stride that gives the new one.
func (t *trap) convolution(in, out picture, gain float64) (_ *graph.Matrix, bias []float64) {
	k, stride := pick(t.rng, 1, 2, 3, 3), (in.side+out.side-1)/out.side
	var rows []graph.Row
	for range out.channels {
		filter := testnet.Normal(t.rng, k*k*in.channels, gain/math.Sqrt(float64(k*k*in.channels)))
		b := 0.3 * gain * t.rng.NormFloat64()
		for at := range out.side * out.side {
			var row graph.Row
			for p, w := range filter {
				y, x := at/out.side*stride+p/k%k-k/2, at%out.side*stride+p%k-k/2
				if 0 <= min(x, y) && max(x, y) < in.side {
					row.Cols, row.Val = append(row.Cols, int32((p/(k*k)*in.side+y)*in.side+x)), append(row.Val, w)
				}
			}
			rows, bias = append(rows, row), append(bias, b)
		}
	}
	return graph.FromRows(in.size(), rows), bias
}

// windows selects the operands of a 2×2 pooling. At a stride of 1, they overlap.
func windows(in picture, stride int) (_ *graph.Matrix, out picture) {
	out = picture{in.channels, (in.side-2)/stride + 1}
	var cols []int32
	for corner := range 4 {
		for k := range out.size() {
			channel, y, x := k/(out.side*out.side), k/out.side%out.side*stride+corner/2, k%out.side*stride+corner%2
			cols = append(cols, int32((channel*in.side+y)*in.side+x))
		}
	}
	return selection(in.size(), cols), out
}

func selection(width int, cols []int32) *graph.Matrix {
	rows := make([]graph.Row, len(cols))
	for i, j := range cols {
		rows[i] = graph.Row{Cols: []int32{j}, Val: []float64{1}}
	}
	return graph.FromRows(width, rows)
}
