package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/message"
)

var meanings = []onnx.Meaning{"", onnx.Logit, onnx.Probability, onnx.LogProbability, onnx.Score}

// forLoader checks the options as far as that needs no model. The loader folds
// them into the graph, so that everything after it need know only that the
// largest score wins.
func (o ModelOptions) forLoader() (onnx.Options, error) {
	read := onnx.Options{Threshold: o.Threshold, SmallestWins: o.SmallestWins, ReadAs: onnx.Meaning(o.ReadAs)}
	switch {
	case o.Raw || o.Within != 0:
		return onnx.Options{Raw: true}, o.checkValues()
	case o.SmallestWins && (o.Threshold != 0 || o.Output != ""):
		return read, message.BadOption("`SmallestWins` is for costs, and cannot go with `Threshold` or `Output`")
	case !slices.Contains(meanings, read.ReadAs):
		return read, message.BadOption("`ReadAs` is %q, and must be logit, probability, log-probability or score", o.ReadAs)
	case read.ReadAs != onnx.Score && !(o.Threshold >= 0 && o.Threshold < 1):
		return read, message.BadOption("`Threshold` %g: a probability must lie strictly between 0 and 1. "+
			"For a cut-off in the output's own units, add `ReadAs: score`", o.Threshold)
	case o.Output != "":
		read.Output = o.outputAmong
	}
	return read, nil
}

func (o ModelOptions) outputAmong(labels []string) (int, error) {
	k, err := Class(&Model{names: labels}, o.Output)
	if err != nil {
		return 0, message.BadOption("`Output`: there is no output %q, only %s", o.Output, message.Abridged(labels))
	}
	return k, nil
}

// rename gives the classes the names in the options, if there are any.
func (m *Model) rename() error {
	names := m.options.ClassNames
	if names == nil {
		return nil
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(names) != len(m.names) || len(distinct) != len(m.names) {
		return message.BadOption("`ClassNames`: the model has %d classes, so it needs that many different names", len(m.names))
	}
	m.names = names
	return nil
}

// describeRule says how the class is decided.
func (m *Model) describeRule() string {
	o, meaning := m.options, m.source.Meaning
	switch {
	case o.Raw:
		return ""
	case o.SmallestWins:
		return "the smallest score wins"
	case meaning == "":
		return "the largest score wins"
	}
	rule := fmt.Sprintf("class %s wins above probability %g", m.names[1], cmp.Or(o.Threshold, 0.5))
	if meaning == onnx.Score {
		rule = fmt.Sprintf("class %s wins above the value %g", m.names[1], o.Threshold)
	}
	if o.Output != "" {
		rule += " of output " + o.Output
	}
	if meaning == onnx.Logit && (cmp.Or(o.Threshold, 0.5) != 0.5 || o.Output != "") {
		rule += ", with the outputs read as logits"
	}
	return rule
}

// AssumesLogit reports whether the subject has one output that was taken for a
// logit only because nothing showed it to be anything else.
func AssumesLogit(s SubjectInfo) bool {
	return s.Reading == onnx.Logit.Reading() && s.Options.ReadAs == ""
}

// Squash is the Squash of an attack's Arithmetic. It is nil where the class is decided
// near probability ½, or on the scores themselves.
func Squash(m *Model) func(score float64) float64 {
	const flat = 0.01 // a threshold nearer than this to 0 or 1 costs digits
	switch p, meaning := m.options.Threshold, m.source.Meaning; {
	case p != 0 && min(p, 1-p) < flat && (meaning == onnx.Probability || meaning == onnx.LogProbability):
		return func(float64) float64 { return 1 / (4 * p * (1 - p)) }
	case m.source.Squash != nil:
		// Beyond this the head is saturated, and no room would help.
		most := 1 / m.source.Precision.Unit()
		return func(z float64) float64 { return min(m.source.Squash(z), most) }
	}
	return nil
}
