package activation

import (
	"math"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// The powers that have names of their own.
var (
	Square     = Power(2)
	Reciprocal = Power(-1)
	Sqrt       = Power(0.5)
	Rsqrt      = Power(-0.5)
)

var powerNames = map[power]string{2: "square", -1: "reciprocal", 0.5: "sqrt", -0.5: "rsqrt"}

// Power returns zᵖ for a finite p, with z⁰ = 1. It is undefined at 0 if p < 0,
// and below 0 unless p is whole.
func Power(p float64) Func {
	if p == 1 {
		return Identity
	}
	return power(p)
}

// power is the Func zᵖ (docs/proofs/activations.md, "Powers").
type power float64

// maxProduct is the largest power taken by multiplying, which rounds about as
// often as the exponent is large and must stay within Tol.
const maxProduct = 100

func (p power) whole() bool { return float64(p) == math.Trunc(float64(p)) }

func (p power) polynomial() bool { return p >= 0 && p.whole() }

// odd reports whether the derivative of this order of a whole power is an odd function.
func (p power) odd(order int) bool { return (math.Mod(float64(p), 2) != 0) == (order%2 == 0) }

func (p power) defined(z interval.I) bool {
	return !z.Empty() && (z.Lo >= 0 || p.whole()) && (p >= 0 || !z.Contains(0))
}

func (p power) Name() string {
	if name, ok := powerNames[p]; ok {
		return name
	}
	return "power"
}

func (p power) Params() []float64 {
	if _, ok := powerNames[p]; ok {
		return nil
	}
	return []float64{float64(p)}
}

func (p power) Kinks() []float64 {
	if p.polynomial() {
		return nil
	}
	return []float64{0}
}

func (p power) Shape() []Piece {
	left, right := Piece{math.Inf(-1), 0, Convex}, Piece{0, math.Inf(1), Convex}
	switch {
	case p == 0:
		return []Piece{{left.Lo, right.Hi, Linear}}
	case !p.whole():
		left.Kind = Undefined
		if 0 < p && p < 1 {
			right.Kind = Concave
		}
		return []Piece{left, right}
	case p.odd(2):
		left.Kind = Concave
	case p > 0:
		return []Piece{{left.Lo, right.Hi, Convex}}
	}
	if p < 0 {
		return []Piece{left, {0, 0, Undefined}, right}
	}
	return []Piece{left, right}
}

func (p power) Eval(h, d, z []float64) {
	at := p.evalEnclosed
	switch size := math.Abs(float64(p)); {
	case size == 0.5:
		at = p.evalRoot
	case p.whole() && p != 0 && size <= maxProduct:
		at = p.evalProduct
	}
	for i, x := range z {
		value, slope := at(x)
		h[i] = value
		if d != nil {
			d[i] = slope
		}
	}
}

func (p power) evalProduct(x float64) (h, d float64) {
	switch {
	case p > 0:
		below := product(x, int(p)-1)
		return below * x, float64(p) * below
	case x == 0:
		return math.NaN(), math.NaN()
	}
	h = 1 / product(x, int(-p))
	return h, float64(p) * h / x
}

// product returns xⁿ for n >= 0, with the error of at most n − 1 roundings.
func product(x float64, n int) float64 {
	y := 1.0
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			y *= x
		}
		x *= x
	}
	return y
}

func (p power) evalRoot(x float64) (h, d float64) {
	root := math.Sqrt(x)
	switch {
	case p > 0:
		return root, 0.5 / math.Abs(root) // the root of −0 is −0
	case x == 0:
		return math.NaN(), math.NaN()
	}
	return 1 / root, -0.5 / root / x
}

func (p power) evalEnclosed(x float64) (h, d float64) {
	z := interval.I{Lo: x, Hi: x}
	return centre(p.Enclose(0, z)), centre(p.Enclose(1, z))
}

