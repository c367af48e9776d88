package tubular

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/internal/testnet"
)

func TestEveryIdeaOfNearOnAPlane(t *testing.T) {
	for name, c := range map[string]struct {
		model          ModelOptions
		options        DistanceOptions
		distance, size float64
	}{
		"plain":     {distance: 5, size: 5},
		"max norm":  {options: DistanceOptions{Norm: NormMax}, distance: 25.0 / 7, size: 4},
		"scale":     {options: DistanceOptions{Metric: Metric{Scale: []float64{4, 1.25}}}, distance: 25.0 / 13, size: math.Hypot(0.75, 3.2)},
		"freeze":    {options: DistanceOptions{Metric: Metric{Freeze: []string{"1"}}}, distance: 25.0 / 3, size: 3},
		"domain":    {options: DistanceOptions{Domain: Box{{Lo: -9, Hi: 9}, {Lo: 3, Hi: 9}}}, distance: math.Sqrt(50), size: 5},
		"center":    {options: DistanceOptions{Center: []float64{3, 2}}, distance: 5, size: 2},
		"threshold": {model: ModelOptions{Threshold: 0.9}, distance: (25 - math.Log(9)) / 5, size: 5},
		"costs":     {model: ModelOptions{SmallestWins: true}, distance: 5, size: 5},
	} {
		result, err := Distance(t.Context(), testmodel.Plane(t, c.model), &Data{Rows: [][]float64{{3, 4}}}, c.options)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		r := result.Rows[0]
		near := func(lo, x, hi float64) bool { return lo <= x*(1+1e-15) && x*(1-1e-15) <= hi && hi <= lo*(1+1e-6+1e-14) }
		if !near(r.Lower, c.distance, float64(r.Upper)) || (r.Class == 0) != c.model.SmallestWins {
			t.Errorf("%s: class %d at %v to %v, want %v", name, r.Class, r.Lower, r.Upper, c.distance)
		}
		if !near(float64(r.Condition.Lower), c.size/c.distance, float64(r.Condition.Upper)) {
			t.Errorf("%s: condition %v, want %v", name, r.Condition, c.size/c.distance)
		}
	}
}

func TestWeakConditionOnAPlane(t *testing.T) {
	// A share δ of the directions lies within the angle πδ of the normal.
	const delta = 0.3
	r, err := Distance(t.Context(), testmodel.Plane(t, ModelOptions{}), &Data{Rows: [][]float64{{3, 4}}}, DistanceOptions{Weak: delta})
	if err != nil {
		t.Fatal(err)
	}
	if weak := r.Rows[0].WeakCondition; math.Abs(weak.Value-math.Cos(math.Pi*delta)) > 3*weak.StdErr || weak.StdErr > 0.06 {
		t.Errorf("estimate %+v, want %v", weak, math.Cos(math.Pi*delta))
	}
}

