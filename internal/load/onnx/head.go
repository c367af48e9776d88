package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// Head says how a model's output relates to the scores of its network.
type Head string

// The kinds of head.
const (
	// Raw outputs are the network's, whatever they mean.
	Raw Head = "raw"
	// Logits are the scores themselves.
	Logits Head = "logits"
	// Softmax is the softmax of the scores, or its logarithm.
	Softmax Head = "softmax"
	// SingleLogit is one output z, lowered to the scores [0, z].
	SingleLogit Head = "single logit"
	// SingleProbability is one output sigmoid(z), lowered to the scores [0, z].
	SingleProbability Head = "single probability"
	// Sigmoids is the sigmoid of each score, perhaps divided by their sum.
	Sigmoids Head = "one sigmoid per class"
	// LabelOnly gives the winning class, and no probability that scores determine.
	LabelOnly Head = "label"
)

// reading is one output of the graph, understood as a classifier. The heads
// that it drops keep the order of the scores: "Heads" in docs/proofs/lowering.md.
type reading struct {
	outputs []int // those of the graph that it stands for
	head    Head
	scores  []scalar
	labels  []scalar // nil if the output does not name the classes
	// restore computes the output from the scores. It is nil for a label.
	restore func(scores []scalar) []scalar
	warning string
}

var errMixed = errors.New("the result for one row depends on the other rows of the batch, their number, or its place in it; export the model in inference mode, with the batch as its first axis")

// firstRow returns the part of an output that belongs to the first of n rows.
func firstRow(t *tensor, rows int) []scalar {
	row := t.data[:len(t.data)/rows]
	if len(t.data)%rows != 0 || rows > 1 && t.rank() > 1 && t.shape[0] != rows || slices.ContainsFunc(row, isForeign) {
		panic(refusal{errMixed})
	}
	return row
}

// readRaw takes every output as it stands.
func (l *lowering) readRaw(ports []port, outputs []*tensor, rows int) reading {
	r := reading{head: Raw, outputs: upTo(len(outputs)), restore: slices.Clone[[]scalar]}
	for i, t := range outputs {
		within(outputName(ports[i].name), func() {
			l.enter(&node{name: ports[i].name, op: "output"})
			for _, a := range firstRow(t, rows) {
				if _, label := a.s.(*choice); label {
					refuse("it is a label, and real values are needed; export the scores behind it alone")
				}
				l.formFor(a)
				r.scores = append(r.scores, a)
			}
		})
	}
	if !slices.ContainsFunc(r.scores, scalar.varies) {
		refuse("no output of the model depends on its input")
	}
	return r
}

// row returns one row's part of the outputs that were read.
func (r reading) row(outputs []*tensor, row, rows int) (values []scalar) {
	for _, i := range r.outputs {
		width := len(outputs[i].data) / rows
		values = append(values, outputs[i].data[row*width:][:width]...)
	}
	return values
}

// read interprets the first row of an output.
func (l *lowering) read(row []scalar) reading {
	if c, ok := row[0].s.(*choice); ok && len(row) == 1 {
		return l.readLabel(c)
	}
	if len(row) == 1 {
		return l.readSingle(row[0])
	}
	if logits, first, ok := wholeGroup(row); ok {
		return l.readGroup(logits, first)
	}
	if logits, ok := all(row, l.logit); ok {
		if l.opposite(logits) {
			return reading{head: Softmax, scores: []scalar{number(0), logits[1]}, restore: normalised(normSoftmax)}
		}
		return reading{head: Sigmoids, scores: logits, restore: sigmoids}
	}
	return reading{head: Logits, scores: row, restore: slices.Clone[[]scalar]}
}

func normalised(by norm) func([]scalar) []scalar {
	return func(scores []scalar) []scalar { return plain{}.shares(by, scores) }
}

func sigmoids(scores []scalar) []scalar {
	return mapped(scores, func(a scalar) scalar { return number(sigmoid(a.x)) })
}

func (l *lowering) readGroup(logits []scalar, first *share) reading {
	r := reading{head: Softmax, scores: logits, restore: normalised(normSoftmax)}
	if first.group.sigmoid && l.opposite(logits) {
		r.scores = []scalar{number(0), logits[1]}
	} else if first.group.sigmoid {
		r.head, r.restore = Sigmoids, func(scores []scalar) []scalar { return normalised(normL1)(sigmoids(scores)) }
	}
	if probabilities := r.restore; first.log {
		r.restore = func(scores []scalar) []scalar {
			return mapped(probabilities(scores), func(p scalar) scalar { return number(math.Log(p.x)) })
		}
	}
	return r
}

// opposite reports whether the values are provably a pair (−z, z).
func (l *lowering) opposite(as []scalar) bool {
	if len(as) != 2 {
		return false
	}
	a, ok := as[0].s.(*varying)
	b, also := as[1].s.(*varying)
	return ok && also && a.base == b.base && l.add(a.f, b.f) == l.zero
}

func (l *lowering) readSingle(a scalar) reading {
	if z, ok := l.logit(a); ok {
		return reading{head: SingleProbability, scores: []scalar{number(0), z}, restore: func(s []scalar) []scalar { return sigmoids(s[1:]) }}
	}
	r := reading{head: SingleLogit, scores: []scalar{number(0), a}, restore: func(s []scalar) []scalar { return s[1:] }}
	switch span := l.span(l.formFor(a)); {
	case math.Abs(span.Lo) < 1e-6 && math.Abs(span.Hi-1) < 1e-6:
		r.head, r.scores[1] = LabelOnly, l.binary(opSub, a, number(0.5))
		r.restore = func(s []scalar) []scalar { return []scalar{number(s[1].x + 0.5)} }
		r.warning = "the single output runs from 0 to 1 but is not a sigmoid; it is read as a probability, and class 1 wins above 0.5"
	case span.Lo > -1e-6 || span.Hi < 1e-6:
		r.warning = "the single output is read as a logit, with class 1 above 0, but it never changes sign; if it is not a logit, export the logit"
	}
	return r
}

