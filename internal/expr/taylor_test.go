package expr

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
)

func TestTaylorFormsHoldAndCancel(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 0))
	for range 60 {
		source := "tanh(x1)"
		for range 6 {
			source += fmt.Sprintf("+(%d/7)*x1^%d*x2^%d*x3^%d", rng.IntN(19)-9, rng.IntN(4), rng.IntN(3), rng.IntN(2))
		}
		ev := mustParse(t, source+"+x3").NewEvaluator()
		ev.Form = Taylor + Form(rng.IntN(2))
		checkEvaluator(t, ev, randomPoint(rng))
	}
	// This is (x − 1)⁴/3 − 1e-30.
	ev, out := mustParse(t, "(x^4-4*x^3+6*x^2-4*x+1)/3-1e-30").NewEvaluator(), make([]interval.I, 2)
	for form, radius := range map[Form]float64{Taylor: 1e-2, ExactTaylor: 1e-7} {
		ev.Form = form
		got := ev.EncloseHessian(out[:1], out[1:], around([]float64{1}, radius))
		if top := math.Pow(radius, 4) / 3; !got.Contains(-1e-30) || !got.Contains(0.99*top-1e-30) || got.Width() > 1.1*top {
			t.Errorf("form %d within %g of 1: %v", form, radius, got)
		}
	}
}
