package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func packWhole() {
	beginTyped("packWhole", "func(dst, src *T, stride, rows, cols int)")
	dst, src, stride, rows := param("dst"), param("src"), step("stride"), param("rows")
	panelStep := GP64()
	IMUL3Q(U32(panelBytes()), rows, panelStep)
	countDown(rows, 1, func() {
		to, from := clone(dst), clone(src)
		countDown(param("cols"), panelWidth(), func() {
			for v := range tileVectors {
				x := vector()
				VMOVUPD(Mem{Base: from, Disp: v * isa.vectorBytes}, x)
				VMOVUPD(x, Mem{Base: to, Disp: v * isa.vectorBytes})
			}
			ADDQ(U32(panelBytes()), from)
			ADDQ(panelStep, to)
		})
		ADDQ(stride, src)
		ADDQ(U32(panelBytes()), dst)
	})
	end()
}

// blockOrder is transposeBlock of package kernel.
const blockOrder = 4

// transpose needs at least four rows and four columns.
func transpose() {
	beginTyped("transpose", "func(dst *T, dstStride int, src *T, srcStride, rows, cols int)")
	dst := rowsAt(param("dst"), step("dstStride"), blockOrder)
	src := rowsAt(param("src"), step("srcStride"), blockOrder)
	blocks(param("rows"), func(i reg.Register) {
		fromRow, toColumn := clone(i), GP64()
		IMULQ(src.stride, fromRow)
		ADDQ(src.bases[0], fromRow)
		LEAQ(Mem{Base: dst.bases[0], Index: i, Scale: uint8(elem.bytes)}, toColumn)
		blocks(param("cols"), func(j reg.Register) {
			from, to := src, dst
			from.bases, to.bases = []reg.Register{GP64()}, []reg.Register{clone(j)}
			LEAQ(Mem{Base: fromRow, Index: j, Scale: uint8(elem.bytes)}, from.bases[0])
			IMULQ(dst.stride, to.bases[0])
			to.advance(toColumn)
			if elem.bytes == double.bytes {
				transposeDoubles(to, from)
			} else {
				transposeSingles(to, from)
			}
		})
	})
	end()
}

// blocks runs body at 0, 4, 8 and so on, and last at n−4, where it may overlap.
func blocks(n reg.Register, body func(at reg.Register)) {
	at, loop := zero(), newLabel("block")
	SUBQ(U8(blockOrder), n)
	Label(loop)
	body(at)
	CMPQ(at, n)
	unless(JGE, func() {
		ADDQ(U8(blockOrder), at)
		CMPQ(at, n)
		CMOVQGT(n, at)
		JMP(LabelRef(loop))
	})
}

func transposeDoubles(to, from rowSet) {
	for j := 0; j < blockOrder; j += 2 {
		pair := []reg.VecVirtual{YMM(), YMM()}
		for i, v := range pair {
			VMOVUPD(from.row(i).Offset(j*elem.bytes), v.AsX())
			VINSERTF128(U8(1), from.row(i+2).Offset(j*elem.bytes), v, v)
		}
		low, high := YMM(), YMM()
		VUNPCKLPD(pair[1], pair[0], low)
		VUNPCKHPD(pair[1], pair[0], high)
		VMOVUPD(low, to.row(j))
		VMOVUPD(high, to.row(j+1))
	}
}

func transposeSingles(to, from rowSet) {
	pair := []reg.VecVirtual{YMM(), YMM()}
	for i, v := range pair {
		VMOVUPS(from.row(i), v.AsX())
		VINSERTF128(U8(1), from.row(i+2), v, v)
	}
	for j, interleave := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		columns := YMM()
		interleave(pair[1], pair[0], columns)
		VPERMPD(U8(0b11_01_10_00), columns, columns)
		VMOVUPS(columns.AsX(), to.row(2*j))
		VEXTRACTF128(U8(1), columns, to.row(2*j+1))
	}
}
