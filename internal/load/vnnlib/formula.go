package vnnlib

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// An atom says that a linear expression is below 0, or at most 0. Its largest factor is ±1.
type atom struct {
	linear
	strict bool
	// offset encloses the constant.
	offset interval.I
	// opposite is the number of the atom that makes an equation with this one, or −1. A bound has none.
	opposite int32
}

// isBound reports whether the atom is about one input alone.
func (a *atom) isBound() bool { return len(a.terms) == 1 && !a.terms[0].output }

// A conjunction lists atoms that must all hold, by their numbers.
type conjunction []int32

// A normalForm holds where one of its conjunctions does.
type normalForm []conjunction

func constant(holds bool) normalForm {
	if holds {
		return normalForm{nil}
	}
	return nil
}

// formula returns the normal form of a condition or, if negated, of its opposite.
func (p *parser) formula(it item, negated bool) normalForm {
	var parts []normalForm
	switch op := it.head(); {
	case it.word == "true" || it.word == "false":
		return constant((it.word == "true") != negated)
	case op == "not":
		return p.formula(it.exactly(1, "(not CONDITION)")[0], !negated)
	case op == "and" || op == "or":
		for _, operand := range it.operands(1) {
			parts = append(parts, p.formula(operand, negated))
		}
		return p.join(it, (op == "and") != negated, parts)
	case op == "=>":
		operands := it.operands(2)
		for i, operand := range operands {
			parts = append(parts, p.formula(operand, (i < len(operands)-1) != negated))
		}
		return p.join(it, negated, parts)
	case op == "!=" || op == "distinct":
		it.exactly(2, "("+op+" A B)")
		return p.comparison(it, "=", !negated)
	case slices.Contains([]string{"<=", ">=", "<", ">", "=", "=="}, op):
		return p.comparison(it, op, negated)
	}
	it.refuse("%s is not a condition; expected and, or, not, or a comparison such as (<= Y_0 1.5)", it)
	return nil
}

// comparison compares each operand with the next.
func (p *parser) comparison(it item, op string, negated bool) normalForm {
	var parts []normalForm
	operands := it.operands(2)
	left, strict := p.expression(operands[0]), op == "<" || op == ">"
	for _, operand := range operands[1:] {
		right := p.expression(operand)
		excess := it.collect(it.add(left, p.scale(it, right, minusOne)))
		if op[0] != '>' {
			parts = append(parts, p.atom(it, excess, strict != negated, negated))
		}
		if op[0] != '<' {
			parts = append(parts, p.atom(it, excess, strict != negated, !negated))
		}
		left = right
	}
	return p.join(it, !negated, parts)
}

// atom says that e, or its negative if flipped, is at most 0 or, if strict, below 0.
func (p *parser) atom(it item, e linear, strict, flipped bool) normalForm {
	if flipped {
		e = p.scale(it, e, minusOne)
	}
	if len(e.terms) == 0 {
		return constant(e.constant.Sign() < 0 || e.constant.Sign() == 0 && !strict)
	}
	largest := new(big.Rat)
	for _, t := range e.terms {
		if size := new(big.Rat).Abs(t.factor); size.Cmp(largest) > 0 {
			largest = size
		}
	}
	if largest.Cmp(one) != 0 {
		e = p.scale(it, e, largest.Inv(largest))
	}
	a := atom{e, strict, enclose(e.constant), -1}
	if a.offset.Mag() > maxMagnitude {
		it.refuse("%s compares with a number beyond %g, which is the limit", it, maxMagnitude)
	}
	return normalForm{{p.number(it, a)}}
}

// number returns the atom's place in the property, which is the same for equal atoms.
func (p *parser) number(it item, a atom) int32 {
	key := a.spelling(a.strict)
	n, known := p.numbers[key]
	if !known {
		if n = int32(len(p.atoms)); n == maxAtoms {
			it.refuse("there are more than %d different comparisons, which is the limit", maxAtoms)
		}
		p.atoms, p.numbers[key] = append(p.atoms, a), n
		if !a.strict && !a.isBound() {
			if m, ok := p.numbers[p.scale(it, a.linear, minusOne).spelling(false)]; ok {
				p.atoms[n].opposite, p.atoms[m].opposite = m, n
			}
		}
	}
	return n
}

func (e linear) spelling(strict bool) string {
	key, _ := e.constant.AppendText(strconv.AppendBool(nil, strict)) // it cannot fail
	for _, t := range e.terms {
		key, _ = t.factor.AppendText(append(strconv.AppendInt(append(key, ' '), int64(t.order()), 10), '*'))
	}
	return string(key)
}

// join returns the form that holds where all the parts do, or else where any does.
func (p *parser) join(it item, all bool, parts []normalForm) normalForm {
	if all {
		return p.multiply(it, parts)
	}
	form := slices.Concat(parts...)
	it.limitCases(len(form))
	return form
}

// multiply returns the form that holds where all the factors do.
func (p *parser) multiply(it item, factors []normalForm) normalForm {
	if slices.ContainsFunc(factors, func(f normalForm) bool { return len(f) == 0 }) {
		return nil
	}
	var plain conjunction
	for _, f := range factors {
		if len(f) == 1 {
			p.spend(it, len(f[0]))
			plain = append(plain, f[0]...)
		}
	}
	form := normalForm{plain}
	for _, f := range factors {
		if len(f) == 1 {
			continue
		}
		it.limitCases(len(form) * len(f))
		product := make(normalForm, 0, len(form)*len(f))
		for _, a := range form {
			for _, b := range f {
				p.spend(it, 1+len(a)+len(b))
				product = append(product, slices.Concat(a, b))
			}
		}
		form = product
	}
	return form
}

func (it item) limitCases(n int) {
	if n > maxCases {
		it.refuse(`as an "or" of "ands", the property has more than %d alternatives, which is the limit`, maxCases)
	}
}

// spend counts entries that are about to be written.
func (p *parser) spend(it item, entries int) {
	if p.entries += entries; p.entries > maxEntries {
		it.refuse("multiplied out, the property has more than %d terms and comparisons, which is the limit", maxEntries)
	}
}

// separate divides a conjunction into bounds on inputs and other conditions, each in order and once.
func (p *Property) separate(c conjunction) (bounds, conditions conjunction) {
	slices.Sort(c)
	for _, n := range slices.Compact(c) {
		if p.atoms[n].isBound() {
			bounds = append(bounds, n)
		} else {
			conditions = append(conditions, n)
		}
	}
	return bounds, conditions
}
