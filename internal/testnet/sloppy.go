package testnet

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// Sloppy is an activation whose values and slopes err by nearly all that its
// contract allows, towards Side, which is 1 or −1. Real ones are far more accurate,
// and so would hide a proof that ignored their error.
type Sloppy struct {
	activation.Func
	Side float64
}

// Eval implements [activation.Func].
func (s Sloppy) Eval(h, d, z []float64) {
	s.Func.Eval(h, d, z)
	for _, values := range [][]float64{h, d} {
		for i, v := range values {
			values[i] += s.Side * 0.8 * activation.Tol * (1 + math.Abs(v))
		}
	}
}
