package onnx

import (
	"cmp"
	"fmt"
	"slices"
)

// inliner replaces calls of local functions by their bodies.
type inliner struct {
	functions map[string]*protoGraph
	nodes     []*node
	visited   int // nodes and calls
	items     int // their inputs, outputs and attributes
}

// inline rewrites g so that it calls no local function, and tells each node
// the version of its operator set.
func (g *protoGraph) inline(functions map[string]*protoGraph) {
	in := inliner{functions: functions}
	for _, n := range g.nodes {
		n.opset = g.opsets[n.domain]
		in.add(n, g.opsets, 0)
	}
	g.nodes = in.nodes
}

func (in *inliner) add(n *node, opsets map[string]int, depth int) {
	in.visited++
	in.items += len(n.inputs) + len(n.outputs) + len(n.attrs)
	if in.visited > maxNodes || in.items > 20*maxNodes {
		tooManyNodes()
	}
	body := in.functions[n.operator()]
	if body == nil {
		in.nodes = append(in.nodes, n)
		return
	}
	if _, standard := operators[n.operator()]; standard {
		refuse("%v: a local function has the name of a standard operator", n)
	}
	if depth == maxNesting {
		refuse("%v: local functions are nested more than %d deep, or call themselves", n, maxNesting)
	}
	if len(n.inputs) > len(body.inputs) || len(n.outputs) > len(body.outputs) {
		refuse("%v: it has more inputs or outputs than the function it calls", n)
	}
	rename := in.scope(n, body)
	for _, inner := range body.nodes {
		c := *inner
		c.name, c.index = cmp.Or(c.name, n.name), n.index
		c.opset = cmp.Or(body.opsets[c.domain], opsets[c.domain])
		c.inputs, c.outputs = mapped(c.inputs, rename), mapped(c.outputs, rename)
		c.attrs = bind(c.attrs, n.attrs, body.defaults)
		in.add(&c, opsets, depth+1)
	}
}

// scope returns the names that a function's values get in one call.
func (in *inliner) scope(call *node, body *protoGraph) func(string) string {
	in.items += len(body.inputs)
	names := map[string]string{"": ""}
	for i, p := range body.inputs {
		names[p.name] = ""
		if i < len(call.inputs) {
			names[p.name] = call.inputs[i]
		}
	}
	for i, name := range call.outputs {
		if name != "" {
			put(names, body.outputs[i].name, name, "function output")
		}
	}
	id := in.visited
	return func(name string) string {
		if _, ok := names[name]; !ok {
			names[name] = fmt.Sprintf("\x00%d.%d", id, len(names))
		}
		return names[name]
	}
}

// bind resolves the attributes of a node that refer to those of its caller.
func bind(attrs, given, defaults map[string]*attribute) map[string]*attribute {
	bound := make(map[string]*attribute, len(attrs))
	for name, a := range attrs {
		if a.ref != "" {
			a = cmp.Or(given[a.ref], defaults[a.ref])
		}
		if a != nil {
			bound[name] = a
		}
	}
	return bound
}

// schedule drops the nodes that no output needs and the inputs that are
// really weights, puts each node after those it reads, and blanks the names of
// results that nothing reads.
func (g *protoGraph) schedule() {
	g.inputs = slices.DeleteFunc(g.inputs, func(p port) bool { return g.stored[p.name] != nil })
	producer := map[string]*node{}
	for name := range g.stored {
		producer[name] = nil
	}
	for _, p := range g.inputs {
		put(producer, p.name, nil, "value")
	}
	for _, n := range g.nodes {
		for _, name := range n.outputs {
			if name != "" {
				put(producer, name, n, "value")
			}
		}
	}
	g.nodes = nil
	done := map[*node]bool{} // false while the node's inputs are being visited
	read := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		read[name] = true
		n, ok := producer[name]
		if !ok {
			refuse("the graph uses the value %q, which nothing defines", name)
		}
		finished, seen := done[n]
		if n == nil || finished {
			return
		}
		if seen {
			refuse("%v: the graph has a cycle", n)
		}
		done[n] = false
		for _, input := range n.inputs {
			if input != "" {
				visit(input)
			}
		}
		done[n] = true
		g.nodes = append(g.nodes, n)
	}
	for _, p := range g.outputs {
		visit(p.name)
	}
	for _, n := range g.nodes {
		for i, name := range n.outputs {
			if !read[name] {
				n.outputs[i] = ""
			}
		}
	}
	g.markLive()
}

// markLive finds the nodes that read the values of an input, directly or not.
func (g *protoGraph) markLive() {
	live := map[string]bool{}
	g.live = live
	for _, p := range g.inputs {
		live[p.name] = true
	}
	for _, n := range g.nodes {
		read := n.inputs
		switch n.op {
		case "Shape", "Size":
			read = nil
		case "CastLike":
			read = read[:min(1, len(read))]
		}
		n.live = slices.ContainsFunc(read, func(name string) bool { return name != "" && live[name] })
		for _, name := range n.outputs {
			live[name] = n.live
		}
	}
}

// mapped returns f of each element.
func mapped[S, T any](xs []S, f func(S) T) []T {
	out := make([]T, len(xs))
	for i, x := range xs {
		out[i] = f(x)
	}
	return out
}

// dropEchoes drops the text inputs that reach no output together with a number,
// and the outputs that come from them alone. ML.NET passes a row's true label through so.
func (g *protoGraph) dropEchoes() {
	isText := func(p port) bool { return p.typ == typeString }
	text, numeric := map[string]bool{}, map[string]bool{}
	for _, p := range g.inputs {
		text[p.name], numeric[p.name] = isText(p), !isText(p)
	}
	for _, n := range g.nodes {
		for _, from := range []map[string]bool{text, numeric} {
			reads := slices.ContainsFunc(n.inputs, func(name string) bool { return name != "" && from[name] })
			for _, name := range n.outputs {
				from[name] = reads
			}
		}
	}
	kept := slices.DeleteFunc(slices.Clone(g.outputs), func(p port) bool { return text[p.name] && !numeric[p.name] })
	if len(kept) == 0 || len(kept) == len(g.outputs) || slices.ContainsFunc(kept, func(p port) bool { return text[p.name] }) {
		return
	}
	g.outputs = kept
	g.schedule()
	g.inputs = slices.DeleteFunc(g.inputs, isText)
}
