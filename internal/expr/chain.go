package expr

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tubular/tubular/pfaffian"
)

// Chain presents a formula as a polynomial in its variables and a Pfaffian chain.
type Chain struct {
	Format     pfaffian.Format
	Autonomous bool // no variable appears in any of the polynomials
	Entire     bool // the formula needs no smaller domain than the whole space
	Links      []Link
	Value      Polynomial
}

// Link is one function of a chain.
type Link struct {
	Name       Text
	Definition Text      // in the variables alone; empty if the user declared the link
	Partials   []Partial // those that are not identically 0
}

// Partial is the derivative of a link by one variable.
type Partial struct {
	Variable Text
	Polynomial
}

// Polynomial is a polynomial in the variables and links. Its text is empty if
// it is too long to write out; Degree is then an upper bound.
type Polynomial struct {
	Text
	Degree int
}

// Format returns the Pfaffian format of the formula.
func (e *Expr) Format() pfaffian.Format { return Formats([]*Expr{e})[0] }

// Formats returns the formats of several formulas on one chain that serves them all.
func Formats(formulas []*Expr) []pfaffian.Format {
	c := newChainer()
	values := make([]poly, len(formulas))
	for i, e := range formulas {
		values[i] = c.expand(e.root)
	}
	links := c.needed(values...)
	formats := make([]pfaffian.Format, len(formulas))
	for i, value := range values {
		formats[i] = c.format(value, links)
	}
	return formats
}

// Chain returns the formula's chain, in which equal functions appear once.
func (e *Expr) Chain() Chain { return newChainer().present(e) }

func (c *chainer) present(e *Expr) Chain {
	value := c.expand(e.root)
	links := c.needed(value)
	w := writer{variables: e.names, constants: c.forms.calls, links: c.linkNames(links, e.names)}
	out := Chain{Format: c.format(value, links), Autonomous: autonomous(value), Value: w.polynomial(value), Entire: e.domain.whole()}
	for _, i := range links {
		l, link := c.links[i], Link{Name: w.symbol(firstFunction + i)}
		if l.definition != nil {
			link.Definition = w.formula(l.definition)
		}
		for _, v := range slices.Sorted(maps.Keys(l.gradient)) {
			link.Partials = append(link.Partials, Partial{w.symbol(v), w.polynomial(l.gradient[v])})
			out.Autonomous = out.Autonomous && autonomous(l.gradient[v])
		}
		out.Links = append(out.Links, link)
	}
	return out
}

// linkNames calls the links q1, q2, ..., but for those that the user has named.
func (c *chainer) linkNames(links []int, taken []string) map[int]string {
	names, count := map[int]string{}, 0
	for _, i := range links {
		for names[i] = c.links[i].name; c.links[i].name == "" && (names[i] == "" || slices.Contains(taken, names[i])); {
			count++
			names[i] = "q" + strconv.Itoa(count)
		}
	}
	return names
}

// needed lists the links in order, without any logarithm on which nothing depends,
// such as that in x^π = exp(π·log x). The others stay as Table 1 has them.
func (c *chainer) needed(values ...poly) (links []int) {
	wanted, all := make([]bool, len(c.links)), false
	want := func(p poly) {
		all = all || p.opaque
		for _, symbol := range p.symbols() {
			if symbol >= firstFunction {
				wanted[symbol-firstFunction] = true
			}
		}
	}
	for _, value := range values {
		want(value)
	}
	for i, l := range slices.Backward(c.links) {
		if all || wanted[i] || l.definition == nil || l.definition.fn != logarithm {
			links = append(links, i)
			for _, p := range l.gradient {
				want(p)
			}
		}
	}
	slices.Reverse(links)
	return links
}

func autonomous(p poly) bool {
	return !p.opaque && !slices.ContainsFunc(p.symbols(), func(s int) bool { return s >= 0 && s < firstFunction })
}

// A chainer writes formulas as polynomials in the variables and a chain that
// it extends as it meets calls. Link i is the symbol firstFunction + i.
type chainer struct {
	expander
	forms  *normalizer
	parser *parser // reads the links' formulas
	links  []link
	index  map[string]int // the link with a given normal form
	// declared gives the link of each variable that stands for one.
	declared map[int]int
	alpha    int
}

// A link has a definition or, if the user declared it, a name.
type link struct {
	name       string
	definition *node
	gradient   map[int]poly
}

func newChainer() *chainer {
	p := newParser("", &coordinates{}, Domain{})
	p.unproved = true
	c := &chainer{forms: newNormalizer(nil), parser: p, index: map[string]int{}, declared: map[int]int{}, alpha: 1}
	c.expander = expander{leaf: c.call, done: map[*node]poly{}}
	return c
}

