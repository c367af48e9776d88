package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
)

// A regressor has classes about each row, so that all that is said of classes can be said
// of it. The row's own is class 0, where every watched output stays within the tolerance.
// Class 1 + i is where clause i of its [question.Drift] holds.

// checkValues checks options under which the outputs are read as values.
func (o ModelOptions) checkValues() error {
	switch {
	case !(o.Within >= 0 && o.Within <= math.MaxFloat64):
		return message.BadOption("`Within` %g: the tolerance must be a positive number, in the output's own units", o.Within)
	case o.Raw && (o.Within != 0 || o.Output != ""):
		return message.BadOption("`Raw` takes all the outputs as they stand, and cannot go with `Within` or `Output`")
	case o.Threshold == 0 && !o.SmallestWins && o.ReadAs == "" && o.ClassNames == nil:
		return nil
	case o.Raw:
		return message.BadOption("`Raw` leaves no classes, so it cannot go with `Threshold`, `SmallestWins`, `ReadAs` or `ClassNames`")
	}
	return message.BadOption("`Within` is for regressors, so it cannot go with `Threshold`, `SmallestWins`, `ReadAs` or `ClassNames`")
}

// asRegressor chooses a regressor's outputs, and names its classes and its rule.
func (m *Model) asRegressor() (*Model, error) {
	drift := question.Drift{Delta: m.options.Within}
	var labels []string
	for k := range m.net.Classes() {
		drift.Outputs, labels = append(drift.Outputs, k), append(labels, strconv.Itoa(k))
	}
	subject := "any output"
	if m.options.Output != "" {
		k, err := m.options.outputAmong(labels)
		if err != nil {
			return nil, err
		}
		drift.Outputs, subject = []int{k}, "output "+labels[k]
	} else if len(labels) == 1 {
		subject = "the output"
	}
	m.drift, m.names = drift, []string{"within", "higher", "lower"}
	if len(drift.Outputs) > 1 {
		m.names = m.names[:1]
		for _, label := range labels {
			m.names = append(m.names, "output "+label+" higher", "output "+label+" lower")
		}
	}
	m.rule = fmt.Sprintf("the boundary is where %s differs by %g from its value at the row", subject, drift.Delta)
	return m, nil
}

// Drift returns a regressor's target. It reports false for any other model.
func Drift(m *Model) (question.Drift, bool) { return m.drift, m.options.Within != 0 }

// IsRegressor reports whether a result is about a tolerance on the outputs.
func IsRegressor(s SubjectInfo) bool { return s.Options.Within != 0 }

// Watched is the number of outputs that each row of a result holds.
func Watched(s SubjectInfo) int {
	if !IsRegressor(s) {
		return 0
	}
	return len(s.ClassNames) / 2
}

// NeedClasses refuses a model whose outputs are read as values.
func NeedClasses(m *Model) error {
	if m.options.Raw || m.options.Within != 0 {
		return message.BadOption("this needs a classifier, and with `Within` or `Raw` the model is none")
	}
	return nil
}

// GraphAbout returns a graph whose largest score gives the class at points about the row x.
// For a regressor it is good for pictures only, since it takes the outputs at x as exact.
func GraphAbout(m *Model, x []float64) *graph.Graph {
	drift, ok := Drift(m)
	if !ok {
		return m.net
	}
	outputs, last := graph.NewPass(m.net).Forward(m.net, x), len(m.net.Layers)-1
	rows, bias := []graph.Row{{}}, []float64{0}
	for _, k := range drift.Outputs {
		for _, sign := range []float64{1, -1} {
			rows = append(rows, graph.Row{Cols: []int32{int32(k)}, Val: []float64{sign}})
			bias = append(bias, -sign*outputs[k]-drift.Delta)
		}
	}
	layers := append(slices.Clone(m.net.Layers), graph.Layer{Terms: []graph.Term{{From: last, W: graph.FromRows(len(outputs), rows)}}, Bias: bias})
	layers[last].Act = activation.Identity
	return &graph.Graph{Inputs: m.net.Inputs, Layers: layers}
}
