package dataset

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/result"
)

// A Space translates between the features of a table and the inputs of a graph, where each
// category is a set of columns with one 1. It is immutable.
type Space struct {
	// Question says which points count, in the inputs of Graph.
	Question question.Space
	// Graph is the model's, with an input that it ignores for each reference category.
	Graph *graph.Graph
	// Table is set if features are reported one by one, as pixels are not.
	Table bool

	model    *model.Model
	data     *Data
	names    []string       // by which options select the features
	features []onnx.Feature // nil if each is a number that cannot be missing
	encoded  bool           // some are categories
	norm     Norm
	scale    []float64 // of the features

	applied     Applied
	constrained bool // it is not empty
	categories  []*category
	owner       map[int]*category // of each feature that is part of one
	// domain has a side for each feature, or is nil. Rows must lie within required.
	domain, required result.Box
	advice
}

// NewSpace resolves the options in place, so that they say what was used. Resolving them
// again changes nothing. The data may be nil.
func NewSpace(m *model.Model, data *Data, norm Norm, metric *Metric, c *Constraints, domain *result.Box) (*Space, error) {
	s := &Space{model: m, data: data, features: model.Features(m), encoded: model.Encodes(m), norm: norm, names: make([]string, m.Inputs())}
	var ok bool
	if s.Question.Norm, ok = norms[norm]; !ok {
		return nil, message.BadOption("`Norm` %s: give 1, 2 or inf", norm)
	}
	if s.data = cmp.Or(data, &Data{}); data == nil && s.encoded {
		s.data.Columns = model.FeatureNames(m)
	}
	copy(s.names, metric.named(s.data).Columns)
	err := s.applyCategories(c, metric)
	if err == nil {
		err = cmp.Or(s.applySteps(c), s.applyMetric(metric, c.DomainBy != ""), s.applyDomain(domain, c, metric.ScaleFrom))
	}
	if err != nil {
		return nil, err
	}
	for _, own := range s.categories {
		s.applied.Categories = append(s.applied.Categories, own.Category)
	}
	if a := s.applied; len(a.Integer)+len(a.Increase)+len(a.Decrease)+len(a.Categories) > 0 {
		c.Applied, s.constrained = &a, true
	} else {
		c.Applied = nil
	}
	s.Table = len(s.categories) > 0 || IsTable(s.data, len(s.names))
	s.pose()
	s.survey(metric.ScaleFrom)
	return s, nil
}

// applyMetric gives a category the unit 1 if it may change, and 0 if it is held.
func (s *Space) applyMetric(m *Metric, givesDomain bool) error {
	units := map[int]float64{}
	for j, c := range s.owner {
		if units[j] = 0; c.Cost != nil {
			units[j] = 1
		}
	}
	if m.ScaleFrom != nil && m.ScaleBy == "" && !givesDomain {
		return errIdleScaleFrom()
	}
	err := m.resolve(len(s.names), s.data, units)
	s.scale = m.Scale
	return err
}

// column returns the graph's input for feature j, or the first of them.
func (s *Space) column(j int) int {
	if s.features == nil {
		return j
	}
	return s.features[j].Column
}

// pose states the resolved options in the graph's inputs.
func (s *Space) pose() {
	q, net := &s.Question, model.Graph(s.model)
	inputs := net.Inputs
	for _, c := range s.categories {
		if c.Reference != "" && c.Cost != nil {
			c.columns, c.values = append(c.columns, inputs), append(c.values, c.Reference)
			inputs++
		}
	}
	s.Graph = widened(net, inputs)
	q.Whole, q.Increase, q.Decrease = converted(s.applied.Integer, s.column), converted(s.applied.Increase, s.column), converted(s.applied.Decrease, s.column)
	if fill := model.Fill(s.model); fill != nil {
		q.Fill = append(fill, make([]float64, inputs-len(fill))...)
	}
	if s.scale != nil {
		q.Scale = make([]float64, inputs)
		for j, unit := range s.scale {
			q.Scale[s.column(j)] = unit
		}
	}
	if s.domain != nil || slices.ContainsFunc(s.categories, func(c *category) bool { return c.Cost != nil }) {
		q.Lo, q.Hi = slices.Repeat([]float64{math.Inf(-1)}, inputs), slices.Repeat([]float64{math.Inf(1)}, inputs)
		for j, side := range s.domain {
			q.Lo[s.column(j)], q.Hi[s.column(j)] = side.Lo, side.Hi
		}
	}
	for _, c := range s.categories {
		if c.Cost == nil {
			continue
		}
		q.Choices = append(q.Choices, question.Choice{Columns: c.columns, Cost: *c.Cost})
		for k, column := range c.columns {
			isOther := c.other != nil && k == len(c.columns)-1
			if q.Scale[column] = 1; k >= len(c.values) && !isOther { // no change leads to a missing or unknown value
				q.Hi[column] = 0
			}
		}
	}
}

