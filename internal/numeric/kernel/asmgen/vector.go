package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func dot() {
	begin("dot", "func(x, y []float64) float64")
	Store(dots(rowsAt(base("y"), nil, 1), 1, 4)[0], ReturnIndex(0))
	end()
}

func absSum() {
	begin("absSum", "func(x []float64) float64")
	x, left, magnitude := base("x"), length("x"), YMM()
	VMOVUPD(bits(signBit-1), magnitude)
	partial := []reg.VecVirtual{zeroVector(), zeroVector(), zeroVector(), zeroVector()}
	add := func(from Op, sum reg.Register) {
		term := YMM()
		VANDPD(from, magnitude, term)
		VADDPD(term, sum, sum)
	}
	for _, vectors := range []int{len(partial), 1} {
		countDown(left, vectors*lanes, func() {
			for v := range vectors {
				add(Mem{Base: x, Disp: v * vectorBytes}, partial[v])
			}
			ADDQ(U32(vectors*vectorBytes), x)
		})
	}
	TESTQ(left, left)
	unless(JE, func() {
		tail := YMM()
		VMOVUPD(maskFor(left), tail)
		VMASKMOVPD(Mem{Base: x}, tail, tail)
		add(tail, partial[1])
	})
	Store(total(partial), ReturnIndex(0))
	end()
}

func mulVec() {
	begin("mulVec", "func(y, a []float64, stride int, x []float64)")
	y, left, a, stride := base("y"), length("y"), base("a"), step("stride")
	for _, rows := range []uint8{4, 1} {
		countDown(left, int(rows), func() {
			for i, sum := range dots(rowsAt(a, stride, int(rows)), int(rows), 2) {
				VMOVSD(sum, Mem{Base: y, Disp: i * floatBytes})
			}
			ADDQ(U8(rows*floatBytes), y)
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
		countDown(left, vectors*lanes, func() {
			for v := range vectors {
				factor := YMM()
				VMOVUPD(Mem{Base: x, Disp: v * vectorBytes}, factor)
				for i := range n {
					VFMADD231PD(a.row(i).Offset(v*vectorBytes), factor, partial[i*ways+v])
				}
			}
			ADDQ(U32(vectors*vectorBytes), x)
			a.advance(U32(vectors * vectorBytes))
		})
	}
	TESTQ(left, left)
	unless(JE, func() {
		mask, factor, row := YMM(), YMM(), YMM()
		VMOVUPD(maskFor(left), mask)
		VMASKMOVPD(Mem{Base: x}, mask, factor)
		for i := range n {
			VMASKMOVPD(a.row(i), mask, row)
			VFMADD231PD(row, factor, partial[i*ways+1])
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
		VADDPD(v, vectors[0], vectors[0])
	}
	sum, high := XMM(), XMM()
	VEXTRACTF128(U8(1), vectors[0], high)
	VADDPD(high, vectors[0].AsX(), sum)
	VUNPCKHPD(sum, sum, high)
	VADDSD(high, sum, sum)
	return sum
}

func axpy() {
	begin("axpy", "func(alpha float64, x, y []float64)")
	alpha := YMM()
	VBROADCASTSD(Load(Param("alpha"), XMM()), alpha)
	accumulate([]reg.VecVirtual{alpha}, []reg.Register{base("x")})
}

func addRows() {
	begin("addRows", "func(y, data []float64, weight *[4]float64, start *[4]int)")
	data, weight, start := base("data"), param("weight"), param("start")
	weights, rows := make([]reg.VecVirtual, 4), make([]reg.Register, 4)
	for i := range rows {
		weights[i], rows[i] = YMM(), GP64()
		VBROADCASTSD(Mem{Base: weight, Disp: i * floatBytes}, weights[i])
		MOVQ(Mem{Base: start, Disp: i * 8}, rows[i])
		LEAQ(Mem{Base: data, Index: rows[i], Scale: floatBytes}, rows[i])
	}
	accumulate(weights, rows)
}

// accumulate adds the weighted rows, in order, to the parameter y, and returns.
func accumulate(weights []reg.VecVirtual, rows []reg.Register) {
	y, left, at := base("y"), length("y"), zero()
	in := func(row reg.Register, v int) Mem { return Mem{Base: row, Index: at, Scale: 1, Disp: v * vectorBytes} }
	for _, vectors := range []int{4, 1} {
		countDown(left, vectors*lanes, func() {
			for v := range vectors {
				sum := YMM()
				VMOVUPD(in(y, v), sum)
				for i, row := range rows {
					VFMADD231PD(in(row, v), weights[i], sum)
				}
				VMOVUPD(sum, in(y, v))
			}
			ADDQ(U32(vectors*vectorBytes), at)
		})
	}
	countDown(left, 1, func() {
		sum := XMM()
		VMOVSD(in(y, 0), sum)
		for i, row := range rows {
			VFMADD231SD(in(row, 0), weights[i].AsX(), sum)
		}
		VMOVSD(sum, in(y, 0))
		ADDQ(U8(floatBytes), at)
	})
	end()
}