// formFor returns any real element as a form.
func (l *lowering) formFor(a scalar) *form {
	if a.varies() {
		return l.flatten(l.real(a))
	}
	return &form{bias: constantBall(a)}
}

// span covers the values of a form by the ranges of its activations.
func (l *lowering) span(f *form) interval.I {
	span := f.bias.interval()
	for _, e := range f.entries {
		if e.source < l.features {
			return interval.Whole()
		}
		span = span.Add(e.weight.interval().Mul(l.units[e.source-l.features].act.Enclose(0, interval.Whole())))
	}
	return span
}

// readLabel drops what keeps the order of the scores that a choice compares.
func (l *lowering) readLabel(c *choice) reading {
	r := reading{head: LabelOnly, scores: c.scores, labels: c.values}
	if logits, _, ok := wholeGroup(c.scores); ok {
		r.scores = logits
	} else if logits, ok := all(c.scores, l.logitOrCutoff); ok {
		r.scores = logits
	}
	// True is class 1, whichever way round the test was written.
	if slices.Equal(r.labels, []scalar{number(1), number(0)}) {
		r.scores, r.labels = []scalar{r.scores[1], r.scores[0]}, []scalar{number(0), number(1)}
	}
	if len(r.scores) == 2 && (!r.scores[0].varies() || !r.scores[1].varies()) {
		r.scores = []scalar{number(0), l.binary(opSub, r.scores[1], r.scores[0])}
	}
	return r
}

// logitOrCutoff is logit, also for a constant probability.
func (l *lowering) logitOrCutoff(a scalar) (scalar, bool) {
	if a.varies() {
		return l.logit(a)
	}
	p := constantBall(a)
	if span := p.interval(); span.Lo <= 0 || span.Hi >= 1 {
		return a, false
	}
	return p.div(ball{mid: 1}.add(p.neg())).log().scalar(), true
}

// agree reports whether two readings have the same scores, or for two classes
// the same margin up to the factor 2 between (−z, z) and (0, z).
func (l *lowering) agree(r, s reading) bool {
	same := func(a, b scalar) bool { return l.formFor(a).equal(l.formFor(b)) }
	if len(r.scores) != 2 || len(s.scores) != 2 {
		return slices.EqualFunc(r.scores, s.scores, same)
	}
	a, b := l.binary(opSub, r.scores[1], r.scores[0]), l.binary(opSub, s.scores[1], s.scores[0])
	return same(a, b) || same(a, l.binary(opAdd, b, b)) || same(l.binary(opAdd, a, a), b)
}

// outputName names an output in a refusal.
type outputName string

func (s outputName) String() string { return fmt.Sprintf("output %q", string(s)) }

// readOutputs returns the reading that decides the class.
func (l *lowering) readOutputs(ports []port, outputs []*tensor, rows int) reading {
	var readings []reading
	for i, t := range outputs {
		if !slices.ContainsFunc(t.data, scalar.varies) {
			continue
		}
		within(outputName(ports[i].name), func() {
			l.enter(&node{name: ports[i].name, op: "output"})
			row := firstRow(t, rows)
			if len(row) > 1 && t.rank() > 1 && !slices.Contains(t.shape[min(rows-1, 1):], len(row)) {
				refuse("its shape %v is not one score for each class; export a classifier's scores", t.shape)
			}
			if _, decisions := row[0].s.(*choice); decisions && len(row) > 1 {
				refuse("it holds %d separate decisions; export the scores behind them", len(row))
			}
			r := l.read(row)
			if r.outputs = []int{i}; t.labels != nil && len(t.labels) == len(r.scores) {
				r.labels = t.labels
			}
			for _, a := range r.scores {
				l.formFor(a)
			}
			readings = append(readings, r)
		})
	}
	if len(readings) == 0 {
		refuse("no output of the model depends on its input")
	}
	return l.decide(ports, readings)
}

// decide lets a label output say which scores count, or failing that an output
// of probabilities that sum to 1. Among outputs that agree, probabilities say most.
func (l *lowering) decide(ports []port, readings []reading) reading {
	rank := func(r reading) int {
		switch {
		case r.restore == nil:
			return 2
		case r.head == Softmax || r.head == SingleProbability:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(readings, func(r, s reading) int { return rank(s) - rank(r) })
	chosen, agreeing := readings[0], readings[:1:1]
	var others []string
	for _, r := range readings[1:] {
		switch {
		case l.agree(readings[0], r):
			agreeing = append(agreeing, r)
		case rank(r) == rank(readings[0]):
			refuse("the outputs %q and %q are different classifiers, or one is not a classifier; keep one, for instance with onnx.utils.extract_model",
				ports[chosen.outputs[0]].name, ports[r.outputs[0]].name)
		default:
			others = append(others, strconv.Quote(ports[r.outputs[0]].name))
		}
	}
	for _, r := range agreeing {
		if chosen.restore == nil || r.head == Sigmoids && chosen.head == Logits {
			chosen = r
		}
	}
	for _, r := range slices.Backward(agreeing) {
		if r.labels != nil {
			chosen.labels = r.labels
		}
	}
	if others != nil {
		chosen.warning = fmt.Sprintf("the class is taken from the output %q; the outputs %v do not decide it the same way and are ignored",
			ports[chosen.outputs[0]].name, others)
	}
	return chosen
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
