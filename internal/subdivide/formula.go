package subdivide

import (
	"math/big"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Formulas returns the field of some formulas in dim variables, at most MaxDim
// and at least the Dim of each.
func Formulas(dim int, formulas ...*expr.Expr) Field {
	return &formulaField{dim: dim, formulas: formulas}
}

// FormulaSection returns the field whose value at t is that of some formulas at
// origin + Σ t[j]·axes[j]. The origin has at most MaxDim coordinates.
func FormulaSection(formulas []*expr.Expr, origin []float64, axes [][]float64) Field {
	return &formulaField{dim: len(axes), formulas: formulas, origin: origin, axes: axes}
}

type formulaField struct {
	dim      int
	formulas []*expr.Expr
	// origin is nil unless the field is a section.
	origin []float64
	axes   [][]float64
}

func (f *formulaField) Dim() int     { return f.dim }
func (f *formulaField) Outputs() int { return len(f.formulas) }

func (f *formulaField) ExactSign(k int, x []*big.Rat) (int, bool) {
	if f.origin != nil {
		return 0, false
	}
	return f.formulas[k].ExactSign(x)
}

func (f *formulaField) NewEncloser() Encloser {
	e := &formulaEncloser{formulaField: f, values: make([]interval.I, len(f.formulas))}
	for _, formula := range f.formulas {
		e.evaluators, e.degrees = append(e.evaluators, formula.NewEvaluator()), append(e.degrees, formula.TaylorDegree())
	}
	return e
}

type formulaEncloser struct {
	*formulaField
	evaluators []*expr.Evaluator
	degrees    []int // of their Taylor forms
	values     []interval.I
	x, grad    [MaxDim]interval.I
	hess       [MaxDim * MaxDim]interval.I
}

// arguments encloses the formulas' own variables over b.
func (e *formulaEncloser) arguments(b Box) []interval.I {
	if e.origin == nil {
		e.x = b.X
		return e.x[:b.N]
	}
	for i, o := range e.origin {
		e.x[i] = interval.Point(o)
		for j, axis := range e.axes {
			e.x[i] = e.x[i].Add(b.X[j].Scale(axis[i]))
		}
	}
	return e.x[:len(e.origin)]
}

// along turns derivatives by the formulas' own variables into ones by the field's.
func (e *formulaEncloser) along(partials []interval.I) (out [MaxDim]interval.I) {
	if e.origin == nil {
		copy(out[:], partials)
		return out
	}
	for j, axis := range e.axes {
		for i, p := range partials {
			out[j] = out[j].Add(p.Scale(axis[i]))
		}
	}
	return out
}

func (e *formulaEncloser) Values(p Point) []interval.I {
	x := e.arguments(PointBox(e.dim, p))
	for k, ev := range e.evaluators {
		if e.values[k] = ev.Enclose(x); e.values[k].Sign() == 0 && e.degrees[k] > 0 {
			ev.Form = expr.ExactTaylor
			e.values[k] = ev.EncloseHessian(e.grad[:len(x)], e.hess[:len(x)*len(x)], x)
		}
	}
	return e.values
}

func (e *formulaEncloser) Enclose(boxes []Box, jets []Jet) {
	for i, b := range boxes {
		for k := range e.evaluators {
			// Subdivision could never tell the zero function from a small one.
			if jet := &jets[i*len(e.evaluators)+k]; e.formulas[k].IsZero() {
				*jet = Jet{Smooth: true}
			} else {
				e.enclose(k, b, jet)
			}
		}
	}
}

// enclose turns to the dearer forms of a polynomial only where they could decide
// what the cheaper could not.
func (e *formulaEncloser) enclose(k int, b Box, j *Jet) {
	e.encloseAs(expr.Natural, e.evaluators[k], b, j)
	if j.Value.Sign() != 0 || e.degrees[k] == 0 {
		return
	}
	// Up to degree 3 the Hessian is linear, and so enclosed exactly as it is written.
	if e.degrees[k] > 3 && j.loose(b) && !j.noisy(b) {
		e.encloseAs(expr.Taylor, e.evaluators[k], b, j)
	}
	if j.Value.Sign() == 0 && j.noisy(b) {
		e.encloseAs(expr.ExactTaylor, e.evaluators[k], b, j)
	}
}

// A jet is worth sharpening if its error is above this share of the function's
// change over the box. Shares from 1/16 to 1/2 take nearly as many cells.
const tolerated = 0.25

// change is about how much the function changes from the centre of b to a corner.
func (j *Jet) change(b Box) (sum float64) {
	for a, r := range b.Reach() {
		sum += j.Slope[a].Mig() * r
	}
	return sum
}

// noisy reports whether rounding matters, and loose whether the box's width does.
func (j *Jet) noisy(b Box) bool { return j.At.Contains(0) && j.At.Width() > tolerated*j.change(b) }

func (j *Jet) loose(b Box) bool {
	spread := 0.0
	for a, r := range b.Reach() {
		spread += j.Grad[a].Rad() * r
	}
	return spread > tolerated*j.change(b)
}

func (e *formulaEncloser) encloseAs(form expr.Form, ev *expr.Evaluator, b Box, j *Jet) {
	x := e.arguments(PointBox(b.N, b.Centre()))
	n := len(x)
	grad, hess := e.grad[:n], e.hess[:n*n]
	if ev.Form = form; form == expr.ExactTaylor {
		j.At = ev.EncloseHessian(grad, hess, x)
	} else {
		j.At = ev.EncloseGradient(grad, x)
	}
	j.Slope = e.along(grad)
	j.Value = ev.EncloseHessian(grad, hess, e.arguments(b))
	j.Grad, j.Smooth = e.along(grad), true
	for r := range n {
		j.Hess[r] = e.along(hess[r*n:][:n])
	}
	if e.origin != nil {
		e.alongColumns(j, b.N, n)
	}
	j.Tighten(b)
}

// alongColumns finishes a section's Hessian, whose n rows are still by the formulas' variables.
func (e *formulaEncloser) alongColumns(j *Jet, dim, n int) {
	rows := j.Hess
	j.Hess = [MaxDim][MaxDim]interval.I{}
	for c := range dim {
		for r := range n {
			e.grad[r] = rows[r][c]
		}
		j.Hess[c] = e.along(e.grad[:n])
		for r := range c {
			j.Hess[c][r] = j.Hess[r][c]
		}
	}
}
