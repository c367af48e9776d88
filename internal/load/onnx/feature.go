package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// largestCode bounds a number that is no known category. Every type that it may be cast to
// holds it exactly, so it cannot turn into a known one.
const largestCode = 1 << 24

// A Feature is one element of the inputs of a graph that encodes or imputes some of them.
//
// A number is one input of the network. A category is several, of which one is 1: one for each
// of Categories, then one for a missing value if it is Imputed, then one for all other values
// if it is Open. See docs/proofs/pipelines.md.
type Feature struct {
	Column int // its first input of the network
	Type   Type
	// Text is set if the graph takes text, which a row gives by its index in Categories.
	Text       bool
	Categories []string
	// Codes has the number that a row holds for each of Categories.
	Codes []float64
	Open  bool
	// Compared is set if Categories come only from tests such as x == 1. Another value may
	// then be just as ordinary as those.
	Compared bool
	// Imputed is set if a row may hold NaN. A number then stands for Fill, and text for Marker.
	Imputed bool
	Fill    float64
	Marker  string
}

// Categorical reports whether the feature is a category.
func (f *Feature) Categorical() bool { return f.Text || len(f.Codes) > 0 }

// Width is the number of the network's inputs that the feature takes.
func (f *Feature) Width() int {
	if !f.Categorical() {
		return 1
	}
	return len(f.Codes) + int(truth(f.Imputed).x+truth(f.Open).x)
}

// Case returns which input of a category is 1 for the value x, and whether the graph takes x.
func (f *Feature) Case(x float64) (k int, ok bool) {
	if math.IsNaN(x) {
		return len(f.Codes), f.Imputed
	}
	if k := slices.IndexFunc(f.Codes, func(code float64) bool { return code == x || f.Type.IsFloat() && code == f.Type.Round(x) }); k >= 0 {
		return k, true
	}
	return f.Width() - 1, f.Open && x == math.Trunc(x) && math.Abs(x) <= largestCode
}

// Unknown reports whether x is a value of a category, but none of Codes.
func (f *Feature) Unknown(x float64) bool {
	k, _ := f.Case(x)
	return !math.IsNaN(x) && f.Open && k == f.Width()-1
}

// Check refuses a value of a category that the graph does not take.
func (f *Feature) Check(x float64) error {
	if _, ok := f.Case(x); ok || !f.Categorical() {
		return nil
	}
	value, others := fmt.Sprint(x), "no other"
	if f.Text {
		value = "the text"
	}
	if f.Open {
		others = fmt.Sprintf("only whole numbers up to %d beside them", largestCode)
	}
	return fmt.Errorf("%s is not one of the model's categories (%s), and it takes %s", value, message.Abridged(f.Categories), others)
}

// cases returns what the graph is given for each input of a category. Any unknown value
// serves for all, since the graph only compares it with the known ones.
func (f *Feature) cases() []scalar {
	cases, missing, unknown := mapped(f.Codes, number), number(math.NaN()), number(0)
	for slices.Contains(f.Codes, unknown.x) && !f.Text {
		unknown.x++
	}
	if f.Text {
		other := "\x00"
		for other == f.Marker || slices.Contains(f.Categories, other) {
			other += "\x00"
		}
		cases, missing, unknown = mapped(f.Categories, word), word(f.Marker), word(other)
	}
	if f.Imputed {
		cases = append(cases, missing)
	}
	if f.Open {
		cases = append(cases, unknown)
	}
	return cases
}

func word(s string) scalar { return scalar{s: text(s)} }
