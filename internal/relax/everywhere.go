package relax

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// WinsEverywhere reports whether interval arithmetic proves that class beats
// every rival at every step in the region's box, or in the whole space if it has
// none. The region's radius is ignored. It takes some 20 ns a weight.
func WinsEverywhere(net *graph.Graph, region graph.Region, class int, rivals []int) bool {
	step := make([]interval.I, net.Inputs)
	for j := range step {
		step[j].Lo, step[j].Hi = region.Within(math.Inf(1)).Side(j)
	}
	outputs := make([][]interval.I, len(net.Layers))
	source := func(t graph.Term) []interval.I {
		if t.From == graph.Input {
			return step
		}
		return outputs[t.From]
	}
	for l, layer := range net.Hidden() {
		z := make([]interval.I, layer.Width())
		for k := range z {
			z[k] = layer.TrueBias(k)
			for _, t := range layer.Terms {
				z[k] = addRow(z[k], t.W.Row(k), source(t))
			}
			if layer.Act != nil && !activation.Defined(layer.Act, z[k]) {
				return false
			}
		}
		for k := range layer.Outputs() {
			outputs[l] = append(outputs[l], layer.Enclose(k, z))
		}
	}
	for _, rival := range rivals {
		margin := net.Output().TrueBias(class).Sub(net.Output().TrueBias(rival))
		for _, t := range net.Output().Terms {
			for j, w := range rowDifference(t.W, class, rival) {
				margin = margin.Add(product(w, source(t)[j]))
			}
		}
		if !(margin.Lo > 0) {
			return false
		}
	}
	return true
}

// addRow adds a row times x to z.
func addRow(z interval.I, row graph.Row, x []interval.I) interval.I {
	for p := 0; p < len(row.Cols) && z != interval.Whole(); p++ {
		z = z.Add(product(row.Weight(p), x[row.Cols[p]]))
	}
	return z
}

// rowDifference encloses row a less row b of w, so that equal weights cancel.
func rowDifference(w *graph.Matrix, a, b int) []interval.I {
	row, plus, minus := make([]interval.I, w.Cols), w.Row(a), w.Row(b)
	for p, j := range plus.Cols {
		row[j] = plus.Weight(p)
	}
	for p, j := range minus.Cols {
		row[j] = row[j].Sub(minus.Weight(p))
	}
	return row
}

// product is w·x for a real x, however large: a weight of exactly 0 gives 0.
func product(w, x interval.I) interval.I {
	if w == (interval.I{}) {
		return w
	}
	return w.Mul(x)
}
