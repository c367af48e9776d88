package measure

import (
	"math"
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/subdivide"
)

// A formula is the subject f(centre + scale·v).
type formula struct {
	expr   *expr.Expr // of the used variables alone
	centre []float64
	axes   []axis
	k      int
}

// An axis ties a coordinate of the step to a variable of the formula.
type axis struct {
	step, variable int
	scale          float64
}

// NewFormulas returns the subject whose boundary is where all the formulas are 0,
// about a centre, and the variable of each coordinate that it sees. Scale is nil, or
// has each variable's unit, with 0 for a frozen one. With reduce, unused variables are not seen.
func NewFormulas(formulas []*expr.Expr, centre, scale []float64, reduce bool) (s Subject, seen []int) {
	if scale == nil {
		scale = slices.Repeat([]float64{1}, len(centre))
	}
	var equations []*expr.Expr
	used := make([]bool, len(centre))
	for i, e := range formulas {
		// An equation that always holds, or is repeated, would make the others seem dependent.
		repeated := slices.ContainsFunc(formulas[:i], func(other *expr.Expr) bool { return other.String() == e.String() })
		if !repeated && !e.IsZero() {
			equations = append(equations, e.Radical())
			for _, j := range equations[len(equations)-1].Used() {
				used[j] = true
			}
		}
	}
	for j, unit := range scale {
		if unit != 0 && (used[j] || !reduce) {
			seen = append(seen, j)
		}
	}
	if seen == nil {
		seen = []int{slices.IndexFunc(scale, func(unit float64) bool { return unit != 0 })}
	}
	var all system
	for _, e := range equations {
		all = append(all, newFormula(e, centre, scale, seen))
	}
	switch len(all) {
	case 0:
		return newFormula(formulas[0], centre, scale, seen), seen
	case 1:
		return all[0], seen
	}
	return all, seen
}

func newFormula(e *expr.Expr, centre, scale []float64, seen []int) *formula {
	f := &formula{expr: e.Compact(), k: len(seen)}
	for variable, j := range e.Used() {
		f.centre = append(f.centre, centre[j])
		if step, isSeen := slices.BinarySearch(seen, j); isSeen {
			f.axes = append(f.axes, axis{step, variable, scale[j]})
		}
	}
	return f
}

func (f *formula) cost() float64 { return 30 + 3*float64(len(f.expr.String())) }

func (f *formula) isEverywhere() bool { return f.expr.IsZero() }

// A formulaTool is one goroutine's evaluator and encloser.
type formulaTool struct {
	*formula
	ev        *expr.Evaluator
	x, grad   []float64
	values    [2]float64
	rows      kernel.Mat
	box, g, h []interval.I
}

func (f *formula) newTool() *formulaTool {
	n := len(f.centre)
	t := &formulaTool{
		formula: f, ev: f.expr.NewEvaluator(), x: slices.Clone(f.centre), grad: make([]float64, n),
		box: make([]interval.I, n), g: make([]interval.I, n),
	}
	for i, x := range f.centre {
		t.box[i] = interval.Point(x)
	}
	if n <= expr.MaxHessian {
		t.h = make([]interval.I, n*n)
	}
	return t
}

func (f *formula) newProjector() *projector { return newProjector(f.newTool(), f.cost(), f.k) }
func (f *formula) newPatcher() patcher      { return hypersurface{f.newTool(), f.k} }

func (t *formulaTool) moveTo(v []float64) {
	for _, a := range t.axes {
		t.x[a.variable] = t.centre[a.variable] + a.scale*v[a.step]
	}
}

func (t *formulaTool) scores(v []float64) []float64 {
	t.moveTo(v)
	t.values[1] = t.ev.Value(t.x)
	return t.values[:]
}

func (t *formulaTool) gradient(grad []float64, a, b int) {
	t.ev.Gradient(t.grad, t.x)
	clear(grad)
	for _, ax := range t.axes {
		grad[ax.step] = float64(a-b) * ax.scale * t.grad[ax.variable]
	}
}

