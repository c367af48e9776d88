package zeroset

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Specimen is a network with the scores (0, f), and the range, the same on
// every axis, in which to study f = 0.
type Specimen struct {
	Net  *graph.Graph
	Side interval.I
}

// Set returns the zeros of f, for a specimen of few inputs.
func (s Specimen) Set() Set {
	return Set{Field: subdivide.Network(subdivide.WithMargins(s.Net, graph.Margin{Plus: 1, Minus: 0})), Equations: 1}
}

// Box returns the box in which to study a specimen of few inputs.
func (s Specimen) Box() subdivide.Box {
	return subdivide.NewBox(slices.Repeat([]interval.I{s.Side}, s.Net.Inputs)...)
}

// addLayer appends a dense layer that reads the last one.
func addLayer(n *graph.Graph, act activation.Func, weights, bias []float64) {
	w := graph.Dense(len(bias), len(weights)/len(bias), weights, nil)
	term := graph.Term{From: len(n.Layers) - 1, W: w}
	n.Layers = append(n.Layers, graph.Layer{Terms: []graph.Term{term}, Bias: bias, Act: act})
}

func addOutput(n *graph.Graph, weights []float64, bias float64) {
	addLayer(n, nil, append(make([]float64, len(weights)), weights...), []float64{0, bias})
}

// Steepness is the λ of Grid in n variables. It is steep enough that the
// valleys of all coordinates together stay below the output's bias.
func Steepness(n int) float64 { return math.Ceil(2 * math.Log(8*float64(n))) }

// Grid returns the network of Prop 4.11 in n variables, with an even number m of
// thresholds on each axis. It is positive on (m/2+1)ⁿ separate regions, and its
// zeros lie inside the specimen's box.
func Grid(n, m int) Specimen {
	lambda := Steepness(n)
	var weights, bias, out []float64
	unit := func(axis int, slope, at, weight float64) {
		row := make([]float64, n)
		row[axis] = slope
		weights, bias, out = append(weights, row...), append(bias, 0-lambda*at), append(out, weight)
	}
	for j := range n {
		for k := 1; k <= m; k++ {
			unit(j, 1, float64(k), float64(1-2*(k%2)))
		}
		unit(j, 1, float64(m+1), -2)
		unit(j, -1, 0, -2)
	}
	net := &graph.Graph{Inputs: n}
	addLayer(net, activation.Sigmoid, weights, bias)
	addOutput(net, out, 5.0/8)
	return Specimen{net, interval.I{Lo: -lambda / 2, Hi: lambda * (float64(m) + 1.5)}}
}

// Counterexample returns a network of one input and two units a layer with at
// least 3^depth zeros, against the C·2^depth of Conj 4.13. Each layer folds the
// interval [−1, 1] three times over itself.
func Counterexample(depth int) Specimen {
	net := &graph.Graph{Inputs: 1}
	addLayer(net, activation.Sigmoid, []float64{64, 4}, []float64{0, 0})
	for range depth - 1 {
		addLayer(net, activation.Sigmoid, []float64{257, -512, 16, -32}, []float64{127.5, 8})
	}
	addOutput(net, []float64{4, -8}, 2)
	return Specimen{net, interval.I{Lo: -1, Hi: 1}}
}

// latticeBound is the largest weight of RandomLattice.
const latticeBound = 2

// RandomLattice draws one layer of sigmoids with small integer weights. Their
// hyperplanes are spread over a box that grows with the width, since units that
// crowd together would blur into one.
func RandomLattice(rng *rand.Rand, n, width int) Specimen {
	spread := float64(width)
	var weights, bias []float64
	for len(bias) < width {
		row, b := make([]float64, n), 0.0
		for j := range row {
			row[j] = float64(rng.IntN(2*latticeBound+1) - latticeBound)
			b += row[j] * spread * (2*rng.Float64() - 1)
		}
		if graph.MaxAbs(row) > 0 {
			weights, bias = append(weights, row...), append(bias, b)
		}
	}
	net := &graph.Graph{Inputs: n}
	addLayer(net, activation.Sigmoid, weights, bias)
	return balanced(rng, net, 2*spread)
}

// RandomDeep draws layers of tanh units with normal weights, large enough that
// the units saturate.
func RandomDeep(rng *rand.Rand, n, width, depth int) Specimen {
	net := &graph.Graph{Inputs: n}
	gain, fan := float64(width), n
	for range depth {
		addLayer(net, activation.Tanh, normals(rng, width*fan, gain/math.Sqrt(float64(fan))), normals(rng, width, gain/2))
		gain, fan = 3, width
	}
	return balanced(rng, net, 1)
}

func normals(rng *rand.Rand, n int, sigma float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = sigma * rng.NormFloat64()
	}
	return v
}

// balanced adds a random output whose bias is near minus its mean over the box,
// so that there is a boundary to study.
func balanced(rng *rand.Rand, net *graph.Graph, reach float64) Specimen {
	const samples = 64
	addOutput(net, normals(rng, net.Layers[len(net.Layers)-1].Width(), 1), 0)
	pass, x, sum := graph.NewPass(net), make([]float64, net.Inputs), 0.0
	for range samples {
		for j := range x {
			x[j] = reach * (2*rng.Float64() - 1)
		}
		sum += pass.Forward(net, x)[1]
	}
	// Rounding keeps the network the same under every kernel set.
	net.Output().Bias[1] = -math.Round(sum/samples*0x1p20) / 0x1p20
	return Specimen{net, interval.Within(reach)}
}
