package onnx

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// Head says how a model's output relates to its own scores.
type Head string

// The kinds of head.
const (
	// Raw outputs are the network's, whatever they mean.
	Raw Head = "raw"
	// Logits are the scores themselves.
	Logits Head = "logits"
	// Softmax is the softmax of the scores, or a map of it that keeps the order.
	Softmax Head = "softmax"
	// Sigmoids is the sigmoid of each score.
	Sigmoids Head = "one sigmoid per class"
	// Normalised is any other vector that is divided or shifted by one value of the input.
	Normalised Head = "normalised"
	// SingleLogit is one output z, with the scores [0, z].
	SingleLogit Head = "single logit"
	// SingleProbability is one output sigmoid(z), with the scores [0, z].
	SingleProbability Head = "single probability"
	// SingleValue is one output in other units. Its scores are 0 and a margin.
	SingleValue Head = "single value"
	// LabelOnly gives the winning class, and no probability that scores determine.
	LabelOnly Head = "label"
)

// reading is one output of the graph, understood as a classifier. See docs/proofs/heads.md.
type reading struct {
	outputs []int    // those of the graph that it stands for
	values  []scalar // the output itself
	head    Head
	meaning Meaning  // of the values that are cut at a threshold, if any are
	scores  []scalar // the largest wins
	own     []scalar // the model's logits, for users to see
	labels  []scalar // nil if the output does not name the classes

	// explain returns what own scores say of the output, or is nil. With it,
	// pick is the one element that they say it of, or −1 for all.
	explain func(own []scalar) []scalar
	pick    int
	// rank returns, of the output alone, values whose largest wins. It is nil for a label.
	rank func(output []scalar) []scalar

	squash      func(score float64) float64
	saturates   bool
	description string
	warnings    []string
}

// read interprets one row of an output. It refuses nothing, as another output may decide.
func (l *lowering) read(row []scalar, smallestWins bool) reading {
	if c, ok := row[0].s.(*choice); ok {
		return l.readLabel(c)
	}
	if len(row) == 1 {
		return l.readSingle(row, 0, l.meaningOf(row[0]))
	}
	return l.readVector(row, smallestWins)
}

// readVector reads a score for each class.
func (l *lowering) readVector(row []scalar, smallestWins bool) reading {
	r := reading{values: row, pick: -1, rank: oriented(plain{}, smallestWins)}
	stages, falling := l.stages(row, smallestWins), smallestWins
	r.scores = row
	for _, s := range stages {
		r.scores, falling = s.inner, falling != s.falling
	}
	depth := l.ownScores(&r, stages)
	r.squash, r.saturates = squashOf(stages, 1-2*truth(falling).x), slices.ContainsFunc(stages, stage.saturates)
	if r.head == Sigmoids && l.opposite(r.own) { // the pair (1 − p, p)
		explain := r.explain
		r.head, r.own, r.squash, r.saturates = Softmax, []scalar{number(0), r.own[1]}, nil, false
		r.explain = func(own []scalar) []scalar { return explain([]scalar{number(-own[1].x), own[1]}) }
		r.scores, falling, stages = r.own, smallestWins, stages[:depth]
	}
	r.scores = oriented(l, falling)(r.scores)
	r.description = "the outputs are read as " + describe(stages, smallestWins)
	return r
}

// oriented returns the identity or, if falling is set, the negation of a vector.
func oriented(in arithmetic, falling bool) func([]scalar) []scalar {
	return func(as []scalar) []scalar {
		if !falling {
			return as
		}
		return mapped(as, func(a scalar) scalar { return in.binary(opSub, number(0), a) })
	}
}

