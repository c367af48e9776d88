package slopes

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
)

const (
	// tableError is roughly how far the slopes that a curve's table gives are off.
	tableError = 1e-4
	// A tangent this little above the curve is taken to lie under it.
	slopeNoise = 1e-13
)

// envelope returns the slope and the value of the curve's convex envelope over p at the point m,
// where σ and σ' are h and d. At the midpoint, this line leaves the least area.
func envelope(c *relax.Curve, p *relax.Span, m, h, d float64) (slope, value float64) {
	f, d := c.Sign*h-slopeNoise*(1+math.Abs(h)), c.Sign*d
	if f+d*(p.Lo-m) <= c.Sign*p.HLo && f+d*(p.Hi-m) <= c.Sign*p.HHi {
		if !c.Kinked || c.Ramp {
			return d, f
		}
		// A tangent can pass under both ends, and still over a kink's neighbourhood.
		if z, low := c.Lowest(p, d); f+d*(z-m)-low <= tableError*(p.Hi-p.Lo) {
			return d, f
		}
	}
	return bridge(c, p, m)
}

// rampSlopes gives the slopes of envelope for both sides of a ramp, whose slopes at the midpoints
// are d. Across the kink, the concave side takes the chord.
func rampSlopes(dst []float64, over []relax.Span, d []float64) {
	for k := range over {
		p, below, above := &over[k], d[k], d[k]
		if p.DLo != p.DHi && p.Lo < p.Hi {
			if chord := (p.HHi - p.HLo) / (p.Hi - p.Lo); p.DLo < p.DHi {
				above = chord
			} else {
				below = chord
			}
		}
		dst[k], dst[len(over)+k] = below, -above
	}
}

// bridge is envelope where a straight part of it
// passes over m. It lowers a chord until nothing lies under it.
func bridge(c *relax.Curve, p *relax.Span, m float64) (s, value float64) {
	left, right := p.Lo, p.Hi
	fLeft, fRight := c.Sign*p.HLo, c.Sign*p.HHi
	enough := 0.0
	for range 6 {
		s = (fRight - fLeft) / (right - left)
		z, f := c.Lowest(p, s)
		depth := fLeft + s*(z-left) - f
		if !(depth > enough) || z == left || z == right {
			break
		}
		if z < m || z == p.Lo {
			left, fLeft = z, f
		} else {
			right, fRight = z, f
		}
		// Convergence is quadratic, so a small step is the last that matters.
		if depth < 16*enough {
			s = (fRight - fLeft) / (right - left)
			break
		}
		enough = max(enough, depth/64)
	}
	return s, fLeft + s*(m-left)
}
