package activation

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/pfaffian"
)

// Tanh is the hyperbolic tangent.
var Tanh = register(&definition{
	name:     "tanh",
	branches: []formula{tanh},
	sharp:    2,
	left:     limit{one.Neg(), zero},
	right:    limit{one, zero},
	eval: func(h, d, z []float64) {
		kernel.Tanh(h, z)
		for i := range d {
			d[i] = 1 - h[i]*h[i]
		}
	},
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{link("tanh(z)", term(1), term(-1, 0, 2))},
			Value: pfaffian.Poly{term(1, 0, 1)},
		}
	},
})

// tanh uses tanh z = 2·sigmoid(2z) − 1.
func tanh(order int, z interval.I) interval.I {
	if order == 0 {
		return interval.Tanh(z)
	}
	return sigmoid(order, z.Add(z)).Scale(float64(int(2) << order))
}
