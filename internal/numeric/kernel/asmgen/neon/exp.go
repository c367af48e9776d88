package main

import (
	"fmt"
	"math"
	"slices"
)

// As in package kernel. The steps below are those of its exp.go, one for one.
const (
	expMin, expMax = -746, 710
	tanhMax        = 20
	ln2Hi          = 0x0.b17217f7p0
	ln2Lo          = math.Ln2 - ln2Hi
	rounder        = 0x1.8p52 + 2*bias
	bias           = 1023
	degree         = 13
)

// ways is how many vectors an elementwise kernel works on side by side, to hide latency.
const ways = 4

// A value is a register for each vector in flight, named by the first.
const (
	input vector = iota * ways
	reduced
	biased
	result
	other
	shared // one register, which holds a constant for them all
)

// A flight emits each step for all the vectors of a span.
type flight struct {
	span
	table general // points at the constants
}

// elementwise emits a kernel that sets dst to what body makes of input in result.
func elementwise(name string, body func(flight)) {
	begin(name, "dst []T", "x []T")
	dst, x, table := base("dst"), base("x"), clone("$constants<>(SB)")
	cover(length("x"), ways, func(s span) {
		s.load(x, input)
		body(flight{s, table})
		s.store(result, dst)
		s.pass(x, dst)
	})
	emit("RET")
}

var constants []uint64

func declareConstants() {
	code.WriteString("\n")
	for i, c := range constants {
		for lane := range 2 {
			fmt.Fprintf(&code, "DATA constants<>+%d(SB)/8, $%#016x\n", i*vectorBytes+8*lane, c)
		}
	}
	fmt.Fprintf(&code, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", len(constants)*vectorBytes)
}

func (f flight) loadBits(to vector, c uint64) vector {
	if !slices.Contains(constants, c) {
		constants = append(constants, c)
	}
	emit("FMOVQ %d(%v), %s", slices.Index(constants, c)*vectorBytes, f.table, to.scalar())
	return to
}

// constant returns a value that is c until the next call.
func (f flight) constant(c float64) vector { return f.loadBits(shared, math.Float64bits(c)) }

// apply emits op for each vector in flight.
func (f flight) apply(op func(to, a, b vector), to, a, b vector) {
	for v := range vector(f.vectors) {
		if b == shared {
			op(to+v, a+v, b)
		} else {
			op(to+v, a+v, b+v)
		}
	}
}

func (f flight) each(emit func(v vector)) {
	for v := range vector(f.vectors) {
		emit(v)
	}
}

func (f flight) fill(to vector, c float64) {
	f.each(func(v vector) { f.loadBits(to+v, math.Float64bits(c)) })
}

func subBits(to, a, b vector) { emit("VSUB %v, %v, %v", b, a, to) }

// power turns biased exponents into powers of two.
func (f flight) power(e vector) { f.each(func(v vector) { emit("VSHL $52, %[1]v, %[1]v", e+v) }) }

func inverseFactorial(n int) float64 {
	product := 1.0 // exact up to 18!
	for i := range n {
		product *= float64(i + 1)
	}
	return 1 / product
}

// reduce takes its argument in reduced, leaves p there, and fills biased.
func (f flight) reduce() {
	f.fill(biased, rounder)
	f.apply(mulAdd, biased, reduced, f.constant(math.Log2E))
	f.apply(sub.of, other, biased, f.constant(rounder))
	f.apply(mulSub, reduced, other, f.constant(ln2Hi))
	f.apply(mulSub, reduced, other, f.constant(ln2Lo))
	q, next := result, other
	f.fill(q, inverseFactorial(degree))
	for j := degree - 1; j >= 2; j-- {
		f.fill(next, inverseFactorial(j))
		f.apply(mulAdd, next, q, reduced)
		q, next = next, q
	}
	f.apply(mul.of, q, q, reduced)
	f.apply(mulAdd, reduced, q, reduced)
}

// expWithin needs reduced within [expMin, expMax], or NaN.
func (f flight) expWithin() {
	f.reduce()
	f.each(func(v vector) { emit("VUSHR $1, %v, %v", biased+v, other+v) })
	f.apply(subBits, biased, biased, other)
	f.power(other)
	f.power(biased)
	f.apply(add.of, result, reduced, f.constant(1))
	f.apply(mul.of, result, result, other)
	f.apply(mul.of, result, result, biased)
}

func exp(f flight) {
	f.apply(larger.of, reduced, input, f.constant(expMin))
	f.apply(smaller.of, reduced, reduced, f.constant(expMax))
	f.expWithin()
}

func tanh(f flight) {
	f.each(func(v vector) { abs.ofOne(reduced+v, input+v) })
	f.apply(smaller.of, reduced, reduced, f.constant(tanhMax))
	f.apply(add.of, reduced, reduced, reduced)
	f.reduce()
	f.apply(subBits, biased, biased, f.loadBits(shared, bias))
	f.power(biased)
	f.apply(sub.of, result, biased, f.constant(1))
	f.apply(mulAdd, result, biased, reduced)
	f.apply(add.of, other, result, f.constant(2))
	f.apply(div.of, result, result, other)
	f.apply(copyWhere, result, input, f.loadBits(shared, 1<<63))
}

// copyWhere copies the bits of a that are set in mask.
func copyWhere(to, a, mask vector) { emit("VBIT %s, %s, %s", mask.bits(), a.bits(), to.bits()) }

func sigmoid(f flight) {
	f.each(func(v vector) {
		abs.ofOne(reduced+v, input+v)
		negate.ofOne(reduced+v, reduced+v)
		negative.ofOne(input+v, input+v)
	})
	f.apply(larger.of, reduced, reduced, f.constant(expMin))
	f.expWithin()
	f.fill(biased, 1)
	f.apply(add.of, other, result, biased)
	f.apply(copyWhere, biased, result, input)
	f.apply(div.of, result, biased, other)
}
