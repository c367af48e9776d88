package relax

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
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
		for k := range layer.Bias {
			z := bias(&layer, k)
			for _, t := range layer.Terms {
				z = addRow(z, t.W, k, source(t))
			}
			outputs[l] = append(outputs[l], layer.Act.Enclose(0, z).Add(ball(0, layer.Dev)))
		}
	}
	for _, rival := range rivals {
		margin := bias(net.Output(), class).Sub(bias(net.Output(), rival))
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

// addRow adds row k of w times x to z.
func addRow(z interval.I, w *graph.Matrix, k int, x []interval.I) interval.I {
	lo, hi := w.Span(k)
	for p := lo; p < hi && z != interval.Whole(); p++ {
		z = z.Add(product(weight(w, p), x[w.Column(p)]))
	}
	return z
}

// rowDifference encloses row a less row b of w, so that equal weights cancel.
func rowDifference(w *graph.Matrix, a, b int) []interval.I {
	row := make([]interval.I, w.Cols)
	for p, end := w.Span(a); p < end; p++ {
		row[w.Column(p)] = weight(w, p)
	}
	for p, end := w.Span(b); p < end; p++ {
		row[w.Column(p)] = row[w.Column(p)].Sub(weight(w, p))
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

func weight(w *graph.Matrix, p int) interval.I {
	if w.Rad == nil {
		return interval.Point(w.Val[p])
	}
	return ball(w.Val[p], w.Rad[p])
}

func bias(l *graph.Layer, k int) interval.I {
	if l.BiasRad == nil {
		return interval.Point(l.Bias[k])
	}
	return ball(l.Bias[k], l.BiasRad[k])
}

// ball is interval.Ball, and exact when the radius is 0.
func ball(mid, rad float64) interval.I {
	if rad == 0 {
		return interval.Point(mid)
	}
	return interval.Ball(mid, rad)
}
