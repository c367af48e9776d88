package activation

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
	p "github.com/tubular/tubular/internal/precise"
)

// usual lists every registered activation, and the families with common parameters.
func usual() []Func {
	fs := []Func{GELUTanh(math.Sqrt(2/math.Pi), 0.044715), LeakyReLU(0.01), ELU(1), Clip(0, 6)}
	for _, name := range Names() {
		if f, _ := ByName(name); f.Name() == name {
			fs = append(fs, f)
		}
	}
	return fs
}

// closedForms lists the activations that may jump, oscillate or be undefined.
var closedForms = []Func{
	Square, Reciprocal, Sqrt, Rsqrt, Log, Sin, Cos, Floor, Ceil, Round, Sign,
	Power(0), Identity, Power(3), Power(6), Power(-2), Power(-3), Power(1.5), Power(-0.75), Power(1.0 / 3), Power(4.1),
}

// each runs a check on the usual activations, the closed forms and odd parameters.
func each(t *testing.T, check func(t *testing.T, f Func, r *rand.Rand)) {
	odd := []Func{
		GELUTanh(0.1, 0), GELUTanh(1, -0.125), LeakyReLU(-2.5), ELU(50), ELU(-1.5),
		Clip(math.Inf(-1), 1), Clip(-1, math.Inf(1)), Clip(2, 2),
	}
	for _, f := range slices.Concat(usual(), closedForms, odd) {
		t.Run(fmt.Sprint(f.Name(), f.Params()), func(t *testing.T) { check(t, f, rand.New(rand.NewPCG(5, 6))) })
	}
}

// trials is n, or an eighth of it in short runs, which may be emulated.
func trials(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}

func randomPoint(r *rand.Rand) float64 { return math.Ldexp(r.NormFloat64(), r.IntN(8)-2) }

func randomRange(r *rand.Rand) interval.I {
	lo := randomPoint(r)
	return interval.I{Lo: lo, Hi: lo + math.Ldexp(r.Float64(), r.IntN(12)-6)}
}

func eval(f Func, z float64) (h, d float64) {
	var out [2]float64
	f.Eval(out[:1], out[1:], []float64{z})
	return out[0], out[1]
}

// derivatives returns σ to σ⁗ at z by central differences, good to about 1e-30.
func derivatives(sigma func(*big.Float) *big.Float, z float64) [MaxOrder + 1]*big.Float {
	const step = 0x1p-52
	var d [MaxOrder + 1]*big.Float
	for k := range d {
		d[k] = p.F(0)
	}
	weights := [][5]float64{{0, 0, 1, 0, 0}, {0, -0.5, 0, 0.5, 0}, {0, 1, -2, 1, 0}, {-0.5, 1, 0, -1, 0.5}, {1, -4, 6, -4, 1}}
	for i := range 5 {
		y := sigma(p.Add(p.F(z), p.F(float64(i-2)*step)))
		for k, w := range weights {
			d[k] = p.Add(d[k], p.Mul(y, p.F(w[i]/math.Pow(step, float64(k)))))
		}
	}
	return d
}

func TestAgainstArbitraryPrecision(t *testing.T) {
	each(t, func(t *testing.T, f Func, r *rand.Rand) {
		sigma := p.Activation(f.Name(), f.Params())
		if sigma == nil {
			t.Skip("no oracle: the other tests still hold the formulas against each other")
		}
		for range trials(25) {
			z := randomPoint(r)
			if sigma(p.F(z)) == nil {
				z = -z
			}
			want := derivatives(sigma, z)
			for k, w := range want {
				got := f.Enclose(k, interval.Point(z))
				if !p.Within(w, got.Lo-1e-27, got.Hi+1e-27) || got.Width() > 1e-13*math.Pow(8, float64(k))*(1+got.Mag()) {
					t.Errorf("order %d at %v: got %v, want %.20g", k, z, got, w)
				}
			}
			h, d := eval(f, z)
			for k, got := range []float64{h, d} {
				if tol := Tol * (1 + math.Abs(got)); !p.Within(want[k], got-tol, got+tol) {
					t.Errorf("Eval, order %d at %v: got %v, want %.20g", k, z, got, want[k])
				}
			}
		}
	})
}

