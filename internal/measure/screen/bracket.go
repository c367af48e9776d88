package screen

import "math"

// A Bracket is what is proved of one sample: Lower ≤ Δ ≤ Upper for its distance
// Δ to the boundary, and its class, which is -1 if unknown.
type Bracket struct {
	Class        int
	Lower, Upper float64
}

// radiusSlack covers the rounding of a radius that was computed from a norm.
const radiusSlack = 0x1p-32

// NoBracket returns the bracket that says nothing.
func NoBracket() Bracket { return Bracket{Class: -1, Upper: math.Inf(1)} }

// Within reports whether Δ ≤ r is proved, and Δ < r too unless Δ is 0.
func (b Bracket) Within(r float64) bool { return b.Upper <= r*(1-radiusSlack) }

// Beyond reports whether Δ > r is proved.
func (b Bracket) Beyond(r float64) bool {
	return b.Lower > r*(1+radiusSlack) || r == 0 && b.Class >= 0
}

// Open reports whether the bracket leaves r unsettled.
func (b Bracket) Open(r float64) bool { return !b.Within(r) && !b.Beyond(r) }

// LargestOpen returns the largest unsettled radius below limit, or -1.
func (b Bracket) LargestOpen(radii []float64, limit float64) float64 {
	best := -1.0
	for _, r := range radii {
		if r < limit && r > best && b.Open(r) {
			best = r
		}
	}
	return best
}

// Outer returns a value of Lower that settles r.
func Outer(r float64) float64 { return r * (1 + 4*radiusSlack) }

// Inner returns a value of Upper that settles r.
func Inner(r float64) float64 { return r * (1 - 4*radiusSlack) }
