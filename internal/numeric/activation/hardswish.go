package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// HardSwish is z·clip(z/6 + 1/2, 0, 1).
var HardSwish = register(&definition{
	name:  "hardswish",
	kinks: []float64{-3, 3},
	branches: []formula{
		polynomial(),
		polynomial(zero, interval.Point(0.5), interval.Rounded(1.0/6)),
		polynomial(zero, one),
	},
	left:  vanishing,
	right: identity,
	eval: func(h, d, z []float64) {
		for i, x := range z {
			value, slope := x*(x+3)*(1.0/6), x*(1.0/3)+0.5
			if math.Abs(x) > 3 {
				value, slope = bySign(x, 0, x), bySign(x, 0, 1)
			}
			h[i] = value
			if d != nil {
				d[i] = slope
			}
		}
	},
})
