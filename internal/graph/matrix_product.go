package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

const (
	// chunk is how many values a product holds on the stack at once.
	chunk = 256
	// Below this many entries, a block is quicker in a plain loop than in a kernel.
	smallBlock = 48
	// AddAbs keeps a copy of the magnitudes of up to this many entries. A larger matrix is
	// out of the cache, where a copy gains little for its memory.
	maxCopied = 1 << 21
)

// AddMul adds m·x to y. Either may be longer than needed, here and below.
func (m *Matrix) AddMul(y, x []float64) {
	if m.single.Cols != nil {
		for i, j := range m.single.Cols {
			y[i] += m.single.Val[i] * x[j]
		}
		return
	}
	var in, out [chunk]float64
	if m.dense {
		for i := 0; i < m.Rows; i += chunk {
			part := out[:min(chunk, m.Rows-i)]
			kernel.MulVec(part, m.Blocks[0].W.View(i, 0, len(part), m.Cols), x[:m.Cols])
			kernel.Axpy(1, part, y[i:i+len(part)])
		}
		return
	}
	for n := range m.Blocks {
		b := &m.Blocks[n]
		if len(b.Rows)*len(b.Cols) < smallBlock {
			for i, row := range b.Rows {
				w, sum := b.W.Row(i), 0.0
				for p, j := range b.Cols {
					sum += w[p] * x[j]
				}
				y[row] += sum
			}
			continue
		}
		for j := 0; j < len(b.Cols); j += chunk {
			from := gather(in[:], x, b.Cols[j:])
			for i := 0; i < len(b.Rows); i += chunk {
				part := out[:min(chunk, len(b.Rows)-i)]
				kernel.MulVec(part, b.W.View(i, j, len(part), len(from)), from)
				scatter(y, part, b.Rows[i:])
			}
		}
	}
}

// AddMulT adds mᵀ·x to y.
func (m *Matrix) AddMulT(y, x []float64) {
	var in, out [chunk]float64
	if m.dense {
		for j := 0; j < m.Cols; j += chunk {
			part := out[:min(chunk, m.Cols-j)]
			kernel.MulVecT(part, m.Blocks[0].W.View(0, j, m.Rows, len(part)), x[:m.Rows])
			kernel.Axpy(1, part, y[j:j+len(part)])
		}
		return
	}
	for n := range m.Blocks {
		b := &m.Blocks[n]
		if len(b.Rows)*len(b.Cols) < smallBlock {
			for i, row := range b.Rows {
				if w, scale := b.W.Row(i), x[row]; scale != 0 {
					for p, j := range b.Cols {
						y[j] += w[p] * scale
					}
				}
			}
			continue
		}
		for i := 0; i < len(b.Rows); i += chunk {
			from := gather(in[:], x, b.Rows[i:])
			for j := 0; j < len(b.Cols); j += chunk {
				part := out[:min(chunk, len(b.Cols)-j)]
				kernel.MulVecT(part, b.W.View(i, j, len(from), len(part)), from)
				scatter(y, part, b.Cols[j:])
			}
		}
	}
}

// gather fills as much of buf as it can with the listed values of x.
func gather(buf, x []float64, list []int32) []float64 {
	buf = buf[:min(len(buf), len(list))]
	for p, j := range list[:len(buf)] {
		buf[p] = x[j]
	}
	return buf
}

// scatter adds the values to the first listed places of y.
func scatter(y, values []float64, list []int32) {
	for p, j := range list[:len(values)] {
		y[j] += values[p]
	}
}

// AddAbs adds |m|·x to y.
func (m *Matrix) AddAbs(y, x []float64) {
	if !m.dense || m.entries <= maxCopied {
		m.abs().AddMul(y, x)
		return
	}
	w := m.Mat()
	for i := range m.Rows {
		y[i] += absDot(w.Row(i), x)
	}
}

// absDot returns Σ|w|·x, in four partial sums so that they overlap.
func absDot(w, x []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(w) >= 4 && len(x) >= 4; w, x = w[4:], x[4:] {
		s0 += math.Abs(w[0]) * x[0]
		s1 += math.Abs(w[1]) * x[1]
		s2 += math.Abs(w[2]) * x[2]
		s3 += math.Abs(w[3]) * x[3]
	}
	for p, v := range w {
		s0 += math.Abs(v) * x[p]
	}
	return (s0 + s1) + (s2 + s3)
}

// addAbsBound adds at least |m|·x to y, for x ≥ 0. A large product that is sure to
// be negligible is bounded by Cauchy–Schwarz, which saves a pass over m.
func (m *Matrix) addAbsBound(y, x []float64) {
	const large, negligible = 1 << 14, 0x1p-35
	if m.dense && m.entries >= large {
		if length := Norm(x); length*m.longest < negligible {
			kernel.Axpy(length, m.norms, y[:m.Rows])
			return
		}
	}
	m.AddAbs(y, x)
}

// AddRad adds the radii times x to y.
func (m *Matrix) AddRad(y, x []float64) {
	if !m.exact {
		m.radii().AddMul(y, x)
	}
}

// AddMulRows adds m times each row of x to that row of y.
func (m *Matrix) AddMulRows(y, x kernel.Mat) {
	if m.dense {
		kernel.Gemm(false, true, 1, x.View(0, 0, x.Rows, m.Cols), m.Mat(), 1, y)
		return
	}
	for i := range x.Rows {
		m.AddMul(y.Row(i), x.Row(i))
	}
}

// AddMulRowsT adds mᵀ times each row of x to that row of y.
func (m *Matrix) AddMulRowsT(y, x kernel.Mat) {
	if m.dense {
		kernel.Gemm(false, false, 1, x, m.Mat(), 1, y.View(0, 0, y.Rows, m.Cols))
		return
	}
	for i := range x.Rows {
		m.AddMulT(y.Row(i), x.Row(i))
	}
}
