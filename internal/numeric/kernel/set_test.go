package kernel

import (
	"runtime"
	"slices"
	"testing"
)

// eachSet runs a test on every kernel set that this processor has. One that hands
// small tasks to another runs again without doing so.
func eachSet(t *testing.T, test func(*testing.T)) {
	defer func() { active = sets[0] }()
	for _, active = range sets {
		t.Run(Set(), test)
		if least := active.least; least > 0 {
			active.least = 0
			t.Run(Set()+" alone", test)
			active.least = least
		}
	}
}

// The size of a batch decides between a set and its narrow one, so they must agree.
func TestNarrowSetsGiveTheSameBits(t *testing.T) {
	const n = 130
	rng := newRand()
	l, x, arguments := positiveDefinite(n, rng), newFenced[float64](n, n, rng.NormFloat64), hardArguments()
	outputs := func(s *set) []float64 {
		active = s
		c, single := NewMat(n, n), NewMatrix[float32](n, n)
		Gemm(false, true, 0.3, Convert[float32](l), Convert[float32](x.Matrix), 0, single)
		Gemm(false, true, 0.3, l, x.Matrix, 0, c)
		SolveL(l, c)
		Axpy(0.7, l.Data, c.Data)
		all := slices.Concat(c.Data, Convert[float64](single).Data)
		for _, f := range elementary {
			all = append(all, arguments...)
			f.apply(all[len(all)-len(arguments):], arguments)
		}
		return all
	}
	defer func() { active = sets[0] }()
	for _, s := range sets {
		if s.narrow != nil && !slices.EqualFunc(outputs(s), outputs(s.narrow), same[float64]) {
			t.Errorf("%s and %s differ", s.name, s.narrow.name)
		}
	}
}

// inBoth runs the two forms of a generic test on every kernel set.
func inBoth(t *testing.T, double, single func(*testing.T)) {
	eachSet(t, func(t *testing.T) {
		t.Run("float64", double)
		t.Run("float32", single)
	})
}

func TestTilingsFitTheirUses(t *testing.T) {
	for _, s := range sets {
		for _, g := range []tiling{s.double.tiling, s.single.tiling} {
			if g.lanes&(g.lanes-1) != 0 || g.panelWidth%g.lanes != 0 || g.panelWidth%g.tileRows != 0 {
				t.Errorf("%s: bad tiling %+v", s.name, g)
			}
		}
		if g := s.double.tiling; g.tileRows*g.panelWidth > largestTile || g.lanes > g.tileRows {
			t.Errorf("%s: Syrk or Cholesky cannot use %+v", s.name, g)
		}
	}
}

// Enclosures call the kernels on a few numbers at a time, in their innermost loops.
func TestArgumentsStayOnTheStack(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		allocations := testing.AllocsPerRun(10, func() {
			x, y := [4]float64{1, 2, 3, 4}, [4]float64{}
			Exp(y[:], x[:])
			Axpy(Dot(x[:], y[:]), x[:], y[:])
			MulVecT(y[:1], Mat{Rows: 4, Cols: 1, Stride: 1, Data: x[:]}, x[:])
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}

// A new goroutine's stack grows, and so moves, at some depth inside the kernels.
func TestLentArgumentsSurviveAMovingStack(t *testing.T) {
	var at func(depth int) bool
	at = func(depth int) bool {
		if depth > 0 {
			return at(depth - 1)
		}
		x, y := [4]float64{1, 2, 3, 4}, [4]float64{}
		a := Mat{Rows: 2, Cols: 2, Stride: 2, Data: x[:]}
		Syrk(1, a, 0, Mat{Rows: 2, Cols: 2, Stride: 2, Data: y[:]})
		return y == [4]float64{5, 0, 11, 25}
	}
	eachSet(t, func(t *testing.T) {
		runtime.GC() // forget the size that stacks have grown to
		for depth := range 200 {
			right := make(chan bool)
			go func() { right <- at(depth) }()
			if !<-right {
				t.Fatalf("wrong product at depth %d", depth)
			}
		}
	})
}
