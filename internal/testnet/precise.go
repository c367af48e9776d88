package testnet

import (
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/precise"
)

// Scores are summed with enough bits to span the floats, or a huge term that two
// classes share would swallow the small one that tells them apart.
const scorePrec = 4096

// PreciseScores evaluates n at x in 320-bit arithmetic, with the stored weights.
// It returns nil where a score is not defined. As a NaN would, a unit without
// a value spoils all that reads it, and nothing else.
func PreciseScores(n *graph.Graph, x []float64) []*big.Float {
	values := map[int][]*big.Float{}
	for _, v := range x {
		values[graph.Input] = append(values[graph.Input], precise.F(v))
	}
	for l, layer := range n.Layers {
		for k, bias := range layer.Bias {
			z := precise.F(bias)
			if l == len(n.Layers)-1 {
				z.SetPrec(scorePrec)
			}
			if z = addTerms(z, layer.Terms, k, values); z != nil && layer.Act != nil {
				z = precise.Activation(layer.Act.Name(), layer.Act.Params())(z)
			}
			values[l] = append(values[l], z)
		}
		if layer.Op != nil {
			join(&layer, values[l])
		}
	}
	if scores := values[len(n.Layers)-1]; !slices.Contains(scores, nil) {
		return scores
	}
	return nil
}

// addTerms adds to z what unit k reads. It returns nil if any of that is nil.
func addTerms(z *big.Float, terms []graph.Term, k int, values map[int][]*big.Float) *big.Float {
	product, weight := precise.F(0), precise.F(0)
	for _, t := range terms {
		source, row := values[t.From], t.W.Row(k)
		for p, j := range row.Cols {
			if source[j] == nil {
				return nil
			}
			z.Add(z, product.Mul(weight.SetFloat64(row.Val[p]), source[j]))
		}
	}
	return z
}

// join replaces the first values of a layer's units by its outputs.
func join(layer *graph.Layer, z []*big.Float) {
	_, product := layer.Op.(graph.Product)
	for i := layer.Outputs(); i < len(z); i++ {
		switch h := &z[i%layer.Outputs()]; {
		case *h == nil || z[i] == nil:
			*h = nil
		case product:
			(*h).Mul(*h, z[i])
		case z[i].Cmp(*h) > 0:
			(*h).Set(z[i])
		}
	}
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
