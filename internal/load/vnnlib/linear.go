package vnnlib

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A linear expression is the sum of its terms and a constant. Its fractions are never changed.
type linear struct {
	terms    []term
	constant *big.Rat
}

type term struct {
	variable
	factor *big.Rat
}

var (
	zero, one, minusOne = new(big.Rat), big.NewRat(1, 1), big.NewRat(-1, 1)

	decimal = regexp.MustCompile(`^[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([-+]?[0-9]+))?$`)
)

func isNumber(word string) bool { return decimal.MatchString(word) }

// expression reads a number, a variable, or arithmetic on them that stays linear.
func (p *parser) expression(it item) linear {
	if !it.isList {
		if value := it.number(); value != nil {
			return linear{constant: value}
		}
		return linear{[]term{{p.variable(it), one}}, zero}
	}
	op := it.head()
	if op != "+" && op != "-" && op != "*" && op != "/" {
		it.refuse("%s is not arithmetic; expected a number, a variable, or +, -, * or /", it)
	}
	operands := it.operands(1)
	result := p.expression(operands[0])
	if len(operands) == 1 && op == "-" {
		return p.scale(it, result, minusOne)
	} else if op == "/" {
		it.operands(2)
	}
	for _, operand := range operands[1:] {
		result = p.apply(it, result, p.expression(operand))
	}
	return result
}

// apply joins two operands by the list's operator. It may reuse a's terms.
func (p *parser) apply(it item, a, b linear) linear {
	switch op := it.head(); {
	case op == "+":
		return it.add(a, b)
	case op == "-":
		return it.add(a, p.scale(it, b, minusOne))
	case op == "*" && len(a.terms) == 0:
		return p.scale(it, b, a.constant)
	case len(b.terms) > 0:
		it.refuse("%s multiplies or divides by a variable, and only linear conditions are supported", it)
	case op == "*":
		return p.scale(it, a, b.constant)
	case b.constant.Sign() == 0:
		it.refuse("%s divides by 0", it)
	}
	return p.scale(it, a, new(big.Rat).Inv(b.constant))
}

func (it item) add(a, b linear) linear {
	return linear{append(a.terms, b.terms...), it.sum(a.constant, b.constant)}
}

func (p *parser) scale(it item, a linear, by *big.Rat) linear {
	p.spend(it, len(a.terms))
	scaled := linear{make([]term, len(a.terms)), it.product(a.constant, by)}
	for i, t := range a.terms {
		scaled.terms[i] = term{t.variable, it.product(t.factor, by)}
	}
	return scaled
}

func (it item) sum(a, b *big.Rat) *big.Rat {
	switch {
	case a.Sign() == 0:
		return b
	case b.Sign() == 0:
		return a
	}
	return it.limited(new(big.Rat).Add(a, b))
}

func (it item) product(a, b *big.Rat) *big.Rat {
	switch {
	case b == one || a.Sign() == 0:
		return a
	case b == minusOne:
		return new(big.Rat).Neg(a)
	}
	return it.limited(new(big.Rat).Mul(a, b))
}

func (it item) limited(x *big.Rat) *big.Rat {
	if x.Num().BitLen() > maxBits || x.Denom().BitLen() > maxBits {
		it.refuse("%s makes a fraction of more than %d bits, which is the limit", it, maxBits)
	}
	return x
}

// number returns nil unless the word is a decimal.
func (it item) number() *big.Rat {
	parts := decimal.FindStringSubmatch(it.word)
	if parts == nil {
		return nil
	}
	exponent, err := strconv.Atoi(cmp.Or(parts[1], "0"))
	if err != nil || exponent > maxDigits || exponent < -maxDigits || len(it.word) > maxDigits {
		it.refuse("the number %s is beyond the limit of %d on digits and on the exponent", it, maxDigits)
	}
	value, _ := new(big.Rat).SetString(it.word)
	return value
}

// collect gives each variable one term, in order, and drops those that cancel.
func (it item) collect(a linear) linear {
	slices.SortFunc(a.terms, func(s, t term) int { return s.order() - t.order() })
	var terms []term
	for _, t := range a.terms {
		if n := len(terms) - 1; n >= 0 && terms[n].variable == t.variable {
			terms[n].factor = it.sum(terms[n].factor, t.factor)
		} else {
			terms = append(terms, t)
		}
	}
	return linear{slices.DeleteFunc(terms, func(t term) bool { return t.factor.Sign() == 0 }), a.constant}
}

// order numbers the variables, inputs first.
func (v variable) order() int {
	if v.output {
		return maxVariables + v.index
	}
	return v.index
}

// enclose returns the floats next to x, which are equal if x is one.
func enclose(x *big.Rat) interval.I {
	f, exact := x.Float64()
	switch {
	case exact:
		return interval.Point(f)
	case math.IsInf(f, 0):
		return interval.Whole()
	case new(big.Rat).SetFloat64(f).Cmp(x) < 0:
		return interval.I{Lo: f, Hi: math.Nextafter(f, math.Inf(1))}
	}
	return interval.I{Lo: math.Nextafter(f, math.Inf(-1)), Hi: f}
}
