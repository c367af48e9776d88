package onnx

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Every rewrite in this file is an identity of real functions, applied only
// after its pattern is verified on normal forms. docs/proofs/lowering.md lists
// them under the numbers cited here. A nil result means that none applies.

// apply returns act(u), as it stands.
func (s *algebra) apply(act activation.Func, u *poly) *poly {
	if u.degree == 0 {
		return s.constant(ballOf(act.Enclose(0, u.value().interval())))
	}
	return s.atom(atomKey{act: act, arg: u})
}

// function returns an elementwise operator of u.
func (s *algebra) function(f function, u *poly) *poly {
	if act, ok := namesakes[f.name]; ok {
		return s.apply(act, u)
	}
	alpha, beta := s.number(f.alpha), s.number(f.beta)
	switch f.name {
	case "Relu":
		return s.relu(u)
	case "LeakyRelu":
		return s.add(s.mul(alpha, u), s.mul(s.sub(s.one, alpha), s.relu(u)))
	case "Clip":
		return s.apply(activation.Clip(f.alpha, f.beta), u)
	case "HardSigmoid":
		return s.apply(activation.Clip(0, 1), s.add(s.mul(alpha, u), beta))
	case "Elu":
		return s.elu(u, s.one, alpha)
	case "Selu":
		return s.mul(beta, s.elu(u, s.one, alpha))
	case "Celu":
		if alpha.sign() > 0 {
			return s.elu(s.div(u, alpha), alpha, alpha)
		}
	case "GeluTanh":
		return s.apply(activation.GELUTanh(f.alpha, f.beta), u)
	case "Swish":
		return s.product(u, s.apply(activation.Sigmoid, s.mul(alpha, u)))
	case "Softplus":
		return s.softplus(u)
	case "Exp":
		return s.exp(u)
	case "Log":
		return s.log(u)
	case "Reciprocal":
		return s.reciprocal(u)
	case "Sqrt":
		if u.degree == 0 {
			return s.constant(u.value().sqrt())
		}
	case "Power":
		if u.degree == 0 {
			return s.apply(activation.Power(f.alpha), u)
		}
	}
	return nil
}

// namesakes are the operators that are an activation and need no rewriting.
var namesakes = map[string]activation.Func{
	"Atan": activation.Arctan, "Erf": activation.Erf, "Gelu": activation.GELU,
	"HardSwish": activation.HardSwish, "Mish": activation.Mish, "Sigmoid": activation.Sigmoid,
	"Softsign": activation.Softsign, "Tanh": activation.Tanh, "Sin": activation.Sin, "Cos": activation.Cos,
	"Floor": activation.Floor, "Ceil": activation.Ceil, "Round": activation.Round, "Sign": activation.Sign,
}

// relu turns a ReLU of a falling ReLU into a clip (1).
func (s *algebra) relu(u *poly) *poly {
	a, c, d, ok := s.only(u, activation.ReLU)
	if !ok || c.sign() >= 0 || d.sign() <= 0 {
		return s.apply(activation.ReLU, u)
	}
	top := s.scale(-1, s.div(d, c))
	if hi, ok := top.float(); ok {
		return s.add(d, s.mul(c, s.apply(activation.Clip(0, hi), a.arg)))
	}
	return s.sub(d, s.mul(d, s.apply(activation.Clip(0, 1), s.div(a.arg, top))))
}

// elu returns the function that is above·v for v > 0 and below·(eᵛ − 1) otherwise (2).
func (s *algebra) elu(v, above, below *poly) *poly {
	if above.sign() != 0 {
		if alpha, ok := s.div(below, above).float(); ok && alpha > 0 {
			return s.mul(above, s.apply(activation.ELU(alpha), v))
		}
	}
	return s.add(s.mul(below, s.apply(activation.ELU(1), v)), s.mul(s.sub(above, below), s.relu(v)))
}

// absolute finds constants with p = c·|v| + d, where |v| is 2·relu(v) − v.
func (s *algebra) absolute(p *poly) (v, c, d *poly, ok bool) {
	for _, a := range p.varyingAtoms() {
		if a.act == activation.ReLU {
			if c, d, ok := s.affine(p, s.sub(s.scale(2, s.of(a)), a.arg)); ok {
				return a.arg, c, d, true
			}
		}
	}
	return nil, nil, nil, false
}

