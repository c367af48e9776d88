package kernel

import (
	"math"
	"sync"
	"unsafe"
)

// A set holds the innermost loops for one kind of processor. Each does what its
// twin in the portable set does, and is documented there.
type set struct {
	name               string
	double             routines[float64]
	single             routines[float32]
	exp, tanh, sigmoid func(dst, x []float64)
	piecewise          func(h, d, x []float64, p *Piecewise)
	batch              batchRoutines

	// A task smaller than least goes to narrow, whose products, solves, axpy and
	// elementwise functions must give the same bits as this set's.
	least  int
	narrow *set
}

// routines are the loops that exist in both precisions.
type routines[T Float] struct {
	tiling
	strip     func(*strip[T])
	packWhole func(dst []T, b Matrix[T], panelWidth int)
	transpose func(dst, src Matrix[T])
	dot       func(x, y []T) T
	absSum    func(x []T) T
	axpy      func(alpha T, x, y []T)
	mulVec    func(y, a []T, stride int, x []T)
	addRows   func(y, data []T, weight *[rowsAtOnce]T, start *[rowsAtOnce]int)
	scratch   sync.Pool
}

// A tiling is the shape of the block of results that a strip keeps in
// registers, which asmgen repeats, and of the block of b that stays in the cache.
type tiling struct {
	lanes       int // floats in a vector, a power of two
	tileRows    int // the most rows of a strip
	tallRows    int // but it may have exactly this many if it is at most one vector wide
	panelWidth  int // columns of a tile, a multiple of lanes and of tileRows
	blockPanels int // the most panels in a block of b
	blockDepth  int // the most rows of a block that wide
}

// narrowTiling suits vectors of 32 bytes. A block takes 192 KiB, which is well
// within any level-2 cache. The block's shape was chosen with BenchmarkGemm.
func narrowTiling(lanes, tallRows int) tiling {
	return tiling{lanes: lanes, tileRows: 4, tallRows: tallRows, panelWidth: 3 * lanes, blockPanels: 10, blockDepth: 204}
}

var portable = &set{
	name: "portable", double: portableRoutines[float64](), single: portableRoutines[float32](),
	exp: expGo, tanh: tanhGo, sigmoid: sigmoidGo, piecewise: piecewiseGo,
	batch: batchRoutines{math.MaxInt32, linkedBy(addRowsGo[float64], axpyGo[float64]), bySignGo},
}

func portableRoutines[T Float]() routines[T] {
	return routines[T]{
		tiling: narrowTiling(portableLanes, 8), strip: (*strip[T]).runGo, packWhole: packWholeGo[T], transpose: transposeGo[T],
		dot: dotGo[T], absSum: absSumGo[T], axpy: axpyGo[T], mulVec: mulVecGo[T], addRows: addRowsGo[T],
	}
}

var (
	sets   = append(nativeSets(), portable) // those that this processor can run, fastest first
	active = sets[0]
)

// Set names the kernels in use: "avx512", "avx2", "neon" or "portable".
func Set() string { return active.name }

// setFor returns the set for a task of this size: the length of its vectors, or
// for a product what productSize says.
func setFor(size int) *set {
	if size < active.least {
		return active.narrow
	}
	return active
}

// productSize weighs the product of an m×k and a k×n matrix against a vector. An
// overflow could change only the speed.
func productSize(m, k, n int) int { return m * k * n >> 7 & math.MaxInt }

// routinesFor is setFor in one precision. The cast changes no type, and unlike a
// type switch it costs nothing.
func routinesFor[T Float](size int) *routines[T] {
	s := setFor(size)
	if unsafe.Sizeof(T(0)) == unsafe.Sizeof(float64(0)) {
		return (*routines[T])(unsafe.Pointer(&s.double))
	}
	return (*routines[T])(unsafe.Pointer(&s.single))
}

// lend returns p, hidden from escape analysis in the way of the runtime's
// noescape. The compiler would otherwise move every argument of a call through a
// set to the heap. It is safe because no routine of a set keeps a pointer.
//
//go:nosplit
//go:nocheckptr
//go:norace
func lend[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// lent is lend for a slice.
func lent[T any](x []T) []T { return *lend(&x) }
