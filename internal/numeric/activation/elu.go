package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// ELU returns the function that is z for z > 0 and alpha·(eᶻ − 1) otherwise.
func ELU(alpha float64) Func {
	negative := func(order int, z interval.I) interval.I {
		if order > 0 {
			return interval.Exp(z).Scale(alpha)
		}
		t := interval.Tanh(z.Scale(0.5)) // eᶻ − 1 = 2t/(1−t) does not cancel near 0
		return t.Add(t).Div(one.Sub(t)).Scale(alpha)
	}
	f := &definition{
		name:     "elu",
		params:   []float64{alpha},
		kinks:    []float64{0},
		branches: []formula{negative, polynomial(zero, one)},
		left:     limit{interval.Point(-alpha), zero},
		right:    identity,
	}
	if math.Abs(alpha) <= 8 { // a larger one would magnify Exp's error beyond Tol
		f.eval = func(h, d, z []float64) {
			kernel.Exp(h, z)
			for i := range d {
				d[i] = bySign(z[i], alpha*h[i], 1)
			}
			for i, x := range z {
				h[i] = bySign(x, alpha*(h[i]-1), x)
			}
		}
	}
	return intern(f)
}
