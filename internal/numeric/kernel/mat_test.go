package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const margin = 5

// poison marks storage that a routine must not touch. Reading it spoils the
// result, and being a signalling NaN it does not survive arithmetic unchanged.
func poison[T Float]() T {
	if single, ok := any(math.Float32frombits(0x7f80_beef)).(T); ok {
		return single
	}
	return T(math.Float64frombits(0x7ff0_0000_dead_beef))
}

func same[T Float](x, y T) bool {
	if single, ok := any(x).(float32); ok {
		return math.Float32bits(single) == math.Float32bits(float32(y))
	}
	return math.Float64bits(float64(x)) == math.Float64bits(float64(y))
}

// A fenced matrix has poison before, between and after its rows.
type fenced[T Float] struct {
	Matrix[T]
	all []T
}

func newFenced[T Float](r, c int, fill func() float64) fenced[T] {
	stride := c + 3
	all := slices.Repeat([]T{poison[T]()}, r*stride+2*margin)
	f := fenced[T]{Matrix[T]{Rows: r, Cols: c, Stride: stride, Data: all[margin:]}, all}
	for i := range r {
		row := f.Row(i)
		for j := range row {
			row[j] = T(fill())
		}
	}
	return f
}

func (f fenced[T]) clone() fenced[T] {
	f.all = slices.Clone(f.all)
	f.Data = f.all[margin:]
	return f
}

func (f fenced[T]) poisonUpper() {
	for i := range f.Rows {
		for j := i + 1; j < f.Cols; j++ {
			f.Row(i)[j] = poison[T]()
		}
	}
}

// expect fails unless f and its fence equal want.
func (f fenced[T]) expect(t *testing.T, want fenced[T], what string) {
	t.Helper()
	for i, v := range f.all {
		if v != want.all[i] && !same(v, want.all[i]) {
			t.Fatalf("%s: (%d, %d) is %v, want %v", what, (i-margin)/f.Stride, (i-margin)%f.Stride, v, want.all[i])
		}
	}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// integers draws values on which all the arithmetic in these tests is exact.
func integers(rng *rand.Rand) func() float64 {
	return func() float64 { return float64(rng.IntN(17) - 8) }
}

func TestViewSharesStorage(t *testing.T) {
	m := NewMat(3, 4)
	m.View(1, 2, 2, 2).Row(1)[1] = 7
	if m.Data[11] != 7 {
		t.Errorf("data %v, want 7 last", m.Data)
	}
	if v := m.View(3, 4, 0, 0); v.Rows != 0 || v.Cols != 0 {
		t.Errorf("empty view at the corner is %+v", v)
	}
}

func TestResizeReusesStorage(t *testing.T) {
	m := NewMat(4, 4)
	first := &m.Data[0]
	m.Resize(2, 3)
	m.Resize(2, 8)
	if &m.Data[0] != first || m.Stride != 8 {
		t.Errorf("storage moved, or stride %d is not 8", m.Stride)
	}
	if m.Resize(5, 5); len(m.Data) != 25 {
		t.Errorf("grew to %d elements, want 25", len(m.Data))
	}
}

func TestConvertRoundsAView(t *testing.T) {
	m := Mat{Rows: 2, Cols: 2, Stride: 3, Data: []float64{0.1, 1e300, 7, -2, 1e-300}}
	if got, want := Convert[float32](m), []float32{0.1, float32(math.Inf(1)), -2, 0}; !slices.Equal(got.Data, want) {
		t.Errorf("got %v, want %v", got.Data, want)
	}
}

func TestMisusePanics(t *testing.T) {
	square, wide := NewMat(2, 2), NewMat(2, 3)
	short := Mat{Rows: 2, Cols: 2, Stride: 3, Data: make([]float64, 4)}
	two, three := make([]float64, 2), make([]float64, 3)
	for name, c := range map[string]struct {
		call func()
		want string
	}{
		"view":           {func() { square.View(1, 1, 1, 2) }, badView},
		"Gemm":           {func() { Gemm(false, true, 1, square, wide, 0, square) }, badShape},
		"Gemm storage":   {func() { Gemm(false, false, 1, square, square, 0, short) }, badMat},
		"Syrk":           {func() { Syrk(1, square, 0, wide) }, badShape},
		"Cholesky":       {func() { Cholesky(wide) }, badShape},
		"SolveLT":        {func() { SolveLT(square, wide) }, badShape},
		"SolveL storage": {func() { SolveL(short, square) }, badMat},
		"MulVec":         {func() { MulVec(two, wide, two) }, badShape},
		"MulVec storage": {func() { MulVec(two, short, two) }, badMat},
		"MulVecT":        {func() { MulVecT(two, wide, two) }, badShape},
		"Dot":            {func() { Dot(three, two) }, badShape},
		"Axpy":           {func() { Axpy(1, two, three) }, badShape},
		"Exp":            {func() { Exp(two, three) }, badShape},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if got := recover(); got != c.want {
					t.Errorf("panic %v, want %q", got, c.want)
				}
			}()
			c.call()
		})
	}
}

func TestNoAllocation(t *testing.T) {
	const n = 40
	rng := newRand()
	a, l := positiveDefinite(n, rng), NewMat(n, n)
	b, c := newFenced[float64](n, n, rng.NormFloat64).Matrix, NewMat(n, n)
	work := func() {
		Gemm(true, true, 0.5, b.View(0, 0, n, 9), b, 2, c.View(0, 0, 9, n))
		Gemm(false, false, 1, b, b, 0, c)
		Syrk(1, b, 0, c)
		copy(l.Data, a.Data)
		Cholesky(l)
		SolveLT(l, c)
		SolveL(l, c)
		MulVec(c.Row(0), b, b.Row(0))
		MulVecT(c.Row(0), b, b.Row(0))
		Tanh(c.Row(0), b.Row(0))
	}
	// The pool may drop storage at any time, so one clean run is the claim.
	for range 100 {
		if testing.AllocsPerRun(1, work) == 0 {
			return
		}
	}
	t.Error("every run allocated")
}
