package expr

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// parser descends through
//
//	equation = sum ["=" sum]
//	sum      = product {("+" | "-") product}
//	product  = signed {("*" | "/") signed}
//	signed   = ("+" | "-") signed | operand ["^" signed]
//	operand  = number | name | name "(" sum ")" | "(" sum ")"
type parser struct {
	reading
	names  *coordinates
	domain Domain
	graph  *graph
	forms  *normalizer
	// unproved is set if functions of the variables need no proof that they are analytic.
	unproved bool
	// dependencies and steps count what the limits restrict.
	dependencies, steps int

	// An equation leaves its root. Conditions leave their comparisons, and cases as in Set.
	root        *node
	comparisons []comparison
	cases       [][]int
}

// reading is the parser's place in one text.
type reading struct {
	source string
	tokens []token
	depth  int
	z      *node // what z stands for, in one of our own formulas
}

func newParser(source string, names *coordinates, d Domain) *parser {
	return &parser{reading: reading{source: source, tokens: lex(source)}, names: names, domain: d, graph: newGraph(), forms: newNormalizer(nil)}
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fault(at token, format string, args ...any) *Error {
	return &Error{Source: p.source, Column: at.column, Reason: fmt.Sprintf(format, args...)}
}

func (p *parser) fail(at token, format string, args ...any) error {
	return p.fault(at, format, args...)
}

func (p *parser) equation() (err error) {
	if p.root, err = p.sum(); err != nil {
		return err
	}
	if p.peek().is("=") {
		p.next()
		right, err := p.sum()
		if err != nil {
			return err
		}
		p.root = p.graph.difference(p.root, right)
	}
	if t := p.peek(); slices.Contains(relations, t.text) {
		return p.fail(t, "this must be an equation; geometry takes an inequality as `Where`")
	}
	return p.end()
}

func (p *parser) end() error {
	if t := p.peek(); t.kind != tokenEnd {
		return p.unexpected(t)
	}
	return nil
}

func (p *parser) descend() error {
	if p.depth > MaxNesting {
		return p.fail(p.peek(), "a formula may nest at most %d levels deep", MaxNesting)
	}
	p.depth++
	return nil
}

func (p *parser) ascend() { p.depth-- }

// unexpected explains a token that follows a complete operand.
func (p *parser) unexpected(t token) error {
	switch {
	case t.kind != tokenSymbol || t.is("("):
		return p.fail(t, "an operator is missing before %v; write products with *, as in 2*x", t)
	case t.is(")"):
		return p.fail(t, "this parenthesis closes nothing")
	case t.is(","):
		return p.fail(t, "unexpected comma; functions take one argument, and decimals are written 0.5")
	}
	return p.fail(t, "unexpected %v", t)
}

func (p *parser) sum() (*node, error) {
	var terms []*node
	for sign := (token{}); ; sign = p.next() {
		term, err := p.product()
		if err != nil {
			return nil, err
		}
		if sign.is("-") {
			term = p.graph.negate(term)
		}
		terms = append(terms, term)
		if !p.peek().is("+") && !p.peek().is("-") {
			return p.graph.sum(terms), nil
		}
	}
}

func (p *parser) product() (*node, error) {
	left, err := p.signed()
	for err == nil && (p.peek().is("*") || p.peek().is("/")) {
		operator := p.next()
		var right *node
		if right, err = p.signed(); err == nil && operator.is("/") {
			right, err = p.call(operator, reciprocal, right)
		}
		if err == nil {
			left, err = p.limited(operator, p.graph.product(left, right))
		}
	}
	return left, err
}

func (p *parser) signed() (*node, error) {
	if err := p.descend(); err != nil {
		return nil, err
	}
	defer p.ascend()

	if p.peek().is("+") || p.peek().is("-") {
		sign := p.next()
		n, err := p.signed()
		if err == nil && sign.is("-") {
			n = p.graph.negate(n)
		}
		return n, err
	}
	base, err := p.operand()
	if err != nil || !p.peek().is("^") {
		return base, err
	}
	caret := p.next()
	exponent, err := p.signed()
	if err != nil {
		return nil, err
	}
	return p.power(caret, base, exponent)
}

func (p *parser) power(at token, base, exponent *node) (*node, error) {
	exp := functions()["exp"]
	if base.fn == exp && base.args[0].is(1) {
		return p.call(at, exp, exponent)
	}
	if exponent.op == opNumber && exponent.number.IsInt() {
		return p.integerPower(at, base, exponent.number.Num())
	}
	if p.mustProve(base) && !p.signedSpan(base).positive() {
		return nil, p.failOnDomain(at, base, "a power that is not a whole number needs a base that is provably positive")
	}
	if twice := p.graph.product(exponent, p.graph.integer(2)); twice.op == opNumber && twice.number.IsInt() {
		return p.integerPower(at, p.graph.call(squareRoot, base), twice.number.Num())
	}
	log := p.graph.call(logarithm, base)
	return p.call(at, exp, p.graph.product(exponent, log))
}

func (p *parser) integerPower(at token, base *node, exponent *big.Int) (*node, error) {
	if exponent.CmpAbs(big.NewInt(MaxExponent)) > 0 {
		return nil, p.fail(at, "an exponent may be at most %d in size", MaxExponent)
	}
	k := int(exponent.Int64())
	if k < 0 {
		var err error
		if base, err = p.call(at, reciprocal, base); err != nil {
			return nil, err
		}
		k = -k
	}
	if base.op == opNumber && ratBits(base.number)*k > 2*maxConstantBits {
		return nil, p.longConstant(at)
	}
	return p.limited(at, p.graph.power(base, k))
}

func (p *parser) limited(at token, n *node) (*node, error) {
	switch {
	case p.z != nil && p.unproved:
	case n.degree > MaxDegree:
		return nil, p.fail(at, "the degree may be at most %d", MaxDegree)
	case n.op == opNumber && ratBits(n.number) > maxConstantBits:
		return nil, p.longConstant(at)
	}
	return n, nil
}

func (p *parser) longConstant(at token) error {
	return p.fail(at, "a constant may take at most %d bits as a fraction", maxConstantBits)
}

func (p *parser) operand() (*node, error) {
	t := p.next()
	switch {
	case t.kind == tokenNumber:
		return p.number(t)
	case t.kind == tokenName:
		return p.name(t)
	case t.is("("):
		return p.group(t)
	case t.is("|"):
		return nil, p.fail(t, "write |x| as abs(x), which is not analytic where x changes sign")
	}
	return nil, p.fail(t, "expected a number, a variable or a function, not %v", t)
}

// group reads what follows an opening parenthesis.
func (p *parser) group(open token) (*node, error) {
	n, err := p.sum()
	if err != nil {
		return nil, err
	}
	return n, p.close(open)
}

func (p *parser) close(open token) error {
	switch t := p.next(); {
	case t.kind == tokenEnd:
		return p.fail(open, "this parenthesis is never closed")
	case !t.is(")"):
		return p.unexpected(t)
	}
	return nil
}

func (p *parser) number(t token) (*node, error) {
	if _, power, ok := strings.Cut(t.text, "e"); ok {
		if k, err := strconv.Atoi(power); err != nil || k < -maxPowerOfTen || k > maxPowerOfTen {
			return nil, p.fail(t, "a power of ten may be at most %d in size", maxPowerOfTen)
		}
	}
	r, ok := new(big.Rat).SetString(t.text)
	if !ok {
		return nil, p.fail(t, "%v is not a number", t)
	}
	return p.limited(t, p.graph.number(r))
}
