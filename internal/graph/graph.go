// Package graph holds a model as an acyclic graph of nodes that are affine,
// elementwise, products or maxima, and evaluates it, plainly or with proved error.
//
// The function meant is always the real-valued one that the model's file
// defines. Where lowering had to round, the true weight lies within a stored
// radius of the stored one; where a file's activation is not exactly one of
// ours, the gap is at most the layer's Dev. Every proof honours both.
package graph

import "slices"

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

// Smooth reports whether every node is analytic wherever it is defined.
func (n *Graph) Smooth() bool {
	return !slices.ContainsFunc(n.Hidden(), func(l Layer) bool { return !l.Smooth() })
}

// Elementwise reports whether every hidden layer applies an activation.
func (n *Graph) Elementwise() bool {
	return !slices.ContainsFunc(n.Layers, func(l Layer) bool { return l.Op != nil })
}

// Weights counts the multiplications in one evaluation.
func (n *Graph) Weights() (weights int) {
	for _, l := range n.Layers {
		for _, t := range l.Terms {
			weights += t.W.Entries()
		}
	}
	return weights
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
