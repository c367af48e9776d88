package lipschitz

import (
	"math"
	"sync"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// MeanReach is how many standard deviations Means integrates piece by piece.
const MeanReach = 6

// Means encloses the mean of each score for an input with independent N(0, σ²)
// coordinates. It returns nil unless every hidden layer reads only the input. The
// means also hold for units that are continued, as by [New], beyond MeanReach·σ or more.
func Means(net *graph.Graph, sigma float64) []interval.I {
	outputs := make([][]interval.I, len(net.Layers))
	for l, layer := range net.Hidden() {
		if !readsOnlyInput(&layer) {
			return nil
		}
		for k := range layer.Width() {
			outputs[l] = append(outputs[l], unitMean(layer.Act, layer.TrueBias(k), weightNorm(&layer, k).Scale(sigma)))
		}
	}
	means := make([]interval.I, net.Classes())
	for k := range means {
		means[k] = net.Output().TrueBias(k)
		for _, t := range net.Output().Terms {
			if t.From == graph.Input {
				continue // its mean is 0
			}
			row := t.W.Row(k)
			for p, j := range row.Cols {
				means[k] = means[k].Add(row.Weight(p).Mul(outputs[t.From][j]))
			}
		}
	}
	return means
}

// A piece is a range of a standard normal variable Z ≥ 0, with its probability and the mean of (Z − Lo) times its indicator.
type piece struct{ span, mass, moment interval.I }

// pieces cuts the half line. The error of a unit's mean falls as the square of their
// width, and is about 10⁻³ of its curvature times its variance.
var pieces = sync.OnceValue(func() (list []piece) {
	const width = 1.0 / 16
	above := func(t float64) interval.I {
		return interval.Erfc(interval.Point(t).Div(interval.Rounded(math.Sqrt2))).Scale(0.5)
	}
	density := func(t float64) interval.I {
		return interval.Exp(interval.Point(t).Sqr().Scale(-0.5)).Div(interval.Sqrt(interval.Pi.Scale(2)))
	}
	for t := 0.0; t <= MeanReach; t += width {
		p := piece{interval.I{Lo: t, Hi: math.Inf(1)}, above(t), density(t)}
		if t < MeanReach {
			p = piece{interval.I{Lo: t, Hi: t + width}, p.mass.Sub(above(t + width)), p.moment.Sub(density(t + width))}
		}
		p.moment = p.moment.Sub(p.mass.Scale(t))
		list = append(list, p)
	}
	return list
})

// unitMean encloses the mean of act(centre + spread·Z).
func unitMean(act activation.Func, centre, spread interval.I) (mean interval.I) {
	for _, step := range [2]interval.I{spread, spread.Neg()} {
		for _, p := range pieces() {
			value, slope := act.Enclose(0, step.Scale(p.span.Lo).Add(centre)), act.Enclose(1, step.Mul(p.span).Add(centre))
			mean = mean.Add(value.Mul(p.mass)).Add(slope.Mul(step).Mul(p.moment))
		}
	}
	return mean
}
