package structure

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
)

func ofSystem(t *testing.T, system expr.System, domain expr.Domain) *Summary {
	t.Helper()
	set, err := system.On(domain)
	if err != nil {
		t.Fatal(err)
	}
	return OfSet(set)
}

func ofText(t *testing.T, equations ...string) *Summary {
	t.Helper()
	return ofSystem(t, expr.System{Equations: equations}, expr.Domain{})
}

func idsOf(bounds []bound.Applied) string {
	var all []string
	for _, b := range bounds {
		all = append(all, b.ID)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestShapesEarnTheirBoundsOnALine(t *testing.T) {
	for source, want := range map[string]string{
		"exp(-x)-5+6*exp(sqrt(2)*x)-exp(pi*x)+0.01*exp(5*x)": "exponential-zeros 4",
		"2^x+3^x-5^x":                        "exponential-zeros 2",
		"cosh(x)^2-3*sinh(2*x)/exp(x+1)":     "exponential-zeros 4",
		"exp(x)*exp(2*x)-exp(3*x+1)+exp(-x)": "exponential-zeros 1",
		"sigmoid(x)-sigmoid(x+1)+tanh(x/2)":  "line-zeros-sharp 3",
		"1/(1+exp(-x))-exp(x)/(2+exp(x))":    "line-zeros-sharp 2",
		"sig(pi*x)-sig(x)+sig(sqrt(2)*x)-.5": "line-zeros-real 7",
		// None of these has either shape.
		"exp(x^2)-exp(x)-1": "khovanskii", "x*exp(x)-1": "khovanskii", "sig(x)^2-sig(2*x)": "khovanskii",
		"sig(x)+x": "khovanskii", "sig(sig(x))-.6": "khovanskii", "exp(2*x)/(1+exp(x))-1": "khovanskii",
	} {
		bounds := ofText(t, source).Zeros()
		if got := bounds[0].ID + " " + bounds[0].Value.Number; want == "khovanskii" && len(bounds) > 1 || want != "khovanskii" && got != want {
			t.Errorf("%s: the best of %s is %s, want %s", source, idsOf(bounds), got, want)
		}
	}
}

func TestSumOfSigmoidsHasTheTubeOfOneLayer(t *testing.T) {
	best := ofText(t, "1.4+sigmoid(x-3)-sigmoid(x+3)+sigmoid(y-3)-sigmoid(y+3)").Ball(0.001, 9)[0]
	want, err := bound.Evaluate("tube-lattice", map[string]string{"P": "[[1,0],[1,0],[0,1],[0,1]]", "eps": "0.001", "rho": "9"})
	if got := math.Pow(10, *best.Log10); err != nil || math.Abs(*best.Log10-*want.Log10) > 1e-9 || math.Abs(got-0.001779) > 1e-6 || len(best.Assumes) > 0 {
		t.Errorf("got %s = %g assuming %v, want %v (%v)", best.ID, got, best.Assumes, want.Value, err)
	}
}

func TestDomainKeepsOnlyTheTheoremsThatHoldThere(t *testing.T) {
	box := expr.Domain{Box: []interval.I{{Lo: 1, Hi: 5}, {Lo: 1, Hi: 5}}}
	s := ofSystem(t, expr.System{Equations: []string{"log(x)+sqrt(y)-2"}}, box)
	for want, got := range map[string][]bound.Applied{
		"tube-free": s.Ball(0.1, 1), "tube-free-box": s.Box(0.1, []float64{1, 1}), "tail-free": s.Tail(10, false),
		"closed-components": s.Components(), "": slices.Concat(s.Gaussian(0.1, 1), s.Tail(10, true)),
	} {
		if idsOf(got) != want || want != "" && len(got[0].Assumes) > 0 {
			t.Errorf("got %+v, want %q with nothing assumed", got, want)
		}
	}
	if got := idsOf(ofSystem(t, expr.System{Equations: []string{"x-exp(y)"}}, box).Components()); got != "components" {
		t.Errorf("a formula that needs no domain has %s", got)
	}
}

func TestTubeOfACircleInSpace(t *testing.T) {
	const eps, rho = 0.001, 2
	truth := 2 * math.Pi * math.Pi * eps * eps / (4 * math.Pi * rho * rho * rho / 3)
	bounds := ofText(t, "x^2+y^2-1", "z").Ball(eps, rho)
	if idsOf(bounds) != "tube-degrees tube-free" || len(bounds[0].Assumes) != 3 || len(bounds[1].Assumes) != 0 || math.Pow(10, *bounds[0].Log10) < truth {
		t.Errorf("got %+v, for a probability of %g", bounds, truth)
	}
	for _, dependent := range [][]string{{"x+0*z", "x^3"}, {"z", "x-x"}} {
		if got := idsOf(ofText(t, dependent...).Ball(eps, rho)); got != "tube-free" {
			t.Errorf("%v has %s", dependent, got)
		}
	}
}
