package geometry

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/internal/testnet"
	"github.com/tubular/tubular/result"
)

// product multiplies out Π (x − root).
func product(roots ...int64) (terms []string) {
	c := []*big.Int{big.NewInt(1)}
	for _, r := range roots {
		c = append([]*big.Int{new(big.Int)}, c...)
		for k := range len(c) - 1 {
			c[k] = new(big.Int).Sub(c[k], new(big.Int).Mul(big.NewInt(r), c[k+1]))
		}
	}
	return monomials(c, "x")
}

func monomials(coefficients []*big.Int, variable string) (terms []string) {
	for k, c := range coefficients {
		terms = append(terms, fmt.Sprintf("(%v)*%s^%d", c, variable, k))
	}
	return terms
}

func wilkinson(degree int64) string {
	var roots []int64
	for r := range degree {
		roots = append(roots, r+1)
	}
	return strings.Join(product(roots...), "+")
}

func chebyshev(degree int, variable string) string {
	before, last := []*big.Int{big.NewInt(1)}, []*big.Int{new(big.Int), big.NewInt(1)}
	for range degree - 1 {
		next := []*big.Int{new(big.Int)}
		for _, c := range last {
			next = append(next, new(big.Int).Lsh(c, 1))
		}
		for k, c := range before {
			next[k].Sub(next[k], c)
		}
		before, last = last, next
	}
	return strings.Join(monomials(last, variable), "+")
}

// A search is written as "equations or comparisons, by semicolons", and a cube.
type search struct {
	text   string
	lo, hi float64
}

