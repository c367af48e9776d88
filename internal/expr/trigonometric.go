package expr

import (
	"fmt"
	"math"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// MaxPeriods limits the range of the argument of a sine or a cosine.
const MaxPeriods = 100_000

// maxWrittenPeriods limits the Chebyshev polynomials that a chain writes out.
const maxWrittenPeriods = 40

var (
	sine   = newSinusoid("sin", 0, math.Sin, math.Cos)
	cosine = newSinusoid("cos", 1, math.Cos, func(z float64) float64 { return -math.Sin(z) })
)

// newSinusoid returns sin(z + quarters·π/2), with the chain for |z| < π.
func newSinusoid(name string, quarters int, value, slope func(float64) float64) *function {
	enclose := func(order int, z interval.I) interval.I {
		y := [...]func(interval.I) interval.I{interval.Sin, interval.Cos}[(quarters+order)%2](z)
		if quarters+order >= 2 {
			return y.Neg()
		}
		return y
	}
	atPi := func(multiple *big.Rat) *big.Rat {
		return rationalSine(new(big.Rat).Add(multiple, big.NewRat(int64(quarters), 2)))
	}
	return &function{
		name: name, periodic: true, chain: sinusoidChain(name, 0, 1), enclose: enclose, atPi: atPi,
		eval:  func(h, d, z []float64) { h[0], d[0] = value(z[0]), slope(z[0]) },
		exact: only(0, big.NewRat(int64(quarters), 1)),
		image: func(z span) span { return closed(enclose(0, z.interval())) },
	}
}

// rationalSine returns sin(multiple·π) if that is rational. By Niven's theorem
// the angle is then a multiple of π/6.
func rationalSine(multiple *big.Rat) *big.Rat {
	sixths := new(big.Rat).Mul(multiple, big.NewRat(6, 1))
	if !sixths.IsInt() {
		return nil
	}
	k := new(big.Int).Mod(sixths.Num(), big.NewInt(12)).Int64()
	halves, ok := map[int64]int64{0: 0, 1: 1, 3: 2, 5: 1}[k%6]
	if !ok {
		return nil
	}
	return big.NewRat(halves*(1-2*(k/6)), 2)
}

// sinusoid returns fn with a chain that is analytic on s, or false if s is too long.
func (g *graph) sinusoid(fn *function, s span) (*function, bool) {
	centre, periods, ok := window(s.interval())
	if !ok {
		return fn, false
	}
	key := sinusoidKey{fn.name, centre, periods}
	if g.sinusoids[key] == nil {
		local := *fn
		local.chain, local.unwritten = sinusoidChain(key.name, key.centre, key.periods), key.periods > maxWrittenPeriods
		g.sinusoids[key] = &local
	}
	return g.sinusoids[key], true
}

// window finds whole numbers such that |z − centre·π| < periods·π throughout z.
func window(z interval.I) (centre int64, periods int, ok bool) {
	turns := z.Div(interval.Pi)
	middle := math.Round(turns.Mid())
	reach := turns.Shift(-middle).Mag()
	return int64(middle), int(reach) + 1, reach < MaxPeriods && math.Abs(middle) < 1<<53
}

// SineChain returns a chain whose degrees and length serve a sine or a cosine on
// each of the ranges, or false if one is too long.
func SineChain(ranges []interval.I) (pfaffian.Chain, bool) {
	most := 1
	for _, z := range ranges {
		_, periods, ok := window(z)
		if most = max(most, periods); !ok {
			return pfaffian.Chain{}, false
		}
	}
	return sinusoidChain("sin", 0, most), true
}

type sinusoidKey struct {
	name    string
	centre  int64 // in units of π
	periods int
}

// sinusoidChain presents sin z or cos z for |z − centre·π| < m·π. With
// θ = (z − centre·π)/2m, the chain is t = tan θ and u = cos² θ. Then
// cos 2mθ = T_m(2u − 1) and sin 2mθ = 2tu·U_(m−1)(2u − 1), by Chebyshev's polynomials.
func sinusoidChain(name string, centre int64, m int) pfaffian.Chain {
	theta := fmt.Sprintf("((z-(%d)*pi)/%d)", centre, 2*m)
	half := big.NewRat(1, int64(2*m))
	chain := pfaffian.Chain{Links: []pfaffian.Link{
		{Formula: "tan" + theta, Derivative: pfaffian.Poly{{Coeff: half}, {Coeff: half, Powers: []int{0, 2}}}},
		{Formula: "cos" + theta + "^2", Derivative: single(-1, int64(m), 0, 1, 1)},
	}}
	scale, t, degree := 1-2*(centre&1), 0, m
	if name == "sin" {
		scale, t, degree = 2*scale, 1, m-1
	}
	if m > maxWrittenPeriods { // only the degree will be used
		chain.Value = single(1, 1, 0, t, m)
		return chain
	}
	for k, c := range shiftedChebyshev(int64(1+t), degree) {
		chain.Value = append(chain.Value, pfaffian.Term{Coeff: c.Mul(c, big.NewRat(scale, 1)), Powers: []int{0, t, t + k}})
	}
	return chain
}

// shiftedChebyshev returns the coefficients in u of T_n(2u − 1) for kind 1, and of
// U_n(2u − 1) for kind 2, from their hypergeometric series.
func shiftedChebyshev(kind int64, degree int) []*big.Rat {
	n := int64(degree)
	c := big.NewRat((1-2*(n&1))*(1+(kind-1)*n), 1)
	coefficients := []*big.Rat{c}
	for k := range n {
		c = new(big.Rat).Mul(c, big.NewRat(2*(k-n)*(k+n+2*kind-2), (2*k+2*kind-1)*(k+1)))
		coefficients = append(coefficients, c)
	}
	return coefficients
}

var tangent = &function{
	name: "tan",
	chain: pfaffian.Chain{
		Links: []pfaffian.Link{{Formula: "tan(z)", Derivative: append(single(1, 1), single(1, 1, 0, 2)...)}},
		Value: single(1, 1, 0, 1),
	},
	requires: &requirement{
		formula: "cos(z)", eitherSign: true, reason: "tan has infinitely many zeros and poles, so its argument must provably stay between two poles",
		holds: func(z interval.I) bool { return !interval.Cos(z).Contains(0) },
	},
	eval:    func(h, d, z []float64) { h[0] = math.Tan(z[0]); d[0] = 1 + h[0]*h[0] },
	enclose: encloseTangent,
	exact:   only(0, new(big.Rat)),
	image:   func(z span) span { return closed(encloseTangent(0, z.interval())) },
}

func encloseTangent(order int, z interval.I) interval.I {
	if interval.Cos(z).Contains(0) {
		return interval.Whole()
	}
	t := increasing(z, func(x interval.I) interval.I { return interval.Sin(x).Div(interval.Cos(x)) })
	slope := t.Sqr().Shift(1)
	return [...]interval.I{t, slope, t.Mul(slope).Scale(2)}[order]
}

var (
	arcsine = inverseSine("asin", -1, math.Asin, func(x, root interval.I) interval.I {
		return interval.Atan(x.Div(root.Shift(1))).Scale(2)
	})
	areaSine = inverseSine("asinh", 1, math.Asinh, func(x, root interval.I) interval.I {
		if x.Lo < 0 { // avoids cancellation
			return interval.Log(root.Sub(x)).Neg()
		}
		return interval.Log(root.Add(x))
	})
)

// inverseSine returns the function that is 0 at 0 and has the slope w = 1/√(1 + sign·z²).
// Its value is given at a point x, with the root that it has there.
func inverseSine(name string, sign int64, approximate func(float64) float64, value func(x, root interval.I) interval.I) *function {
	root := func(z interval.I) interval.I {
		if sign > 0 {
			return interval.Sqrt(z.Sqr().Shift(1))
		}
		return interval.Sqrt(one.Sub(z.Abs()).Mul(one.Add(z.Abs()))) // exact at ±1
	}
	enclose := func(order int, z interval.I) interval.I {
		if sign < 0 {
			z = z.Meet(interval.I{Lo: -1, Hi: 1})
		}
		if order == 0 {
			return increasing(z, func(x interval.I) interval.I { return value(x, root(x)) })
		}
		w := inverse(root(z))
		return [...]interval.I{1: w, 2: w.Pow(3).Mul(z).Scale(float64(-sign))}[order]
	}
	fn := &function{
		name: name, enclose: enclose, exact: only(0, new(big.Rat)),
		chain: pfaffian.Chain{Value: single(1, 1, 0, 0, 1), Links: []pfaffian.Link{
			{Formula: fmt.Sprintf("1/sqrt(1+(%d)*z^2)", sign), Derivative: single(-sign, 1, 1, 3)},
			{Formula: name + "(z)", Derivative: single(1, 1, 0, 1)},
		}},
		eval:  func(h, d, z []float64) { h[0], d[0] = approximate(z[0]), 1/math.Sqrt(1+float64(sign)*z[0]*z[0]) },
		image: func(z span) span { return closed(enclose(0, z.interval())) },
	}
	if sign < 0 {
		fn.requires = &requirement{
			formula: "1-z^2", continuous: true, reason: "the argument of " + name + " must provably lie between -1 and 1",
			holds: func(z interval.I) bool { return z.Mag() < 1 },
		}
	}
	return fn
}

// increasing encloses an increasing function over z, given its enclosure at a point.
func increasing(z interval.I, at func(interval.I) interval.I) interval.I {
	return interval.I{Lo: at(interval.Point(z.Lo)).Lo, Hi: at(interval.Point(z.Hi)).Hi}
}
