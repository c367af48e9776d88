package expr

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// A poly is a polynomial with rational coefficients in numbered symbols.
// One that would cost too much to write out is opaque: only an upper bound on
// its degree is known.
type poly struct {
	terms  []term // sorted, distinct and not zero
	degree int
	opaque bool
}

type term struct {
	coeff   *big.Rat
	factors []factor // sorted by symbol
}

// Symbols from 0 are variables, then functions; both have degree 1.
// Negative symbols are irrational constants, of degree 0.
type factor struct{ symbol, power int }

const firstFunction = MaxVariables

// A ring does polynomial arithmetic until its work allowance runs out.
type ring struct{ work int }

const (
	ringAllowance = 4_000_000 // roughly words touched
	maxPairs      = 50_000    // pairs of terms in one product
)

func (r *ring) afford(cost int) bool {
	if r.work+cost > ringAllowance {
		return false
	}
	r.work += cost
	return true
}

func constantPoly(c *big.Rat) poly {
	if c.Sign() == 0 {
		return poly{}
	}
	return poly{terms: []term{{coeff: c}}}
}

func symbolPoly(symbol int) poly {
	t := term{big.NewRat(1, 1), []factor{{symbol, 1}}}
	return poly{terms: []term{t}, degree: t.degree()}
}

func (p poly) isZero() bool { return !p.opaque && len(p.terms) == 0 }

func (p poly) rational() (*big.Rat, bool) {
	switch {
	case p.isZero():
		return new(big.Rat), true
	case len(p.terms) == 1 && len(p.terms[0].factors) == 0:
		return p.terms[0].coeff, true
	}
	return nil, false
}

