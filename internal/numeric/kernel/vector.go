package kernel

import "math"

// Dot returns x·y.
func Dot(x, y []float64) float64 {
	sameLength(x, y)
	return dot(x, y)
}

// AbsSum returns the sum of |x[i]|.
func AbsSum(x []float64) float64 { return absSum(x) }

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) {
	sameLength(x, y)
	axpy(alpha, x, y)
}

// MulVec sets y = a·x. It sums in another order than Dot and Gemm do.
func MulVec(y []float64, a Mat, x []float64) {
	if len(y) != a.Rows || len(x) != a.Cols {
		panic(badShape)
	}
	a.check()
	mulVec(y, a, x)
}

// MulVecT sets y = aᵀ·x. It does not read the rows of a where x is zero.
func MulVecT(y []float64, a Mat, x []float64) {
	if len(x) != a.Rows || len(y) != a.Cols {
		panic(badShape)
	}
	a.check()
	if len(y) == 0 {
		return
	}
	clear(y)
	var held rowSum
	n := 0
	for i, v := range x {
		held.weight[n], held.start[n] = v, i*a.Stride
		if v != 0 {
			n++
		}
		if n == len(held.start) {
			addRows(y, a.Data, &held)
			n = 0
		}
	}
	held.addEach(y, a.Data, n)
}

// A rowSum is a weighted sum of a few rows, which one pass adds to a vector.
type rowSum struct {
	weight [4]float64
	start  [4]int
}

// addEach adds the first n rows to y, one pass each.
func (r *rowSum) addEach(y, data []float64, n int) {
	for i := range n {
		axpy(r.weight[i], data[r.start[i]:][:len(y)], y)
	}
}

func sameLength(x, y []float64) {
	if len(x) != len(y) {
		panic(badShape)
	}
}

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		s0 += x[0] * y[0]
		s1 += x[1] * y[1]
		s2 += x[2] * y[2]
		s3 += x[3] * y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

func absSumGo(x []float64) float64 {
	var s0, s1 float64
	for ; len(x) >= 2; x = x[2:] {
		s0 += math.Abs(x[0])
		s1 += math.Abs(x[1])
	}
	if len(x) > 0 {
		s0 += math.Abs(x[0])
	}
	return s0 + s1
}

func axpyGo(alpha float64, x, y []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = mulAdd(alpha, v, y[i])
	}
}

func mulVecGo(y []float64, a Mat, x []float64) {
	for i := range y {
		y[i] = dotGo(a.Row(i), x)
	}
}
