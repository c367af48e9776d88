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
	x0, _ := l.Centre()
	x, held := make([]float64, len(x0)), l.Witness().Distance
	lastMargin, last := math.NaN(), 0.0
	for push := firstPush; push <= lastPush; {
		place(l.Problem, x, x0, step, 1+push)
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

// Place returns the point of the domain nearest to a step from the ledger's centre.
func Place(l *check.Ledger, step []float64) []float64 {
	x0, _ := l.Centre()
	x := make([]float64, len(x0))
	place(l.Problem, x, x0, step, 1)
	return x
}

// place sets x to the point of the domain nearest to stretch·step from x0.
// Frozen features keep their values.
func place(p *check.Problem, x, x0, step []float64, stretch float64) {
	copy(x, x0)
	for i, j := range p.Frame.Free {
		if x[j] += p.Frame.Scale[i] * (stretch * step[i]); p.Space.Lo != nil {
			x[j] = min(max(x[j], p.Space.Lo[j]), p.Space.Hi[j])
		}
	}
}
