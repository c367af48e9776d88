// Package kernel holds the dense float64 linear algebra and the vector
// exponential functions that the search and the proofs spend their time in.
package kernel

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

// A caller's mistake panics with one of these.
const (
	badView  = "kernel: view outside the matrix"
	badShape = "kernel: shapes do not match"
)
