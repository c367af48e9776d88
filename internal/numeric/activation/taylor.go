package activation

import (
	"math"
	"sync"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

const taylorTerms = kernel.PieceTerms

// line is value + slope·z.
type line struct{ value, slope float64 }

func (l line) expand(x float64) [taylorTerms]float64 {
	return [taylorTerms]float64{l.value + l.slope*x, l.slope}
}

// taylor evaluates a function by Taylor polynomials at evenly spaced nodes
// (docs/proofs/activations.md, "Taylor tables").
type taylor struct {
	formula     formula // must reach order taylorTerms
	density     float64 // nodes per unit, a power of two
	reach       float64 // the outer nodes, whole numbers, whose cells the asymptotes serve within Tol
	left, right line

	once  sync.Once
	table kernel.Piecewise
}

func (t *taylor) build() {
	last := int(2 * t.reach * t.density)
	nodes := make([][taylorTerms]float64, last+1)
	nodes[0], nodes[last] = t.left.expand(-t.reach), t.right.expand(t.reach)
	for i := 1; i < last; i++ {
		nodes[i] = t.expand(float64(i)/t.density - t.reach)
	}
	t.table = kernel.Piecewise{Density: t.density, Nodes: nodes}
}

// expand returns the coefficients at x, or NaN if their error is not proved
// small enough. Values leave half of the tolerance for a reduction of the range.
func (t *taylor) expand(x float64) (c [taylorTerms]float64) {
	radius := 0.5 / t.density
	delta := interval.Ball(0, radius)
	var exact [taylorTerms + 1]interval.I
	factorial := one
	for k := range taylorTerms {
		exact[k] = t.formula(k, interval.Point(x)).Div(factorial)
		factorial = factorial.Scale(float64(k + 1))
	}
	exact[taylorTerms] = t.formula(taylorTerms, interval.Ball(x, radius)).Div(factorial)

	// Horner's rule, for the function and for its error.
	value, errH := exact[taylorTerms], exact[taylorTerms].Abs()
	errD := errH.Scale(taylorTerms)
	for k := taylorTerms - 1; k >= 0; k-- {
		c[k] = exact[k].Mid()
		err := exact[k].Abs().Scale(interval.Gamma(2 * taylorTerms)).Shift(exact[k].Rad())
		value, errH = value.Mul(delta).Add(exact[k]), errH.Scale(radius).Add(err)
		if k > 0 {
			errD = errD.Scale(radius).Add(err.Scale(float64(k)))
		}
	}
	if errH.Hi > tolerance(value)/2 || errD.Hi > tolerance(zero) {
		c[0], c[1] = math.NaN(), math.NaN()
	}
	return c
}

func (t *taylor) eval(h, d, z []float64) {
	t.once.Do(t.build)
	t.table.Eval(h, d, z)
}
