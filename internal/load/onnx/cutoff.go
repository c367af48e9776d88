package onnx

import (
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// above returns a margin that has the sign of a − cut at every input, with as
// little of the head as it can: "Cut-offs" in docs/proofs/heads.md.
func (l *lowering) above(a scalar, cut ball) scalar {
	l.budget.algebra.spend(1)
	gap := l.binary(opSub, a, cut.scalar())
	m, inner, ok := l.outermost(a)
	if !ok {
		return gap
	}
	level := cut.add(m.offset.value().neg()).div(m.gain.value())
	if !level.finite() {
		return gap
	}
	var margin scalar
	if m.act == nil {
		margin, ok = l.baseAbove(l.real(inner).base, level)
	} else if level, ok = inverse(m.act, level); ok {
		margin = l.above(inner, level)
	}
	switch {
	case !ok:
		return gap
	case m.gain.sign() < 0:
		return l.negated(margin)
	}
	return margin
}

// baseAbove is above for a share, a quotient or an extreme.
func (l *lowering) baseAbove(b *base, cut ball) (margin scalar, ok bool) {
	logit, probability := inverse(activation.Sigmoid, cut)
	switch s, o := b.share, b.origin; {
	case b.partial:
	case s != nil && !probability:
	case s != nil && s.group.binary():
		return l.binary(opSub, l.shareLogit(s), logit.scalar()), true
	case s != nil && s.group.exp:
		return l.binary(opSub, ball{mid: 1}.div(cut).add(ball{mid: -1}).scalar(), l.oddsAgainst(s)), true
	case s != nil:
		return l.crossMultiplied(s.group.parts[s.index], l.sum(s.group.parts), cut), true
	case o == nil:
	case o.op == opDiv && l.sign(o.b) > 0:
		return l.crossMultiplied(o.a, o.b, cut), true
	case o.op == opMax || o.op == opMin:
		return l.binary(o.op, l.above(o.a, cut), l.above(o.b, cut)), true
	}
	return scalar{}, false
}

func (l *lowering) crossMultiplied(numerator, denominator scalar, cut ball) scalar {
	return l.binary(opSub, numerator, l.binary(opMul, cut.scalar(), denominator))
}

// inverse returns the point at which act passes y, if act is below y before it and above y after.
func inverse(act activation.Func, y ball) (x ball, ok bool) {
	one, s := ball{mid: 1}, y.interval()
	if lo, hi, clamp := clampEnds(act); clamp {
		return y, lo < s.Lo && s.Hi < hi
	}
	err := catch(func() { // a logarithm refuses a y that is out of range
		switch ok = true; {
		case act == activation.Sigmoid:
			x = y.div(one.add(y.neg())).log()
		case act == activation.Tanh:
			x = one.add(y).div(one.add(y.neg())).log().mul(ball{mid: 0.5})
		case act == activation.Exp:
			x = y.log()
		case act == activation.Softplus:
			x = ballOf(interval.Exp(s).Shift(-1)).log()
		case act == activation.Log:
			x = ballOf(interval.Exp(s))
		case act == activation.Sqrt && s.Lo > 0:
			x = y.mul(y)
		default:
			ok = false
		}
	})
	return x, ok && err == nil && x.finite()
}
