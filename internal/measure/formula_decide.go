package measure

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A formulaDecider brackets distances in any number of variables: from below by
// enclosures, and from above by a change of sign or an exact zero.
type formulaDecider struct {
	*formulaTool
	projector *projector
	bender    *expr.Bender
	y, slope  []float64
	sides     []interval.I
	// known is an exact zero found in this block, or nil.
	known []interval.I
	unit  float64 // the largest scale
}

func (f *formula) newDecider() decider { return f.newFormulaDecider() }

func (f *formula) newFormulaDecider() *formulaDecider {
	d := &formulaDecider{
		formulaTool: f.newTool(), projector: f.newProjector(), bender: f.expr.NewBender(),
		y: make([]float64, f.k), slope: make([]float64, f.k), sides: make([]interval.I, f.k),
	}
	for _, a := range f.axes {
		d.unit = max(d.unit, a.scale)
	}
	return d
}

func (d *formulaDecider) decide(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat, _ float64) error {
	d.known = nil
	// In few directions a tree finds the distances.
	many := d.k > maxDirections
	var bends interval.I
	if many {
		bends = d.bends(d.hull(points, radii))
	}
	for i := range out {
		b, x := &out[i], points.Row(i)
		switch *b = screen.NoBracket(); {
		case d.expr.IsZero():
			b.Upper = 0
		case !many:
			b.Class = classOf(d.ev.Enclose(d.around(x, 0)))
		case ctx.Err() == nil:
			d.expand(b, x, radii.Row(i), bends)
			for r := b.LargestOpen(radii.Row(i), math.Inf(1)); r > 0 && b.Class >= 0; r = b.LargestOpen(radii.Row(i), r) {
				d.settle(b, x, r)
			}
		}
	}
	return nil
}

// hull returns a box of the variables that holds the ball about every point.
func (d *formulaDecider) hull(points, radii kernel.Mat) []interval.I {
	for i := range points.Rows {
		r := screen.Outer(floats.Max(radii.Row(i)))
		for j, x := range points.Row(i) {
			if i == 0 {
				d.sides[j] = interval.Point(x)
			}
			d.sides[j] = d.sides[j].Hull(interval.Ball(x, r))
		}
	}
	return d.over(func(j int) interval.I { return d.sides[j] })
}

// bends holds 0 and every second derivative along a unit step, over a box.
func (d *formulaDecider) bends(box []interval.I) interval.I {
	return d.bender.Eigenvalues(box).Hull(interval.I{}).Scale(d.unit).Scale(d.unit)
}

// expand settles what Taylor's formula at x can, given the bends of the whole block.
func (d *formulaDecider) expand(b *screen.Bracket, x, radii []float64, bends interval.I) {
	value := d.ev.EncloseGradient(d.g, d.around(x, 0))
	if b.Class = classOf(value); b.Class < 0 {
		return
	} else if b.Class == 0 {
		value, bends = value.Neg(), bends.Neg()
	}
	var least, most float64
	for _, a := range d.axes {
		lo, hi := d.g[a.variable].Mig()*a.scale, d.g[a.variable].Mag()*a.scale
		least, most = least+lo*lo, most+hi*hi
	}
	gamma := interval.Gamma(d.k + 8)
	slope := interval.I{Lo: max(0, rootDown(least*(1-gamma))), Hi: rootUp(most * (1 + gamma))}
	// steepest holds the signed formula at the distance r down its gradient, and
	// its lower end holds throughout the ball.
	steepest := func(r float64) interval.I { return bends.Scale(r).Scale(0.5).Sub(slope).Scale(r).Add(value) }
	for _, r := range radii {
		if outer := screen.Outer(r); outer > b.Lower && steepest(outer).Lo > 0 {
			b.Lower = outer
		} else if inner := screen.Inner(r); inner < b.Upper && slope.Lo > 0 && steepest(inner).Hi < 0 {
			b.Upper = inner
		}
	}
}

func (d *formulaDecider) settle(b *screen.Bracket, x []float64, r float64) {
	outer := screen.Outer(r)
	if d.k <= 16 && classOf(d.ev.Enclose(d.around(x, outer))) >= 0 {
		b.Lower = outer
		return
	}
	_, guess := d.projector.distance(x, r)
	if guess < r {
		for _, step := range []float64{min(guess*1.001, screen.Inner(r)), screen.Inner(r)} {
			floats.AddScaledTo(d.y, x, -step, d.projector.normal)
			if d.crosses(b, x) && b.Within(r) {
				return
			}
		}
	}
	if d.clears(b, x, outer) {
		b.Lower = outer
	} else if !b.Within(r) {
		d.touch(b, x, r)
	}
}

