package expr

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
)

func cube(lo, hi float64) Domain {
	return Domain{Box: slices.Repeat([]interval.I{{Lo: lo, Hi: hi}}, 3)}
}

func on(source string, d Domain) (*Expr, error) {
	set, err := System{Equations: []string{source}, Dim: 3}.On(d)
	if err != nil {
		return nil, err
	}
	return set.Equations[0], nil
}

var orthant = cube(0, math.Inf(1))

func TestFormatsOnDomains(t *testing.T) {
	for _, c := range []struct {
		source string
		domain Domain
		want   string // the format, or "" for a refusal
	}{
		{"x^pi+y^sqrt(2)-1", orthant, "(2, 1, 4)"}, {"log(x)-x/3", orthant, "(2, 1, 2)"}, {"y/x", cube(math.Inf(-1), 0), "(2, 2, 1)"},
		{"cos(x)", cube(-3, 3), "(2, 1, 2)"}, {"sin(x)+cos(x)", cube(-3, 3), "(2, 2, 2)"}, {"sin(x)", cube(-1000, 1000), "(2, 320, 2)"},
		{"tan(x)", cube(2, 4), "(2, 1, 1)"}, {"abs(x-3)", cube(0, 3), "(1, 1, 0)"}, {"1/(x^4-x^3+0.2)", cube(-2, 2), "(5, 1, 1)"},
		{"sqrt(4-x^2-y^2-z^2)", Domain{cube(-1.9, 1.9).Box, true}, "(4, 3, 1)"}, {"sqrt(4-x^2-y^2-z^2)", cube(-1.9, 1.9), ""},
		{"sqrt(4-x^2-y^2-z^2)", Domain{cube(-2.001, 2.001).Box, true}, ""},
		{"sin(x)", orthant, ""}, {"sin(1/x)", cube(0, 1), ""}, {"sin(x)", cube(0, 1e9), ""}, {"tan(x)", cube(1, 2), ""}, {"log(x-y)", orthant, ""},
		{"1/x", cube(-1, 1), ""}, {"1/(x-1/3)^2", cube(0, 1), ""}, {"abs(x-3)", cube(0, 3.1), ""}, {"1/(x^4-x^3+0.1)", cube(-2, 2), ""},
	} {
		e, err := on(c.source, c.domain)
		if fault, ok := errors.AsType[*Error](err); c.want == "" && (!ok || !fault.NeedsDomain) || c.want != "" && (err != nil || e.Format().String() != c.want) {
			t.Errorf("%s on %v: error %v, want the format %q", c.source, c.domain, err, c.want)
			if err == nil {
				t.Log(e.Format())
			}
		}
	}
}

var localFormulas = map[string]Domain{
	"sin(x1)": cube(-3, 3), "cos(x1)": cube(4, 5), "sin(x1*x2)-cos(x3)": cube(-3, 4), "cos(x1+x2)*sin(x1+x2)+sin(x3)": cube(7, 15),
	"tan(x1)+sec(x2)+cot(x3)": cube(1.7, 3), "asin(x1*x2)-acos(x3)": cube(-0.9, 0.9), "x1^pi*x2^x3+cbrt(x1)": cube(0.5, 2),
	"acosh(x1)+log2(x2)/x3": cube(1.5, 3), "atanh(x1)+logit(x2)+csch(x3)": cube(0.1, 0.9), "sinh(cosh(x1))*abs(x2)": cube(-1, -0.5),
}

func TestChainsAndEnclosuresOnDomains(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for source, domain := range localFormulas {
		e, err := on(source, domain)
		if err != nil {
			t.Fatal(err)
		}
		for range 5 {
			x := domain.Point(randomPoint(rng))
			checkChain(t, e, x)
			checkEvaluator(t, e.NewEvaluator(), x)
		}
	}
}

