package onnx

import (
	"fmt"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// The field numbers in this file are those of onnx.proto.

// A protoGraph is a model's main graph or the body of a local function.
type protoGraph struct {
	nodes    []*node
	inputs   []port
	outputs  []port
	stored   map[string]*tensor
	live     map[string]bool // the values that may depend on those of the input
	opsets   map[string]int
	defaults map[string]*attribute // a function's default attributes
}

// port is a graph's input or output.
type port struct {
	name  string
	typ   Type  // 0 if not a tensor
	shape []int // -1 for a free axis; nil if not declared
}

type node struct {
	name, domain, op string
	overload         string
	index            int // position in the file, to name a node without a name
	opset            int
	live             bool // its result may depend on the values of the input
	inputs, outputs  []string
	attrs            map[string]*attribute
}

func (n *node) String() string {
	if n.name == "" {
		return fmt.Sprintf("node %d (%s)", n.index, printable(n.operator()))
	}
	return fmt.Sprintf("node %q (%s)", n.name, printable(n.operator()))
}

// operator is the node's key in the operator and function tables.
func (n *node) operator() string {
	name := n.op
	if n.domain != "" {
		name = n.domain + ":" + name
	}
	if n.overload != "" {
		name += ":" + n.overload
	}
	return name
}

// printable escapes text from the file so that it cannot drive a terminal.
func printable(s string) string {
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

// attribute holds any value that operators use as a tensor: a number is a
// tensor of rank 0 and a list one of rank 1.
type attribute struct {
	value *tensor // nil for graphs and other kinds that no operator here reads
	ref   string  // the attribute of the calling node that this one stands for
}

// decoder reads the messages of one model.
type decoder struct {
	budget   *budget
	external func(location string) []byte
	packed   int // numbers in tensors that keep their bytes
	items    int // nodes, ports, attributes and names so far
}

// count bounds the objects that a file of tiny messages can make us allocate.
func (d *decoder) count() {
	if d.items++; d.items > 20*maxNodes {
		refuse("the graph is too large: it has more than %d nodes, names and attributes", 20*maxNodes)
	}
}

// model returns the main graph and the local functions by operator name.
func (d *decoder) model(msg []byte) (*protoGraph, map[string]*protoGraph) {
	var main *protoGraph
	opsets, functions := map[string]int{}, map[string]*protoGraph{}
	for f := range fields(msg) {
		switch f.num {
		case 7:
			if main != nil {
				refuse("the file holds more than one graph")
			}
			main = d.graph(f.bytes())
		case 8:
			d.opset(f.bytes(), opsets)
		case 25:
			name, body := d.function(f.bytes())
			put(functions, name, body, "function")
		}
	}
	if main == nil || len(opsets) == 0 {
		damaged()
	}
	main.opsets = opsets
	return main, functions
}

// put adds an entry whose name must be new.
func put[T any](m map[string]T, name string, value T, what string) {
	if _, ok := m[name]; ok {
		refuse("%s %q is defined twice", what, name)
	}
	m[name] = value
}

func domainName(s string) string {
	if s == "ai.onnx" {
		return ""
	}
	return s
}

func (d *decoder) opset(msg []byte, into map[string]int) {
	d.count()
	domain, version := "", 0
	for f := range fields(msg) {
		switch f.num {
		case 1:
			domain = domainName(f.text())
		case 2:
			version = f.int()
		}
	}
	if old, ok := into[domain]; ok && old != version {
		refuse("the model imports versions %d and %d of the same operator set", old, version)
	}
	into[domain] = version
}

func (d *decoder) graph(msg []byte) *protoGraph {
	g := &protoGraph{stored: map[string]*tensor{}}
	for f := range fields(msg) {
		switch f.num {
		case 1:
			g.nodes = append(g.nodes, d.node(f.bytes(), len(g.nodes)))
		case 5:
			name, t := d.tensor(f.bytes())
			put(g.stored, name, t, "tensor")
		case 11:
			g.inputs = append(g.inputs, d.port(f.bytes()))
		case 12:
			g.outputs = append(g.outputs, d.port(f.bytes()))
		case 15:
			refuse("sparse initializers are not supported; export the weights as dense tensors")
		}
	}
	return g
}

func (d *decoder) function(msg []byte) (string, *protoGraph) {
	var id node
	g := &protoGraph{opsets: map[string]int{}, defaults: map[string]*attribute{}}
	for f := range fields(msg) {
		d.count()
		switch f.num {
		case 1:
			id.op = f.text()
		case 4:
			g.inputs = append(g.inputs, port{name: f.text()})
		case 5:
			g.outputs = append(g.outputs, port{name: f.text()})
		case 7:
			g.nodes = append(g.nodes, d.node(f.bytes(), len(g.nodes)))
		case 9:
			d.opset(f.bytes(), g.opsets)
		case 10:
			id.domain = domainName(f.text())
		case 11:
			d.attribute(f.bytes(), g.defaults)
		case 13:
			id.overload = f.text()
		}
	}
	return id.operator(), g
}

func (d *decoder) node(msg []byte, index int) *node {
	if index >= maxNodes {
		tooManyNodes()
	}
	d.count()
	n := &node{index: index, attrs: map[string]*attribute{}}
	for f := range fields(msg) {
		d.count()
		switch f.num {
		case 1:
			n.inputs = append(n.inputs, f.text())
		case 2:
			n.outputs = append(n.outputs, f.text())
		case 3:
			n.name = f.text()
		case 4:
			n.op = f.text()
		case 5:
			d.attribute(f.bytes(), n.attrs)
		case 7:
			n.domain = domainName(f.text())
		case 8:
			n.overload = f.text()
		}
	}
	return n
}

func tooManyNodes() { refuse("the graph is too large: it has more than %d nodes", maxNodes) }

// attributeKinds maps an attribute's declared kind to the field holding it.
var attributeKinds = map[int]struct {
	field protowire.Number
	typ   Type
	list  bool
}{
	1: {2, Float32, false}, 2: {3, typeInt64, false}, 3: {4, typeString, false},
	6: {7, Float32, true}, 7: {8, typeInt64, true}, 8: {9, typeString, true},
}

func (d *decoder) attribute(msg []byte, into map[string]*attribute) {
	a, name, kind := &attribute{}, "", 0
	for f := range fields(msg) {
		switch f.num {
		case 1:
			name = f.text()
		case 5:
			_, a.value = d.tensor(f.bytes())
		case 20:
			kind = f.int()
		case 21:
			a.ref = f.text()
		}
	}
	if k, ok := attributeKinds[kind]; ok {
		a.value = d.repeated(msg, k.field, k.typ)
		if !k.list {
			a.value = lastOrZero(a.value)
		}
	}
	put(into, name, a, "attribute")
}

// lastOrZero reads a list as protocol buffers read a singular field.
func lastOrZero(list *tensor) *tensor {
	t := &tensor{typ: list.typ, data: make([]scalar, 1)}
	if t.typ == typeString {
		t.data[0] = scalar{s: text("")}
	}
	if n := len(list.data); n > 0 {
		t.data[0] = list.data[n-1]
	}
	return t
}

func (d *decoder) port(msg []byte) port {
	d.count()
	var p port
	for f := range fields(msg) {
		if f.num == 1 {
			p.name = f.text()
		}
	}
	for f := range fields(child(child(msg, 2), 1)) { // type.tensor_type
		switch f.num {
		case 1:
			p.typ = Type(f.int())
		case 2:
			p.shape = declaredShape(f.bytes())
		}
	}
	return p
}

// child returns the embedded message with the given number, or nil.
func child(msg []byte, num protowire.Number) []byte {
	var found []byte
	for f := range fields(msg) {
		if f.num == num {
			found = f.bytes()
		}
	}
	return found
}

func declaredShape(msg []byte) []int {
	shape := []int{}
	for dim := range fields(msg) {
		size := -1
		for f := range fields(dim.bytes()) {
			if f.num == 1 && f.int() > 0 {
				size = f.int()
			}
		}
		shape = appendAxis(shape, size)
	}
	return shape
}

func appendAxis(shape []int, size int) []int {
	if len(shape) == maxRank {
		refuse("a tensor has more than %d axes", maxRank)
	}
	return append(shape, size)
}
