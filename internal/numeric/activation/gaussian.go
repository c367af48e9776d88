package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/pfaffian"
)

// Gaussian is exp(−z²).
var Gaussian = register(&definition{
	name:     "gaussian",
	branches: []formula{gaussian},
	sharp:    1,
	left:     vanishing,
	right:    vanishing,
	eval:     evalGaussian,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{link("exp(-z^2)", term(-2, 1, 1))},
			Value: pfaffian.Poly{term(1, 0, 1)},
		}
	},
})

func gaussian(order int, z interval.I) interval.I {
	return interval.Exp(z.Sqr().Neg()).Mul(hermite(order, z.Scale(-2), 2))
}

// hermite encloses the polynomial with p₀ = 1 and pₖ₊₁ = x·pₖ − c·k·pₖ₋₁. At
// x = −c·z it is the n-th derivative of exp(−c·z²/2), divided by that function.
func hermite(n int, x interval.I, c int) interval.I {
	if n == 0 {
		return one
	}
	sqr, sum, coeff := x.Sqr(), one, 1
	for j := 1; 2*j <= n; j++ {
		coeff = -coeff * c * (n - 2*j + 2) * (n - 2*j + 1) / (2 * j)
		sum = sum.Mul(sqr).Shift(float64(coeff))
	}
	if n%2 == 1 {
		return sum.Mul(x)
	}
	return sum
}

func evalGaussian(h, d, z []float64) {
	for i, x := range z {
		h[i] = -x * x
	}
	kernel.Exp(h, h)
	for i := range d {
		d[i] = 0
		if math.Abs(z[i]) < 30 { // further out, z would magnify Exp's absolute error
			d[i] = -2 * z[i] * h[i]
		}
	}
}