func TestThresholdChangesTheClassButNotTheScores(t *testing.T) {
	r, err := Predict(t.Context(), testmodel.Plane(t, ModelOptions{Threshold: 0.99}), &Data{Rows: [][]float64{{0, 1}, {0, 2}}}, PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if r.Rows[0].Class != 0 || r.Rows[1].Class != 1 || !slices.Equal(r.Rows[0].Scores, []float64{0, 4}) {
		t.Errorf("rows %+v", r.Rows)
	}
}

func TestOneOutputAsABinaryModel(t *testing.T) {
	m := testmodel.Linear(t, ModelOptions{Output: "2"}, [][]float64{{9}, {5}, {2}}, 0, 0, -1)
	r, err := Distance(t.Context(), m, &Data{Rows: [][]float64{{2}}}, DistanceOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if row := r.Rows[0]; row.Class != 1 || row.Lower > 1.5 || row.Upper < 1.5 || row.Status != StatusExact {
		t.Errorf("row %+v", row)
	}
}

func TestWitnessesFlipAsFloat32InsideTheDomain(t *testing.T) {
	m, data := testmodel.Zoo(t, "iris-tanh-8", "iris")
	o := DistanceOptions{Witnesses: true, Domain: Box{{Lo: 0.1, Hi: 7.9}}, Metric: Metric{Freeze: []string{"sepal l*"}}}
	r, err := Distance(t.Context(), m, data, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range r.Rows {
		w := row.Witness
		if w == nil || testnet.PreciseClass(model.Graph(m), w.Point) == row.Class || w.Distance < row.Lower || w.Distance > 1.01*float64(row.Upper) {
			t.Fatalf("row %+v has the witness %+v", row, w)
		}
		odd := func(v float64) bool { return float64(float32(v)) != v || v < 0.1 || v > 7.9 }
		if slices.ContainsFunc(w.Point, odd) || float32(w.Point[0]) != float32(data.Rows[row.Row][0]) {
			t.Fatalf("row %d has the witness %v", row.Row, w.Point)
		}
	}
}

func TestStoppedRunKeepsWhatIsDone(t *testing.T) {
	m, data := testmodel.Zoo(t, "iris-tanh-8", "iris")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := AuditOptions{Require: []Requirement{{Eps: 0, Share: 0.5}}}
	o.Run = Run{Threads: 1, Progress: func(done, _ int) {
		if done == 3 {
			cancel()
		}
	}}
	r, err := Audit(ctx, m, data, o)
	if err != nil {
		t.Fatal(err)
	}
	need := r.Summary.Requirements[0]
	if !r.Partial || r.Summary.NotRun != len(data.Rows)-3 || r.Rows[2].Lower == 0 || r.Rows[3].Lower != 0 || need.Met || need.Refuted {
		t.Errorf("partial %v, summary %+v", r.Partial, r.Summary)
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	row := [][]float64{{3, 4}, {5, 4}}
	for want, c := range map[string]struct {
		Data
		DistanceOptions
	}{
		"no rows":                              {},
		"has 1 features":                       {Data: Data{Rows: [][]float64{{1}}}},
		"not a finite number":                  {Data: Data{Rows: [][]float64{{1, math.NaN()}}}},
		"the label 2":                          {Data: Data{Rows: row, Truth: []int{0, 2}}},
		"outside `Domain`":                     {Data{Rows: row}, DistanceOptions{Domain: Box{{Lo: 0, Hi: 4}}}},
		"x1\nHold them fixed with `Freeze` 1,": {Data{Rows: row}, DistanceOptions{Metric: Metric{ScaleBy: "std"}}},
		"must be positive":                     {Data{Rows: row}, DistanceOptions{Metric: Metric{Scale: []float64{1, 0}}}},
		"no feature free":                      {Data{Rows: row}, DistanceOptions{Metric: Metric{Freeze: []string{"0:2"}}}},
		"`Center` has 1":                       {Data{Rows: row}, DistanceOptions{Center: []float64{1}}},
		"`To`":                                 {Data{Rows: row}, DistanceOptions{To: []string{"2"}}},
		"`Weak`":                               {Data{Rows: row}, DistanceOptions{Weak: 0.1, Norm: NormMax}},
		"`Effort`":                             {Data{Rows: row}, DistanceOptions{Effort: "huge"}},
		"`Rows`":                               {Data{Rows: row}, DistanceOptions{Rows: RowRange{Start: 2}}},
		"no shard":                             {Data{Rows: row}, DistanceOptions{Run: Run{Shard: Shard{Index: 2, Count: 2}}}},
	} {
		if _, err := Distance(t.Context(), testmodel.Plane(t, ModelOptions{}), &c.Data, c.DistanceOptions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

// A countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestRowThatIsCutOffKeepsItsBracket(t *testing.T) {
	for _, c := range [][2]string{{"breast-cancer-tanh-16-8", "breast-cancer"}, {"moons-tanh-16-16", "moons"}} {
		m, data := testmodel.Zoo(t, c[0], c[1])
		for _, norm := range []Norm{NormEuclidean, NormMax} {
			o := DistanceOptions{Norm: norm, Rows: RowRange{0, 1}}
			whole, err := Distance(t.Context(), m, data, o)
			if err != nil {
				t.Fatal(err)
			}
			kept, want := 0, whole.Rows[0]
			for calls, partial := 0, true; partial; calls += 1 + calls/3 {
				r, err := Distance(&countdown{t.Context(), calls}, m, data, o)
				if err != nil {
					t.Fatal(err)
				}
				row := r.Rows[0]
				if row.Class != want.Class || Limit(row.Lower) > want.Upper || row.Upper < Limit(want.Lower) {
					t.Errorf("%s after %d calls: %+v contradicts %+v", c[0], calls, row, want)
				}
				if partial = r.Partial; partial && row.Lower > 0 {
					kept++
				}
			}
			if kept == 0 {
				t.Errorf("%s: no run that was cut off kept a lower end", c[0])
			}
		}
	}
}

func TestStoppedRunSoonGivesUpClassifying(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	o := AuditOptions{Require: []Requirement{{Eps: 0, Share: 0.5}}}
	o.Run = Run{Threads: 1, Progress: func(done, _ int) {
		if done == 1 {
			time.Sleep(grace + grace/2)
		}
	}}
	r, err := Audit(ctx, testmodel.Plane(t, ModelOptions{}), &Data{Rows: [][]float64{{3, 4}, {5, 4}}, Truth: []int{1, 1}}, o)
	if err != nil {
		t.Fatal(err)
	}
	if !r.Partial || len(r.Skipped) == 0 || r.Summary.Requirements[0].Counts != (Counts{Undecided: 2, Total: 2}) {
		t.Errorf("skipped %v, summary %+v", r.Skipped, r.Summary)
	}
}

func parseNetwork(t *testing.T, net *graph.Graph) *Model {
	var file bytes.Buffer
	if err := onnx.Write(&file, net, onnx.Float32); err != nil {
		t.Fatal(err)
	}
	return must(ParseModel("network.onnx", file.Bytes(), ModelOptions{}))
}

// Training leaves a few large singular values in each layer. The product of the layers' norms
// is then some 10³⁰, though the scores stay small.
func TestDeepNetworkHasNoFalseTie(t *testing.T) {
	const depth, width = 30, 48
	rng := rand.New(rand.NewPCG(11, 30))
	net := testnet.Random(rng, activation.ReLU, math.Sqrt2, append(slices.Repeat([]int{width}, depth+1), 10)...)
	data := &Data{Rows: converted(make([]int, 8), func(int) []float64 { return testnet.Normal(rng, width, 1) })}
	pass := graph.NewPass(net)
	for l := range net.Layers {
		w := slices.Clone(net.Layers[l].Terms[0].W.Mat().Data)
		for range 3 {
			direction := testnet.Normal(rng, width, 1.0/width)
			for row := range slices.Chunk(w, width) {
				floats.AddScaled(row, 4*rng.NormFloat64(), direction)
			}
		}
		net.Layers[l].Terms[0].W = graph.Dense(len(w)/width, width, w, nil)
		pass.Forward(net, data.Rows[0])
		floats.Scale(5/graph.MaxAbs(pass.Z[l]), w)
		net.Layers[l].Terms[0].W = graph.Dense(len(w)/width, width, w, nil)
	}
	for _, r := range must(Distance(t.Context(), parseNetwork(t, net), data, DistanceOptions{Effort: EffortFast})).Rows {
		if r.Class != testnet.PreciseClass(net, data.Rows[r.Row]) || !(r.Lower > 0) || r.RoundingSensitive {
			t.Errorf("row %d: %+v", r.Row, r)
		}
	}
}

func TestUndefinedRowIsNoTie(t *testing.T) {
	m := parseNetwork(t, &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Log, [][]float64{{1}}, 0), testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, 0),
	}})
	data := &Data{Rows: [][]float64{{-1}, {0}, {1}, {2}}, Truth: []int{0, 1, 0, 1}}
	certificate := filepath.Join(t.TempDir(), "proofs")
	r := must(Audit(t.Context(), m, data, AuditOptions{DistanceOptions: DistanceOptions{Certificate: certificate}}))
	for i, want := range []Status{StatusUndefined, StatusUndefined, StatusTie, StatusExact} {
		if row := r.Rows[i]; row.Status != want || want == StatusUndefined && (row.RoundingSensitive || *row.Correct) {
			t.Errorf("got %+v, want %s", row, want)
		}
	}
	if !strings.Contains(strings.Join(r.Summary.Warnings, ""), "nothing is proved of them: 0, 1") {
		t.Errorf("the warnings are %q", r.Summary.Warnings)
	}
	stored := must(ReadResult(strings.NewReader(testmodel.Timeless(t, r)))).(*AuditResult)
	o := CheckOptions{Certificates: []string{certificate}}
	if verdict := must(Check(t.Context(), stored, m, data, o)); !verdict.Valid {
		t.Errorf("the result fails its check: %+v", verdict)
	}
	stored.Rows[2].Status, stored.Rows[2].Correct = StatusUndefined, new(false)
	if verdict := must(Check(t.Context(), stored, m, data, o)); !strings.Contains(fmt.Sprintf("%+v", verdict), "the model is defined there") {
		t.Errorf("a tie passes for undefined: %+v", verdict)
	}
}

// √0 is defined, so the warning must not say only that it is not.
func TestRowAtTheEdgeOfARootIsToldWhyNothingIsProved(t *testing.T) {
	m := parseNetwork(t, &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Sqrt, [][]float64{{1}}, 0), testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, -1),
	}})
	r := must(Distance(t.Context(), m, &Data{Rows: [][]float64{{0}}}, DistanceOptions{}))
	if r.Rows[0].Lower != 0 || !strings.Contains(strings.Join(r.Warnings, ""), "edge of its domain") {
		t.Errorf("got %+v, with the warnings %q", r.Rows[0], r.Warnings)
	}
}

