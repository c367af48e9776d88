package zeroset

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/testenv"
)

type referenceCase struct {
	ID     string
	Value  string
	Inputs struct {
		F             string
		Direction     subdivide.Point
		Box           [2]float64
		N, M          int
		C0, Steepness float64
		D, A, B       []float64
	}
}

func TestReferenceCounts(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "reference.json"))
	if err != nil {
		t.Fatal(err)
	}
	var reference struct{ Geometry []referenceCase }
	if err := json.Unmarshal(text, &reference); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, c := range reference.Geometry {
		var got Roots
		switch in := c.Inputs; c.ID {
		case "exact-curve-fibre":
			got = Fibre(t.Context(), formulas(t, 2, in.F), cube(2, in.Box[0], in.Box[1]), nil, in.Direction, quick)
		case "exact-grid-fibre":
			grid := Grid(in.N, in.M)
			if Steepness(in.N) != in.Steepness || grid.Net.Output().Bias[1] != in.C0 {
				t.Errorf("%+v is not the grid network", in)
			}
			got = Fibre(t.Context(), grid.Set(), grid.Box(), nil, in.Direction, quick)
		case "exact-sigmoid-zeros":
			net := &graph.Graph{Inputs: 1}
			addLayer(net, activation.Sigmoid, in.A, in.B)
			addOutput(net, in.D, in.C0)
			got = Zeros(t.Context(), Specimen{Net: net}.Set(), cube(1, -100, 100), quick)
		default:
			continue
		}
		if checked++; strconv.Itoa(len(got.Points)) != c.Value || !got.Complete() {
			t.Errorf("%+v: %d points, undecided %v", c, len(got.Points), got.Undecided)
		}
	}
	if checked != 19 {
		t.Errorf("checked %d cases", checked)
	}
}

func TestCounterexampleTriplesItsZeros(t *testing.T) {
	for depth, want := 1, 3; depth <= 5; depth, want = depth+1, 3*want {
		s := Counterexample(depth)
		if got := Zeros(t.Context(), s.Set(), s.Box(), quick); len(got.Points) < want || !got.Complete() {
			t.Errorf("depth %d: %d zeros, undecided %v", depth, len(got.Points), got.Undecided)
		}
	}
}

func TestHardZeros(t *testing.T) {
	for _, c := range []struct {
		name, system string
		lo, hi       float64
		count        int
		// undecided is a point that must be listed, or nil if none may be.
		undecided *subdivide.Point
		cells     int
	}{
		{"root at the centre", "tanh(4*x)-2*tanh(x)", -2, 2, 3, nil, 100},
		{"root on the first cut", "x-0.4921569310", 0, 1, 1, nil, 100},
		{"roots on two cuts", "(x-0.4921569310)*(x-0.9);(y-0.5093187402)*(y-0.1)", 0, 1, 4, nil, 500},
		{"exact root on the edge", "x^2-1", 0, 1, 1, nil, 100},
		{"exact root at a corner", "x+y;x-2*y", 0, 1, 1, nil, 100},
		{"root within rounding of the edge", "exp(x)-2.718281828459045", 0, 1, 0, &subdivide.Point{1}, 100},
		{"root just outside", "x-1.000000001", 0, 1, 0, nil, 100},
		{"double root", "softplus(x)+softplus(-x)-2*softplus(0*x)", -1, 1, 0, &subdivide.Point{}, 500},
		{"exact double root", "x^2*(x-0.5)", -1, 1, 1, &subdivide.Point{}, 500},
		{"tangent curves", "x^2+y^2-1;y-1", -2, 2, 0, &subdivide.Point{0, 1}, 5000},
		{"close roots", "(x-0.3)*(x-0.300000001)", -1, 1, 2, nil, 500},
		{"no root", "x^2+1", -1, 1, 0, nil, 1},
		{"zero function", "0", -1, 1, 0, &subdivide.Point{0.7}, 1},
		{"a line of roots", "x-y;2*x-2*y", -1, 1, 0, &subdivide.Point{0.5, 0.5}, quick.Cells},
		{"overflow", "exp(exp(x))-3", -1000, 1000, 1, nil, 500},
		{"a huge box", "x^3-x", -1e15, 1e15, 3, nil, 500},
		{"the largest box", "x^2-2", -1e100, 1e100, 2, nil, 1000},
		{"a faint function", "(x-20)*exp(-x^2)", 10, 24, 1, nil, 500},
		{"equations of unlike size", "1e-200*(x-0.5);1e100*(y-x)", -1, 1, 1, nil, 100},
		{"four variables", "x1^2+x2^2+x3^2+x4^2-1;x1*x2-0.1;x3-x4;x3^2-0.04", -2, 2, 8, nil, 20000},
	} {
		sources := strings.Split(c.system, ";")
		got := Zeros(t.Context(), formulas(t, len(sources), sources...), cube(len(sources), c.lo, c.hi), quick)
		honest := got.Complete() == (c.undecided == nil) && (c.undecided == nil || covered(got.Leftover, *c.undecided))
		if len(got.Points) != c.count || !honest || got.Cells > c.cells {
			t.Errorf("%s: %d roots in %d cells, undecided %v", c.name, len(got.Points), got.Cells, got.Undecided)
		}
	}
}

