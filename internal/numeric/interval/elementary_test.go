package interval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	p "github.com/tubular/tubular/internal/precise"
)

var elementary = []struct {
	name    string
	enclose func(I) I
	exact   func(*big.Float) *big.Float
	domain  I
	width   float64 // relative
}{
	{"Exp", Exp, p.Exp, I{-800, 709.7}, 3e-15},
	{"Tanh", Tanh, p.Tanh, Whole(), 5e-15},
	{"Sigmoid", Sigmoid, p.Sigmoid, Whole(), 5e-15},
	{"Log", Log, p.Log, I{5e-324, inf}, 5e-15},
	{"Log1p", Log1p, func(x *big.Float) *big.Float { return p.Log(p.Add(p.F(1), x)) }, I{Up(-1), inf}, 5e-15},
	{"Atan", Atan, p.Atan, Whole(), 5e-15},
	{"Erf", Erf, p.Erf, Whole(), 2e-14},
	{"Erfc", Erfc, func(x *big.Float) *big.Float { return p.Sub(p.F(1), p.Erf(x)) }, I{-inf, 6}, 5e-12},
	{"ErfcTail", Erfc, func(x *big.Float) *big.Float { return p.Sub(p.F(1), p.Erf(x)) }, I{6, 12}, 0.02},
	{"Sqrt", Sqrt, p.Sqrt, I{0, inf}, 1e-15},
	{"Sin", Sin, p.Sin, I{-maxAngle, maxAngle}, 5e-15},
	{"Cos", Cos, p.Cos, I{-maxAngle, maxAngle}, 5e-15},
}

func TestElementaryAgainstArbitraryPrecision(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	// The places where an algorithm changes branch, then random ones.
	var points []float64
	for _, x := range []float64{1e-30, 1.0 / 16, 0.29, 0.41, math.Sqrt2 - 1, math.Sqrt2 / 2, 1, math.Sqrt2 + 1, 5.9375, 6, 11, 709.44, 745, 1e13, 1e300} {
		points = append(points, x, Up(x), Down(x), -x, -Up(x), -Down(x))
	}
	for range 150 {
		points = append(points, math.Ldexp(r.NormFloat64(), r.IntN(8)-4))
	}
	for _, f := range elementary {
		for _, x := range points {
			if !f.domain.Contains(x) {
				continue
			}
			got, want := f.enclose(Point(x)), f.exact(p.F(x))
			if !p.Within(want, got.Lo, got.Hi) || got.Width() > f.width*got.Mag()+1e-290 {
				t.Errorf("%s(%v) = %v, want %.20g", f.name, x, got, want)
			}
			if wide := f.enclose(I{x, x + 1}); !p.Within(want, wide.Lo, wide.Hi) {
				t.Errorf("%s([%v, %[2]v+1]) = %v misses %.20g", f.name, x, wide, want)
			}
		}
	}
}

func TestExtremes(t *testing.T) {
	if got := Log(Point(5e-324)); !p.Within(p.Log(p.F(5e-324)), got.Lo, got.Hi) {
		t.Errorf("Log of the least float = %v", got)
	}
	if got := Exp(Point(710)); got.Hi != inf || !(got.Lo > 1e308 && got.Lo < inf) {
		t.Errorf("Exp(710) = %v", got)
	}
	if !p.Within(p.Pi, Pi.Lo, Pi.Hi) {
		t.Errorf("Pi = %v", Pi)
	}
}

func TestSinesReachTheirExtremesAndNoFurther(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		lo := 20 * r.NormFloat64()
		x := I{lo, lo + 7*r.Float64()*r.Float64()}
		for _, f := range []struct {
			enclose func(I) I
			value   func(float64) float64
		}{{Sin, math.Sin}, {Cos, math.Cos}} {
			want := Point(f.value(x.Lo)).Hull(Point(f.value(x.Hi)))
			for k := math.Ceil(x.Lo * 2 / math.Pi); k*math.Pi/2 <= x.Hi; k++ {
				want = want.Hull(Point(f.value(k * math.Pi / 2)))
			}
			if got := f.enclose(x); math.Abs(got.Lo-want.Lo) > 1e-14 || math.Abs(got.Hi-want.Hi) > 1e-14 {
				t.Fatalf("over %v the range is %v, want %v", x, got, want)
			}
		}
	}
	for k := range 64 {
		x := float64(k) * math.Pi / 2
		if got := Sin(Point(x)); !p.Within(p.Sin(p.F(x)), got.Lo, got.Hi) {
			t.Errorf("Sin(%v) = %v", x, got)
		}
	}
	if got := Cos(Whole()); got != (I{-1, 1}) {
		t.Errorf("Cos of the whole line = %v", got)
	}
}

func TestErfcNodesAreCorrectlyRounded(t *testing.T) {
	for j, got := range erfcNodes {
		if want, _ := p.Sub(p.F(1), p.Erf(p.F(float64(j)/8))).Float64(); got != want {
			t.Errorf("erfc(%d/8) = %v, want %v", j, got, want)
		}
	}
}

func BenchmarkElementary(b *testing.B) {
	for _, f := range elementary {
		b.Run(f.name, func(b *testing.B) {
			for b.Loop() {
				f.enclose(I{0.3, 0.8})
			}
		})
	}
}
