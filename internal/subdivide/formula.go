package subdivide

import (
	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Formulas returns the field of some formulas in dim variables, at most MaxDim
// and at least the Dim of each.
func Formulas(dim int, formulas ...*expr.Expr) Field {
	return &formulaField{dim: dim, formulas: formulas}
}

// FormulaSection returns the field whose value at t is that of e at
// origin + Σ t[j]·axes[j]. The origin has at most MaxDim coordinates.
func FormulaSection(e *expr.Expr, origin []float64, axes [][]float64) Field {
	return &formulaField{dim: len(axes), formulas: []*expr.Expr{e}, origin: origin, axes: axes}
}

type formulaField struct {
	dim      int
	formulas []*expr.Expr
	// origin is nil unless the field is a section.
	origin []float64
	axes   [][]float64
}

func (f *formulaField) Dim() int         { return f.dim }
func (f *formulaField) Outputs() int     { return len(f.formulas) }
func (f *formulaField) Continuous() bool { return true }

func (f *formulaField) Vanishes(p Point) bool {
	if f.origin != nil {
		return false
	}
	for _, e := range f.formulas {
		if sign, ok := e.NewEvaluator().Sign(p[:f.dim]); !ok || sign != 0 {
			return false
		}
	}
	return true
}

func (f *formulaField) NewEncloser() Encloser {
	e := &formulaEncloser{formulaField: f, values: make([]interval.I, len(f.formulas))}
	for _, formula := range f.formulas {
		e.evaluators = append(e.evaluators, formula.NewEvaluator())
	}
	return e
}

type formulaEncloser struct {
	*formulaField
	evaluators []*expr.Evaluator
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
		e.values[k] = ev.Enclose(x)
	}
	return e.values
}

func (e *formulaEncloser) Enclose(boxes []Box, jets []Jet) {
	for i, b := range boxes {
		for k, ev := range e.evaluators {
			// Subdivision could never tell the zero function from a small one.
			if jet := &jets[i*len(e.evaluators)+k]; e.formulas[k].IsZero() {
				*jet = Jet{Smooth: true}
			} else {
				e.enclose(ev, b, jet)
			}
		}
	}
}

func (e *formulaEncloser) enclose(ev *expr.Evaluator, b Box, j *Jet) {
	x := e.arguments(PointBox(b.N, b.Centre()))
	n := len(x)
	grad, hess := e.grad[:n], e.hess[:n*n]
	j.At = ev.EncloseGradient(grad, x)
	j.Slope = e.along(grad)
	j.Value = ev.EncloseHessian(grad, hess, e.arguments(b))
	j.Grad, j.Smooth = e.along(grad), true
	var half [MaxDim][MaxDim]interval.I
	for r := range n {
		for c, h := range e.along(hess[r*n:][:n]) {
			half[c][r] = h
		}
	}
	for r := range b.N {
		j.Hess[r] = e.along(half[r][:n])
		for c := range r {
			j.Hess[r][c] = j.Hess[c][r]
		}
	}
	j.tighten(b)
}

// tighten meets the natural enclosures with the centred forms.
func (j *Jet) tighten(b Box) {
	reach := b.Reach()
	taylor, chord := j.At.Add(j.curvature(b.N, reach)), j.At
	for a, g := range j.Slope[:b.N] {
		taylor = taylor.Add(g.Mul(span(reach[a])))
		for c, h := range j.Hess[a][:b.N] {
			g = g.Add(h.Mul(span(reach[c])))
		}
		j.Grad[a] = j.Grad[a].Meet(g)
		chord = chord.Add(j.Grad[a].Mul(span(reach[a])))
	}
	j.Value = j.Value.Meet(taylor).Meet(chord)
}
