package onnx

import (
	"math"
	"slices"
	"strings"
)

// A usage records all that a graph does with one feature.
type usage struct {
	keys []scalar // the constants that it is compared with, each once
	seen map[string]bool
	// closed is set if more than those comparisons depends on its value, or one of them must hold.
	closed bool
	// listed is set if an encoder or an embedding gives its values. A test for equality does not.
	listed bool
	// raw is set if anything reads it before an imputer has.
	raw    bool
	fills  []float64 // what imputers put for a missing number
	marker *string   // the text that an imputer replaces
}

// traced is a feature on its way through a graph, unchanged but for its type and its missing values.
type traced struct {
	*usage
	imputed bool
	absent  bool // the element is not the feature, but the test that it is NaN
}

func (traced) varies() bool { return true }

func isTraced(a scalar) bool {
	_, ok := a.s.(traced)
	return ok
}

// A tracer follows the features until something computes with them. What that gives is foreign.
type tracer struct{ *lowering }

func (tracer) settle(a scalar) scalar {
	t, ok := a.s.(traced)
	if !ok {
		return a
	}
	t.closed, t.raw = true, t.raw || !t.imputed
	return scalar{s: foreign{}}
}

func (t tracer) each(a scalar, f func(scalar) scalar) scalar { return t.lowering.each(t.settle(a), f) }

// feature returns the element as a traced feature, if it is one.
func (a scalar) feature() (traced, bool) {
	t, ok := a.s.(traced)
	return t, ok && !t.absent
}

// lookedUp notes that these keys are the values of the features in t which, unless open, take no other.
// It returns t without them.
func lookedUp(t *tensor, keys []scalar, open bool) *tensor {
	for _, a := range t.data {
		if f, ok := a.feature(); ok {
			f.listed, f.closed = true, f.closed || !open
		}
	}
	return comparedWith(t, keys)
}

// comparedWith notes that the features in t are compared with these keys. It returns t without them.
func comparedWith(t *tensor, keys []scalar) *tensor {
	return mapTraced(t, func(a scalar) scalar {
		f, ok := a.feature()
		if !ok {
			return tracer{}.settle(a)
		}
		for _, key := range keys {
			if name := keyOf(key); !f.seen[name] && !math.IsNaN(key.x) {
				f.keys, f.seen[name] = append(f.keys, key), true
			}
		}
		f.raw = f.raw || !f.imputed
		return scalar{s: foreign{}}
	})
}

// mapTraced returns f of each element, if any is traced.
func mapTraced(t *tensor, f func(scalar) scalar) *tensor {
	if !slices.ContainsFunc(t.data, isTraced) {
		return t
	}
	return &tensor{typ: t.typ, shape: t.shape, data: mapped(t.data, f)}
}

// impute notes that a missing value becomes fill.
func (t traced) impute(fill float64) scalar {
	if !t.imputed {
		t.fills, t.imputed = append(t.fills, fill), true
	}
	return scalar{s: t}
}

// cast notes a change of type. One to a narrow type could turn an unknown category into a known one.
func (t traced) cast(from, to Type) scalar {
	if types[to].size < 4 || to == typeUint32 || to == typeUint64 || from == typeString {
		return tracer{}.settle(scalar{s: t})
	}
	t.raw = t.raw || !to.IsFloat() && !t.imputed
	return scalar{s: t}
}

// missingMarkers are the texts that count as missing where a graph replaces them, in lower case.
var missingMarkers = []string{"", "?", "na", "n/a", "nan", "none", "null", "missing"}

// selected returns what Where gives if its test varies, and it may select a traced feature.
func selected(typ Type, test, yes, no scalar) scalar {
	if isTraced(yes) && !no.varies() && typ == typeString {
		yes, no = no, yes
	}
	f, isFeature := no.feature()
	switch absent, _ := test.s.(traced); {
	case !isFeature || yes.varies():
	case absent.absent && absent.usage == f.usage && absent.imputed == f.imputed && yes.s == nil:
		return f.impute(yes.x)
	case typ == typeString:
		if len(f.keys) == 1 && slices.Contains(missingMarkers, strings.ToLower(strings.TrimSpace(f.keys[0].label()))) {
			f.marker = new(f.keys[0].label())
		}
		tracer{}.settle(test)
		return no
	}
	mapped([]scalar{test, yes, no}, tracer{}.settle)
	return scalar{s: foreign{}}
}

// mayEncode reports whether the graph has an operator that could read a category or a missing value.
func (g *protoGraph) mayEncode() bool {
	return g.mustEncode() || g.uses("Imputer", "IsNaN", "Equal", "OneHot", "LabelEncoder", "CategoryMapper") ||
		slices.ContainsFunc(g.nodes, func(n *node) bool {
			return n.op == "Gather" && len(n.inputs) == 2 && !g.live[n.inputs[0]] && g.live[n.inputs[1]]
		})
}

func (g *protoGraph) mustEncode() bool {
	return g.uses("OneHotEncoder") || slices.ContainsFunc(g.inputs, func(p port) bool { return p.typ == typeString })
}

// describe finds the features that are categories or may be missing, if there are any.
func (b *batch) describe() {
	if !b.graph.mayEncode() {
		return
	}
	uses, limits := mapped(upTo(b.features), func(int) *usage { return &usage{seen: map[string]bool{}} }), b.source.budget()
	err := catch(func() {
		b.run(&machine{arithmetic: tracer{newLowering(limits, 0)}, budget: limits}, func(_, i int) scalar { return scalar{s: traced{usage: uses[i]}} })
	})
	if err != nil && b.graph.mustEncode() {
		panic(refusal{err})
	} else if err != nil {
		return // the lowering will give the cause, or read the features as numbers
	}
	var features []Feature
	columns := 0
	for _, in := range b.inputs {
		for range size(in.Shape) {
			f := uses[len(features)].describe(in)
			f.Column = columns
			if features, columns = append(features, f), columns+f.Width(); columns > maxFeatures {
				refuse("%w: it has more than %d categories", errTooLarge, maxFeatures)
			}
		}
	}
	if slices.ContainsFunc(features, func(f Feature) bool { return f.Categorical() || f.Imputed }) {
		b.described, b.columns = features, columns
	}
}

func (u *usage) describe(in Input) Feature {
	f := Feature{Type: in.Type, Text: in.Type == typeString}
	if f.Text && u.marker != nil {
		f.Imputed, f.Marker = true, *u.marker
	} else if in.Type.IsFloat() && !u.raw && len(slices.Compact(u.fills)) == 1 && isNumber(number(u.fills[0])) {
		f.Imputed, f.Fill = true, u.fills[0]
	}
	for _, key := range u.keys {
		switch {
		case f.Text && !(f.Imputed && key.label() == f.Marker):
			f.Categories, f.Codes = append(f.Categories, key.label()), append(f.Codes, float64(len(f.Codes)))
		case f.Text:
		case key.s != nil:
			refuse("the input %q is compared with %s, which is no number that it can hold exactly", in.Name, key.label())
		case in.Type.Round(key.x) == key.x:
			f.Categories, f.Codes = append(f.Categories, keyOf(key)), append(f.Codes, key.x)
		}
	}
	f.Compared = len(f.Codes) > 0 && !u.listed
	if f.Open = f.Categorical() && !u.closed; f.Text && u.closed && len(f.Codes) == 0 {
		refuse("the text of the input %q reaches no encoder; %s", in.Name, adviceNumeric)
	}
	return f
}
