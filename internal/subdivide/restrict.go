package subdivide

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// WithMargins returns n with one output for each margin.
func WithMargins(n *graph.Graph, margins ...graph.Margin) *graph.Graph {
	scores := n.Output()
	out := graph.Layer{}
	biases := make([]interval.I, scores.Width())
	for k := range biases {
		biases[k] = scores.TrueBias(k)
	}
	for _, m := range margins {
		b := m.Enclose(biases)
		out.Bias, out.BiasRad = append(out.Bias, b.Mid()), append(out.BiasRad, b.Rad())
	}
	for _, t := range scores.Terms {
		cols := t.W.Cols
		val, rad := make([]float64, len(margins)*cols), make([]float64, len(margins)*cols)
		for i, m := range margins {
			m.Each(func(k int, sign float64) { addRow(val[i*cols:], rad[i*cols:], t.W, k, sign) })
		}
		for i, v := range val {
			if v != 0 || rad[i] != 0 {
				rad[i] = interval.Up(rad[i]*(1+surplus) + math.Abs(v)*0x1p-52)
			}
		}
		out.Terms = append(out.Terms, graph.Term{From: t.From, W: graph.Dense(len(margins), cols, val, rad)})
	}
	return &graph.Graph{Inputs: n.Inputs, Layers: append(slices.Clone(n.Hidden()), out)}
}

func addRow(val, rad []float64, w *graph.Matrix, i int, sign float64) {
	row := w.Row(i)
	for p, j := range row.Cols {
		val[j] += sign * row.Val[p]
		if row.Rad != nil {
			rad[j] += row.Rad[p]
		}
	}
}

// Section returns the network whose true value at t is that of n at
// origin + Σ t[j]·axes[j].
func Section(n *graph.Graph, origin []float64, axes [][]float64) *graph.Graph {
	out := &graph.Graph{Inputs: len(axes), Layers: slices.Clone(n.Layers)}
	for l := range out.Layers {
		layer := &out.Layers[l]
		i := slices.IndexFunc(layer.Terms, func(t graph.Term) bool { return t.From == graph.Input })
		if i < 0 {
			continue
		}
		w := layer.Terms[i].W
		val, rad := make([]float64, w.Rows*len(axes)), make([]float64, w.Rows*len(axes))
		for j, axis := range axes {
			for k, x := range product(w, axis) {
				val[k*len(axes)+j], rad[k*len(axes)+j] = x.mid, x.rad
			}
		}
		mids, rads := make([]float64, w.Rows), make([]float64, w.Rows)
		for k, x := range product(w, origin) {
			b := layer.TrueBias(k).Add(x.pad(surplus).interval())
			mids[k], rads[k] = b.Mid(), b.Rad()
		}
		layer.Terms = slices.Clone(layer.Terms)
		layer.Terms[i].W = graph.Dense(w.Rows, len(axes), val, rad)
		layer.Bias, layer.BiasRad = mids, rads
	}
	return out
}

// product encloses w·x for the true w.
func product(w *graph.Matrix, x []float64) []ball {
	mid, size, rad := make([]float64, w.Rows), make([]float64, w.Rows), make([]float64, w.Rows)
	abs := make([]float64, len(x))
	for j, v := range x {
		abs[j] = math.Abs(v)
	}
	w.AddMul(mid, x)
	w.AddAbs(size, abs)
	w.AddRad(rad, abs)
	gamma := 2 * interval.Gamma(w.Fan+4)
	out := make([]ball, w.Rows)
	for k := range out {
		out[k] = ball{mid[k], rad[k] + gamma*(size[k]+rad[k]) + floor}
	}
	return out
}
