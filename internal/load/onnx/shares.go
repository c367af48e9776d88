package onnx

import (
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// group is a vector of probabilities g(logits[i]) / Σ g(logits[j]), where g is
// the exponential or the sigmoid. Since g rises and the sum is positive, they
// are ordered as the logits are.
type group struct {
	logits  []scalar
	sigmoid bool
	node    *node
}

// share is one probability of a group, or its logarithm.
type share struct {
	group *group
	index int
	log   bool
}

func (*share) varies() bool { return true }

func (l *lowering) shares(by norm, parts []scalar) []scalar {
	if slices.ContainsFunc(parts, isForeign) {
		return slices.Repeat([]scalar{{s: foreign{}}}, len(parts))
	}
	if len(parts) == 1 {
		refuse("it normalises a single value, so its result never changes; export the logit or its sigmoid")
	}
	if !slices.ContainsFunc(parts, scalar.varies) && by != normL1 {
		return l.constantSoftmax(by, parts)
	}
	g := &group{logits: parts, node: l.node}
	if by == normL1 {
		if _, first, ok := wholeGroup(parts); ok && !first.log {
			return parts // they already sum to 1
		}
		var ok bool
		if g.logits, g.sigmoid = all(parts, l.logit); !g.sigmoid {
			if g.logits, ok = all(parts, l.exponent); !ok {
				refuse("%s", adviceNorm)
			}
		}
	}
	if !g.sigmoid {
		g.logits = l.unshifted(g.logits)
	}
	return mapped(upTo(len(parts)), func(i int) scalar { return scalar{s: &share{g, i, by == normLogSoftmax}} })
}

func (l *lowering) constantSoftmax(by norm, parts []scalar) []scalar {
	powers := mapped(parts, func(a scalar) scalar { return l.unary(function{name: "Exp"}, a) })
	total := l.dot(slices.Repeat([]scalar{number(1)}, len(parts)), powers)
	return mapped(powers, func(a scalar) scalar {
		if a = l.binary(opDiv, a, total); by == normLogSoftmax {
			return l.unary(function{name: "Log"}, a)
		}
		return a
	})
}

// all returns f of each element, if f succeeds on every one.
func all(as []scalar, f func(scalar) (scalar, bool)) ([]scalar, bool) {
	out := make([]scalar, len(as))
	for i, a := range as {
		var ok bool
		if out[i], ok = f(a); !ok {
			return nil, false
		}
	}
	return out, true
}

// logit returns u if a is sigmoid(u), which 1 − sigmoid(−u) is too.
func (l *lowering) logit(a scalar) (scalar, bool) {
	if s, ok := a.s.(*share); ok && s.group.binary() && !s.log {
		a = l.binaryShare(s)
	}
	if v, ok := a.s.(*varying); ok {
		switch atom, c, d, ok := l.only(v.f, activation.Sigmoid); {
		case ok && c == l.one && d == l.zero:
			return l.at(v.base, atom.arg), true
		case ok && d == l.one && l.add(c, d) == l.zero:
			return l.at(v.base, l.scale(-1, atom.arg)), true
		}
	}
	return scalar{}, false
}

// exponent returns u if a is exp(u).
func (l *lowering) exponent(a scalar) (scalar, bool) {
	if v, ok := a.s.(*varying); ok && v.is(activation.Exp) {
		return l.at(v.base, v.f.varyingAtoms()[0].arg), true
	}
	return scalar{}, false
}

// unshifted drops a value that is subtracted from every logit, such as their
// maximum. The softmax does not depend on it.
func (l *lowering) unshifted(logits []scalar) []scalar {
	var shift *scalar
	plain, ok := all(logits, func(a scalar) (scalar, bool) {
		v, ok := a.s.(*varying)
		if !ok || v.f != l.t || v.base.difference == nil {
			return a, false
		}
		if shift == nil {
			shift = &v.base.difference[1]
		}
		return v.base.difference[0], v.base.difference[1] == *shift
	})
	if ok {
		return plain
	}
	return logits
}

// shareOfSum returns a/b if a is one of the exponentials or sigmoids that b sums.
func (l *lowering) shareOfSum(a, b scalar) (scalar, bool) {
	sum := l.real(b)
	l.budget.work.spend(len(sum.base.summands))
	i := slices.Index(sum.base.summands, a)
	if i < 0 || sum.f != l.t {
		return scalar{}, false
	}
	if sum.base.shares == nil {
		sum.base.shares = l.shares(normL1, sum.base.summands)
	}
	return sum.base.shares[i], true
}

func (g *group) binary() bool { return len(g.logits) == 2 && !g.sigmoid }

// binaryShare returns a share of a softmax of two as the sigmoid that it is.
func (l *lowering) binaryShare(s *share) scalar {
	if !s.group.binary() {
		refuse("it computes with the result of %v, which is supported only as the last step; export the model up to the logits that decide the class", s.group.node)
	}
	p := l.unary(function{name: "Sigmoid"}, l.binary(opSub, s.group.logits[s.index], s.group.logits[1-s.index]))
	if s.log {
		return l.unary(function{name: "Log"}, p)
	}
	return p
}

// wholeGroup returns the logits behind a vector that holds each share of one
// group once, all with or all without the logarithm, and its first share.
func wholeGroup(as []scalar) (logits []scalar, first *share, ok bool) {
	first, ok = as[0].s.(*share)
	if !ok || len(first.group.logits) != len(as) {
		return nil, nil, false
	}
	seen := make([]bool, len(as))
	logits, ok = all(as, func(a scalar) (scalar, bool) {
		s, ok := a.s.(*share)
		if !ok || s.group != first.group || s.log != first.log || seen[s.index] {
			return a, false
		}
		seen[s.index] = true
		return s.group.logits[s.index], true
	})
	return logits, first, ok
}
