package subdivide

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A ball holds the numbers within rad of mid; one that is not finite holds all.
// Its operations round to nearest. A sum of products, each with a padded factor
// and at most 24 roundings deep, is still an enclosure: docs/proofs/geometry.md.
type ball struct{ mid, rad float64 }

const (
	// surplus is the relative padding, 32 unit roundoffs.
	surplus = 0x1p-48
	// floor is the absolute padding. Its cube is still a normal number.
	floor = 0x1p-300
)

func (a ball) pad(rel float64) ball {
	return ball{a.mid, a.rad + (rel*(math.Abs(a.mid)+a.rad) + floor)}
}

func (a ball) mag() float64 { return math.Abs(a.mid) + a.rad }

func (a ball) add(b ball) ball { return ball{a.mid + b.mid, a.rad + b.rad} }

func (a ball) mul(b ball) ball {
	return ball{a.mid * b.mid, math.Abs(a.mid)*b.rad + a.rad*b.mag()}
}

// narrower returns the better of two enclosures of one quantity.
func narrower(a, b ball) ball {
	if b.rad < a.rad || math.IsNaN(a.rad) {
		return b
	}
	return a
}

// between returns a padded ball that holds [lo, hi].
func between(lo, hi float64) ball { return ball{lo/2 + hi/2, hi/2 - lo/2}.pad(2 * surplus) }

// interval returns the ends of a padded ball.
func (a ball) interval() interval.I {
	if !(a.mag() <= math.MaxFloat64) {
		return interval.Whole()
	}
	return interval.I{Lo: a.mid - a.rad, Hi: a.mid + a.rad}
}
