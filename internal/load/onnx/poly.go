package onnx

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// Bounds on one normal form. No activation comes near them.
const (
	maxTerms = 256
	maxPower = 64
	maxBits  = 1 << 12
)

// atom is a factor that algebra does not look into: the variable t, a constant
// known only within a ball, an activation of a polynomial, or a reciprocal.
type atom struct {
	id int
	atomKey
	value *ball // of a constant
}

type atomKey struct {
	act activation.Func // nil with an arg: the reciprocal of arg, which is never 0
	arg *poly
	dev float64 // the atom is within dev of act(arg)
}

// factor is a power of an atom. Only constants have negative powers.
type factor struct {
	atom  *atom
	power int
}

// monomial is a rational times factors sorted by atom.
type monomial struct {
	coef    *big.Rat
	factors []factor
}

// poly is a function of one variable t in normal form: a sum of monomials,
// sorted and merged. Equal forms are the same pointer.
type poly struct {
	terms  []monomial
	degree int // the most factors that vary in one term
}

// algebra builds normal forms. All its arithmetic is exact.
type algebra struct {
	allowance    *allowance
	polys        map[string]*poly
	atoms        map[atomKey]*atom
	atomCount    int
	zero, one, t *poly
	variable     *atom
	root2        *poly
}

func newAlgebra(a *allowance) *algebra {
	s := &algebra{allowance: a, polys: map[string]*poly{}, atoms: map[atomKey]*atom{}}
	s.variable = s.newAtom(atom{})
	s.zero, s.one, s.t = s.number(0), s.number(1), s.of(s.variable)
	s.root2 = s.constant(ball{mid: 2}.sqrt())
	return s
}

func (s *algebra) newAtom(a atom) *atom {
	s.atomCount++
	a.id = s.atomCount
	return &a
}

func (s *algebra) of(a *atom) *poly {
	return s.normal([]monomial{{big.NewRat(1, 1), []factor{{a, 1}}}})
}

// atom returns the polynomial that is just the atom with this key. A key that
// deviates does not determine the function, so it never shares its atom.
func (s *algebra) atom(key atomKey) *poly {
	if s.atoms[key] == nil || key.dev != 0 {
		s.atoms[key] = s.newAtom(atom{atomKey: key})
	}
	return s.of(s.atoms[key])
}

func (s *algebra) number(x float64) *poly { return s.constant(ball{mid: x}) }

// constant returns a rational if b is exact, and otherwise a new atom.
func (s *algebra) constant(b ball) *poly {
	if !b.finite() {
		refuse("a constant is infinite or overflows")
	}
	if b.rad == 0 {
		return s.normal([]monomial{{coef: new(big.Rat).SetFloat64(b.mid)}})
	}
	return s.of(s.newAtom(atom{value: &b}))
}

func compareFactors(a, b []factor) int {
	return slices.CompareFunc(a, b, func(f, g factor) int {
		return cmp.Or(cmp.Compare(f.atom.id, g.atom.id), cmp.Compare(f.power, g.power))
	})
}

// normal returns the sum of the monomials, which it may reorder.
func (s *algebra) normal(terms []monomial) *poly {
	slices.SortFunc(terms, func(a, b monomial) int { return compareFactors(a.factors, b.factors) })
	p := &poly{}
	for _, m := range terms {
		if last := len(p.terms) - 1; last >= 0 && slices.Equal(p.terms[last].factors, m.factors) {
			p.terms[last].coef = new(big.Rat).Add(p.terms[last].coef, m.coef)
		} else {
			p.terms = append(p.terms, m)
		}
	}
	p.terms = slices.DeleteFunc(p.terms, func(m monomial) bool { return m.coef.Sign() == 0 })
	var key []byte
	for _, m := range p.terms {
		if m.coef.Num().BitLen()+m.coef.Denom().BitLen() > maxBits {
			tooIntricate()
		}
		p.degree = max(p.degree, m.degree())
		key = append(m.coef.Denom().Append(append(m.coef.Num().Append(key, 16), '/'), 16), ';')
		key = binary.AppendUvarint(key, uint64(len(m.factors)))
		for _, f := range m.factors {
			key = binary.AppendVarint(binary.AppendUvarint(key, uint64(f.atom.id)), int64(f.power))
		}
	}
	s.allowance.spend(len(terms) + len(key)/32)
	if s.polys[string(key)] == nil {
		s.polys[string(key)] = p
	}
	return s.polys[string(key)]
}

func tooIntricate() { refuse("its elementwise formula is too intricate to be an activation") }

// varying returns the factors that are not constants.
func (m monomial) varying() []factor {
	return slices.DeleteFunc(slices.Clone(m.factors), func(f factor) bool { return f.atom.value != nil })
}

func (m monomial) degree() int {
	degree := 0
	for _, f := range m.factors {
		if f.atom.value == nil {
			degree += f.power
		}
	}
	return degree
}

