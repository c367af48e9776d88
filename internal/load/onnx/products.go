package onnx

import (
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// The identities of this file, numbered as in docs/proofs/lowering.md, turn
// products into activations. A nil result means that none applies.

// product multiplies, and then replaces each product that spells an activation.
func (s *algebra) product(p, q *poly) *poly {
	p = s.mul(p, q)
	for before := (*poly)(nil); p != before && p.degree > 1; {
		before = p
		for _, a := range p.varyingAtoms() {
			if q, rest := s.split(p, a); q.degree > 0 {
				if r := s.gated(q, a); r != nil {
					p = s.add(r, rest)
					break
				}
			}
		}
	}
	return p
}

// gated rewrites q·a.
func (s *algebra) gated(q *poly, a *atom) *poly {
	u := a.arg
	switch {
	case a == s.variable:
		return nil
	case a.act == nil: // (8)
		v, c, d, _ := s.absolute(u)
		z := s.mul(s.div(c, d), v)
		return s.across(q, a, z, s.div(s.apply(activation.Softsign, z), d))
	case a.act == activation.Exp:
		return s.timesExp(q, a)
	case a.act == activation.Erf: // (9)
		return s.across(q, a, u, s.sub(s.mul(s.root2, s.apply(activation.GELU, s.mul(s.root2, u))), u))
	case a.act == activation.Sigmoid && u.degree == 1: // (10)
		return s.across(q, a, u, s.apply(activation.SiLU, u))
	case a.act == activation.Sigmoid: // (12), as 2·sigmoid(u) = 1 + tanh(u/2)
		if r := s.cubicGate(q, s.scale(0.5, u)); r != nil {
			return s.scale(0.5, s.add(q, r))
		}
	case a.act == activation.Tanh:
		return s.timesTanh(q, a)
	case a.act.Name() == activation.Clip(0, 1).Name(): // (14)
		lo, hi := s.number(a.act.Params()[0]), s.number(a.act.Params()[1])
		width := s.sub(hi, lo)
		z := s.sub(s.div(s.scale(6, s.sub(u, lo)), width), s.number(3))
		return s.across(q, a, z, s.add(s.mul(lo, z), s.mul(width, s.apply(activation.HardSwish, z))))
	}
	return nil
}

// across returns q·a if q is affine in z, given that z·a equals za.
func (s *algebra) across(q *poly, a *atom, z, za *poly) *poly {
	c, d, ok := s.affine(q, z)
	if !ok {
		return nil
	}
	return s.add(s.mul(c, za), s.mul(d, s.of(a)))
}

func (s *algebra) timesTanh(q *poly, a *atom) *poly {
	u := a.arg
	if u.degree > 1 {
		return s.cubicGate(q, u)
	}
	if inner, c, d, ok := s.only(u, activation.Softplus); ok && c == s.one && d == s.zero { // (13)
		if r := s.across(q, a, inner.arg, s.atom(atomKey{activation.Mish, inner.arg, inner.dev})); r != nil {
			return r
		}
	}
	return s.across(q, a, u, s.sub(s.apply(activation.SiLU, s.scale(2, u)), u)) // (11)
}

// cubicGate rewrites q·tanh(u) if u = c1·z + c3·z³ for a multiple z of q (12).
// It looks for a multiple that makes the activation's parameters floats, and
// failing that rounds them and bounds the deviation.
func (s *algebra) cubicGate(q, u *poly) *poly {
	if q.degree != 1 || u.degree != 3 {
		return nil
	}
	var rounded *poly
	for _, k := range append([]*poly{s.number(0.5), s.one}, s.multiples(q, s.of(q.varyingAtoms()[0]))...) {
		c1, c3, ok := s.cubic(u, q, k)
		if !ok {
			continue
		}
		// With q = k·λ·w, the cubic is c1·λ·(w + c3·λ²/c1·w³).
		for _, lambda := range []*poly{s.one, c1} {
			a, b := s.mul(c1, lambda).value(), s.div(s.mul(c3, s.mul(lambda, lambda)), c1).value()
			relative := interval.Ball(1, interval.Up(a.rad/a.mid)).Mul(interval.Ball(1, interval.Up(b.rad/b.mid))).Shift(-1).Mag()
			if !(a.mid > 0 && b.mid > 0 && relative < 1e-9) {
				continue
			}
			key, scale := atomKey{act: activation.GELUTanh(a.mid, b.mid)}, s.mul(k, lambda)
			key.arg = s.div(q, scale)
			if a.rad == 0 && b.rad == 0 {
				return s.sub(s.mul(s.scale(2, scale), s.atom(key)), q)
			}
			if key.dev = interval.Up(relative / a.mid); rounded == nil {
				rounded = s.sub(s.mul(s.scale(2, scale), s.atom(key)), q)
			}
		}
	}
	return rounded
}

// cubic finds constants with u = c1·z + c3·z³, where z = q/k and c1 is not zero.
func (s *algebra) cubic(u, q, k *poly) (c1, c3 *poly, ok bool) {
	if k.sign() == 0 {
		return nil, nil, false
	}
	z := s.div(q, k)
	cube := s.mul(z, s.mul(z, z))
	for _, c3 := range s.multiples(u, cube) {
		if c1, c0, ok := s.affine(s.sub(u, s.mul(c3, cube)), z); ok && c0 == s.zero && c1.sign() != 0 {
			return c1, c3, true
		}
	}
	return nil, nil, false
}

// timesExp multiplies eᵘ into an exponential or a sigmoid in q (15).
func (s *algebra) timesExp(q *poly, a *atom) *poly {
	for _, b := range q.varyingAtoms() {
		var merged *poly
		switch {
		case b.act == activation.Exp:
			merged = s.exp(s.add(a.arg, b.arg))
		case b.act == activation.Sigmoid && s.add(a.arg, b.arg).degree == 0:
			merged = s.mul(s.exp(s.add(a.arg, b.arg)), s.sub(s.one, s.of(b)))
		default:
			continue
		}
		with, rest := s.split(q, b)
		return s.add(s.mul(with, merged), s.mul(rest, s.of(a)))
	}
	return nil
}