// crosses takes d.y as a witness if the sign has changed there.
func (d *formulaDecider) crosses(b *screen.Bracket, x []float64) bool {
	if classOf(d.ev.Enclose(d.around(d.y, 0))) != 1-b.Class {
		return false
	}
	b.Upper = min(b.Upper, screen.Separation(d.y, x))
	return true
}

// clears reports whether the formula keeps its sign within r of x. With g the
// formula signed to be positive at x, it bounds μ·g(z) + ½|z − x|² from below
// about a point y where that is nearly least: see docs/proofs/sampling.md.
func (d *formulaDecider) clears(b *screen.Bracket, x []float64, r float64) bool {
	const tries = 6
	sign := float64(2*b.Class - 1)
	// The most that g can bend down, in a box that holds every y and the ball.
	bend := -d.bends(d.around(x, r*(1+1e-6)+0x1p-50*norm(x))).Scale(sign).Lo
	copy(d.y, x)
	for range tries {
		d.scores(d.y)
		d.gradient(d.slope, b.Class, 1-b.Class)
		if !normalize(d.slope) {
			return false
		}
		floats.AddScaledTo(d.y, x, -r, d.slope)
		value := d.ev.EncloseGradient(d.g, d.around(d.y, 0)).Scale(sign)
		if !(value.Lo > 0) {
			floats.AddScaledTo(d.y, x, -screen.Inner(screen.Inner(r)), d.slope)
			d.crosses(b, x)
			return false
		}
		length := 0.0
		for a, g := range d.inSteps(d.sides) {
			d.sides[a], length = g.Scale(sign), length+g.Mag()*g.Mag()
		}
		if lagrangian(x, d.y, value, d.sides, r/math.Sqrt(length), bend) > interval.Point(r).Sqr().Hi {
			return true
		}
	}
	return false
}

// lagrangian returns a lower bound on 2μ·g(z) + |z − x|² over a box, given the value
// and gradient of g at a point y of it, and the most that g bends down there. It
// lowers μ if the sum would not be convex.
func lagrangian(x, y []float64, value interval.I, gradient []interval.I, mu, bend float64) float64 {
	if mu*bend > 0.98 {
		mu = 0.7 / bend
	}
	convexity := interval.Point(mu).Scale(-bend).Shift(1)
	if !(convexity.Lo > 0) {
		return math.Inf(-1)
	}
	var step, residual interval.I
	for a, g := range gradient {
		s := interval.Point(y[a]).Shift(-x[a])
		step, residual = step.Add(s.Sqr()), residual.Add(g.Scale(mu).Add(s).Sqr())
	}
	return value.Scale(2 * mu).Add(step).Sub(residual.Div(convexity)).Lo
}

// touch looks for an exact zero within r of x, by Newton's method and rounding.
func (d *formulaDecider) touch(b *screen.Bracket, x []float64, r float64) {
	if d.reaches(b, x, d.known); b.Within(r) {
		return
	}
	copy(d.y, x)
	for range 40 {
		f := d.scores(d.y)[1]
		d.gradient(d.slope, 1, 0)
		step := f / kernel.Dot(d.slope, d.slope)
		if !(math.Abs(step) <= math.MaxFloat64) {
			break
		}
		kernel.Axpy(-step, d.slope, d.y)
	}
	if !(separation(d.y, x) < r) {
		return
	}
	for i, y := range d.y {
		d.sides[i] = interval.Ball(y, 1e-6*r)
	}
	if d.exactZero(d.sides) {
		d.known = append(d.known[:0], d.sides...)
		d.reaches(b, x, d.known)
	}
}

// reaches takes a box that holds a zero as a witness.
func (d *formulaDecider) reaches(b *screen.Bracket, x []float64, zero []interval.I) {
	if zero == nil {
		return
	}
	var square interval.I
	for _, a := range d.axes {
		square = square.Add(zero[a.step].Shift(-x[a.step]).Sqr())
	}
	b.Upper = min(b.Upper, rootUp(square.Hi))
}
