// Package testnet builds networks for tests, and evaluates them independently.
package testnet

import (
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/internal/activation"
	"github.com/tubular/tubular/internal/network"
)

// Layer returns a dense layer that reads the layer from. The last layer of a
// network has a nil act.
func Layer(from int, act activation.Func, weights [][]float64, bias ...float64) network.Layer {
	var val []float64
	for _, row := range weights {
		val = append(val, row...)
	}
	w := network.Dense(len(weights), len(weights[0]), val, nil)
	return network.Layer{Terms: []network.Term{{From: from, W: w}}, Bias: bias, Act: act}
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
func Random(rng *rand.Rand, act activation.Func, gain float64, sizes ...int) *network.Network {
	n := &network.Network{Inputs: sizes[0]}
	for l, width := range sizes[1:] {
		n.Layers = append(n.Layers, network.Layer{
			Terms: []network.Term{randomTerm(rng, l-1, width, sizes[l], gain)},
			Bias:  Normal(rng, width, 0.3*gain),
			Act:   act,
		})
	}
	n.Output().Act = nil
	return n
}

// AddSkips gives each layer, with even odds, a term from each source that it
// does not read yet.
func AddSkips(rng *rand.Rand, n *network.Network, gain float64) {
	for l := range n.Layers {
		layer := &n.Layers[l]
		for from := network.Input; from < l-1; from++ {
			cols := n.Inputs
			if from != network.Input {
				cols = n.Layers[from].Width()
			}
			if rng.IntN(2) == 0 {
				layer.Terms = append(layer.Terms, randomTerm(rng, from, layer.Width(), cols, gain))
			}
		}
	}
}

func randomTerm(rng *rand.Rand, from, rows, cols int, gain float64) network.Term {
	val := Normal(rng, rows*cols, gain/math.Sqrt(float64(cols)))
	return network.Term{From: from, W: network.Dense(rows, cols, val, nil)}
}