// plant returns a system whose roots are known exactly. In u = Lx, with L a unit
// triangular matrix of integers, equation j vanishes at a few dyadic u[j]; each
// is then mixed with the one before.
func plant(rng *rand.Rand, n int) (sources []string, roots []subdivide.Point) {
	roots = []subdivide.Point{{}}
	for j := range n {
		u, slope := fmt.Sprintf("x%d", j+1), float64(rng.IntN(3)-1)
		if j > 0 {
			u += fmt.Sprintf("+(%g)*x%d", slope, j)
		}
		source := fmt.Sprintf("(2+tanh(x%d))", 1+rng.IntN(n))
		var grown []subdivide.Point
		for _, k := range rng.Perm(33)[:1+rng.IntN(5-n+n/4)] {
			at := float64(k-16) / 8
			source += fmt.Sprintf("*(%s-(%g))", u, at)
			for _, p := range roots {
				if p[j] = at; j > 0 {
					p[j] -= slope * p[j-1]
				}
				grown = append(grown, p)
			}
		}
		if j > 0 {
			source += "+0.25*(" + sources[j-1] + ")"
		}
		sources, roots = append(sources, source), grown
	}
	return sources, roots
}

func TestPlantedRoots(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 48 {
		n := []int{1, 2, 1, 2, 3, 1, 2, 3, 1, 2, 2, 4}[trial%12]
		sources, roots := plant(rng, n)
		box := cube(n, -2.0625, 1.5625)
		roots = slices.DeleteFunc(roots, func(p subdivide.Point) bool { return !box.Holds(subdivide.PointBox(n, p)) })
		got := Zeros(t.Context(), formulas(t, n, sources...), box, subdivide.Limits{})
		if len(got.Points) != len(roots) || !got.Complete() {
			t.Fatalf("%q: %d roots of %d, undecided %v", sources, len(got.Points), len(roots), got.Undecided)
		}
		for _, p := range roots {
			holds := func(r Root) bool { return r.Box.Holds(subdivide.PointBox(n, p)) && r.Box.X[0].Width() < 1e-9 }
			if !slices.ContainsFunc(got.Points, holds) {
				t.Fatalf("%q: lost %v", sources, p)
			}
		}
	}
}

// Katsura's system in five unknowns has 12 real roots, one of them (1, 0, 0, 0, 0).
func TestNarrowingLosesNoRoot(t *testing.T) {
	katsura := formulas(t, 5, "a+2*b+2*c+2*d+2*f-1", "a^2+2*b^2+2*c^2+2*d^2+2*f^2-a", "2*a*b+2*b*c+2*c*d+2*d*f-b", "b^2+2*a*c+2*b*d+2*c*f-c", "2*b*c+2*a*d+2*b*f-d")
	if got := Zeros(t.Context(), katsura, cube(5, -1, 1), quick); len(got.Points) != 12 || !got.Complete() || got.Cells > 10_000 {
		t.Errorf("%d roots in %d cells, undecided %v", len(got.Points), got.Cells, got.Undecided)
	}
	separate := formulas(t, 6, "x1^2-1", "x2^2-2", "x3-0.5", "x4^2-x3", "x5*x6-1", "x5-x6")
	if got := Zeros(t.Context(), separate, cube(6, -2, 2), quick); len(got.Points) != 16 || !got.Complete() {
		t.Errorf("%d roots in %d cells, undecided %v", len(got.Points), got.Cells, got.Undecided)
	}
}

func TestSmallBudgetLosesNoRoot(t *testing.T) {
	f := formulas(t, 2, "(x^2-1)*(x-0.25)", "y^2-x^2")
	for cells := 1; cells < 300; cells += 7 {
		got := Zeros(t.Context(), f, cube(2, -2, 2), subdivide.Limits{Cells: cells})
		for _, p := range []subdivide.Point{{1, 1}, {1, -1}, {-1, 1}, {-1, -1}, {0.25, 0.25}, {0.25, -0.25}} {
			found := slices.ContainsFunc(got.Points, func(r Root) bool { return r.Box.Holds(subdivide.PointBox(2, p)) })
			if !found && !covered(got.Leftover, p) || len(got.Points) > 6 {
				t.Fatalf("%d cells: %v is lost, or one is invented: %+v", cells, p, got)
			}
		}
	}
}

