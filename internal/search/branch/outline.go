package branch

import "github.com/tubular/tubular/internal/search/slopes"

// Between two lines of an outline, the point of contact is taken to move evenly
// with the slope. That is exact for piecewise linear activations.

// lineWith returns the line of the envelope whose slope is nearest to s.
func lineWith(o *slopes.Outline, s float64) (slope, floor float64) {
	a := &o.Lines[0]
	if !(s > a.Slope) {
		return a.Slope, a.Floor
	}
	for i := 1; i < o.N; i++ {
		b := &o.Lines[i]
		if s < b.Slope {
			share := (s - a.Slope) / (b.Slope - a.Slope)
			return s, a.Floor + share*(b.Floor-a.Floor) + (1-share)*(s-a.Slope)*(b.At-a.At)/2
		}
		a = b
	}
	return a.Slope, a.Floor
}

// slopeAt returns the envelope's slope at z.
func slopeAt(o *slopes.Outline, z float64) float64 {
	slope, _ := proximal(o, 0, 1, z)
	return slope
}

// proximal finds the coefficient ν = weight·slope + push of a unit for which
// ν + eta·z is the target, where z is the point of contact. The push is zero
// unless z is an end of the range.
func proximal(o *slopes.Outline, weight, eta, target float64) (slope, push float64) {
	a := &o.Lines[0]
	short := target - weight*a.Slope - eta*a.At
	if !(short > 0) {
		return a.Slope, short
	}
	for i := 1; i < o.N; i++ {
		b := &o.Lines[i]
		next := target - weight*b.Slope - eta*b.At
		if next <= 0 {
			return a.Slope + short/(short-next)*(b.Slope-a.Slope), 0
		}
		a, short = b, next
	}
	return a.Slope, short
}