func (t *formulaTool) scoreRows(points kernel.Mat) kernel.Mat {
	t.rows.Resize(points.Rows, len(t.values))
	for i := range points.Rows {
		copy(t.rows.Row(i), t.scores(points.Row(i)))
	}
	return t.rows
}

// over returns a box of the variables that holds the steps with the given sides.
func (t *formulaTool) over(side func(step int) interval.I) []interval.I {
	for _, a := range t.axes {
		x := side(a.step)
		if a.scale != 1 {
			x = x.Scale(a.scale)
		}
		if c := t.centre[a.variable]; c != 0 {
			x = x.Shift(c)
		}
		t.box[a.variable] = x
	}
	return t.box
}

// around is over for the steps within r of v in every coordinate.
func (t *formulaTool) around(v []float64, r float64) []interval.I {
	return t.over(func(i int) interval.I { return interval.Ball(v[i], r) })
}

// inSteps sets gradient to the one last enclosed, by the coordinates of the step.
func (t *formulaTool) inSteps(gradient []interval.I) []interval.I {
	clear(gradient)
	for _, a := range t.axes {
		gradient[a.step] = t.g[a.variable].Scale(a.scale)
	}
	return gradient
}

// classOf returns the class of every point with a value in f, or -1.
func classOf(f interval.I) int { return [...]int{0, -1, 1}[1+f.Sign()] }

func (t *formulaTool) margin(box subdivide.Box) (pair [2]int, jet subdivide.Jet) {
	whole := t.over(func(i int) interval.I { return box.X[i] })
	if jet.Smooth = t.h != nil; jet.Smooth {
		jet.Value = t.ev.EncloseHessian(t.g, t.h, whole)
	} else {
		jet.Value = t.ev.EncloseGradient(t.g, whole)
	}
	for _, a := range t.axes {
		jet.Grad[a.step] = t.g[a.variable].Scale(a.scale)
		for _, b := range t.axes {
			if jet.Smooth {
				jet.Hess[a.step][b.step] = t.h[a.variable*len(t.g)+b.variable].Scale(a.scale).Scale(b.scale)
			}
		}
	}
	centre := box.Centre()
	jet.At = t.ev.EncloseGradient(t.g, t.around(centre[:], 0))
	for _, a := range t.axes {
		jet.Slope[a.step] = t.g[a.variable].Scale(a.scale)
	}
	jet.Tighten(box)
	if class := classOf(jet.Value); class >= 0 {
		return [2]int{class, class}, jet
	}
	return [2]int{0, 1}, jet
}

func (t *formulaTool) zero(c cell) (cell, bool) {
	box := c.box(t.k)
	ok := t.exactZero(box.X[:t.k])
	return cellOf(box.X[:t.k]), ok
}

// exactZero tests the simplest point of a box of steps, since that is where a
// formula that touches zero without crossing it usually does so. On success it
// shrinks the sides about that point.
func (t *formulaTool) exactZero(sides []interval.I) bool {
	box := t.over(func(i int) interval.I { return sides[i] })
	fractions := make([][2]float64, len(box))
	for _, a := range t.axes {
		top, bottom := box[a.variable].Simplest()
		if !(math.Abs(top) <= math.MaxFloat64) {
			return false
		}
		fractions[a.variable], box[a.variable] = [2]float64{top, bottom}, interval.Rounded(top/bottom)
	}
	if classOf(t.ev.Enclose(box)) >= 0 {
		return false
	}
	exact := make([]*big.Rat, len(box))
	for i, f := range fractions {
		if f[1] == 0 { // frozen
			f = [2]float64{t.centre[i], 1}
		}
		exact[i] = new(big.Rat).SetFloat64(f[0])
		exact[i].Quo(exact[i], new(big.Rat).SetFloat64(f[1]))
	}
	if sign, ok := t.expr.ExactSign(exact); !ok || sign != 0 {
		return false
	}
	for i, side := range sides {
		sides[i] = interval.Point(side.Mid()) // any value serves an unused coordinate
	}
	for _, a := range t.axes {
		sides[a.step] = box[a.variable].Shift(-t.centre[a.variable]).Div(interval.Point(a.scale))
	}
	return true
}
