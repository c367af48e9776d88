package kernel

import (
	"fmt"
	"math"
	"testing"
)

func TestDotAbsSumAndAxpy(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for n := range 70 {
			x, y := newFenced(1, n, integers(rng)), newFenced(1, n, integers(rng))
			sum, size, want := 0.0, 0.0, y.clone()
			for i, v := range x.Row(0) {
				sum += v * y.Row(0)[i]
				size += math.Abs(v)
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
	})
}

func TestMulVec(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for m := range 14 {
			for n := range 40 {
				x, want := newFenced(1, n, integers(rng)), newFenced(1, m, integers(rng))
				for trans, multiply := range map[bool]func([]float64, Mat, []float64){false: MulVec, true: MulVecT} {
					a, got := operandFor(m, n, trans, integers(rng)), newFenced(1, m, math.NaN)
					multiply(got.Row(0), a.Mat, x.Row(0))
					naiveProduct(false, !trans, 1, x.Mat, a.Mat, 0, want.Mat)
					got.expect(t, want, fmt.Sprint(m, n, trans))
				}
			}
		}
	})
}

func TestMulVecIgnoresPosition(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		a, x := newFenced(11, 47, rng.NormFloat64), newFenced(1, 47, rng.NormFloat64).Row(0)
		all, one := make([]float64, a.Rows), make([]float64, 1)
		MulVec(all, a.Mat, x)
		for i, want := range all {
			if MulVec(one, a.View(i, 0, 1, a.Cols), x); one[0] != want {
				t.Errorf("row %d alone gives %v, and %v among others", i, one[0], want)
			}
		}
	})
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
