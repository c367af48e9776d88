package activation

import (
	"math"
)

// ReLU is max(z, 0).
var ReLU = register(ramp{name: "relu", hi: math.Inf(1)})
