package onnx

import (
	"maps"
	"math"
	"slices"
)

// arithmetic gives meaning to the real operations of a graph. The operators
// only say which elements meet; plain computes numbers, and lowering formulas.
type arithmetic interface {
	// enter announces the node whose operations follow.
	enter(n *node)
	unary(f function, a scalar) scalar
	binary(op operation, a, b scalar) scalar
	// dot returns Σ as[i]·bs[i]. It keeps neither slice.
	dot(as, bs []scalar) scalar
	// affine sets out to f·xs + bias, for a bias that is constant or nil. It keeps no slice.
	affine(out []scalar, f *filter, xs, bias []scalar)
	// condense returns xs, prepared for an affine map that reads each so many times to
	// make so many outputs. With no outputs, they are about to be read one by one.
	condense(xs []scalar, outputs, reads int) []scalar
	// largest returns the maximum of a window.
	largest(as []scalar) scalar
	// shares returns the parts, or their exponentials, over a common norm.
	shares(norm norm, parts []scalar) []scalar
	// sign is 1 or −1 if a has that sign at every input, and otherwise 0.
	sign(a scalar) int
	// argmax returns the index of the first largest score.
	argmax(scores []scalar) scalar
	// each returns f(a), applying f to every case if a is a discrete choice.
	each(a scalar, f func(scalar) scalar) scalar
}

// function is an elementwise ONNX operator with its attributes.
type function struct {
	name        string
	alpha, beta float64
}

type operation int

const (
	opAdd operation = iota
	opSub
	opMul
	opDiv
	opPow
	opMax
	opMin
)

// norm names the divisor of a vector of shares.
type norm string

const (
	normSoftmax    norm = "Softmax"
	normLogSoftmax norm = "LogSoftmax"
	normL1         norm = "L1"
)

// machine runs a graph in one arithmetic.
type machine struct {
	arithmetic
	budget    *budget
	live      map[string]bool
	encodes   bool // elements may be categories
	precision Type // the narrowest float type that a varying value has had
}

// run returns the graph's outputs for the given inputs.
func (m *machine) run(g *protoGraph, inputs []*tensor) []*tensor {
	values := maps.Clone(g.stored)
	m.live, m.encodes = g.live, g.mayEncode()
	for i, p := range g.inputs {
		values[p.name] = inputs[i]
		m.notePrecision(inputs[i])
	}
	readers := map[string]int{}
	for _, p := range g.outputs {
		readers[p.name]++
	}
	for _, n := range g.nodes {
		for _, name := range n.inputs {
			readers[name]++
		}
	}
	take := func(name string) *tensor {
		t := values[name]
		if t == nil && name != "" {
			refuse("it needs %q, an optional output that is not supported", name)
		}
		if readers[name]--; readers[name] == 0 {
			delete(values, name)
		}
		return t
	}
	for _, n := range g.nodes {
		within(n, func() {
			for i, t := range m.step(n, mapped(n.inputs, take)) {
				if i < len(n.outputs) && n.outputs[i] != "" {
					values[n.outputs[i]] = t
					m.notePrecision(t)
				}
			}
		})
	}
	return mapped(g.outputs, func(p port) *tensor {
		if values[p.name] == nil {
			refuse("the output %q is not supported", p.name)
		}
		return m.settled(values[p.name].unpacked(m.budget))
	})
}

func (m *machine) notePrecision(t *tensor) {
	if t.typ.IsFloat() && t.typ.Unit() > m.precision.Unit() && slices.ContainsFunc(t.data, scalar.varies) {
		m.precision = t.typ
	}
}

// step runs one node, and refuses any attribute that its operator did not read.
func (m *machine) step(n *node, inputs []*tensor) []*tensor {
	op := operators[n.operator()]
	if len(inputs) > op.inputs {
		refuse("it has %d inputs, and at most %d are understood", len(inputs), op.inputs)
	}
	for _, t := range inputs {
		if t != nil {
			m.budget.work.spend(len(t.data))
		}
	}
	if m.enter(n); m.encodes && !slices.Contains(discrete, n.op) {
		inputs = mapped(inputs, m.settled)
	}
	c := &call{machine: m, node: n, inputs: inputs, read: map[string]bool{}}
	outputs := op.run(c)
	for _, name := range slices.Sorted(maps.Keys(n.attrs)) {
		if !c.read[name] {
			unsupported("the attribute %q is not supported", name)
		}
	}
	return outputs
}

// call is one node being run.
type call struct {
	*machine
	node   *node
	inputs []*tensor
	read   map[string]bool
}

// optional returns input i, or nil if it is left out.
func (c *call) optional(i int) *tensor {
	if i < len(c.inputs) {
		return c.inputs[i].unpacked(c.budget)
	}
	return nil
}

func (c *call) in(i int) *tensor {
	if c.optional(i) == nil {
		refuse("input %d is missing", i)
	}
	return c.inputs[i]
}

