package schedule

import (
	"math"
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/question"
)

// This file says which points of a trap are valid, and how far they are, without the product's
// regions and lattices. A feature is discrete, or held, or it slides. A site is a valid point
// that differs from x in discrete features alone.

// drawConstraints makes some features whole, categories, one-way or missing.
func (t *trap) drawConstraints() {
	o, n := &t.options, len(t.x)
	left := t.rng.Perm(n)
	take := func(count int) (taken []int) {
		count = min(count, len(left))
		taken, left = left[:count], left[count:]
		return taken
	}
	for choices := t.rng.IntN(3); choices > 0 && len(left) >= 2; choices-- {
		c := question.Choice{Columns: take(2 + t.rng.IntN(3)), Cost: pick(t.rng, 0, 1, t.decades(-2, 0), t.decades(-1, 0.5))}
		for _, j := range c.Columns {
			if t.x[j] = 0; o.Scale != nil {
				o.Scale[j] = 1
			}
		}
		t.x[pick(t.rng, c.Columns...)] = 1
		o.Choices = append(o.Choices, c)
	}
	for _, j := range left {
		switch t.rng.IntN(12) {
		case 0, 1:
			o.Increase = append(o.Increase, j)
		case 2, 3:
			o.Decrease = append(o.Decrease, j)
		case 4:
			t.missing = append(t.missing, j)
		}
	}
	o.Whole = take(t.rng.IntN(4))
	for _, j := range o.Whole {
		// With finer steps, a ball holds many whole numbers.
		fine := pick(t.rng, 1, 3, 10, t.decades(0, 2))
		t.x[j] = math.Round(fine * t.x[j])
		t.edit(outOf(graph.Input), func(w [][]float64) {
			for _, row := range w {
				row[j] /= fine
			}
		})
		if o.Scale != nil {
			o.Scale[j] *= fine
		}
	}
}

// row returns a point as the solver is given it, with its missing features unknown.
func (t *trap) row(p []float64) []float64 {
	p = slices.Clone(p)
	for _, j := range t.missing {
		p[j] = math.NaN()
	}
	return p
}

// problem prepares the trap as it stands.
func (t *trap) problem() *Problem {
	o := t.options
	if t.missing != nil {
		o.Fill = slices.Clone(t.x)
	}
	return New(t.net, o)
}

// scale is 0 for a feature that is held.
func (t *trap) scale(i int) float64 {
	switch {
	case slices.Contains(t.missing, i):
		return 0
	case t.options.Scale == nil:
		return 1
	}
	return t.options.Scale[i]
}

func (t *trap) inCategory(i int) bool {
	return slices.ContainsFunc(t.options.Choices, func(c question.Choice) bool { return slices.Contains(c.Columns, i) })
}

func (t *trap) discrete(i int) bool { return slices.Contains(t.options.Whole, i) || t.inCategory(i) }

// limits returns the values between which a feature may move.
func (t *trap) limits(i int) (lo, hi float64) {
	o := &t.options
	if lo, hi = math.Inf(-1), math.Inf(1); o.Lo != nil {
		lo, hi = o.Lo[i], o.Hi[i]
	}
	if t.scale(i) == 0 || slices.Contains(o.Increase, i) {
		lo = t.x[i]
	}
	if t.scale(i) == 0 || slices.Contains(o.Decrease, i) {
		hi = t.x[i]
	}
	return lo, hi
}

// distanceTo is +Inf unless p is valid.
func (t *trap) distanceTo(p []float64) *big.Float {
	total := precise.F(0)
	count := func(size *big.Float) {
		switch norm := t.options.Norm; {
		case norm == question.L2:
			total.Add(total, precise.Mul(size, size))
		case norm == question.L1:
			total.Add(total, size)
		case size.Cmp(total) > 0:
			total = size
		}
	}
	for i, x := range t.x {
		switch lo, hi := t.limits(i); {
		case p[i] == x:
		case !(lo <= p[i] && p[i] <= hi), t.discrete(i) && p[i] != math.Trunc(p[i]), t.inCategory(i) && p[i] != 1-x:
			return precise.F(math.Inf(1))
		case !t.inCategory(i):
			count(precise.Quo(precise.Abs(precise.Sub(precise.F(p[i]), precise.F(x))), precise.F(t.scale(i))))
		}
	}
	for _, c := range t.options.Choices {
		ones, kept := 0.0, 0.0
		for _, j := range c.Columns {
			ones, kept = ones+p[j], kept+p[j]*t.x[j]
		}
		if ones != 1 {
			return precise.F(math.Inf(1))
		}
		count(precise.F(c.Cost * (1 - kept)))
	}
	if t.options.Norm == question.L2 {
		return precise.Sqrt(total)
	}
	return total
}

