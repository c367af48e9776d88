// Package interval is interval arithmetic with outward rounding.
//
// Every result contains the true value for every choice of real arguments in
// the operands. A result that is undefined for some of them is the whole line,
// never NaN. Rounding never carries an end across zero, so weak signs are kept.
// The error bounds are derived in docs/proofs/activations.md.
package interval

import "math"

// I is the set of reals from Lo to Hi. An infinite end means "unbounded".
type I struct{ Lo, Hi float64 }

// Pi contains π.
var Pi = I{math.Pi, Up(math.Pi)}

// Whole returns the real line.
func Whole() I { return I{math.Inf(-1), math.Inf(1)} }

// Point returns [x, x], or the whole line if x is not finite.
func Point(x float64) I {
	if math.Abs(x) <= math.MaxFloat64 {
		return I{x, x}
	}
	return Whole()
}

// Within returns [−r, r].
func Within(r float64) I { return I{-r, r} }

// Rounded contains every real that rounds to x, such as a constant's value.
func Rounded(x float64) I { return I{Down(x), Up(x)} }

// Ball contains mid ± rad, for rad >= 0. It is the whole line unless both are finite.
func Ball(mid, rad float64) I {
	switch {
	case rad == 0:
		return Point(mid)
	case math.Abs(mid) <= math.MaxFloat64 && rad > 0:
		return I{addDown(mid, -rad), addUp(mid, rad)}
	}
	return Whole()
}

// Add contains a + b.
func (a I) Add(b I) I { return I{addDown(a.Lo, b.Lo), addUp(a.Hi, b.Hi)} }

// Sub contains a − b.
func (a I) Sub(b I) I { return I{addDown(a.Lo, -b.Hi), addUp(a.Hi, -b.Lo)} }

// Shift contains a + c.
func (a I) Shift(c float64) I { return a.Add(Point(c)) }

// Neg is −a.
func (a I) Neg() I { return I{-a.Hi, -a.Lo} }

// Mul contains a·b.
func (a I) Mul(b I) I {
	if a.Empty() || b.Empty() {
		return Whole()
	}
	if a.Hi <= 0 {
		a, b = a.Neg(), b.Neg()
	}
	switch {
	case a.Lo >= 0 && b.Lo >= 0:
		return I{mulDown(a.Lo, b.Lo), mulUp(a.Hi, b.Hi)}
	case a.Lo >= 0 && b.Hi <= 0:
		return I{mulDown(a.Hi, b.Lo), mulUp(a.Lo, b.Hi)}
	case a.Lo >= 0:
		return I{mulDown(a.Hi, b.Lo), mulUp(a.Hi, b.Hi)}
	case b.Lo >= 0:
		return I{mulDown(a.Lo, b.Hi), mulUp(a.Hi, b.Hi)}
	case b.Hi <= 0:
		return I{mulDown(a.Hi, b.Lo), mulUp(a.Lo, b.Lo)}
	}
	return I{Down(min(a.Lo*b.Hi, a.Hi*b.Lo)), Up(max(a.Lo*b.Lo, a.Hi*b.Hi))}
}

// Scale contains c·a.
func (a I) Scale(c float64) I { return Point(c).Mul(a) }

// Div contains a/b. It is the whole line if b contains 0.
func (a I) Div(b I) I {
	if b.Hi < 0 {
		a, b = a.Neg(), b.Neg()
	}
	switch {
	case a.Empty() || b.Empty() || b.Lo <= 0:
		return Whole()
	case a.Lo >= 0:
		return I{divDown(a.Lo, b.Hi), divUp(a.Hi, b.Lo)}
	case a.Hi <= 0:
		return I{divDown(a.Lo, b.Lo), divUp(a.Hi, b.Hi)}
	}
	return I{divDown(a.Lo, b.Lo), divUp(a.Hi, b.Lo)}
}

// Inv contains 1/a.
func (a I) Inv() I { return I{1, 1}.Div(a) }

// Abs is |a|.
func (a I) Abs() I { return I{a.Mig(), a.Mag()} }

// Sqr contains a², and is never negative.
func (a I) Sqr() I {
	lo, hi := a.Mig(), a.Mag()
	return I{mulDown(lo, lo), mulUp(hi, hi)}
}

// Pow contains aⁿ, with a⁰ = 1.
func (a I) Pow(n int) I {
	if n < 0 {
		return a.pow(uint(-n)).Inv()
	}
	return a.pow(uint(n))
}

func (a I) pow(n uint) I {
	switch {
	case n == 0:
		return I{1, 1}
	case n == 1:
		return a
	case n%2 == 0:
		return a.pow(n / 2).Sqr()
	case a.Lo < 0 && a.Hi > 0:
		return I{a.Lo, 0}.pow(n).Hull(I{0, a.Hi}.pow(n))
	}
	return a.pow(n - 1).Mul(a)
}

// Hull is the smallest interval that contains a and b.
func (a I) Hull(b I) I { return I{min(a.Lo, b.Lo), max(a.Hi, b.Hi)} }

// Meet is the intersection of a and b. It is [I.Empty] if they are disjoint,
// which two enclosures of one value never are.
func (a I) Meet(b I) I {
	if b.Lo > a.Lo {
		a.Lo = b.Lo
	}
	if b.Hi < a.Hi {
		a.Hi = b.Hi
	}
	return a
}

// Empty reports whether the ends are out of order or NaN. Such a value is not
// a valid operand.
func (a I) Empty() bool { return !(a.Lo <= a.Hi) }

// Contains reports whether x lies in a.
func (a I) Contains(x float64) bool { return a.Lo <= x && x <= a.Hi }

// Sign returns +1 or −1 if all of a has that sign, and otherwise 0.
func (a I) Sign() int {
	switch {
	case a.Lo > 0:
		return 1
	case a.Hi < 0:
		return -1
	}
	return 0
}

// Mid returns a finite float of a: near its middle if a is bounded, and
// otherwise nearest to zero.
func (a I) Mid() float64 {
	m := a.Lo/2 + a.Hi/2
	if !(math.Abs(m) <= math.MaxFloat64) {
		m = 0
	}
	return min(max(m, a.Lo), a.Hi)
}

// Rad returns r such that a lies within a.Mid() ± r.
func (a I) Rad() float64 {
	m := a.Mid()
	return max(addUp(m, -a.Lo), addUp(a.Hi, -m))
}

// Width returns Hi − Lo, rounded up.
func (a I) Width() float64 { return addUp(a.Hi, -a.Lo) }

// Mag returns the largest absolute value in a.
func (a I) Mag() float64 { return max(-a.Lo, a.Hi) }

// Mig returns the smallest absolute value in a.
func (a I) Mig() float64 {
	switch {
	case a.Lo > 0:
		return a.Lo
	case a.Hi < 0:
		return -a.Hi
	}
	return 0
}
