package kernel

import "math/bits"

// Float is the type of an element.
type Float interface{ float32 | float64 }

// Matrix is a row-major matrix: element (i, j) is Data[i*Stride+j].
type Matrix[T Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// Mat is a matrix of float64.
type Mat = Matrix[float64]

// Mat32 is a matrix of float32.
type Mat32 = Matrix[float32]

// NewMatrix returns an r×c matrix of zeros.
func NewMatrix[T Float](r, c int) Matrix[T] {
	return Matrix[T]{Rows: r, Cols: c, Stride: c, Data: make([]T, r*c)}
}

// NewMat is NewMatrix for float64.
func NewMat(r, c int) Mat { return NewMatrix[float64](r, c) }

// Convert returns a copy of m with each element rounded to the nearest T.
func Convert[T, From Float](m Matrix[From]) Matrix[T] {
	to := NewMatrix[T](m.Rows, m.Cols)
	for i := range m.Rows {
		row := to.Row(i)
		for j, v := range m.Row(i) {
			row[j] = T(v)
		}
	}
	return to
}

// Resize makes m an r×c matrix with Stride c, reusing its storage if that is
// large enough. The contents are undefined. m must not be a view.
func (m *Matrix[T]) Resize(r, c int) {
	if cap(m.Data) < r*c {
		m.Data = make([]T, r*c)
	}
	*m = Matrix[T]{Rows: r, Cols: c, Stride: c, Data: m.Data[:r*c]}
}

// Row returns row i, sharing storage with m.
func (m Matrix[T]) Row(i int) []T {
	if m.Cols == 0 {
		return nil
	}
	start := i * m.Stride
	return m.Data[start : start+m.Cols : start+m.Cols]
}

// View returns the r×c block whose first element is (i, j), sharing storage with m.
func (m Matrix[T]) View(i, j, r, c int) Matrix[T] {
	if i < 0 || j < 0 || r < 0 || c < 0 || i+r > m.Rows || j+c > m.Cols {
		panic(badView)
	}
	if r == 0 || c == 0 {
		return Matrix[T]{Rows: r, Cols: c, Stride: m.Stride}
	}
	start := i*m.Stride + j
	end := start + (r-1)*m.Stride + c
	return Matrix[T]{Rows: r, Cols: c, Stride: m.Stride, Data: m.Data[start:end:end]}
}

// shape returns the shape of op(m), where op transposes if asked.
func (m Matrix[T]) shape(trans bool) (rows, cols int) {
	if trans {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// block returns the view of m that holds op(m).View(i, j, r, c).
func (m Matrix[T]) block(trans bool, i, j, r, c int) Matrix[T] {
	if trans {
		i, j, r, c = j, i, c, r
	}
	return m.View(i, j, r, c)
}

// check panics unless every element lies inside Data. Assembly relies on it.
func (m *Matrix[T]) check() {
	if m.Rows < 0 || m.Cols < 0 {
		panic(badMat)
	}
	if m.Rows == 0 || m.Cols == 0 {
		return
	}
	over, lastRow := bits.Mul(uint(m.Rows-1), uint(m.Stride))
	if m.Stride < m.Cols || len(m.Data) < m.Cols || over != 0 || lastRow > uint(len(m.Data)-m.Cols) {
		panic(badMat)
	}
}

// A caller's mistake panics with one of these.
const (
	badMat   = "kernel: matrix does not fit its storage"
	badView  = "kernel: view outside the matrix"
	badShape = "kernel: shapes do not match"
)

// scratch is working storage, borrowed for the length of one call.
type scratch[T Float] struct{ data []T }

// borrow returns a matrix with undefined contents, valid until release.
func (r *routines[T]) borrow(rows, cols int) (Matrix[T], *scratch[T]) {
	s, ok := lend(r).scratch.Get().(*scratch[T]) // r is global, but must not drag a product to the heap
	if !ok {
		s = new(scratch[T])
	}
	if len(s.data) < rows*cols {
		// Go aligns blocks whose size is a power of two, which suits vector loads.
		s.data = make([]T, 1<<bits.Len(uint(rows*cols-1)))
	}
	return Matrix[T]{Rows: rows, Cols: cols, Stride: cols, Data: s.data[:rows*cols]}, s
}

func (r *routines[T]) release(s *scratch[T]) { lend(r).scratch.Put(s) }
