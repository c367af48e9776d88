package expr

import (
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Form says how an evaluator encloses the sums of monomials in a formula.
type Form uint8

const (
	// Natural follows the formula as written.
	Natural Form = iota
	// Taylor also expands each sum about the centre of the box, so that large terms
	// cancel before the box's width multiplies them.
	Taylor
	// ExactTaylor does so in exact arithmetic, so that they cancel before rounding.
	ExactTaylor
)

// A Taylor form is used only if the shift to a new centre takes at most so many
// operations, and at most so many for each step of the formula. The second keeps a
// short formula with a long expansion, such as (x+y+z)^20 − 1, as it is written.
const maxShiftOps, maxShiftOpsPerStep = 100_000, 100

// A taylorForm is a polynomial with rational coefficients, ready to be expanded
// about any point: docs/proofs/geometry.md, "Taylor forms".
type taylorForm struct {
	// monomials holds every divisor of each monomial that it holds.
	monomials   []monomial
	rounded     []interval.I // their coefficients
	numerators  []*big.Float // the same, exactly, over the denominator
	denominator *big.Float
	shift       []shiftOp
	degree      int
}

type monomial [MaxHessian]int

// A shiftOp is one step of Horner's shift: coefficient to gains from·centre[axis].
type shiftOp struct{ to, from, axis int }

// TaylorDegree returns the highest degree of a sum that an evaluator's Form
// affects, or 0 if there is none.
func (e *Expr) TaylorDegree() (degree int) {
	for _, form := range e.taylorForms() {
		degree = max(degree, form.degree)
	}
	return degree
}

// buildTaylorForms returns the form of each step that is a sum of monomials.
func (e *Expr) buildTaylorForms() map[int]*taylorForm {
	forms, z := map[int]*taylorForm{}, newNormalizer(nil)
	for i, s := range e.tape {
		if s.summands == nil || e.dim > MaxHessian {
			continue
		}
		parts := make([]poly, len(s.summands))
		for k, n := range s.summands {
			parts[k] = z.expand(n)
		}
		if p := z.sum(parts...); !p.opaque && p.degree >= 2 {
			if form := newTaylorForm(p, e.slot, min(maxShiftOps, maxShiftOpsPerStep*len(e.tape))); form != nil {
				forms[i] = form
			}
		}
	}
	return forms
}

// newTaylorForm returns nil if the shift would take more than so many operations.
func newTaylorForm(p poly, slot []int, maxOps int) *taylorForm {
	f, index, common := &taylorForm{degree: p.degree}, map[monomial]int{}, big.NewInt(1)
	for _, t := range p.terms {
		var m monomial
		for _, factor := range t.factors {
			if slot[factor.symbol] < 0 {
				return nil
			}
			m[slot[factor.symbol]] = factor.power
		}
		index[m], f.monomials = len(f.monomials), append(f.monomials, m)
		missing := new(big.Int).GCD(nil, nil, common, t.coeff.Denom())
		common.Mul(common, missing.Quo(t.coeff.Denom(), missing))
	}
	if !f.planShift(index, maxOps) {
		return nil
	}
	f.denominator, f.rounded = new(big.Float).SetInt(common), make([]interval.I, len(f.monomials))
	f.numerators = slices.Repeat([]*big.Float{new(big.Float)}, len(f.monomials))
	for i, t := range p.terms {
		f.rounded[i] = ratSpan(t.coeff).interval()
		f.numerators[i] = new(big.Float).SetInt(new(big.Rat).Mul(t.coeff, new(big.Rat).SetInt(common)).Num())
	}
	return f
}

// planShift adds the divisors of the monomials, and lists the operations.
func (f *taylorForm) planShift(index map[monomial]int, maxOps int) bool {
	for i := 0; i < len(f.monomials); i++ {
		for axis, power := range f.monomials[i] {
			lower := f.monomials[i]
			lower[axis]--
			if _, known := index[lower]; power > 0 && !known {
				index[lower], f.monomials = len(f.monomials), append(f.monomials, lower)
			}
			if maxOps -= power; maxOps < 0 {
				return false
			}
		}
	}
	for axis := range MaxHessian {
		falling := slices.SortedFunc(slices.Values(f.monomials), func(a, b monomial) int { return b[axis] - a[axis] })
		for pass := range falling[0][axis] {
			for _, m := range falling {
				if lower := m; m[axis] > pass {
					lower[axis]--
					f.shift = append(f.shift, shiftOp{index[lower], index[m], axis})
				}
			}
		}
	}
	return true
}

// about encloses the coefficients of the expansion about a centre, in out.
func (f *taylorForm) about(out []interval.I, centre *[MaxHessian]float64) []interval.I {
	out = append(out[:0], f.rounded...)
	for _, op := range f.shift {
		out[op.to] = add(out[op.to], out[op.from].Scale(centre[op.axis]))
	}
	return out
}

// exactlyAbout is like about, but rounds each coefficient once. At the largest
// precision, sums and products of big floats are exact.
func (f *taylorForm) exactlyAbout(out []interval.I, centre *[MaxHessian]float64) []interval.I {
	c := make([]big.Float, len(f.numerators))
	for i, n := range f.numerators {
		c[i].SetPrec(big.MaxPrec).Set(n)
	}
	var x, product, quotient big.Float
	product.SetPrec(big.MaxPrec)
	for _, op := range f.shift {
		c[op.to].Add(&c[op.to], product.Mul(&c[op.from], x.SetFloat64(centre[op.axis])))
	}
	out = out[:0]
	for i := range c {
		nearest, _ := quotient.SetPrec(53).Quo(&c[i], f.denominator).Float64()
		if out = append(out, interval.Rounded(nearest)); c[i].Sign() == 0 {
			out[i] = zero
		}
	}
	return out
}

// expansion is an evaluator's workspace for Taylor forms.
type expansion struct {
	coefficients []interval.I
	powers       [MaxHessian][]interval.I // of the offset from the centre
}

// enclose returns the range of f over a box of n coordinates, and meets j with its derivatives.
func (w *expansion) enclose(f *taylorForm, form Form, box []interval.I, j *jet) (value interval.I) {
	var centre [MaxHessian]float64
	for a, side := range box {
		centre[a] = side.Mid()
		offset := side.Shift(-centre[a])
		w.powers[a] = append(w.powers[a][:0], one)
		for k := 1; k <= f.degree; k++ {
			w.powers[a] = append(w.powers[a], offset.Pow(k))
		}
	}
	if form == ExactTaylor {
		w.coefficients = f.exactlyAbout(w.coefficients, &centre)
	} else {
		w.coefficients = f.about(w.coefficients, &centre)
	}
	var sum jet
	n := len(box)
	for i, m := range f.monomials {
		c := w.coefficients[i]
		value = add(value, w.term(c, &m, n))
		for r, at := 0, n; r < n; r, at = r+1, at+r+1 {
			if m[r] == 0 {
				continue
			}
			first, slope := m, c.Scale(float64(m[r]))
			first[r]--
			sum[r] = add(sum[r], w.term(slope, &first, n))
			for col, power := range first[:r+1] {
				if second := first; power > 0 {
					second[col]--
					sum[at+col] = add(sum[at+col], w.term(slope.Scale(float64(power)), &second, n))
				}
			}
		}
	}
	for k := range n + n*(n+1)/2 {
		j[k] = j[k].Meet(sum[k])
	}
	return value
}

func (w *expansion) term(c interval.I, m *monomial, n int) interval.I {
	for a, power := range m[:n] {
		c = mul(c, w.powers[a][power])
	}
	return c
}
