package onnx

import (
	"math"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
)

func textsAttr(name string, vs ...string) encoded {
	return encoded{}.texts(1, name).int(20, 8).texts(9, vs...)
}

// pipeline is a float32 draft with the number "x" and a category "c" of that type.
func pipeline(typ Type) *draft {
	d := &draft{encoder: encoder{typ: Float32}}
	d.graph = d.graph.bytes(11, encodePort("x", Float32, -1, 1)).bytes(11, encodePort("c", typ, -1, 1))
	return d
}

// weighed gives 10, 20, .. for the elements of a code.
func (d *draft) weighed(code string, width int) string {
	return d.dense(d.node("Flatten", code), 1, mapped(upTo(width), func(k int) float64 { return float64(10 * (k + 1)) })...)
}

func (d *draft) imputed(x string, fill float32) string {
	return d.ml("Imputer", []string{x}, floatsAttr("imputed_value_floats", fill), floatAttr("replaced_value_float", float32(math.NaN())))
}

func TestEncodersGiveEachCategoryItsValue(t *testing.T) {
	ab, c := textsAttr("cats_strings", "a", "b"), []string{"c"}
	oneHot := func(d *draft, x string, attrs ...encoded) string {
		return d.weighed(d.ml("OneHotEncoder", []string{x}, attrs...), 2)
	}
	for name, test := range map[string]struct {
		typ           Type
		value         func(d *draft) string
		categories    []string
		imputed, open bool
		want          []float64 // for each category, then a missing one, then an unknown one
	}{
		"one-hot": {typeString, func(d *draft) string { return oneHot(d, "c", ab) }, []string{"a", "b"}, false, true, []float64{10, 20, 0}},
		"strict":  {typeString, func(d *draft) string { return oneHot(d, "c", ab, intAttr("zeros", 0)) }, []string{"a", "b"}, false, false, []float64{10, 20}},
		"ordinal": {typeString, func(d *draft) string {
			return d.ml("LabelEncoder", c, textsAttr("keys_strings", "b", "a"), floatsAttr("values_floats", 3, 5), floatAttr("default_float", 7))
		}, []string{"b", "a"}, false, true, []float64{3, 5, 7}},
		"mapper": {typeString, func(d *draft) string {
			return d.cast(Float32, d.ml("CategoryMapper", c, ab, intsAttr("cats_int64s", 4, 6)))
		}, []string{"a", "b"}, false, true, []float64{4, 6, -1}},
		"embedding": {typeInt64, func(d *draft) string {
			return d.weighed(d.node("Gather", d.tensor(Float32, []float64{1, 0, 0, 1, 2, 2}, 3, 2), "c"), 2)
		}, []string{"0", "1", "2"}, false, false, []float64{10, 20, 60}},
		"OneHot": {typeInt64, func(d *draft) string {
			return d.weighed(d.node("OneHot", "c", d.ints(2), d.tensor(Float32, []float64{-1, 1}, 2)), 2)
		}, []string{"0", "1"}, false, false, []float64{-10, 10}},
		"imputed code": {Float32, func(d *draft) string {
			return oneHot(d, d.cast(typeInt64, d.imputed("c", 5)), intsAttr("cats_int64s", 0, 5))
		}, []string{"0", "5"}, true, true, []float64{10, 20, 20, 0}},
		"imputed text": {typeString, func(d *draft) string {
			present := d.ml("LabelEncoder", c, textsAttr("keys_strings", ""), intsAttr("values_int64s", 0), intAttr("default_int64", 1))
			fill := d.ml("LabelEncoder", []string{d.ints(0)}, intsAttr("keys_int64s", 0), textsAttr("values_strings", "b"))
			return oneHot(d, d.node("Where", d.cast(typeBool, present), "c", fill), ab)
		}, []string{"a", "b"}, true, true, []float64{10, 20, 20, 0}},
		// An unknown code would have a value of its own, so none is taken.
		"code and number": {typeInt64, func(d *draft) string {
			return d.node("Add", oneHot(d, "c", intsAttr("cats_int64s", 1, 2)), d.cast(Float32, "c"))
		}, []string{"1", "2"}, false, false, []float64{11, 22}},
	} {
		t.Run(name, func(t *testing.T) {
			d := pipeline(test.typ)
			m := d.raw(t, d.node("Add", "x", test.value(d)))
			f := m.Features[1]
			if !slices.Equal(f.Categories, test.categories) || f.Imputed != test.imputed || f.Open != test.open || m.Net.Inputs != 1+len(test.want) {
				t.Fatalf("%+v, in %d inputs", f, m.Net.Inputs)
			}
			for k, want := range test.want {
				x := make([]float64, m.Net.Inputs)
				x[0], x[1+k] = 0.5, 1
				if got := graph.NewPass(m.Net).Forward(m.Net, x)[0]; got != want+0.5 {
					t.Errorf("case %d gives %v, want %v", k, got, want+0.5)
				}
			}
		})
	}
}

func TestANumberMayBeMissingOnlyIfEveryUseImputesItAlike(t *testing.T) {
	for name, test := range map[string]struct {
		value   func(d *draft) string
		imputed bool
	}{
		"imputer":      {func(d *draft) string { return d.imputed("x", 3) }, true},
		"where":        {func(d *draft) string { return d.node("Where", d.node("IsNaN", "x"), d.number(3), "x") }, true},
		"read raw":     {func(d *draft) string { return d.node("Add", d.imputed("x", 3), "x") }, false},
		"scaled first": {func(d *draft) string { return d.imputed(d.node("Mul", "x", d.number(2)), 3) }, false},
		"two fills":    {func(d *draft) string { return d.node("Add", d.imputed("x", 3), d.imputed("x", 4)) }, false},
		"indicator":    {func(d *draft) string { return d.node("Add", d.imputed("x", 3), d.cast(Float32, d.node("IsNaN", "x"))) }, false},
	} {
		d := pipeline(Float32)
		features := d.raw(t, d.node("Add", "c", test.value(d))).Features
		if imputed := features != nil && features[0].Imputed && features[0].Fill == 3; imputed != test.imputed {
			t.Errorf("%s: %+v", name, features)
		}
	}
}

func TestOddEncodersAreRefused(t *testing.T) {
	d := pipeline(Float32)
	d.refused(t, "looks up a computed value", d.weighed(d.ml("OneHotEncoder", []string{d.node("Neg", "c")}, intsAttr("cats_int64s", 0, 1)), 2))
	d = pipeline(typeString)
	d.refused(t, "twice", d.weighed(d.ml("OneHotEncoder", []string{"c"}, textsAttr("cats_strings", "a", "a")), 2))
}