func TestNothingIsClaimedOutsideTheDomain(t *testing.T) {
	e, err := on("tanh(1/x)+y*log(x)", cube(0, 2))
	if err != nil {
		t.Fatal(err)
	}
	ev, g, h := e.NewEvaluator(), make([]interval.I, 3), make([]interval.I, 9)
	for _, x := range []interval.I{{Lo: -1, Hi: 1}, {Lo: -2, Hi: -1}, {}} {
		box := []interval.I{x, {}, one}
		if got := ev.EncloseHessian(g, h, box); got != interval.Whole() || g[0] != got || h[0] != got {
			t.Errorf("over x in %v: %v, with slope %v", x, got, g[0])
		}
	}
	if _, ok := ev.Sign([]float64{0, 0, 1}); ok {
		t.Error("there is a sign at a pole")
	}
	border := []interval.I{{Lo: 0, Hi: 0.01}, one, one}
	if got := ev.EncloseGradient(g, border); !(got.Hi < -3) || g[1] != interval.Whole() {
		t.Errorf("beside the pole: %v, with slopes %v", got, g)
	}
}

func TestExactSines(t *testing.T) {
	for source, value := range map[string]func(float64) float64{"sin(pi*x/6)": math.Sin, "cos(pi*x/6)": math.Cos} {
		for k := -13.0; k <= 13; k++ {
			want := 2 * value(k*math.Pi/6)
			e, _ := on(fmt.Sprintf("2*%s-(%v)", source, math.Round(want)), cube(-20, 20))
			if sign, ok := e.NewEvaluator().Sign([]float64{k, 0, 0}); !ok || (sign == 0) != near(want, math.Round(want), 1e-9) {
				t.Errorf("%v at %v has sign %d, %v", e, k, sign, ok)
			}
		}
	}
}

func TestConditions(t *testing.T) {
	set, err := System{Equations: []string{"x"}, Where: []string{"(0 < x <= 1) or (y+1)*2 ≥ x && y < 5", "x>y"}}.On(Domain{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range set.Conditions {
		got = append(got, fmt.Sprint(c.NewEvaluator().Value([]float64{3, 2}), c.Strict))
	}
	if want := "[3 true -2 false 3 false 3 true 1 true] [[0 1 4] [2 3 4]]"; fmt.Sprint(got, set.Cases) != want {
		t.Errorf("got %v %v, want %s", got, set.Cases, want)
	}
	for _, bad := range []string{"x", "x=0", "x!=0", "x>", "x>0 or", "(x>0", strings.Repeat("(x>0 or y>0) and ", 5) + "x>0", strings.Repeat("(", 200) + "x>0"} {
		if _, err := (System{Where: []string{bad}}).Check(); err == nil {
			t.Errorf("%.40q is taken as a condition", bad)
		}
	}
}

func TestDeclaredChains(t *testing.T) {
	for _, c := range []struct{ formula, chain, want string }{
		{"q-x", "q' = 1+q^2", "(2, 1, 1)"},
		{"q^2-x", "dq/dx = y*q; ∂q/∂y = x*q", "(2, 2, 1)"},
		{"w+tanh(w)", "dw/dx = pi*r*w; dr/dx = -r^2", "(4, 1, 3)"},
		{"s", "s' = c; c' = -s", "not triangular in any order: the derivative of s needs c, whose derivative needs s"},
		{"q", "q' = q/x", "not a polynomial"}, {"q", "q' = exp(q)", "not a polynomial"}, {"q", "dq/dx = y", "no function has these"},
		{"q", "q' = 1; q' = 2", "twice"}, {"q+x*y", "q' = q", "write dq/dx"}, {"q", "q = 1", "not an equation"},
		{"q", "dq/dq = 1", "not a variable"}, {"exp", "exp' = 1", "taken"}, {"q", "q' = 2q", "2*q"},
	} {
		chain, err := System{Equations: []string{c.formula}}.Chain(c.chain, Domain{})
		if got := fmt.Sprint(chain.Format, err); !strings.Contains(got, c.want) {
			t.Errorf("%s with %s: got %s, want %s", c.formula, c.chain, got, c.want)
		}
	}
}