func (s search) parse(t *testing.T) (*model.Formula, GeometryOptions) {
	t.Helper()
	var equations []string
	o := GeometryOptions{Box: result.Box{{Lo: s.lo, Hi: s.hi}}, MaxCells: 100_000}
	for text := range strings.SplitSeq(s.text, ";") {
		if strings.ContainsAny(text, "<>") {
			o.Where = append(o.Where, text)
		} else {
			equations = append(equations, text)
		}
	}
	f, err := model.ParseFormulas(equations, model.FormulaOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return f, o
}

func TestZerosOfKnownSystems(t *testing.T) {
	for s, want := range map[search]int{
		{"log(x)-x/3", 0.1, 10}: 2, {"log(x)-x/3", 0, 10}: 2, {"x^pi-2", 0.5, 9}: 1, {"sin(x)", 0, 10}: 4, {"sin(pi*x)", 0, 3}: 4,
		{"cos(x)=x", -5, 5}: 1, {"tan(x)=2*x", -1.5, 1.5}: 3, {"sin(1/x)", 0.01, 1}: 31, {"1/x+1/y=3;sqrt(x)=y", 0.1, 4}: 1,
		{"exp(-x)-5+6*exp(sqrt(2)*x)-exp(pi*x)+0.01*exp(5*x)", -5, 5}: 4, {"erfc(t)=1e-9", 0, 6}: 1,
		{wilkinson(15), 0, 16}: 15, {wilkinson(25), 0, 30}: 25, {chebyshev(30, "x"), -1, 1}: 30, {chebyshev(36, "x"), -2, 2}: 36,
		{"(" + wilkinson(20) + ")*exp(-x)", 0, 21}: 20, {wilkinson(20) + "-exp(x)", 0, 21}: 20, {"x^2-2*x+1-1e-24", 0, 2}: 2,
		{chebyshev(12, "x") + "-y;" + chebyshev(5, "y") + "-x/2", -1.1, 1.1}: 60,
		{"x^3-x;x>0", -2, 2}: 1, {"x^3-x;x>=0", -2, 2}: 2, {"(3*x-1)*(x+1);x>1/3 or x<-1/2", -2, 2}: 1, {"x^2+y^2-1;x*y;x>0", -2, 2}: 1,
		{"a^2-1;b-a^3;c^2+b^2-2;d-c*a;u+v-d;u-v*2-b", -3, 3}: 4,
	} {
		f, o := s.parse(t)
		r, err := Zeros(t.Context(), []model.Subject{f}, o)
		if err != nil || r.Count != want || !r.Complete {
			t.Errorf("%.60s: want %d, got %+v, %v", s.text, want, r, err)
			continue
		}
		checkWithinBounds(t, s.text, r.Count, r.Bounds)
	}
}

func TestComponentsOfKnownSets(t *testing.T) {
	const sphere, torus = "x^2+y^2+z^2-1", "(x^2+y^2+z^2+3)^2-16*(x^2+y^2)"
	type counts struct{ all, closed, leaving int }
	for s, want := range map[search]counts{
		{sphere + ";z", -2, 2}: {1, 1, 0}, {torus + ";y", -4, 4}: {2, 2, 0}, {torus + ";z", -4, 4}: {2, 2, 0}, {sphere + ";z-2", -3, 3}: {},
		{sphere + ";x^2+y^2-0.25", -2, 2}: {2, 2, 0}, {sphere + ";z", -0.9, 0.9}: {4, 0, 4}, {sphere + ";x;y", -2, 2}: {2, 2, 0},
		{"x-y;z-0.99", -1, 1}: {1, 0, 1}, {"x-y;y-z", -1, 1}: {1, 0, 1}, {"y-x^2;z-x^3", -2, 2}: {1, 0, 1}, {"x-cos(3*z);y-sin(3*z)", -2, 2}: {1, 0, 1},
		{"x1^2+x2^2+x3^2+x4^2-1;x3-x1;x4^2-0.25", -2, 2}: {2, 2, 0},
		// Near-coincident components, and repeated factors.
		{"(x^2+y^2-1)*(x^2+y^2-1.0001)", -2, 2}: {2, 2, 0}, {"(x^2+y^2-1)*(x^2+y^2-1.0000000001)*(x-1.5)", -2, 2}: {3, 2, 1},
		{"x^4+2*x^2*y^2+y^4-2.000001*x^2-2.000001*y^2+1.000001", -2, 2}: {2, 2, 0}, {"(x^2+2*y^2-1)^2=2e-12", -2, 2}: {2, 2, 0},
		{"x^2-2*x*y+y^2", -1, 1}: {1, 0, 1}, {"(y-tanh(x))^2+1e-20", -1, 1}: {},
		{"(y-exp(x))*(y-exp(x)-1e-6)", -2, 2}: {2, 0, 2}, {"(x^2+y^2-1)^2", -2, 2}: {1, 1, 0}, {"(z-1e-7)*z;" + sphere, -2, 2}: {2, 2, 0},
		{chebyshev(8, "x") + "+" + chebyshev(8, "y") + "+1.5", -1.1, 1.1}: {16, 16, 0}, {wilkinson(18), 0, 20}: {18, 18, 0},
		{"log(x)^2+log(y)^2-1", 0, 4}: {1, 1, 0}, {"cos(x)+cos(y)-1", -9, 9}: {9, 9, 0},
		// Semi-Pfaffian sets.
		{"x^2+y^2-1;x*y>0", -2, 2}: {2, 0, 0}, {"x^2+y^2-1;x>-2", -3, 3}: {1, 1, 0}, {"x^2+y^2-1;x>1.001", -2, 2}: {}, {"x^2+y^2-1;x>0.999999", -2, 2}: {1, 0, 0},
		{"x^2+y^2-1;x^2>1e-8", -2, 2}: {2, 0, 0}, {"x^2+y^2-1;x>0;y>0", -2, 2}: {1, 0, 0}, {"x^2+y^2-1;x>0.5 or y>0.5 or x<-0.9", -2, 2}: {2, 0, 0},
		{"x-y;x>0;y>0", -1, 1}: {1, 0, 1}, {"x+y-1;x>0", 0, 2}: {1, 0, 1}, {"y-sin(x);y>0", -7, 7}: {3, 0, 1}, {"x^3-x;x>0", -2, 2}: {1, 1, 0},
		{sphere + ";z^2>0.25", -2, 2}: {2, 0, 0}, {sphere + ";x*y*z>0.05", -2, 2}: {4, 0, 0}, {sphere + ";z;x^2>0.25", -2, 2}: {2, 0, 0},
		{"0;x*y>1", -3, 3}: {2, 0, 2}, {"0;1<x^2+y^2<2", -3, 3}: {1, 0, 0},
	} {
		f, o := s.parse(t)
		r, err := Components(t.Context(), f, o)
		if err != nil {
			t.Fatal(err)
		}
		got := counts{all: r.Count, closed: r.Closed}
		for _, c := range r.Components {
			if c.LeavesBox {
				got.leaving++
			}
		}
		if got != want || !r.Complete {
			t.Errorf("%.60s: got %+v, want %+v; %d cells, undecided %.3v", s.text, got, want, r.Cells, r.Undecided)
		}
		checkWithinBounds(t, s.text, got.all-got.leaving, r.Bounds)
	}
}

func TestDegreesInAnyCodimension(t *testing.T) {
	for s, want := range map[search]int{
		{"x^2+y^2+z^2-1;z", -2, 2}: 2, {"x^2+y^2+z^2-1;x^2+y^2-0.25", -2, 2}: 4, {"x^2+y^2-1;x-y", -2, 2}: 2,
		{"x1^2+x2^2-1;x3^2+x4^2-1", -2, 2}: 4, {"x^2+y^2-1;x>-0.01;y>-0.01", -2, 2}: 1, {"x-cos(3*z);y-sin(3*z)", -2, 2}: 4,
	} {
		f, o := s.parse(t)
		r, err := Degree(t.Context(), f, DegreeOptions{GeometryOptions: o, Direction: []float64{3, 4, 1, 2}[:f.Inputs()]})
		if err != nil || r.Count != want || !r.Complete {
			t.Errorf("%s: want %d, got %+v, %v", s.text, want, r, err)
			continue
		}
		checkWithinBounds(t, s.text, r.Count, r.Bounds)
		if smooth, err := Smooth(t.Context(), f, o); err != nil || !smooth.Smooth {
			t.Errorf("%s: %+v, %v", s.text, smooth, err)
		}
	}
	f, o := search{"x^2+y^2+z^2-1;z", -2, 2}.parse(t)
	if r, err := Degree(t.Context(), f, DegreeOptions{GeometryOptions: o, Section: new(0)}); err != nil || r.Count != 2 || len(r.Section.Axes) != 2 {
		t.Errorf("a plane should cut the circle twice: %+v, %v", r, err)
	}
}

func TestUndecidedBoxesNameTheirCause(t *testing.T) {
	for s, want := range map[search]Cause{
		{"x*y", -1, 1}: CauseSingular, {"x^2+y^2-1", -1, 1}: CauseFace, {"x^2+y^2-1;x>-1", -2, 2}: CauseCondition,
		{"y-sqrt(x)-0.5", 0, 1}: CauseUnbounded, {"tanh(x)-x+x^3/3-2*x^5/15", -1, 1}: CauseRounding,
		{"x^2+y^2+z^2-1;z-1", -2, 2}: CauseSingular,
	} {
		f, o := s.parse(t)
		if r, err := Components(t.Context(), f, o); err != nil || r.Complete || len(r.Causes) == 0 || r.Causes[0] != want {
			t.Errorf("%s: got %v in %d cells, %v; want %s", s.text, r.Causes, r.Cells, err, want)
		}
	}
}

func TestWholeBoundaryOfLinearClassifiers(t *testing.T) {
	for _, c := range []struct {
		name    string
		weights [][]float64
		bias    []float64
		where   []string
		want    int
	}{
		{"three rays", [][]float64{{1, 0}, {0, 1}, {-1, -1}}, []float64{0, 0, 0}, nil, 1},
		{"three rays without their centre", [][]float64{{1, 0}, {0, 1}, {-1, -1}}, []float64{0, 0, 0}, []string{"x^2+y^2>1"}, 3},
		{"stripes", [][]float64{{-1, -0.5}, {0, 0}, {1, 0.5}, {2, 1}}, []float64{0, 1, 0, -2}, nil, 3},
		{"a class that never wins", [][]float64{{-1, 0}, {0, 0}, {1, 0}}, []float64{0, -1, 0}, nil, 1},
		{"points", [][]float64{{-1}, {0}, {1}}, []float64{0, 1, 0}, nil, 2},
		{"walls", [][]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, -1, -1}}, []float64{0, 0.1, 0.2, 0.4}, nil, 1},
	} {
		o := GeometryOptions{Box: result.Box{{Lo: -3, Hi: 3}}, Classes: []string{AllClasses}, Where: c.where}
		r, err := Components(t.Context(), testmodel.Linear(t, model.ModelOptions{}, c.weights, c.bias...), o)
		if err != nil || r.Count != c.want || !r.Complete {
			t.Errorf("%s: want %d, got %d, undecided %v, %v", c.name, c.want, r.Count, r.Undecided, err)
		}
	}
}

