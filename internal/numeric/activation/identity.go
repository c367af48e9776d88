package activation

import "math"

// Identity is z. A layer that has it shares a linear result among its readers.
var Identity Func = ramp{name: "identity", lo: math.Inf(-1), hi: math.Inf(1)}
