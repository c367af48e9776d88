package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// GELU is z·Φ(z), where Φ is the standard normal distribution function.
var GELU = register(&definition{
	name:     "gelu",
	branches: []formula{gelu},
	left:     vanishing,
	right:    identity,
	eval:     (&taylor{formula: gelu, density: 32, reach: 9, right: line{0, 1}}).eval,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{
				link("exp(-z^2/2)/sqrt(2*pi)", term(-1, 1, 1)),
				link("(1+erf(z/sqrt(2)))/2", term(1, 0, 1)),
			},
			Value: pfaffian.Poly{term(1, 1, 0, 1)},
		}
	},
})

func gelu(order int, z interval.I) interval.I {
	switch order {
	case 0:
		return z.Mul(normalCDF(z))
	case 1:
		return normalCDF(z).Add(z.Mul(normalDensity(z)))
	case 2:
		return normalDensity(z).Mul(horner(z.Sqr(), 2, -1))
	case MaxOrder + 1: // as one polynomial, which shows its sign on the tails
		return normalDensity(z).Mul(z).Mul(horner(z.Sqr(), 18, -11, 1))
	}
	// The second derivative is φ − φ″.
	return normalDensity(z).Mul(hermite(order-2, z.Neg(), 1).Sub(hermite(order, z.Neg(), 1)))
}

func normalCDF(z interval.I) interval.I {
	return interval.Erfc(z.Mul(interval.Rounded(-1 / math.Sqrt2))).Scale(0.5)
}

func normalDensity(z interval.I) interval.I {
	return interval.Exp(z.Sqr().Scale(-0.5)).Mul(interval.Rounded(1 / (math.Sqrt2 * math.SqrtPi)))
}
