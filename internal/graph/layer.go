package graph

import (
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Input is the Term.From of a term that reads the graph's input.
const Input = -1

// A Term is one summand of a layer's pre-activation: W times the input, or
// times the outputs of the earlier layer From.
type Term struct {
	From int
	W    *Matrix
}

// Source returns what the term reads: the input x, or a layer's entry in h.
func (t Term) Source(x []float64, h [][]float64) []float64 {
	switch {
	case t.From == Input:
		return x
	case h == nil:
		return nil
	}
	return h[t.From][:t.W.Cols]
}

// A Layer is an affine node, z = Σ Terms + Bias, and the node that turns z into the
// outputs h. It has at most one term for each source, and may have none.
type Layer struct {
	Terms []Term
	Bias  []float64
	// BiasRad bounds the distance of each true bias from Bias; nil is zero.
	BiasRad []float64
	// A hidden layer has either an elementwise Act or an Op. The last has neither.
	Act activation.Func
	Op  Op
	// Dev bounds |h − Act(z)| for every z. If it is not zero, the true
	// function may jump, and nothing is known of its derivatives.
	Dev float64
}

// Width is the number of units, each of which has a pre-activation.
func (l *Layer) Width() int { return len(l.Bias) }

// Outputs is the number of outputs. In a slice over the units, they come first.
func (l *Layer) Outputs() int {
	if l.Op != nil {
		return l.Width() / l.Op.Arity()
	}
	return l.Width()
}

// Leading returns the matrix whose blocks say which units have most in common: the one
// with the fewest. It is nil if the layer has no term.
func (l *Layer) Leading() (w *Matrix) {
	for _, t := range l.Terms {
		if w == nil || len(t.W.Blocks) < len(w.Blocks) {
			w = t.W
		}
	}
	return w
}

// UnitsByBlock appends every unit to dst, with those of one leading block together.
func (l *Layer) UnitsByBlock(dst []int32) []int32 {
	w := l.Leading()
	if w == nil {
		return append(dst, Count(0, l.Width())...)
	}
	for i := range w.Blocks {
		dst = append(dst, w.Blocks[i].Rows...)
	}
	return dst
}

// Smooth reports whether a hidden layer is analytic wherever it is defined.
func (l *Layer) Smooth() bool {
	if l.Op != nil {
		return l.Op.Smooth()
	}
	return len(l.Act.Kinks()) == 0
}

// Eval sets a hidden layer's outputs h and, unless it is nil, the slope d of each
// unit's output. The slices may hold a batch, as a run of values for each unit.
func (l *Layer) Eval(h, d, z []float64) {
	if l.Op != nil {
		l.Op.Eval(h[:len(z)/l.Op.Arity()], d, z)
		return
	}
	l.Act.Eval(h, d, z)
}

// Repeat copies what v holds for each output to every unit that the output reads.
func (l *Layer) Repeat(v []float64) {
	if l.Op == nil {
		return
	}
	m := len(v) / l.Op.Arity()
	for at := m; at < len(v); at += m {
		copy(v[at:], v[:m])
	}
}

// Operands appends to dst the entries of a slice over the units that output k reads.
func Operands[T any](dst []T, l *Layer, k int, units []T) []T {
	for m := l.Outputs(); k < len(units); k += m {
		dst = append(dst, units[k])
	}
	return dst
}

// Enclose contains output k of a hidden layer, over a range for each unit.
func (l *Layer) Enclose(k int, z []interval.I) interval.I {
	if l.Op != nil {
		return l.Op.Enclose(Operands(nil, l, k, z))
	}
	h := l.Act.Enclose(0, z[k])
	if l.Dev != 0 {
		h = h.Add(interval.Ball(0, l.Dev))
	}
	return h
}

// TrueBias encloses the bias of unit k.
func (l *Layer) TrueBias(k int) interval.I {
	return Row{Val: l.Bias, Rad: l.BiasRad}.Weight(k)
}
