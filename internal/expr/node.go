package expr

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/tubular/tubular/internal/numeric/interval"
)

type op uint8

const (
	opNumber op = iota
	opPi
	opVariable
	opSum
	opNegate
	opProduct
	opPower
	opCall
)

// A node is one distinct subformula.
type node struct {
	op     op
	args   []*node
	number *big.Rat  // opNumber
	k      int       // the variable of opVariable, the exponent of opPower
	fn     *function // opCall

	constant bool // no variable occurs in it
	rational bool // it is a polynomial with rational coefficients
	mentions int  // of variables, up to MaxVariables
	degree   int  // in the variables and the chain, before cancellation
	height   int  // of its tree
	span     span // holds every value it takes on the domain
	// abbreviated, if set, is a shorter way to write it.
	abbreviated *abbreviated
}

type abbreviated struct {
	name string
	arg  *node
}

// A graph builds nodes, folding rational constants and sharing equal nodes.
type graph struct {
	nodes     map[string]*node
	sinusoids map[sinusoidKey]*function
	// partial lists the calls that are not analytic everywhere, whether or not a formula keeps them.
	partial []*node
}

func newGraph() *graph {
	return &graph{nodes: map[string]*node{}, sinusoids: map[sinusoidKey]*function{}}
}

func (g *graph) intern(n node) *node {
	var key strings.Builder
	fmt.Fprint(&key, n.op, n.k)
	if n.number != nil {
		key.WriteString(" " + ratKey(n.number))
	}
	if n.fn != nil {
		key.WriteString(" " + n.fn.name)
	}
	n.constant, n.rational = n.op != opVariable, n.op != opCall && n.op != opPi
	for _, a := range n.args {
		n.mentions = min(n.mentions+a.mentions, MaxVariables)
		n.height = max(n.height, a.height+1)
		fmt.Fprintf(&key, " %p", a)
		n.constant, n.rational = n.constant && a.constant, n.rational && a.rational
	}
	if known, ok := g.nodes[key.String()]; ok {
		return known
	}
	if n.constant {
		n.degree = 0
	}
	g.nodes[key.String()] = &n
	return &n
}

// ratKey spells r in linear time.
func ratKey(r *big.Rat) string { return r.Num().Text(16) + "/" + r.Denom().Text(16) }

func ratBits(r *big.Rat) int { return r.Num().BitLen() + r.Denom().BitLen() }

func (g *graph) number(r *big.Rat) *node {
	return g.intern(node{op: opNumber, number: r, span: ratSpan(r)})
}

func (g *graph) integer(k int64) *node { return g.number(big.NewRat(k, 1)) }

func (g *graph) pi() *node { return g.intern(node{op: opPi, span: closed(interval.Pi)}) }

func (g *graph) variable(i int, s span) *node {
	return g.intern(node{op: opVariable, k: i, mentions: 1, degree: 1, span: s})
}

func (n *node) is(k int64) bool {
	return n.op == opNumber && n.number.Cmp(big.NewRat(k, 1)) == 0
}

// sum adds the terms in their order, with the numbers gathered in the place of the first.
func (g *graph) sum(terms []*node) *node {
	var args []*node
	for _, t := range g.gather(terms) {
		if !t.is(0) {
			args = append(args, t)
		}
	}
	switch len(args) {
	case 0:
		return g.integer(0)
	case 1:
		return args[0]
	}
	n := node{op: opSum, args: args}
	for _, a := range args {
		n.degree = max(n.degree, a.degree)
		n.span = n.span.add(a.span)
	}
	return g.intern(n)
}

func (g *graph) difference(a, b *node) *node { return g.sum([]*node{a, g.negate(b)}) }

func (g *graph) gather(terms []*node) []*node {
	var out []*node
	first, total := -1, new(big.Rat)
	for _, t := range terms {
		if t.op != opNumber || ratBits(total) > maxConstantBits {
			out = append(out, t)
			continue
		}
		if first < 0 {
			first, out = len(out), append(out, t)
		}
		total.Add(total, t.number)
	}
	if first >= 0 {
		out[first] = g.number(total)
	}
	return out
}

func (g *graph) negate(a *node) *node {
	switch a.op {
	case opNumber:
		return g.number(new(big.Rat).Neg(a.number))
	case opNegate:
		return a.args[0]
	}
	return g.intern(node{op: opNegate, args: []*node{a}, degree: a.degree, span: a.span.negate()})
}

func (g *graph) product(a, b *node) *node {
	switch {
	case a.op == opNumber && b.op == opNumber:
		return g.number(new(big.Rat).Mul(a.number, b.number))
	case a.is(0) || b.is(1):
		return a
	case b.is(0) || a.is(1):
		return b
	case a == b:
		return g.power(a, 2) // a square encloses more tightly than a product
	case a.op == opProduct && a.args[1] == b:
		return g.product(a.args[0], g.power(b, 2))
	}
	return g.intern(node{op: opProduct, args: []*node{a, b}, degree: a.degree + b.degree, span: a.span.mul(b.span)})
}

// power returns a^k for k >= 0.
func (g *graph) power(a *node, k int) *node {
	switch {
	case k == 0:
		return g.integer(1)
	case k == 1:
		return a
	case a.op == opNumber:
		e := big.NewInt(int64(k))
		num, den := new(big.Int).Exp(a.number.Num(), e, nil), new(big.Int).Exp(a.number.Denom(), e, nil)
		return g.number(new(big.Rat).SetFrac(num, den))
	}
	return g.intern(node{op: opPower, args: []*node{a}, k: k, degree: a.degree * k, span: a.span.pow(k)})
}

// call returns fn(a) for an a whose values lie in the domain of fn.
func (g *graph) call(fn *function, a *node) *node {
	if a.op == opNumber {
		if r := fn.exact(a.number); r != nil {
			return g.number(r)
		}
	}
	_, degree := fn.chain.Degrees(a.degree)
	n := g.intern(node{op: opCall, args: []*node{a}, fn: fn, degree: degree, span: fn.image(a.span)})
	if fn.requires != nil && !a.constant {
		g.partial = append(g.partial, n)
	}
	return n
}

// walk visits n and everything below it that is not yet seen, operands first.
func (n *node) walk(seen map[*node]bool, visit func(*node)) {
	if seen[n] {
		return
	}
	seen[n] = true
	for _, a := range n.args {
		a.walk(seen, visit)
	}
	visit(n)
}