func (m monomial) times(n monomial) monomial {
	all := slices.Concat(m.factors, n.factors)
	slices.SortFunc(all, func(f, g factor) int { return cmp.Compare(f.atom.id, g.atom.id) })
	var merged []factor
	for _, f := range all {
		if last := len(merged) - 1; last >= 0 && merged[last].atom == f.atom {
			f.power, merged = f.power+merged[last].power, merged[:last]
		}
		if max(f.power, -f.power) > maxPower || len(merged) == maxPower {
			tooIntricate()
		}
		if f.power != 0 {
			merged = append(merged, f)
		}
	}
	return monomial{new(big.Rat).Mul(m.coef, n.coef), merged}
}

// inverse returns 1/m as a formal monomial.
func (m monomial) inverse() monomial {
	return monomial{new(big.Rat).Inv(m.coef), mapped(m.factors, func(f factor) factor { return factor{f.atom, -f.power} })}
}

// coefficient encloses the product of the rational and the constant factors.
func (m monomial) coefficient() ball {
	b := ballOfRat(m.coef)
	for _, f := range m.factors {
		if f.atom.value == nil {
			continue
		}
		for range f.power {
			b = b.mul(*f.atom.value)
		}
		for range -f.power {
			b = b.div(*f.atom.value)
		}
	}
	return b
}

func (s *algebra) add(ps ...*poly) *poly {
	return s.normal(slices.Concat(mapped(ps, func(p *poly) []monomial { return p.terms })...))
}

func (s *algebra) sub(p, q *poly) *poly { return s.add(p, s.scale(-1, q)) }

func (s *algebra) scale(x float64, p *poly) *poly { return s.mul(s.number(x), p) }

func (s *algebra) mul(p, q *poly) *poly {
	if len(p.terms)*len(q.terms) > maxTerms {
		tooIntricate()
	}
	var terms []monomial
	for _, m := range p.terms {
		for _, n := range q.terms {
			terms = append(terms, m.times(n))
		}
	}
	return s.normal(terms)
}

// div divides by a constant.
func (s *algebra) div(p, c *poly) *poly {
	inverse := ball{mid: 1}.div(c.value()) // refuses a divisor that may be zero
	if len(c.terms) > 1 {
		return s.mul(p, s.constant(inverse))
	}
	return s.mul(p, s.normal([]monomial{c.terms[0].inverse()}))
}

// value encloses a polynomial of degree 0.
func (p *poly) value() ball {
	var sum ball
	for _, m := range p.terms {
		sum = sum.add(m.coefficient())
	}
	return sum
}

// sign is 1 or −1 for a constant that is proved to have that sign, and otherwise 0.
func (p *poly) sign() int {
	if p.degree > 0 {
		return 0
	}
	return p.value().interval().Sign()
}

// float returns the value of p if that is exactly a float64.
func (p *poly) float() (float64, bool) {
	if p.degree > 0 {
		return 0, false
	}
	b := p.value()
	return b.mid, b.rad == 0 && b.finite()
}

// varyingAtoms lists the atoms of p that are not constants, newest first.
func (p *poly) varyingAtoms() []*atom {
	var atoms []*atom
	for _, m := range p.terms {
		for _, f := range m.varying() {
			atoms = append(atoms, f.atom)
		}
	}
	slices.SortFunc(atoms, func(a, b *atom) int { return cmp.Compare(b.id, a.id) })
	return slices.Compact(atoms)
}

// split writes p as q·a + rest, where rest has no factor a.
func (s *algebra) split(p *poly, a *atom) (q, rest *poly) {
	var with, without []monomial
	for _, m := range p.terms {
		if slices.ContainsFunc(m.factors, func(f factor) bool { return f.atom == a }) {
			with = append(with, m.times(monomial{big.NewRat(1, 1), []factor{{a, -1}}}))
		} else {
			without = append(without, m)
		}
	}
	return s.normal(with), s.normal(without)
}

// multiples returns the constants c for which c·u cancels a term of p with
// u's first term of highest degree. They are proposals: callers verify them.
func (s *algebra) multiples(p, u *poly) []*poly {
	if u.degree == 0 {
		return nil
	}
	lead := u.terms[slices.IndexFunc(u.terms, func(m monomial) bool { return m.degree() == u.degree })]
	if lead.coefficient().interval().Contains(0) {
		return nil
	}
	var found []*poly
	for _, m := range p.terms {
		if slices.Equal(m.varying(), lead.varying()) {
			found = append(found, s.normal([]monomial{m.times(lead.inverse())}))
		}
	}
	return found
}

// affine finds constants with p = c·u + d, where c is not formally zero.
func (s *algebra) affine(p, u *poly) (c, d *poly, ok bool) {
	for _, c := range s.multiples(p, u) {
		if d := s.sub(p, s.mul(c, u)); d.degree == 0 {
			return c, d, true
		}
	}
	return nil, nil, false
}

// only finds constants with p = c·a + d for an atom a of the given activation.
func (s *algebra) only(p *poly, act activation.Func) (a *atom, c, d *poly, ok bool) {
	atoms := p.varyingAtoms()
	if p.degree != 1 || len(atoms) != 1 || atoms[0].act != act {
		return nil, nil, nil, false
	}
	c, d = s.split(p, atoms[0])
	return atoms[0], c, d, true
}
