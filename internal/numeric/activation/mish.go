package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/pfaffian"
)

// Mish is z·tanh(softplus(z)).
var Mish = register(&definition{
	name:     "mish",
	branches: []formula{mish},
	left:     vanishing,
	right:    identity,
	eval:     evalMish,
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{
				sigmoidLink(), softplusLink(), link("tanh(softplus(z))", term(1, 0, 1), term(-1, 0, 1, 0, 2)),
			},
			Value: pfaffian.Poly{term(1, 1, 0, 0, 1)},
		}
	},
})

// With s = sigmoid(z) and c = 1−s, the gate g = tanh(softplus(z)) is
// s(1+c)/(1+c²), and its k-th derivative is s·c²·mishGate[k](c)/(1+c²)^(k+1).
var mishGate = [...][]float64{
	1: {4},
	2: {-8, 12, 8, -4},
	3: {16, -60, -16, 120, -32, -12},
	4: {-32, 228, -80, -1060, 1088, 268, -400, 20},
	5: {64, -780, 976, 6720, -14736, 840, 13936, -6240, -1136, 420},
}

func mish(order int, z interval.I) interval.I {
	s, c := interval.Sigmoid(z), interval.Sigmoid(z.Neg())
	den := c.Sqr().Shift(1)
	g := s.Mul(c.Shift(1)).Div(den)
	if order == 0 {
		return z.Mul(g)
	}
	factor := s.Mul(c.Sqr()).Div(den.Pow(order + 1))
	sum := z.Mul(horner(c, mishGate[order]...))
	if order == 1 {
		return factor.Mul(sum).Add(g)
	}
	return factor.Mul(sum.Add(horner(c, mishGate[order-1]...).Mul(den).Scale(float64(order))))
}

// evalMish writes the gate as a ratio of positive polynomials in e = exp(−|z|).
func evalMish(h, d, z []float64) {
	for i, x := range z {
		h[i] = -math.Abs(x)
	}
	kernel.Exp(h, h)
	for i, x := range z {
		e := h[i]
		if math.Abs(x) > saturated {
			e = 0
		}
		a, b := bySign(x, e, 1), bySign(x, 1, e) // eᶻ = a/b
		top := a * (a + 2*b)
		r := 1 / (top + 2*b*b)
		h[i] = x * (top * r)
		if d != nil {
			d[i] = top*r + 4*e*b*(1+e)*r*r*x
		}
	}
}
