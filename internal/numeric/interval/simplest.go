package interval

import "math"

// Simplest returns a fraction with a small denominator in or near a: the first
// convergent of its middle that lies there. The caller must check it.
func (a I) Simplest() (top, bottom float64) {
	if a.Contains(0) {
		return 0, 1
	}
	rest := a.Mid()
	top, bottom = 1, 0
	for lastTop, lastBottom := 0.0, 1.0; ; {
		whole := math.Floor(rest)
		top, lastTop = whole*top+lastTop, top
		bottom, lastBottom = whole*bottom+lastBottom, bottom
		if a.Contains(top/bottom) || rest == whole || !(bottom < 1e12) {
			return top, bottom
		}
		rest = 1 / (rest - whole)
	}
}