func TestEvalAgreesWithEnclosures(t *testing.T) {
	each(t, func(t *testing.T, f Func, r *rand.Rand) {
		z := slices.Clone(f.Kinks())
		for _, x := range []float64{0, 5e-324, 1e-160, 6, 9, 34, 38, 60, 700, 1e30, 1e160, math.MaxFloat64} {
			z = append(z, x, -x)
		}
		for x := -40.0; x < 40; x += 1.0 / float64(trials(64)) { // every node, and the places furthest from one
			z = append(z, x, x+r.Float64()/64)
		}
		h, d, alone := make([]float64, len(z)), make([]float64, len(z)), make([]float64, len(z))
		f.Eval(h, d, z)
		f.Eval(alone, nil, z)
		for i, x := range z {
			if math.Abs(x) > 700 && (f == Exp || !slices.Contains(usual(), f)) {
				continue // these may overflow
			}
			if math.Abs(x) < 1e-100 && len(f.Kinks()) > 0 && slices.Contains(closedForms, f) || !Defined(f, interval.Point(x)) {
				continue // TestExtremeArguments has these
			}
			for k, got := range []float64{h[i], d[i]} {
				want := f.Enclose(k, interval.Point(x))
				if math.IsNaN(got) || want.Meet(interval.Ball(got, Tol/2*(1+math.Abs(got)))).Empty() || alone[i] != h[i] {
					t.Fatalf("order %d at %v: Eval gives %v, Enclose %v", k, x, got, want)
				}
			}
		}
		if h, _ := eval(f, math.NaN()); !math.IsNaN(h) {
			t.Errorf("σ(NaN) = %v", h)
		}
	})
}

func TestRangesAreSoundAndSharp(t *testing.T) {
	const samples = 64
	each(t, func(t *testing.T, f Func, r *rand.Rand) {
		for range trials(150) {
			z := randomRange(r)
			bounds := f.Bounds(z.Lo, z.Hi)
			for k := range MaxOrder + 1 {
				got, seen := f.Enclose(k, z), f.Enclose(k, interval.Point(z.Hi))
				for i := range samples {
					x := z.Lo + (z.Hi-z.Lo)*float64(i)/samples
					y := f.Enclose(k, interval.Point(x))
					if got.Meet(y).Empty() || y.Mig() > bounds[k] {
						t.Fatalf("order %d on %v: range %v or bound %v misses %v at %v", k, z, got, bounds[k], y, x)
					}
					seen = seen.Hull(y)
				}
				if k == MaxOrder || !slices.Contains(usual(), f) && !slices.Contains(closedForms, f) {
					continue
				}
				slack := f.Enclose(k+1, z).Mag()*z.Width()/samples + 1e-11*(1+seen.Mag())
				if got.Lo < seen.Lo-slack || got.Hi > seen.Hi+slack {
					t.Fatalf("order %d on %v: %v is much wider than %v", k, z, got, seen)
				}
			}
		}
	})
}

// The mean value theorem ties each order to the next, with no oracle.
func TestEachOrderIsTheDerivativeOfTheLast(t *testing.T) {
	each(t, func(t *testing.T, f Func, r *rand.Rand) {
		for range trials(300) {
			z := randomRange(r)
			lo, hi := interval.Point(z.Lo), interval.Point(z.Hi)
			for k := range MaxOrder {
				chord := f.Enclose(k, hi).Sub(f.Enclose(k, lo)).Div(hi.Sub(lo))
				if slopes := f.Enclose(k+1, z); slopes.Meet(chord).Empty() {
					t.Fatalf("order %d on %v: chord %v, slopes %v", k, z, chord, slopes)
				}
			}
		}
	})
}

