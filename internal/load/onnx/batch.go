package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// Input is one input of the graph.
type Input struct {
	Name  string
	Shape []int // of one row, without the batch axis
	Type  Type
}

// batch is a way to feed rows to a graph.
type batch struct {
	graph    *protoGraph
	source   *source
	rows     int
	hasAxis  bool // the inputs' first axis counts rows
	inputs   []Input
	features int
	// described is nil if every feature is a number that cannot be missing.
	described []Feature
	columns   int // the inputs of the network
}

// lowerGraph finds how the graph takes rows, and lowers it. Where it takes
// several, the others are present as foreign values, so a graph that mixes
// rows is noticed.
func lowerGraph(g *protoGraph, s *source) *Model {
	g.checkOperators()
	g.checkInputs()
	g.checkWeights()
	var m *Model
	try := func(rows int, hasAxis bool) error {
		return catch(func() {
			b := newBatch(g, s, rows, hasAxis)
			b.checkSize()
			b.describe()
			var r reading
			m, r = b.lower()
			b.check(m, r)
			b.checkLastRow(r)
			b.checkOtherSizes(m, r)
		})
	}
	var err error
	switch shape := g.inputs[0].shape; {
	case len(shape) > 0 && shape[0] < 0:
		// Some graphs declare a free batch axis but only run on one row.
		if err = try(2, true); err != nil && !errors.Is(err, errMixed) && !isFinal(err) {
			err = try(1, true)
		}
	case len(shape) > 1:
		if err = try(shape[0], true); errors.Is(err, errMixed) {
			if err = try(1, false); err == nil {
				m.Warnings = append(m.Warnings, fmt.Sprintf("the input has no batch axis, so all of its shape %v is one row", shape))
			}
		}
	default:
		err = try(1, false)
	}
	if err != nil {
		panic(refusal{err})
	}
	return m
}

// isFinal reports whether no other way to run the graph could avoid the error.
func isFinal(err error) bool {
	_, option := errors.AsType[*message.OptionError](err)
	return option || errors.Is(err, errTooLarge)
}

// checkInputs refuses inputs that cannot be the columns of a table.
func (g *protoGraph) checkInputs() {
	if len(g.inputs) == 0 {
		refuse("the model has no input")
	}
	for _, p := range g.inputs {
		if _, known := types[p.typ]; !known || p.typ == typeBool {
			refuse("the input %q is not a tensor of numbers or text; %s", p.name, adviceNumeric)
		}
		if p.shape == nil || slices.Index(p.shape[min(1, len(p.shape)):], -1) >= 0 {
			refuse("the input %q has no fixed shape; export the model with only its first axis, the batch, left free", p.name)
		}
	}
}

func newBatch(g *protoGraph, s *source, rows int, hasAxis bool) *batch {
	b := &batch{graph: g, source: s, rows: rows, hasAxis: hasAxis}
	for _, p := range g.inputs {
		shape := p.shape
		if hasAxis {
			if len(shape) == 0 || shape[0] != g.inputs[0].shape[0] {
				refuse("the inputs %q and %q do not share a batch axis", g.inputs[0].name, p.name)
			}
			shape = shape[1:]
		}
		b.inputs = append(b.inputs, Input{p.name, shape, p.typ})
		if b.features += size(shape); b.features > maxFeatures {
			refuse("%w: it has more than %d input features", errTooLarge, maxFeatures)
		}
	}
	b.columns = b.features
	return b
}

// run evaluates the graph on the rows that feature describes.
func (b *batch) run(m *machine, feature func(row, i int) scalar) []*tensor {
	first := 0
	m.precision = Float64
	outputs := m.run(b.graph, mapped(b.inputs, func(in Input) *tensor {
		shape, width := in.Shape, size(in.Shape)
		if b.hasAxis {
			shape = append([]int{b.rows}, shape...)
		}
		t := (&call{machine: m}).alloc(in.Type, shape)
		for i := range t.data {
			t.data[i] = feature(i/width, first+i%width)
		}
		first += width
		return t
	}))
	if b.rows == 1 || b.graph.inputs[0].shape[0] >= 0 {
		return outputs
	}
	return mapped(outputs, b.rowsFirst)
}

// rowsFirst gives an output a first axis that counts rows, if it is shaped (1, rows) or stacks
// the rows' values, as scikit-learn's MLPRegressor does. No element moves.
func (b *batch) rowsFirst(t *tensor) *tensor {
	axis := slices.IndexFunc(t.shape, func(n int) bool { return n != 1 })
	if t.rank() < 2 || axis < 0 || t.shape[0] == b.rows || t.shape[axis]%b.rows != 0 {
		return t
	}
	split := *t
	split.shape = slices.Concat([]int{b.rows, t.shape[axis] / b.rows}, t.shape[axis+1:])
	return &split
}

