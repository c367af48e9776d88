package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

var scalings = [][2]float64{{1, 0}, {1, 1}, {-1, 1}, {-1, 0}, {1, -0.5}, {3, 0}, {0.25, 2}, {0, 1}}

// productShapes returns m, n, k for every kind of tile, and either side of every block size.
func productShapes(g tiling) [][3]int {
	width, direct := g.blockPanels*g.panelWidth, directStrips*g.tileRows
	shapes := [][3]int{
		{swappedRows, 41, 7}, {swappedRows + 1, 41, 7}, {direct, 30, 65}, {direct + 1, 30, 33}, {45, 3, 50},
		{direct + 2, width + 1, 3}, {2, 2*width - 3, g.blockDepth + 5}, {3, 5, g.blockPanels*g.blockDepth + 1},
		{2, 254, 260}, {2, 253, 260},
	}
	for m := range 2*g.tileRows + 3 {
		for n := range 2*g.panelWidth + 3 {
			if rest := n % g.lanes; rest <= 1 || (m+n)%5 == 0 {
				shapes = append(shapes, [3]int{m, n, (m + 3*n) % 11})
			}
		}
	}
	return shapes
}

func operandFor[T Float](r, c int, trans bool, fill func() float64) fenced[T] {
	if trans {
		r, c = c, r
	}
	return newFenced[T](r, c, fill)
}

// naiveProduct is Gemm by its definition. It leaves poison in c alone.
func naiveProduct[T Float](transA, transB bool, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	_, k := a.shape(transA)
	aDown, aAcross := steps(a, transA)
	bDown, bAcross := steps(b, transB)
	for i := range c.Rows {
		row := c.Row(i)
		for j, old := range row {
			if math.IsNaN(float64(old)) && same(old, poison[T]()) {
				continue
			}
			sum := T(0)
			for p := range k {
				sum += a.Data[i*aDown+p*aAcross] * b.Data[p*bDown+j*bAcross]
			}
			row[j] = alpha*sum + beta*old
		}
	}
}

func steps[T Float](m Matrix[T], trans bool) (down, across int) {
	if trans {
		return 1, m.Stride
	}
	return m.Stride, 1
}

func TestGemm(t *testing.T) { inBoth(t, testGemm[float64], testGemm[float32]) }

func testGemm[T Float](t *testing.T) {
	rng := newRand()
	for i, shape := range productShapes(routinesFor[T](math.MaxInt).tiling) {
		m, n, k := shape[0], shape[1], shape[2]
		for _, trans := range []int{i % 2, 2 + i/2%2} {
			transA, transB := trans&1 != 0, trans&2 != 0
			a, b := operandFor[T](m, k, transA, integers(rng)), operandFor[T](k, n, transB, integers(rng))
			for _, s := range [][2]float64{scalings[rng.IntN(4)], scalings[4+rng.IntN(4)]} {
				alpha, beta, start := T(s[0]), T(s[1]), newFenced[T](m, n, integers(rng))
				want := start.clone()
				naiveProduct(transA, transB, alpha, a.Matrix, b.Matrix, beta, want.Matrix)
				if beta == 0 {
					start = newFenced[T](m, n, math.NaN)
				}
				got := start.clone()
				Gemm(transA, transB, alpha, a.Matrix, b.Matrix, beta, got.Matrix)
				got.expect(t, want, fmt.Sprint(shape, transA, transB, s))
			}
		}
	}
}

// Sums that round show the order of their terms, which every path must share.
func TestEveryPathGivesTheSameBits(t *testing.T) {
	inBoth(t, testEveryPathGivesTheSameBits[float64], testEveryPathGivesTheSameBits[float32])
}

