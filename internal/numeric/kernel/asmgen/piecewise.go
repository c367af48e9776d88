package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	pieceTerms = 8
	pieceShift = 6 // a piece has 2^6 bytes
)

// piecewise handles whole vectors only. Its grid is the density, the step, and
// the least and greatest node numbers.
func piecewise() {
	begin("piecewise", "func(h, d, x []float64, middle *float64, grid *[4]float64)")
	h, d, x, left, middle, grid := base("h"), base("d"), base("x"), length("x"), param("middle"), param("grid")
	constant := each(4, func(i int, to Op) { VBROADCASTSD(Mem{Base: grid, Disp: i * double.bytes}, to) })
	density, step, least, greatest := constant[0], constant[1], constant[2], constant[3]
	countDown(left, lanes(), func() {
		offset, node, number := YMM(), YMM(), XMM()
		VMOVUPD(Mem{Base: x}, offset)
		VMULPD(density, offset, node)
		VMAXPD(least, node, node) // NaN becomes least, so the load stays in the table
		VMINPD(greatest, node, node)
		VCVTPD2DQY(node, number)
		VCVTDQ2PD(number, node)
		VFNMADD231PD(step, node, offset)

		pieces := piecesAt(middle, number)
		low, slope := coefficients(pieces, pieceTerms-2)
		value := YMM()
		VMOVAPD(slope, value)
		VFMADD213PD(low, offset, value)
		for j := pieceTerms - 4; j >= 0; j -= 2 {
			low, high := coefficients(pieces, j)
			for _, c := range []Op{high, low} {
				VFMADD213PD(value, offset, slope)
				VFMADD213PD(c, offset, value)
			}
		}
		VMOVUPD(slope, Mem{Base: d})
		VMOVUPD(value, Mem{Base: h})
		for _, pointer := range []reg.Register{h, d, x} {
			ADDQ(U8(isa.vectorBytes), pointer)
		}
	})
	end()
}

// piecesAt addresses the pieces with four given numbers, which it overwrites.
func piecesAt(middle, number reg.Register) (pieces [4]Mem) {
	VPSLLD(U8(pieceShift), number, number)
	for i := range pieces {
		at := GP64()
		VPEXTRD(U8(i), number, at.As32())
		MOVLQSX(at.As32(), at)
		pieces[i] = Mem{Base: middle, Index: at, Scale: 1}
	}
	return pieces
}

// coefficients loads coefficients j and j+1, of one piece in each lane. Plain
// loads and shuffles beat gathers on many processors.
func coefficients(pieces [4]Mem, j int) (low, high reg.Register) {
	var pair [2]reg.VecVirtual
	for i := range pair {
		pair[i] = YMM()
		VBROADCASTF128(pieces[i].Offset(j*double.bytes), pair[i])
		VINSERTF128(U8(1), pieces[i+2].Offset(j*double.bytes), pair[i], pair[i])
	}
	low, high = YMM(), YMM()
	VUNPCKLPD(pair[1], pair[0], low)
	VUNPCKHPD(pair[1], pair[0], high)
	return low, high
}
