package onnx

import (
	"math"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// ball is a real number that lies within rad of mid. Its operations measure
// their rounding error instead of bounding it, so an exact result keeps radius
// 0. See "Constants" in docs/proofs/lowering.md.
type ball struct{ mid, rad float64 }

const (
	inflate   = 1 + 0x1p-50 // covers the few roundings in a radius
	underflow = 0x1p-1000   // covers what products lose near zero
)

func (a ball) isZero() bool { return a == ball{} }

func (a ball) finite() bool { return math.Abs(a.mid)+a.rad <= math.MaxFloat64 }

func (a ball) neg() ball { return ball{-a.mid, a.rad} }

func (a ball) add(b ball) ball {
	sum := a.mid + b.mid
	part := sum - a.mid
	lost := (a.mid - (sum - part)) + (b.mid - part) // Knuth's two-sum
	return ball{sum, float64((a.rad + b.rad + math.Abs(lost)) * inflate)}
}

func (a ball) mul(b ball) ball {
	if a.isZero() || b.isZero() {
		return ball{}
	}
	product := float64(a.mid * b.mid)
	rad := math.Abs(math.FMA(a.mid, b.mid, -product))
	if a.rad != 0 || b.rad != 0 || math.Abs(product) < 0x1p-900 {
		rad = float64((rad+math.Abs(a.mid)*b.rad+math.Abs(b.mid)*a.rad+a.rad*b.rad)*inflate) + underflow
	}
	return ball{product, rad}
}

func (a ball) div(b ball) ball {
	if b.interval().Contains(0) {
		refuse("it divides by a constant that is zero, or too near zero to tell")
	}
	if q := (ball{mid: a.mid / b.mid}); a.rad == 0 && q.mul(b) == a {
		return q
	}
	return ballOf(a.interval().Div(b.interval()))
}

func (a ball) sqrt() ball {
	if !(a.interval().Lo >= 0) {
		refuse("it takes the square root of %v", a.mid)
	}
	if root := (ball{mid: math.Sqrt(a.mid)}); a.rad == 0 && root.mul(root) == a {
		return root
	}
	return ballOf(interval.Sqrt(a.interval()))
}

func (a ball) log() ball {
	if !(a.interval().Lo > 0) {
		refuse("it takes the logarithm of %v", a.mid)
	}
	if a == (ball{mid: 1}) {
		return ball{}
	}
	return ballOf(interval.Log(a.interval()))
}

// max is within the larger radius of the larger midpoint.
func (a ball) max(b ball) ball { return ball{max(a.mid, b.mid), max(a.rad, b.rad)} }

func (a ball) interval() interval.I {
	if a.rad == 0 {
		return interval.Point(a.mid)
	}
	return interval.Ball(a.mid, a.rad)
}

func ballOf(span interval.I) ball {
	if span.Lo == span.Hi {
		return ball{mid: span.Lo}
	}
	mid := span.Mid()
	return ball{mid, interval.Up(max(span.Hi-mid, mid-span.Lo))}
}

func ballOfRat(r *big.Rat) ball {
	x, exact := r.Float64()
	if exact {
		return ball{mid: x}
	}
	return ball{x, math.Abs(x)*0x1p-52 + underflow}
}

// inexact marks a constant that lies within rad of the scalar's x. Two scalars
// with the same pointer are the same real number.
type inexact struct{ rad float64 }

func (*inexact) varies() bool { return false }

func (a ball) scalar() scalar {
	if !a.finite() {
		refuse("a constant overflows")
	}
	if a.rad == 0 {
		return number(a.mid)
	}
	return scalar{a.mid, &inexact{a.rad}}
}

// constantBall returns the value of an element that does not vary.
func constantBall(a scalar) ball {
	b := ball{mid: a.x}
	switch s := a.s.(type) {
	case nil:
	case *inexact:
		b.rad = s.rad
	default:
		refuse("it computes with the text %q; %s", a.label(), adviceNumeric)
	}
	if !b.finite() {
		refuse("it computes with the constant %v", a.x)
	}
	return b
}
