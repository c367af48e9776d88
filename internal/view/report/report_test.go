package report

import (
	"bytes"
	"encoding/json"
	"image/color"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/view/chart"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func render(r tubular.Result, o Options) string {
	var page strings.Builder
	return must(&page, Write(&page, r, o)).String()
}

func load(t testing.TB, model, data string, o tubular.ModelOptions) (*tubular.Model, *tubular.Data) {
	path := testenv.Data(t, "zoo/trained/"+model+".onnx")
	d := must(tubular.LoadData(testenv.Data(t, "zoo/data/"+data+".csv"), must(tubular.Load(path, tubular.ModelOptions{})), tubular.DataOptions{}))
	return must(tubular.Load(path, o)), d
}

func figuredAudit(t testing.TB, m *tubular.Model, d *tubular.Data, o tubular.DistanceOptions) *tubular.AuditResult {
	o.Effort = tubular.EffortFast
	return must(tubular.Audit(t.Context(), m, d, tubular.AuditOptions{DistanceOptions: o, Figures: true}))
}

// samples returns a small result for every kind of page and chart.
func samples(t testing.TB) map[string]tubular.Result {
	ctx, box := t.Context(), tubular.Box{{Lo: -2, Hi: 2}}
	formula := func(text string) *tubular.Formula { return must(tubular.ParseFormula(text, 0)) }
	circle, search := formula("x^2+y^2-1"), tubular.GeometryOptions{Box: box, Figures: true, MaxCells: 3000}
	sampling := tubular.Sampling{
		Distribution: tubular.Distribution{Ball: 2}, Samples: 2000, Effort: tubular.EffortFast,
		Skip: []tubular.Rung{tubular.RungEstimate},
	}
	m, d := load(t, "ring-sigmoid-8", "ring", tubular.ModelOptions{})
	few := tubular.RowRange{End: 6}
	all := map[string]tubular.Result{
		"audit map":       figuredAudit(t, m, d, tubular.DistanceOptions{Rows: few}),
		"audit square":    figuredAudit(t, m, d, tubular.DistanceOptions{Rows: few, Norm: tubular.NormMax}),
		"audit frozen":    figuredAudit(t, m, d, tubular.DistanceOptions{Rows: few, Metric: tubular.Metric{Freeze: []string{"1"}}}),
		"audit groups":    groupedAudit(t),
		"compare":         comparedAudits(t),
		"audit images":    imageAudit(t),
		"audit regressor": regressorAudit(t),
		"verify":          refutedProperty(t),
		"tube":            must(tubular.Tube(ctx, circle, tubular.TubeOptions{Eps: []float64{0.1, 0.3, 0}, Sampling: sampling})),
		"zeros":           must(tubular.Zeros(ctx, []tubular.Subject{circle, formula("y-x")}, search)),
		"degree":          must(tubular.Degree(ctx, circle, tubular.DegreeOptions{GeometryOptions: search, Direction: []float64{1, 2}})),
		"cross":           must(tubular.Smooth(ctx, formula("x^2-y^2"), search)),
		"line":            must(tubular.Components(ctx, formula("x^2-1"), search)),
		"sphere":          must(tubular.Components(ctx, formula("x^2+y^2+z^2-1"), search)),
		"cone":            must(tubular.Components(ctx, formula("x^2+y^2-z^2"), search)),
		"sweep": must(tubular.Bound(ctx, tubular.BoundOptions{ID: "tube", Inputs: map[string]string{
			"n": "2", "alpha": "2", "beta": "1", "s": "3", "rho": "1", "eps": "1e-9..1e-1",
		}})),
	}
	for _, path := range must(filepath.Glob(filepath.Join(testenv.Data(t, "stored"), "*", "*.json"))) {
		r := must(tubular.LoadResult(path))
		if !slices.Contains([]string{"distance", "predict", "inspect", "format", "bound list", "check"}, r.Head().Command) {
			all["stored "+filepath.Base(filepath.Dir(path))+" "+filepath.Base(path)] = r
		}
	}
	return all
}

// imageAudit reads the 30 features of a table as a picture.
func imageAudit(t testing.TB) *tubular.AuditResult {
	m, d := load(t, "breast-cancer-tanh-16-8", "breast-cancer", tubular.ModelOptions{})
	r := figuredAudit(t, m, d, tubular.DistanceOptions{Rows: tubular.RowRange{End: 3}})
	r.Figures.Image = &tubular.ImageShape{Height: 5, Width: 6, Channels: 1}
	return r
}

