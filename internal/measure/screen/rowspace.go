package screen

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A RowSpace restates the networks of a frame in orthonormal coordinates of the
// directions that they depend on. Distances are unchanged: the true weights in
// those coordinates lie within the stored radii. See docs/proofs/sampling.md.
type RowSpace struct {
	// Dim is the number of coordinates.
	Dim int
	// weights holds each layer's matrix for the input, or nil.
	weights []*graph.Matrix
}

// NewRowSpace returns nil unless the frame's networks read fewer directions than
// they have inputs, and those are far enough from dependent.
func NewRowSpace(f *graph.Frame) *RowSpace {
	if !f.HasRowSpace() {
		return nil
	}
	b, live, radius := liveRows(f)
	if b.Rows == 0 || b.Rows >= b.Cols {
		return nil
	}
	g := graph.Gram(b)
	a, ok := graph.Factor(g, b.Cols)
	if !ok {
		return nil
	}
	size := graph.Norm(b.Data)
	rad := rootDistance(g, a, size, radius, b.Cols)
	// A few directions are worth having even at a loss, since they can be subdivided.
	if !(rad <= 1e-7*size || b.Rows <= 3 && rad <= 1e-5*size) {
		return nil
	}
	s := &RowSpace{Dim: b.Rows, weights: make([]*graph.Matrix, len(f.Offset))}
	for l, offset := range f.Offset {
		if offset < 0 {
			continue
		}
		width := f.Step.Layers[l].Width()
		val, rads := kernel.NewMat(width, s.Dim), kernel.NewMat(width, s.Dim)
		for k := range width {
			if i, found := slices.BinarySearch(live, offset+k); found {
				copy(val.Row(k), a.Row(i))
				copy(rads.Row(k), slices.Repeat([]float64{rad}, s.Dim))
			}
		}
		s.weights[l] = graph.Dense(width, s.Dim, val.Data, rads.Data)
	}
	return s
}

// liveRows returns the rows of f.B that are not exactly zero, their numbers, and
// a bound on the Frobenius norm of their radii.
func liveRows(f *graph.Frame) (b kernel.Mat, live []int, radius float64) {
	all := f.B.Mat()
	var radii []float64
	for l, layer := range f.Step.Layers {
		for _, t := range layer.Terms {
			for k := 0; t.From == graph.Input && k < t.W.Rows; k++ {
				rad := graph.Norm(t.W.Row(k).Rad)
				if row := all.Row(f.Offset[l] + k); rad != 0 || graph.MaxAbs(row) != 0 {
					b.Data, live, radii = append(b.Data, row...), append(live, f.Offset[l]+k), append(radii, rad)
				}
			}
		}
	}
	b.Rows, b.Cols, b.Stride = len(live), all.Cols, all.Cols
	return b, live, graph.Norm(radii)
}

// rootDistance bounds ‖√(B·Bᵀ) − √(a·aᵀ)‖ for the true B, given the computed
// Gram matrix g of the stored one, and the Frobenius norms of it and its radii.
func rootDistance(g, a kernel.Mat, size, radius float64, cols int) float64 {
	gamma := interval.Gamma(cols + 16)
	own, ownSize := graph.Gram(a), graph.Norm(a.Data)
	residual := slices.Clone(own.Data)
	kernel.Axpy(-1, g.Data, residual)
	rounding := gamma*(size*size+ownSize*ownSize) + floorNorm*floorNorm
	gap := (graph.Norm(residual) + rounding + (2*size+radius)*radius) * (1 + gamma)
	best := math.Sqrt(gap)
	for least := size * size / float64(2*a.Rows); least > 4*gap; least /= 8 {
		if slack, ok := nearlyDefinite(own, 1, -least); ok && slack+rounding < least/4 {
			best = gap / math.Sqrt(least/2)
			break
		}
	}
	return best * (1 + gamma)
}

// Of returns a network made by the frame's At, in the coordinates of the row space.
func (s *RowSpace) Of(n *graph.Graph) *graph.Graph {
	out := &graph.Graph{Inputs: s.Dim, Layers: slices.Clone(n.Layers)}
	for l := range out.Layers {
		terms := slices.Clone(out.Layers[l].Terms)
		for i := range terms {
			if terms[i].From == graph.Input {
				terms[i].W = s.weights[l]
			}
		}
		out.Layers[l].Terms = terms
	}
	return out
}
