//go:build !purego

package kernel

// Every arm64 processor has NEON.
func nativeSets() []*set { return []*set{neon} }

// A pair of NEON's registers counts as one vector.
var neon = &set{
	name: "neon",
	double: routines[float64]{
		tiling: narrowTiling(4, 4), strip: stripBy(strip64NEON),
		packWhole: packWholeBy(packWhole64NEON), transpose: transposeBy(transpose64NEON),
		dot: dot64NEON, absSum: absSum64NEON, axpy: axpy64NEON, mulVec: mulVec64NEON, addRows: addRows64NEON,
	},
	single: routines[float32]{
		tiling: narrowTiling(8, 4), strip: stripBy(strip32NEON),
		packWhole: packWholeBy(packWhole32NEON), transpose: transposeBy(transpose32NEON),
		dot: dot32NEON, absSum: absSum32NEON, axpy: axpy32NEON, mulVec: mulVec32NEON, addRows: addRows32NEON,
	},
	exp: expNEON, tanh: tanhNEON, sigmoid: sigmoidNEON, piecewise: piecewiseGo,
	batch: batchRoutines{portable.batch.widest, linkedBy(addRows64NEON, axpy64NEON), bySignGo},
}
