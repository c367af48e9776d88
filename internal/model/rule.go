package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/result"
)

// applyRule folds the options into the last layer, so that everything after
// it need know only that the largest score wins.
func (m *Model) applyRule() error {
	o, head := m.options, m.source.Head
	m.rule = "the largest score wins"
	if o.Output != "" {
		if err := m.pickOutput(); err != nil {
			return err
		}
		head = onnx.SingleProbability
	}
	if o.ClassNames != nil {
		distinct := slices.Compact(slices.Sorted(slices.Values(o.ClassNames)))
		if len(o.ClassNames) != len(m.names) || len(distinct) != len(m.names) {
			return message.BadOption("`ClassNames`: the model has %d classes, so it needs that many different names", len(m.names))
		}
		m.names = o.ClassNames
	}
	m.net = m.own
	single := head == onnx.SingleLogit || head == onnx.SingleProbability
	switch {
	case o.SmallestWins && (o.Threshold != 0 || o.Output != ""):
		return message.BadOption("`SmallestWins` is for costs, and cannot go with `Threshold` or `Output`")
	case head == onnx.LabelOnly && (o.SmallestWins || o.Threshold != 0):
		return message.BadOption("`Threshold` and `SmallestWins` do not apply: this model makes its own decision, or gives a probability " +
			"that is not a sigmoid. Export it up to its logits or costs")
	case o.SmallestWins:
		m.net, m.rule = withScores(m.own, -1, indices(m.own.Classes())), "the smallest score wins"
	case o.Threshold != 0 && head == onnx.Sigmoids:
		return message.BadOption("`Threshold`: the model has one sigmoid for each class; choose one with `Output`")
	case o.Threshold != 0:
		return m.setThreshold(o.Threshold)
	case single:
		return m.setThreshold(0.5)
	case head == onnx.Sigmoids:
		m.warnings = append(m.warnings, "the model has one sigmoid for each class, and the largest is taken to win; "+
			"if each is a yes-or-no answer, study one at a time with `Output` K")
	}
	return nil
}

func (m *Model) pickOutput() error {
	head := m.source.Head
	if head != onnx.Sigmoids && head != onnx.Logits {
		return message.BadOption("`Output` is for models with one independent sigmoid or logit for each class, and this is not one")
	}
	k, err := Class(m, m.options.Output)
	if err != nil {
		return message.BadOption("`Output`: there is no output %q, only %s", m.options.Output, message.Abridged(m.names))
	}
	m.own, m.names = withScores(m.own, 1, []int{-1, k}), []string{"0", "1"}
	return nil
}

// setThreshold lowers class 1's score by logit(p). The enclosure also holds
// for the decimal that p was rounded from.
func (m *Model) setThreshold(p float64) error {
	if len(m.names) != 2 {
		return message.BadOption("`Threshold` needs a model with two classes, and this one has %d", len(m.names))
	}
	if !(p > 0 && p < 1) {
		return message.BadOption("`Threshold` %g: a probability must lie strictly between 0 and 1", p)
	}
	m.rule = fmt.Sprintf("class %s wins above probability %g", m.names[1], p)
	if m.options.Output != "" {
		m.rule += " of output " + m.options.Output
	}
	q := interval.Rounded(p)
	logit := interval.Log(q).Sub(interval.Log1p(q.Neg()))
	if !result.Limit(logit.Width()).Finite() {
		return message.BadOption("`Threshold` %v is too near to 0 or 1", p)
	}
	if head := m.source.Head; (head == onnx.Logits || head == onnx.SingleLogit) && (p != 0.5 || m.options.Output != "") {
		if err := m.checkLogits(logit); err != nil {
			return err
		}
		m.rule += ", with the outputs read as logits"
	}
	if p == 0.5 {
		return nil
	}
	m.net = withScores(m.own, 1, indices(2))
	out := m.net.Output()
	if out.BiasRad == nil {
		out.BiasRad = make([]float64, 2)
	}
	bias := interval.Ball(out.Bias[1], out.BiasRad[1]).Sub(logit)
	out.Bias[1], out.BiasRad[1] = bias.Mid(), bias.Rad()
	return nil
}