// widened returns the graph with more inputs, which it ignores.
func widened(net *graph.Graph, inputs int) *graph.Graph {
	if inputs == net.Inputs {
		return net
	}
	layers := slices.Clone(net.Layers)
	for l := range layers {
		layers[l].Terms = slices.Clone(layers[l].Terms)
		for k, t := range layers[l].Terms {
			if t.From == graph.Input {
				rows := make([]graph.Row, t.W.Rows)
				for i := range rows {
					rows[i] = t.W.Row(i)
				}
				layers[l].Terms[k].W = graph.FromRows(inputs, rows)
			}
		}
	}
	return &graph.Graph{Inputs: inputs, Layers: layers}
}

// Continuous reports whether every point of the domain about the features x is valid, and
// the graph takes them as they are.
func (s *Space) Continuous(x []float64) bool {
	return !s.constrained && (s.features == nil || !slices.ContainsFunc(x, math.IsNaN))
}

// Restricts reports whether [Space.Check] can refuse a row.
func (s *Space) Restricts() bool { return s.constrained || s.domain != nil }

// Check refuses row i, whose features are x, if it is not valid. A nil row passes.
func (s *Space) Check(i int, x []float64) error {
	if x == nil {
		return nil
	}
	for j, side := range s.required {
		if x[j] < side.Lo || x[j] > side.Hi {
			return message.BadRow(i, " is outside `Domain`: %q is %v, and its range is %v:%v", s.data.Column(j), x[j], side.Lo, side.Hi)
		}
	}
	for _, j := range s.applied.Integer {
		if x[j] != math.Trunc(x[j]) && !math.IsNaN(x[j]) {
			return message.BadRow(i, ": %q is %v, but `Integer` or the type of the model's input makes it a whole number", s.data.Column(j), x[j])
		}
	}
	for _, c := range s.categories {
		if !c.encoded {
			if err := s.checkSet(c, i, x); err != nil {
				return err
			}
		}
	}
	return nil
}

// Encode returns the graph's inputs for the features of a valid row, with NaN where they are
// missing. The result may be x itself.
func (s *Space) Encode(x []float64) []float64 {
	z := model.Encode(s.model, x)
	if len(z) == s.Graph.Inputs {
		return z
	}
	z = append(slices.Clip(z), make([]float64, s.Graph.Inputs-len(z))...)
	for _, c := range s.categories {
		if c.Reference != "" && c.Cost != nil && !slices.ContainsFunc(c.Features, func(j int) bool { return x[j] == 1 }) {
			z[c.columns[len(c.Features)]] = 1
		}
	}
	return z
}

// Decode returns the features of a valid point z near the row x. The result may share z.
func (s *Space) Decode(x, z []float64) []float64 {
	point := model.Decode(s.model, x, z)
	for _, c := range s.categories {
		if j := c.Features[0]; c.other != nil && z[c.columns[len(c.columns)-1]] == 1 && !s.features[j].Unknown(x[j]) {
			point[j] = *c.other
		}
	}
	return point
}

// Size encloses the norm of x − from. Categories and missing values have no size.
func (s *Space) Size(x, from []float64) interval.I {
	if s.Continuous(x) {
		return Length(x, from, s.scale, s.norm)
	}
	scale := slices.Repeat([]float64{1}, len(x))
	copy(scale, s.scale)
	for j, v := range x {
		if s.categorical(j) || math.IsNaN(v) {
			scale[j] = 0
		}
	}
	return Length(x, from, scale, s.norm)
}
