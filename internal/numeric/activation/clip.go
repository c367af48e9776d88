package activation

import (
	"math"
)

// Clip returns min(max(z, lo), hi), where lo may be −Inf and hi +Inf. If lo > hi
// that is the constant hi.
func Clip(lo, hi float64) Func {
	if lo == 0 && math.IsInf(hi, 1) {
		return ReLU
	}
	return ramp{name: "clip", lo: min(lo, hi), hi: hi}
}
