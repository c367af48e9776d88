package onnx

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// group is a vector of probabilities: positive parts, or the exponentials of
// logits, each divided by the sum of all. They are ordered as the parts are.
type group struct {
	parts  []scalar
	exp    bool
	shares []scalar
	// A share is its weight times the inverse of their sum, once a layer needs that.
	weights []scalar
	inverse scalar
}

// share is one probability of a group. Its form is built only if a layer needs it.
type share struct {
	group *group
	index int
}

func (g *group) binary() bool { return len(g.parts) == 2 && g.exp }

func (l *lowering) shares(by norm, parts []scalar) []scalar {
	switch {
	case slices.ContainsFunc(parts, isForeign):
		return slices.Repeat([]scalar{{s: foreign{}}}, len(parts))
	case len(parts) == 1:
		refuse("it normalises a single value, so its result never changes; export the logit or its sigmoid")
	case by == normSoftmax && slices.ContainsFunc(parts, isMasked):
		return l.maskedSoftmax(parts)
	case by == normLogSoftmax:
		return mapped(l.shares(normSoftmax, parts), func(p scalar) scalar { return l.unary(function{name: "Log"}, p) })
	case !slices.ContainsFunc(parts, scalar.varies) && by == normSoftmax:
		return l.overSum(mapped(parts, l.exp), nil)
	case by == normSoftmax:
		return l.sharesOf(&group{parts: l.unshifted(parts), exp: true})
	case !slices.ContainsFunc(parts, scalar.varies) || slices.ContainsFunc(parts, func(a scalar) bool { return l.sign(a) <= 0 }):
		return l.overSum(parts, l.abs)
	}
	if logits, ok := all(parts, l.logit); ok && l.opposite(logits) {
		return parts // they sum to 1
	}
	if logits, ok := all(parts, l.exponent); ok {
		return l.shares(normSoftmax, logits)
	}
	return l.sharesOf(&group{parts: slices.Clone(parts)})
}

// isMasked reports whether a is −∞, which takes a logit out of a softmax.
func isMasked(a scalar) bool { return a == number(math.Inf(-1)) }

func (l *lowering) maskedSoftmax(logits []scalar) []scalar {
	rest := slices.DeleteFunc(slices.Clone(logits), isMasked)
	switch len(rest) {
	case 0:
		refuse("every logit of its softmax is masked")
	case 1:
		rest[0] = l.binary(opAdd, l.binary(opMul, rest[0], number(0)), number(1))
	default:
		rest = l.shares(normSoftmax, rest)
	}
	return mapped(logits, func(z scalar) (p scalar) {
		if !isMasked(z) {
			p, rest = rest[0], rest[1:]
		}
		return p
	})
}

// overSum divides each part by the sum of all, or of their sizes.
func (l *lowering) overSum(parts []scalar, size func(scalar) scalar) []scalar {
	sizes := parts
	if size != nil {
		sizes = mapped(parts, size)
	}
	total := l.sum(sizes)
	return mapped(parts, func(a scalar) scalar { return l.binary(opDiv, a, total) })
}

func (l *lowering) sharesOf(g *group) []scalar {
	partial := slices.ContainsFunc(g.parts, l.partial)
	g.shares = mapped(upTo(len(g.parts)), func(i int) scalar {
		b := l.newBase(&form{partial: partial})
		b.share, b.pending = &share{g, i}, true
		b.narrow(opened(0, 1))
		return l.at(b, l.t)
	})
	return g.shares
}

// pairwiseShares is the most logits of a softmax that is built from their
// differences. Those give tighter bounds and cannot all overflow, but need a
// unit for each pair. It covers attention over the patches of a small image.
const pairwiseShares = 32

// shareValue writes a share with units.
func (l *lowering) shareValue(s *share) scalar {
	g := s.group
	switch {
	case g.binary():
		return l.unary(function{name: "Sigmoid"}, l.shareLogit(s))
	case g.exp && len(g.parts) <= pairwiseShares:
		// A mask that is finite, such as −10⁹, would overflow the odds against its share.
		const masked = 500
		biases := mapped(g.parts, func(z scalar) float64 { return l.formFor(z).bias.mid })
		if top := slices.Index(biases, slices.Max(biases)); top >= 0 && biases[s.index] < biases[top]-masked {
			return l.binary(opMul, l.exp(l.binary(opSub, g.parts[s.index], g.parts[top])), g.shares[top])
		}
		return l.reciprocalOf(l.binary(opAdd, number(1), l.oddsAgainst(s)))
	}
	if g.inverse.s == nil {
		if g.weights = g.parts; g.exp {
			mean := l.binary(opDiv, l.sum(g.parts), number(float64(len(g.parts))))
			g.weights = mapped(g.parts, func(z scalar) scalar { return l.exp(l.binary(opSub, z, mean)) })
		}
		g.inverse = l.reciprocalOf(l.sum(g.weights))
	}
	return l.binary(opMul, g.weights[s.index], g.inverse)
}

// shareLogit returns u, for the share σ(u) of a softmax of two.
func (l *lowering) shareLogit(s *share) scalar {
	return l.binary(opSub, s.group.parts[s.index], s.group.parts[1-s.index])
}

