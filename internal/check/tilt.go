package check

import (
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Tilt returns net with Σ ξ·(v − edge) added to each rival's score, where ξ is
// that rival's row of multipliers and each edge is the side of the region's box
// that makes its term not negative. Inside the box no rival scores less than
// before, so a radius proved for the result in the whole space holds for net in
// the box. See docs/proofs/domain.md. It returns nil if a multiplier has no finite
// edge, or if the scores already read the input.
func Tilt(net *graph.Graph, region graph.Region, rivals []int, multipliers kernel.Mat) *graph.Graph {
	tilted := &graph.Graph{Inputs: net.Inputs, Layers: slices.Clone(net.Layers)}
	out := tilted.Output()
	if slices.ContainsFunc(out.Terms, func(t graph.Term) bool { return t.From == graph.Input }) {
		return nil
	}
	weights := kernel.NewMat(out.Width(), net.Inputs)
	out.Bias = slices.Clone(out.Bias)
	for i, rival := range rivals {
		bias := interval.Point(out.Bias[rival])
		for j, xi := range multipliers.Row(i) {
			switch {
			case xi > 0:
				bias = bias.Sub(interval.Point(region.Lo[j]).Scale(xi))
			case xi < 0:
				bias = bias.Sub(interval.Point(region.Hi[j]).Scale(xi))
			}
		}
		if !(bias.Mag()+graph.MaxAbs(multipliers.Row(i)) < hugeValue) {
			return nil
		}
		out.Bias[rival] = bias.Hi
		copy(weights.Row(rival), multipliers.Row(i))
	}
	skip := graph.Term{From: graph.Input, W: graph.Dense(weights.Rows, weights.Cols, weights.Data, nil)}
	out.Terms = append(slices.Clone(out.Terms), skip)
	return tilted
}
