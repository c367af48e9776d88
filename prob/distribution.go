package prob

import (
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/structure"
	"github.com/tubular/tubular/result"
)

// A Distribution is a centre and a random step from it. Exactly one of Ball,
// Gauss and Box must be set. The step is in the units of the [dataset.Metric], and leaves
// frozen features alone.
type Distribution struct {
	// Ball is the radius of a ball in which the step is uniform.
	Ball float64 `json:"ball,omitempty"`
	// Gauss is the standard deviation of each coordinate of a normal step.
	Gauss float64 `json:"gauss,omitempty"`
	// Box holds the ranges in which the step's coordinates are uniform.
	Box result.Box `json:"box,omitempty"`
	// Center is in the units of the input. Nil is the origin.
	Center []float64 `json:"center,omitempty"`
}

func checkSize(what string, x float64) error {
	switch {
	case !(x > 0):
		return message.BadOption("%s must be positive, but is %g", what, x)
	case x < request.LeastSize || x > request.MostSize:
		return message.BadOption("%s must be from %g to %g, but is %g", what, request.LeastSize, request.MostSize, x)
	}
	return nil
}

// resolve checks a distribution of n coordinates, and fits its box to them.
func (d *Distribution) resolve(n int) error {
	if d.Center != nil && len(d.Center) != n {
		return fmt.Errorf("the centre has %d coordinates, but the subject takes %d", len(d.Center), n)
	}
	if i := slices.IndexFunc(d.Center, func(x float64) bool { return !result.Limit(x).Finite() }); i >= 0 {
		return fmt.Errorf("coordinate %d of the centre is %g, not a finite number", i, d.Center[i])
	}
	ball, gauss, box := d.Ball != 0, d.Gauss != 0, d.Box != nil
	switch {
	case ball && gauss || box && (ball || gauss):
		return message.BadOption("give one distribution, not two: `Ball`, `Gauss` or `Box`")
	case ball:
		return checkSize("the radius of the ball", d.Ball)
	case gauss:
		return checkSize("the standard deviation", d.Gauss)
	case !box:
		return message.BadOption("give a distribution: `Ball` RADIUS, `Gauss` SIGMA or `Box` LO:HI")
	}
	if _, err := request.FitBox(d.Box, n); err != nil {
		return err
	}
	for _, r := range d.Box {
		if err := checkSize(fmt.Sprintf("the width of the box's range %g:%g", r.Lo, r.Hi), r.Hi-r.Lo); err != nil {
			return err
		}
	}
	return nil
}

func (d *Distribution) center(n int) []float64 {
	if d.Center == nil {
		return make([]float64, n)
	}
	return d.Center
}

func (d *Distribution) side(j int) result.Range { return d.Box[j%len(d.Box)] }

// unit returns the scale of feature j, once the metric is resolved.
func (o *Sampling) unit(j int) float64 {
	if o.Scale == nil {
		return 1
	}
	return o.Scale[j]
}

// free lists the features that move.
func (o *Sampling) free(n int) (list []int) {
	for j := range n {
		if o.unit(j) != 0 {
			list = append(list, j)
		}
	}
	return list
}

// problem restates resolved options in steps from the centre. If whole is set,
// no direction of the step is left out.
func (o *Sampling) problem(s subject, levels []float64, whole bool) *measure.Problem {
	d, free := &o.Distribution, o.free(s.Inputs())
	p := &measure.Problem{Levels: levels, Seed: o.Seed, Effort: workFactors[o.Effort]}
	p.Space = measure.Space{Shape: measure.Ball, N: len(free), Size: d.Ball}
	switch m := s.Subject.(type) {
	case *model.Model:
		p.Subject, p.Space.K = measure.NewModel(model.Graph(m), o.Scale, !whole && d.Box == nil).At(d.center(s.Inputs()))
		p.Flip = true
	case *model.Formula:
		var seen []int
		p.Subject, seen = measure.NewFormulas(s.set.Equations, d.center(s.Inputs()), o.Scale, !whole)
		unseen := slices.DeleteFunc(free, func(j int) bool { _, found := slices.BinarySearch(seen, j); return found })
		p.Space.K, free = len(seen), slices.Concat(seen, unseen)
	}
	if d.Gauss != 0 {
		p.Space.Shape, p.Space.Size = measure.Gauss, d.Gauss
	}
	if d.Box != nil {
		p.Space.Shape = measure.Box
		for _, j := range free {
			p.Space.Lo, p.Space.Hi = append(p.Space.Lo, d.side(j).Lo), append(p.Space.Hi, d.side(j).Hi)
		}
	}
	return p
}

// theorems returns what the bounds need to know of the subject.
func (o *Sampling) theorems(s subject) *structure.Summary {
	var summary *structure.Summary
	switch m := s.Subject.(type) {
	case *model.Model:
		summary = structure.OfNetwork(model.Graph(m), model.Source(m).Lattice)
	case *model.Formula:
		summary = structure.OfSet(s.set)
	}
	return summary.Restrict(o.Scale, o.Distribution.center(s.Inputs()))
}

// sides returns the widths of the box's free ranges, rounded down.
func (o *Sampling) sides(n int) (widths []float64) {
	for _, j := range o.free(n) {
		r := o.Distribution.side(j)
		widths = append(widths, interval.Down(r.Hi-r.Lo))
	}
	return widths
}
