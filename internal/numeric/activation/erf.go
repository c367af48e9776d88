package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Erf is the error function.
var Erf = register(&definition{
	name:     "erf",
	branches: []formula{erf},
	sharp:    2,
	left:     limit{one.Neg(), zero},
	right:    limit{one, zero},
	eval:     (&taylor{formula: erf, density: 64, reach: 6, left: line{-1, 0}, right: line{1, 0}}).eval,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{link("2*exp(-z^2)/sqrt(pi)", term(-2, 1, 1)), link("erf(z)", term(1, 0, 1))},
			Value: pfaffian.Poly{term(1, 0, 0, 1)},
		}
	},
})

func erf(order int, z interval.I) interval.I {
	if order == 0 {
		return interval.Erf(z)
	}
	return gaussian(order-1, z).Mul(interval.Rounded(2 / math.SqrtPi))
}
