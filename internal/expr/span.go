package expr

import (
	"math"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A span holds all values of a subformula over the domain. Unlike an interval it knows
// which ends are never reached, and widens only when a result is inexact: that
// is what proves exp(x) and 1 + tanh(x) positive. The zero span is {0}.
type span struct{ lo, hi end }

type end struct {
	at   float64
	open bool // the value is never reached; so for every infinite end
}

var (
	wholeLine = between(math.Inf(-1), math.Inf(1))
	positives = between(0, math.Inf(1))
)

func between(lo, hi float64) span { return span{end{lo, true}, end{hi, true}} }

func closed(i interval.I) span {
	return span{end{i.Lo, math.IsInf(i.Lo, 0)}, end{i.Hi, math.IsInf(i.Hi, 0)}}
}

func (s span) interval() interval.I { return interval.I{Lo: s.lo.at, Hi: s.hi.at} }

func (s span) positive() bool { return s.lo.at > 0 || s.lo.at == 0 && s.lo.open }
func (s span) negative() bool { return s.negate().positive() }

func (s span) signed() bool { return s.positive() || s.negative() }

func (e end) negate() end   { return end{-e.at, e.open} }
func (s span) negate() span { return span{s.hi.negate(), s.lo.negate()} }

// below returns the lower end for values of at least r.
func below(r *big.Rat, open bool) end {
	f, exact := r.Float64()
	if !exact && (math.IsInf(f, 1) || !math.IsInf(f, -1) && new(big.Rat).SetFloat64(f).Cmp(r) > 0) {
		f = math.Nextafter(f, math.Inf(-1))
	}
	return end{f, open || !exact}
}

func ratSpan(r *big.Rat) span {
	return span{below(r, false), below(new(big.Rat).Neg(r), false).negate()}
}

func (e end) infinite() bool { return math.IsInf(e.at, 0) }
func (e end) rat() *big.Rat  { return new(big.Rat).SetFloat64(e.at) }

func (s span) add(t span) span {
	return span{lowSum(s.lo, t.lo), lowSum(s.hi.negate(), t.hi.negate()).negate()}
}

func lowSum(a, b end) end {
	if a.infinite() || b.infinite() {
		return wholeLine.lo
	}
	return below(new(big.Rat).Add(a.rat(), b.rat()), a.open || b.open)
}

func (s span) mul(t span) span { return span{lowProduct(s, t), lowProduct(s.negate(), t).negate()} }

// lowProduct takes the least corner. A product reaches it away from the
// corners only along an edge on which one factor is 0.
func lowProduct(s, t span) end {
	low := wholeLine.hi
	for _, a := range []end{s.lo, s.hi} {
		for _, b := range []end{t.lo, t.hi} {
			if c := corner(a, b); c.at < low.at || c.at == low.at && !c.open {
				low = c
			}
		}
	}
	return low
}

func corner(a, b end) end {
	switch {
	case a.at == 0 || b.at == 0:
		return end{0, (a.at != 0 || a.open) && (b.at != 0 || b.open)}
	case a.infinite() || b.infinite():
		return end{a.at * b.at, true}
	}
	return below(new(big.Rat).Mul(a.rat(), b.rat()), a.open || b.open)
}

func (s span) pow(k int) span {
	if k == 1 {
		return s
	}
	if k%2 == 1 {
		return s.pow(k - 1).mul(s)
	}
	half := s.pow(k / 2)
	return half.mul(half).meet(span{end{0, false}, wholeLine.hi})
}

func (s span) meet(t span) span {
	if t.lo.at > s.lo.at || t.lo.at == s.lo.at && t.lo.open {
		s.lo = t.lo
	}
	if t.hi.at < s.hi.at || t.hi.at == s.hi.at && t.hi.open {
		s.hi = t.hi
	}
	return s
}