func testEveryPathGivesTheSameBits[T Float](t *testing.T) {
	const m, n, k = 11, 401, 530
	rng := newRand()
	a, b, c := newFenced[T](m, k, rng.NormFloat64), newFenced[T](k, n, rng.NormFloat64), newFenced[T](m, n, rng.NormFloat64)
	bt := NewMatrix[T](n, k)
	transposeGo(bt, b.Matrix)
	direct, swapped, packed := c.clone(), c.clone(), c.clone()
	Gemm(false, false, -1, a.Matrix, b.Matrix, 1, direct.Matrix)
	Gemm(false, true, -1, a.Matrix, bt, 1, swapped.Matrix)
	p := product[T]{routines: routinesFor[T](productSize(m, k, n)), a: a.Matrix, b: b.Matrix, c: packed.Matrix, mode: subtract}
	p.packed()
	swapped.expect(t, direct, "swapped")
	packed.expect(t, direct, "packed")
}

func TestSyrk(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		g := active.double.tiling
		width := g.blockPanels * g.panelWidth
		shapes := [][2]int{{width + 2, 5}, {2*width + 7, 1}, {g.panelWidth + 3, g.blockPanels*g.blockDepth/2 + 1}}
		for n := range 2*g.panelWidth + 4 {
			shapes = append(shapes, [2]int{n, (n + 2) % 7})
		}
		rng := newRand()
		for _, shape := range shapes {
			a := newFenced[float64](shape[0], shape[1], integers(rng))
			for _, s := range [][2]float64{scalings[rng.IntN(4)], scalings[1+rng.IntN(2)], scalings[4+rng.IntN(4)]} {
				got := newFenced[float64](a.Rows, a.Rows, integers(rng))
				got.poisonUpper()
				want := got.clone()
				Syrk(s[0], a.Matrix, s[1], got.Matrix)
				naiveProduct(false, true, s[0], a.Matrix, a.Matrix, s[1], want.Matrix)
				got.expect(t, want, fmt.Sprint(shape, s))
			}
		}
	})
}

// expectBatchFree fails unless apply, given rows from i on, gives them the same
// bits in batches of any size as in one batch.
func expectBatchFree[T Float](t *testing.T, start fenced[T], apply func(i int, rows Matrix[T])) {
	t.Helper()
	whole := start.clone()
	apply(0, whole.Matrix)
	for _, size := range []int{1, 2, 3, 5, 9, 18, 21} {
		parts := start.clone()
		for i := 0; i < start.Rows; i += size {
			apply(i, parts.View(i, 0, min(size, start.Rows-i), start.Cols))
		}
		if !slices.EqualFunc(parts.all, whole.all, same[T]) {
			t.Fatalf("batches of %d rows change the result", size)
		}
	}
}

func TestGemmIgnoresBatching(t *testing.T) {
	inBoth(t, testGemmIgnoresBatching[float64], testGemmIgnoresBatching[float32])
}

func testGemmIgnoresBatching[T Float](t *testing.T) {
	const m, n, k = 43, 59, 70
	rng := newRand()
	a, c := newFenced[T](m, k, rng.NormFloat64), newFenced[T](m, n, rng.NormFloat64)
	for _, transB := range []bool{false, true} {
		b := operandFor[T](k, n, transB, rng.NormFloat64)
		for _, s := range [][2]T{{1, 0}, {-1, 0.7}, {0.3, 1}} {
			expectBatchFree(t, c, func(i int, rows Matrix[T]) {
				Gemm(false, transB, s[0], a.View(i, 0, rows.Rows, k), b.Matrix, s[1], rows)
			})
		}
	}
}

func TestGemmKeepsNaNInItsRow(t *testing.T) {
	inBoth(t, testGemmKeepsNaNInItsRow[float64], testGemmKeepsNaNInItsRow[float32])
}

func testGemmKeepsNaNInItsRow[T Float](t *testing.T) {
	for _, transB := range []bool{false, true} {
		a, b, c := NewMatrix[T](7, 13), NewMatrix[T](13, 13), NewMatrix[T](7, 13)
		a.Row(5)[12] = T(math.Inf(1))
		Gemm(false, transB, 1, a, b, 0, c)
		for i, v := range c.Data {
			if math.IsNaN(float64(v)) != (i/13 == 5) {
				t.Fatalf("transB %v: element %d is %v", transB, i, v)
			}
		}
	}
}
