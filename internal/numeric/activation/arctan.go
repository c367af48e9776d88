package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Arctan is the inverse tangent.
var Arctan = register(&definition{
	name:     "arctan",
	branches: []formula{arctan},
	sharp:    2,
	left:     limit{interval.Pi.Scale(-0.5), zero},
	right:    limit{interval.Pi.Scale(0.5), zero},
	eval:     evalArctan,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{link("1/(1+z^2)", term(-2, 1, 2)), link("arctan(z)", term(1, 0, 1))},
			Value: pfaffian.Poly{term(1, 0, 0, 1)},
		}
	},
}, "atan")

// The k-th derivative is arctanTop[k](z²)/(1+z²)^k, times z if k is even.
var arctanTop = [...][]float64{
	1: {1}, 2: {-2}, 3: {-2, 6}, 4: {24, -24}, 5: {24, -240, 120}, 6: {-720, 2400, -720},
	7: {-720, 15120, -25200, 5040}, 8: {40320, -282240, 282240, -40320},
}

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

// arctanTable is asked for [−1, 1] only, so it needs no asymptotes.
var arctanTable = &taylor{formula: arctan, density: 128, reach: 2}

// evalArctan uses arctan z = ±π/2 + arctan(−1/z) for |z| > 1.
func evalArctan(h, d, z []float64) {
	for i, x := range z {
		h[i] = bySign(1-math.Abs(x), -1/x, x)
	}
	arctanTable.eval(h, nil, h)
	for i, x := range z {
		h[i] += bySign(1-math.Abs(x), math.Copysign(math.Pi/2, x), 0)
	}
	for i := range d {
		d[i] = 1 / (1 + z[i]*z[i])
	}
}
