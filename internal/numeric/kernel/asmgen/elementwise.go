package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const signBit = 1 << 63

// ways is how many vectors an elementwise kernel works on side by side, to hide
// latency. Its body may keep four values alive at once.
const ways = 4

// A value has one operand for each of the vectors in flight. A constant has a
// single operand in memory, which serves them all.
type value []Op

func (v value) at(i int) Op { return v[i%len(v)] }

// elementwise emits a kernel that sets dst to body(x). Each call of load reads x again.
func elementwise(name string, body func(load func() value) value) {
	begin(name, "func(dst, x []float64)")
	dst, x, left := base("dst"), base("x"), length("x")
	for _, n := range []int{ways, 1} {
		countDown(left, n*lanes(), func() {
			result := body(func() value {
				return each(n, func(i int, to Op) { VMOVUPD(Mem{Base: x, Disp: i * isa.vectorBytes}, to) })
			})
			for i, v := range result {
				VMOVUPD(v, Mem{Base: dst, Disp: i * isa.vectorBytes})
			}
			ADDQ(U32(n*isa.vectorBytes), x)
			ADDQ(U32(n*isa.vectorBytes), dst)
		})
	}
	TESTQ(left, left)
	unless(JE, func() {
		tail := maskFor(left).held()
		result := body(func() value {
			return each(1, func(_ int, to Op) { tail.load(Mem{Base: x}, to) })
		})
		tail.store(result[0], Mem{Base: dst})
	})
	end()
}

// each makes a value of n new registers, filled by emit.
func each(n int, emit func(i int, to Op)) value {
	v := make(value, n)
	for i := range v {
		v[i] = vector()
		emit(i, v[i])
	}
	return v
}

// apply returns a op b. Only b may be a constant.
func apply(op func(...Op), a, b value) value {
	return each(len(a), func(i int, to Op) { op(b.at(i), a[i], to) })
}

// fused updates v by a fused multiply-add. Only b may be a constant.
func (v value) fused(op func(...Op), a, b value) {
	for i := range v {
		op(b.at(i), a[i], v[i])
	}
}

// spread copies the constant c into as many registers as like has.
func spread(c, like value) value {
	return each(len(like), func(_ int, to Op) { VMOVUPD(c[0], to) })
}

func float(x float64) value  { return integer(math.Float64bits(x)) }
func integer(x uint64) value { return value{bits(x)} }

var constants = map[uint64]Mem{}

// bits returns a vector in memory that has x in every 64 bits.
func bits(x uint64) Mem {
	if _, ok := constants[x]; !ok {
		constants[x] = GLOBL(fmt.Sprintf("c%016x", x), RODATA|NOPTR)
		for i := range isa.vectorBytes / 8 {
			DATA(8*i, U64(x))
		}
	}
	return constants[x]
}
