package kernel

import (
	"math/bits"
	"sync"
)

// Mat is a row-major matrix: element (i, j) is Data[i*Stride+j].
type Mat struct {
	Rows, Cols, Stride int
	Data               []float64
}

// NewMat returns an r×c matrix of zeros.
func NewMat(r, c int) Mat {
	return Mat{Rows: r, Cols: c, Stride: c, Data: make([]float64, r*c)}
}

// Resize makes m an r×c matrix with Stride c, reusing its storage if that is
// large enough. The contents are undefined. m must not be a view.
func (m *Mat) Resize(r, c int) {
	if cap(m.Data) < r*c {
		m.Data = make([]float64, r*c)
	}
	*m = Mat{Rows: r, Cols: c, Stride: c, Data: m.Data[:r*c]}
}

// Row returns row i, sharing storage with m.
func (m Mat) Row(i int) []float64 {
	if m.Cols == 0 {
		return nil
	}
	start := i * m.Stride
	return m.Data[start : start+m.Cols : start+m.Cols]
}

// View returns the r×c block whose first element is (i, j), sharing storage with m.
func (m Mat) View(i, j, r, c int) Mat {
	if i < 0 || j < 0 || r < 0 || c < 0 || i+r > m.Rows || j+c > m.Cols {
		panic(badView)
	}
	if r == 0 || c == 0 {
		return Mat{Rows: r, Cols: c, Stride: m.Stride}
	}
	start := i*m.Stride + j
	end := start + (r-1)*m.Stride + c
	return Mat{Rows: r, Cols: c, Stride: m.Stride, Data: m.Data[start:end:end]}
}

// check panics unless every element lies inside Data. Assembly relies on it.
func (m Mat) check() {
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
type scratch struct{ data []float64 }

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// borrow returns an r×c matrix with undefined contents, valid until release.
func borrow(r, c int) (Mat, *scratch) {
	s := scratchPool.Get().(*scratch)
	if len(s.data) < r*c {
		// Go aligns blocks whose size is a power of two, which suits vector loads.
		s.data = make([]float64, 1<<bits.Len(uint(r*c-1)))
	}
	return Mat{Rows: r, Cols: c, Stride: c, Data: s.data[:r*c]}, s
}

func (s *scratch) release() { scratchPool.Put(s) }
