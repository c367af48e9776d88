package subdivide

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Margins returns n with one output for each pair: the first class's score less
// the second's.
func Margins(n *graph.Graph, pairs [][2]int) *graph.Graph {
	scores := n.Output()
	out := graph.Layer{}
	for _, p := range pairs {
		b := scores.TrueBias(p[0]).Sub(scores.TrueBias(p[1]))
		out.Bias, out.BiasRad = append(out.Bias, b.Mid()), append(out.BiasRad, b.Rad())
	}
	for _, t := range scores.Terms {
		cols := t.W.Cols
		val, rad := make([]float64, len(pairs)*cols), make([]float64, len(pairs)*cols)
		for i, p := range pairs {
			addRow(val[i*cols:], rad[i*cols:], t.W, p[0], 1)
			addRow(val[i*cols:], rad[i*cols:], t.W, p[1], -1)
		}
		for i, v := range val {
			if v != 0 || rad[i] != 0 {
				rad[i] = interval.Up(rad[i]*(1+surplus) + math.Abs(v)*0x1p-52)
			}
		}
		out.Terms = append(out.Terms, graph.Term{From: t.From, W: graph.Dense(len(pairs), cols, val, rad)})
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
