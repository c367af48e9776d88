package geometry

import (
	"context"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/internal/testnet"
	"github.com/tubular/tubular/result"
)

func checkWithinBounds(t *testing.T, what string, count int, bounds []bound.Applied) {
	t.Helper()
	if len(bounds) == 0 {
		t.Errorf("%s: no bound applies", what)
	}
	for _, b := range bounds {
		if limit, _, err := big.ParseFloat(b.Value.Number, 10, 64, big.AwayFromZero); err != nil || limit.Cmp(big.NewFloat(float64(count))) < 0 {
			t.Errorf("%s: %d exceeds %s = %s", what, count, b.ID, b.Value.Number)
		}
	}
}

func TestGridFileHasItsComponentsAndFibres(t *testing.T) {
	for _, o := range []GridOptions{{1, 4}, {2, 0}, {2, 4}, {3, 2}} {
		grid, err := Grid(o)
		if err != nil {
			t.Fatal(err)
		}
		m, err := model.ParseModel("grid.onnx", grid.ONNX, model.ModelOptions{})
		if err != nil {
			t.Fatal(err)
		}
		where := GeometryOptions{Box: grid.Box}
		c, err := Components(t.Context(), m, where)
		if err != nil || !c.Complete || int64(c.Closed) != grid.Components.Int64() || c.Count != c.Closed {
			t.Fatalf("%+v: %+v, %v", o, c, err)
		}
		checkWithinBounds(t, "components", c.Closed, c.Bounds)
		for i := range o.Dim {
			d, err := Degree(t.Context(), m, DegreeOptions{GeometryOptions: where, Section: &i, Trials: 2})
			if err != nil || !d.Complete || d.Count == 0 || i == o.Dim-1 && int64(d.Count) < grid.DegreeAtLeast.Int64() {
				t.Fatalf("%+v, section %d: %+v, %v", o, i, d, err)
			}
			checkWithinBounds(t, "degree", d.Count, d.Bounds)
		}
	}
}

func TestNoSurveyedDegreeExceedsItsBounds(t *testing.T) {
	for _, o := range []SurveyOptions{
		{Family: "lattice", Dim: 1, Widths: []int{1, 2, 3, 8}}, {Family: "lattice", Widths: []int{2, 3, 6}},
		{Family: "deep", Widths: []int{2, 4}, Trials: 3}, {Family: "grid", Widths: []int{4, 8}, Trials: 1}, {Family: "counterexample"},
	} {
		o.MaxCells = 20_000
		r, err := Survey(t.Context(), o)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range r.Rows {
			checkWithinBounds(t, o.Family, row.Degree, row.Bounds)
		}
		if want, known := map[string]float64{"grid": 2, "counterexample": math.Log2(3)}[o.Family]; known && math.Abs(r.Growth.Exponent-want) > 1e-9 {
			t.Errorf("%s grows with the exponent %v, not %v", o.Family, r.Growth.Exponent, want)
		}
	}
}

// With the scores (0, x − 1, 4x − 2), classes 0 and 1 tie where class 2 leads.
func TestTieThatIsNoBoundary(t *testing.T) {
	m := testmodel.Linear(t, model.ModelOptions{}, [][]float64{{0}, {1}, {4}}, 0, -1, -2)
	for other, want := range map[string]Point{"1": {X: []float64{1}, Leads: LeadNo}, "2": {X: []float64{0.5}, Leads: LeadYes}} {
		r, err := Zeros(t.Context(), []model.Subject{m}, GeometryOptions{Box: result.Box{{Lo: -3, Hi: 3}}, Classes: []string{"0", other}})
		if err != nil || r.Count != 1 || r.Points[0].Leads != want.Leads || math.Abs(r.Points[0].X[0]-want.X[0]) > 1e-12 {
			t.Errorf("classes 0 and %s: %+v, %v", other, r, err)
		}
	}
}

// Where the pair is said to lead, the model itself must agree.
func TestCurvesFollowTheModel(t *testing.T) {
	m, _ := testmodel.Zoo(t, "spiral-tanh-32-32", "spiral")
	r, err := Components(t.Context(), m, GeometryOptions{Box: result.Box{{Lo: -2, Hi: 2}}, Classes: []string{"0", "2"}})
	if err != nil || !r.Complete {
		t.Fatalf("%+v, %v", r, err)
	}
	pass, seen := graph.NewPass(model.Graph(m)), map[Lead]bool{}
	for _, c := range r.Curves {
		seen[c.Leads] = true
		for _, p := range c.Points {
			s := pass.Forward(model.Graph(m), p[:])
			if math.Abs(s[0]-s[2]) > 0.05 || c.Leads == LeadYes && s[0] < s[1] || c.Leads == LeadNo && s[0] > s[1] {
				t.Fatalf("%v is marked %q, with the scores %v", p, c.Leads, s)
			}
		}
	}
	if !seen[LeadYes] || !seen[LeadNo] {
		t.Errorf("the marks are %v", seen)
	}
}

