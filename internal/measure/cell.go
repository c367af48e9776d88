package measure

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// maxDirections is the most directions over which a probability is subdivided.
const maxDirections = 3

// roundoff exceeds the relative rounding of the few operations behind a distance.
const roundoff = 0x1p-46

// A point has 0 for the coordinates that it does not use.
type point = [maxDirections]float64

// A cell is a closed box. Its unused sides are [0, 0].
type cell struct{ lo, hi point }

func (c *cell) centre() (m point) {
	for i := range m {
		m[i] = c.lo[i]/2 + c.hi[i]/2
	}
	return m
}

func (c *cell) side(i int) interval.I { return interval.I{Lo: c.lo[i], Hi: c.hi[i]} }

// cellOf returns the cell with the given sides.
func cellOf(sides []interval.I) (c cell) {
	for i, side := range sides {
		c.lo[i], c.hi[i] = side.Lo, side.Hi
	}
	return c
}

// box returns the first k sides.
func (c *cell) box(k int) subdivide.Box {
	box := subdivide.Box{N: k}
	for i := range k {
		box.X[i] = c.side(i)
	}
	return box
}

// halfDiagonal is for steering only.
func (c *cell) halfDiagonal() float64 {
	x, y, z := c.hi[0]-c.lo[0], c.hi[1]-c.lo[1], c.hi[2]-c.lo[2]
	return math.Sqrt(x*x+y*y+z*z) / 2
}

// split halves the longest side. It fails if that is as short as floats allow.
func (c *cell) split() (halves [2]cell, ok bool) {
	axis := 0
	for i := range c.lo {
		if c.hi[i]-c.lo[i] > (c.hi[axis]-c.lo[axis])*1.001 {
			axis = i
		}
	}
	cut := c.lo[axis]/2 + c.hi[axis]/2
	halves = [2]cell{*c, *c}
	halves[0].hi[axis], halves[1].lo[axis] = cut, cut
	return halves, c.hi[axis]-cut > 0x1p-48*math.Abs(cut)+0x1p-300
}

func (c *cell) holds(o *cell) bool {
	for i := range c.lo {
		if !(c.lo[i] <= o.lo[i] && o.hi[i] <= c.hi[i]) {
			return false
		}
	}
	return true
}

// clamp returns the point of the cell that is nearest to p.
func (c *cell) clamp(p *point) (nearest point) {
	for i, x := range p {
		nearest[i] = min(max(x, c.lo[i]), c.hi[i])
	}
	return nearest
}

// grown returns the cell with its first k sides moved out by margin.
func (c cell) grown(k int, margin float64) cell {
	for i := range k {
		c.lo[i], c.hi[i] = interval.Down(c.lo[i]-margin), interval.Up(c.hi[i]+margin)
	}
	return c
}

// squaredRange returns the least and the greatest squared distance from p to
// the cell, each within a few roundings, or underflow.
func (c *cell) squaredRange(p *point) (near, far float64) {
	for i := range p {
		below, above := p[i]-c.lo[i], c.hi[i]-p[i]
		if below > above {
			below, above = above, below
		}
		far += above * above
		if below < 0 {
			near += below * below
		}
	}
	return near, far
}

// gapTo returns a lower bound on the distance between two cells.
func (c *cell) gapTo(o *cell) float64 {
	sum := 0.0
	for i := range c.lo {
		if d := o.lo[i] - c.hi[i]; d > 0 {
			sum += d * d
		} else if d := c.lo[i] - o.hi[i]; d > 0 {
			sum += d * d
		}
	}
	return rootDown(sum)
}

// rootUp and rootDown bound the root of a sum of squares computed in floats.
func rootUp(square float64) float64 { return math.Sqrt(square)*(1+roundoff) + 0x1p-500 }
func rootDown(square float64) float64 {
	return math.Sqrt(min(square, 0x1p1000))*(1-roundoff) - 0x1p-500
}
