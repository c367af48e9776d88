package expr

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/numeric/interval"
)

func mustParse(t testing.TB, source string) *Expr {
	t.Helper()
	e, err := Parse(source)
	if err != nil {
		t.Fatalf("Parse(%q): %v", source, err)
	}
	return e
}

func TestWhatPeopleType(t *testing.T) {
	const x, y = 3.0, 0.5
	for source, want := range map[string]float64{
		"-x^2": -9, "x**2": 9, "2^3^2": 512, "2^-1": 0.5, "x - -y": 3.5, "x-y-1": 1.5, "x/2/3": 0.5,
		" X\t* 1E-3\r\n": 0.003, ".5*x + 2.": 3.5, "x1*x_2": 1.5, "x^2+y^2 = 1": 8.25, "010*x": 30,
		"x² − π·y": 9 - math.Pi/2, "ATan(y)": math.Atan(y), "sig(x)": 1 / (1 + math.Exp(-x)),
		"e^y": math.Exp(y), "2^x": 8, "(1+x^2)^0.5": math.Sqrt(10), "(1+x^2)^-1.5": math.Pow(10, -1.5),
		"(1+x^2)^(1/3)": math.Cbrt(10), "x^0": 1, "1/(1+exp(-x))": 1 / (1 + math.Exp(-x)),
		"log(1+exp(x))": math.Log1p(math.Exp(x)), "ln(sigmoid(x))": -math.Log1p(math.Exp(-x)),
		"1/(1+tanh(y))": 1 / (1 + math.Tanh(y)), "1/(x^2-x+1)": 1.0 / 7, "1/(-1-x*x)": -0.1,
		"1/(2*x-2-x^2)": -0.2, "x/sqrt(2*pi)": x / math.Sqrt(2*math.Pi), "1/(x^2+x*y+y^2+1)": 1 / 11.75,
		"1/log(1+exp(y))": 1 / math.Log1p(math.Exp(y)), "sqrt(exp(x)*exp(y))": math.Exp(1.75),
		"cosh(x)-sinh(y)": math.Cosh(x) - math.Sinh(y), "erfc(x)": math.Erfc(x), "asinh(-x)": -math.Asinh(x), "sech(x)": 1 / math.Cosh(x),
		"cos(pi/5)*x": x * math.Cos(math.Pi/5), "acos(-1)+tan(1)+abs(-2)+sqrt(0)+log10(100)": math.Pi + math.Tan(1) + 4,
		"sin(tanh(x))": math.Sin(math.Tanh(x)), "x⁴ == y": 80.5, "θ₁-θ₂": 2.5, "r*R^2": 4.5, "a10-a2": -2.5, "t-y": -2.5, "x0-x1": 2.5,
	} {
		if got := mustParse(t, source).NewEvaluator().Value([]float64{x, y}); !(math.Abs(got-want) <= 1e-13*math.Abs(want)) {
			t.Errorf("%q = %v, want %v", source, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		source string
		column int
		reason string
	}{
		{"", 1, "expected a number"}, {"x +", 4, "end of the formula"}, {"2x", 2, "write products with *"},
		{"π*(x+1", 3, "never closed"}, {"x)", 2, "closes nothing"}, {"0,5*x", 2, "comma"}, {"x $ y", 3, `unexpected "$"`},
		{"1/x", 2, "one sign"}, {"x^-1", 2, "one sign"}, {"1/x^2", 2, "one sign"}, {"x/(1-1)", 2, "division by zero"},
		{"1/(x^2-2*x+1)", 2, "one sign"}, {"1/(x^2+3*x*y+y^2+1)", 2, "one sign"}, {"1/(1-gaussian(x))", 2, "one sign"},
		{"1/(x*exp(y))", 2, "one sign"}, {"1/(0.1+0.2-0.3+x^2)", 2, "one sign"}, {"1/(pi-pi)", 2, "one sign"},
		{"0*log(x)", 3, "provably positive"}, {"sqrt(x^2)", 1, "provably positive"}, {"log(-1)", 1, "provably positive"},
		{"x^0.5", 2, "provably positive"}, {"x^y", 2, "provably positive"},
		{"tan(x)", 1, "poles"}, {"cot(x)", 1, "cot(z) is"}, {"asin(x)", 1, "between -1 and 1"}, {"acos(2)", 1, "between -1 and 1"},
		{"tan(pi/2)", 1, "poles"}, {"x>0", 2, "must be an equation"}, {"inf*x", 1, "expected a number"}, {"max(x,y)", 1, "not analytic"},
		{"1+sin(x)", 3, "infinitely many zeros"}, {"abs(x)", 1, "not analytic"}, {"|x|", 1, "not analytic"}, {"ReLU(x)", 1, "not analytic"},
		{"foo(x)", 1, "unknown function"}, {"xy", 1, "run together"}, {"tanh x", 6, "parentheses"},
		{"x4097", 1, "numbered from x1"}, {"x1+y", 4, "not both"},
		{"x^1001", 2, "exponent"}, {"9^9^9^9", 4, "exponent"}, {"(9^999)^999", 8, "bits"}, {"1e99999999999", 1, "power of ten"},
		{"((x^1000)^1000)^2", 16, "degree"}, {strings.Repeat("(", 200) + "x", 102, "nest"}, {strings.Repeat("-", 200) + "x", 102, "nest"},
		{strings.Repeat("exp(", 51) + sphere(1000) + strings.Repeat(")", 51), 1, "in total"},
		{strings.Repeat("x+", MaxLength), MaxLength + 1, "characters"},
	} {
		_, err := Parse(c.source)
		var fault *Error
		if !errors.As(err, &fault) || fault.Column != c.column || !strings.Contains(fault.Reason, c.reason) {
			t.Errorf("Parse(%.40q) = %v; want column %d and %q", c.source, err, c.column, c.reason)
		}
	}
}

func TestErrorPointsAtTheColumn(t *testing.T) {
	_, err := Parse("x² + $")
	if want := "\n  x² + $\n       ^"; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want it to end in %s", err, want)
	}
}

func TestUsedVariables(t *testing.T) {
	for source, want := range map[string][]int{
		"z": {2}, "1": nil, "0*x+y": {1}, "x7*tanh(x2+x5-x5)": {1, 6}, "tanh(x+y)-tanh(y+x)+z": {2}, "(x+y+z+1)^500": {0, 1, 2},
	} {
		if got := mustParse(t, source).Used(); !slices.Equal(got, want) {
			t.Errorf("%q uses %v, want %v", source, got, want)
		}
	}
	c := mustParse(t, "x9-x2^2+x5-x5").Compact()
	if got := c.NewEvaluator().Value([]float64{3, 10}); c.Dim() != 2 || got != 1 {
		t.Errorf("compact form has %d variables and value %v, want 2 and 1", c.Dim(), got)
	}
}

func sphere(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "x%d^2+", i+1)
	}
	return b.String() + "-1"
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"x^2+y^2=1", "1/(1+exp(-x))", "mish(gelu(x1)*x2)**3", "sqrt(x^2-x+1e-3+1)/pi", "2^x*log(1+e^y)", "atan(−x²)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := Parse(source)
		if err != nil {
			var fault *Error
			if !errors.As(err, &fault) || fault.Column < 1 || fault.Error() == "" {
				t.Fatalf("bad error %#v", err)
			}
			return
		}
		if c := e.Chain(); c.Format.S != len(c.Links) || c.Format.Alpha < 1 || c.Format.Beta < 0 {
			t.Fatalf("format %v for %d links", c.Format, len(c.Links))
		}
		x, box := make([]float64, e.Dim()), make([]interval.I, e.Dim())
		for i := range x {
			x[i], box[i] = 0.5, interval.I{Lo: -1, Hi: 2}
		}
		ev := e.NewEvaluator()
		v := ev.Enclose(box)
		if sign, ok := ev.Sign(x); v.Empty() || ok && (sign <= 0 && v.Lo > 0 || sign >= 0 && v.Hi < 0) {
			t.Fatalf("enclosure %v, but sign %d", v, sign)
		}
	})
}

