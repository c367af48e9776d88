package activation

import (
	"math"
)

// LeakyReLU returns the function that is z for z > 0 and slope·z otherwise.
// The slope may be any finite number.
func LeakyReLU(slope float64) Func {
	if slope == 0 {
		return ReLU
	}
	return ramp{name: "leaky-relu", hi: math.Inf(1), leak: slope}
}
