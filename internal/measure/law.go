package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// A law is the distribution of the position along a path: the length of a
// normal vector of 2a coordinates, divided by that of another of 2b if b > 0.
// A signed law gives it a random sign.
type law struct {
	a, b   float64
	signed bool
	grid   []float64 // increasing quantiles, far into both tails
}

// gridScores are the normal scores of a grid's nodes on each side of the median.
// They avoid the median itself, where symmetric subjects have their boundary.
var gridScores = []float64{0.2371, 0.7, 1.2, 1.7, 2.3, 2.9, 3.6, 4.3, 5.1, 5.9, 6.8, 7.7, 8.7, 10, 11.5, 13, 15, 17, 20, 23, 26, 30}

func newLaw(top, bottom int, signed bool) *law {
	l := &law{a: float64(top) / 2, b: float64(bottom) / 2, signed: signed}
	const least, most = 1e-14, 1e8
	for _, z := range gridScores {
		p := normalBelow(-z)
		high := logBisect(least, most, func(t float64) bool { return l.above(t) < p })
		low := -high
		if !signed {
			low = logBisect(least, most, func(t float64) bool { return l.below(t) > p })
		}
		l.grid = append(l.grid, low, high)
	}
	slices.Sort(l.grid)
	l.grid = slices.Compact(l.grid)
	return l
}

// logBisect returns about the least t from lo to hi at which past holds.
func logBisect(lo, hi float64, past func(float64) bool) float64 {
	for range 24 {
		if mid := math.Sqrt(lo * hi); past(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}

// above returns the probability of exceeding t.
func (l *law) above(t float64) float64 {
	var p float64
	switch {
	case l.b > 0:
		p = mathext.RegIncBeta(l.b, l.a, 1/(1+t*t))
	case l.a == 0.5:
		p = math.Erfc(math.Abs(t) / math.Sqrt2)
	default:
		p = mathext.GammaIncRegComp(l.a, t*t/2)
	}
	switch {
	case !l.signed:
		return p
	case t < 0:
		return 1 - p/2
	}
	return p / 2
}

// below returns the probability of staying under t, without subtracting from 1.
func (l *law) below(t float64) float64 {
	switch {
	case l.signed:
		return l.above(-t)
	case l.b > 0:
		return mathext.RegIncBeta(l.a, l.b, t*t/(1+t*t))
	}
	return mathext.GammaIncReg(l.a, t*t/2)
}

func (l *law) density(t float64) float64 {
	log := -logGamma(l.a)
	if l.a != 0.5 {
		log += (2*l.a - 1) * math.Log(t)
	}
	if l.b > 0 {
		log += logGamma(l.a+l.b) - logGamma(l.b) - (l.a+l.b)*math.Log1p(t*t)
	} else {
		log -= t*t/2 + l.a*math.Ln2
	}
	if l.signed {
		return math.Exp(log)
	}
	return 2 * math.Exp(log)
}

// mass returns the probability from lo to hi, which lie in one cell of the grid.
func (l *law) mass(lo, hi float64) float64 {
	middle := len(l.grid) / 2
	switch {
	case hi-lo <= 1e-5*max(math.Abs(lo), min(l.grid[middle], l.grid[middle]-l.grid[middle-1])):
		return (hi - lo) * l.density((lo+hi)/2) // a difference would cancel
	case lo >= l.grid[middle]:
		return l.above(lo) - l.above(hi)
	}
	return l.below(hi) - l.below(lo)
}
