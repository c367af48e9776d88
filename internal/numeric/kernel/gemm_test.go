package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

var scalings = [][2]float64{{1, 0}, {1, 1}, {-1, 1}, {-1, 0}, {1, -0.5}, {3, 0}, {0.25, 2}, {0, 1}}

// productShapes returns m, n, k for every kind of tile, and either side of every block size.
func productShapes() [][3]int {
	shapes := [][3]int{
		{swappedRows, 41, 7}, {swappedRows + 1, 41, 7}, {directRows, 30, 65}, {directRows + 1, 30, 33},
		{38, packedWidth + 1, 9}, {37, 2*packedWidth - 3, packedSize/packedWidth + 5}, {3, 17, packedSize/panelWidth + 1}, {45, 3, 50},
		{2, 254, 260}, {2, 253, 260},
	}
	for m := range 15 {
		for n := range 27 {
			shapes = append(shapes, [3]int{m, n, (m + 3*n) % 11})
		}
	}
	return shapes
}

func operandFor(r, c int, trans bool, fill func() float64) fenced {
	if trans {
		r, c = c, r
	}
	return newFenced(r, c, fill)
}

// naiveProduct is Gemm by its definition. It leaves poison in c alone.
func naiveProduct(transA, transB bool, alpha float64, a, b Mat, beta float64, c Mat) {
	_, k := a.shape(transA)
	for i := range c.Rows {
		for j, old := range c.Row(i) {
			sum := 0.0
			for p := range k {
				sum += at(a, transA, i, p) * at(b, transB, p, j)
			}
			if !same(old, poison) {
				c.Row(i)[j] = alpha*sum + beta*old
			}
		}
	}
}

func TestGemm(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for _, shape := range productShapes() {
			m, n, k := shape[0], shape[1], shape[2]
			for trans := range 4 {
				transA, transB := trans&1 != 0, trans&2 != 0
				a, b := operandFor(m, k, transA, integers(rng)), operandFor(k, n, transB, integers(rng))
				for _, s := range scalings {
					got := newFenced(m, n, integers(rng))
					want := got.clone()
					if s[1] == 0 {
						got = newFenced(m, n, math.NaN)
					}
					Gemm(transA, transB, s[0], a.Mat, b.Mat, s[1], got.Mat)
					naiveProduct(transA, transB, s[0], a.Mat, b.Mat, s[1], want.Mat)
					got.expect(t, want, fmt.Sprint(shape, transA, transB, s))
				}
			}
		}
	})
}

func TestSyrk(t *testing.T) {
	shapes := [][2]int{{packedWidth + 2, 5}, {2*packedWidth + 7, 3}, {packedWidth - 1, packedSize/packedWidth + 1}}
	for n := range 40 {
		shapes = append(shapes, [2]int{n, (n + 2) % 7})
	}
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		for _, shape := range shapes {
			a := newFenced(shape[0], shape[1], integers(rng))
			for _, s := range scalings {
				got := newFenced(a.Rows, a.Rows, integers(rng))
				got.poisonUpper()
				want := got.clone()
				Syrk(s[0], a.Mat, s[1], got.Mat)
				naiveProduct(false, true, s[0], a.Mat, a.Mat, s[1], want.Mat)
				got.expect(t, want, fmt.Sprint(shape, s))
			}
		}
	})
}

// expectBatchFree fails unless apply, given rows from i on, gives them the same
// bits in batches of any size as in one batch.
func expectBatchFree(t *testing.T, start fenced, apply func(i int, rows Mat)) {
	t.Helper()
	whole := start.clone()
	apply(0, whole.Mat)
	for _, size := range []int{1, 2, 3, 5, 9, 13, 18, directRows + 1} {
		parts := start.clone()
		for i := 0; i < start.Rows; i += size {
			apply(i, parts.View(i, 0, min(size, start.Rows-i), start.Cols))
		}
		if !slices.EqualFunc(parts.all, whole.all, same) {
			t.Fatalf("batches of %d rows change the result", size)
		}
	}
}

func TestGemmIgnoresBatching(t *testing.T) {
	const m, n, k = 41, 119, 270
	eachSet(t, func(t *testing.T) {
		rng := newRand()
		a, c := newFenced(m, k, rng.NormFloat64), newFenced(m, n, rng.NormFloat64)
		for _, transB := range []bool{false, true} {
			b := operandFor(k, n, transB, rng.NormFloat64)
			for _, s := range [][2]float64{{1, 0}, {-1, 0.7}, {0.3, 1}} {
				expectBatchFree(t, c, func(i int, rows Mat) {
					Gemm(false, transB, s[0], a.View(i, 0, rows.Rows, k), b.Mat, s[1], rows)
				})
			}
		}
	})
}

func TestGemmKeepsNaNInItsRow(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		for _, transB := range []bool{false, true} {
			a, b, c := NewMat(7, 13), NewMat(13, 13), NewMat(7, 13)
			a.Row(5)[12] = math.Inf(1)
			Gemm(false, transB, 1, a, b, 0, c)
			for i, v := range c.Data {
				if math.IsNaN(v) != (i/13 == 5) {
					t.Fatalf("transB %v: element %d is %v", transB, i, v)
				}
			}
		}
	})
}
