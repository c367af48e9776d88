package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Matrix is an immutable linear operator, dense or sparse, whose true
// entries lie within Rad of Val. Its products are plain floating-point sums of
// at most Fan terms a row; callers account for their rounding.
type Matrix struct {
	Rows, Cols int
	// Val holds the entries row by row. Rad is parallel to it, or nil if exact.
	Val, Rad []float64
	// Start is nil in a dense matrix. In a sparse one, row i is
	// Val[Start[i]:Start[i+1]], in the columns that Index gives.
	Start, Index []int32
	// Fan is the largest number of entries stored in a row.
	Fan int

	abs []float64
	// norms bounds the length of each row, and longest of all.
	norms   []float64
	longest float64
}

// Dense returns the matrix with the given row-major entries. It keeps the slices.
func Dense(rows, cols int, val, rad []float64) *Matrix {
	return Sparse(rows, cols, nil, nil, val, rad)
}

// Sparse returns a matrix in compressed rows. It keeps the slices. No column
// may be listed twice in a row.
func Sparse(rows, cols int, start, index []int32, val, rad []float64) *Matrix {
	m := &Matrix{Rows: rows, Cols: cols, Val: val, Rad: rad, Start: start, Index: index}
	m.abs = make([]float64, len(val))
	for i, v := range val {
		m.abs[i] = math.Abs(v)
	}
	for i := range rows {
		lo, hi := m.Span(i)
		m.Fan, m.norms = max(m.Fan, hi-lo), append(m.norms, Norm(val[lo:hi]))
	}
	m.longest = MaxAbs(m.norms)
	return m
}

// IsDense reports whether every entry is stored.
func (m *Matrix) IsDense() bool { return m.Start == nil }

// Span returns the positions in Val that hold row i.
func (m *Matrix) Span(i int) (lo, hi int) {
	if m.IsDense() {
		return i * m.Cols, (i + 1) * m.Cols
	}
	return int(m.Start[i]), int(m.Start[i+1])
}

// Column returns the column of the entry at position p of Val.
func (m *Matrix) Column(p int) int {
	if m.IsDense() {
		return p % m.Cols
	}
	return int(m.Index[p])
}

// Mat returns the entries as a dense matrix: a read-only view if m is dense,
// and a new copy if it is sparse.
func (m *Matrix) Mat() kernel.Mat {
	if m.IsDense() {
		return m.view(m.Val)
	}
	out := kernel.NewMat(m.Rows, m.Cols)
	for i := range m.Rows {
		lo, hi := m.Span(i)
		for p := lo; p < hi; p++ {
			out.Row(i)[m.Index[p]] = m.Val[p]
		}
	}
	return out
}

func (m *Matrix) view(val []float64) kernel.Mat {
	return kernel.Mat{Rows: m.Rows, Cols: m.Cols, Stride: m.Cols, Data: val}
}

// AddMul adds m·x to y.
func (m *Matrix) AddMul(y, x []float64) { m.addMul(y, m.Val, x) }

// AddAbs adds |m|·x to y.
func (m *Matrix) AddAbs(y, x []float64) { m.addMul(y, m.abs, x) }

// addAbsBound adds at least |m|·x to y, for x ≥ 0. A large product that is sure to
// be negligible is bounded by Cauchy–Schwarz, which saves a pass over m.
func (m *Matrix) addAbsBound(y, x []float64) {
	const large, negligible = 1 << 14, 0x1p-35
	if m.IsDense() && len(m.Val) >= large {
		if length := Norm(x); length*m.longest < negligible {
			kernel.Axpy(length, m.norms, y[:m.Rows])
			return
		}
	}
	m.AddAbs(y, x)
}

// AddRad adds Rad·x to y.
func (m *Matrix) AddRad(y, x []float64) {
	if m.Rad != nil {
		m.addMul(y, m.Rad, x)
	}
}

// chunk is how many results a dense product holds on the stack at once.
const chunk = 256

func (m *Matrix) addMul(y, val, x []float64) {
	if m.IsDense() {
		var buf [chunk]float64
		for i := 0; i < m.Rows; i += chunk {
			part := buf[:min(chunk, m.Rows-i)]
			kernel.MulVec(part, m.view(val).View(i, 0, len(part), m.Cols), x)
			kernel.Axpy(1, part, y[i:i+len(part)])
		}
		return
	}
	for i := range m.Rows {
		lo, hi := m.Span(i)
		row, sum := val[lo:hi], 0.0
		for p, j := range m.Index[lo:hi] {
			sum += row[p] * x[j]
		}
		y[i] += sum
	}
}

// AddMulT adds mᵀ·x to y.
func (m *Matrix) AddMulT(y, x []float64) {
	if m.IsDense() {
		var buf [chunk]float64
		for j := 0; j < m.Cols; j += chunk {
			part := buf[:min(chunk, m.Cols-j)]
			kernel.MulVecT(part, m.view(m.Val).View(0, j, m.Rows, len(part)), x)
			kernel.Axpy(1, part, y[j:j+len(part)])
		}
		return
	}
	for i, xi := range x[:m.Rows] {
		if xi == 0 {
			continue
		}
		lo, hi := m.Span(i)
		row := m.Val[lo:hi]
		for p, j := range m.Index[lo:hi] {
			y[j] += row[p] * xi
		}
	}
}

// AddMulRows adds m times each row of x to that row of y.
func (m *Matrix) AddMulRows(y, x kernel.Mat) {
	if m.IsDense() {
		kernel.Gemm(false, true, 1, x, m.Mat(), 1, y)
		return
	}
	for i := range x.Rows {
		m.AddMul(y.Row(i), x.Row(i))
	}
}

// AddMulRowsT adds mᵀ times each row of x to that row of y.
func (m *Matrix) AddMulRowsT(y, x kernel.Mat) {
	if m.IsDense() {
		kernel.Gemm(false, false, 1, x, m.Mat(), 1, y)
		return
	}
	for i := range x.Rows {
		m.AddMulT(y.Row(i), x.Row(i))
	}
}