func (c *chainer) format(value poly, links []int) pfaffian.Format {
	f := pfaffian.Format{Alpha: 1, Beta: value.degree, S: len(links)}
	for _, i := range links {
		for _, p := range c.links[i].gradient {
			f.Alpha = max(f.Alpha, p.degree)
		}
	}
	return f
}

func (c *chainer) call(n *node) poly {
	if i, ok := c.declared[n.k]; ok && n.op == opVariable {
		return symbolPoly(firstFunction + i)
	}
	if n.op != opCall || n.constant {
		return c.forms.expand(n)
	}
	arg := n.args[0]
	values := []poly{c.expand(arg)} // of z, q_1, q_2, ... in the function's own chain
	if i, ok := c.index[c.forms.key(n)]; ok {
		return symbolPoly(firstFunction + i)
	}
	inner := c.gradient(arg)
	for _, l := range n.fn.chain.Links {
		definition := c.define(l, arg)
		key := c.forms.key(definition)
		i, shared := c.index[key]
		if !shared {
			i = len(c.links)
			c.index[key] = i
		}
		values = append(values, symbolPoly(firstFunction+i))
		if !shared {
			c.extend(link{definition: definition}, c.substitute(l.Derivative, values), inner)
		}
	}
	value := c.substitute(n.fn.chain.Value, values)
	if n.fn.unwritten {
		return poly{degree: value.degree, opaque: true}
	}
	return value
}

// define reads the formula of a link, with arg in the place of z.
func (c *chainer) define(l pfaffian.Link, arg *node) *node {
	n, err := c.parser.substituted(l.Formula, arg)
	if err != nil {
		panic("expr: an activation's chain has a faulty " + err.Error())
	}
	return n
}

// extend adds a link whose gradient is slope·inner, by the chain rule.
func (c *chainer) extend(l link, slope poly, inner map[int]poly) {
	l.gradient = map[int]poly{}
	for _, v := range slices.Sorted(maps.Keys(inner)) {
		if p := c.mul(slope, inner[v]); !p.isZero() {
			l.gradient[v] = p
			c.alpha = max(c.alpha, p.degree)
		}
	}
	c.links = append(c.links, l)
}

func (c *chainer) substitute(p pfaffian.Poly, values []poly) poly {
	parts := make([]poly, len(p))
	for i, t := range p {
		parts[i] = constantPoly(t.Coeff)
		for j, k := range t.Powers {
			if k > 0 {
				parts[i] = c.mul(parts[i], c.pow(values[j], k))
			}
		}
	}
	return c.sum(parts...)
}

// gradient returns the partial derivatives of n by the variables.
func (c *chainer) gradient(n *node) map[int]poly {
	p := c.expand(n)
	if gradient, ok := c.polynomialGradient(p); ok {
		return gradient
	}
	return c.opaqueGradient(n, p.degree)
}

// polynomialGradient fails if it would cost too much. Maps are visited in order
// here, so that the allowance always runs out at the same place.
func (c *chainer) polynomialGradient(p poly) (map[int]poly, bool) {
	partials, ok := c.partials(p)
	if !ok {
		return nil, false
	}
	parts := map[int][]poly{}
	for _, symbol := range slices.Sorted(maps.Keys(partials)) {
		if symbol < firstFunction {
			parts[symbol] = append(parts[symbol], partials[symbol])
			continue
		}
		inner := c.links[symbol-firstFunction].gradient
		for _, v := range slices.Sorted(maps.Keys(inner)) {
			parts[v] = append(parts[v], c.mul(partials[symbol], inner[v]))
		}
	}
	out := map[int]poly{}
	for _, v := range slices.Sorted(maps.Keys(parts)) {
		out[v] = c.sum(parts[v]...)
	}
	return out, true
}

// opaqueGradient bounds the degrees of the partial derivatives by Lemma 2.4.
func (c *chainer) opaqueGradient(n *node, degree int) map[int]poly {
	var variables []int
	slope := max(degree-1, 0)
	n.walk(map[*node]bool{}, func(m *node) {
		switch i, declared := c.declared[m.k]; {
		case m.op == opVariable && declared:
			variables, slope = slices.AppendSeq(variables, maps.Keys(c.links[i].gradient)), c.alpha+degree-1
		case m.op == opVariable:
			variables = append(variables, m.k)
		case m.op == opCall && !m.constant:
			slope = c.alpha + degree - 1
		}
	})
	out := map[int]poly{}
	for _, v := range variables {
		out[v] = poly{degree: slope, opaque: true}
	}
	return out
}
