// Package testnet builds networks for tests, and evaluates them independently.
package testnet

import (
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
)

// Layer returns a dense layer that reads the layer from. The last layer of a
// network has a nil act.
func Layer(from int, act activation.Func, weights [][]float64, bias ...float64) graph.Layer {
	var val []float64
	for _, row := range weights {
		val = append(val, row...)
	}
	w := graph.Dense(len(weights), len(weights[0]), val, nil)
	return graph.Layer{Terms: []graph.Term{{From: from, W: w}}, Bias: bias, Act: act}
}

// Normal returns n normal values of standard deviation sigma.
func Normal(rng *rand.Rand, n int, sigma float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = sigma * rng.NormFloat64()
	}
	return v
}

// Random returns a chain of dense layers. The sizes run from the inputs to the
// classes. A gain of 1 gives ordinary weights, and 10 saturates most units.
func Random(rng *rand.Rand, act activation.Func, gain float64, sizes ...int) *graph.Graph {
	n := &graph.Graph{Inputs: sizes[0]}
	for l, width := range sizes[1:] {
		n.Layers = append(n.Layers, graph.Layer{
			Terms: []graph.Term{randomTerm(rng, l-1, width, sizes[l], gain)},
			Bias:  Normal(rng, width, 0.3*gain),
			Act:   act,
		})
	}
	n.Output().Act = nil
	return n
}

// AddSkips gives each layer, with even odds, a term from each source that it
// does not read yet.
func AddSkips(rng *rand.Rand, n *graph.Graph, gain float64) {
	for l := range n.Layers {
		layer := &n.Layers[l]
		for from := graph.Input; from < l-1; from++ {
			cols := n.Inputs
			if from != graph.Input {
				cols = n.Layers[from].Outputs()
			}
			if rng.IntN(2) == 0 {
				layer.Terms = append(layer.Terms, randomTerm(rng, from, layer.Width(), cols, gain))
			}
		}
	}
}

func randomTerm(rng *rand.Rand, from, rows, cols int, gain float64) graph.Term {
	val := Normal(rng, rows*cols, gain/math.Sqrt(float64(cols)))
	return graph.Term{From: from, W: graph.Dense(rows, cols, val, nil)}
}

// AddJoins turns each hidden layer, with even odds, into a product or a maximum
// with as many outputs as before.
func AddJoins(rng *rand.Rand, n *graph.Graph) {
	for l := range n.Hidden() {
		layer := &n.Layers[l]
		if rng.IntN(2) == 0 {
			continue
		}
		layer.Act, layer.Dev, layer.BiasRad = nil, 0, nil
		layer.Op = []graph.Op{graph.Product{}, graph.Maximum(2), graph.Maximum(4)}[rng.IntN(3)]
		width := layer.Width() * layer.Op.Arity()
		layer.Bias = Normal(rng, width, 0.5)
		for i, t := range layer.Terms {
			layer.Terms[i] = randomTerm(rng, t.From, width, t.W.Cols, 1)
		}
	}
}

// Norm returns the maximum norm, or else the Euclidean.
func Norm(maximum bool) question.Norm {
	if maximum {
		return question.LInf
	}
	return question.L2
}
