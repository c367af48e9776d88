package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func packWhole() {
	begin("packWhole", "func(dst, src *float64, stride, rows, cols int)")
	dst, src, stride, rows := param("dst"), param("src"), step("stride"), param("rows")
	panelStep := GP64()
	IMUL3Q(U8(panelWidth*floatBytes), rows, panelStep)
	countDown(rows, 1, func() {
		to, from := clone(dst), clone(src)
		countDown(param("cols"), panelWidth, func() {
			for v := range tileVectors {
				x := YMM()
				VMOVUPD(Mem{Base: from, Disp: v * vectorBytes}, x)
				VMOVUPD(x, Mem{Base: to, Disp: v * vectorBytes})
			}
			ADDQ(U8(panelWidth*floatBytes), from)
			ADDQ(panelStep, to)
		})
		ADDQ(stride, src)
		ADDQ(U8(panelWidth*floatBytes), dst)
	})
	end()
}

// transpose needs at least four rows and four columns.
func transpose() {
	begin("transpose", "func(dst *float64, dstStride int, src *float64, srcStride, rows, cols int)")
	dst := rowsAt(param("dst"), step("dstStride"), lanes)
	src := rowsAt(param("src"), step("srcStride"), lanes)
	blocks(param("rows"), func(i reg.Register) {
		fromRow, toColumn := clone(i), GP64()
		IMULQ(src.stride, fromRow)
		ADDQ(src.bases[0], fromRow)
		LEAQ(Mem{Base: dst.bases[0], Index: i, Scale: floatBytes}, toColumn)
		blocks(param("cols"), func(j reg.Register) {
			from, to := src, dst
			from.bases, to.bases = []reg.Register{GP64()}, []reg.Register{clone(j)}
			LEAQ(Mem{Base: fromRow, Index: j, Scale: floatBytes}, from.bases[0])
			IMULQ(dst.stride, to.bases[0])
			to.advance(toColumn)
			transposeBlock(to, from)
		})
	})
	end()
}

// blocks runs body at 0, 4, 8 and so on, and last at n−4, where it may overlap.
func blocks(n reg.Register, body func(at reg.Register)) {
	at, loop := zero(), newLabel("block")
	SUBQ(U8(lanes), n)
	Label(loop)
	body(at)
	CMPQ(at, n)
	unless(JGE, func() {
		ADDQ(U8(lanes), at)
		CMPQ(at, n)
		CMOVQGT(n, at)
		JMP(LabelRef(loop))
	})
}

func transposeBlock(to, from rowSet) {
	for j := 0; j < lanes; j += 2 {
		pair := []reg.VecVirtual{YMM(), YMM()}
		for i, v := range pair {
			VMOVUPD(from.row(i).Offset(j*floatBytes), v.AsX())
			VINSERTF128(U8(1), from.row(i+2).Offset(j*floatBytes), v, v)
		}
		low, high := YMM(), YMM()
		VUNPCKLPD(pair[1], pair[0], low)
		VUNPCKHPD(pair[1], pair[0], high)
		VMOVUPD(low, to.row(j))
		VMOVUPD(high, to.row(j+1))
	}
}
