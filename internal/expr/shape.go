package expr

import (
	"math/big"
	"slices"
)

// A Layer is a formula c + Σ d_k·sigmoid(a_k·x + b_k), in any spelling.
type Layer struct {
	Width int
	// Weights holds the a_k, or is nil unless all are rational. If all units are
	// tanh it holds their own weights, which are half of those.
	Weights [][]*big.Rat
}

// maxLayerWeights limits the matrix that [Expr.Layer] writes out.
const maxLayerWeights = 1 << 20

// Layer reports whether the formula is one hidden layer of sigmoid or tanh units.
func (e *Expr) Layer() (Layer, bool) {
	z := newNormalizer(nil)
	p := z.expand(e.root)
	var units []unit
	for _, t := range p.terms {
		if u, ok := z.unit(varying(t)); ok {
			units = append(units, u)
		} else if t.degree() > 0 {
			return Layer{}, false
		}
	}
	mixed := slices.ContainsFunc(units, func(u unit) bool { return !u.tanh })
	layer, seen, rational := Layer{}, map[string]bool{}, len(units)*e.dim <= maxLayerWeights
	for _, u := range units {
		if u.tanh && mixed {
			u.argument = z.sum(u.argument, u.argument)
		}
		if u.argument.opaque {
			return Layer{}, false
		}
		if !seen[u.key] {
			seen[u.key] = true
			layer.Width++
			if rational {
				row := e.weights(u.argument)
				layer.Weights, rational = append(layer.Weights, row), row != nil
			}
		}
	}
	if !rational {
		layer.Weights = nil
	}
	return layer, layer.Width > 0
}

// A unit is an affine image of sigmoid(argument + constant), or of tanh(argument).
type unit struct {
	argument poly
	tanh     bool
	key      string // equal only for the same function
}

// varying returns the factors of t that are not constants.
func varying(t term) []factor {
	return slices.DeleteFunc(slices.Clone(t.factors), func(f factor) bool { return f.symbol < 0 })
}

// unit recognises sigmoid(u), tanh(u), 1/(a + b·exp(u)) and exp(u)/(a + b·exp(u)),
// for an affine u and rational a and b of one sign.
func (z *normalizer) unit(factors []factor) (unit, bool) {
	if len(factors) == 0 || len(factors) > 2 || slices.ContainsFunc(factors, func(f factor) bool { return f.power > 1 || f.symbol < firstFunction }) {
		return unit{}, false
	}
	last := z.calls[factors[len(factors)-1].symbol]
	inner := z.expand(last.args[0])
	u := unit{argument: inner, tanh: last.fn.name == "tanh", key: z.key(last)}
	if last.fn != reciprocal {
		return u, len(factors) == 1 && (u.tanh || last.fn.name == "sigmoid") && inner.isAffine()
	}
	if len(inner.terms) != 2 {
		return unit{}, false
	}
	a, b := inner.terms[0], inner.terms[1]
	if len(a.factors) != 0 || len(b.factors) != 1 || a.coeff.Sign() != b.coeff.Sign() || len(factors) == 2 && factors[0] != b.factors[0] {
		return unit{}, false
	}
	var ok bool
	u.argument, ok = z.exponent(b.factors[0])
	return u, ok
}

func (p poly) isAffine() bool {
	return !p.opaque && p.degree <= 1 && !slices.ContainsFunc(p.symbols(), func(s int) bool { return s >= firstFunction })
}

// exponent returns u, if f is exp(u) for an affine u.
func (z *normalizer) exponent(f factor) (poly, bool) {
	if f.symbol < firstFunction {
		return poly{}, false
	}
	n, power := z.calls[f.symbol], int64(f.power)
	if n.fn == reciprocal {
		n, power = n.args[0], -power
	}
	if n.op != opCall || n.fn.name != "exp" {
		return poly{}, false
	}
	u := z.mul(z.expand(n.args[0]), constantPoly(big.NewRat(power, 1)))
	return u, u.isAffine()
}

// weights returns the coefficient of each variable in an affine p, or nil unless all are rational.
func (e *Expr) weights(p poly) []*big.Rat {
	row := slices.Repeat([]*big.Rat{new(big.Rat)}, e.dim)
	for _, t := range p.terms {
		if t.degree() == 0 {
			continue
		}
		if len(t.factors) > 1 {
			return nil
		}
		row[e.slot[t.factors[0].symbol]] = t.coeff
	}
	return row
}

// An ExponentialSum is a formula Σ d_i·exp(ν_i·x), for real vectors ν_i.
type ExponentialSum struct {
	// Terms is at least the number of distinct ν_i, and Constant is set if 0 is counted among them.
	Terms    int
	Constant bool
}

// ExponentialSum reports whether the formula is a sum of exponentials of affine functions.
func (e *Expr) ExponentialSum() (ExponentialSum, bool) {
	z := newNormalizer(nil)
	p, frequencies := z.expand(e.root), map[string]bool{}
	for _, t := range p.terms {
		var exponents []poly
		for _, f := range varying(t) {
			u, ok := z.exponent(f)
			if !ok {
				return ExponentialSum{}, false
			}
			exponents = append(exponents, u)
		}
		total := z.sum(exponents...)
		if total.opaque {
			return ExponentialSum{}, false
		}
		total.terms = slices.DeleteFunc(total.terms, func(t term) bool { return t.degree() == 0 })
		frequencies[total.key()] = true
	}
	return ExponentialSum{len(frequencies), frequencies[""]}, p.degree > 0 && !p.opaque
}