func TestOtherSpellingsAreShown(t *testing.T) {
	for source, want := range map[string]string{
		"2x+3y": "2*x+3*y", "Exp[x] - 1": "exp(x)-1", "x(y+1)": "x*(y+1)", "(x+1)(x-1)": "(x+1)*(x-1)", "xy-1": "x*y-1", "2πx": "2*pi*x",
		"np.exp(x)": "exp(x)", "x^{2}+x_{2}": "", "x_{1}^{2}+x[2]": "x_1^(2)+x2", `\frac{x}{2}\cdot\tanh{y}`: "(x)/(2)*tanh(y)", "tanh^2(x)": "tanh(x)^2",
		"sin 2x + 1": "sin(2*x)+1", "sinx": "sin(x)", "√x": "sqrt(x)", "pow(x+1,2)": "(x+1)^(2)", "|x|-1": "abs(x)-1", "a+b+ab": "a+b+a*b", "3exp(x)": "3*exp(x)",
		"x +": "", "foo(x)": "", "x $ y": "",
	} {
		_, err := System{Equations: []string{source}}.Check()
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Suggestion != want {
			t.Errorf("%s: got %v, want the suggestion %q", source, err, want)
		}
	}
}

func TestOrderOfVariables(t *testing.T) {
	for want, system := range map[string]System{
		"x y z":       {Equations: []string{"Z"}},
		"x1 x2 x3":    {Equations: []string{"x_2", "x1"}, Dim: 3},
		"x y t w":     {Equations: []string{"w+t", "y-x"}},
		"u v x3":      {Equations: []string{"v"}, Where: []string{"u>0 and v<1"}, Dim: 3},
		"x1 x2 y1 y2": {Equations: []string{"x1*y2-x2*y1"}},
		"xy e":        {Equations: []string{"xy+e"}, Variables: []string{"xy", "e"}},
	} {
		if got, err := system.Check(); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%v has the variables %v (%v), want %s", system, got, err, want)
		}
	}
}
