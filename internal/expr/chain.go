package expr

import (
	"maps"
	"slices"

	"github.com/tubular/tubular/pfaffian"
)

// Chain presents a formula as a polynomial in its variables and a Pfaffian chain.
type Chain struct {
	Format     pfaffian.Format
	Autonomous bool // no variable appears in any of the polynomials
	Links      []Link
	Value      Polynomial
}

// Link is one function of a chain.
type Link struct {
	Name       Text
	Definition Text      // in the variables alone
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
func (e *Expr) Format() pfaffian.Format {
	c := newChainer()
	return c.format(c.expand(e.root))
}

// Formats returns the formats of several formulas on one chain that serves them all.
func Formats(formulas []*Expr) []pfaffian.Format {
	c := newChainer()
	for _, e := range formulas {
		c.expand(e.root)
	}
	formats := make([]pfaffian.Format, len(formulas))
	for i, e := range formulas {
		formats[i] = c.format(c.expand(e.root))
	}
	return formats
}

// Chain returns the formula's chain, in which equal functions appear once.
func (e *Expr) Chain() Chain {
	c := newChainer()
	value := c.expand(e.root)
	w := writer{e, c.forms.calls}
	out := Chain{Format: c.format(value), Autonomous: autonomous(value), Value: w.polynomial(value)}
	for i, l := range c.links {
		link := Link{Name: w.symbol(firstFunction + i), Definition: w.formula(l.definition)}
		for _, v := range slices.Sorted(maps.Keys(l.gradient)) {
			link.Partials = append(link.Partials, Partial{w.symbol(v), w.polynomial(l.gradient[v])})
			out.Autonomous = out.Autonomous && autonomous(l.gradient[v])
		}
		out.Links = append(out.Links, link)
	}
	return out
}

func autonomous(p poly) bool {
	return !p.opaque && !slices.ContainsFunc(p.symbols(), func(s int) bool { return s >= 0 && s < firstFunction })
}

// A chainer writes formulas as polynomials in the variables and a chain that
// it extends as it meets calls. Link i is the symbol firstFunction + i.
type chainer struct {
	expander
	graph *graph
	forms *normalizer
	links []link
	index map[string]int // the link with a given normal form
	alpha int
}

type link struct {
	definition *node
	gradient   map[int]poly
}

func newChainer() *chainer {
	c := &chainer{graph: newGraph(), forms: newNormalizer(nil), index: map[string]int{}, alpha: 1}
	c.expander = expander{leaf: c.call, done: map[*node]poly{}}
	return c
}

func (c *chainer) format(value poly) pfaffian.Format {
	return pfaffian.Format{Alpha: c.alpha, Beta: value.degree, S: len(c.links)}
}

func (c *chainer) call(n *node) poly {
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
			c.extend(definition, c.substitute(l.Derivative, values), inner)
		}
	}
	return c.substitute(n.fn.chain.Value, values)
}

// define reads the formula of a link, with arg in the place of z.
func (c *chainer) define(l pfaffian.Link, arg *node) *node {
	p := parser{source: l.Formula, tokens: lex(l.Formula), graph: c.graph, forms: c.forms, z: arg}
	n, err := p.equation()
	if err != nil {
		panic("expr: an activation's chain has a faulty " + err.Error())
	}
	return n
}

// extend adds a link whose gradient is slope·inner, by the chain rule.
func (c *chainer) extend(definition *node, slope poly, inner map[int]poly) {
	l := link{definition, map[int]poly{}}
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

// gradient returns the partial derivatives of n by the variables. Maps are
// visited in order here, so that the allowance always runs out at the same place.
func (c *chainer) gradient(n *node) map[int]poly {
	p := c.expand(n)
	partials, ok := c.partials(p)
	if !ok {
		return c.opaqueGradient(n, p.degree)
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
	return out
}

// opaqueGradient bounds the degrees of the partial derivatives by Lemma 2.4.
func (c *chainer) opaqueGradient(n *node, degree int) map[int]poly {
	var variables []int
	slope := max(degree-1, 0)
	n.walk(map[*node]bool{}, func(m *node) {
		if m.op == opVariable {
			variables = append(variables, m.k)
		} else if m.op == opCall && !m.constant {
			slope = c.alpha + degree - 1
		}
	})
	out := map[int]poly{}
	for _, v := range variables {
		out[v] = poly{degree: slope, opaque: true}
	}
	return out
}
