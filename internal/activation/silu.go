package activation

import (
	"github.com/tubular/tubular/pfaffian"
)

// SiLU is z·sigmoid(z).
var SiLU = register(&definition{
	name:     "silu",
	branches: []formula{newGate(one, zero).formula},
	left:     vanishing,
	right:    identity,
	eval:     evalGate(1, 0),
	chain: func() pfaffian.Chain {
		return pfaffian.Chain{Links: []pfaffian.Link{sigmoidLink()}, Value: pfaffian.Poly{term(1, 1, 1)}}
	},
}, "swish")
