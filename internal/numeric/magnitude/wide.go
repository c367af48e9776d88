package magnitude

import (
	"cmp"
	"math/big"
	"math/bits"
)

// A wide is the non-negative number m·2^e, with m = 0 or its top bit set.
// big.Float would serve but for its 32-bit exponent, which 2^(s(s−1)/2)
// outgrows at s = 65537, and its cost in the quadratic sums.
//
// Each operation rounds once, upward if up is set and downward otherwise.
type wide struct {
	m uint64
	e int64
}

const topBit = 1 << 63

var wideOne = wide{topBit, -63}

// rounded returns m·2^e, plus one in the last place if bump is set.
func rounded(m uint64, e int64, bump bool) wide {
	if bump {
		if m++; m == 0 {
			return wide{topBit, e + 1}
		}
	}
	return wide{m, e}
}

func wideOfWord(x uint64) wide {
	zeros := bits.LeadingZeros64(x)
	return wide{x << zeros, -int64(zeros)}
}

func wideOfInt(x *big.Int, up bool) wide {
	extra := x.BitLen() - 64
	if extra <= 0 {
		return wideOfWord(x.Uint64())
	}
	m := new(big.Int).Rsh(x, uint(extra)).Uint64()
	return rounded(m, int64(extra), up && x.TrailingZeroBits() < uint(extra))
}

func wideOfRat(r *big.Rat, up bool) wide {
	if r.IsInt() {
		return wideOfInt(r.Num(), up)
	}
	return wideOfInt(r.Num(), up).div(wideOfInt(r.Denom(), !up), up)
}

// rat is exact, so the exponent must be moderate.
func (a wide) rat() *big.Rat {
	m := new(big.Float).SetUint64(a.m)
	r, _ := m.SetMantExp(m, int(a.e)).Rat(nil)
	return r
}

func (a wide) cmp(b wide) int {
	if a.m == 0 || b.m == 0 || a.e == b.e {
		return cmp.Compare(a.m, b.m)
	}
	return cmp.Compare(a.e, b.e)
}

func (a wide) mul(b wide, up bool) wide {
	if a.m == 0 || b.m == 0 {
		return wide{}
	}
	hi, lo := bits.Mul64(a.m, b.m)
	if hi < topBit {
		return rounded(hi<<1|lo>>63, a.e+b.e+63, up && lo<<1 != 0)
	}
	return rounded(hi, a.e+b.e+64, up && lo != 0)
}

// div needs b > 0.
func (a wide) div(b wide, up bool) wide {
	if a.m == 0 {
		return wide{}
	}
	hi, lo, e := a.m, uint64(0), a.e-b.e-64
	if a.m >= b.m {
		hi, lo, e = a.m>>1, a.m<<63, e+1
	}
	q, rest := bits.Div64(hi, lo, b.m)
	return rounded(q, e, up && rest != 0)
}

// aligned returns a in units of 2^e for e >= a.e, and whether bits were lost.
func (a wide) aligned(e int64) (m uint64, lost bool) {
	shift := uint64(e - a.e)
	m = a.m >> shift
	return m, m<<shift != a.m
}

func (a wide) add(b wide, up bool) wide {
	if a.cmp(b) < 0 {
		a, b = b, a
	}
	if b.m == 0 {
		return a
	}
	m, lost := b.aligned(a.e)
	sum, carry := bits.Add64(a.m, m, 0)
	if carry == 0 {
		return rounded(sum, a.e, up && lost)
	}
	return rounded(topBit|sum>>1, a.e+1, up && (lost || sum&1 != 0))
}

// sub returns a − b, or 0 if that is negative.
func (a wide) sub(b wide, up bool) wide {
	if b.m == 0 {
		return a
	}
	if a.cmp(b) <= 0 {
		return wide{}
	}
	m, lost := b.aligned(a.e)
	if lost && !up {
		m++
	}
	zeros := bits.LeadingZeros64(a.m - m)
	return wide{(a.m - m) << zeros, a.e - int64(zeros)}
}

func (a wide) pow(k int64, up bool) wide {
	result := wideOne
	for ; k > 0; k /= 2 {
		if k%2 == 1 {
			result = result.mul(a, up)
		}
		if k > 1 {
			a = a.mul(a, up)
		}
	}
	return result
}
