package zeroset

import (
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// An inequality is a condition or a face of the box. Its gradient is enclosed over
// a region, and its value over the equations' zeros there.
type inequality struct {
	value       interval.I
	grad        [maxDim]interval.I
	face, inner bool
	stuck       bool // a smaller region would not show its sign
}

// inequalities lists them over the region of the jets, whose zeros all lie in within.
func (c *charter) inequalities(region, within subdivide.Box, jets []subdivide.Jet) []inequality {
	list, prepared := make([]inequality, 0, 2*maxDim), false
	add := func(q inequality, jet *subdivide.Jet) {
		if q.grad = jet.Grad; q.active() && !q.fails() {
			if !prepared {
				c.reducer.set(region, jets[:c.Equations])
				prepared = true
			}
			reduced := []subdivide.Jet{c.reducer.reduce(*jet)}
			q.value = q.value.Meet(reduced[0].Value)
			q.stuck = q.active() && hopeless(region, reduced)
		}
		list = append(list, q)
	}
	for _, conditions := range c.Cases {
		for _, condition := range conditions {
			add(inequality{value: jets[condition.Output].Value, inner: condition.Inner}, &jets[condition.Output])
		}
	}
	for a, side := range c.box.X[:region.N] {
		for _, face := range [2]struct{ at, sign float64 }{{side.Lo, 1}, {side.Hi, -1}} {
			jet := subdivide.Jet{At: interval.Point(region.Centre()[a]).Shift(-face.at).Scale(face.sign), Value: interval.Whole(), Smooth: true}
			jet.Slope[a], jet.Grad[a] = interval.Point(face.sign), interval.Point(face.sign)
			add(inequality{value: within.X[a].Shift(-face.at).Scale(face.sign), face: true}, &jet)
		}
	}
	return list
}

// inequalitiesAt lists them at the zero in p.
func (c *charter) inequalitiesAt(p subdivide.Box) []inequality {
	c.enc.Enclose([]subdivide.Box{p}, c.jets)
	return c.inequalities(p, p, c.jets)
}

func (q inequality) active() bool { return !(q.value.Lo > 0) }
func (q inequality) fails() bool  { return q.value.Hi < 0 }