func TestNetworksWithDomainsProductsAndSteps(t *testing.T) {
	// Each is act(x) − 1/2, or x·x − 1/2.
	for _, c := range []struct {
		act    activation.Func
		lo, hi float64
		want   string
	}{
		{activation.Log, 0.1, 9, "1 zeros, domain"}, {activation.Sin, 0, 10, "4 zeros, domain"}, {activation.Square, -1, 1, "2 zeros, entire"},
		{nil, -1, 1, "2 zeros, entire"}, {activation.Reciprocal, -1, 3, "not proved to stay"}, {activation.Floor, -1, 3, "jumps"},
	} {
		m, hidden := testmodel.Linear(t, model.ModelOptions{}, [][]float64{{0}, {1}}, 0, 0), testnet.Layer(graph.Input, c.act, [][]float64{{1}}, 0)
		if c.act == nil {
			hidden = testnet.Layer(graph.Input, nil, [][]float64{{1}, {1}}, 0, 0)
			hidden.Op = graph.Product{}
		}
		model.Graph(m).Layers = []graph.Layer{hidden, testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, -0.5)}
		r, err := Zeros(t.Context(), []model.Subject{m}, GeometryOptions{Box: result.Box{{Lo: c.lo, Hi: c.hi}}})
		got := fmt.Sprint(err)
		if err == nil && r.Complete {
			checkWithinBounds(t, c.want, r.Count, r.Bounds)
			got = fmt.Sprintf("%d zeros, %s", r.Count, []string{"entire", "domain"}[len(r.Bounds[0].Hypotheses)])
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s, want %s", c.act, got, c.want)
		}
	}
}

