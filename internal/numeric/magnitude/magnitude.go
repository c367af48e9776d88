// Package magnitude is arithmetic on non-negative numbers of any size, such as
// 10^400000. A number stays exact while it is short enough to print, and is
// enclosed between two outward-rounded ends from then on.
package magnitude

import "math/big"

// Sizes up to which numbers are exact.
const (
	integerBits  = 3322 // a thousand digits
	fractionBits = 512
)

// Number is an immutable non-negative real. The zero value is 0. Callers keep
// binary exponents within ±2^62.
type Number struct {
	exact  *big.Rat // nil if only the ends are known, or for 0
	lo, hi wide
}

// One is 1.
var One = Int(1)

// Pi is π, and RootHalfPi is √(π/2).
var (
	Pi         = fromDigits("3.14159265358979323846264338327950", "3.14159265358979323846264338327951")
	RootHalfPi = fromDigits("1.25331413731550025120788264240552", "1.25331413731550025120788264240553")
)

func fromDigits(lo, hi string) Number {
	a, _ := new(big.Rat).SetString(lo)
	b, _ := new(big.Rat).SetString(hi)
	return Between(Rat(a), Rat(b))
}

// Int returns k, which must not be negative.
func Int(k int) Number { return BigInt(big.NewInt(int64(k))) }

// BigInt returns k, which must not be negative.
func BigInt(k *big.Int) Number { return Rat(new(big.Rat).SetInt(k)) }

// Float returns x, which must be finite and not negative.
func Float(x float64) Number { return Rat(new(big.Rat).SetFloat64(x)) }

// Rat returns r, which must not be negative or change later.
func Rat(r *big.Rat) Number {
	if r.Sign() == 0 {
		return Number{}
	}
	n := Number{lo: wideOfRat(r, false), hi: wideOfRat(r, true)}
	if size := r.Num().BitLen(); r.IsInt() && size <= integerBits || size+r.Denom().BitLen() <= fractionBits {
		n.exact = r
	}
	return n
}

// Between returns a number of which only lo <= x <= hi is known.
func Between(lo, hi Number) Number { return Number{lo: lo.lo, hi: hi.hi} }

// Loose forgets the exact value of a, which makes long computations much faster.
func (a Number) Loose() Number { return Between(a, a) }

// IsZero reports whether a is certainly 0.
func (a Number) IsZero() bool { return a.hi.m == 0 }

// Less reports whether a < b for certain.
func (a Number) Less(b Number) bool {
	if a.exact != nil && b.exact != nil {
		return a.exact.Cmp(b.exact) < 0
	}
	return a.hi.cmp(b.lo) < 0
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	switch {
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	case a.exact != nil && b.exact != nil:
		return Rat(new(big.Rat).Add(a.exact, b.exact))
	}
	return Number{lo: a.lo.add(b.lo, false), hi: a.hi.add(b.hi, true)}
}

// Sub returns a − b, for a >= b.
func (a Number) Sub(b Number) Number {
	switch {
	case b.IsZero():
		return a
	case a.exact != nil && b.exact != nil:
		return Rat(new(big.Rat).Sub(a.exact, b.exact))
	}
	return Number{lo: a.lo.sub(b.hi, false), hi: a.hi.sub(b.lo, true)}
}

// Mul returns a·b.
func (a Number) Mul(b Number) Number {
	if a.exact != nil && b.exact != nil {
		return Rat(new(big.Rat).Mul(a.exact, b.exact))
	}
	return Number{lo: a.lo.mul(b.lo, false), hi: a.hi.mul(b.hi, true)}
}

// Div returns a/b, for b certainly positive.
func (a Number) Div(b Number) Number {
	if a.exact != nil && b.exact != nil {
		return Rat(new(big.Rat).Quo(a.exact, b.exact))
	}
	return Number{lo: a.lo.div(b.hi, false), hi: a.hi.div(b.lo, true)}
}

// Scale returns a·top/bottom, for top >= 0 and bottom > 0. It does not allocate unless a is exact.
func (a Number) Scale(top, bottom int) Number {
	if a.exact != nil {
		return Rat(new(big.Rat).Mul(a.exact, big.NewRat(int64(top), int64(bottom))))
	}
	p, q := wideOfWord(uint64(top)), wideOfWord(uint64(bottom))
	return Number{lo: a.lo.mul(p, false).div(q, false), hi: a.hi.mul(p, true).div(q, true)}
}

// Pow returns a^k for k >= 0, with 0^0 = 1.
func (a Number) Pow(k int) Number {
	if k == 0 {
		return One
	}
	if r := a.exact; r != nil && r.Num().BitLen()+r.Denom().BitLen()-2 <= integerBits/k {
		e := big.NewInt(int64(k))
		return Rat(new(big.Rat).SetFrac(new(big.Int).Exp(r.Num(), e, nil), new(big.Int).Exp(r.Denom(), e, nil)))
	}
	return Number{lo: a.lo.pow(int64(k), false), hi: a.hi.pow(int64(k), true)}
}

// Product multiplies its arguments.
func Product(first Number, rest ...Number) Number {
	for _, x := range rest {
		first = first.Mul(x)
	}
	return first
}

// Min returns the smaller of a and b.
func Min(a, b Number) Number { return pick(a, b, -1) }

// Max returns the larger of a and b.
func Max(a, b Number) Number { return pick(a, b, +1) }

func pick(a, b Number, side int) Number {
	switch {
	case side < 0 && b.Less(a), side > 0 && a.Less(b):
		return b
	case a.Less(b), b.Less(a), a.exact != nil && b.exact != nil:
		return a
	}
	out := a.Loose()
	if b.lo.cmp(a.lo) == side {
		out.lo = b.lo
	}
	if b.hi.cmp(a.hi) == side {
		out.hi = b.hi
	}
	return out
}

// Exp returns e^a, for a below 2^40.
func (a Number) Exp() Number {
	if a.IsZero() {
		return One
	}
	// Halve until x <= 1/2, where the series' remainder is at most its last term.
	halvings := int(max(a.hi.e+65, 0))
	x := a.Loose().Div(Int(1 << halvings))
	sum, term := One, One
	for k := 1; k <= 20; k++ {
		term = term.Mul(x).Scale(1, k)
		sum = sum.Add(term)
	}
	return Between(sum, sum.Add(term)).Pow(1 << halvings)
}

// Largest searches from 2^lo to 2^hi for the point where holds stops being
// true. It returns a number at which holds was seen to be true, or 0.
func Largest(lo, hi int64, holds func(Number) bool) Number {
	var best Number
	try := func(w wide) bool {
		x := Number{lo: w, hi: w}
		if !holds(x) {
			return false
		}
		best = x
		return true
	}
	for lo <= hi {
		if e := lo + (hi-lo)/2; try(wide{topBit, e - 63}) {
			lo = e + 1
		} else {
			hi = e - 1
		}
	}
	for bit := uint64(topBit >> 1); bit >= 1<<10 && !best.IsZero(); bit >>= 1 {
		try(wide{best.lo.m | bit, best.lo.e})
	}
	return best
}
