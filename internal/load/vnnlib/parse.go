package vnnlib

import (
	"errors"
	"strings"
)

// A parser builds a property from its commands.
type parser struct {
	*Property
	// declared gives each name its tensor. In version 1 every name is a scalar of its own.
	declared map[string]declaration
	// numbers finds an atom by its spelling, so that equal boxes are seen to be equal.
	numbers map[string]int32
	// shared lists the bounds asserted outright, and asserted the rest.
	shared   conjunction
	asserted []normalForm
	entries  int
	last     item // the last assertion
	ended    item // the command that asked the question or ended the script, if any
}

func parse(text string) (property *Property, err error) {
	defer func() {
		if r := recover(); r != nil {
			refused, ok := r.(refusal)
			if !ok {
				panic(r)
			}
			property, err = nil, refused.error
		}
	}()
	p := parser{Property: &Property{}, declared: map[string]declaration{}, numbers: map[string]int32{}}
	for s := (scanner{text: text, line: 1}); s.more(); {
		p.command(s.command())
	}
	switch {
	case Size(p.Inputs) == 0:
		return nil, errors.New("it declares no inputs, so it is not a VNN-LIB property")
	case !p.last.isList:
		return nil, errors.New("it asserts nothing, so it may be cut short")
	}
	return p.Property, p.gatherBoxes(p.multiply(p.last, p.asserted))
}

func (p *parser) command(it item) {
	switch it.head() {
	case "assert":
		if p.ended.isList {
			it.refuse("this assertion follows %s, so a solver would not count it; move it up, or give each question a file", p.ended)
		}
		p.last = it
		p.assert(it.exactly(1, "(assert CONDITION)")[0])
	case "declare-const":
		parts := it.exactly(2, "(declare-const X_0 Real)")
		p.declareScalar(parts[0], parts[1])
	case "declare-fun":
		parts := it.exactly(3, "(declare-fun X_0 () Real)")
		if !parts[1].isList || len(parts[1].list) > 0 {
			it.refuse("%s takes arguments, and only plain variables are supported", parts[0])
		}
		p.declareScalar(parts[0], parts[2])
	case "vnnlib-version":
		version := it.exactly(1, "(vnnlib-version <2.0>)")[0]
		if major, _, _ := strings.Cut(strings.Trim(version.word, "<>"), "."); major != "1" && major != "2" {
			it.refuse("the version is %s, and only 1 and 2 are supported", version)
		}
	case "declare-network":
		p.declareNetwork(it)
	case "check-sat", "exit":
		p.ended = it
	case "set-logic", "set-info", "set-option", "get-model", "get-value":
		// SMT-LIB's commands to a solver do not change the question.
	default:
		it.refuse("%s is not a command of VNN-LIB; expected (declare-const ..), (declare-network ..) or (assert ..)", it)
	}
}

// assert keeps plain bounds out of the normal form, where each alternative would repeat them.
func (p *parser) assert(it item) {
	if it.head() == "and" {
		for _, part := range it.list[1:] {
			p.assert(part)
		}
		return
	}
	form := p.formula(it, false)
	if len(form) == 1 {
		bounds, conditions := p.separate(form[0])
		if p.shared, form[0] = append(p.shared, bounds...), conditions; len(conditions) == 0 {
			return
		}
	}
	p.asserted = append(p.asserted, form)
}