func TestUndefinedRowHasNoClassInSummariesAndComparisons(t *testing.T) {
	// Class 1 wins where log(x + shift) is positive.
	audit := func(shift float64) *AuditResult {
		m := parseNetwork(t, &graph.Graph{Inputs: 1, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.Log, [][]float64{{1}}, shift), testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, 0),
		}})
		o := AuditOptions{Require: []Requirement{{Eps: 0.1, Share: 1, Class: "0"}, {Eps: 0.1, Share: 1, Class: "1"}}}
		return must(Audit(t.Context(), m, &Data{Rows: [][]float64{{-5}, {-0.25}, {0.25}, {3}}}, o))
	}
	r := audit(0)
	if s := r.Summary; s.Undefined != 2 || s.ByClass[0].Total != 1 || s.ByClass[1].Total != 1 {
		t.Errorf("the summary is %+v", s)
	}
	for _, need := range r.Summary.Requirements {
		if need.Met || need.Proved != 1 || need.Undefined != 2 {
			t.Errorf("got %+v", need)
		}
	}
	if c := must(Compare(r, audit(0.5), CompareOptions{})); fmt.Sprint(c.Changed) != "[1]" || c.Rows[0].Old.ClassName != "" {
		t.Errorf("the comparison is %+v", c)
	}
}
