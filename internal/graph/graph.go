// Package graph holds a classifier as an acyclic graph of linear operators
// and per-unit activations, and evaluates it, plainly or with proved error.
//
// The function meant is always the real-valued one that the model's file
// defines. Where lowering had to round, the true weight lies within a stored
// radius of the stored one; where a file's activation is not exactly one of
// ours, the gap is at most the layer's Dev. Every proof honours both.
package graph

import "github.com/tubular/tubular/internal/numeric/activation"

// Input is the Term.From of a term that reads the network's input.
const Input = -1

// A Term is one summand of a layer's pre-activation: W times the input, or
// times the output of the earlier layer From.
type Term struct {
	From int
	W    *Matrix
}

// A Layer computes z = Σ Terms + Bias and h = Act(z). It has at most one term
// for each source, and may have none.
type Layer struct {
	Terms []Term
	Bias  []float64
	// BiasRad bounds the distance of each true bias from Bias; nil is zero.
	BiasRad []float64
	// Act is nil in the last layer, and only there.
	Act activation.Func
	// Dev bounds |h − Act(z)| for every z. If it is not zero, the true
	// function may jump, and nothing is known of its derivatives.
	Dev float64
}

// Width is the number of units.
func (l *Layer) Width() int { return len(l.Bias) }

// A Graph is immutable once built. Its last layer gives one score for each
// class, and the largest wins.
type Graph struct {
	Inputs int
	Layers []Layer
}

// Hidden returns every layer but the last.
func (n *Graph) Hidden() []Layer { return n.Layers[:len(n.Layers)-1] }

// Output returns the layer of scores.
func (n *Graph) Output() *Layer { return &n.Layers[len(n.Layers)-1] }

// Classes is the number of scores.
func (n *Graph) Classes() int { return n.Output().Width() }

// Units is the number of hidden units.
func (n *Graph) Units() int {
	total := 0
	for _, l := range n.Hidden() {
		total += l.Width()
	}
	return total
}

// Smooth reports whether every activation is analytic.
func (n *Graph) Smooth() bool {
	for _, l := range n.Hidden() {
		if len(l.Act.Kinks()) > 0 {
			return false
		}
	}
	return true
}

// PerUnit returns a zeroed slice for each layer, with one value for each unit.
// The slices lie end to end in one array.
func (n *Graph) PerUnit() [][]float64 {
	flat := make([]float64, n.Units()+n.Classes())
	out := make([][]float64, len(n.Layers))
	for i := range out {
		w := n.Layers[i].Width()
		out[i], flat = flat[:w], flat[w:]
	}
	return out
}

// Source returns what the term reads: the input x, or a layer's entry in h.
func (t Term) Source(x []float64, h [][]float64) []float64 {
	if t.From == Input {
		return x
	}
	return h[t.From]
}

// Best returns the index of the largest score, the first among equals.
func Best(scores []float64) int {
	best := 0
	for i, s := range scores {
		if s > scores[best] {
			best = i
		}
	}
	return best
}