// oddsAgainst returns 1/p − 1 for the share p of a softmax.
func (l *lowering) oddsAgainst(s *share) scalar {
	others := slices.Delete(slices.Clone(s.group.parts), s.index, s.index+1)
	return l.sum(mapped(others, func(z scalar) scalar { return l.exp(l.binary(opSub, z, s.group.parts[s.index])) }))
}

// all returns f of each element, if f succeeds on every one.
func all[S, T any](as []S, f func(S) (T, bool)) ([]T, bool) {
	out := make([]T, len(as))
	for i, a := range as {
		var ok bool
		if out[i], ok = f(a); !ok {
			return nil, false
		}
	}
	return out, true
}

// bare returns the base that a is, with nothing applied to it.
func (l *lowering) bare(a scalar) (*base, bool) {
	if v, ok := a.s.(*varying); ok && v.f == l.t {
		return v.base, true
	}
	return nil, false
}

// same reports whether two elements are plainly one function.
func same(a, b scalar) bool {
	v, ok := a.s.(*varying)
	w, also := b.s.(*varying)
	return a == b || ok && also && v.base == w.base && v.f == w.f
}

// logit returns u if a is sigmoid(u), which 1 − sigmoid(−u) is too.
func (l *lowering) logit(a scalar) (scalar, bool) {
	m, inner, ok := l.outermost(a)
	if !ok {
		return a, false
	}
	if b, bare := l.bare(inner); bare && m.act == nil && b.share != nil && b.share.group.binary() {
		m.act, inner = activation.Sigmoid, l.shareLogit(b.share)
	}
	switch {
	case m.act != activation.Sigmoid:
	case m.gain == l.one && m.offset == l.zero:
		return inner, true
	case m.offset == l.one && l.add(m.gain, m.offset) == l.zero:
		return l.negated(inner), true
	}
	return a, false
}

// exponent returns u if a is exp(u).
func (l *lowering) exponent(a scalar) (scalar, bool) { return l.argument(activation.Exp, a) }

// argument returns u if a is act(u).
func (l *lowering) argument(act activation.Func, a scalar) (scalar, bool) {
	m, inner, ok := l.outermost(a)
	return inner, ok && m == outerMap{act, l.one, l.zero}
}

// opposite reports whether the values are provably a pair (−z, z).
func (l *lowering) opposite(as []scalar) bool {
	if len(as) != 2 {
		return false
	}
	sum := l.formFor(l.binary(opAdd, as[0], as[1]))
	return sum.size() == 0 && sum.bias.isZero()
}

// common returns the first operands, if every element is the same operation with
// the same second operand, which is defined at every input.
func (l *lowering) common(op operation, as []scalar) (firsts []scalar, second scalar, ok bool) {
	origins, ok := all(as, func(a scalar) (*origin, bool) {
		b, ok := l.bare(a)
		if !ok || b.origin == nil {
			return nil, false
		}
		return b.origin, b.origin.op == op
	})
	if !ok || l.partial(origins[0].b) {
		return nil, scalar{}, false
	}
	firsts, ok = all(origins, func(o *origin) (scalar, bool) { return o.a, same(o.b, origins[0].b) })
	return firsts, origins[0].b, ok
}

// unshifted drops a value that is subtracted from every logit, such as their
// maximum. The softmax does not depend on it.
func (l *lowering) unshifted(logits []scalar) []scalar {
	if plain, _, ok := l.common(opSub, logits); ok {
		return plain
	}
	return slices.Clone(logits)
}

// summandsOf lists the terms of a sum, with sums among them written out.
func (l *lowering) summandsOf(sum *base) (terms []scalar) {
	for _, v := range sum.summands {
		if l.budget.work.spend(1); v.f == l.t && v.base.summands != nil && l.sign(scalar{s: v}) > 0 {
			terms = append(terms, l.summandsOf(v.base)...)
		} else {
			terms = append(terms, scalar{s: v})
		}
		if len(terms) > maxClasses {
			refuse("%w: it divides by a sum of more than %d terms", errTooLarge, maxClasses)
		}
	}
	return terms
}

// shareOfSum returns a term of b over b, if b is a sum of positive terms and one is wanted.
func (l *lowering) shareOfSum(b scalar, wanted func(term scalar) bool) (scalar, bool) {
	sum, ok := l.bare(b)
	if !ok || len(sum.summands) < 2 {
		return b, false
	}
	terms := l.summandsOf(sum)
	i := slices.IndexFunc(terms, wanted)
	if i < 0 || sum.shares == nil && slices.ContainsFunc(terms, func(a scalar) bool { return l.sign(a) <= 0 }) {
		return b, false
	}
	if sum.shares == nil {
		sum.shares = l.shares(normL1, terms)
	}
	return sum.shares[i], true
}

// logShare returns a − b as the logarithm of a share, if b is log Σ exp z and a is one of the z.
func (l *lowering) logShare(a, b scalar) (scalar, bool) {
	if v := l.real(b); v.base.summands == nil || v.f == l.t {
		return b, false
	}
	sum, ok := l.argument(activation.Log, b)
	if !ok {
		return b, false
	}
	p, ok := l.shareOfSum(sum, func(term scalar) bool {
		z, ok := l.exponent(term)
		return ok && same(z, a)
	})
	if !ok {
		return b, false
	}
	return l.unary(function{name: "Log"}, p), true
}
