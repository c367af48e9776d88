package screen

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

const (
	// floorNorm, added to a norm, covers the underflow of its fourth power.
	floorNorm = 0x1p-200
	// ceilingNorm is the largest weight for which floorNorm suffices.
	ceilingNorm = 0x1p100
	// A screen forms Gram matrices up to this order, of matrices of so many entries.
	maxScreenGram, maxScreenValues = 1024, 1 << 23
)

// termNorms bounds how far one matrix W can stretch a vector.
type termNorms struct {
	rows     []float64 // the length of each row
	spectral float64
	// slack bounds the error of a product with W, per unit length of the operand.
	slack float64
	// squares bounds the squared entries of W·Wᵀ. It is empty if too costly.
	squares kernel.Mat
}

func newTermNorms(w *graph.Matrix, gamma float64) termNorms {
	n := termNorms{rows: make([]float64, w.Rows)}
	radii := make([]float64, w.Rows)
	for i := range n.rows {
		n.rows[i], radii[i] = graph.Norm(w.Row(i).Val), graph.Norm(w.Row(i).Rad)
	}
	frobenius := graph.Norm(n.rows)
	n.slack = (gamma*frobenius + graph.Norm(radii) + floorNorm) * (1 + gamma)
	if !(frobenius < ceilingNorm) {
		n.slack = math.Inf(1)
	}
	n.spectral = min(frobenius, schurBound(w)*(1+gamma)+floorNorm)
	small, large := min(w.Rows, w.Cols), max(w.Rows, w.Cols)
	if w.Entries() == 0 || small > maxScreenGram || small*large > maxScreenValues {
		return n
	}
	a := w.Mat()
	var g kernel.Mat
	if w.Rows <= w.Cols {
		g = graph.Gram(a)
	} else {
		g = kernel.NewMat(small, small)
		kernel.Gemm(true, false, 1, a, a, 0, g)
	}
	n.spectral = min(n.spectral, math.Sqrt(largestEigenvalue(g)+gamma*frobenius*frobenius)*(1+gamma)+floorNorm)
	// A dense product is worth several times the work of the layer itself.
	if w.Rows <= maxScreenGram && w.Rows*w.Rows <= 16*w.Entries()+4096 {
		if w.Rows > w.Cols {
			g = graph.Gram(a)
		}
		for i := range g.Rows {
			for j, v := range g.Row(i) {
				v = math.Abs(v) + gamma*n.rows[i]*n.rows[j]
				g.Row(i)[j] = v*v*(1+gamma) + kernel.Tiny
			}
		}
		n.squares = g
	}
	return n
}

// schurBound is the geometric mean of the largest absolute row and column sums.
func schurBound(w *graph.Matrix) float64 {
	rows, cols := make([]float64, w.Rows), make([]float64, w.Cols)
	for i := range rows {
		row := w.Row(i)
		for p, j := range row.Cols {
			rows[i] += math.Abs(row.Val[p])
			cols[j] += math.Abs(row.Val[p])
		}
	}
	return math.Sqrt(graph.MaxAbs(rows) * graph.MaxAbs(cols))
}

// largestEigenvalue returns an upper bound for a symmetric matrix with a
// diagonal that is not negative: a guess by the power method, then checked.
func largestEigenvalue(g kernel.Mat) float64 {
	x, y := make([]float64, g.Rows), make([]float64, g.Rows)
	for i := range x {
		x[i] = math.Sin(float64(i + 1))
	}
	guess := 0.0
	for range 30 {
		kernel.MulVec(y, g, x)
		guess = graph.Norm(y)
		clear(x)
		kernel.Axpy(1/guess, y, x)
	}
	for _, factor := range []float64{1.02, 1.2, 2} {
		if slack, ok := nearlyDefinite(g, -1, guess*factor); ok {
			return interval.Up(guess*factor + slack)
		}
	}
	return math.Inf(1)
}

// nearlyDefinite reports whether sign·g + (shift+slack)·I is proved positive
// semidefinite, by the backward error of Cholesky's method.
func nearlyDefinite(g kernel.Mat, sign, shift float64) (slack float64, ok bool) {
	s, trace := kernel.NewMat(g.Rows, g.Rows), 0.0
	for i := range g.Rows {
		kernel.Axpy(sign, g.Row(i), s.Row(i))
		s.Row(i)[i] += shift
		trace += math.Abs(s.Row(i)[i])
	}
	return 2*interval.Gamma(g.Rows+8)*trace + floorNorm*floorNorm, kernel.Cholesky(s)
}