// Each of these has a zero on a face only once a part of it is dropped or rewritten.
func TestNothingIsCountedWhereAFormulaIsNotAnalytic(t *testing.T) {
	for s, want := range map[search]int{
		{"(x+y)/x", 0, 1}: 0, {"sin(x)/x;y-1", 0, 4}: 1, {"x+0/x", 0, 1}: 0, {"abs(x)+x", 0, 1}: 0, {"abs(x)+x;y-1/2", 0, 1}: 0, {"x*log(x)^0;y-1/2", 0, 1}: 0,
	} {
		f, o := s.parse(t)
		o.MaxCells = 3000
		if r, err := Components(t.Context(), f, o); err != nil || r.Count != want || r.Complete {
			t.Errorf("%s: want %d and an undecided face, got %+v, %v", s.text, want, r, err)
		}
	}
	f, o := search{"abs(x)+y-1/2", 0, 1}.parse(t)
	o.MaxCells = 3000
	if r, err := Smooth(t.Context(), f, o); err != nil || r.Smooth {
		t.Errorf("a kink on a face: %+v, %v", r, err)
	}
	f, o = search{"abs(x+1)-1", 0, 1}.parse(t)
	if r, err := Zeros(t.Context(), []model.Subject{f}, o); err != nil || r.Count != 1 || !r.Complete {
		t.Errorf("a zero on a face, away from the kink: %+v, %v", r, err)
	}
}
