package activation

import (
	"math"
	"sync"

	"github.com/tubular/tubular/internal/interval"
)

const taylorTerms = 8 // one cache line

// line is value + slope·z.
type line struct{ value, slope float64 }

// taylor evaluates a function by Taylor polynomials at evenly spaced nodes
// (docs/proofs/activations.md, "Taylor tables").
type taylor struct {
	formula     formula // must reach order taylorTerms
	density     float64 // nodes per unit, a power of two
	reach       float64 // a whole number, beyond which the asymptotes are within Tol
	left, right line

	once  sync.Once
	nodes [][taylorTerms]float64
}

func (t *taylor) build() {
	t.nodes = make([][taylorTerms]float64, int(2*t.reach*t.density)+1)
	for i := range t.nodes {
		t.nodes[i] = t.expand(float64(i)/t.density - t.reach)
	}
}

// expand returns the coefficients at x, or NaN if their error is not proved
// small enough.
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
	if errH.Hi > tolerance(value) || errD.Hi > tolerance(zero) {
		c[0], c[1] = math.NaN(), math.NaN()
	}
	return c
}

func (t *taylor) eval(h, d, z []float64) {
	t.once.Do(t.build)
	const shifter = 0x1.8p52 // adding it rounds to a whole number
	nodes, density, step, reach := t.nodes, t.density, 1/t.density, t.reach
	for i, x := range z {
		if !(math.Abs(x) <= reach) {
			end := t.right
			if x < 0 {
				end = t.left
			}
			h[i] = end.value + end.slope*x
			if d != nil {
				d[i] = end.slope
			}
			continue
		}
		k := (x*density + shifter) - shifter
		c := &nodes[int(k)+len(nodes)/2]
		e := x - k*step // exact
		// Horner's rule in e², on the even and odd parts.
		q := e * e
		h[i] = c[0] + q*(c[2]+q*(c[4]+q*c[6])) + e*(c[1]+q*(c[3]+q*(c[5]+q*c[7])))
		if d != nil {
			d[i] = c[1] + q*(3*c[3]+q*(5*c[5]+q*(7*c[7]))) + e*(2*c[2]+q*(4*c[4]+q*(6*c[6])))
		}
	}
}