func TestBoundsAreCloseAndDecay(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for _, f := range usual() {
		for range 200 {
			z := randomRange(r)
			m, near := f.Bounds(z.Lo, z.Hi), z.Add(interval.Ball(0, (4+z.Mag())/60))
			for k := 1; k <= MaxOrder; k++ {
				if want := f.Enclose(k, near).Mag(); m[k] > want*1.001+1e-12 {
					t.Fatalf("%s: bound %d on %v is %v, but %v suffices", f.Name(), k, z, m[k], want)
				}
			}
		}
		if m := f.Bounds(math.Inf(-1), -2000); m[1] > 0.011 || max(m[2], m[3], m[4]) > 1e-8 {
			t.Errorf("%s: bounds on the tail are %v", f.Name(), m)
		}
		if m := f.Bounds(math.NaN(), 1); m != unbounded {
			t.Errorf("%s: NaN gives %v", f.Name(), m)
		}
	}
}

func TestShape(t *testing.T) {
	each(t, func(t *testing.T, f Func, r *rand.Rand) {
		end := math.Inf(-1)
		for _, piece := range f.Shape() {
			if piece.Lo != end || (piece.Kind == Mixed && piece.Hi-piece.Lo > 1e-10 && slices.Contains(usual(), f)) {
				t.Fatalf("bad piece %v in %v", piece, f.Shape())
			}
			end = piece.Hi
			for i := range 100 {
				x := randomPoint(r)
				if width := piece.Hi - piece.Lo; i%2 == 0 && width < math.Inf(1) {
					x = piece.Lo + width*r.Float64()
				}
				if x <= piece.Lo || x >= piece.Hi || piece.Kind == Mixed || piece.Kind == Undefined {
					continue
				}
				if bend := f.Enclose(2, interval.Point(x)); (bend.Lo > 0 && piece.Kind != Convex) || (bend.Hi < 0 && piece.Kind != Concave) {
					t.Fatalf("σ''(%v) = %v in %v", x, bend, piece)
				}
			}
		}
		if !math.IsInf(end, 1) {
			t.Errorf("the pieces end at %v", end)
		}
		shape := f.Shape()
		for _, x := range f.Kinks() {
			cut := func(p Piece) bool { return p.Lo == x || p == Piece{interval.Down(x), interval.Up(x), Mixed} }
			if !slices.ContainsFunc(shape, cut) || f.Enclose(2, interval.Point(x)) != interval.Whole() {
				t.Errorf("the kink at %v is passed over", x)
			}
		}
	})
}

func TestKnownRanges(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		f       Func
		order   int
		z, want interval.I
	}{
		{GELU, 0, interval.I{Lo: -3, Hi: 0}, interval.I{Lo: -0.169971207479904, Hi: 0}},
		{GELU, 0, interval.I{Lo: -inf, Hi: -1e300}, zero},
		{SiLU, 0, interval.I{Lo: -inf, Hi: 0}, interval.I{Lo: -0.278464542761074, Hi: 0}},
		{Tanh, 2, interval.Whole(), interval.Ball(0, 4/math.Sqrt(27))},
		{Sigmoid, 3, interval.Whole(), interval.I{Lo: -0.125, Hi: 1.0 / 24}},
		{ReLU, 1, zero, interval.I{Lo: 0, Hi: 1}},
		{HardSwish, 1, interval.Whole(), interval.I{Lo: -0.5, Hi: 1.5}},
		{LeakyReLU(-2), 0, interval.I{Lo: -3, Hi: 1}, interval.I{Lo: 0, Hi: 6}},
	} {
		if got := c.f.Enclose(c.order, c.z); !(math.Abs(got.Lo-c.want.Lo)+math.Abs(got.Hi-c.want.Hi) < 1e-13) {
			t.Errorf("%s, order %d on %v = %v, want %v", c.f.Name(), c.order, c.z, got, c.want)
		}
	}
	if got, want := Tanh.Shape(), []Piece{{-inf, 0, Convex}, {0, inf, Concave}}; !slices.Equal(got, want) {
		t.Errorf("the shape of tanh is %v", got)
	}
}

