package slopes

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// A Descent finds where linear functions of the step are least over a region.
type Descent struct {
	region  question.Region
	support relax.Support
	coords  []int32
}

// Reset sets the region, for steps with that many coordinates.
func (d *Descent) Reset(region question.Region, inputs int) {
	d.region = region
	d.support.Set(region, inputs)
	if len(d.coords) != inputs {
		d.coords = graph.Count(0, inputs)
	}
}

// Step sets v to roughly the step of the region at which a·v + ½·pull·|v|² is
// least, where |v| is Euclidean.
func (d *Descent) Step(v, a []float64, pull float64) {
	region := d.region
	switch {
	case region.Norm == question.LInf:
	case region.Lo == nil:
		pull = max(pull, graph.Norm(a)/region.Radius)
	default:
		pull = max(pull, d.support.Level(a, d.coords))
	}
	give := 1 / max(pull, 1e-300)
	for j, x := range a {
		lo, hi := region.Side(j)
		v[j] = min(max(-x*give, lo), hi)
	}
}

// Drop returns about how far a·v falls over the region.
func (d *Descent) Drop(a []float64) float64 {
	boxed, slope := d.support.Split(a, d.coords)
	return boxed + slope*d.region.Radius
}

// Held sets held to the part of a that the box holds back, where a·v is least in a
// Euclidean ball with a box.
func (d *Descent) Held(held, a []float64) {
	level := d.support.Level(a, d.coords)
	for j, x := range a {
		held[j] = 0
		if excess := math.Abs(x) - level*d.support.Room(j, x); excess > 0 {
			held[j] = math.Copysign(excess, x)
		}
	}
}
