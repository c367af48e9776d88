package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An eigenScratch is the workspace of topEigenvalue.
type eigenScratch struct {
	units      []int
	roots      []float64
	m, shifted kernel.Mat
}

// topEigenvalue bounds that of √asks·gram·√asks, but for the rounding that
// "Pooled curvature" in docs/proofs/linear.md allows for, or returns +Inf.
func (r *Relaxer) topEigenvalue(gram kernel.Mat, asks []float64) float64 {
	e := &r.eigen
	e.gather(gram, asks)
	n := e.m.Rows
	guess := r.advisor.Eigenvalue(e.m)
	for _, room := range [...]float64{1.05, 1.25} {
		r.work += int64(n) * int64(n) * int64(n/6+3*scalarWork)
		if value := guess * room; value > 0x1p-400 && e.exceeds(value) {
			return value
		}
	}
	return math.Inf(1)
}

// gather forms the matrix, without the rows and columns where asks is zero.
func (e *eigenScratch) gather(gram kernel.Mat, asks []float64) {
	e.units, e.roots = e.units[:0], e.roots[:0]
	for k, ask := range asks {
		if ask != 0 {
			e.units, e.roots = append(e.units, k), append(e.roots, math.Sqrt(ask))
		}
	}
	e.m.Resize(len(e.units), len(e.units))
	for i, k := range e.units {
		from, to, root := gram.Row(k), e.m.Row(i), e.roots[i]
		for j, l := range e.units {
			to[j] = root * e.roots[j] * from[l]
		}
	}
}

// exceeds reports whether Cholesky's method succeeds on value·I less the matrix.
func (e *eigenScratch) exceeds(value float64) bool {
	e.shifted.Resize(e.m.Rows, e.m.Rows)
	for i := range e.m.Rows {
		row := e.shifted.Row(i)[:i+1]
		clear(row)
		kernel.Axpy(-1, e.m.Row(i)[:i+1], row)
		row[i] += value
	}
	return kernel.Cholesky(e.shifted)
}
