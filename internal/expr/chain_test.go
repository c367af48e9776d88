package expr

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tubular/tubular/pfaffian"
)

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		source         string
		alpha, beta, s int
		autonomous     bool
	}{
		{"exp(x)", 1, 1, 1, true}, {"sigmoid(x)", 2, 1, 1, true}, {"tanh(x)", 2, 1, 1, true},
		{"softplus(x)", 2, 1, 2, true}, {"silu(x)", 2, 2, 1, false}, {"gelu(x)", 2, 2, 2, false},
		{"mish(x)", 3, 2, 3, false}, {"gaussian(x)", 2, 1, 1, false}, {"arctan(x)", 3, 1, 2, false},
		{"x^2+y^2-1", 1, 2, 0, false}, {"pi*exp(2)", 1, 0, 0, true}, {"(x+1)^2-x^2", 1, 1, 0, false},
		{"tanh(pi*x-y)", 2, 1, 1, true}, {"tanh(tanh(x))", 4, 1, 2, true}, {"silu(silu(x))", 5, 3, 2, false},
		{"cosh(x)-y", 1, 1, 2, false}, {"cos(pi/5)*x-y", 1, 1, 0, false}, {"erfc(x)", 2, 1, 2, false},
		// Equal functions are one link, however they are written.
		{"tanh(x+y)*tanh(y+x)", 2, 2, 1, true}, {"sig(x+x)+silu(2*x)+softplus(x*2)", 2, 2, 2, false},
		{"mish(x)+tanh(softplus(x))", 3, 2, 3, false}, {"gaussian(x)+exp(-x*x)", 2, 1, 1, false},
		{"atan(x)+1/(x^2+1)+log(1+x^2)", 3, 1, 3, false}, {"1/sqrt(1+x^2)", 4, 1, 1, false},
		// Too large to multiply out.
		{"(x+y+z+1)^500", 1, 500, 0, false}, {"exp((x+y+tanh(z)+1)^500)", 502, 1, 2, false},
	} {
		e := mustParse(t, c.source)
		want := pfaffian.Format{Alpha: c.alpha, Beta: c.beta, S: c.s}
		if got := e.Chain(); got.Format != want || e.Format() != want || got.Autonomous != c.autonomous {
			t.Errorf("%s has format %v, autonomous %v; want %v, %v", c.source, got.Format, got.Autonomous, want, c.autonomous)
		}
	}
}

func TestFormatsShareOneChain(t *testing.T) {
	got := Formats([]*Expr{mustParse(t, "exp(x)-y^3"), mustParse(t, "exp(x)*tanh(y)")})
	if want := []pfaffian.Format{{Alpha: 2, Beta: 3, S: 2}, {Alpha: 2, Beta: 2, S: 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// randomFormula writes a formula in x1..x3 whose values stay moderate.
func randomFormula(rng *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"x1", "x2", "x3", "x1", "x2", "0.3", "(-2/3)", "(pi/4)"}[rng.IntN(8)]
	}
	a, b := randomFormula(rng, depth-1), randomFormula(rng, rng.IntN(depth))
	patterns := []string{"(%s+%s)", "(%s-%s)", "%s*%s", "(-(%s)^2*%s)", "(%s/(1+(%s)^2))", "sqrt(2+tanh(%s))*%s", "log(1+sig(%s*%s))", "((%s)^3-%s)"}
	if rng.IntN(2) == 0 {
		return fmt.Sprintf(patterns[rng.IntN(len(patterns))], a, b)
	}
	names := activationNames()
	return names[rng.IntN(len(names))] + "(" + a + "/2)"
}

func activationNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions())), func(name string) bool { return functions()[name].requires != nil || functions()[name].periodic })
}

func randomPoint(rng *rand.Rand) []float64 {
	return []float64{2*rng.Float64() - 1, 2*rng.Float64() - 1, 2*rng.Float64() - 1}
}

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance*(1+math.Abs(b)) }

// The chain is checked as printed: its text is parsed again, with the links as
// the further variables x4, x5, ...
func TestChainsSolveTheirEquations(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	sources := []string{"exp(x1-x1+1)*tanh(x2)+exp(1)*x3"}
	for _, name := range activationNames() {
		sources = append(sources, name+"(x1)", name+"(x1*x2-tanh(x3))")
	}
	for range 300 {
		sources = append(sources, randomFormula(rng, 3))
	}
	for _, source := range sources {
		checkChain(t, mustParse(t, source), randomPoint(rng))
	}
}

var linkName = regexp.MustCompile(`q\d+`)

func definition(t *testing.T, e *Expr, link Link) *Expr {
	set, err := System{Equations: []string{link.Definition.Plain}, Dim: 3}.On(e.domain)
	if err != nil {
		t.Fatalf("%v: a link is not analytic on the domain: %v", e, err)
	}
	return set.Equations[0]
}

func checkChain(t *testing.T, e *Expr, x []float64) {
	chain := e.Chain()
	point := slices.Clone(x)
	evaluate := func(p Polynomial, degree int) float64 {
		q := mustParse(t, linkName.ReplaceAllStringFunc(p.Plain, func(name string) string {
			i, _ := strconv.Atoi(name[1:])
			return "x" + strconv.Itoa(i+3)
		}))
		if f := q.Format(); f.S != 0 || f.Beta != p.Degree || f.Beta > degree || q.Dim() > len(point) {
			t.Fatalf("%v: %s is not a polynomial of degree <= %d in the links so far", e, p.Plain, degree)
		}
		return q.NewEvaluator().Value(point)
	}
	for _, link := range chain.Links {
		want, got := make([]float64, 3), make([]float64, 3)
		point = append(point, definition(t, e, link).NewEvaluator().Gradient(want, x))
		for _, p := range link.Partials {
			got[strings.Index("123", p.Variable.Plain[1:])] = evaluate(p.Polynomial, chain.Format.Alpha)
		}
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b, 1e-9) }) {
			t.Errorf("%v: link %s has gradient %v, but its equations give %v", e, link.Definition.Plain, want, got)
		}
	}
	if got, want := evaluate(chain.Value, chain.Format.Beta), e.NewEvaluator().Value(x); !near(got, want, 1e-9) {
		t.Errorf("%v = %v, but %s = %v", e, want, chain.Value.Plain, got)
	}
}
