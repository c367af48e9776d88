// Package precise is an oracle for tests: elementary functions and activations
// in arbitrary precision, written from their definitions. It shares no code with
// the enclosures that it checks.
package precise

import (
	"math/big"

	"github.com/ALTree/bigfloat"
)

// Prec is the precision of every result, in bits.
const Prec = 320

// F returns x exactly.
func F(x float64) *big.Float { return big.NewFloat(x).SetPrec(Prec) }

// Add returns a + b.
func Add(a, b *big.Float) *big.Float { return F(0).Add(a, b) }

// Sub returns a − b.
func Sub(a, b *big.Float) *big.Float { return F(0).Sub(a, b) }

// Mul returns a·b.
func Mul(a, b *big.Float) *big.Float { return F(0).Mul(a, b) }

// Quo returns a/b.
func Quo(a, b *big.Float) *big.Float { return F(0).Quo(a, b) }

// Neg returns −x.
func Neg(x *big.Float) *big.Float { return F(0).Neg(x) }

// Abs returns |x|.
func Abs(x *big.Float) *big.Float { return F(0).Abs(x) }

// Sqrt returns √x.
func Sqrt(x *big.Float) *big.Float { return F(0).Sqrt(x) }

// Within reports whether lo <= x <= hi.
func Within(x *big.Float, lo, hi float64) bool { return x.Cmp(F(lo)) >= 0 && x.Cmp(F(hi)) <= 0 }

// Exp returns eˣ, or 0 for x < −2000.
func Exp(x *big.Float) *big.Float {
	if x.Cmp(F(-2000)) < 0 {
		return F(0)
	}
	if x.Cmp(F(2000)) > 0 {
		return bigfloat.Exp(F(0).Set(x))
	}
	// The series for x/2ᵏ, squared k times, is far quicker. Each squaring costs one of the spare bits.
	const wide = Prec + 64
	halvings := max(x.MantExp(nil)+16, 0)
	r := new(big.Float).SetMantExp(x, -halvings)
	sum, term := F(1).SetPrec(wide), F(1).SetPrec(wide)
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > -wide; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, r), big.NewFloat(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum.SetPrec(Prec)
}

// Log returns ln x.
func Log(x *big.Float) *big.Float { return bigfloat.Log(F(0).Set(x)) }

// Sigmoid returns 1/(1+e⁻ˣ).
func Sigmoid(x *big.Float) *big.Float {
	e := Exp(Neg(Abs(x)))
	if x.Sign() < 0 {
		return Quo(e, Add(F(1), e))
	}
	return Quo(F(1), Add(F(1), e))
}

// Tanh returns tanh x, to an absolute error near 2^−Prec.
func Tanh(x *big.Float) *big.Float { return Sub(Mul(F(2), Sigmoid(Add(x, x))), F(1)) }

// series sums the terms from first on, where ratio(n) is term n over term n−1.
func series(first *big.Float, ratio func(n float64) *big.Float) *big.Float {
	sum, term := first, first
	for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-Prec; n++ {
		term = Mul(term, ratio(n))
		sum = Add(sum, term)
	}
	return sum
}

// Atan returns arctan x, by Euler's series after halving the angle.
func Atan(x *big.Float) *big.Float {
	y := Quo(x, Add(F(1), Sqrt(Add(F(1), Mul(x, x)))))
	first := Quo(y, Add(F(1), Mul(y, y)))
	q := Mul(first, y)
	return Mul(F(2), series(first, func(n float64) *big.Float { return Quo(Mul(q, F(2*n)), F(2*n+1)) }))
}

// Pi is π.
var Pi = Mul(F(4), Atan(F(1)))

// Erf returns erf x, to an absolute error below 2⁻²⁸⁰.
func Erf(x *big.Float) *big.Float {
	sqr := Mul(x, x)
	if sqr.Cmp(F(200)) > 0 {
		return F(float64(x.Sign()))
	}
	sum := series(x, func(n float64) *big.Float { return Quo(sqr, F(n+0.5)) })
	return Quo(Mul(Add(sum, sum), Exp(Neg(sqr))), Sqrt(Pi))
}

// Sin returns sin x for |x| < 2⁶⁰, to an absolute error below 2⁻²⁵⁰.
func Sin(x *big.Float) *big.Float {
	turn := Add(Pi, Pi)
	turns, _ := Quo(x, turn).Int(nil)
	r := Sub(x, Mul(turn, F(0).SetInt(turns)))
	return series(r, func(n float64) *big.Float { return Quo(Mul(r, r), F(-2*n*(2*n+1))) })
}

// Cos returns cos x, on the terms of [Sin].
func Cos(x *big.Float) *big.Float {
	half := Sin(Quo(x, F(2)))
	return Sub(F(1), Mul(F(2), Mul(half, half)))
}
