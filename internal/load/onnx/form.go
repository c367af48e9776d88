package onnx

import (
	"cmp"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
)

// form is an affine function of the inputs and of units. Sources are numbered
// with the inputs first. Forms are immutable and may share their entries.
type form struct {
	entries []entry // sorted by source, none exactly zero unless it is partial
	parts   []part  // rows of filters, to be added to the entries
	bias    ball
	depth   int  // activations on the longest path to it, zero weights included
	partial bool // it may be undefined at some inputs, so no entry is ever dropped
}

type entry struct {
	source int
	weight ball
}

func (f *form) equal(g *form) bool {
	return f.bias == g.bias && slices.Equal(f.entries, g.entries) && slices.Equal(f.parts, g.parts)
}

// base is a value that elementwise operators take as their variable t.
type base struct {
	form
	serial  int    // the order in which the graph computed it
	op      string // the operator that did
	outputs []output

	// What later steps may need to know of its origin.
	stored   []storedWeight // if it is exact weights times rescaled inputs
	row      *part          // if it is one row of a filter
	summands []*varying     // if it is their plain sum
	shares   []scalar       // the summands over their sum, once asked for
	origin   *origin        // if it is a difference, a quotient or an extreme
	share    *share         // if it is one
	pending  bool           // the form of that share is not built yet

	span     *span // its range, once known
	narrowed bool  // that range is narrower than the form shows
	mean     bool  // it is a weighted sum of the shares of one group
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
	flat *form // the same value as a form, once asked for
}

func (*varying) varies() bool { return true }

// unit is one activation of the network, or one product.
type unit struct {
	layerKey
	arg  *form
	more []*form // the other operands of an op
	span *span   // its range, once known
	base *base
	gain *poly // arg is gain·base plus a constant; nil if it is not
}

// layerKey is what the units of one layer have in common.
type layerKey struct {
	depth int
	act   activation.Func
	dev   float64
	op    graph.Op // instead of act
}

// output is the value of the unit that an atom is, at some base.
type output struct {
	atom *atom
	form *form
}

// linear is a polynomial as a combination of its terms that vary, with their coefficients enclosed.
type linear struct {
	terms   [][]factor
	weights []ball
	bias    ball
	gain    *poly // the coefficient of t, if t is the only term
}

func (l *lowering) linearOf(p *poly) *linear {
	if known, ok := l.linears[p]; ok {
		return known
	}
	out, rest := &linear{}, l.simplest(p)
	for _, m := range slices.Backward(rest.terms) {
		factors := m.varying()
		switch i := slices.IndexFunc(out.terms, func(f []factor) bool { return slices.Equal(f, factors) }); {
		case len(factors) == 0:
			out.bias = out.bias.add(m.coefficient())
		case i >= 0:
			out.weights[i] = out.weights[i].add(m.coefficient())
		default:
			out.terms, out.weights = append(out.terms, factors), append(out.weights, m.coefficient())
		}
	}
	if len(out.terms) == 1 && slices.Equal(out.terms[0], []factor{{l.variable, 1}}) {
		out.gain, _ = l.split(rest, l.variable)
	}
	l.linears[p] = out
	return out
}

// flatten returns v as a form, making the units that it needs.
func (l *lowering) flatten(v *varying) *form {
	if v.flat == nil {
		v.flat = l.formOf(v.base, v.f)
	}
	return v.flat
}

// formFor returns any real element as a form.
func (l *lowering) formFor(a scalar) *form {
	if a.varies() {
		return l.flatten(l.real(a))
	}
	return &form{bias: constantBall(a)}
}

func (l *lowering) baseForm(b *base) *form {
	if b.pending {
		b.form, b.pending = *l.formFor(l.shareValue(b.share)), false
	}
	return &b.form
}

// formOf returns p at a base.
func (l *lowering) formOf(b *base, p *poly) *form {
	if p == l.t {
		return l.baseForm(b)
	}
	parts := l.linearOf(p)
	if len(parts.terms) == 1 && parts.weights[0] == (ball{mid: 1}) && parts.bias.isZero() {
		return l.monomialForm(b, parts.terms[0])
	}
	forms := mapped(parts.terms, func(factors []factor) *form { return l.monomialForm(b, factors) })
	if b.partial && len(forms) == 0 {
		return l.combination([]ball{{}}, []*form{l.baseForm(b)}, parts.bias)
	}
	return l.combination(parts.weights, forms, parts.bias)
}