// symbols lists the symbols of p in increasing order.
func (p poly) symbols() []int {
	var all []int
	for _, t := range p.terms {
		for _, f := range t.factors {
			all = append(all, f.symbol)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// key is the same for equal polynomials that are not opaque.
func (p poly) key() string {
	var b strings.Builder
	for _, t := range p.terms {
		b.WriteString(" " + ratKey(t.coeff))
		for _, f := range t.factors {
			b.WriteString("*" + strconv.Itoa(f.symbol) + "^" + strconv.Itoa(f.power))
		}
	}
	return b.String()
}

// size measures the work of handling p once.
func (p poly) size() int {
	size := 0
	for _, t := range p.terms {
		words := ratBits(t.coeff) / 64
		size += 4 + len(t.factors) + words + words*words/64 // reducing a fraction is quadratic
	}
	return size
}

func (t term) degree() int {
	d := 0
	for _, f := range t.factors {
		if f.symbol >= 0 {
			d += f.power
		}
	}
	return d
}

// compareTerms orders by degree, then with high powers of early symbols first.
func compareTerms(a, b term) int {
	return cmp.Or(cmp.Compare(a.degree(), b.degree()), slices.CompareFunc(a.factors, b.factors, func(f, g factor) int {
		return cmp.Or(cmp.Compare(f.symbol, g.symbol), cmp.Compare(g.power, f.power))
	}))
}

// collect adds up like terms. It gives up on coefficients that outgrow all use.
func collect(terms []term) poly {
	slices.SortFunc(terms, compareTerms)
	var p poly
	for i := 0; i < len(terms); {
		t := terms[i]
		for i++; i < len(terms) && slices.Equal(terms[i].factors, t.factors); i++ {
			if ratBits(t.coeff) > 2*maxConstantBits {
				return poly{degree: terms[len(terms)-1].degree(), opaque: true}
			}
			t.coeff = new(big.Rat).Add(t.coeff, terms[i].coeff)
		}
		if t.coeff.Sign() != 0 {
			p.terms, p.degree = append(p.terms, t), t.degree()
		}
	}
	return p
}

func (r *ring) sum(parts ...poly) poly {
	fallback, cost := poly{}, 0
	for _, p := range parts {
		fallback.degree, fallback.opaque = max(fallback.degree, p.degree), fallback.opaque || p.opaque
		cost += p.size()
	}
	if fallback.opaque || !r.afford(cost) {
		return poly{degree: fallback.degree, opaque: true}
	}
	var terms []term
	for _, p := range parts {
		terms = append(terms, p.terms...)
	}
	return collect(terms)
}

func (r *ring) negate(p poly) poly { return r.mul(p, constantPoly(big.NewRat(-1, 1))) }

func (r *ring) mul(p, q poly) poly {
	if p.isZero() || q.isZero() {
		return poly{}
	}
	fallback := poly{degree: p.degree + q.degree, opaque: true}
	if p.opaque || q.opaque || len(p.terms)*len(q.terms) > maxPairs || !r.afford(p.size()*len(q.terms)+q.size()*len(p.terms)) {
		return fallback
	}
	terms := make([]term, 0, len(p.terms)*len(q.terms))
	for _, a := range p.terms {
		for _, b := range q.terms {
			factors, ok := mergeFactors(a.factors, b.factors)
			if !ok {
				return fallback
			}
			terms = append(terms, term{new(big.Rat).Mul(a.coeff, b.coeff), factors})
		}
	}
	return collect(terms)
}

// mergeFactors multiplies two monomials. It fails before a power can overflow,
// which the limit on degrees does not prevent for constants.
func mergeFactors(a, b []factor) ([]factor, bool) {
	out := make([]factor, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].symbol < b[0].symbol:
			out, a = append(out, a[0]), a[1:]
		case a[0].symbol > b[0].symbol:
			out, b = append(out, b[0]), b[1:]
		case a[0].power+b[0].power > 1<<29:
			return nil, false
		default:
			out, a, b = append(out, factor{a[0].symbol, a[0].power + b[0].power}), a[1:], b[1:]
		}
	}
	return append(append(out, a...), b...), true
}

func (r *ring) pow(p poly, k int) poly {
	switch {
	case k == 0:
		return constantPoly(big.NewRat(1, 1))
	case k == 1:
		return p
	case k%2 == 1:
		return r.mul(r.pow(p, k-1), p)
	}
	half := r.pow(p, k/2)
	return r.mul(half, half)
}

// partials returns the derivatives of p by its symbols of degree 1, or false if that costs too much.
func (r *ring) partials(p poly) (map[int]poly, bool) {
	if p.opaque {
		return nil, false
	}
	terms := map[int][]term{}
	for _, t := range p.terms {
		for i, f := range t.factors {
			if f.symbol < 0 {
				continue
			}
			if !r.afford(poly{terms: []term{t}}.size()) {
				return nil, false
			}
			rest := slices.Clone(t.factors)
			if rest[i].power--; f.power == 1 {
				rest = slices.Delete(rest, i, i+1)
			}
			terms[f.symbol] = append(terms[f.symbol], term{new(big.Rat).Mul(t.coeff, big.NewRat(int64(f.power), 1)), rest})
		}
	}
	out := make(map[int]poly, len(terms))
	for symbol, list := range terms {
		out[symbol] = collect(list)
	}
	return out, true
}

// quadraticMinimum returns the least value of p over all real values of its
// symbols, by completing squares. It returns nil unless p is a quadratic with
// rational coefficients that is bounded below.
func (r *ring) quadraticMinimum(p poly) *big.Rat {
	for p.degree == 2 && !p.opaque {
		symbol := p.symbols()[0]
		slopes, ok := r.partials(p)
		if symbol < 0 || !ok {
			return nil
		}
		// p = (∂p)²/(2·∂²p) + terms without this symbol.
		curvature, _ := r.partials(slopes[symbol])
		c, _ := curvature[symbol].rational()
		if c == nil || c.Sign() <= 0 {
			return nil
		}
		scale := constantPoly(new(big.Rat).Quo(big.NewRat(-1, 2), c))
		p = r.sum(p, r.mul(scale, r.pow(slopes[symbol], 2)))
	}
	least, _ := p.rational()
	return least
}
