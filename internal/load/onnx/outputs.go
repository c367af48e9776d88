package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// This file chooses among a graph's outputs.

var errMixed = errors.New("the result for one row depends on the other rows of the batch, their number, or its place in it; export the model in inference mode, with the batch as its first axis")

// firstRow returns the part of an output that belongs to the first of n rows.
func firstRow(t *tensor, rows int) []scalar {
	row := t.data[:len(t.data)/rows]
	if len(t.data)%rows != 0 || rows > 1 && t.rank() > 1 && t.shape[0] != rows || slices.ContainsFunc(row, isForeign) {
		panic(refusal{errMixed})
	}
	return row
}

// row returns one row's part of the outputs that were read.
func (r reading) row(outputs []*tensor, row, rows int) (values []scalar) {
	for _, i := range r.outputs {
		width := len(outputs[i].data) / rows
		values = append(values, outputs[i].data[row*width:][:width]...)
	}
	return values
}

// Output is one output of the graph.
type Output struct {
	Name  string
	Shape []int // of one row; the batch axis, if there is one, has length 1
}

// describeOutputs is for outputs that [firstRow] has accepted.
func describeOutputs(ports []port, outputs []*tensor, rows int) (described []Output) {
	for i, t := range outputs {
		shape := slices.Clone(t.shape)
		if rows > 1 {
			shape[0] /= rows
		}
		described = append(described, Output{ports[i].name, shape})
	}
	return described
}

// outputName names an output in a refusal.
type outputName string

func (s outputName) String() string { return fmt.Sprintf("output %q", string(s)) }

// inOutput runs f as a part of reading an output.
func (l *lowering) inOutput(p port, f func()) {
	l.enter(&node{name: p.name, op: "output"})
	within(outputName(p.name), f)
}

func isChoice(a scalar) bool {
	_, ok := a.s.(*choice)
	return ok
}

func constantOutputs() { refuse("no output of the model depends on its input") }

// readRaw takes every output as it stands.
func (l *lowering) readRaw(ports []port, outputs []*tensor, rows int) reading {
	r := reading{head: Raw, outputs: upTo(len(outputs)), pick: -1, explain: slices.Clone[[]scalar], description: "the outputs are read as they stand"}
	for i, t := range outputs {
		l.inOutput(ports[i], func() {
			if r.scores = append(r.scores, firstRow(t, rows)...); slices.ContainsFunc(t.data, isChoice) {
				refuse("it is a label, and real values are needed; export the scores behind it alone")
			}
		})
	}
	if !slices.ContainsFunc(r.scores, scalar.varies) {
		constantOutputs()
	}
	r.own = r.scores
	return r
}

// readOutputs returns the reading that decides the class.
func (l *lowering) readOutputs(ports []port, outputs []*tensor, rows int, smallestWins bool) reading {
	var readings []reading
	for i, t := range outputs {
		if !slices.ContainsFunc(t.data, scalar.varies) {
			continue
		}
		l.inOutput(ports[i], func() {
			row := firstRow(t, rows)
			switch {
			case len(row) == 1:
			case len(row) > maxClasses:
				refuse("%w: it has more than %d classes", errTooLarge, maxClasses)
			case t.rank() > 1 && !slices.Contains(t.shape[min(rows-1, 1):], len(row)):
				refuse("its shape %v is not one score for each class; export a classifier's scores", t.shape)
			case slices.ContainsFunc(row, isChoice):
				refuse("it holds %d separate decisions; export the scores behind them", len(row))
			}
			r := l.read(row, smallestWins)
			if r.outputs = []int{i}; t.labels != nil && len(t.labels) == len(r.scores) {
				r.labels = t.labels
			}
			readings = append(readings, r)
		})
	}
	if len(readings) == 0 {
		constantOutputs()
	}
	return l.decide(ports, readings)
}

// priority lets a label say which scores count, or failing that probabilities that sum to 1.
func (r reading) priority() int {
	switch r.head {
	case LabelOnly:
		return 2
	case Softmax, Normalised, SingleProbability, SingleValue:
		return 1
	}
	return 0
}

// decide returns the reading of highest priority or, among those that agree
// with it, the one that says most: probabilities, then scores, then a label.
func (l *lowering) decide(ports []port, readings []reading) reading {
	name := func(r reading) string { return strconv.Quote(ports[r.outputs[0]].name) }
	slices.SortStableFunc(readings, func(r, s reading) int { return s.priority() - r.priority() })
	first, chosen, labels := readings[0], readings[0], readings[0].labels
	var others []string
	for _, r := range readings[1:] {
		switch {
		case l.agree(first, r):
			if chosen.head == LabelOnly || r.head == Sigmoids && chosen.head == Logits {
				chosen = r
			}
			if labels == nil {
				labels = r.labels
			}
		case r.priority() == first.priority():
			refuse("the outputs %s and %s are different classifiers, or one is not a classifier; keep one, for instance with onnx.utils.extract_model",
				name(first), name(r))
		default:
			others = append(others, name(r))
		}
	}
	chosen.labels, chosen.saturates = labels, first.saturates
	if others != nil {
		chosen.warnings = append(chosen.warnings,
			fmt.Sprintf("the class is taken from the output %s; the outputs %v do not decide it the same way and are ignored", name(chosen), others))
	}
	return chosen
}

// agree reports whether two readings have the same scores, or for two classes
// the same margin up to the factor 2 between (−z, z) and (0, z).
func (l *lowering) agree(r, s reading) bool {
	equal := func(a, b scalar) bool { return same(a, b) || l.formFor(a).equal(l.formFor(b)) }
	if slices.EqualFunc(r.scores, s.scores, equal) {
		return true
	}
	if len(r.scores) != 2 || len(s.scores) != 2 {
		return false
	}
	a, b := l.binary(opSub, r.scores[1], r.scores[0]), l.binary(opSub, s.scores[1], s.scores[0])
	return equal(a, b) || equal(a, l.binary(opAdd, b, b)) || equal(l.binary(opAdd, a, a), b)
}

// classNames returns the name of each class, which must all differ.
func (r reading) classNames() []string {
	if r.labels == nil {
		return mapped(upTo(len(r.scores)), strconv.Itoa)
	}
	names := mapped(r.labels, scalar.label)
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		refuse("two classes have the same label; export the scores instead")
	}
	return names
}
