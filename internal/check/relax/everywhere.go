package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// FailsEverywhere reports whether interval arithmetic proves that no clause of the
// goal holds at any step in the region's box, or in the whole space if it has
// none. The region's radius is ignored. It takes some 20 ns a weight.
func FailsEverywhere(net *graph.Graph, region question.Region, goal question.Goal) bool {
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
	positive := func(m graph.Margin) bool {
		margin := m.Offset
		m.Each(func(k int, sign float64) { margin = margin.Add(net.Output().TrueBias(k).Scale(sign)) })
		for _, t := range net.Output().Terms {
			for j, w := range rowDifference(t.W, m) {
				margin = margin.Add(product(w, source(t)[j]))
			}
		}
		return margin.Lo > 0
	}
	return !slices.ContainsFunc(goal, func(c question.Clause) bool { return !slices.ContainsFunc(c, positive) })
}

// addRow adds a row times x to z.
func addRow(z interval.I, row graph.Row, x []interval.I) interval.I {
	for p := 0; p < len(row.Cols) && z != interval.Whole(); p++ {
		z = z.Add(product(row.Weight(p), x[row.Cols[p]]))
	}
	return z
}

// rowDifference encloses the margin's row of w, so that equal weights cancel.
func rowDifference(w *graph.Matrix, m graph.Margin) []interval.I {
	sum := make([]interval.I, w.Cols)
	m.Each(func(k int, sign float64) {
		row := w.Row(k)
		for p, j := range row.Cols {
			if sign > 0 {
				sum[j] = row.Weight(p)
			} else {
				sum[j] = sum[j].Sub(row.Weight(p))
			}
		}
	})
	return sum
}

// product is w·x for a real x, however large: a weight of exactly 0 gives 0.
func product(w, x interval.I) interval.I {
	if w == (interval.I{}) {
		return w
	}
	return w.Mul(x)
}