// ownScores takes the logits behind the last normalisation, or behind a final
// sigmoid, or else the outputs. It returns the number of stages above them.
func (l *lowering) ownScores(r *reading, stages []stage) (depth int) {
	r.head, r.own = Logits, r.values
	for i, s := range stages {
		switch {
		case s.head == Softmax || s.head == Normalised, s.head == Sigmoids && i == 0:
			r.head, depth = s.head, i+1
		case s.head == Sigmoids && i == depth && r.head == Normalised:
			depth++
		}
	}
	if depth > 0 {
		r.own = stages[depth-1].inner
	}
	if above := stages[:depth]; !slices.ContainsFunc(above, func(s stage) bool { return s.apply == nil }) {
		r.explain = func(values []scalar) []scalar {
			// Beyond this size, a chain of maps may lose most digits of a plain evaluation.
			if depth > 1 && slices.ContainsFunc(values, func(a scalar) bool { return math.Abs(a.x) > 15 }) {
				return nil
			}
			for _, s := range slices.Backward(above) {
				values = s.apply(values)
			}
			return values
		}
	}
	return depth
}

// describe names the stages in the order in which the graph applies them.
func describe(stages []stage, costs bool) string {
	var names []string
	for _, s := range slices.Backward(stages) {
		if s.name != "" {
			names = append(names, s.name)
		}
	}
	what := "a score for each class"
	if costs {
		what = "a cost for each class"
	}
	if names == nil {
		return what
	}
	return what + ", put through " + strings.Join(names, ", then ")
}

// readSingle reads element k of a row as a binary model, with its usual cut-off.
func (l *lowering) readSingle(row []scalar, k int, meaning Meaning) reading {
	a := row[k]
	r := reading{values: row, pick: k, head: SingleValue}
	l.cutAt(&r, k, meaning, 0)
	r.own = r.scores
	z, isSigmoid := l.logit(a)
	switch {
	case meaning == Logit || meaning == Score:
		r.head, r.own = SingleLogit, []scalar{number(0), a}
		r.explain = func(own []scalar) []scalar { return own[1:] }
	case isSigmoid:
		r.head, r.own = SingleProbability, []scalar{number(0), z}
		r.explain = func(own []scalar) []scalar { return []scalar{number(sigmoid(own[1].x))} }
	case meaning == Probability && a.varies() && l.real(a).base.share == nil:
		r.own = []scalar{number(0), l.binary(opSub, a, number(0.5))}
		r.explain = func(own []scalar) []scalar { return []scalar{number(own[1].x + 0.5)} }
	}
	r.description = meaning.Reading()
	return r
}

// readLabel drops what keeps the order of the scores that a choice compares.
func (l *lowering) readLabel(c *choice) reading {
	r := reading{head: LabelOnly, labels: c.values, description: "the output is read as a label, which the model chooses itself"}
	switch a := c.scores; {
	case len(a) == 2 && !a[0].varies():
		r.scores = []scalar{number(0), l.above(a[1], constantBall(a[0]))}
	case len(a) == 2 && !a[1].varies():
		r.scores = []scalar{l.above(a[0], constantBall(a[1])), number(0)}
	default:
		vector := l.readVector(a, false)
		r.scores, r.own, r.squash, r.saturates = vector.scores, vector.own, vector.squash, vector.saturates
	}
	if r.own == nil {
		r.own = r.scores
	}
	// True is class 1, whichever way round the test was written.
	turned := slices.Equal(r.labels, []scalar{number(1), number(0)})
	if turned {
		r.labels = []scalar{number(0), number(1)}
	}
	r.scores, r.own = l.asMargin(r.scores, turned), l.asMargin(r.own, turned)
	return r
}

// asMargin writes two scores of which one is constant as 0 and their difference.
func (l *lowering) asMargin(scores []scalar, turned bool) []scalar {
	if turned {
		scores = []scalar{scores[1], scores[0]}
	}
	if len(scores) == 2 && (scores[0].varies() && !scores[1].varies() || !scores[0].varies() && scores[0] != number(0)) {
		return []scalar{number(0), l.binary(opSub, scores[1], scores[0])}
	}
	return scores
}

// function returns the atom's activation.
func (a *atom) function() activation.Func { return cmp.Or(a.act, activation.Reciprocal) }
