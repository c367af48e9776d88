package expr

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Domain is an open convex set on which formulas are studied. The zero Domain
// is the whole space.
type Domain struct {
	// Box has a side for each coordinate. Its ends may be infinite, and are left
	// out, except that a side of one point holds that coordinate fixed.
	Box []interval.I
	// Ball narrows a finite box to the ellipsoid inscribed in it.
	Ball bool
}

func (d Domain) whole() bool {
	return !slices.ContainsFunc(d.Box, func(side interval.I) bool { return side != interval.Whole() })
}

// name is what a message calls the domain.
func (d Domain) name() string {
	switch {
	case d.whole():
		return "on the whole space"
	case d.Ball:
		return "on the ball"
	case slices.ContainsFunc(d.Box, func(side interval.I) bool { return math.IsInf(side.Mag(), 0) }):
		return "on the domain"
	}
	return "on the box"
}

func (d Domain) span(variable int) span {
	if d.Box == nil {
		return wholeLine
	}
	if side := d.Box[variable]; side.Lo < side.Hi {
		return between(side.Lo, side.Hi)
	}
	return closed(d.Box[variable])
}

// Point maps any vector into the domain. The origin goes to its centre.
func (d Domain) Point(v []float64) []float64 {
	x := slices.Clone(v)
	for i, side := range d.Box {
		share := v[i] / (1 + math.Abs(v[i]))
		if d.Ball {
			share /= math.Sqrt(float64(len(d.Box)))
		}
		switch size := 1 + math.Abs(side.Mid()); {
		case side == interval.Whole():
		case math.IsInf(side.Hi, 1):
			x[i] = side.Lo + size*(1+share)/(1-share)
		case math.IsInf(side.Lo, -1):
			x[i] = side.Hi - size*(1+share)/(1-share)
		default:
			x[i] = side.Mid() + share*(side.Hi/2-side.Lo/2)
		}
	}
	return x
}

// A place says where a closed box lies with respect to a domain.
type place uint8

const (
	interior place = iota
	border         // in the closure, with points in the domain
	outside        // at least in part, or not proved otherwise
)

func (d Domain) place(box []interval.I) place {
	where := interior
	for i, side := range d.Box {
		switch x := box[i]; {
		case side.Lo == side.Hi && x == side:
		case !(side.Lo <= x.Lo && x.Hi <= side.Hi && side.Lo < x.Hi && x.Lo < side.Hi):
			return outside
		case x.Lo == side.Lo || x.Hi == side.Hi:
			where = border
		}
	}
	if d.Ball && !(d.squaredRadius(box).Hi < 1) {
		return outside
	}
	return where
}

// squaredRadius encloses the quadratic form that is 1 on the ellipsoid.
func (d Domain) squaredRadius(box []interval.I) (sum interval.I) {
	for i, side := range d.Box {
		if side.Lo < side.Hi {
			offset := box[i].Scale(2).Shift(-side.Lo).Shift(-side.Hi)
			sum = sum.Add(offset.Div(interval.Point(side.Hi).Shift(-side.Lo)).Sqr())
		}
	}
	return sum
}

// signAllowance limits the bisection that proves the signs in one formula, in
// steps evaluated. It is spent in about a second.
const signAllowance = 3_000_000

// signedSpan returns the span of n, narrowed to one sign if that can be proved.
func (p *parser) signedSpan(n *node) span {
	if n.span.signed() {
		return n.span
	}
	r, form := &p.forms.ring, p.forms.expand(n)
	if least := r.quadraticMinimum(form); least != nil {
		n.span = n.span.meet(span{below(least, false), wholeLine.hi})
	} else if least := r.quadraticMinimum(r.negate(form)); least != nil {
		n.span = n.span.meet(span{wholeLine.lo, below(least, false).negate()})
	}
	if !n.span.signed() && !p.domain.whole() {
		n.span = n.span.meet(p.bisect(n))
	}
	return n.span
}

// bisect returns a span of one sign that holds n on the domain, or the whole line.
func (p *parser) bisect(n *node) span {
	e := p.compiled(n)
	ev, slopes := e.NewEvaluator(), make([]interval.I, e.dim)
	all := interval.I{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for stack := [][]interval.I{slices.Clone(p.domain.Box)}; len(stack) > 0; {
		box := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if p.domain.Ball && p.domain.squaredRadius(box).Lo >= 1 {
			continue
		}
		p.steps += 2*len(e.tape) + len(box)
		if value := ev.meanValue(slopes, box); !value.Contains(0) {
			if all = all.Hull(value); all.Contains(0) {
				return wholeLine
			}
			continue
		}
		axis := widestSide(box, slopes)
		side, upper := box[axis], slices.Clone(box)
		cut := side.Mid()
		if p.steps > signAllowance || !(side.Lo < cut && cut < side.Hi) {
			return wholeLine
		}
		box[axis].Hi, upper[axis].Lo = cut, cut
		stack = append(stack, box, upper)
	}
	if all.Empty() {
		return wholeLine
	}
	return closed(all)
}

// meanValue meets the natural enclosure with the mean-value form, and sets slopes.
func (ev *Evaluator) meanValue(slopes, box []interval.I) interval.I {
	natural := ev.EncloseGradient(slopes, box)
	for i := range ev.point {
		ev.point[i] = interval.Point(box[i].Mid())
	}
	centred := ev.Enclose(ev.point)
	for i, slope := range slopes {
		centred = add(centred, mul(slope, box[i].Sub(ev.point[i])))
	}
	return natural.Meet(centred)
}

// widestSide returns the longest side along which the function may change.
func widestSide(box, slopes []interval.I) (axis int) {
	longest := 0.0
	for i, slope := range slopes {
		if width := box[i].Width(); slope != zero && width > longest {
			axis, longest = i, width
		}
	}
	return axis
}
