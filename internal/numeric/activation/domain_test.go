package activation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/pfaffian"
)

func TestExtremeArguments(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var z []float64
	for _, x := range []float64{0, 5e-324, 1e-310, 1e-160, 1e-100, 0.5, 0.999, 1, 1.5, 2.5, 300.5, 1e6, maxAngle, 0x1p52 + 1, 1e160, math.MaxFloat64} {
		z = append(z, x, -x)
	}
	for range 10 {
		z = append(z, math.Ldexp(r.NormFloat64(), r.IntN(400)-200), math.Ldexp(r.NormFloat64(), r.IntN(44)))
	}
	for _, f := range append([]Func{Power(maxProduct), Power(-maxProduct), Power(201), Power(1e-20)}, closedForms...) {
		sigma := precise.Activation(f.Name(), f.Params())
		for _, x := range z {
			h, d := eval(f, x)
			if (f == Sin || f == Cos) && math.Abs(x) > maxAngle {
				if !math.IsNaN(h) {
					t.Errorf("%s(%v) = %v", f.Name(), x, h)
				}
				continue
			}
			want, got := sigma(precise.F(x)), f.Enclose(0, interval.Point(x))
			if defined := Defined(f, interval.Point(x)); defined != (want != nil) {
				t.Fatalf("%s%v is defined at %v: %v", f.Name(), f.Params(), x, defined)
			}
			if want == nil {
				if !math.IsNaN(h) || got != interval.Whole() || f.Bounds(x, x) != unbounded {
					t.Errorf("%s%v at %v: value %v, range %v", f.Name(), f.Params(), x, h, got)
				}
				continue
			}
			mayGiveUp := got.Mag() > math.MaxFloat64 || f == Power(201)
			if tol := Tol * (1 + math.Abs(h)); !precise.Within(want, got.Lo, got.Hi) ||
				!(tol < math.Inf(1) || mayGiveUp) || (tol < math.Inf(1) && !precise.Within(want, h-tol, h+tol)) {
				t.Errorf("%s%v at %v: value %v, range %v, want %.20g", f.Name(), f.Params(), x, h, got, want)
			}
			if slope := f.Enclose(1, interval.Point(x)); slope.Meet(interval.Ball(d, Tol*(1+math.Abs(d)))).Empty() {
				t.Errorf("%s%v at %v: slope %v, range %v", f.Name(), f.Params(), x, d, slope)
			}
		}
	}
}

func TestDomainsAndJumps(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		f                  Func
		lo, hi             float64
		defined, lipschitz bool
	}{
		{Sqrt, 0, 4, true, false}, {Sqrt, -5e-324, 4, false, false}, {Sqrt, 1e-9, inf, true, true},
		{Power(1.5), 0, 4, true, true}, {Power(1.5), -1, 4, false, false},
		{Log, 0, 4, false, false}, {Log, 1e-9, inf, true, true}, {Rsqrt, 0, 1, false, false},
		{Reciprocal, -1, 1, false, false}, {Reciprocal, -1, 0, false, false}, {Reciprocal, -inf, -1, true, true},
		{Square, -inf, inf, true, false}, {Exp, -inf, inf, true, false}, {Sin, -inf, inf, true, true},
		{Floor, 0.1, 0.9, true, true}, {Floor, 0.1, 1, true, false}, {Floor, -1, -0.9, true, false},
		{Floor, 1e6 - 0.1, 1e6 + 0.1, true, false}, {Ceil, 1e300, 1e300, true, false}, {Floor, -inf, -0.5, true, false},
		{Round, 0.6, 1.4, true, true}, {Round, -0.6, -0.4, true, false}, {Round, 0x1p52 + 2, 0x1p52 + 3, true, false},
		{Sign, 0, 1, true, false}, {Sign, 1e-300, inf, true, true}, {Tanh, 1, math.NaN(), false, false},
	} {
		z := interval.I{Lo: c.lo, Hi: c.hi}
		if got := Defined(c.f, z); got != c.defined {
			t.Errorf("%s is defined on %v: %v", c.f.Name(), z, got)
		}
		if m, slopes := c.f.Bounds(c.lo, c.hi)[1], c.f.Enclose(1, z); (m < inf) != c.lipschitz || (slopes.Mag() < inf) != c.lipschitz {
			t.Errorf("%s on %v: slope bound %v, slopes %v", c.f.Name(), z, m, slopes)
		}
	}
}

func TestUndefinedPiecesAreWhereThereIsNoValue(t *testing.T) {
	for _, f := range closedForms {
		sigma := precise.Activation(f.Name(), f.Params())
		for _, p := range f.Shape() {
			inside := interval.I{Lo: max(p.Lo, -1e3), Hi: min(p.Hi, 1e3)}.Mid()
			if (sigma(precise.F(inside)) == nil) != (p.Kind == Undefined) {
				t.Errorf("%s%v: bad piece %v", f.Name(), f.Params(), p)
			}
		}
	}
}

func TestChainsOnADomain(t *testing.T) {
	const x = 1.7
	for _, c := range []struct {
		f     Func
		links []Func
	}{
		{Identity, nil}, {Power(3), nil}, {Power(-2), []Func{Reciprocal}}, {Sqrt, []Func{Rsqrt}}, {Rsqrt, []Func{Rsqrt}},
		{Log, []Func{Reciprocal, Log}}, {Power(-0.75), []Func{Reciprocal, Power(-0.75)}},
	} {
		chain, _ := c.f.Chain()
		values := []float64{x}
		for i, q := range c.links {
			h, d := eval(q, x)
			values = append(values, h)
			if got := polyAt(chain.Links[i].Derivative, values); math.Abs(got-d) > 1e-14 {
				t.Errorf("%s: link %d has slope %v, want %v", c.f.Name(), i, got, d)
			}
		}
		if h, _ := eval(c.f, x); math.Abs(polyAt(chain.Value, values)-h) > 1e-14 {
			t.Errorf("%s: the chain's value is not %v", c.f.Name(), h)
		}
	}
	if slices.ContainsFunc([]Func{Sin, Cos, Floor, Sign}, func(f Func) bool { _, ok := f.Chain(); return ok }) {
		t.Error("a function that oscillates or jumps has a chain")
	}
}

func polyAt(p pfaffian.Poly, values []float64) (sum float64) {
	for _, t := range p {
		y, _ := t.Coeff.Float64()
		for i, k := range t.Powers {
			y *= math.Pow(values[i], float64(k))
		}
		sum += y
	}
	return sum
}
