package phrase

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestOutwardKnownAnswers(t *testing.T) {
	for x, want := range map[float64][2]string{
		0: {"0", "0"}, 0.125: {"0.1250", "0.1250"}, 0.1: {"0.1000", "0.1001"}, 0.3: {"0.2999", "0.3000"},
		9.9999: {"9.999", "10.00"}, -1.23456: {"-1.235", "-1.234"}, 123456: {"123400", "123500"},
		1.5e-7: {"1.499e-07", "1.500e-07"}, math.MaxFloat64: {"1.797e+308", "1.798e+308"}, math.Inf(1): {"inf", "inf"},
	} {
		if got := [2]string{Down(x), Up(x)}; got != want {
			t.Errorf("%g prints as %v, want %v", x, got, want)
		}
	}
}

func TestOutwardEnclosesTightly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x := math.Ldexp(rng.Float64(), rng.IntN(2000)-1000)
		if rng.IntN(2) == 0 {
			x = float64(1+rng.IntN(99999)) / 1000 // next to a decimal that can be shown
		}
		exact := new(big.Rat).SetFloat64(x)
		lo, _ := new(big.Rat).SetString(Down(x))
		hi, _ := new(big.Rat).SetString(Up(x))
		if lo.Cmp(exact) > 0 || hi.Cmp(exact) < 0 || new(big.Rat).Quo(hi, lo).Cmp(big.NewRat(1001, 1000)) > 0 {
			t.Fatalf("%v prints as %s to %s", x, Down(x), Up(x))
		}
	}
}

func TestPercentRoundsOutward(t *testing.T) {
	if lo, hi := Percent(9999, 10000), PercentUp(1, 10000); lo != "99.9%" || hi != "0.1%" {
		t.Errorf("got %s and %s", lo, hi)
	}
}

func TestSizesOfMovesNeedNoExponent(t *testing.T) {
	for x, want := range map[float64]string{0.01234: "0.0123", 3: "3", 99.97: "100", 999.7: "1000", 14118.6: "14119", 2.5e12: "2.5e+12"} {
		if got := size(x); got != want {
			t.Errorf("%g prints as %s, want %s", x, got, want)
		}
	}
}
