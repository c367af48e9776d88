package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/message"
)

// Features describes each feature, or is nil if all are numbers that cannot be missing.
func Features(m *Model) []onnx.Feature { return m.source.Features }

// Encodes reports whether some features are categories. The model's graphs then
// take a row only through [Encode].
func Encodes(m *Model) bool { return m.source.Encodes() }

// NeedNumbers refuses a model whose inputs do not fill a space of real numbers.
func NeedNumbers(m *Model) error {
	if Encodes(m) {
		return message.Unsupported("this needs a model of real numbers, and some inputs of this one are categories; " +
			"audit, distance, predict and inspect take it as it is")
	}
	return nil
}

// NeedNumericClassifier is [NeedClasses] and [NeedNumbers].
func NeedNumericClassifier(m *Model) error { return cmp.Or(NeedClasses(m), NeedNumbers(m)) }

// Encode returns the graph's inputs for a row that the model takes. They are NaN where
// a feature is missing. The result may be x itself.
func Encode(m *Model, x []float64) []float64 {
	if !Encodes(m) {
		return x
	}
	z := make([]float64, m.net.Inputs)
	for j, f := range m.source.Features {
		if k, _ := f.Case(x[j]); f.Categorical() && !math.IsNaN(x[j]) {
			z[f.Column+k] = 1
		} else {
			for k := range f.Width() {
				z[f.Column+k] = x[j]
			}
		}
	}
	return z
}

// Fill returns what each of the graph's inputs stands for where it is NaN, or nil if none may be.
func Fill(m *Model) (fill []float64) {
	for _, f := range m.source.Features {
		if f.Imputed && fill == nil {
			fill = make([]float64, m.net.Inputs)
		}
		if f.Imputed && f.Categorical() {
			fill[f.Column+len(f.Codes)] = 1
		} else if f.Imputed {
			fill[f.Column] = f.Fill
		}
	}
	return fill
}

// Filled is [Encode] with no NaN.
func Filled(m *Model, x []float64) []float64 {
	z := Encode(m, x)
	if m.source.Features == nil || !slices.ContainsFunc(z, math.IsNaN) {
		return z
	}
	fill := Fill(m)
	for j, v := range z {
		if !math.IsNaN(v) {
			fill[j] = v
		}
	}
	return fill
}

// Decode returns the features for the graph's inputs z, which are those of a valid point near
// the row x. What is missing or unknown stays as it is in x. The result may share z.
func Decode(m *Model, x, z []float64) []float64 {
	if m.source.Features == nil {
		return z[:len(x)]
	}
	point := slices.Clone(x)
	for j, f := range m.source.Features {
		if math.IsNaN(x[j]) {
			continue
		}
		own, _ := f.Case(x[j])
		if k := slices.Index(z[f.Column:][:len(f.Codes)], 1); k >= 0 && k != own {
			point[j] = f.Codes[k]
		} else if !f.Categorical() {
			point[j] = z[f.Column]
		}
	}
	return point
}
