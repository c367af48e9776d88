package activation

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Softplus is ln(1+eᶻ).
var Softplus = register(&definition{
	name:     "softplus",
	branches: []formula{softplus},
	left:     vanishing,
	right:    identity,
	eval:     (&taylor{formula: softplus, density: 32, reach: 34, right: line{0, 1}}).eval,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{sigmoidLink(), softplusLink()},
			Value: pfaffian.Poly{term(1, 0, 0, 1)},
		}
	},
})

// softplusLink is softplus in a chain that starts with the sigmoid.
func softplusLink() pfaffian.Link { return link("softplus(z)", term(1, 0, 1)) }

func softplus(order int, z interval.I) interval.I {
	if order > 0 {
		return sigmoid(order-1, z)
	}
	positive := interval.I{Lo: max(z.Lo, 0), Hi: max(z.Hi, 0)}
	return positive.Add(interval.Log1p(interval.Exp(z.Abs().Neg())))
}