func TestSectionPointsLieOnTheSphere(t *testing.T) {
	f, err := model.ParseFormula("x1^2+x2^2+x3^2+x4^2-1", 0)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 4 {
		r, err := Degree(t.Context(), f, DegreeOptions{GeometryOptions: GeometryOptions{Box: result.Box{{Lo: -2, Hi: 3}}}, Section: &i, Trials: 2})
		if err != nil || r.Count != 2 || !r.Complete {
			t.Fatalf("section %d: %+v, %v", i, r, err)
		}
		for _, p := range r.Points {
			if math.Abs(graph.Norm(p.X)-1) > 1e-12 {
				t.Errorf("section %d: %v", i, p.X)
			}
		}
	}
}

func TestStoppedGeometryClaimsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m, o := testmodel.Plane(t, model.ModelOptions{}), GeometryOptions{Box: result.Box{{Lo: -9, Hi: 9}}}
	s, err := Smooth(ctx, m, o)
	if err != nil || !s.Partial || s.Smooth {
		t.Errorf("%+v, %v", s, err)
	}
	d, err := Degree(ctx, m, DegreeOptions{GeometryOptions: o})
	if err != nil || !d.Partial || d.Complete || !slices.Equal(d.Undecided[0], d.Options.Box) {
		t.Errorf("%+v, %v", d, err)
	}
	v, err := Survey(ctx, SurveyOptions{Family: "counterexample"})
	if err != nil || !v.Partial || len(v.Rows) != 0 {
		t.Errorf("%+v, %v", v, err)
	}
}

func TestGeometryRefusesAModelThatMayJump(t *testing.T) {
	m := testmodel.Plane(t, model.ModelOptions{})
	hidden := testnet.Layer(graph.Input, activation.Softplus, [][]float64{{1}}, 0)
	hidden.Dev = 1e-9
	*model.Graph(m) = graph.Graph{Inputs: 1, Layers: []graph.Layer{hidden, testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, -1)}}
	if _, err := Components(t.Context(), m, GeometryOptions{Box: result.Box{{Lo: -1, Hi: 1}}}); err == nil || !strings.Contains(err.Error(), "may jump") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkZooComponents(b *testing.B) {
	for _, c := range [][3]string{
		{"moons-tanh-16-16", "0", "1"}, {"ring-sigmoid-8", "0", "1"},
		{"spiral-tanh-32-32", "0", "1"}, {"spiral-tanh-32-32", "0", "2"}, {"spiral-tanh-32-32", "1", "2"},
	} {
		b.Run(strings.Join(c[:], "-"), func(b *testing.B) {
			m, _ := testmodel.Zoo(b, c[0], strings.Split(c[0], "-")[0])
			for b.Loop() {
				r, err := Components(b.Context(), m, GeometryOptions{Run: request.Run{Threads: 1}, Box: result.Box{{Lo: -4, Hi: 4}}, Classes: c[1:]})
				if err != nil || !r.Complete {
					b.Fatalf("%+v, %v", r, err)
				}
			}
		})
	}
}

func TestContoursLieOnTheSphere(t *testing.T) {
	sphere, err := model.ParseFormula("x^2+y^2+z^2-1", 0)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Components(t.Context(), sphere, GeometryOptions{Box: result.Box{{Lo: -2, Hi: 2}}, Figures: true})
	if err != nil || len(r.Figures.Contours) != contourLevels {
		t.Fatalf("%+v, %v", r, err)
	}
	for _, c := range r.Figures.Contours {
		around := 0.0
		for _, ends := range c.Segments {
			around += math.Hypot(ends[1][0]-ends[0][0], ends[1][1]-ends[0][1])
		}
		if want := 2 * math.Pi * math.Sqrt(1-c.Z*c.Z); math.Abs(around/want-1) > 0.05 {
			t.Errorf("at z = %g the contour is %g long, not %g", c.Z, around, want)
		}
	}
}
