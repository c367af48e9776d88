package quadratic

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/testnet"
)

// rangesOn encloses every hidden pre-activation over a box, by intervals.
func rangesOn(net *graph.Graph, lo, hi []float64) [][]interval.I {
	values := [][]interval.I{nil}
	for j := range lo {
		values[0] = append(values[0], interval.I{Lo: lo[j], Hi: hi[j]})
	}
	var ranges [][]interval.I
	for _, layer := range net.Hidden() {
		z, h := make([]interval.I, layer.Width()), make([]interval.I, layer.Width())
		for k := range z {
			z[k] = layer.TrueBias(k)
			for _, t := range layer.Terms {
				row := t.W.Row(k)
				for p, j := range row.Cols {
					z[k] = z[k].Add(row.Weight(p).Mul(values[t.From+1][j]))
				}
			}
			h[k] = layer.Enclose(k, z)
		}
		ranges, values = append(ranges, z), append(values, h)
	}
	return ranges
}

// A folded graph must hold the precise margin, even where huge weights cancel.
func TestFoldedGraphEnclosesTheMargin(t *testing.T) {
	rng, folds := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		act := []activation.Func{activation.ReLU, activation.LeakyReLU(0.3), activation.Clip(-0.5, 2)}[rng.IntN(3)]
		gain := math.Pow(10, float64(rng.IntN(3)))
		net := testnet.Random(rng, act, gain, 1+rng.IntN(6), 2+rng.IntN(8), 2+rng.IntN(8), 2+rng.IntN(8), 2)
		if rng.IntN(2) == 0 {
			testnet.AddSkips(rng, net, gain)
		}
		lo, hi, axes := testnet.Normal(rng, net.Inputs, 1), make([]float64, net.Inputs), make([]float64, net.Inputs)
		for j := range lo {
			hi[j], axes[j] = lo[j]+0.3*rng.Float64(), math.Ldexp(1, rng.IntN(9)-4)
		}
		e, g := Around(lo, hi, axes), graph.Margin{Plus: 0, Minus: 1}
		folded := newFolder(net, rangesOn(net, lo, hi), e).fold(g)
		if 0 < folded.Units() && folded.Units() < net.Units() {
			folds++
		}
		for range 5 {
			u, v := make([]float64, len(lo)), make([]float64, len(lo))
			for j := range v {
				v[j] = []float64{lo[j], hi[j], (lo[j] + 3*hi[j]) / 4}[rng.IntN(3)]
				u[j] = (v[j] - e.Centre[j]) / axes[j]
			}
			if length := math.Sqrt(kernel.Dot(u, u)); length > e.Radius {
				t.Fatalf("a point of the box is at %v, outside the radius %v", length, e.Radius)
			}
			precise := testnet.PreciseScores(net, v)
			want, _ := precise[0].Sub(precise[0], precise[1]).Float64()
			got := graph.NewEncloser(folded).Scores(folded, u)[0]
			if !got.Contains(want) || got.Hi-got.Lo > 1e-9*gain*gain*gain*gain {
				t.Fatalf("the folded margin is %v, and the true one %v", got, want)
			}
		}
	}
	if folds < 100 {
		t.Errorf("only %d graphs were partly folded", folds)
	}
}

// The radii of folded weights must reach the bias of the units that read them.
func TestFoldKeepsTheRadiiOfStraightUnits(t *testing.T) {
	for name, loosen := range map[string]func(*graph.Layer){
		"weight":     func(l *graph.Layer) { testnet.Loosen(&l.Terms[0], 0.25) },
		"bias":       func(l *graph.Layer) { l.BiasRad = []float64{0.25} },
		"activation": func(l *graph.Layer) { l.Dev = 0.25 },
	} {
		net := testnet.Margin(activation.ReLU, [][]float64{{1}}, []float64{5}, []float64{2}, 0)
		loosen(&net.Layers[0])
		lo, hi := []float64{-1}, []float64{1}
		folded := newFolder(net, rangesOn(net, lo, hi), Around(lo, hi, hi)).fold(graph.Margin{Plus: 0, Minus: 1})
		if rad := folded.Output().BiasRad[0]; rad < 0.5 {
			t.Errorf("a loose %s can move the margin by 0.5, but its radius is %v", name, rad)
		}
	}
}
