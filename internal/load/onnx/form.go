package onnx

import (
	"cmp"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// form is an affine function of the inputs and of units. Sources are numbered
// with the inputs first. Forms are immutable and may share their entries.
type form struct {
	entries []entry // sorted by source, none exactly zero
	bias    ball
	depth   int // activations on the longest path to it, zero weights included
}

type entry struct {
	source int
	weight ball
}

func (f *form) equal(g *form) bool { return f.bias == g.bias && slices.Equal(f.entries, g.entries) }

// base is a value that elementwise operators take as their variable t.
type base struct {
	form
	serial int    // the order in which the graph computed it
	op     string // the operator that did

	// What later steps may need to know of its origin.
	stored     []storedWeight // if it is exact weights times rescaled inputs
	summands   []scalar       // if it is a sum of exponentials or sigmoids
	shares     []scalar       // the summands over their sum, once asked for
	difference *[2]scalar     // if it is one value minus another
}

// storedWeight is a weight of the file, and the rescaled input it multiplies.
type storedWeight struct {
	input  *varying
	weight float64
}

// varying is an element that depends on the input: f of a base.
type varying struct {
	base *base
	f    *poly
	node *node // where it was computed
	flat *form // the same value as a form, once asked for
}

func (*varying) varies() bool { return true }

// unit is one activation of the network.
type unit struct {
	layerKey
	arg  *form
	base *base
	gain *poly // arg is gain·base plus a constant; nil if it is not
}

// layerKey is what the units of one layer have in common.
type layerKey struct {
	depth int
	act   activation.Func
	dev   float64
}

// unitKey identifies a unit: an atom, taken at a base.
type unitKey struct {
	base *base
	atom *atom
}

// linear is a polynomial of degree at most 1, with its coefficients enclosed.
type linear struct {
	atoms   []*atom
	weights []ball
	bias    ball
	gain    *poly // the coefficient of t, if t is the only atom
}

// linearOf returns p as a combination of atoms, or nil if it is not one.
func (l *lowering) linearOf(p *poly) *linear {
	if known, ok := l.linears[p]; ok || p.degree > 1 {
		return known
	}
	rest := l.absorb(p)
	out := &linear{atoms: rest.varyingAtoms()}
	for _, a := range out.atoms {
		var c *poly
		c, rest = l.split(rest, a)
		out.weights = append(out.weights, c.value())
		if len(out.atoms) == 1 && a == l.variable {
			out.gain = c
		}
	}
	out.bias = rest.value()
	l.linears[p] = out
	return out
}

// flatten returns v as a form, making the units that it needs.
func (l *lowering) flatten(v *varying) *form {
	if v.flat == nil {
		if v.flat = l.formOf(v.base, v.f); v.flat == nil {
			refuse("the result of %v is not a known activation of one value, nor a sum of such; %s", v.node, adviceLayers)
		}
	}
	return v.flat
}

// formOf returns p at a base, or nil if p is not a combination of activations.
func (l *lowering) formOf(b *base, p *poly) *form {
	if p == l.t {
		return &b.form
	}
	parts := l.linearOf(p)
	if parts == nil {
		return nil
	}
	forms := make([]*form, len(parts.atoms))
	for i, a := range parts.atoms {
		if forms[i] = l.atomForm(b, a); forms[i] == nil {
			return nil
		}
	}
	return l.combination(parts.weights, forms, parts.bias)
}

func (l *lowering) atomForm(b *base, a *atom) *form {
	if a == l.variable {
		return &b.form
	}
	key := unitKey{b, a}
	if out := l.outputs[key]; out != nil || a.act == nil {
		return out
	}
	arg := l.formOf(b, a.arg)
	if arg == nil {
		return nil
	}
	l.budget.units.spend(1)
	u := unit{layerKey{arg.depth + 1, a.act, a.dev}, arg, b, l.linearOf(a.arg).gain}
	l.outputs[key] = &form{entries: []entry{{l.features + len(l.units), ball{mid: 1}}}, depth: u.depth}
	l.units = append(l.units, u)
	return l.outputs[key]
}

// combination returns Σ weights[i]·forms[i] + bias.
func (l *lowering) combination(weights []ball, forms []*form, bias ball) *form {
	out := &form{bias: bias}
	for i, f := range forms {
		out.bias, out.depth = out.bias.add(weights[i].mul(f.bias)), max(out.depth, f.depth)
	}
	if len(forms) == 1 && weights[0] == (ball{mid: 1}) {
		out.entries = forms[0].entries
		return out
	}
	// slot[source] is one more than the source's place in sums, or 0.
	l.slot = append(l.slot, make([]int32, l.features+len(l.units)-len(l.slot))...)
	sums := l.sums[:0]
	for i, f := range forms {
		if weights[i].isZero() {
			continue
		}
		l.budget.folding.spend(len(f.entries))
		for _, e := range f.entries {
			w := weights[i].mul(e.weight)
			if at := l.slot[e.source]; at > 0 {
				sums[at-1].weight = sums[at-1].weight.add(w)
			} else {
				sums = append(sums, entry{e.source, w})
				l.slot[e.source] = int32(len(sums))
			}
		}
	}
	for _, e := range sums {
		l.slot[e.source] = 0
	}
	l.sums = slices.DeleteFunc(sums, func(e entry) bool { return e.weight.isZero() })
	l.budget.weights.spend(len(l.sums))
	slices.SortFunc(l.sums, func(a, b entry) int { return cmp.Compare(a.source, b.source) })
	out.entries = slices.Clone(l.sums)
	return out
}
