package expr

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text is a piece of mathematics in the formula language and in LaTeX.
type Text struct{ Plain, LaTeX string }

func same(s string) Text { return Text{s, s} }

// compose fills a plain and a LaTeX pattern with the two spellings of the parts.
func compose(plain, latex string, parts ...Text) Text {
	a, b := make([]any, len(parts)), make([]any, len(parts))
	for i, p := range parts {
		a[i], b[i] = p.Plain, p.LaTeX
	}
	return Text{fmt.Sprintf(plain, a...), fmt.Sprintf(latex, b...)}
}

func join(parts []Text, separator Text) Text {
	a, b := make([]string, len(parts)), make([]string, len(parts))
	for i, p := range parts {
		a[i], b[i] = p.Plain, p.LaTeX
	}
	return Text{strings.Join(a, separator.Plain), strings.Join(b, separator.LaTeX)}
}

func parenthesized(t Text) Text { return compose("(%s)", `\left(%s\right)`, t) }
func raised(t Text, k int) Text { return compose("%s^%s", "%s^{%s}", t, same(strconv.Itoa(k))) }

// signedSum joins terms, turning "+ -" into "-".
func signedSum(terms []Text) Text {
	t := join(terms, same(" + "))
	return Text{strings.ReplaceAll(t.Plain, "+ -", "- "), strings.ReplaceAll(t.LaTeX, "+ -", "- ")}
}

// numberText writes r as a decimal if it is one, and as a fraction otherwise.
func numberText(r *big.Rat) Text {
	if digits, exact := r.FloatPrec(); exact {
		return same(r.FloatString(digits))
	}
	if r.Sign() < 0 {
		return compose("-%s", "-%s", numberText(new(big.Rat).Neg(r)))
	}
	return compose("%s/%s", `\frac{%s}{%s}`, same(r.Num().String()), same(r.Denom().String()))
}

// A writer spells the nodes and polynomials of one formula.
type writer struct {
	variables []string
	constants map[int]*node
	links     map[int]string
}

func (w writer) symbol(s int) Text {
	switch {
	case s < 0:
		return w.factor(w.constants[s])
	case s >= firstFunction:
		return nameText(w.links[s-firstFunction])
	}
	return nameText(w.variables[s])
}

var greek = strings.Fields("alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega")

// nameText sets a name's final digits as a subscript, and a word upright.
func nameText(name string) Text {
	stem := strings.TrimRight(name, "0123456789")
	digits, latex := name[len(stem):], strings.TrimSuffix(stem, "_")
	if slices.Contains(greek, latex) {
		latex = `\` + latex
	} else if utf8.RuneCountInString(latex) > 1 {
		latex = `\mathrm{` + strings.ReplaceAll(latex, "_", `\_`) + "}"
	}
	if digits != "" {
		latex += "_{" + digits + "}"
	}
	return Text{name, latex}
}

func (w writer) polynomial(p poly) Polynomial {
	if p.opaque {
		return Polynomial{Degree: p.degree}
	}
	if p.isZero() {
		return Polynomial{Text: same("0")}
	}
	terms := make([]Text, len(p.terms))
	for i, t := range p.terms {
		terms[i] = w.term(t)
	}
	return Polynomial{signedSum(terms), p.degree}
}

func (w writer) term(t term) Text {
	var parts []Text
	if size := numberText(new(big.Rat).Abs(t.coeff)); size.Plain != "1" || len(t.factors) == 0 {
		parts = append(parts, size)
	}
	for _, f := range t.factors {
		part := w.symbol(f.symbol)
		if f.power > 1 {
			part = raised(part, f.power)
		}
		parts = append(parts, part)
	}
	product := join(parts, Text{"*", `\,`})
	if t.coeff.Sign() < 0 {
		return compose("-%s", "-%s", product)
	}
	return product
}

func (w writer) formula(n *node) Text {
	if n.abbreviated != nil {
		return w.application(n.abbreviated.name, n.abbreviated.arg)
	}
	switch n.op {
	case opNumber:
		return numberText(n.number)
	case opPi:
		return Text{"pi", `\pi`}
	case opVariable:
		return w.symbol(n.k)
	case opSum:
		terms := make([]Text, len(n.args))
		for i, a := range n.args {
			terms[i] = w.formula(a)
		}
		return signedSum(terms)
	case opNegate:
		t := w.summand(n.args[0])
		if strings.HasPrefix(t.Plain, "-") {
			t = parenthesized(t)
		}
		return compose("-%s", "-%s", t)
	case opProduct:
		return w.product(n)
	case opPower:
		return raised(w.factor(n.args[0]), n.k)
	}
	return w.call(n)
}

// product writes a run of factors, which leans left, in one pass.
func (w writer) product(n *node) Text {
	var parts []Text
	for ; n.op == opProduct && n.abbreviated == nil; n = n.args[0] {
		switch b := n.args[1]; {
		case b.fn == reciprocal && b.abbreviated == nil:
			parts = append(parts, compose("/%s", "/%s", w.factor(b.args[0])))
		case b.op == opNumber && b.number.Num().Cmp(big.NewInt(1)) == 0:
			parts = append(parts, same("/"+b.number.Denom().String()))
		case b.op == opPower:
			parts = append(parts, compose("*%s", `\cdot %s`, w.formula(b)))
		default:
			parts = append(parts, compose("*%s", `\cdot %s`, w.factor(b)))
		}
	}
	parts = append(parts, w.summand(n))
	slices.Reverse(parts)
	return join(parts, Text{})
}

func (w writer) call(n *node) Text {
	switch n.fn {
	case reciprocal:
		arg := w.formula(n.args[0])
		return Text{"1/" + asFactor(n.args[0], arg).Plain, `\frac{1}{` + arg.LaTeX + "}"}
	case squareRoot:
		return compose("sqrt(%s)", `\sqrt{%s}`, w.formula(n.args[0]))
	}
	if isRealPower(n) {
		exponent, log := n.args[0].args[0], n.args[0].args[1]
		return compose("%s^%s", "%s^{%s}", w.factor(log.args[0]), w.factor(exponent))
	}
	return w.application(n.fn.name, n.args[0])
}

// isRealPower reports whether n is exp(a·log b), which is how b^a is built.
func isRealPower(n *node) bool {
	return n.op == opCall && n.fn.name == "exp" && n.args[0].op == opProduct && n.args[0].args[1].fn == logarithm
}

func (w writer) application(name string, arg *node) Text {
	return compose("%s(%s)", `\operatorname{%s}\left(%s\right)`, Text{name, strings.ReplaceAll(name, "_", `\_`)}, w.formula(arg))
}

// summand writes n so that a sign before it, or a factor after it, applies to the whole.
func (w writer) summand(n *node) Text {
	if n.op == opSum && n.abbreviated == nil {
		return parenthesized(w.formula(n))
	}
	return w.formula(n)
}

// factor writes n so that any operator applies to the whole.
func (w writer) factor(n *node) Text { return asFactor(n, w.formula(n)) }

func asFactor(n *node, t Text) Text {
	switch {
	case n.op == opVariable, n.op == opPi, n.abbreviated != nil, n.op == opCall && n.fn != reciprocal && !isRealPower(n),
		n.op == opNumber && !strings.ContainsAny(t.Plain, "-/"):
		return t
	}
	return parenthesized(t)
}
