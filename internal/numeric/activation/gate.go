package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// gate is z·s(u), with s the sigmoid and u = α·z + β·z³.
type gate struct {
	alpha, beta interval.I
	// The derivative of order k is the sum of s^(j)(u)·weight[k][j](z) over j,
	// each weight a polynomial with its lowest coefficient first.
	weight [MaxOrder + 2][MaxOrder + 2][gateTerms]interval.I
}

const gateTerms = 2*(MaxOrder+1) + 2

// saturated is the argument beyond which Eval takes a gate as fully open or shut.
const saturated = 60

func newGate(alpha, beta interval.I) *gate {
	g := &gate{alpha: alpha, beta: beta}
	g.weight[0][0][1] = one
	for k := range MaxOrder + 1 {
		for j := range k + 1 {
			same, next := &g.weight[k+1][j], &g.weight[k+1][j+1]
			for m, c := range g.weight[k][j][:gateTerms-2] {
				if m > 0 {
					same[m-1] = same[m-1].Add(c.Scale(float64(m)))
				}
				next[m] = next[m].Add(c.Mul(alpha))
				next[m+2] = next[m+2].Add(c.Mul(beta).Scale(3))
			}
		}
	}
	return g
}

func (g *gate) formula(order int, z interval.I) interval.I {
	u := z.Sqr().Mul(g.beta).Add(g.alpha).Mul(z)
	if order == 0 {
		return z.Mul(interval.Sigmoid(u))
	}
	w, t := sigmoidSlope(u), interval.Tanh(u.Scale(-0.5))
	var coeff [gateTerms]interval.I
	for j := 1; j <= order; j++ {
		ratio := sigmoidRatio(j, w, t)
		for m, c := range &g.weight[order][j] {
			if c != zero {
				coeff[m] = coeff[m].Add(c.Mul(ratio))
			}
		}
	}
	sum := zero
	for m := 2*order + 1; m >= 0; m-- {
		sum = sum.Mul(z).Add(coeff[m])
	}
	if order == 1 { // the only later order with a term in s itself
		return sum.Mul(w).Add(interval.Sigmoid(u))
	}
	return sum.Mul(w)
}

// evalGate returns the Eval of a gate with α >= 1/2 and β >= 0, each given to
// within one rounding.
func evalGate(alpha, beta float64) func(h, d, z []float64) {
	return func(h, d, z []float64) {
		for i, x := range z {
			h[i] = -math.Abs(x * (alpha + beta*x*x))
		}
		kernel.Exp(h, h)
		for i, x := range z {
			e, cubic := h[i], beta*x*x
			if math.Abs(x*(alpha+cubic)) > saturated {
				e, cubic = 0, 0
			}
			r := 1 / (1 + e)
			s := r * bySign(x, e, 1)
			h[i] = x * s
			if d != nil {
				d[i] = s + e*r*r*x*(alpha+3*cubic)
			}
		}
	}
}

// bySign returns neg if x has its sign bit set, and else pos. It has no branch
// to mispredict.
func bySign(x, neg, pos float64) float64 {
	mask := uint64(int64(math.Float64bits(x)) >> 63)
	return math.Float64frombits(math.Float64bits(neg)&mask | math.Float64bits(pos)&^mask)
}
