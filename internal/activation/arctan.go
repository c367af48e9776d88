package activation

import (
	"github.com/tubular/tubular/internal/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Arctan is the inverse tangent.
var Arctan = register(&definition{
	name:     "arctan",
	branches: []formula{arctan},
	sharp:    2,
	left:     limit{interval.Pi.Scale(-0.5), zero},
	right:    limit{interval.Pi.Scale(0.5), zero},
	eval: func(h, d, z []float64) {
		for i, x := range z {
			h[i] = centre(interval.Atan(interval.Point(x)))
		}
		for i := range d {
			d[i] = 1 / (1 + z[i]*z[i])
		}
	},
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{link("1/(1+z^2)", term(-2, 1, 2)), link("arctan(z)", term(1, 0, 1))},
			Value: pfaffian.Poly{term(1, 0, 0, 1)},
		}
	},
}, "atan")

// The k-th derivative is arctanTop[k](z²)/(1+z²)^k, times z if k is even.
var arctanTop = [...][]float64{1: {1}, 2: {-2}, 3: {-2, 6}, 4: {24, -24}, 5: {24, -240, 120}}

func arctan(order int, z interval.I) interval.I {
	if order == 0 {
		return interval.Atan(z)
	}
	sqr := z.Sqr()
	y := horner(sqr, arctanTop[order]...).Mul(sqr.Shift(1).Inv().Pow(order))
	if order%2 == 0 {
		return y.Mul(z)
	}
	return y
}
