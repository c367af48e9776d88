package tubular

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/result"
)

// twoOutputs is a regressor that gives 3x + 4y and y + 7.
func twoOutputs(t *testing.T, o ModelOptions) *Model {
	return testmodel.Linear(t, o, [][]float64{{3, 4}, {0, 1}}, 0, 7)
}

func TestWithinOnALinearModel(t *testing.T) {
	x := []float64{1, 2}
	for name, c := range map[string]struct {
		output  string
		options DistanceOptions
		want    float64
		way     string
	}{
		"any output": {"", DistanceOptions{}, 0.1, "output 0"},
		"one output": {"1", DistanceOptions{}, 0.5, ""},
		"max norm":   {"0", DistanceOptions{Norm: NormMax, Effort: EffortFull}, 0.5 / 7, ""},
		"frozen":     {"0", DistanceOptions{Metric: Metric{Freeze: []string{"1"}}}, 0.5 / 3, ""},
		"only up":    {"0", DistanceOptions{Domain: Box{{Lo: 1, Hi: 9}, {Lo: 2, Hi: 9}}}, 0.1, "higher"},
		"only down":  {"0", DistanceOptions{Domain: Box{{Lo: -9, Hi: 1}, {Lo: -9, Hi: 2}}}, 0.1, "lower"},
	} {
		c.options.Witnesses = true
		r, err := Distance(t.Context(), twoOutputs(t, ModelOptions{Within: 0.5, Output: c.output}), &Data{Rows: [][]float64{x}}, c.options)
		if err != nil {
			t.Fatal(err)
		}
		row := r.Rows[0]
		if row.Status != StatusExact || row.Lower > c.want || float64(row.Upper) < c.want || row.ClassName != "within" || row.Witness == nil {
			t.Fatalf("%s: got %+v, want %v", name, row, c.want)
		}
		a, b := float32(row.Witness.Point[0]), float32(row.Witness.Point[1])
		was, change := Limit(11), float64(3*a+4*b-11)
		if c.output == "1" {
			was, change = 9, float64(b+7-9)
		}
		way := r.Subject.ClassNames[*row.NearestClass]
		if row.Outputs[0] != was || math.Abs(change) <= 0.5 || float64(a) != row.Witness.Point[0] || row.Witness.Distance > 1.001*c.want ||
			!strings.HasPrefix(way, c.way) || strings.HasSuffix(way, "higher") != (change > 0) {
			t.Errorf("%s: the witness %+v goes %s by %v from %v", name, row.Witness, way, change, row.Outputs)
		}
	}
}

func petalWidth(t *testing.T) (*Model, *Data) {
	t.Helper()
	m, err := Load(testenv.Data(t, "regressors/petal-width-mlp.onnx"), ModelOptions{Within: 0.1})
	if err != nil {
		t.Fatal(err)
	}
	data, err := LoadData(testenv.Data(t, "zoo/data/iris.csv"), m, DataOptions{Ignore: []string{"petal width (cm)"}})
	if err != nil {
		t.Fatal(err)
	}
	return m, data
}

