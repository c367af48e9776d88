//go:build linux || darwin

package kernel

import (
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// beforeGuard returns a maker of matrices that end where readable memory does.
func beforeGuard[T Float](t *testing.T) func(r, c int) Matrix[T] {
	size := 8 * os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	all := unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), size/int(unsafe.Sizeof(T(0))))
	return func(r, c int) Matrix[T] { return Matrix[T]{Rows: r, Cols: c, Stride: c, Data: all[len(all)-r*c:]} }
}

// Poison shows a stray read only if its value is used.
func TestNothingIsReadPastTheEnd(t *testing.T) {
	inBoth(t, testNothingIsReadPastTheEnd[float64], testNothingIsReadPastTheEnd[float32])
}

func testNothingIsReadPastTheEnd[T Float](t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	a, b, c := beforeGuard[T](t), beforeGuard[T](t), beforeGuard[T](t)
	for n := 1; n <= 66; n++ {
		m, k := 1+n%9, 1+n%7
		Gemm(false, false, 1, a(m, k), b(k, n), 1, c(m, n))
		Gemm(true, true, 1, a(k, m), b(n, k), 1, c(m, n))
		Gemm(false, false, 1, a(m+48, k), b(k, n), 1, c(m+48, n))
		x, y := a(1, n).Data, c(1, n).Data
		Axpy(Dot(x, y)+AbsSum(x), x, y)
		MulVec(c(1, m).Data, b(m, n), x)
		MulVecT(y, b(4, n), []T{1, 1, 1, 1})
		if double, ok := any(y).([]float64); ok {
			Tanh(double, double)
		}
	}
}
