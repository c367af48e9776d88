package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func dot() {
	beginTyped("dot", "func(x, y []T) T")
	Store(dots(rowsAt(base("y"), nil, 1), 1, 4)[0], ReturnIndex(0))
	end()
}

func absSum() {
	beginTyped("absSum", "func(x []T) T")
	x, left, magnitude := base("x"), length("x"), vector()
	VMOVUPD(bits(^elem.signBits), magnitude)
	partial := []reg.VecVirtual{zeroVector(), zeroVector(), zeroVector(), zeroVector()}
	add := func(from Op, sum reg.Register) {
		term := vector()
		VANDPD(from, magnitude, term)
		elem.add(term, sum, sum)
	}
	for _, vectors := range []int{len(partial), 1} {
		countDown(left, vectors*lanes(), func() {
			for v := range vectors {
				add(Mem{Base: x, Disp: v * isa.vectorBytes}, partial[v])
			}
			ADDQ(U32(vectors*isa.vectorBytes), x)
		})
	}
	TESTQ(left, left)
	unless(JE, func() {
		tail := vector()
		maskFor(left).held().load(Mem{Base: x}, tail)
		add(tail, partial[1])
	})
	Store(total(partial), ReturnIndex(0))
	end()
}

func mulVec() {
	beginTyped("mulVec", "func(y, a []T, stride int, x []T)")
	y, left, a, stride := base("y"), length("y"), base("a"), step("stride")
	for _, rows := range []uint8{4, 1} {
		countDown(left, int(rows), func() {
			for i, sum := range dots(rowsAt(a, stride, int(rows)), int(rows), 2) {
				elem.moveOne(sum, Mem{Base: y, Disp: i * elem.bytes})
			}
			ADDQ(U8(int(rows)*elem.bytes), y)
			LEAQ(Mem{Base: a, Index: stride, Scale: rows}, a)
		})
	}
	end()
}

// dots multiplies n rows by the parameter x, with ways partial sums for each.
func dots(a rowSet, n, ways int) []reg.Register {
	x, left := base("x"), length("x")
	partial := make([]reg.VecVirtual, n*ways)
	for i := range partial {
		partial[i] = zeroVector()
	}
	for _, vectors := range []int{ways, 1} {
		countDown(left, vectors*lanes(), func() {
			for v := range vectors {
				factor := vector()
				VMOVUPD(Mem{Base: x, Disp: v * isa.vectorBytes}, factor)
				for i := range n {
					elem.mulAdd(a.row(i).Offset(v*isa.vectorBytes), factor, partial[i*ways+v])
				}
			}
			ADDQ(U32(vectors*isa.vectorBytes), x)
			a.advance(U32(vectors * isa.vectorBytes))
		})
	}
	TESTQ(left, left)
	unless(JE, func() {
		tail, factor, row := maskFor(left).held(), vector(), vector()
		tail.load(Mem{Base: x}, factor)
		for i := range n {
			tail.load(a.row(i), row)
			elem.mulAdd(row, factor, partial[i*ways+1])
		}
	})
	totals := make([]reg.Register, n)
	for i := range totals {
		totals[i] = total(partial[i*ways:][:ways])
	}
	return totals
}

// total adds up all the lanes of all the vectors.
func total(vectors []reg.VecVirtual) reg.Register {
	for _, v := range vectors[1:] {
		elem.add(v, vectors[0], vectors[0])
	}
	sum, high := vectors[0], vector()
	if isa.wide {
		VEXTRACTF64X4(U8(1), sum, high.AsY())
		elem.add(high.AsY(), sum.AsY(), sum.AsY())
	}
	VEXTRACTF128(U8(1), sum.AsY(), high.AsX())
	elem.add(high.AsX(), sum.AsX(), sum.AsX())
	VUNPCKHPD(sum.AsX(), sum.AsX(), high.AsX())
	elem.add(high.AsX(), sum.AsX(), sum.AsX())
	if elem.bytes == single.bytes {
		VMOVSHDUP(sum.AsX(), high.AsX())
		VADDSS(high.AsX(), sum.AsX(), sum.AsX())
	}
	return sum.AsX()
}

func axpy() {
	beginTyped("axpy", "func(alpha T, x, y []T)")
	alpha := vector()
	elem.broadcast(Load(Param("alpha"), XMM()), alpha)
	accumulate([]reg.VecVirtual{alpha}, []reg.Register{base("x")})
}

func addRows() {
	beginTyped("addRows", "func(y, data []T, weight *[4]T, start *[4]int)")
	data, weight, start := base("data"), param("weight"), param("start")
	weights, rows := make([]reg.VecVirtual, 4), make([]reg.Register, 4)
	for i := range rows {
		weights[i], rows[i] = vector(), GP64()
		elem.broadcast(Mem{Base: weight, Disp: i * elem.bytes}, weights[i])
		MOVQ(Mem{Base: start, Disp: i * 8}, rows[i])
		LEAQ(Mem{Base: data, Index: rows[i], Scale: uint8(elem.bytes)}, rows[i])
	}
	accumulate(weights, rows)
}

// accumulate adds the weighted rows, in order, to the parameter y, and returns.
func accumulate(weights []reg.VecVirtual, rows []reg.Register) {
	y, left, at := base("y"), length("y"), zero()
	in := func(row reg.Register, v int) Mem {
		return Mem{Base: row, Index: at, Scale: 1, Disp: v * isa.vectorBytes}
	}
	pass := func(vectors, bytes int, move, mulAdd func(...Op)) {
		countDown(left, vectors*bytes/elem.bytes, func() {
			for v := range vectors {
				sum := part(vector(), bytes)
				move(in(y, v), sum)
				for i, row := range rows {
					mulAdd(in(row, v), part(weights[i], bytes), sum)
				}
				move(sum, in(y, v))
			}
			ADDQ(U32(vectors*bytes), at)
		})
	}
	// The tail takes narrower vectors, as a masked store would stall the next load.
	pass(4, isa.vectorBytes, VMOVUPD, elem.mulAdd)
	for bytes := isa.vectorBytes; bytes >= 32; bytes /= 2 {
		pass(1, bytes, VMOVUPD, elem.mulAdd)
	}
	pass(1, elem.bytes, elem.moveOne, elem.mulAddOne)
	end()
}
