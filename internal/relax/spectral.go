package relax

import (
	"math"

	"github.com/tubular/tubular/internal/interval"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/network"
)

// A Gram matrix is formed only if that takes at most maxGramWork multiplications.
const maxGramWork = 1 << 31

// spectralNorm returns an upper bound on |w·x|/|x| for the stored entries of w,
// or +Inf. See "Pooled curvature" in docs/proofs/linear.md.
func spectralNorm(w *network.Matrix) float64 {
	gamma := interval.Gamma(w.Rows + w.Cols + 16)
	square := schurBound(w) * (1 + 2*gamma)
	if !(0x1p-400 < square && square < 0x1p400) {
		return math.Inf(1)
	}
	if order := min(w.Rows, w.Cols); float64(order)*float64(w.Rows)*float64(w.Cols) <= maxGramWork {
		m, tall := w.Mat(), w.Rows > w.Cols
		g := kernel.NewMat(order, order)
		kernel.Gemm(tall, !tall, 1, m, m, 0, g)
		guess := topEigenvalue(g)
		for _, room := range []float64{1.02, 1.2} {
			if guess > 0x1p-500 && exceeds(guess*room, g) {
				square = min(square, guess*room*(1+4*float64(order+1)*gamma))
				break
			}
		}
	}
	return math.Sqrt(square) * (1 + gamma)
}

// schurBound returns the largest row sum of |w|ᵀ·|w|, as computed.
func schurBound(w *network.Matrix) float64 {
	sums := make([]float64, w.Cols)
	for i := range w.Rows {
		lo, hi := w.Span(i)
		row := kernel.AbsSum(w.Val[lo:hi])
		for p := lo; p < hi; p++ {
			sums[w.Column(p)] += row * math.Abs(w.Val[p])
		}
	}
	return network.MaxAbs(sums)
}

// topEigenvalue estimates the largest eigenvalue of a Gram matrix from below.
func topEigenvalue(g kernel.Mat) (value float64) {
	x, y := make([]float64, g.Rows), make([]float64, g.Rows)
	for i := range x {
		x[i] = 0.3 + math.Sin(float64(i*i))
	}
	for range 60 {
		kernel.MulVec(y, g, x)
		value = network.Norm(y)
		for i := range x {
			x[i] = y[i] / value
		}
	}
	return value
}

// exceeds reports whether Cholesky's method succeeds on value·I − g.
func exceeds(value float64, g kernel.Mat) bool {
	a := kernel.NewMat(g.Rows, g.Rows)
	for i := range g.Rows {
		kernel.Axpy(-1, g.Row(i), a.Row(i))
		a.Row(i)[i] += value
	}
	return kernel.Cholesky(a)
}