func TestChainsHaveThePapersFormats(t *testing.T) {
	want := map[string][3]int{
		"exp": {1, 1, 1}, "sigmoid": {2, 1, 1}, "tanh": {2, 1, 1}, "softplus": {2, 1, 2}, "silu": {2, 2, 1},
		"gelu": {2, 2, 2}, "mish": {3, 2, 3}, "gaussian": {2, 1, 1}, "arctan": {3, 1, 2},
	}
	for _, f := range usual() {
		chain, ok := f.Chain()
		if ok != (f.Kinks() == nil) {
			t.Errorf("%s: has a chain: %v, has kinks: %v", f.Name(), ok, f.Kinks())
		}
		got := chain.Format()
		if w, listed := want[f.Name()]; listed && w != [3]int{got.Alpha, got.Beta, got.S} {
			t.Errorf("%s: format %v, want %v", f.Name(), got, w)
		}
	}
}

// The remainder of a Taylor table rests on orders that nothing else uses.
func TestHighOrdersOfTaylorTables(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 9))
	for i, f := range []formula{softplus, gelu, silu, erf, arctan} {
		for range 50 {
			x := r.NormFloat64()
			lo, hi := interval.Point(x), interval.Point(x+1e-6)
			for k := MaxOrder; k < taylorTerms; k++ {
				chord := f(k, hi).Sub(f(k, lo)).Div(hi.Sub(lo))
				if slopes := f(k+1, lo.Hull(hi)); slopes.Meet(chord).Empty() {
					t.Fatalf("formula %d, order %d at %v: chord %v, slopes %v", i, k, x, chord, slopes)
				}
			}
		}
	}
}

// The top order only gives signs, but every profile rests on them.
func TestTopOrder(t *testing.T) {
	each(t, func(t *testing.T, f Func, r *rand.Rand) {
		def, ok := f.(*definition)
		for i := 0; ok && i < 100; i++ {
			x := randomPoint(r)
			n, _ := slices.BinarySearch(def.kinks, x)
			branch, lo, hi := def.branches[n], interval.Point(x), interval.Point(x+1e-6)
			chord := branch(MaxOrder, hi).Sub(branch(MaxOrder, lo)).Div(hi.Sub(lo))
			if slopes := branch(MaxOrder+1, lo.Hull(hi)); slopes.Meet(chord).Empty() {
				t.Fatalf("at %v: chord %v, slopes %v", x, chord, slopes)
			}
		}
	})
}

func TestEqualParametersGiveEqualFunctions(t *testing.T) {
	if a, b := ELU(2), ELU(2); a != b || a == ELU(3) || LeakyReLU(0) != Clip(0, math.Inf(1)) {
		t.Error("functions do not compare by their parameters")
	}
}

func BenchmarkActivations(b *testing.B) {
	r := rand.New(rand.NewPCG(9, 10))
	h, d, z := make([]float64, 1000), make([]float64, 1000), make([]float64, 1000)
	for i := range z {
		z[i] = 2 * r.NormFloat64()
	}
	for _, f := range usual() {
		run := func(name string, op func(x float64)) {
			b.Run(f.Name()+"/"+name, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					op(z[i%len(z)])
				}
			})
		}
		run("Eval1000", func(float64) { f.Eval(h, d, z) })
		run("Enclose1", func(x float64) { f.Enclose(1, interval.I{Lo: x, Hi: x + 0.1}) })
		run("Enclose2", func(x float64) { f.Enclose(2, interval.I{Lo: x, Hi: x + 0.1}) })
		run("Bounds", func(x float64) { f.Bounds(x, x+0.1) })
	}
}