func (p power) Enclose(order int, z interval.I) interval.I {
	if !p.defined(z) || order > MaxOrder || (order >= 2 && !p.polynomial() && z.Contains(0)) {
		return interval.Whole()
	}
	y := p.reduced(order, z.Mig())
	if z.Lo != z.Hi {
		y = y.Hull(p.reduced(order, z.Mag()))
	}
	switch {
	case z.Lo >= 0 || !p.odd(order):
	case z.Hi <= 0:
		y = y.Neg()
	default:
		y = interval.I{Lo: -p.reduced(order, -z.Lo).Hi, Hi: p.reduced(order, z.Hi).Hi}
	}
	if order == 0 {
		return y
	}
	return y.Mul(p.coefficient(order))
}

func (p power) Bounds(lo, hi float64) [5]float64 {
	z, m := interval.I{Lo: lo, Hi: hi}, unbounded
	if !p.defined(z) {
		return m
	}
	for order := 1; order <= MaxOrder; order++ {
		at := z.Mag()
		if p < power(order) {
			at = z.Mig()
		}
		m[order] = math.Abs(p.reduced(order, at).Mul(p.coefficient(order)).Mag())
	}
	return m
}

// coefficient encloses p(p−1)···(p−order+1), for order >= 1.
func (p power) coefficient(order int) interval.I {
	c := interval.Point(float64(p))
	for j := 1; j < order; j++ {
		c = c.Mul(interval.Point(float64(p)).Shift(float64(-j)))
	}
	return c
}

// reduced encloses x^(p−order) for x > 0, and its limits at 0 and +Inf.
func (p power) reduced(order int, x float64) interval.I {
	halves := 2 * float64(p)
	switch {
	case p == power(order):
		return one
	case x == 0 || math.IsInf(x, 1):
		if (x == 0) == (p > power(order)) {
			return zero
		}
		return huge
	case halves != math.Trunc(halves) || math.Abs(halves) > 2*maxProduct:
		return realPower(x, float64(p), order)
	}
	base, n := interval.Point(x), int(p)-order
	if !p.whole() {
		base, n = interval.Sqrt(base), int(halves)-2*order
	}
	if n < 0 {
		base, n = base.Inv(), -n
	}
	return base.Pow(n)
}

// realPower encloses x^(p−j) for a finite x > 0. It keeps the binary exponent
// of the result out of the exponential, which would magnify its rounding.
func realPower(x, p float64, j int) interval.I {
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = 2*m, e-1
	}
	exponent := interval.Point(p).Shift(float64(-j))
	head := float64(float64(e) * p)
	whole := math.Round(head)
	n := whole - float64(e*j)
	if !(math.Abs(n) <= 2000) {
		return interval.Exp(interval.Log(interval.Point(x)).Mul(exponent))
	}
	fraction := interval.Point(head - whole).Shift(math.FMA(float64(e), p, -head))
	y := interval.Exp(fraction.Mul(interval.Rounded(math.Ln2)).Add(interval.Log(interval.Point(m)).Mul(exponent)))
	return y.Scale(math.Ldexp(1, int(n)/2)).Scale(math.Ldexp(1, int(n)-int(n)/2))
}

func (p power) Chain() (pfaffian.Chain, bool) {
	exponent := new(big.Rat).SetFloat64(float64(p))
	root := link("1/sqrt(z)", pfaffian.Term{Coeff: big.NewRat(-1, 2), Powers: []int{0, 3}})
	var links []pfaffian.Link
	var value pfaffian.Term
	switch {
	case math.Abs(float64(p)) > math.MaxInt16:
		return pfaffian.Chain{}, false // degrees are multiplied as ints
	case p.polynomial():
		value = term(1, int(p))
	case p.whole():
		links, value = []pfaffian.Link{reciprocalLink()}, term(1, 0, int(-p))
	case p == 0.5:
		links, value = []pfaffian.Link{root}, term(1, 1, 1)
	case p == -0.5:
		links, value = []pfaffian.Link{root}, term(1, 0, 1)
	default:
		self := link("exp("+exponent.String()+"*log(z))", pfaffian.Term{Coeff: exponent, Powers: []int{0, 1, 1}})
		links, value = []pfaffian.Link{reciprocalLink(), self}, term(1, 0, 0, 1)
	}
	return pfaffian.Chain{Links: links, Value: pfaffian.Poly{value}}, true
}

// reciprocalLink is 1/z at the start of a chain.
func reciprocalLink() pfaffian.Link { return link("1/z", term(-1, 0, 2)) }