// A site comes with the radius that it leaves to the features that slide.
type site struct {
	point []float64
	left  float64
	// hope is low if the goal may hold near the site.
	hope float64
}

// siteOf returns the site of a valid point.
func (t *trap) siteOf(p []float64, radius float64) site {
	p = slices.Clone(p)
	for i, x := range t.x {
		if t.slides(i) {
			p[i] = x
		}
	}
	size, _ := t.distanceTo(p).Float64()
	return site{point: p, left: t.spend(radius, size)}
}

// spend returns what is left of a radius after a change of that size, or −1 if it does not suffice.
func (t *trap) spend(radius, size float64) float64 {
	switch norm := t.options.Norm; {
	case !(size <= radius):
		return -1
	case size == 0 || norm == question.LInf:
		return radius
	case norm == question.L1:
		return radius - size
	}
	return radius * math.Sqrt((1-size/radius)*(1+size/radius))
}

// sites enumerates those within a radius, x first. Where a whole feature has too many values,
// it takes the nearest, the farthest and some between.
func (t *trap) sites(radius float64) []site {
	const enough = 300
	all := []site{{point: t.x, left: radius}}
	for _, c := range t.options.Choices {
		own := c.Columns[slices.IndexFunc(c.Columns, func(j int) bool { return t.x[j] == 1 })]
		for _, s := range all {
			for _, j := range c.Columns {
				lo, _ := t.limits(own)
				if _, hi := t.limits(j); j != own && lo <= 0 && hi >= 1 && c.Cost <= s.left {
					p := slices.Clone(s.point)
					p[own], p[j] = 0, 1
					all = append(all, site{point: p, left: t.spend(s.left, c.Cost)})
				}
			}
		}
	}
	for k, j := range t.options.Whole {
		each := min(max(3, int(math.Pow(enough/float64(len(all)), 1/float64(len(t.options.Whole)-k))/2)), 30)
		lo, hi := t.limits(j)
		for _, s := range all {
			for sign, room := range []float64{t.x[j] - lo, hi - t.x[j]} {
				for _, by := range t.wholeNumbers(min(room, s.left*t.scale(j), 1e15), each) {
					p := slices.Clone(s.point)
					p[j] += float64(2*sign-1) * by
					if left := t.spend(s.left, math.Abs(p[j]-t.x[j])/t.scale(j)); left >= 0 && lo <= p[j] && p[j] <= hi {
						all = append(all, site{point: p, left: left})
					}
				}
			}
		}
	}
	return all
}

// wholeNumbers returns those from 1 to last, or that many of them.
func (t *trap) wholeNumbers(last float64, most int) (some []float64) {
	for k := 1.0; k <= min(last, float64(most)); k++ {
		some = append(some, k)
	}
	if last >= float64(most+1) {
		for i := 1; i < most; i++ {
			some[i] = math.Floor(math.Pow(last, t.rng.Float64()))
		}
		some[most-1] = math.Floor(last)
	}
	return some
}

// stepTo returns the scaled step to p in the features that slide, or 0 if p is nil.
func (t *trap) stepTo(p []float64) []float64 {
	v := make([]float64, len(t.x))
	for i := range p {
		if t.slides(i) {
			v[i] = (p[i] - t.x[i]) / t.scale(i)
		}
	}
	return v
}

func (t *trap) slides(i int) bool { return t.scale(i) != 0 && !t.discrete(i) }

// length counts the features of v that slide.
func (t *trap) length(v []float64) float64 {
	free := slices.Clone(v)
	for i := range free {
		if !t.slides(i) {
			free[i] = 0
		}
	}
	return t.options.Norm.Length(free)
}

// slide returns the point that far along v from a site, moved into the limits and never
// rounded away from x.
func (t *trap) slide(from, v []float64, radius float64) []float64 {
	p, length := slices.Clone(from), t.length(v)
	for i, x := range t.x {
		move := v[i] / length * radius * t.scale(i)
		if !t.slides(i) || !(math.Abs(move) < 1e300) {
			continue
		}
		if p[i] = x + move; math.Abs(p[i]-x) > math.Abs(move) {
			p[i] = math.Nextafter(p[i], x)
		}
		lo, hi := t.limits(i)
		p[i] = min(max(p[i], lo), hi)
	}
	return p
}

// pointAt returns a valid point within the radius: any site, and then along v as far as is left.
func (t *trap) pointAt(v []float64, radius float64) []float64 {
	s := pick(t.rng, t.sites(radius)...)
	return t.slide(s.point, v, s.left)
}