func TestFibreIsTheSameOnAnyThreads(t *testing.T) {
	s := RandomDeep(rand.New(rand.NewPCG(1, 1)), 2, 6, 2)
	on := func(threads int) Roots {
		return Fibre(t.Context(), s.Set(), s.Box(), nil, subdivide.Point{1, 2}, subdivide.Limits{Threads: threads})
	}
	if one := on(1); len(one.Points) == 0 || !reflect.DeepEqual(one, on(5)) {
		t.Errorf("%d points on one thread, and others on five", len(one.Points))
	}
}

func TestFibreNormalsPointUphill(t *testing.T) {
	got := Fibre(t.Context(), formulas(t, 4, "x1^2+x2^2+x3^2+x4^2-1"), cube(4, -2, 2), nil, subdivide.Point{1, -2, 2, 4}, quick)
	if len(got.Points) != 2 || !got.Complete() {
		t.Fatalf("%+v", got)
	}
	for _, r := range got.Points {
		for j, x := range r.Box.Centre() {
			if math.Abs(x-r.Normal[j]) > 1e-12 {
				t.Errorf("the normal at %v is %v", r.Box.Centre(), r.Normal)
			}
		}
	}
}

func TestSectionCountsWithinTheBoxOnly(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	grid := Grid(12, 0)
	margin := subdivide.WithMargins(grid.Net, graph.Margin{Plus: 1, Minus: 0})
	pass := graph.NewPass(grid.Net)
	probe := func(grad, x []float64) float64 {
		value := pass.Forward(grid.Net, x)[1]
		pass.Backward(grid.Net, graph.Margin{Plus: 1, Minus: 0}, grad)
		return value
	}
	lo, hi := slices.Repeat([]float64{grid.Side.Lo}, 12), slices.Repeat([]float64{grid.Side.Hi}, 12)
	for k := 1; k <= 2; k++ {
		// The positive region is one blob inside the box, and every section meets it.
		s := RandomSection(rng, lo, hi, k, probe)
		f := Set{Field: subdivide.Network(subdivide.Section(margin, s.Origin, s.Axes)), Equations: 1}
		if got := Fibre(t.Context(), f, s.Cover, s.Within, RandomDirection(rng, k), quick); len(got.Points) != 2 || !got.Complete() {
			t.Errorf("dimension %d: %+v", k, got)
		}
		s.lo = slices.Repeat([]float64{grid.Side.Hi - 1}, 12)
		if got := Fibre(t.Context(), f, s.Cover, s.Within, RandomDirection(rng, k), quick); len(got.Points) != 0 || !got.Complete() {
			t.Errorf("dimension %d, in a corner: %+v", k, got)
		}
	}
}

func TestSmooth(t *testing.T) {
	for source, singular := range map[string]*subdivide.Point{
		"x^2+y^2-1": nil, "x^2+y^2+1": nil, "x": nil, "x*y-1e-9": nil,
		"x*y": {}, "x^2+y^2": {}, "(y-1)^2-x^3": {0, 1}, "0": {1, 1}, "(x^2+y^2)^2-2*(x^2-y^2)": {},
	} {
		got := Smooth(t.Context(), formulas(t, 2, source), cube(2, -2, 2), quick)
		if got.Complete() != (singular == nil) || singular != nil && !covered(got, *singular) || got.OutOfCells {
			t.Errorf("%s: %d cells, undecided %v", source, got.Cells, got.Undecided)
		}
	}
}

func benchmarkGridFibre(b *testing.B, n, m, want int) {
	grid := Grid(n, m)
	for b.Loop() {
		got := Fibre(b.Context(), grid.Set(), grid.Box(), nil, subdivide.Point{3, 4, 5 * float64(n-2)}, subdivide.Limits{Threads: 1})
		if len(got.Points) < want || !got.Complete() {
			b.Fatalf("%d points, undecided %v", len(got.Points), got.Undecided)
		}
		b.ReportMetric(float64(got.Cells), "cells")
	}
}

func BenchmarkGridFibre2(b *testing.B) { benchmarkGridFibre(b, 2, 30, 512) }
func BenchmarkGridFibre3(b *testing.B) { benchmarkGridFibre(b, 3, 4, 54) }

// The cover of a section assumes an origin in the box, however thin a side is.
func TestSectionStartsInAThinBox(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		at := 1 + rng.Float64()
		lo, hi := []float64{at, 0}, []float64{math.Nextafter(at, 2), 1}
		s := RandomSection(rng, lo, hi, 1, func(_, _ []float64) float64 { return 1 })
		if s.Origin[0] < lo[0] || s.Origin[0] > hi[0] {
			t.Fatalf("the origin %v is outside %v to %v", s.Origin, lo, hi)
		}
	}
}
