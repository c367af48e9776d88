// Package model holds the subjects of every question: a model, with the rule
// that decides its class, and a formula.
//
// The root package exports these types, and with them every exported method.
// What only this module may use is therefore a function.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/result"
)

// ModelOptions say how a model's outputs decide the class. By default the
// largest wins, and a single output is class 1 above probability ½.
type ModelOptions struct {
	// Threshold is the probability above which class 1 of two wins. Zero means ½.
	Threshold float64 `json:"threshold,omitempty"`
	// SmallestWins is for outputs that are costs.
	SmallestWins bool `json:"smallest_wins,omitempty"`
	// Output, an index or a class name, makes that one output a binary model.
	Output string `json:"output,omitempty"`
	// ReadAs says what an output is that is cut at a threshold: "logit", "probability",
	// "log-probability", or "score", for which Threshold is in the output's own units.
	// If it is empty, the model's graph must show it.
	ReadAs string `json:"read_as,omitempty"`
	// ClassNames replace the names in the file, in the order of the outputs.
	ClassNames []string `json:"class_names,omitempty"`
	// Within, if not 0, makes the model a regressor. A row's boundary is where Output, or
	// else any output, differs by so much from its value at the row.
	Within float64 `json:"within,omitempty"`
	// Raw takes the outputs as they stand, flattened and side by side. The model then has no
	// classes, and serves only to verify a property.
	Raw bool `json:"raw,omitempty"`
}

// A Model is a classifier, unless its options say otherwise. It is immutable and safe for concurrent use.
type Model struct {
	net      *graph.Graph // decides the class: its largest score wins
	own      *graph.Graph // gives the model's own scores
	source   *onnx.Model
	options  ModelOptions
	drift    question.Drift // a regressor's target
	names    []string
	rule     string
	warnings []string
}

// Load reads an ONNX file, with any external weights beside it.
func Load(path string, o ModelOptions) (*Model, error) {
	return newModel(o, func(read onnx.Options) (*onnx.Model, error) { return read.Load(path) })
}

// ParseModel reads the contents of an ONNX file. Results and errors call it name.
func ParseModel(name string, content []byte, o ModelOptions) (*Model, error) {
	return newModel(o, func(read onnx.Options) (*onnx.Model, error) { return read.Parse(name, content) })
}

func newModel(o ModelOptions, load func(onnx.Options) (*onnx.Model, error)) (*Model, error) {
	read, err := o.forLoader()
	if err != nil {
		return nil, err
	}
	source, err := load(read)
	if err != nil {
		return nil, err
	}
	o.ClassNames = slices.Clone(o.ClassNames)
	m := &Model{net: source.Net, own: source.Own, source: source, options: o, names: source.Labels, warnings: source.Warnings}
	if o.Within != 0 {
		return m.asRegressor()
	}
	if err := m.rename(); err != nil {
		return nil, err
	}
	m.rule = m.describeRule()
	return m, nil
}

// Inputs is the number of features in a row.
func (m *Model) Inputs() int { return cmp.Or(len(m.source.Features), m.net.Inputs) }

// ClassNames returns the name of each class. Unnamed ones are "0", "1" and so on.
func (m *Model) ClassNames() []string { return slices.Clone(m.names) }

// Warnings returns what a user should know about how the model was read.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

// Graph returns the graph that decides the class: its largest score wins.
func Graph(m *Model) *graph.Graph { return m.net }

// OwnGraph returns the graph of the model's own scores, whatever the rule.
func OwnGraph(m *Model) *graph.Graph { return m.own }

// Source returns the model's file, as it was read.
func Source(m *Model) *onnx.Model { return m.source }

// ClassName returns the name of a class.
func ClassName(m *Model, class int) string { return m.names[class] }

func (m *Model) files() []result.File {
	files := make([]result.File, len(m.source.Files))
	for i, f := range m.source.Files {
		files[i] = result.File{Role: "weights", Name: f.Path, SHA256: f.SHA256}
	}
	files[0].Role = "model"
	return files
}

func (m *Model) info() SubjectInfo {
	return SubjectInfo{Inputs: m.Inputs(), ClassNames: m.ClassNames(), Reading: m.source.Reading, Rule: m.rule, Options: m.options}
}

// Shape is the shape of one row.
func Shape(m *Model) []int {
	if len(m.source.Inputs) == 1 {
		return m.source.Inputs[0].Shape
	}
	return []int{m.Inputs()}
}

// FeatureNames returns nil unless each feature is a named input of its own, as
// when scikit-learn exports a pipeline that was fitted on a data frame.
func FeatureNames(m *Model) []string {
	if len(m.source.Inputs) != m.Inputs() || m.Inputs() == 1 {
		return nil
	}
	names := make([]string, m.Inputs())
	for j, input := range m.source.Inputs {
		names[j] = input.Name
	}
	return names
}

// Class returns the class that a label means: its name in any letter case or,
// unless the names are themselves numbers, its index.
func Class(m *Model, label string) (int, error) {
	if c := slices.Index(m.names, label); c >= 0 {
		return c, nil
	}
	x, isNumber := labelNumber(label)
	found, numbered := -1, true
	for c, name := range m.names {
		y, ok := labelNumber(name)
		numbered = numbered && ok
		if strings.EqualFold(norm.NFKC.String(strings.TrimSpace(name)), norm.NFKC.String(label)) || ok && isNumber && x == y {
			if found >= 0 {
				return 0, fmt.Errorf("%q could be the class %q or %q", label, m.names[found], name)
			}
			found = c
		}
	}
	switch {
	case found >= 0:
		return found, nil
	case label == "":
		return 0, errors.New("the label is missing")
	case isNumber && !numbered && x >= 0 && x < float64(len(m.names)) && x == float64(int(x)):
		return int(x), nil
	case numbered:
		return 0, fmt.Errorf("%.40q is not one of the model's classes (%s); if the data names them otherwise, give `ClassNames`",
			label, message.Abridged(m.names))
	}
	return 0, fmt.Errorf("%.40q is not one of the model's classes (%s)", label, message.Abridged(m.names))
}

// labelNumber reads 1, 1.0, 1,0 and true alike.
func labelNumber(label string) (float64, bool) {
	switch strings.ToLower(label) {
	case "false":
		return 0, true
	case "true":
		return 1, true
	}
	x, err := strconv.ParseFloat(strings.NewReplacer(",", ".", "−", "-").Replace(label), 64)
	return x, err == nil
}