// runFormulas runs the graph on formulas in one row, and foreign values in the others.
func (b *batch) runFormulas(live int) (*lowering, *machine, []*tensor) {
	limits := b.source.budget()
	l := newLowering(limits, b.columns)
	run, features := &machine{arithmetic: l, budget: limits}, b.formulas(l)
	return l, run, b.run(run, func(row, i int) scalar {
		if row != live {
			return scalar{s: foreign{}}
		}
		return features[i]
	})
}

// uses reports whether the graph has one of the operators.
func (g *protoGraph) uses(ops ...string) bool {
	return slices.ContainsFunc(g.nodes, func(n *node) bool { return slices.Contains(ops, n.op) })
}

// checkLastRow refuses a graph in which later rows read earlier ones, as the first
// cannot show. It runs the graph again, so it is kept for operators that shift elements.
func (b *batch) checkLastRow(r reading) {
	if b.rows == 1 || !b.graph.uses("Slice", "Pad", "Split", "Gather", "Transpose", "Einsum", "ScatterND", "ScatterElements", "GatherElements", "GatherND", "Trilu", "Resize") {
		return
	}
	_, _, outputs := b.runFormulas(b.rows - 1)
	if slices.ContainsFunc(r.row(outputs, b.rows-1, b.rows), isForeign) {
		panic(refusal{errMixed})
	}
}

// checkOtherSizes refuses a graph that computes with the number of rows. A size
// at which it cannot run at all does no harm.
func (b *batch) checkOtherSizes(m *Model, r reading) {
	if b.rows == 1 || b.graph.inputs[0].shape[0] >= 0 || !b.graph.uses("Shape", "Size") {
		return
	}
	for _, rows := range []int{1, 3} {
		other := *b
		other.rows = rows
		if err := catch(func() { other.check(m, r) }); errors.Is(err, errMismatch) || errors.Is(err, errMixed) {
			panic(refusal{errMixed})
		}
	}
}

func (b *batch) lower() (*Model, reading) {
	l, run, outputs := b.runFormulas(0)
	r := b.read(l, outputs)
	m := &Model{
		Inputs: b.inputs, Features: b.described, InputType: b.inputs[0].Type, Precision: run.precision, Labels: r.classNames(),
		Head: r.head, Meaning: r.meaning, Reading: r.description, Squash: r.squash, Warnings: r.warnings,
	}
	if r.head == Raw {
		m.Outputs = describeOutputs(b.graph.outputs, outputs, b.rows)
	}
	l.assemble(r, m)
	if slices.ContainsFunc(r.scores, l.partial) {
		m.Warnings = append(m.Warnings, "the model takes a logarithm, root or quotient that may be undefined. "+
			"A proved radius stops where it is, and a row at which it is undefined has no class. `Domain` can keep the search inside")
	}
	if r.saturates {
		m.Warnings = append(m.Warnings, fmt.Sprintf("the class is chosen among values that saturate: where two round to the same %v, "+
			"a runtime takes the first. Distances are proved for the real function, so a runtime may change class sooner. "+
			"To avoid that, choose the class from the logits", m.Precision))
	}
	b.describeInputs(m)
	return m, r
}

// read returns the reading that the options ask for.
func (b *batch) read(l *lowering, outputs []*tensor) reading {
	o := b.source.options
	if o.Raw {
		return l.readRaw(b.graph.outputs, outputs, b.rows)
	}
	if o.ReadAs == "" && b.graph.endsIn("LinearRegressor") {
		badOption("`ReadAs` or `Within` is needed: the model is a regressor, and has no classes. An audit or a distance takes a tolerance with `Within`. Or cut its output with `ReadAs: score` and `Threshold`")
	}
	r := l.readOutputs(b.graph.outputs, outputs, b.rows, o.SmallestWins)
	return l.applyRule(r, o, b.samples(l, r))
}

// endsIn reports whether the last node that computes is the operator.
func (g *protoGraph) endsIn(op string) bool {
	for _, n := range slices.Backward(g.nodes) {
		if !slices.Contains([]string{"Identity", "Reshape", "Cast", "Constant"}, n.op) {
			return n.op == op
		}
	}
	return false
}

// describeInputs sets the type that witnesses must have, and warns of what a
// user could not guess.
func (b *batch) describeInputs(m *Model) {
	for _, in := range b.inputs {
		if !in.Type.IsFloat() && !m.Encodes() {
			m.Warnings = append(m.Warnings, fmt.Sprintf("the input %q holds %v, but distances are to real-valued points", in.Name, in.Type))
		} else if in.Type.IsFloat() && (!m.InputType.IsFloat() || in.Type.Unit() > m.InputType.Unit()) {
			m.InputType = in.Type
		}
	}
	if m.Encodes() && !m.InputType.IsFloat() {
		m.InputType = Float32 // that of what the encoders give
	}
	// The inputs of a pipeline are the columns of its table.
	if len(b.inputs) > 1 && !(m.Encodes() && len(b.inputs) == b.features) {
		m.Warnings = append(m.Warnings, fmt.Sprintf("the model has %d inputs; unless columns have their names, a row must hold them side by side in the order %q",
			len(b.inputs), mapped(b.inputs, func(in Input) string { return in.Name })))
	}
}
