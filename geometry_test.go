package tubular

import (
	"context"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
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
		m, err := ParseModel("grid.onnx", grid.ONNX, ModelOptions{})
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
	m := linearModel(t, ModelOptions{}, [][]float64{{0}, {1}, {4}}, 0, -1, -2)
	for other, want := range map[string]Point{"1": {X: []float64{1}, Leads: LeadNo}, "2": {X: []float64{0.5}, Leads: LeadYes}} {
		r, err := Zeros(t.Context(), []Subject{m}, GeometryOptions{Box: Box{{-3, 3}}, Classes: []string{"0", other}})
		if err != nil || r.Count != 1 || r.Points[0].Leads != want.Leads || math.Abs(r.Points[0].X[0]-want.X[0]) > 1e-12 {
			t.Errorf("classes 0 and %s: %+v, %v", other, r, err)
		}
	}
}

// Where the pair is said to lead, the model itself must agree.
func TestCurvesFollowTheModel(t *testing.T) {
	m, _ := zooCase(t, "spiral-tanh-32-32", "spiral")
	r, err := Components(t.Context(), m, GeometryOptions{Box: Box{{-2, 2}}, Classes: []string{"0", "2"}})
	if err != nil || !r.Complete {
		t.Fatalf("%+v, %v", r, err)
	}
	pass, seen := graph.NewPass(m.net), map[Lead]bool{}
	for _, c := range r.Curves {
		seen[c.Leads] = true
		for _, p := range c.Points {
			s := pass.Forward(m.net, p[:])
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
	f, err := ParseFormula("x1^2+x2^2+x3^2+x4^2-1", 0)
	if err != nil {
		t.Fatal(err)
	}
	for i := range 4 {
		r, err := Degree(t.Context(), f, DegreeOptions{GeometryOptions: GeometryOptions{Box: Box{{-2, 3}}}, Section: &i, Trials: 2})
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
	m, o := planeModel(t, ModelOptions{}), GeometryOptions{Box: Box{{-9, 9}}}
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
	m := *planeModel(t, ModelOptions{})
	hidden := testnet.Layer(graph.Input, activation.Softplus, [][]float64{{1}}, 0)
	hidden.Dev = 1e-9
	m.net = &graph.Graph{Inputs: 1, Layers: []graph.Layer{hidden, testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, -1)}}
	if _, err := Components(t.Context(), &m, GeometryOptions{Box: Box{{-1, 1}}}); err == nil || !strings.Contains(err.Error(), "may jump") {
		t.Errorf("got %v", err)
	}
}

var fewInputs = map[string]string{"moons": "moons-tanh-16-16", "spiral": "spiral-tanh-32-32", "ring": "ring-sigmoid-8", "iris": "iris-tanh-8"}

func exactRows(t testing.TB, m *Model, data *Data) {
	t.Helper()
	r, err := Distance(t.Context(), m, data, DistanceOptions{Run: Run{Threads: 1}})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range r.Rows {
		if row.Status != "exact" {
			t.Errorf("%+v", row)
		}
	}
}

func TestFewInputsGiveExactDistances(t *testing.T) {
	for table, model := range fewInputs {
		m, data := zooCase(t, model, table)
		exactRows(t, m, data)
	}
}

func BenchmarkExactDistances(b *testing.B) {
	for table, model := range fewInputs {
		b.Run(table, func(b *testing.B) {
			m, data := zooCase(b, model, table)
			for b.Loop() {
				exactRows(b, m, data)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*len(data.Rows)), "ms/row")
		})
	}
}

func BenchmarkZooComponents(b *testing.B) {
	for _, c := range [][3]string{{"moons", "0", "1"}, {"ring", "0", "1"}, {"spiral", "0", "1"}, {"spiral", "0", "2"}, {"spiral", "1", "2"}} {
		b.Run(strings.Join(c[:], "-"), func(b *testing.B) {
			m, _ := zooCase(b, fewInputs[c[0]], c[0])
			for b.Loop() {
				r, err := Components(b.Context(), m, GeometryOptions{Run: Run{Threads: 1}, Box: Box{{-4, 4}}, Classes: c[1:]})
				if err != nil || !r.Complete {
					b.Fatalf("%+v, %v", r, err)
				}
			}
		})
	}
}
