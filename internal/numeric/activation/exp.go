package activation

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/pfaffian"
)

// Exp is eᶻ.
var Exp = register(&definition{
	name:     "exp",
	branches: []formula{func(_ int, z interval.I) interval.I { return interval.Exp(z) }},
	sharp:    MaxOrder + 1,
	left:     vanishing,
	right:    limit{huge, huge},
	eval: func(h, d, z []float64) {
		kernel.Exp(h, z)
		copy(d, h)
	},
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{
			Links: []pfaffian.Link{link("exp(z)", term(1, 0, 1))},
			Value: pfaffian.Poly{term(1, 0, 1)},
		}
	},
})
