package expr

import (
	"math"
	"math/big"
	"sync"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// A function is an analytic function of one variable that a formula may call.
type function struct {
	name    string
	chain   pfaffian.Chain
	eval    func(h, d, z []float64)                  // value and slope, as in activation.Func
	enclose func(order int, z interval.I) interval.I // orders 0 to 2
	exact   func(z *big.Rat) *big.Rat                // nil unless the value is known to be rational
	image   func(z span) span

	requires *requirement // nil if it is analytic on the whole line
	// A periodic function gets a chain for the range of its argument. If that is
	// unwritten, only the degree of its value is right.
	periodic, unwritten bool
	atPi                func(multiple *big.Rat) *big.Rat // if not nil, like exact at that multiple of π
}

// A requirement says where a function is analytic: where a formula in z is positive.
type requirement struct {
	formula    string
	eitherSign bool // or negative
	continuous bool // it has a value where the formula is 0
	reason     string
	holds      func(z interval.I) bool // throughout z
}

func positiveArgument(name string, continuous bool) *requirement {
	return &requirement{
		formula: "z", continuous: continuous, reason: "the argument of " + name + " must be provably positive",
		holds: func(z interval.I) bool { return z.Lo > 0 },
	}
}

// only returns the exact values of a function of which one is known.
func only(at int64, value *big.Rat) func(*big.Rat) *big.Rat {
	return func(z *big.Rat) *big.Rat {
		if z.Cmp(big.NewRat(at, 1)) != 0 {
			return nil
		}
		return value
	}
}

// known holds what enclosures cannot tell about the common activations: limits
// that are never reached, and the exact value at 0. An activation without an
// entry works, but fewer of its zeros and signs can be proved.
var known = map[string]struct {
	values span
	atZero *big.Rat
}{
	"exp":      {positives, big.NewRat(1, 1)},
	"sigmoid":  {between(0, 1), big.NewRat(1, 2)},
	"tanh":     {between(-1, 1), new(big.Rat)},
	"erf":      {between(-1, 1), new(big.Rat)},
	"softplus": {positives, nil},
	"gaussian": {span{end{0, true}, end{1, false}}, big.NewRat(1, 1)},
	"arctan":   {wholeLine, new(big.Rat)},
	"silu":     {wholeLine, new(big.Rat)},
	"gelu":     {wholeLine, new(big.Rat)},
	"mish":     {wholeLine, new(big.Rat)},
}

// functions holds every function that a formula may name.
var functions = sync.OnceValue(func() map[string]*function {
	all := map[string]*function{}
	for _, name := range activation.Names() {
		f, _ := activation.ByName(name)
		if chain, ok := f.Chain(); ok {
			all[f.Name()] = fromActivation(f, chain)
		}
	}
	for _, fn := range []*function{logarithm, squareRoot, sine, cosine, tangent, arcsine, areaSine, complement(all["erf"])} {
		all[fn.name] = fn
	}
	return all
})

// complement returns erfc, whose own enclosure stays narrow in the tail.
func complement(erf *function) *function {
	return &function{
		name: "erfc", exact: only(0, big.NewRat(1, 1)),
		chain: pfaffian.Chain{Value: single(1, 1, 0, 0, 1), Links: []pfaffian.Link{
			erf.chain.Links[0], {Formula: "erfc(z)", Derivative: single(-1, 1, 0, 1)},
		}},
		eval: func(h, d, z []float64) { h[0], d[0] = math.Erfc(z[0]), -2/math.SqrtPi*math.Exp(-z[0]*z[0]) },
		enclose: func(order int, z interval.I) interval.I {
			if order == 0 {
				return interval.Erfc(z)
			}
			return erf.enclose(order, z).Neg()
		},
		image: func(z span) span { return closed(interval.Erfc(z.interval())).meet(between(0, 2)) },
	}
}

func fromActivation(f activation.Func, chain pfaffian.Chain) *function {
	facts, ok := known[f.Name()]
	if !ok {
		facts.values = wholeLine
	}
	return &function{
		name: f.Name(), chain: chain, eval: f.Eval, enclose: f.Enclose,
		exact: only(0, facts.atZero),
		image: func(z span) span { return closed(f.Enclose(0, z.interval())).meet(facts.values) },
	}
}

func single(num, den int64, powers ...int) pfaffian.Poly {
	return pfaffian.Poly{{Coeff: big.NewRat(num, den), Powers: powers}}
}

func inverse(z interval.I) interval.I {
	switch {
	case z.Lo == 0 && z.Hi > 0: // the argument never reaches this end
		return interval.I{Lo: max(interval.Down(1/z.Hi), 0), Hi: math.Inf(1)}
	case z.Hi == 0 && z.Lo < 0:
		return inverse(z.Neg()).Neg()
	}
	return interval.Point(1).Div(z)
}

var reciprocalLink = pfaffian.Link{Formula: "1/z", Derivative: single(-1, 1, 0, 2)}

// The enclosures of the next three hold on the part of z that lies in their domain.

var reciprocal = &function{
	name: "1/",
	requires: &requirement{
		formula: "z", eitherSign: true, reason: "the divisor must provably keep one sign",
		holds: func(z interval.I) bool { return !z.Contains(0) },
	},
	chain: pfaffian.Chain{Links: []pfaffian.Link{reciprocalLink}, Value: single(1, 1, 0, 1)},
	eval:  func(h, d, z []float64) { h[0] = 1 / z[0]; d[0] = -h[0] * h[0] },
	enclose: func(order int, z interval.I) interval.I {
		return inverse(z).Pow(order + 1).Scale([]float64{1, -1, 2}[order])
	},
	exact: func(z *big.Rat) *big.Rat {
		if z.Sign() == 0 {
			return nil
		}
		return new(big.Rat).Inv(z)
	},
	image: func(z span) span {
		if z.negative() {
			return closed(inverse(z.interval())).meet(positives.negate())
		}
		return closed(inverse(z.interval())).meet(positives)
	},
}

var logarithm = &function{
	name: "log", requires: positiveArgument("log", false),
	chain: pfaffian.Chain{
		Links: []pfaffian.Link{reciprocalLink, {Formula: "log(z)", Derivative: single(1, 1, 0, 1)}},
		Value: single(1, 1, 0, 0, 1),
	},
	eval: func(h, d, z []float64) { h[0], d[0] = math.Log(z[0]), 1/z[0] },
	enclose: func(order int, z interval.I) interval.I {
		if order == 0 {
			return encloseLog(z)
		}
		return reciprocal.enclose(order-1, z)
	},
	exact: only(1, new(big.Rat)),
	image: func(z span) span {
		s := closed(encloseLog(z.interval()))
		if z.lo.at == 1 {
			s.lo = end{0, z.lo.open}
		}
		if z.hi.at == 1 {
			s.hi = end{0, z.hi.open}
		}
		return s
	},
}

func encloseLog(z interval.I) interval.I {
	if z.Lo > 0 {
		return interval.Log(z)
	}
	return interval.I{Lo: math.Inf(-1), Hi: interval.Log(interval.Point(z.Hi)).Hi}
}

// One link serves: √z = z·w with w = 1/√z and w' = −w³/2.
var squareRoot = &function{
	name: "sqrt", requires: positiveArgument("sqrt", true),
	chain: pfaffian.Chain{
		Links: []pfaffian.Link{{Formula: "1/sqrt(z)", Derivative: single(-1, 2, 0, 3)}},
		Value: single(1, 1, 1, 1),
	},
	eval: func(h, d, z []float64) { h[0] = math.Sqrt(z[0]); d[0] = 0.5 / h[0] },
	enclose: func(order int, z interval.I) interval.I {
		root := interval.Sqrt(z).Meet(positives.interval())
		if order == 0 {
			return root
		}
		return inverse(root).Pow(2*order - 1).Scale([]float64{1, 0.5, -0.25}[order])
	},
	exact: func(z *big.Rat) *big.Rat {
		if z.Sign() < 0 {
			return nil
		}
		root := new(big.Rat).SetFrac(new(big.Int).Sqrt(z.Num()), new(big.Int).Sqrt(z.Denom()))
		if new(big.Rat).Mul(root, root).Cmp(z) != 0 {
			return nil
		}
		return root
	},
	image: func(z span) span {
		return closed(interval.Sqrt(z.interval())).meet(span{end{0, z.positive()}, wholeLine.hi})
	},
}
