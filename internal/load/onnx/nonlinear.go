package onnx

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
)

// This file lowers what no identity turns into a plain activation: products,
// quotients, extremes and functions with a domain.

// origin is the operation that made a base of two values.
type origin struct {
	op   operation
	a, b scalar
}

// made returns the value of f as a new base that remembers its origin.
func (l *lowering) made(f *form, o origin) *base {
	b := l.newBase(f)
	b.origin = &o
	return b
}

func (l *lowering) sum(as []scalar) scalar {
	return l.dot(slices.Repeat([]scalar{number(1)}, len(as)), as)
}

func (l *lowering) negated(a scalar) scalar { return l.binary(opSub, number(0), a) }

func (l *lowering) exp(a scalar) scalar { return l.unary(function{name: "Exp"}, a) }

func (l *lowering) abs(a scalar) scalar {
	above := l.binary(opMax, a, number(0))
	return l.binary(opAdd, l.binary(opSub, above, a), above)
}

func (l *lowering) reciprocalOf(a scalar) scalar { return l.unary(function{name: "Reciprocal"}, a) }

// partial reports whether a may be undefined at some inputs.
func (l *lowering) partial(a scalar) bool {
	v, ok := a.s.(*varying)
	return ok && v.base.partial
}

// withDomain returns the activation of an operator that is not defined everywhere.
func withDomain(f function) activation.Func {
	switch f.name {
	case "Log":
		return activation.Log
	case "Sqrt":
		return activation.Sqrt
	case "Reciprocal":
		return activation.Reciprocal
	case "Power":
		return activation.Power(f.alpha)
	}
	unsupported("it is not supported with these attributes; %s", adviceLayers)
	return nil
}

// onDomain applies such an operator. Unless a is proved to lie in the domain,
// the result is a partial value, which no later step can cancel.
func (l *lowering) onDomain(op function, a scalar) scalar {
	act, s := withDomain(op), l.span(a)
	if square, ok := l.argument(activation.Sqrt, a); ok && act == activation.Reciprocal && s.positive() {
		act, a = activation.Rsqrt, square
	}
	v := l.real(a)
	value := l.at(v.base, l.apply(act, v.f))
	if s.positive() || act == activation.Reciprocal && s.negative() || activation.Defined(act, s.I) {
		return value
	}
	f := *l.formFor(value)
	f.partial = true
	b := l.newBase(&f)
	b.narrow(l.span(value))
	return l.at(b, l.t)
}

// times multiplies functions of different variables.
func (l *lowering) times(a, b scalar) scalar {
	product := l.newBase(l.productForm(l.formFor(a), l.formFor(b), l.real(a).base))
	if l.real(a).base.narrowed || l.real(b).base.narrowed {
		product.narrow(l.span(a).mul(l.span(b)))
	}
	return l.at(product, l.t)
}

// productForm returns f·g, as a unit unless one of them is a constant.
func (l *lowering) productForm(f, g *form, at *base) *form {
	if g.size() == 0 {
		f, g = g, f
	}
	if f.size() == 0 {
		return l.combination([]ball{f.bias}, []*form{g}, ball{})
	}
	l.multiplies = true
	return l.newUnit(unit{layerKey: layerKey{depth: max(f.depth, g.depth) + 1, op: graph.Product{}}, arg: f, more: []*form{g}, base: at})
}

// quotient divides by a value that varies.
func (l *lowering) quotient(a, b scalar) scalar {
	if p, ok := l.shareOfSum(b, func(term scalar) bool { return same(term, a) }); ok {
		return p
	}
	if v := l.real(b); v.f == l.t && !v.base.pending && v.base.size() == 0 {
		return l.binary(opDiv, a, v.base.bias.scalar())
	}
	value := l.binary(opMul, a, l.reciprocalOf(b))
	if !a.varies() {
		return value
	}
	q := l.made(l.formFor(value), origin{opDiv, a, b})
	if l.real(value).base.narrowed {
		q.narrow(l.span(value))
	}
	return l.at(q, l.t)
}

// extreme returns the larger or the smaller of two values that vary.
func (l *lowering) extreme(op operation, a, b scalar) scalar {
	relu := function{name: "Relu"}
	var value scalar
	var covered span
	if op == opMax {
		value, covered = l.binary(opAdd, a, l.unary(relu, l.binary(opSub, b, a))), l.span(a).max(l.span(b))
	} else {
		value, covered = l.binary(opSub, a, l.unary(relu, l.binary(opSub, a, b))), l.span(a).neg().max(l.span(b).neg()).neg()
	}
	e := l.made(l.formFor(value), origin{op, a, b})
	if !covered.whole() {
		e.narrow(covered)
	}
	return l.at(e, l.t)
}

// widestWindow is the most operands of one maximum. Its bounds take time that
// grows with their square, so a wider window is a tree of them.
const widestWindow = 16

// largest takes the maximum before a rising activation that all the values share.
// That of two is a ReLU, which is exact and can be split.
func (l *lowering) largest(as []scalar) scalar {
	as = slices.DeleteFunc(slices.Clone(as), isMasked)
	switch {
	case slices.ContainsFunc(as, isForeign):
		return scalar{s: foreign{}}
	case len(as) == 0:
		return number(math.Inf(-1))
	case len(as) == 1:
		return as[0]
	case len(as) == 2 || !slices.ContainsFunc(as, scalar.varies):
		return l.binary(opMax, as[0], l.largest(as[1:]))
	}
	if m, inner, ok := l.sharedMap(as); ok && m.act != nil && m.neverFalls() {
		top := l.real(l.largest(inner))
		return l.at(top.base, l.add(l.mul(m.gain, l.apply(m.act, top.f)), m.offset))
	}
	if len(as) > widestWindow {
		return l.largest(mapped(slices.Collect(slices.Chunk(as, widestWindow)), l.largest))
	}
	forms, top := mapped(as, l.formFor), l.newBase(&form{})
	depth := slices.MaxFunc(forms, func(f, g *form) int { return f.depth - g.depth }).depth
	top.form = *l.newUnit(unit{layerKey: layerKey{depth: depth + 1, op: graph.Maximum(len(as))}, arg: forms[0], more: forms[1:], base: top})
	return l.at(top, l.t)
}
