package kernel

import "math"

// shortDot is the length below which a call to assembly costs more than it saves.
const shortDot = 8

// Dot returns x·y.
func Dot[T Float](x, y []T) T {
	sameLength(x, y)
	if len(x) < shortDot {
		var sum T
		for i, v := range x {
			sum = mulAdd(v, y[i], sum)
		}
		return sum
	}
	return routinesFor[T](len(x)).dot(lent(x), lent(y))
}

// AbsSum returns the sum of |x[i]|.
func AbsSum[T Float](x []T) T { return routinesFor[T](len(x)).absSum(lent(x)) }

// Axpy adds alpha·x to y.
func Axpy[T Float](alpha T, x, y []T) {
	sameLength(x, y)
	routinesFor[T](len(x)).axpy(alpha, lent(x), lent(y))
}

// MulVec sets y = a·x. It sums in another order than Dot and Gemm do.
func MulVec[T Float](y []T, a Matrix[T], x []T) {
	if len(y) != a.Rows || len(x) != a.Cols {
		panic(badShape)
	}
	a.check()
	if len(x) == 0 {
		clear(y)
		return
	}
	routinesFor[T](len(x)).mulVec(lent(y), lent(a.Data), a.Stride, lent(x))
}

// MulVecT sets y = aᵀ·x. It does not read the rows of a where x is zero.
func MulVecT[T Float](y []T, a Matrix[T], x []T) {
	if len(x) != a.Rows || len(y) != a.Cols {
		panic(badShape)
	}
	a.check()
	if len(y) == 0 {
		return
	}
	clear(y)
	var weight [rowsAtOnce]T
	var start [rowsAtOnce]int
	r, n := routinesFor[T](len(y)), 0
	for i, v := range x {
		weight[n], start[n] = v, i*a.Stride
		if v != 0 {
			n++
		}
		if n == rowsAtOnce {
			r.addRows(lent(y), lent(a.Data), lend(&weight), lend(&start))
			n = 0
		}
	}
	for i := range n {
		Axpy(weight[i], a.Data[start[i]:][:len(y)], y)
	}
}

// rowsAtOnce is how many rows one pass adds to a vector.
const rowsAtOnce = 4

// addRowsGo adds to y, in order, the weighted rows that have these starts in data.
func addRowsGo[T Float](y, data []T, weight *[rowsAtOnce]T, start *[rowsAtOnce]int) {
	for i, w := range weight {
		axpyGo(w, data[start[i]:][:len(y)], y)
	}
}

func sameLength[T Float](x, y []T) {
	if len(x) != len(y) {
		panic(badShape)
	}
}

func dotGo[T Float](x, y []T) T {
	var s0, s1, s2, s3 T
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

func absSumGo[T Float](x []T) T {
	var s0, s1 T
	for ; len(x) >= 2; x = x[2:] {
		s0 += T(math.Abs(float64(x[0])))
		s1 += T(math.Abs(float64(x[1])))
	}
	if len(x) > 0 {
		s0 += T(math.Abs(float64(x[0])))
	}
	return s0 + s1
}

func axpyGo[T Float](alpha T, x, y []T) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] = mulAdd(alpha, v, y[i])
	}
}

func mulVecGo[T Float](y, a []T, stride int, x []T) {
	for i := range y {
		y[i] = dotGo(a[i*stride:][:len(x)], x)
	}
}
