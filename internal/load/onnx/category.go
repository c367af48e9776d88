package onnx

import (
	"math/rand/v2"
	"slices"
)

// A category is an element that depends on one categorical feature alone. It has a constant
// for each case of the feature.
type category struct {
	inputs []scalar // of the network, one for each case
	values []scalar
}

func (*category) varies() bool { return true }

func isCategory(a scalar) bool {
	_, ok := a.s.(*category)
	return ok
}

// discrete lists the operators that take a category as it is: those that only move elements, and
// those that treat each of its cases by itself. Any other is given a real function in its place.
var discrete = []string{
	"Concat", "Expand", "Flatten", "Gather", "Identity", "Reshape", "Shape", "Size", "Slice", "Split", "Squeeze", "Tile", "Transpose", "Unsqueeze",
	"ArrayFeatureExtractor", "Cast", "CastLike", "CategoryMapper", "Equal", "Imputer", "IsNaN", "LabelEncoder", "Not", "OneHot", "OneHotEncoder", "Where",
}

// eachCase returns f of each case of a category.
func (l *lowering) eachCase(c *category, f func(scalar) scalar) scalar {
	l.budget.computed.spend(len(c.values))
	values := mapped(c.values, f)
	for k, v := range values {
		if inner, ok := v.s.(*category); ok && &inner.inputs[0] == &c.inputs[0] {
			values[k] = inner.values[k]
		} else if isForeign(v) {
			return v
		} else if v.varies() {
			unsupported("it selects by a category among values that depend on other inputs; multiply by the category's one-hot columns instead")
		}
	}
	return scalar{s: &category{c.inputs, values}}
}

// settle writes a category as Σ valueₖ·inputₖ, which it equals wherever one input is 1 and the rest are 0.
func (l *lowering) settle(a scalar) scalar {
	c, ok := a.s.(*category)
	if !ok {
		return a
	}
	var values, inputs []scalar
	for k, v := range c.values {
		if v != number(0) {
			values, inputs = append(values, v), append(inputs, c.inputs[k])
		}
	}
	if len(values) == 1 && values[0] == number(1) {
		return inputs[0]
	}
	return l.dot(values, inputs)
}

// settled returns t with real functions in place of its categories.
func (m *machine) settled(t *tensor) *tensor {
	s, ok := m.arithmetic.(interface{ settle(scalar) scalar })
	if !ok || t == nil || !slices.ContainsFunc(t.data, func(a scalar) bool { return isCategory(a) || isTraced(a) }) {
		return t
	}
	return &tensor{typ: t.typ, shape: t.shape, data: mapped(t.data, s.settle), labels: t.labels}
}

// formulas returns each feature as a function of the network's inputs.
func (b *batch) formulas(l *lowering) []scalar {
	inputs := mapped(upTo(b.columns), l.input)
	if b.described == nil {
		return inputs
	}
	return mapped(b.described, func(f Feature) scalar {
		if !f.Categorical() {
			return inputs[f.Column]
		}
		return scalar{s: &category{inputs[f.Column:][:f.Width()], f.cases()}}
	})
}

// chooseCategories gives each category of the network's inputs x a random case.
func (b *batch) chooseCategories(rng *rand.Rand, x []float64) []float64 {
	for _, f := range b.described {
		if f.Categorical() {
			clear(x[f.Column:][:f.Width()])
			x[f.Column+rng.IntN(f.Width())] = 1
		}
	}
	return x
}

// given returns what the graph is given for feature i, at the network's inputs x.
func (b *batch) given(x []float64, i int) scalar {
	if b.described == nil {
		return number(x[i])
	}
	f := &b.described[i]
	if !f.Categorical() {
		return number(x[f.Column])
	}
	return f.cases()[slices.Index(x[f.Column:], 1)]
}