// monomialForm returns a product of powers of atoms.
func (l *lowering) monomialForm(b *base, factors []factor) *form {
	f := l.atomForm(b, factors[0].atom)
	if factors[0].power > 1 {
		f = l.formOf(b, l.apply(activation.Power(float64(factors[0].power)), l.of(factors[0].atom)))
	}
	if len(factors) > 1 {
		return l.productForm(f, l.monomialForm(b, factors[1:]), b)
	}
	return f
}

func (l *lowering) atomForm(b *base, a *atom) *form {
	if a == l.variable {
		return l.baseForm(b)
	}
	if a.act == activation.Log && a.arg == l.t && b.share != nil && b.share.group.binary() {
		return l.formFor(l.unary(function{name: "Log"}, l.shareValue(b.share))) // a softplus, which cannot underflow
	}
	if i := slices.IndexFunc(b.outputs, func(o output) bool { return o.atom == a }); i >= 0 {
		return b.outputs[i].form
	}
	l.budget.folding.spend(len(b.outputs))
	arg := l.formOf(b, a.arg)
	f := l.newUnit(unit{layerKey: layerKey{depth: arg.depth + 1, act: a.function(), dev: a.dev}, arg: arg, base: b, gain: l.linearOf(a.arg).gain})
	b.outputs = append(b.outputs, output{a, f})
	return f
}

// newUnit adds a unit, and returns its value.
func (l *lowering) newUnit(u unit) *form {
	l.budget.units.spend(1)
	l.units = append(l.units, &u)
	source := l.features + len(l.units) - 1
	return &form{entries: []entry{{source, ball{mid: 1}}}, depth: u.depth, partial: u.arg.partial || slices.ContainsFunc(u.more, func(f *form) bool { return f.partial })}
}

// combination returns Σ weights[i]·forms[i] + bias.
func (l *lowering) combination(weights []ball, forms []*form, bias ball) *form {
	out, parts := &form{bias: bias}, 0
	for i, f := range forms {
		out.bias, out.depth = out.bias.add(weights[i].mul(f.bias)), max(out.depth, f.depth)
		out.partial, parts = out.partial || f.partial, parts+len(f.parts)
	}
	switch {
	case len(forms) == 1 && weights[0] == ball{mid: 1}:
		out.entries, out.parts = forms[0].entries, forms[0].parts
	case parts > maxParts:
		out.entries = l.merged(weights, forms, true, out.partial)
	default:
		out.entries = l.merged(weights, forms, false, out.partial)
		for i := 0; i < len(forms) && parts > 0; i++ {
			out.addParts(weights[i], forms[i].parts)
		}
	}
	return out
}

func (f *form) addParts(weight ball, parts []part) {
	for _, p := range parts {
		p.weight = weight.mul(p.weight)
		if i := slices.IndexFunc(f.parts, func(q part) bool { return q.block == p.block && q.row == p.row }); i >= 0 {
			p.weight = p.weight.add(f.parts[i].weight)
			f.parts = slices.Delete(f.parts, i, i+1)
		}
		if !p.weight.isZero() || f.partial {
			f.parts = append(f.parts, p)
		}
	}
}

// growSlots makes a slot for every source. All are 0 between uses.
func (l *lowering) growSlots() {
	l.slot = append(l.slot, make([]int32, l.features+len(l.units)-len(l.slot))...)
}

// merged returns the entries of Σ weights[i]·forms[i]: with those of the forms'
// parts if unroll is set, and with those that are zero if keep is.
func (l *lowering) merged(weights []ball, forms []*form, unroll, keep bool) []entry {
	l.growSlots() // slot[source] is one more than the source's place in sums
	sums := l.sums[:0]
	for i, f := range forms {
		if weights[i].isZero() && !f.partial {
			continue
		}
		entries := f.entries
		if unroll && len(f.parts) > 0 {
			l.unrolled = slices.AppendSeq(l.unrolled[:0], f.all())
			entries = l.unrolled
		}
		l.budget.folding.spend(len(entries))
		for _, e := range entries {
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
	l.sums = slices.DeleteFunc(sums, func(e entry) bool { return e.weight.isZero() && !keep })
	l.budget.weights.spend(len(l.sums))
	slices.SortFunc(l.sums, func(a, b entry) int { return cmp.Compare(a.source, b.source) })
	return slices.Clone(l.sums)
}
