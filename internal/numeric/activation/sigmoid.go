package activation

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/pfaffian"
)

// Sigmoid is the logistic function s(z) = 1/(1+e⁻ᶻ).
var Sigmoid = register(&definition{
	name:     "sigmoid",
	branches: []formula{sigmoid},
	sharp:    2,
	left:     vanishing,
	right:    limit{one, zero},
	eval: func(h, d, z []float64) {
		kernel.Sigmoid(h, z)
		for i := range d {
			d[i] = h[i] * (1 - h[i])
		}
	},
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{Links: []pfaffian.Link{sigmoidLink()}, Value: pfaffian.Poly{term(1, 0, 1)}}
	},
}, "sig")

// sigmoidLink is s as the first function of a chain.
func sigmoidLink() pfaffian.Link { return link("sigmoid(z)", term(1, 0, 1), term(-1, 0, 2)) }

// sigmoid reaches order 8.
func sigmoid(order int, z interval.I) interval.I {
	if order == 0 {
		return interval.Sigmoid(z)
	}
	w := sigmoidSlope(z)
	switch {
	case order == 1:
		return w
	case order%2 == 1:
		return w.Mul(sigmoidRatio(order, w, one))
	}
	return w.Mul(sigmoidRatio(order, w, interval.Tanh(z.Scale(-0.5))))
}

// sigmoidSlope encloses s' = e/(1+e)², which increases with e = exp(−|z|).
func sigmoidSlope(z interval.I) interval.I {
	e := interval.Exp(z.Abs().Neg())
	lo, hi := e.Lo/((1+e.Lo)*(1+e.Lo)), e.Hi/((1+e.Hi)*(1+e.Hi))
	// Four roundings each. Exp keeps hi far above underflow; a lo near it is dropped.
	const slack = 0x1p-50
	if lo < kernel.Tiny {
		lo = 0
	}
	return interval.I{Lo: lo * (1 - slack), Hi: min(hi*(1+slack), 0.25)}
}

var sigmoidRatios = [...][]float64{
	1: {1}, 2: {1}, 3: {1, -6}, 4: {1, -12}, 5: {1, -30, 120}, 6: {1, -60, 360},
	7: {1, -126, 1680, -5040}, 8: {1, -252, 5040, -20160},
}

// sigmoidRatio encloses s^(order)/s', given w = s' and t = 1 − 2s.
func sigmoidRatio(order int, w, t interval.I) interval.I {
	ratio := horner(w, sigmoidRatios[order]...)
	if order%2 == 0 {
		return ratio.Mul(t)
	}
	return ratio
}