func TestStoredResultGivesTheSamePage(t *testing.T) {
	for name, r := range samples(t) {
		page := render(r, Options{})
		stored := must(tubular.ReadResult(bytes.NewReader(must(json.Marshal(r)))))
		if page != render(stored, Options{}) {
			t.Errorf("%s: the page changes once the result is stored", name)
		}
		body := page[strings.Index(page, "<body>"):strings.LastIndex(page, "<script>")]
		for _, fault := range []string{"%!", "ZgotmplZ", " NaN", "+Inf", "<nil>", "<h1></h1>"} {
			if strings.Contains(body, fault) {
				t.Errorf("%s: the page has %q", name, fault)
			}
		}
	}
}

func TestRedactLeavesValuesOut(t *testing.T) {
	m, d := load(t, "ring-sigmoid-8", "ring", tubular.ModelOptions{})
	d.Rows, d.Truth, d.IDs = [][]float64{{0.4321, -0.6789}}, nil, []string{"patient-17"}
	tube := must(tubular.Tube(t.Context(), m, tubular.TubeOptions{Eps: []float64{0.1}, Sampling: tubular.Sampling{
		Distribution: tubular.Distribution{Ball: 0.5, Center: d.Rows[0]}, Samples: 100, Effort: tubular.EffortFast, Skip: []tubular.Rung{tubular.RungEstimate},
	}}))
	for _, c := range []struct {
		result  tubular.Result
		secrets []string
	}{
		{figuredAudit(t, m, d, tubular.DistanceOptions{}), []string{"0.4321", "0.6789", "patient-17", "The boundary and every row", `"kappa"`, "holds your data"}},
		{imageAudit(t), []string{"data:image/png"}},
		{tube, []string{"0.4321", "0.6789", "0.9321"}},
	} {
		open, redacted := render(c.result, Options{}), render(c.result, Options{Redact: true})
		for _, secret := range c.secrets {
			if !strings.Contains(open, secret) || strings.Contains(redacted, secret) {
				t.Errorf("%s: %q should be on the plain page only", c.result.Head().Command, secret)
			}
		}
	}
}

func TestVacuousBoundIsPutInWords(t *testing.T) {
	curves := []boundCurve{{"huge", []chart.Point{{0, 190.5}, {1, 181.8}}}, {"useful", []chart.Point{{0, -1}, {1, 4}}}}
	if got, want := undrawn(curves, "ε"), "Vacuous at every ε, and too large to draw: huge gives over 10¹⁸¹."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSurvivalCountsValuesAbove(t *testing.T) {
	got := survival([]float64{3, 0, 1, math.Inf(1), 9}, 0, 4, func(n int) float64 { return float64(n) })
	if want := []chart.Point{{0, 4}, {1, 4}, {1, 3}, {3, 3}, {3, 2}, {4, 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChannelsAreReadInEitherOrder(t *testing.T) {
	first := gallery{tubular.ImageShape{Height: 1, Width: 2, Channels: 3}, 0, 6}
	last := first
	last.ChannelsLast = true
	if first.draw([]float64{1, 4, 2, 5, 3, 6}, first.plain) != last.draw([]float64{1, 2, 3, 4, 5, 6}, last.plain) {
		t.Error("one picture in two layouts is drawn differently")
	}
	if got, want := first.plain([3]float64{-1, 2, 7}), (color.NRGBA{R: 0, G: 85, B: 255, A: 255}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// damage replaces one value within decoded JSON.
func damage(value any, rng *rand.Rand) any {
	switch v := value.(type) {
	case map[string]any:
		if keys := slices.Sorted(maps.Keys(v)); len(keys) > 0 && rng.IntN(12) > 0 {
			key := keys[rng.IntN(len(keys))]
			v[key] = damage(v[key], rng)
			return v
		}
	case []any:
		if len(v) > 0 && rng.IntN(4) > 0 {
			i := rng.IntN(len(v))
			v[i] = damage(v[i], rng)
			return v
		}
		return v[:len(v)/2]
	case float64:
		return []any{0, -1, 7, 1 << 40, 1e308, -1e308, 5e-324, nil}[rng.IntN(8)]
	}
	return nil
}

// FuzzDamagedResult makes pages of edited results. Those that open must not panic.
func FuzzDamagedResult(f *testing.F) {
	all := samples(f)
	names := slices.Sorted(maps.Keys(all))
	for seed := range uint64(10 * len(names)) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		var value any
		if err := json.Unmarshal(must(json.Marshal(all[names[seed%uint64(len(names))]])), &value); err != nil {
			t.Fatal(err)
		}
		rng := rand.New(rand.NewPCG(seed, 0))
		for range 3 {
			value = damage(value, rng)
		}
		if damaged, err := tubular.ReadResult(bytes.NewReader(must(json.Marshal(value)))); err == nil {
			render(damaged, Options{Redact: seed%2 == 0})
		}
	})
}

func TestReversedRangeIsPrinted(t *testing.T) {
	if got := rangeText(tubular.Range{Lo: 0.5, Hi: -1}); !strings.HasPrefix(got, "0.5000") {
		t.Errorf("got %q", got)
	}
}
