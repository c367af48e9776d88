package expr

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Parse reads a formula, or an equation "a = b" as a − b. A failure is an [*Error].
func Parse(source string) (*Expr, error) {
	if utf8.RuneCountInString(source) > MaxLength {
		return nil, &Error{source, MaxLength + 1, fmt.Sprintf("a formula may have at most %d characters", MaxLength)}
	}
	p := parser{source: source, tokens: lex(source), graph: newGraph(), forms: newNormalizer(nil)}
	root, err := p.equation()
	if err != nil {
		return nil, err
	}
	return newExpr(source, root, p.dim, p.indexed), nil
}

// parser descends through
//
//	equation = sum ["=" sum]
//	sum      = product {("+" | "-") product}
//	product  = signed {("*" | "/") signed}
//	signed   = ("+" | "-") signed | operand ["^" signed]
//	operand  = number | name | name "(" sum ")" | "(" sum ")"
type parser struct {
	source string
	tokens []token
	graph  *graph
	forms  *normalizer
	depth  int

	dependencies int

	dim     int
	indexed bool
	z       *node // set while reading a chain link, whose domain is known and whose z stands for this
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != tokenEnd {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fail(at token, format string, args ...any) error {
	return &Error{p.source, at.column, fmt.Sprintf(format, args...)}
}

func (p *parser) equation() (*node, error) {
	left, err := p.sum()
	if err != nil {
		return nil, err
	}
	if p.peek().is("=") {
		p.next()
		right, err := p.sum()
		if err != nil {
			return nil, err
		}
		left = p.graph.sum([]*node{left, p.graph.negate(right)})
	}
	if t := p.peek(); t.kind != tokenEnd {
		return nil, p.unexpected(t)
	}
	return left, nil
}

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
	if p.depth > MaxNesting {
		return nil, p.fail(p.peek(), "a formula may nest at most %d levels deep", MaxNesting)
	}
	p.depth++
	defer func() { p.depth-- }()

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
	if !p.signedSpan(base).positive() {
		return nil, p.fail(at, "a power that is not a whole number needs a base that is provably positive everywhere: %s", wholeSpace)
	}
	if twice := p.graph.product(exponent, p.graph.integer(2)); twice.op == opNumber && twice.number.IsInt() {
		return p.integerPower(at, p.graph.call(squareRoot, base, p.signedSpan(base)), twice.number.Num())
	}
	log := p.graph.call(logarithm, base, p.signedSpan(base))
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
	case p.z != nil:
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
		return nil, p.fail(t, "%s", refusal("abs"))
	}
	return nil, p.fail(t, "expected a number, a variable or a function, not %v", t)
}

// group reads what follows an opening parenthesis.
func (p *parser) group(open token) (*node, error) {
	n, err := p.sum()
	if err != nil {
		return nil, err
	}
	switch t := p.next(); {
	case t.kind == tokenEnd:
		return nil, p.fail(open, "this parenthesis is never closed")
	case !t.is(")"):
		return nil, p.unexpected(t)
	}
	return n, nil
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
