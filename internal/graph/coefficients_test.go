package graph

import (
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// wholeMatrix has small whole entries, so that every order of summing gives the same.
func wholeMatrix(rng *rand.Rand, n, fan int) *Matrix {
	rows := make([]Row, n)
	for i := range rows {
		for p := range fan {
			rows[i].Cols, rows[i].Val = append(rows[i].Cols, int32((i/5*3+p)%n)), append(rows[i].Val, float64(rng.IntN(9)-4))
		}
	}
	m := FromRows(n, rows)
	if fan == n {
		return Dense(n, n, m.Mat().Data, nil)
	}
	return m
}

func TestProductsOfCoefficientsAgreeWithGemm(t *testing.T) {
	const n = 70
	rng := rand.New(rand.NewPCG(7, 7))
	src, dst := NewCoefficients(n), NewCoefficients(n)
	for trial := range 60 {
		w, functions := wholeMatrix(rng, n, []int{1, 7, n}[trial%3]), []int{1, 2, 9, 17, 48}[trial%5]
		src.Reset(functions)
		dst.Reset(functions)
		plain, want, skip := kernel.NewMat(functions, n), kernel.NewMat(functions, n), make([]bool, n)
		for _, k := range rng.Perm(n)[:n-trial] {
			skip[k] = rng.IntN(8) == 0
			for i := range functions {
				plain.Row(i)[k] = float64(rng.IntN(9) - 4)
				src.Of(int32(k))[i] = plain.Row(i)[k]
			}
		}
		kernel.Gemm(false, false, 2, plain, w.Mat(), 0, want)
		dst.AddProduct(&src, w, skip)
		dst.AddProduct(&src, w, skip)
		for k := range n {
			for i, got := range dst.Of(int32(k))[:functions] {
				if skip[k] && got != 0 || !skip[k] && got != want.Row(i)[k] {
					t.Fatalf("trial %d: function %d gives unit %d %v, want %v", trial, i, k, got, want.Row(i)[k])
				}
			}
		}
	}
}

func TestAddAbsOfAMatrixTooLargeToCopy(t *testing.T) {
	const cols = maxCopied/2 + 3
	w, x, y := make([]float64, 2*cols), make([]float64, cols), []float64{1, 1}
	for j := range x {
		w[j], w[cols+j], x[j] = -1, float64(j%2), 2
	}
	if Dense(2, cols, w, nil).AddAbs(y, x); y[0] != 1+2*cols || y[1] != 1+cols/2*2 {
		t.Errorf("got %v", y)
	}
}
