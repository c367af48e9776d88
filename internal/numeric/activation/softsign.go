package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// Softsign is z/(1+|z|).
var Softsign = register(&definition{
	name:     "softsign",
	kinks:    []float64{0},
	branches: []formula{softsign(-1), softsign(1)},
	left:     limit{one.Neg(), zero},
	right:    limit{one, zero},
	eval: func(h, d, z []float64) {
		for i, x := range z {
			r := 1 / (1 + math.Abs(x))
			h[i] = x * r
			if d != nil {
				d[i] = r * r
			}
		}
	},
})

// softsign returns the branch on which z has the given sign.
func softsign(sign float64) formula {
	return func(order int, z interval.I) interval.I {
		r := z.Abs().Shift(1).Inv()
		if order == 0 {
			return z.Mul(r).Meet(one.Sub(r).Scale(sign))
		}
		coeff := 1.0
		for k := 2; k <= order; k++ {
			coeff *= -sign * float64(k)
		}
		return r.Pow(order + 1).Scale(coeff)
	}
}