// checkLogits refuses to cut the gap of two scores at a logit if they are bounded
// as probabilities are. The user never meant that rule, and under it often no row
// can change class, so that everything would be proved.
func (m *Model) checkLogits(logit interval.I) error {
	const noise = 1e-6
	scores := scoreRanges(m.own)
	both, gap := scores[0].Hull(scores[1]), scores[1].Sub(scores[0])
	if both.Lo > -noise && result.Limit(both.Hi).Finite() {
		return message.BadOption("`Threshold` and `Output` need logits, a sigmoid or a softmax, but this model's outputs stay between 0 and %.3g. "+
			"Export it up to its logits", both.Hi)
	}
	if gap.Lo >= logit.Lo || gap.Hi <= logit.Hi {
		m.warnings = append(m.warnings, "the outputs are read as logits, and never cross the threshold; if they are something else, export the logits")
	}
	return nil
}

// scoreRanges roughly covers each score over all inputs, by the ranges of the activations that it reads.
func scoreRanges(n *graph.Graph) []interval.I {
	last := n.Output()
	ranges := make([]interval.I, last.Width())
	for c, bias := range last.Bias {
		ranges[c] = interval.Point(bias)
		for _, t := range last.Terms {
			source := interval.Whole()
			if t.From != graph.Input {
				source = n.Layers[t.From].Act.Enclose(0, source)
			}
			for _, w := range t.W.Row(c).Val {
				if w != 0 {
					ranges[c] = ranges[c].Add(source.Scale(w))
				}
			}
		}
	}
	return ranges
}

// Squash is the Squash of an attack's Arithmetic. It is nil where the class is decided
// near probability ½, or on the scores themselves.
func Squash(m *Model) func(score float64) float64 {
	const flat = 0.01 // a threshold nearer than this to 0 or 1 costs digits
	switch p, head := m.options.Threshold, m.source.Head; {
	case p != 0 && min(p, 1-p) < flat && head != onnx.Logits && head != onnx.SingleLogit:
		return func(float64) float64 { return 1 / (4 * p * (1 - p)) }
	case head == onnx.Sigmoids && m.options.Output == "":
		// Beyond this they are saturated, and no room would help.
		most := 1 / m.source.Precision.Unit()
		return func(z float64) float64 { return min((1+math.Cosh(z))/2, most) }
	}
	return nil
}

// withScores returns n with score i replaced by sign times score rows[i], or
// by zero where that is negative. The sign is ±1, so nothing is rounded.
func withScores(n *graph.Graph, sign float64, rows []int) *graph.Graph {
	pick := func(values []float64, width int, factor float64) []float64 {
		if values == nil {
			return nil
		}
		out := make([]float64, len(rows)*width)
		for i, from := range rows {
			for j := 0; j < width && from >= 0; j++ {
				out[i*width+j] = factor * values[from*width+j]
			}
		}
		return out
	}
	last := n.Output()
	layer := graph.Layer{Bias: pick(last.Bias, 1, sign), BiasRad: pick(last.BiasRad, 1, 1)}
	for _, t := range last.Terms {
		w := t.W
		var rad []float64
		if !w.Exact() {
			rad = pick(w.Radii().Mat().Data, w.Cols, 1)
		}
		dense := graph.Dense(len(rows), w.Cols, pick(w.Mat().Data, w.Cols, sign), rad)
		layer.Terms = append(layer.Terms, graph.Term{From: t.From, W: dense})
	}
	return &graph.Graph{Inputs: n.Inputs, Layers: append(slices.Clone(n.Hidden()), layer)}
}

// indices returns 0, 1, ..., n−1.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
