package slopes

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// A Descent finds where linear functions of the step are least over a region, as if whole
// numbers and categories could be mixed.
type Descent struct {
	valid, region question.Region
	support       relax.Support
	coords        []int32
}

// Reset sets the region, for steps with that many coordinates.
func (d *Descent) Reset(region question.Region, inputs int) {
	d.valid, d.region = region, region.Collapsed()
	d.support.Set(region, inputs)
	if len(d.coords) != inputs {
		d.coords = graph.Count(0, inputs)
	}
}

// Step sets v to roughly the step of the region at which a·v + ½·pull·|v|² is
// least, where |v| is Euclidean. The sum norm takes no pull.
func (d *Descent) Step(v, a []float64, pull float64) {
	region := d.region
	collapsed, _, _ := d.support.Collapse(a, d.coords)
	switch {
	case region.Norm != question.L2:
	case region.Lo == nil:
		pull = max(pull, graph.Norm(a)/region.Radius)
	default:
		pull = max(pull, d.support.Level(collapsed, d.coords))
	}
	if region.Norm == question.L1 {
		d.stepInSum(v, collapsed)
	} else {
		give := 1 / max(pull, 1e-300)
		for j, x := range collapsed {
			lo, hi := region.Side(j)
			v[j] = min(max(-x*give, lo), hi)
		}
	}
	for _, s := range d.valid.Switches() {
		gain, best := d.valid.Gain(&s, a)
		share := v[s.Own] / s.Cost
		if s.Cost == 0 {
			if share = 0; gain > 0 || !d.valid.MayStay(&s) {
				share = 1
			}
		}
		if v[s.Own] = 0; best >= 0 {
			v[s.Own], v[best] = -share, share
		}
	}
}

func (d *Descent) stepInSum(v, a []float64) {
	level, left, last := graph.MaxAbs(a), d.region.Radius, -1
	if d.region.Lo != nil {
		level = d.support.SumLevel(a, d.coords)
	}
	for j, x := range a {
		lo, hi := d.region.Side(j)
		if v[j] = min(max(0, lo), hi); math.Abs(x) > level {
			v[j] = min(max(-x*math.MaxFloat64, lo), hi)
		} else if math.Abs(x) == level && x != 0 && (lo < v[j] && x > 0 || hi > v[j] && x < 0) {
			last = j
		}
		left -= math.Abs(v[j])
	}
	if last >= 0 && left > 0 {
		lo, hi := d.region.Side(last)
		v[last] = min(max(v[last]-math.Copysign(left, a[last]), lo), hi)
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
