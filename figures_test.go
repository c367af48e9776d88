package tubular

import (
	"math"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
)

func figuredAudit(t *testing.T, model, data string, o DistanceOptions) *AuditResult {
	t.Helper()
	m, err := Load(testenv.Data(t, "zoo/"+model+".onnx"), ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	d, err := LoadData(testenv.Data(t, "zoo/data/"+data+".csv"), m, DataOptions{})
	if err != nil {
		t.Fatal(err)
	}
	o.Effort = EffortFast
	r, err := Audit(t.Context(), m, d, AuditOptions{DistanceOptions: o, Figures: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// regionAt returns the class whose rings wind around p, or −1.
func regionAt(regions []Region, p [2]float64) int {
	for _, region := range regions {
		inside := false
		for _, ring := range region.Rings {
			for k, a := range ring {
				b := ring[(k+1)%len(ring)]
				if a[1] > p[1] != (b[1] > p[1]) && p[0] < a[0]+(p[1]-a[1])*(b[0]-a[0])/(b[1]-a[1]) {
					inside = !inside
				}
			}
		}
		if inside {
			return region.Class
		}
	}
	return -1
}

func TestPlanesAgreeWithTheProofs(t *testing.T) {
	for name, o := range map[string]DistanceOptions{
		"plain":  {},
		"scaled": {Metric: Metric{ScaleBy: "std", Freeze: []string{"0"}}},
		"max":    {Norm: NormMax},
		"domain": {Domain: Box{{Lo: 0.1, Hi: 7.9}}},
	} {
		r := figuredAudit(t, "trained/iris-tanh-8", "iris", o)
		if len(r.Figures.Rows) == 0 || r.Figures.Boundary != nil || r.Figures.Image != nil {
			t.Fatalf("%s: figures %+v", name, r.Figures)
		}
		for _, fig := range r.Figures.Rows {
			row, p := findRow(r.Rows, fig.Row), fig.Plane
			if d := dataset.Length(fig.Witness, fig.Input, r.Options.Scale, r.Options.Norm).Mid(); math.Abs(d/float64(row.Upper)-1) > 1e-9 {
				t.Errorf("%s, row %d: the witness is %g away, not %g", name, fig.Row, d, row.Upper)
			}
			proved := p.Proved
			if (proved != nil) != (o.Norm == NormMax) {
				t.Fatalf("%s, row %d: the outline is %v", name, fig.Row, proved)
			}
			for angle := 0.0; p.Proved == nil && angle < 2*math.Pi; angle += 0.2 {
				proved = append(proved, [2]float64{row.Lower * math.Cos(angle), row.Lower * math.Sin(angle)})
			}
			for _, q := range proved {
				if class := regionAt(p.Regions, [2]float64{0.98 * q[0], 0.98 * q[1]}); class != row.Class && class >= 0 {
					t.Fatalf("%s, row %d: class %d is drawn at %v, within the proof", name, fig.Row, class, q)
				}
			}
			if class := regionAt(p.Regions, [2]float64{1.03 * p.Reach, 0}); class != *row.NearestClass && o.Domain == nil {
				t.Errorf("%s, row %d: class %d is drawn beyond the witness, not %d", name, fig.Row, class, *row.NearestClass)
			}
		}
	}
}

func TestBoundaryFigureMergesAndAgreesWithRows(t *testing.T) {
	whole := figuredAudit(t, "trained/moons-tanh-16-16", "moons", DistanceOptions{})
	f := whole.Figures
	if len(f.Rows) != figuredRows || len(whole.Rows) <= figuredRows {
		t.Fatalf("%d figures of %d rows", len(f.Rows), len(whole.Rows))
	}
	last, nearer := findRow(whole.Rows, f.Rows[figuredRows-1].Row).Upper, 0
	for i, row := range whole.Rows {
		if row.Upper <= last {
			nearer++
		}
		if class := regionAt(f.Boundary.Regions, f.Boundary.Inputs[i]); class != row.Class && row.Lower > 0.01 {
			t.Errorf("row %d of class %d is drawn in class %d", row.Row, row.Class, class)
		}
	}
	if nearer != figuredRows {
		t.Errorf("%d rows are as near as the last figure", nearer)
	}

	var shards []Result
	for i := range 3 {
		shard := figuredAudit(t, "trained/moons-tanh-16-16", "moons", DistanceOptions{Run: Run{Shard: Shard{Index: i, Count: 3}, Threads: 1}})
		stored, err := ReadResult(strings.NewReader(testmodel.Timeless(t, shard)))
		if err != nil {
			t.Fatal(err)
		}
		shards = append(shards, stored)
	}
	merged, err := Merge(shards...)
	if err != nil {
		t.Fatal(err)
	}
	if testmodel.Timeless(t, merged) != testmodel.Timeless(t, whole) {
		t.Error("the merged shards differ from one run")
	}

	f.Boundary.Inputs = f.Boundary.Inputs[1:]
	if _, err := ReadResult(strings.NewReader(testmodel.Timeless(t, whole))); err == nil || !strings.Contains(err.Error(), "figures do not fit") {
		t.Errorf("figures that lack a row gave %v", err)
	}
}