func TestWithinShardsAreStoredMergedAndChecked(t *testing.T) {
	m, data := petalWidth(t)
	audit := func(shard Shard, certificate string) *AuditResult {
		o := AuditOptions{Require: []Requirement{{Eps: 0.05, Share: 1}}, Figures: true}
		o.Rows.End, o.Shard, o.Certificate = 4, shard, certificate
		r, err := Audit(t.Context(), m, data, o)
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(r)
		stored, err := result.Read(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return stored.(*AuditResult)
	}
	proofs := filepath.Join(t.TempDir(), "proofs")
	whole := audit(Shard{}, proofs)
	merged, err := Merge(audit(Shard{Index: 0, Count: 2}, ""), audit(Shard{Index: 1, Count: 2}, ""))
	if err != nil || testmodel.Timeless(t, merged) != testmodel.Timeless(t, whole) {
		t.Errorf("the shards do not merge to the whole: %v", err)
	}
	if s := whole.Summary; !s.Requirements[0].Met || s.Correct != nil || len(s.ByClass) != 0 || whole.Figures.Rows[0].Plane == nil {
		t.Errorf("the summary is %+v", s)
	}
	row := &whole.Rows[0]
	for name, forge := range map[string]func(){
		"":        func() {},
		"lower":   func() { row.Lower *= 1.01 },
		"outputs": func() { row.Outputs = []Limit{row.Outputs[0] + 1e-6} },
		"way":     func() { row.NearestClass = new(3 - *row.NearestClass) },
		"class":   func() { row.Class, row.ClassName = 1, "higher" },
	} {
		honest := *row
		forge()
		if r, err := Check(t.Context(), whole, m, data, CheckOptions{Certificates: []string{proofs}}); err != nil || r.Valid != (name == "") {
			t.Errorf("forged %q: %+v, %v", name, r, err)
		}
		*row = honest
	}
}

func TestWithinBelowRoundingProvesNothing(t *testing.T) {
	r, err := Distance(t.Context(), twoOutputs(t, ModelOptions{Within: 1e-30}), &Data{Rows: [][]float64{{0.1, 0.2}}}, DistanceOptions{})
	if err != nil || r.Rows[0].Status != StatusTie || r.Rows[0].Class != 0 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestValuesAreNotTakenForClasses(t *testing.T) {
	ctx, data := t.Context(), &Data{Rows: [][]float64{{1, 2}}}
	within, raw := twoOutputs(t, ModelOptions{Within: 1}), twoOutputs(t, ModelOptions{Raw: true})
	failure := func(_ Result, err error) error { return err }
	for i, err := range []error{
		failure(Distance(ctx, raw, data, DistanceOptions{})),
		failure(Distance(ctx, within, data, DistanceOptions{To: []string{"1"}})),
		failure(Distance(ctx, within, &Data{Rows: data.Rows, Truth: []int{0}}, DistanceOptions{})),
		failure(Predict(ctx, within, data, PredictOptions{})),
		failure(Tube(ctx, raw, TubeOptions{Eps: []float64{0.1}, Sampling: Sampling{Distribution: Distribution{Ball: 1}}})),
		failure(Components(ctx, raw, GeometryOptions{Box: Box{{Lo: 0, Hi: 1}}})),
	} {
		if err == nil || !strings.Contains(err.Error(), "`Within`") {
			t.Errorf("call %d: got %v", i, err)
		}
	}
}

// The rows that normal effort leaves open are closed, and their proofs reach the certificate.
func TestFullEffortFinishesOpenRows(t *testing.T) {
	m, data := testmodel.Zoo(t, "breast-cancer-tanh-16-8", "breast-cancer")
	o := AuditOptions{}
	o.Rows.End, o.Norm, o.ScaleBy = 6, NormMax, "std"
	normal, err := Audit(t.Context(), m, data, o)
	if err != nil {
		t.Fatal(err)
	}
	widest := normal.Rows[0]
	for _, row := range normal.Rows {
		if float64(row.Upper)/row.Lower > float64(widest.Upper)/widest.Lower {
			widest = row
		}
	}
	if widest.Status != StatusBracket {
		t.Fatal("no row is left open")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	finished := 0
	o.Effort, o.Decide, o.Eps = EffortFull, true, []float64{0.9*widest.Lower + 0.1*float64(widest.Upper)}
	o.Certificate, o.Resume = filepath.Join(t.TempDir(), "proofs"), filepath.Join(t.TempDir(), "rows")
	o.Progress = func(done, _ int) { finished = done }
	full, err := Audit(ctx, m, data, o)
	if err != nil || full.Partial || full.Summary.At[0].Undecided != 0 || finished != 6 {
		t.Fatalf("got %+v after %d rows, %v", full, finished, err)
	}
	if r, err := Check(ctx, full, m, data, CheckOptions{Certificates: []string{o.Certificate}}); err != nil || !r.Valid {
		t.Errorf("the check gives %+v, %v", r, err)
	}
	if again, err := Audit(ctx, m, data, o); err != nil || testmodel.Timeless(t, again) != testmodel.Timeless(t, full) {
		t.Errorf("the resumed run differs: %v", err)
	}
}
