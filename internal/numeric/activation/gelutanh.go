package activation

import (
	"math/big"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// GELUTanh returns ½z·(1 + tanh(a·(z + b·z³))) for finite a and b. The usual
// approximation of GELU has a = √(2/π) and b = 0.044715.
func GELUTanh(a, b float64) Func {
	alpha := interval.Point(2 * a)
	unknown := limit{interval.Whole(), interval.Whole()}
	f := &definition{
		name:     "gelu-tanh",
		params:   []float64{a, b},
		branches: []formula{newGate(alpha, alpha.Scale(b)).formula},
		left:     unknown,
		right:    unknown,
		chain:    func() pfaffian.Chain { return geluTanhChain(a, b) },
	}
	if a > 0 && b >= 0 {
		f.left, f.right = vanishing, identity
	}
	if a >= 0.25 && a <= 4 && (b == 0 || (b >= 0x1p-40 && b <= 4)) {
		f.eval = evalGate(2*a, 2*a*b)
	}
	return intern(f)
}

// geluTanhChain has the one function T = tanh(a(z+bz³)), with T' = (1−T²)(a+3abz²).
func geluTanhChain(a, b float64) pfaffian.Chain {
	ra, rb := new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b)
	cubic := new(big.Rat).Mul(ra, rb)
	cubic.Mul(cubic, big.NewRat(3, 1))
	var derivative pfaffian.Poly
	for i, c := range []*big.Rat{ra, cubic} {
		if c.Sign() != 0 {
			derivative = append(derivative,
				pfaffian.Term{Coeff: c, Powers: []int{2 * i}},
				pfaffian.Term{Coeff: new(big.Rat).Neg(c), Powers: []int{2 * i, 2}})
		}
	}
	return pfaffian.Chain{
		Links: []pfaffian.Link{link("tanh(("+ra.RatString()+")*(z+("+rb.RatString()+")*z^3))", derivative...)},
		Value: pfaffian.Poly{
			{Coeff: big.NewRat(1, 2), Powers: []int{1}},
			{Coeff: big.NewRat(1, 2), Powers: []int{1, 1}},
		},
	}
}
