package screen

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

// Every bound must hold of one output at the corners and inside its box, and must nearly be met.
func TestNodesBoundTheirChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for _, layer := range []graph.Layer{{Op: graph.Product{}}, {Op: graph.Maximum(2)}, {Op: graph.Maximum(3)}, {Act: activation.Square}, {Act: activation.ReLU}} {
		n, units := newNode(&layer), 1
		if layer.Op != nil {
			units = layer.Op.Arity()
		}
		var most [3]float64 // the largest share of each bound that is used
		for range 3000 {
			z, reach, moved := testnet.Normal(rng, units, 2), make([]float64, units), make([]float64, units)
			h, after, d, weights := make([]float64, units), make([]float64, units), make([]float64, units), make([]float64, units)
			for k := range z {
				reach[k] = 3 * rng.Float64()
				moved[k] = reach[k] * min(max(rng.NormFloat64(), -1), 1)
			}
			remainders := make([][2]remainder, units)
			layer.Eval(h, d, z)
			n.expand(weights, remainders, z, d, reach)
			layer.Eval(after, nil, floats.AddTo(make([]float64, units), z, moved))
			change, length := after[0]-h[0], floats.Norm(moved, 2)
			rest, square, allowed := change-floats.Dot(d, moved), 1e-12, 1e-12
			for k, x := range moved {
				side := remainders[k][1-math.Float64bits(rest)>>63]
				square, allowed = square+weights[k]*x*x, allowed+side.quad*x*x+side.flat
			}
			slope := n.lipschitz(z, length, floats.Norm(z, 2)+length)
			most = [3]float64{max(most[0], change*change/square), max(most[1], math.Abs(rest)/allowed), max(most[2], math.Abs(change)/(slope*length+1e-12))}
		}
		if floats.Max(most[:]) > 1+1e-9 || floats.Min(most[:]) < 0.4 {
			t.Errorf("%+v uses the shares %v of its bounds", layer, most)
		}
	}
}
