package activation

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// SiLU is z·sigmoid(z).
var SiLU = register(&definition{
	name:     "silu",
	branches: []formula{silu},
	left:     vanishing,
	right:    identity,
	eval:     (&taylor{formula: silu, density: 32, reach: 38, right: line{0, 1}}).eval,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{Links: []pfaffian.Link{sigmoidLink()}, Value: pfaffian.Poly{term(1, 1, 1)}}
	},
}, "swish")

// silu uses Leibniz's rule. Taking out the factor s' shows the sign on the tails.
func silu(order int, z interval.I) interval.I {
	if order == 0 {
		return z.Mul(interval.Sigmoid(z))
	}
	w := sigmoidSlope(z)
	if order == 1 {
		return z.Mul(w).Add(interval.Sigmoid(z))
	}
	t := interval.Tanh(z.Scale(-0.5))
	return w.Mul(z.Mul(sigmoidRatio(order, w, t)).Add(sigmoidRatio(order-1, w, t).Scale(float64(order))))
}
