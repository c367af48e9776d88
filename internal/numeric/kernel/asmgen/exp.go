package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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

// limit applies VMINPD or VMAXPD, with x in the place from which a NaN passes through.
func limit(op func(...Op), x value, bound float64) value {
	return apply(op, spread(float(bound), x), x)
}

func inverseFactorial(n int) value {
	product := 1.0 // exact up to 18!
	for i := range n {
		product *= float64(i + 1)
	}
	return float(1 / product)
}

// reduce overwrites r.
func reduce(r value) (p, biased value) {
	biased = spread(float(rounder), r)
	biased.fused(VFMADD231PD, r, float(math.Log2E))
	k := apply(VSUBPD, biased, float(rounder))
	r.fused(VFNMADD231PD, k, float(ln2Hi))
	r.fused(VFNMADD231PD, k, float(ln2Lo))
	q := spread(inverseFactorial(degree), r)
	for j := degree - 1; j >= 2; j-- {
		q.fused(VFMADD213PD, r, inverseFactorial(j))
	}
	p = apply(VMULPD, q, r)
	p.fused(VFMADD213PD, r, r)
	return p, biased
}

func power(e value) value { return apply(VPSLLQ, e, value{U8(52)}) }

// expWithin needs x within [expMin, expMax], or NaN.
func expWithin(x value) value {
	p, biased := reduce(x)
	half := apply(VPSRLQ, biased, value{U8(1)})
	rest := apply(VPSUBQ, biased, half)
	e := apply(VMULPD, apply(VADDPD, p, float(1)), power(half))
	return apply(VMULPD, e, power(rest))
}

func exp(load func() value) value {
	return expWithin(limit(VMINPD, limit(VMAXPD, load(), expMin), expMax))
}

func tanh(load func() value) value {
	size := limit(VMINPD, apply(VANDPD, load(), integer(signBit-1)), tanhMax)
	m, biased := reduce(apply(VADDPD, size, size))
	s := power(apply(VPSUBQ, biased, integer(bias)))
	m.fused(VFMADD213PD, s, apply(VSUBPD, s, float(1)))
	t := apply(VDIVPD, m, apply(VADDPD, m, float(2)))
	return apply(VORPD, t, apply(VANDPD, load(), integer(signBit)))
}

func sigmoid(load func() value) value {
	e := expWithin(limit(VMAXPD, apply(VORPD, load(), integer(signBit)), expMin))
	x, one := load(), spread(float(1), e)
	for i := range x {
		selectBySign(x[i], e[i], one[i])
	}
	return apply(VDIVPD, x, apply(VADDPD, e, one))
}
