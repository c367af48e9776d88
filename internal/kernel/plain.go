package kernel

import "math"

// |computed − true| <= Tol·|true| + Tiny.
const (
	ExpTol     = 0x1p-50
	TanhTol    = 0x1p-49
	SigmoidTol = 0x1p-49
	Tiny       = 0x1p-1000
)

// Set names the kernels in use.
func Set() string { return "portable" }

// Gemm sets c = alpha·op(a)·op(b) + beta·c. Beta 0 overwrites c.
func Gemm(transA, transB bool, alpha float64, a, b Mat, beta float64, c Mat) {
	m, k, ai, ap := a.Rows, a.Cols, a.Stride, 1
	if transA {
		m, k, ai, ap = k, m, ap, ai
	}
	kb, n := b.Rows, b.Cols
	if transB {
		kb, n = n, kb
	}
	if m != c.Rows || n != c.Cols || k != kb {
		panic(badShape)
	}
	for i := range m {
		row := c.Row(i)
		scale(beta, row)
		if transB && !transA {
			for j := range row {
				row[j] += alpha * Dot(a.Row(i), b.Row(j))
			}
			continue
		}
		for p := range k {
			v := alpha * a.Data[i*ai+p*ap]
			if !transB {
				Axpy(v, b.Row(p), row)
				continue
			}
			for j := range row {
				row[j] += v * b.Data[j*b.Stride+p]
			}
		}
	}
}

func scale(beta float64, x []float64) {
	if beta == 0 {
		clear(x)
	}
	for j := range x {
		x[j] *= beta
	}
}

// Syrk sets the lower triangle of c to that of alpha·a·aᵀ + beta·c.
func Syrk(alpha float64, a Mat, beta float64, c Mat) {
	for i := range c.Rows {
		Gemm(false, true, alpha, a.View(i, 0, 1, a.Cols), a.View(0, 0, i+1, a.Cols), beta, c.View(i, 0, 1, i+1))
	}
}

// Cholesky factors the lower triangle of a in place.
func Cholesky(a Mat) bool {
	for i := range a.Rows {
		SolveLT(a.View(0, 0, i, i), a.View(i, 0, 1, i))
		row := a.Row(i)
		d := row[i] - Dot(row[:i], row[:i])
		if !(d > 0 && d <= math.MaxFloat64) {
			return false
		}
		row[i] = math.Sqrt(d)
	}
	return true
}

// SolveLT sets b to b·l⁻ᵀ.
func SolveLT(l, b Mat) {
	for i := range b.Rows {
		y := b.Row(i)
		for j := range y {
			row := l.Row(j)
			y[j] = (y[j] - Dot(row[:j], y[:j])) / row[j]
		}
	}
}

// SolveL sets b to b·l⁻¹.
func SolveL(l, b Mat) {
	for i := range b.Rows {
		y := b.Row(i)
		for j := len(y) - 1; j >= 0; j-- {
			row := l.Row(j)
			y[j] /= row[j]
			Axpy(-y[j], row[:j], y[:j])
		}
	}
}

// MulVec sets y = a·x.
func MulVec(y []float64, a Mat, x []float64) {
	if len(y) != a.Rows || len(x) != a.Cols {
		panic(badShape)
	}
	for i := range y {
		y[i] = Dot(a.Row(i), x)
	}
}

// MulVecT sets y = aᵀ·x, skipping zero x.
func MulVecT(y []float64, a Mat, x []float64) {
	if len(x) != a.Rows || len(y) != a.Cols {
		panic(badShape)
	}
	clear(y)
	for i, v := range x {
		if v != 0 {
			Axpy(v, a.Row(i), y)
		}
	}
}

// Dot returns x·y.
func Dot(x, y []float64) float64 {
	if len(x) != len(y) {
		panic(badShape)
	}
	var s float64
	for i, v := range x {
		s += v * y[i]
	}
	return s
}

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) {
	if len(x) != len(y) {
		panic(badShape)
	}
	for i, v := range x {
		y[i] += alpha * v
	}
}

// Exp sets dst[i] = exp(x[i]).
func Exp(dst, x []float64) {
	for i, v := range x {
		if v > 709 {
			h := math.Exp(v / 2)
			dst[i] = h * h
			continue
		}
		dst[i] = math.Exp(v)
	}
}

// Tanh sets dst[i] = tanh(x[i]).
func Tanh(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Tanh(v)
	}
}

// Sigmoid sets dst[i] = 1/(1+exp(−x[i])).
func Sigmoid(dst, x []float64) {
	for i, v := range x {
		dst[i] = 1 / (1 + math.Exp(-v))
	}
}
