package activation

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A profile cuts the line into spans on which one derivative is monotone, with
// thin spans around its turning points. Its range over any interval then follows
// from the ends (docs/proofs/activations.md, "Profiles").

const (
	// far starts spans of their own for the tails, whose stored ranges rescue
	// formulas that multiply an underflow by an overflow.
	far = 64
	// maxCuts bounds the work on one profile. What is left stays unknown.
	maxCuts = 1 << 14
)

type trend int

const (
	unknown trend = iota
	rising
	falling
	flat
)

func trendOf(slope interval.I) trend {
	switch {
	case slope == zero:
		return flat
	case slope.Lo >= 0:
		return rising
	case slope.Hi <= 0:
		return falling
	}
	return unknown
}

// span is a stretch of one branch.
type span struct {
	interval.I
	formula         formula
	trend           trend
	atLo, atHi, all interval.I // the derivative at each end, and over the span
}

// rangeOver encloses a derivative over z from its profile, leaving kinks out.
func rangeOver(profile []span, order int, z interval.I) interval.I {
	sum := interval.I{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for i := range profile {
		s := &profile[i]
		if s.Lo > z.Hi {
			break
		}
		if s.Hi >= z.Lo {
			sum = sum.Hull(s.over(order, z.Meet(s.I)))
		}
	}
	if sum.Empty() {
		return interval.Whole()
	}
	return sum
}

// over encloses the derivative over a part z of the span.
func (s *span) over(order int, z interval.I) interval.I {
	if z == s.I {
		return s.all
	}
	if s.trend == unknown || z.Lo == z.Hi {
		return s.all.Meet(s.formula(order, z))
	}
	lo, hi := s.atLo, s.atHi
	if z.Lo != s.Lo {
		lo = s.formula(order, interval.Point(z.Lo))
	}
	if z.Hi != s.Hi {
		hi = s.formula(order, interval.Point(z.Hi))
	}
	return s.all.Meet(lo.Hull(hi))
}

// buildProfiles works down from the top order, so that each profile can read
// signs from the sharp ranges of the one above.
func (f *definition) buildProfiles() {
	ends := slices.Concat([]float64{math.Inf(-1)}, f.kinks, []float64{math.Inf(1)})
	for i, branch := range f.branches {
		var above []span
		for order := MaxOrder; order >= 0; order-- {
			p := profiler{f: f, formula: branch, order: order, above: above}
			p.cut(interval.I{Lo: ends[i], Hi: ends[i+1]})
			above = p.finish()
			f.profiles[order] = append(f.profiles[order], above...)
		}
	}
}

// profiler builds the profile of one derivative of one branch.
type profiler struct {
	f       *definition
	formula formula
	order   int
	above   []span // the profile of the next derivative; nil at the top
	spans   []span
	cuts    int
}

func (p *profiler) slope(z interval.I) interval.I {
	if p.above == nil {
		return p.formula(p.order+1, z)
	}
	return rangeOver(p.above, p.order+1, z)
}

// cut bisects z until the trend of each part is known, or the part is thin.
func (p *profiler) cut(z interval.I) {
	t := trendOf(p.slope(z))
	if at, ok := p.cutPoint(z); ok && t == unknown {
		p.cuts++
		p.cut(interval.I{Lo: z.Lo, Hi: at})
		p.cut(interval.I{Lo: at, Hi: z.Hi})
		return
	}
	if last := len(p.spans) - 1; last >= 0 && p.spans[last].trend == t {
		p.spans[last].Hi = z.Hi
		return
	}
	p.spans = append(p.spans, span{I: z, formula: p.formula, trend: t})
}

func (p *profiler) cutPoint(z interval.I) (float64, bool) {
	thin := 0x1p-40
	if p.above == nil {
		thin = 0x1p-14 // the bare formula makes each halving dear
	}
	at := z.Mid()
	switch at { // an end only if z is a tail
	case z.Lo:
		at = 2*at + 1
	case z.Hi:
		at = 2*at - 1
	}
	return at, z.Width() > thin && math.Abs(at) <= far && p.cuts < maxCuts
}

// finish separates the far tails and fills in the values.
func (p *profiler) finish() []span {
	var done []span
	for _, s := range p.spans {
		s.all = interval.Whole()
		p.measure(&s)
		for _, at := range []float64{-far, far} {
			if s.Lo < at && at < s.Hi {
				head := s
				head.Hi, s.Lo = at, at
				p.measure(&head)
				done = append(done, head)
			}
		}
		p.measure(&s)
		done = append(done, s)
	}
	return done
}

// measure narrows s.all, which holds for some interval around s, to s itself.
func (p *profiler) measure(s *span) {
	if s.trend == unknown {
		mid := s.Mid()
		meanValue := p.at(mid).Add(p.slope(s.I).Mul(s.Shift(-mid)))
		s.all = s.all.Meet(meanValue).Meet(p.formula(p.order, s.I))
		return
	}
	s.atLo, s.atHi = p.at(s.Lo), p.at(s.Hi)
	s.all = s.all.Meet(s.atLo.Hull(s.atHi))
}

// at encloses the derivative at x, or its limit if x is infinite and the
// derivative is monotone on that tail.
func (p *profiler) at(x float64) interval.I {
	if !math.IsInf(x, 0) {
		return p.formula(p.order, interval.Point(x))
	}
	end := p.f.right
	if x < 0 {
		end = p.f.left
	}
	switch {
	case p.order == 0:
		return end.value
	case p.order == 1:
		return end.slope
	case end.slope.Mag() <= math.MaxFloat64:
		return zero // any other limit would make the slope unbounded
	}
	return p.formula(p.order, interval.I{Lo: math.MaxFloat64, Hi: math.Inf(1)}.Scale(math.Copysign(1, x)))
}
