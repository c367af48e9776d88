package expr

import (
	"cmp"
	"math/big"
	"slices"
)

// maxRootTerms limits the square root that completeSquare looks for.
const maxRootTerms = 200

// splitSquare returns the factors of n if it is a multiple of g² − r for a rational
// r, however it is written, and otherwise n. Two level sets of g that nearly
// coincide have this form, and so has a square that was multiplied out.
func splitSquare(n *node) []*node {
	z := newNormalizer(nil)
	root, r, ok := z.completeSquare(z.expand(n))
	if !ok {
		return []*node{n}
	}
	variables, g := map[int]*node{}, newGraph()
	n.walk(map[*node]bool{}, func(m *node) {
		if m.op == opVariable {
			variables[m.k] = m
		}
	})
	var terms []*node
	for _, t := range root.terms {
		term := g.number(t.coeff)
		for _, f := range t.factors {
			term = g.product(term, g.power(cmp.Or(variables[f.symbol], z.calls[f.symbol]), f.power))
		}
		terms = append(terms, term)
	}
	switch level := g.sum(terms); r.Sign() {
	case -1:
		return nil
	case 0:
		return []*node{level}
	default:
		offset := g.call(squareRoot, g.number(r))
		return []*node{g.sum([]*node{level, offset}), g.difference(level, offset)}
	}
}

// completeSquare writes p as a multiple of root² − r. As in long division, each term
// of the root cancels the leading term of what is left.
func (r *ring) completeSquare(p poly) (root poly, rest *big.Rat, ok bool) {
	if p.opaque || p.degree < 2 || p.symbols()[0] < 0 {
		return root, nil, false
	}
	top := p.terms[len(p.terms)-1]
	p = r.mul(p, constantPoly(new(big.Rat).Inv(top.coeff)))
	var lead []factor
	for _, f := range top.factors {
		if lead = append(lead, factor{f.symbol, f.power / 2}); f.power%2 == 1 {
			return root, nil, false
		}
	}
	root = collect([]term{{big.NewRat(1, 1), lead}})
	for range maxRootTerms {
		left := r.sum(p, r.negate(r.mul(root, root)))
		if c, constant := left.rational(); constant {
			return root, new(big.Rat).Neg(c), true
		}
		if left.opaque {
			break
		}
		next := left.terms[len(left.terms)-1]
		quotient, divides := divideFactors(next.factors, lead)
		if !divides {
			break
		}
		root = r.sum(root, collect([]term{{new(big.Rat).Mul(next.coeff, big.NewRat(1, 2)), quotient}}))
	}
	return root, nil, false
}

// divideFactors divides one monomial by another, if that leaves no negative power.
func divideFactors(a, b []factor) ([]factor, bool) {
	a = slices.Clone(a)
	for _, f := range b {
		i := slices.IndexFunc(a, func(g factor) bool { return g.symbol == f.symbol && g.power >= f.power })
		if i < 0 {
			return nil, false
		}
		a[i].power -= f.power
	}
	return slices.DeleteFunc(a, func(f factor) bool { return f.power == 0 }), true
}
