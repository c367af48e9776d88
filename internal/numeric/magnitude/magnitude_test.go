package magnitude

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ALTree/bigfloat"
)

func checkEnclosure(t *testing.T, what string, got Number, want *big.Rat, tolerance float64) {
	t.Helper()
	width, _ := new(big.Rat).Sub(got.hi.rat(), got.lo.rat()).Float64()
	size, _ := want.Float64()
	if got.lo.rat().Cmp(want) > 0 || got.hi.rat().Cmp(want) < 0 || width > tolerance*size {
		t.Fatalf("%s = %s, enclosed by [%s, %s]", what, want.FloatString(25), got.Lower(), got.Upper())
	}
	lower, _ := new(big.Rat).SetString(got.Lower())
	upper, _ := new(big.Rat).SetString(got.Upper())
	if lower.Cmp(want) > 0 || upper.Cmp(want) < 0 {
		t.Fatalf("%s = %s, written between %s and %s", what, want.FloatString(25), got.Lower(), got.Upper())
	}
}

func TestArithmeticAgainstFractions(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	random := func() (Number, *big.Rat) {
		w := wide{[]uint64{rng.Uint64() | topBit, topBit, math.MaxUint64}[rng.IntN(3)], rng.Int64N(100) - 100}
		return Number{lo: w, hi: w}, w.rat()
	}
	for range 3000 {
		a, x := random()
		b, y := random()
		if a.Less(b) {
			a, b, x, y = b, a, y, x
		}
		checkEnclosure(t, "sum", a.Add(b), new(big.Rat).Add(x, y), 3e-19)
		checkEnclosure(t, "difference", a.Sub(b), new(big.Rat).Sub(x, y), 2)
		checkEnclosure(t, "product", a.Mul(b), new(big.Rat).Mul(x, y), 3e-19)
		checkEnclosure(t, "quotient", b.Div(a), new(big.Rat).Quo(y, x), 3e-19)
		checkEnclosure(t, "cube", a.Pow(3), new(big.Rat).Mul(x, new(big.Rat).Mul(x, x)), 1e-18)
		checkEnclosure(t, "fraction", Rat(new(big.Rat).Quo(x, y)).Loose(), new(big.Rat).Quo(x, y), 1e-18)
		checkEnclosure(t, "least", Min(Between(b, a), a), y, math.Inf(1))
	}
}

func TestExpAndConstants(t *testing.T) {
	for _, x := range []float64{1e-30, 0.3, 0.5, 1, 40.5, 600} {
		want, _ := bigfloat.Exp(big.NewFloat(x).SetPrec(300)).Rat(nil)
		checkEnclosure(t, "exp", Float(x).Exp(), want, 1e-14)
	}
	pi, _ := new(big.Rat).SetString("3.141592653589793238462643383279502884197")
	checkEnclosure(t, "2·√(π/2)²", RootHalfPi.Pow(2).Mul(Int(2)), pi, 1e-18)
	checkEnclosure(t, "π", Pi, pi, 1e-18)
}

func TestText(t *testing.T) {
	third := One.Div(Int(3))
	for _, c := range [][2]string{
		{third.Upper(), "0.333333333333334"}, {third.Lower(), "0.333333333333333"},
		{Int(18).Div(Int(100)).Upper(), "0.18"}, {Int(2).Pow(70).Upper(), "1180591620717411303424"},
		{Number{}.Pow(0).Upper(), "1"}, {Number{}.Mul(Pi).Upper(), "0"}, {One.Pow(1e9).Upper(), "1"},
		{Shorten(Int(2).Pow(1e6).Upper(), 6, true), "9.90066e+301029"},
		{Shorten(One.Div(Int(2).Pow(1e6)).Lower(), 4, false), "1.01e-301030"},
		{Shorten("0.00099999", 3, true), "0.001"}, {Shorten("123456789", 3, true), "1.24e+08"},
		{Shorten("1.234e+09", 2, false), "1.2e+09"}, {Shorten("inf", 3, true), "inf"}, {Shorten("0", 3, true), "0"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	if l := Int(10).Pow(400000).Log10(); !l.Contains(400000) || l.Width() > 1e-8 {
		t.Errorf("log10 of 10^400000 is %v", l)
	}
}

func TestLargest(t *testing.T) {
	root := Largest(-1e15, 100, func(x Number) bool { return x.Pow(2).Less(Int(2)) })
	if got := root.Lower(); got != "1.41421356237309" {
		t.Errorf("√2 = %s", got)
	}
}
