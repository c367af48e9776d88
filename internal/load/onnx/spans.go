package onnx

import (
	"maps"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// span contains a value at every input: "Ranges" in docs/proofs/lowering.md.
type span struct {
	interval.I
	open bool // the value never reaches either end
}

var anyValue = span{interval.Whole(), true}

func closed(lo, hi float64) span { return span{I: interval.I{Lo: lo, Hi: hi}} }

func opened(lo, hi float64) span { return span{interval.I{Lo: lo, Hi: hi}, true} }

func (s span) positive() bool { return s.Lo > 0 || s.Lo == 0 && s.open }

func (s span) negative() bool { return s.Hi < 0 || s.Hi == 0 && s.open }

func (s span) nonzero() bool { return s.positive() || s.negative() }

func (s span) bounded() bool { return s.Mag() <= math.MaxFloat64 }

func (s span) whole() bool { return s.I == anyValue.I }

func (s span) neg() span { return span{s.Neg(), s.open} }

func (s span) add(t span) span { return span{s.Add(t.I), s.open || t.open} }

func (s span) mul(t span) span {
	switch s {
	case closed(1, 1):
		return t
	case closed(-1, -1):
		return t.neg()
	}
	return span{s.Mul(t.I), s.open && (t.open || t.nonzero()) || t.open && s.nonzero()}
}

func (s span) max(t span) span {
	return span{interval.I{Lo: max(s.Lo, t.Lo), Hi: max(s.Hi, t.Hi)}, s.open && t.open}
}

func (a ball) span() span { return span{I: a.interval()} }

// openRanges are the ends that activations never reach.
var openRanges = map[activation.Func]span{
	activation.Sigmoid: opened(0, 1), activation.Tanh: opened(-1, 1), activation.Erf: opened(-1, 1),
	activation.Softsign: opened(-1, 1), activation.Gaussian: opened(0, interval.Up(1)),
	activation.Exp: opened(0, math.Inf(1)), activation.Softplus: opened(0, math.Inf(1)),
}

// through contains what an activation makes of s, wherever it is defined.
func (s span) through(act activation.Func, dev float64) span {
	switch {
	case act == activation.Log && s.Hi > 0 && s.Lo <= 0:
		return closed(math.Inf(-1), interval.Log(interval.I{Lo: min(1, s.Hi), Hi: s.Hi}).Hi)
	case act == activation.Sqrt && s.Hi >= 0:
		return span{interval.Sqrt(interval.I{Lo: max(s.Lo, 0), Hi: s.Hi}), s.open && s.Lo >= 0}
	case act == activation.Reciprocal && s.Lo == 0 && s.Hi > 0:
		return opened(max(0, interval.Down(interval.Down(1/s.Hi))), math.Inf(1))
	case act == activation.Reciprocal && s.nonzero():
		return span{s.Inv(), s.open}
	}
	values := act.Enclose(0, s.I)
	if dev != 0 {
		return span{I: values.Add(interval.Ball(0, dev))}
	}
	if limits, ok := openRanges[act]; ok {
		return opened(max(interval.Down(values.Lo), limits.Lo), min(interval.Up(values.Hi), limits.Hi))
	}
	return span{I: values}
}

// span returns the range of any real element.
func (l *lowering) span(a scalar) span {
	if !a.varies() {
		return constantBall(a).span()
	}
	v := l.real(a)
	return l.polySpan(v.f, l.baseSpan(v.base))
}

// spanKey is a polynomial, with the range of its variable.
type spanKey struct {
	p *poly
	t span
}

func (l *lowering) polySpan(p *poly, t span) span {
	if p == l.t {
		return t
	}
	if known, ok := l.spans[spanKey{p, t}]; ok {
		return known
	}
	var sum span
	for i, m := range l.simplest(p).terms {
		term := m.coefficient().span()
		for _, f := range m.varying() {
			factor := t
			if f.atom != l.variable {
				factor = l.polySpan(f.atom.arg, t).through(f.atom.function(), f.atom.dev)
			}
			if f.power > 1 {
				factor = span{factor.Pow(f.power), factor.open && factor.nonzero()}
			}
			term = term.mul(factor)
		}
		if i > 0 {
			term = sum.add(term)
		}
		sum = term
	}
	l.spans[spanKey{p, t}] = sum
	return sum
}

func (l *lowering) baseSpan(b *base) span {
	if b.span == nil {
		b.span = new(l.formSpan(&b.form))
	}
	return *b.span
}

func (l *lowering) formSpan(f *form) span {
	sum := f.bias.span()
	for e := range f.all() {
		if sum = sum.add(e.weight.span().mul(l.sourceSpan(e.source))); sum.whole() {
			return anyValue
		}
	}
	return sum
}

func (l *lowering) sourceSpan(source int) span {
	if source < l.features {
		return anyValue
	}
	u := l.units[source-l.features]
	if u.span == nil {
		s := l.formSpan(u.arg)
		switch u.op.(type) {
		case graph.Product:
			s = s.mul(l.formSpan(u.more[0]))
		case graph.Maximum:
			for _, f := range u.more {
				s = s.max(l.formSpan(f))
			}
		default:
			s = s.through(u.act, u.dev)
		}
		u.span = &s
	}
	return *u.span
}

// narrow gives a base a range that its form does not show.
func (b *base) narrow(s span) { b.span, b.narrowed = &s, true }

// narrowSum carries such ranges through a sum.
func (l *lowering) narrowSum(sum *base, weights []ball, values []*varying, bias ball) {
	if mean, ok := l.meanSpan(weights, values); ok {
		sum.narrow(bias.span().add(mean))
		sum.mean = true
		return
	}
	total := bias.span()
	for i, v := range values {
		if total = total.add(weights[i].span().mul(l.span(scalar{s: v}))); total.whole() {
			return
		}
	}
	sum.narrow(total)
}

// meanSpan returns the range of a weighted sum of shares of one group. They are positive
// and sum to 1, so it lies between the least and the greatest weight.
func (l *lowering) meanSpan(weights []ball, values []*varying) (span, bool) {
	const mostInnerSums = 64
	var g *group
	byShare, inner := map[int]ball{}, 0
	var add func(w ball, v *varying) bool
	add = func(w ball, v *varying) bool {
		l.budget.work.spend(1)
		if v.f != l.t {
			m, _, ok := l.outermost(scalar{s: v})
			if !ok || m.act != nil || m.offset != l.zero {
				return false
			}
			w = w.mul(m.gain.value())
		}
		if s := v.base.share; s != nil && (g == nil || g == s.group) {
			g, byShare[s.index] = s.group, byShare[s.index].add(w)
			return true
		}
		inner++
		return inner <= mostInnerSums && v.base.mean && v.base.summands != nil &&
			!slices.ContainsFunc(v.base.summands, func(term *varying) bool { return !add(w, term) })
	}
	for i, v := range values {
		if !add(weights[i], v) {
			return span{}, false
		}
	}
	all := slices.Collect(maps.Values(byShare))
	if len(all) < len(g.parts) {
		all = append(all, ball{})
	}
	least, most := all[0].interval(), all[0].interval()
	for _, w := range all {
		r := w.interval()
		least, most = interval.I{Lo: min(least.Lo, r.Lo), Hi: min(least.Hi, r.Hi)}, interval.I{Lo: max(most.Lo, r.Lo), Hi: max(most.Hi, r.Hi)}
	}
	return span{interval.I{Lo: least.Lo, Hi: most.Hi}, least.Hi < most.Lo}, true
}

// sign is 1 or −1 if a is proved to have that sign at every input, and otherwise 0.
func (l *lowering) sign(a scalar) int {
	if l.partial(a) {
		return 0
	}
	s := l.span(a)
	return int(truth(s.positive()).x - truth(s.negative()).x)
}
