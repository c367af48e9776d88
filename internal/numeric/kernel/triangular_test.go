package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// integerTriangle has an odd diagonal, so that substitution is exact only if it
// divides, and zeros above it.
func integerTriangle(n int, rng *rand.Rand) fenced[float64] {
	l := newFenced[float64](n, n, integers(rng))
	for i := range n {
		clear(l.Row(i)[i:])
		l.Row(i)[i] = float64(2*rng.IntN(60) + 1)
	}
	return l
}

func positiveDefinite(n int, rng *rand.Rand) Mat {
	a, g := NewMat(n, n), newFenced[float64](n, n+2, rng.NormFloat64)
	Gemm(false, true, 1, g.Matrix, g.Matrix, 0, a)
	return a
}

func orders() []int {
	all := []int{63, 100, 131}
	for n := range 40 {
		all = append(all, n)
	}
	return all
}

func TestSolvesRecoverKnownRows(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for _, n := range orders() {
			l := integerTriangle(n, rng)
			lower := l.clone()
			lower.poisonUpper()
			for _, m := range []int{0, 1, 3, 4, 6, 8, 9, 12, 13, 29} {
				want, got := newFenced[float64](m, n, integers(rng)), newFenced[float64](m, n, integers(rng))
				naiveProduct(false, true, 1, want.Matrix, l.Matrix, 0, got.Matrix)
				SolveLT(lower.Matrix, got.Matrix)
				got.expect(t, want, fmt.Sprint("SolveLT ", m, n))
				naiveProduct(false, false, 1, want.Matrix, l.Matrix, 0, got.Matrix)
				SolveL(lower.Matrix, got.Matrix)
				got.expect(t, want, fmt.Sprint("SolveL ", m, n))
			}
		}
	})
}

func TestSolvesIgnoreBatching(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		l, b := positiveDefinite(45, rng), newFenced[float64](30, 45, rng.NormFloat64)
		expectBatchFree(t, b, func(_ int, rows Mat) { SolveLT(l, rows) })
		expectBatchFree(t, b, func(_ int, rows Mat) { SolveL(l, rows) })
	})
}

func TestCholeskyRecoversKnownFactor(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for _, n := range orders() {
			l, a := integerTriangle(n, rng), newFenced[float64](n, n, integers(rng))
			naiveProduct(false, true, 1, l.Matrix, l.Matrix, 0, a.Matrix)
			a.poisonUpper()
			l.poisonUpper()
			if !Cholesky(a.Matrix) {
				t.Fatalf("order %d refused", n)
			}
			a.expect(t, l, fmt.Sprint("order ", n))
		}
	})
}

func TestCholeskyRefuses(t *testing.T) {
	const n = 27
	eachSet(t, func(t *testing.T) {
		for i := range n {
			for j := range i + 1 {
				spoilers := []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1}
				if i == j {
					spoilers = append(spoilers, 0)
				} else {
					spoilers = append(spoilers, 1e200)
				}
				for _, v := range spoilers {
					a := NewMat(n, n)
					for k := range n {
						a.Row(k)[k] = 1
					}
					if a.Row(i)[j] = v; Cholesky(a) {
						t.Fatalf("accepted the identity with %v at (%d, %d)", v, i, j)
					}
				}
			}
		}
	})
}

// The proofs rest on this bound, so the residual is computed exactly.
func TestCholeskyBackwardError(t *testing.T) {
	const n = 38
	exact := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(600) }
	eachSet(t, func(t *testing.T) {
		a, l := positiveDefinite(n, newRand()), NewMat(n, n)
		copy(l.Data, a.Data)
		if !Cholesky(l) {
			t.Fatal("refused")
		}
		for i := range n {
			for j := range i + 1 {
				residual, size := exact(a.Row(i)[j]), 0.0
				for k := range j + 1 {
					x, y := l.Row(i)[k], l.Row(j)[k]
					residual.Sub(residual, new(big.Float).Mul(exact(x), exact(y)))
					size += math.Abs(x * y)
				}
				if r, _ := residual.Float64(); !(math.Abs(r) <= float64(j+2)*0x1p-53*size) {
					t.Fatalf("(%d, %d): residual %g of %g", i, j, r, size)
				}
			}
		}
	})
}