// softplus undoes the spelling that guards against overflow (3).
func (s *algebra) softplus(u *poly) *poly {
	if v, c, d, ok := s.absolute(u); ok && d == s.zero && c.sign() < 0 {
		return s.add(s.apply(activation.Softplus, s.mul(s.scale(-1, c), v)), s.mul(c, s.relu(v)))
	}
	return s.apply(activation.Softplus, u)
}

// exp completes the square of a falling quadratic in one atom (4).
func (s *algebra) exp(u *poly) *poly {
	if u == s.zero {
		return s.one
	}
	if atoms := u.varyingAtoms(); u.degree == 2 && len(atoms) == 1 {
		q, c0 := s.split(u, atoms[0])
		if c2, c1 := s.split(q, atoms[0]); c2.sign() < 0 {
			shift := s.div(c1, s.scale(2, c2))
			z := s.mul(s.constant(c2.value().neg().sqrt()), s.add(s.of(atoms[0]), shift))
			return s.mul(s.exp(s.sub(c0, s.mul(c2, s.mul(shift, shift)))), s.apply(activation.Gaussian, z))
		}
	}
	return s.apply(activation.Exp, u)
}

// exponential is c·eᵘ.
type exponential struct{ c, u *poly }

// exponentials writes p as a sum of one or two exponentials whose coefficients
// have the same sign. A constant counts as one with exponent 0, and comes first.
func (s *algebra) exponentials(p *poly) []exponential {
	var sum []exponential
	for _, a := range p.varyingAtoms() {
		if a.act != activation.Exp {
			return nil
		}
		var c *poly
		c, p = s.split(p, a)
		sum = append(sum, exponential{c, a.arg})
	}
	if p != s.zero {
		sum = append(sum, exponential{p, s.zero})
	}
	slices.Reverse(sum)
	if len(sum) == 0 || len(sum) > 2 || sum[0].c.sign()*sum[len(sum)-1].c.sign() != 1 {
		return nil
	}
	return sum
}

// logRatio returns log(b/a) for exponentials whose coefficients have the same sign.
func (s *algebra) logRatio(a, b exponential) *poly {
	return s.add(s.sub(b.u, a.u), s.constant(s.div(b.c, a.c).value().log()))
}

// log applies (5) and (6).
func (s *algebra) log(p *poly) *poly {
	if p.degree == 0 {
		return s.constant(p.value().log())
	}
	if a, c, d, ok := s.only(p, activation.Sigmoid); ok && s.add(c, d).sign() > 0 && d == s.zero {
		return s.sub(s.log(c), s.softplus(s.scale(-1, a.arg)))
	} else if ok && s.add(c, d) == s.zero && d.sign() > 0 {
		return s.sub(s.log(d), s.softplus(a.arg))
	}
	sum := s.exponentials(p)
	if sum == nil || sum[0].c.sign() < 0 {
		return nil
	}
	first := s.add(s.log(sum[0].c), sum[0].u)
	if len(sum) == 1 {
		return first
	}
	return s.add(first, s.softplus(s.logRatio(sum[0], sum[1])))
}

// reciprocal applies (7), or keeps the denominator of a softsign as an atom.
// Either way p is proved never to be zero.
func (s *algebra) reciprocal(p *poly) *poly {
	if p.degree == 0 {
		return s.div(s.one, p)
	}
	if sum := s.exponentials(p); sum != nil {
		first := s.div(s.exp(s.scale(-1, sum[0].u)), sum[0].c)
		if len(sum) == 1 {
			return first
		}
		return s.product(first, s.apply(activation.Sigmoid, s.scale(-1, s.logRatio(sum[0], sum[1]))))
	}
	if _, c, d, ok := s.absolute(p); ok && c.sign()*d.sign() == 1 {
		return s.atom(atomKey{arg: p})
	}
	return nil
}

// minThreshold is the least point at which a softplus may switch to the
// identity. The jump there is under 3.1e-7; PyTorch switches at 20.
const minThreshold = 15

