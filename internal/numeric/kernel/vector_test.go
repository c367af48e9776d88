package kernel

import (
	"fmt"
	"math"
	"testing"
)

func TestDotAbsSumAndAxpy(t *testing.T) {
	inBoth(t, testDotAbsSumAndAxpy[float64], testDotAbsSumAndAxpy[float32])
}

func testDotAbsSumAndAxpy[T Float](t *testing.T) {
	rng := newRand()
	for n := range 150 {
		x, y := newFenced[T](1, n, integers(rng)), newFenced[T](1, n, integers(rng))
		sum, size, want := T(0), T(0), y.clone()
		for i, v := range x.Row(0) {
			sum += v * y.Row(0)[i]
			size += max(v, -v)
			want.Row(0)[i] += 3 * v
		}
		if got := Dot(x.Row(0), y.Row(0)); got != sum {
			t.Fatalf("Dot of length %d is %v, want %v", n, got, sum)
		}
		if got := AbsSum(x.Row(0)); got != size {
			t.Fatalf("AbsSum of length %d is %v, want %v", n, got, size)
		}
		Axpy(3, x.Row(0), y.Row(0))
		y.expect(t, want, fmt.Sprint("Axpy ", n))
	}
}

func TestMulVec(t *testing.T) { inBoth(t, testMulVec[float64], testMulVec[float32]) }

func testMulVec[T Float](t *testing.T) {
	rng := newRand()
	for m := range 14 {
		for n := range 55 {
			x, want := newFenced[T](1, n, integers(rng)), newFenced[T](1, m, integers(rng))
			for trans, multiply := range map[bool]func([]T, Matrix[T], []T){false: MulVec[T], true: MulVecT[T]} {
				a, got := operandFor[T](m, n, trans, integers(rng)), newFenced[T](1, m, math.NaN)
				multiply(got.Row(0), a.Matrix, x.Row(0))
				naiveProduct(false, !trans, 1, x.Matrix, a.Matrix, 0, want.Matrix)
				got.expect(t, want, fmt.Sprint(m, n, trans))
			}
		}
	}
}

func TestMulVecIgnoresPosition(t *testing.T) {
	inBoth(t, testMulVecIgnoresPosition[float64], testMulVecIgnoresPosition[float32])
}

func testMulVecIgnoresPosition[T Float](t *testing.T) {
	rng := newRand()
	a, x := newFenced[T](11, 47, rng.NormFloat64), newFenced[T](1, 47, rng.NormFloat64).Row(0)
	all, one := make([]T, a.Rows), make([]T, 1)
	MulVec(all, a.Matrix, x)
	for i, want := range all {
		if MulVec(one, a.View(i, 0, 1, a.Cols), x); one[0] != want {
			t.Errorf("row %d alone gives %v, and %v among others", i, one[0], want)
		}
	}
}

func TestMulVecTSkipsZeros(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		y, nan := []float64{0}, math.NaN()
		MulVecT(y, Mat{Rows: 7, Cols: 1, Stride: 1, Data: []float64{1, nan, 2, 3, 4, 5, nan}}, []float64{1, 0, 1, 1, 1, 1, 0})
		if y[0] != 15 {
			t.Errorf("got %v, want 15", y[0])
		}
	})
}
