//go:build unix

package kernel

import (
	"fmt"
	"syscall"
	"testing"
)

func cpuNanoseconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

// measure reports billions of units per second of CPU time, which a busy machine disturbs less.
// It runs on every set, once untimed first.
func measure(b *testing.B, name string, count int, unit string, work func()) {
	defer func() { active = sets[0] }()
	for _, active = range sets {
		b.Run(name+"/"+Set(), func(b *testing.B) {
			work()
			start := cpuNanoseconds(b)
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(count)*float64(b.N)/(cpuNanoseconds(b)-start), unit)
		})
	}
}

func randomMat(r, c int) Mat {
	m, rng := NewMat(r, c), newRand()
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func BenchmarkGemm(b *testing.B) {
	for _, s := range [][2]int{{200, 200}, {784, 784}, {50, 200}, {18, 200}, {9, 200}, {1, 200}, {18, 1024}, {9, 1024}, {1, 1024}} {
		m, n := s[0], s[1]
		x, y, z := randomMat(m, n), randomMat(n, n), NewMat(m, n)
		for _, transB := range []bool{false, true} {
			measure(b, fmt.Sprintf("%dx%dx%d/transB=%v", m, n, n, transB), 2*m*n*n, "GFLOP/s", func() {
				Gemm(false, transB, 1, x, y, 0, z)
			})
		}
	}
}

func BenchmarkGemmBatches(b *testing.B) {
	b.Run("float64", benchmarkGemmBatches[float64])
	b.Run("float32", benchmarkGemmBatches[float32])
}

func benchmarkGemmBatches[T Float](b *testing.B) {
	for _, s := range [][3]int{
		{16, 16, 64}, {128, 16, 64}, {128, 64, 16}, {128, 32, 256}, {16, 50, 50}, {128, 50, 50}, {16, 200, 200}, {128, 200, 200},
		{16, 1024, 1024}, {128, 1024, 1024}, {512, 1024, 1024}, {16, 3000, 3000}, {256, 3000, 3000},
	} {
		m, k, n := s[0], s[1], s[2]
		b.Run(fmt.Sprintf("%dx%dx%d", m, k, n), func(b *testing.B) {
			x, y, z := Convert[T](randomMat(m, k)), Convert[T](randomMat(k, n)), NewMatrix[T](m, n)
			measure(b, "product", 2*m*k*n, "GFLOP/s", func() { Gemm(false, false, 1, x, y, 0, z) })
		})
	}
}

func BenchmarkVector(b *testing.B) {
	for _, n := range []int{4, 20, 50, 200, 784} {
		x, y := randomMat(1, n).Data, make([]float64, n)
		measure(b, fmt.Sprint("Dot/", n), 2*n, "GFLOP/s", func() { Dot(x, x) })
		measure(b, fmt.Sprint("Axpy/", n), 2*n, "GFLOP/s", func() { Axpy(0.5, x, y) })
	}
}

func BenchmarkSymmetric(b *testing.B) {
	for _, n := range []int{20, 50, 100, 200, 400} {
		a, x, y := positiveDefinite(n, newRand()), randomMat(n, n), NewMat(n, n)
		measure(b, fmt.Sprint("Syrk/", n), n*n*n, "GFLOP/s", func() { Syrk(1, x, 0, y) })
		measure(b, fmt.Sprint("Cholesky/", n), n*n*n/3, "GFLOP/s", func() {
			copy(y.Data, a.Data)
			Cholesky(y)
		})
		Cholesky(a)
		for _, m := range []int{1, n} {
			rows := y.View(0, 0, m, n)
			measure(b, fmt.Sprintf("SolveLT/%dx%d", m, n), m*n*n, "GFLOP/s", func() {
				copy(rows.Data, x.Data)
				SolveLT(a, rows)
			})
			measure(b, fmt.Sprintf("SolveL/%dx%d", m, n), m*n*n, "GFLOP/s", func() {
				copy(rows.Data, x.Data)
				SolveL(a, rows)
			})
		}
	}
}

func BenchmarkMulVec(b *testing.B) {
	for _, n := range []int{128, 200, 1024} {
		a, x, y := randomMat(n, n), randomMat(1, n).Data, make([]float64, n)
		measure(b, fmt.Sprint(n), 2*n*n, "GFLOP/s", func() { MulVec(y, a, x) })
		measure(b, fmt.Sprint(n, "T"), 2*n*n, "GFLOP/s", func() { MulVecT(y, a, x) })
	}
}

func BenchmarkElementwise(b *testing.B) {
	x, y := randomMat(1, 1024).Data, make([]float64, 1024)
	for _, f := range elementary {
		measure(b, f.name, len(x), "values/ns", func() { f.apply(y, x) })
	}
}
