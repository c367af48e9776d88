package onnx

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// This file keeps filters whole in forms: "Filters" in docs/proofs/lowering.md.

// block is a filter applied to distinct sources, one for each column.
type block struct {
	*filter
	sources []int32
	// stored and inputs are the file's weights and what they multiply, if that is the rescaled input.
	stored *filter
	inputs []scalar
}

// part is a multiple of one row of a block.
type part struct {
	block  *block
	row    int
	weight ball
}

// maxParts is the most parts that a form keeps. A residual sum has two.
const maxParts = 4

func (p part) entries(yield func(entry) bool) {
	for j, source := range p.block.sources {
		if !yield(entry{int(source), p.weight.mul(p.block.at(p.row, j))}) {
			return
		}
	}
}

// all yields the form's entries, and then those of its parts. A source may come more than once.
func (f *form) all() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for _, e := range f.entries {
			if !yield(e) {
				return
			}
		}
		for _, p := range f.parts {
			for e := range p.entries {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// size counts what all yields.
func (f *form) size() int {
	n := len(f.entries)
	for _, p := range f.parts {
		n += len(p.block.sources)
	}
	return n
}

// rescaled is a filter with the gain and the offset of each of its inputs folded in.
type rescaled struct {
	*filter // without the columns of constant inputs
	bias    []ball
}

type rescaledKey struct {
	filter *filter
	inputs string
}

func (l *lowering) affine(out []scalar, f *filter, xs, bias []scalar) {
	if slices.ContainsFunc(xs, isForeign) {
		for i := range out {
			out[i] = scalar{s: foreign{}}
		}
		return
	}
	forms := l.forms[:0]
	for _, x := range xs {
		forms = append(forms, l.formFor(x))
	}
	l.forms = forms
	sources, whole := l.sourcesOf(forms)
	if len(sources) == 0 || f.sparse() {
		l.affineBySums(out, f, xs, bias, whole)
		return
	}
	scaled := l.rescale(f, forms)
	b := &block{filter: scaled.filter, sources: sources}
	if whole.depth == 0 && f.rad.Data == nil {
		b.stored, b.inputs = f, slices.Clone(xs)
	}
	rows := make([]struct { // in one allocation
		part  [1]part
		base  base
		value varying
	}, len(out))
	for i := range rows {
		r := &rows[i]
		r.part[0], r.value = part{b, i, ball{mid: 1}}, varying{base: &r.base, f: l.t}
		if whole.parts, whole.bias = r.part[:], scaled.bias[i]; bias != nil {
			whole.bias = whole.bias.add(constantBall(bias[i]))
		}
		l.initBase(&r.base, &whole)
		r.base.row, out[i] = &r.part[0], scalar{s: &r.value}
	}
}

// affineBySums folds the filter into its inputs' forms, of which whole has the depth.
func (l *lowering) affineBySums(out []scalar, f *filter, xs, bias []scalar, whole form) {
	var weights, values []scalar
	for i := range out {
		weights, values = weights[:0], values[:0]
		for j, x := range xs {
			if w := f.at(i, j); !w.isZero() || whole.partial || j == 0 {
				weights, values = append(weights, w.scalar()), append(values, x)
			}
		}
		if bias != nil {
			weights, values = append(weights, number(1)), append(values, bias[i])
		}
		if out[i] = l.dot(weights, values); out[i].varies() {
			l.real(out[i]).base.depth = whole.depth // so that the next activations form one layer
		}
	}
}

// sourcesOf returns the one source of each form that is not a constant, and a form
// with their depth. It returns none if a form has several, or two share one.
func (l *lowering) sourcesOf(forms []*form) (sources []int32, whole form) {
	l.growSlots()
	sources, plain := make([]int32, 0, len(forms)), true
	for _, f := range forms {
		whole.depth, whole.partial = max(whole.depth, f.depth), whole.partial || f.partial
	}
	for _, f := range forms {
		if plain = f.size() <= 1 && f.parts == nil && (f.size() == 0 || l.slot[f.entries[0].source] == 0); !plain {
			break
		}
		for _, e := range f.entries {
			sources, l.slot[e.source] = append(sources, int32(e.source)), 1
		}
	}
	for _, source := range sources {
		l.slot[source] = 0
	}
	if !plain {
		return nil, whole
	}
	return sources, whole
}

func appendBall(key []byte, b ball) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(key, math.Float64bits(b.mid)), math.Float64bits(b.rad))
}

// rescale folds into f the gain and offset of each input, which has at most one source.
// The positions of a convolution mostly have the same, and share the result.
func (l *lowering) rescale(f *filter, forms []*form) *rescaled {
	key, columns, unit := l.key[:0], l.columns[:0], true
	for j, x := range forms {
		if len(x.entries) == 0 {
			key, unit = appendBall(append(binary.AppendUvarint(key, uint64(j)), 0), x.bias), false
			continue
		}
		if columns = append(columns, j); x.entries[0].weight != (ball{mid: 1}) || !x.bias.isZero() {
			key = appendBall(appendBall(append(binary.AppendUvarint(key, uint64(j)), 1), x.bias), x.entries[0].weight)
			unit = unit && x.entries[0].weight == ball{mid: 1}
		}
	}
	l.key, l.columns = key, columns
	id := rescaledKey{f, string(key)}
	if l.rescaled[id] != nil {
		return l.rescaled[id]
	}
	r := &rescaled{f, make([]ball, f.val.Rows)}
	if !unit {
		l.budget.final.spend(f.val.Rows * len(columns))
		r.filter = newFilter(f.val.Rows, len(columns), func(i, j int) ball { return f.at(i, columns[j]).mul(forms[columns[j]].entries[0].weight) })
	}
	for i := 0; i < f.val.Rows && len(key) > 0; i++ {
		l.budget.folding.spend(len(forms))
		for j, x := range forms {
			r.bias[i] = r.bias[i].add(f.at(i, j).mul(x.bias))
		}
	}
	l.rescaled[id] = r
	return r
}

// Consecutive affine maps are folded into one while the result has at most
// foldedWeights, and takes at most foldingWork multiply-adds: some 25 MB and a second.
// After a product, whose sums are wide and read many times, the limit is foldedProducts.
const (
	foldedProducts = 1 << 14
	foldedWeights  = 1 << 20
	foldingWork    = 1 << 26
)

func (l *lowering) condense(xs []scalar, outputs, reads int) []scalar {
	var forms []*form
	work := 0
	for _, a := range xs {
		if v, ok := a.s.(*varying); ok {
			if f := l.flatten(v); f.size() > 1 {
				forms, work = append(forms, f), work+f.size()*reads
			}
		}
	}
	limit := foldedWeights
	if l.multiplies {
		limit = foldedProducts
	}
	if outputs > 0 && !l.budget.asLarge && (work <= limit || work <= foldingWork && outputs*countSources(forms, limit/outputs) <= limit) {
		return xs
	}
	return mapped(xs, func(a scalar) scalar {
		v, ok := a.s.(*varying)
		if !ok || v.flat.size() <= 1 {
			return a
		}
		// From here on the value is its unit, for every reader.
		v.flat = l.newUnit(unit{layerKey: layerKey{depth: v.flat.depth + 1, act: activation.Identity}, arg: v.flat, base: v.base})
		return a
	})
}

// countSources returns the number of sources that the forms read, or more than most.
func countSources(forms []*form, most int) int {
	seen := map[int]bool{}
	for _, f := range forms {
		for e := range f.all() {
			if seen[e.source] = true; len(seen) > most {
				return len(seen)
			}
		}
	}
	return len(seen)
}
