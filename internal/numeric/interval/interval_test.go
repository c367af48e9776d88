package interval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

var (
	inf     = math.Inf(1)
	special = []float64{0, 5e-324, 0x1p-1022, 1e-200, 0.1, 1, 3, 1e200, math.MaxFloat64, inf}
)

func randomFloat(r *rand.Rand) float64 {
	if r.IntN(3) == 0 {
		return math.Copysign(special[r.IntN(len(special))], r.NormFloat64())
	}
	return math.Ldexp(r.NormFloat64(), r.IntN(8))
}

// randomOperand returns an interval and one of its members, often an end.
func randomOperand(r *rand.Rand) (I, float64) {
	for {
		a, b := randomFloat(r), randomFloat(r)
		in := I{min(a, b), max(a, b)}
		if x := []float64{a, b, randomFloat(r)}[r.IntN(3)]; in.Contains(x) && !math.IsInf(x, 0) {
			return in, x
		}
	}
}

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func holds(a I, x *big.Rat) bool {
	return a.Lo < inf && a.Hi > -inf &&
		(a.Lo == -inf || rat(a.Lo).Cmp(x) <= 0) && (a.Hi == inf || rat(a.Hi).Cmp(x) >= 0)
}

func TestArithmeticContainsExactResults(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		a, fx := randomOperand(r)
		b, fy := randomOperand(r)
		x, y := rat(fx), rat(fy)
		check := func(op string, got I, want *big.Rat) {
			if !holds(got, want) {
				t.Fatalf("%s of %v and %v = %v misses the value at %v, %v", op, a, b, got, fx, fy)
			}
		}
		sqr := new(big.Rat).Mul(x, x)
		check("Add", a.Add(b), new(big.Rat).Add(x, y))
		check("Sub", a.Sub(b), new(big.Rat).Sub(x, y))
		check("Mul", a.Mul(b), new(big.Rat).Mul(x, y))
		check("Scale", a.Scale(fy), new(big.Rat).Mul(x, y))
		check("Abs", a.Abs(), new(big.Rat).Abs(x))
		check("Sqr", a.Sqr(), sqr)
		check("Pow 3", a.Pow(3), new(big.Rat).Mul(sqr, x))
		check("Ball", Ball(a.Mid(), a.Rad()), x)
		check("Sqrt squared", Sqrt(a.Abs()).Sqr(), new(big.Rat).Abs(x))
		if fy != 0 {
			check("Div", a.Div(b), new(big.Rat).Quo(x, y))
			check("Pow -1", b.Pow(-1), new(big.Rat).Inv(y))
		}
	}
}

func TestKnownRanges(t *testing.T) {
	nan := math.NaN()
	for i, c := range []struct{ got, want I }{
		{I{-1, 2}.Mul(I{-3, 5}), I{-6, 10}},
		{I{-1, 2}.Sqr(), I{0, 4}},
		{I{-1, 2}.Pow(3), I{-1, 8}},
		{I{-1, 2}.Pow(0), I{1, 1}},
		{I{1, 2}.Div(I{-4, -2}), I{-1, -0.25}},
		{I{0, 1}.Mul(I{1, inf}), I{0, inf}},
		{I{1, 2}.Div(I{1, inf}), I{0, 2}},
		{Whole().Scale(0), I{}},
		{Point(1).Sub(Point(1)), I{}},
		{I{1, 2}.Div(I{0, 1}), Whole()},
		{I{nan, nan}.Add(I{1, 2}), Whole()},
		{I{nan, nan}.Mul(I{1, 2}), Whole()},
		{Point(nan), Whole()},
		{Ball(inf, 1), Whole()},
		{Ball(1, nan), Whole()},
		{Sqrt(I{-1, 1}), Whole()},
		{Log(I{0, 1}), Whole()},
		{Log(Point(1)), I{}},
		{Exp(Whole()), I{0, inf}},
		{Tanh(I{0, inf}), I{0, 1}},
		{Erf(I{-inf, 0}), I{-1, 0}},
		{Atan(I{0, inf}), I{0, math.Pi / 2}},
	} {
		near := func(a, b float64) bool { return a == b || math.Abs(a/b-1) < 1e-14 }
		if !near(c.got.Lo, c.want.Lo) || !near(c.got.Hi, c.want.Hi) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}

func TestUpMovesOutward(t *testing.T) {
	for _, x := range special {
		for _, x := range []float64{x, -x} {
			if Up(x) < math.Nextafter(x, inf) || Down(x) > math.Nextafter(x, -inf) {
				t.Errorf("Down, Up of %v = %v, %v", x, Down(x), Up(x))
			}
		}
	}
}

func TestGamma(t *testing.T) {
	for _, k := range []int{1, 3, 1000, 1 << 30} {
		want := big.NewRat(int64(k), 1<<53-int64(k))
		if g := Gamma(k); !holds(I{g * (1 - 1e-15), g}, want) {
			t.Errorf("Gamma(%d) = %v", k, g)
		}
	}
}