// packed is real for an operator that can do without the tensor's data.
func (c *call) packed(i int) *tensor {
	if i < len(c.inputs) && c.inputs[i] != nil && c.inputs[i].raw != nil {
		return c.inputs[i]
	}
	return c.real(i)
}

// liveInput reports whether input i may depend on the values of the model's input.
func (c *call) liveInput(i int) bool { return c.live[c.node.inputs[i]] }

// real returns input i, which must hold floating-point numbers.
func (c *call) real(i int) *tensor {
	t := c.in(i)
	if !t.typ.IsFloat() {
		refuse("it computes in %v, and only floating-point arithmetic is supported; %s", t.typ, adviceFloat)
	}
	return t
}

// attr returns an attribute of the given type, or nil if it is absent.
func (c *call) attr(name string, typ Type) *tensor {
	c.read[name] = true
	a := c.node.attrs[name]
	if a == nil {
		return nil
	}
	if a.value == nil || a.value.typ != typ {
		refuse("the attribute %q is not of type %v", name, typ)
	}
	return a.value
}

// tensorAttr returns an attribute of any type, or nil if it is absent.
func (c *call) tensorAttr(name string) *tensor {
	if a := c.node.attrs[name]; a != nil && a.value != nil {
		return c.attr(name, a.value.typ)
	}
	return nil
}

// ignore accepts attributes that have no effect on the result.
func (c *call) ignore(names ...string) {
	for _, name := range names {
		c.read[name] = true
	}
}

func (c *call) int(name string, otherwise int) int {
	if t := c.attr(name, typeInt64); t != nil {
		return t.single().index()
	}
	return otherwise
}

func (c *call) flag(name string) bool { return c.int(name, 0) != 0 }

// float returns a float attribute. Like a stored one, its default is a float32.
func (c *call) float(name string, otherwise float32) float64 {
	t := c.attr(name, Float32)
	if t == nil {
		return float64(otherwise)
	}
	if math.IsNaN(t.single().x) {
		refuse("the attribute %q is NaN", name)
	}
	return t.single().x
}

func (c *call) string(name, otherwise string) string {
	if t := c.attr(name, typeString); t != nil {
		return t.single().label()
	}
	return otherwise
}

// ints returns a list attribute, or nil.
func (c *call) ints(name string) []int {
	if t := c.attr(name, typeInt64); t != nil {
		return t.ints()
	}
	return nil
}

// list returns a list that was an attribute until it became input i in the
// given version of the operator set, or nil if it is absent.
func (c *call) list(name string, i, since int) []int {
	t := c.optional(i)
	switch {
	case c.node.opset < since && t != nil:
		refuse("%q is an attribute, not an input, before operator set %d", name, since)
	case c.node.opset < since:
		return c.ints(name)
	case t != nil:
		return t.ints()
	}
	return nil
}

// alloc returns a tensor of zeros.
func (c *call) alloc(typ Type, shape []int) *tensor {
	c.budget.computed.spend(size(shape))
	return &tensor{typ: typ, shape: shape, data: make([]scalar, size(shape))}
}

// build returns the tensor whose element at each position is f of it.
func (c *call) build(typ Type, shape []int, f func(pos []int) scalar) *tensor {
	t := c.alloc(typ, shape)
	for i, pos := range positions(shape) {
		t.data[i] = f(pos)
	}
	return t
}

// apply returns f of each element of t.
func (c *call) apply(typ Type, t *tensor, f func(scalar) scalar) *tensor {
	out := c.alloc(typ, t.shape)
	for i, a := range t.data {
		out.data[i] = c.each(a, f)
	}
	return out
}

// combine returns f of each pair of elements, with broadcasting.
func (c *call) combine(typ Type, s, t *tensor, f func(a, b scalar) scalar) *tensor {
	hasCases := func(a scalar) bool { return isChoice(a) || isCategory(a) }
	if slices.Equal(s.shape, t.shape) && !slices.ContainsFunc(s.data, hasCases) && !slices.ContainsFunc(t.data, hasCases) {
		out := c.alloc(typ, s.shape)
		for i, a := range s.data {
			if b := t.data[i]; isForeign(a) || isForeign(b) {
				out.data[i] = scalar{s: foreign{}}
			} else {
				out.data[i] = f(a, b)
			}
		}
		return out
	}
	return c.build(typ, broadcast(s.shape, t.shape), func(pos []int) scalar {
		return c.each(s.spread(pos), func(a scalar) scalar {
			return c.each(t.spread(pos), func(b scalar) scalar { return f(a, b) })
		})
	})
}

// sum returns the sum of the elements.
func (c *call) sum(as []scalar) scalar {
	return c.dot(slices.Repeat([]scalar{number(1)}, len(as)), as)
}

// fold combines the elements pairwise, as a balanced tree.
func (c *call) fold(as []scalar, f func(a, b scalar) scalar) scalar {
	switch len(as) {
	case 0:
		refuse("it reduces over no elements")
	case 1:
		return as[0]
	}
	half := len(as) / 2
	return f(c.fold(as[:half], f), c.fold(as[half:], f))
}
