package testnet

import (
	"math/big"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/precise"
)

// Scores are summed with enough bits to span the floats, or a huge term that two
// classes share would swallow the small one that tells them apart.
const scorePrec = 4096

// PreciseScores evaluates n at x in 320-bit arithmetic, with the stored weights.
func PreciseScores(n *graph.Graph, x []float64) []*big.Float {
	values := map[int][]*big.Float{}
	for _, v := range x {
		values[graph.Input] = append(values[graph.Input], precise.F(v))
	}
	product, weight := precise.F(0), precise.F(0)
	for l, layer := range n.Layers {
		for k, bias := range layer.Bias {
			z := precise.F(bias)
			if layer.Act == nil {
				z.SetPrec(scorePrec)
			}
			for _, t := range layer.Terms {
				source := values[t.From]
				for p, end := t.W.Span(k); p < end; p++ {
					z.Add(z, product.Mul(weight.SetFloat64(t.W.Val[p]), source[t.W.Column(p)]))
				}
			}
			if layer.Act != nil {
				z = precise.Activation(layer.Act.Name(), layer.Act.Params())(z)
			}
			values[l] = append(values[l], z)
		}
	}
	return values[len(n.Layers)-1]
}

// PreciseClass returns the class of x in 320-bit arithmetic, the first among equals.
func PreciseClass(n *graph.Graph, x []float64) int {
	scores, best := PreciseScores(n, x), 0
	for c, s := range scores {
		if s.Cmp(scores[best]) > 0 {
			best = c
		}
	}
	return best
}