// piecewise returns the function that is above where test > 0 and below where
// test < 0. Whichever of the two it takes at test = 0, the result holds.
func (s *algebra) piecewise(test, above, below *poly) *poly {
	gap := s.sub(above, below)
	if gap == s.zero {
		return below
	}
	if c, d, ok := s.affine(gap, test); ok && d == s.zero { // (16)
		return s.add(below, s.mul(c, s.relu(test)))
	}
	for _, a := range gap.varyingAtoms() {
		if a.arg == nil || a.dev != 0 {
			continue
		}
		k, shift, ok := s.affine(test, a.arg)
		weight, rest := s.split(gap, a)
		if !ok || k.sign() <= 0 || weight.degree > 0 {
			continue
		}
		switch a.act {
		case activation.Exp: // (17)
			if c, d, ok := s.affine(s.add(rest, weight), a.arg); ok && d == s.zero && shift == s.zero {
				return s.add(below, s.mul(weight, s.sub(s.of(a), s.one)), s.elu(a.arg, c, s.scale(-1, weight)))
			}
		case activation.Softplus: // (18)
			negated := s.div(shift, k).value().interval() // minus the threshold
			if rest == s.scale(-1, s.mul(weight, a.arg)) && negated.Hi <= -minThreshold {
				switched := s.atom(atomKey{activation.Softplus, a.arg, interval.Exp(negated).Hi})
				return s.add(below, s.mul(weight, s.sub(s.of(a), switched)))
			}
		}
	}
	return nil
}

// simplest returns p with as few atoms as (19) to (21) allow.
func (s *algebra) simplest(p *poly) *poly {
	switch p.degree {
	case 1:
		return s.absorb(p)
	case 2:
		return s.completed(p)
	}
	return p
}

// absorb returns p with a linear part folded into its activation, if p is
// c·f(v) + k·v + d and (19) or (20) applies. That saves a skip connection.
func (s *algebra) absorb(p *poly) *poly {
	atoms := p.varyingAtoms()
	if len(atoms) < 2 || atoms[0].act == nil || atoms[0].dev != 0 {
		return p
	}
	a := atoms[0]
	c, rest := s.split(p, a)
	k, d, ok := s.affine(rest, a.arg)
	if !ok {
		return p
	}
	slope := s.add(c, k)
	if slope == s.zero && slices.Contains(mirrored, a.act.Name()) {
		return s.add(d, s.mul(c, s.apply(a.act, s.scale(-1, a.arg))))
	}
	if a.act != activation.ReLU {
		return p
	}
	// The slopes are k for v < 0 and c + k for v > 0. Their ratio must be a float.
	for _, side := range [][3]*poly{{a.arg, slope, k}, {s.scale(-1, a.arg), s.scale(-1, k), s.scale(-1, slope)}} {
		if v, above, below := side[0], side[1], side[2]; above.sign() != 0 {
			if leak, ok := s.div(below, above).float(); ok {
				return s.add(d, s.mul(above, s.apply(activation.LeakyReLU(leak), v)))
			}
		}
	}
	return p
}

// completed returns c·(a + k)² + d for a quadratic in one atom (21), unless d is
// so large that digits would cancel. That saves a skip connection too.
func (s *algebra) completed(p *poly) *poly {
	atoms := p.varyingAtoms()
	if len(atoms) != 1 {
		return p
	}
	q, c0 := s.split(p, atoms[0])
	c2, c1 := s.split(q, atoms[0])
	if c2.sign() == 0 || c1 == s.zero {
		return p
	}
	shift := s.div(c1, s.scale(2, c2))
	d := s.sub(c0, s.mul(c2, s.mul(shift, shift)))
	if !(math.Abs(d.value().mid) <= 1+math.Abs(c0.value().mid)) {
		return p
	}
	return s.add(d, s.mul(c2, s.apply(activation.Square, s.add(s.of(atoms[0]), shift))))
}

// mirrored names the activations with f(v) − v = f(−v).
var mirrored = mapped([]activation.Func{
	activation.ReLU, activation.Softplus, activation.SiLU, activation.GELU, activation.GELUTanh(1, 1), activation.HardSwish,
}, activation.Func.Name)
