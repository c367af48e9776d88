//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func nativeSets() []*set {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return []*set{avx512, avx2}
	}
	return []*set{avx2}
}

var avx2 = &set{
	name: "avx2",
	double: routines[float64]{
		tiling: narrowTiling(4, 8), strip: stripBy(strip64AVX2),
		packWhole: packWholeBy(packWhole64AVX2), transpose: transposeBy(transpose64AVX2),
		dot: dot64AVX2, absSum: absSum64AVX2, axpy: axpy64AVX2, mulVec: mulVec64AVX2, addRows: addRows64AVX2,
	},
	single: routines[float32]{
		tiling: narrowTiling(8, 8), strip: stripBy(strip32AVX2),
		packWhole: packWholeBy(packWhole32AVX2), transpose: transposeBy(transpose32AVX2),
		dot: dot32AVX2, absSum: absSum32AVX2, axpy: axpy32AVX2, mulVec: mulVec32AVX2, addRows: addRows32AVX2,
	},
	exp: expAVX2, tanh: tanhAVX2, sigmoid: sigmoidAVX2, piecewise: piecewiseByAVX2,
	batch: batchRoutines{12, addLinkedAVX2, bySignAVX2},
}

// Transposes and piecewise polynomials wait on memory, so avx512 has none of its own.
// Wide instructions lower the clock of some processors, so small tasks avoid them:
// least is about where Dot and Cholesky begin to gain, when timed with it at 0.
var avx512 = &set{
	name: "avx512",
	double: routines[float64]{
		tiling: wideTiling(8), strip: stripBy(strip64AVX512),
		packWhole: packWholeBy(packWhole64AVX512), transpose: transposeBy(transpose64AVX2),
		dot: dot64AVX512, absSum: absSum64AVX512, axpy: axpy64AVX512, mulVec: mulVec64AVX512, addRows: addRows64AVX512,
	},
	single: routines[float32]{
		tiling: wideTiling(16), strip: stripBy(strip32AVX512),
		packWhole: packWholeBy(packWhole32AVX512), transpose: transposeBy(transpose32AVX2),
		dot: dot32AVX512, absSum: absSum32AVX512, axpy: axpy32AVX512, mulVec: mulVec32AVX512, addRows: addRows32AVX512,
	},
	exp: expAVX512, tanh: tanhAVX512, sigmoid: sigmoidAVX512, piecewise: piecewiseByAVX2,
	batch: batchRoutines{48, addLinkedAVX512, bySignAVX512},
	least: 96, narrow: avx2,
}

// wideTiling suits vectors of 64 bytes. A block takes 384 KiB. With a level-2
// cache of 1 MiB, blocks of 2 to 16 panels and 192 to 576 KiB are about as fast.
func wideTiling(lanes int) tiling {
	return tiling{lanes: lanes, tileRows: 8, tallRows: 8, panelWidth: 3 * lanes, blockPanels: 8, blockDepth: 256}
}

func piecewiseByAVX2(h, d, x []float64, p *Piecewise) {
	const lanes = 4
	half := len(p.Nodes) / 2
	middle, grid := &p.Nodes[half][0], [4]float64{p.Density, 1 / p.Density, -float64(half), float64(half)}
	piecewiseAVX2(h, d, x, middle, &grid)
	if whole := len(x) &^ (lanes - 1); whole < len(x) {
		var hTail, dTail, xTail [lanes]float64
		copy(xTail[:], x[whole:])
		piecewiseAVX2(hTail[:], dTail[:], xTail[:], middle, &grid)
		copy(d[whole:], dTail[:])
		copy(h[whole:], hTail[:])
	}
}
