package attack

import (
	"math"

	"github.com/tubular/tubular/internal/check"
)

// A step is stretched by at least the first share, and by at most the second.
const firstPush, lastPush = 1e-8, 4

// Offer puts a step to the ledger as a witness, and reports whether the ledger took it. The
// step may end on the boundary: it is stretched until the crossing is clear of rounding.
func Offer(l *check.Ledger, step []float64) bool {
	x, held := make([]float64, l.Frame.Net.Inputs), l.Witness().Distance
	lastMargin, last := math.NaN(), 0.0
	for push := firstPush; push <= lastPush; {
		l.Around().Place(l.Frame, x, step, 1+push)
		margin := l.Try(x)
		if margin <= 0 {
			return l.Witness().Distance < held
		}
		next := 8 * push
		if secant := push - margin*(push-last)/(margin-lastMargin); secant > push {
			next = min(max(1.25*secant, 2*push), 1000*push)
		}
		lastMargin, last, push = margin, push, next
	}
	return false
}
