package tubular

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testmodel"
)

// A killed run leaves some first part of the journal, whatever its length.
func TestEveryPartOfAJournalResumesToOneResult(t *testing.T) {
	m, data := testmodel.Linear(t, ModelOptions{}, [][]float64{{0, 0, 0}, {3, 4, 1}}, 0, 0), &Data{Rows: [][]float64{{1, 2, 3}, {-1, 0, 0}, {2, 2, 2}}}
	o := AuditOptions{Figures: true}
	o.Witnesses = true
	want := must(Audit(t.Context(), m, data, o))
	o.Resume = filepath.Join(t.TempDir(), "rows")
	must(Audit(t.Context(), m, data, o))
	whole := must(os.ReadFile(o.Resume))
	for size := len(whole); size >= 0; size -= min(150, size/2+1) {
		if err := os.WriteFile(o.Resume, whole[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		got := must(Audit(t.Context(), m, data, o))
		if testmodel.Timeless(t, got) != testmodel.Timeless(t, want) || !reflect.DeepEqual(got.Rows, want.Rows) {
			t.Fatalf("after %d bytes the rows are\n%+v\nnot\n%+v", size, got.Rows, want.Rows)
		}
		if now := must(os.ReadFile(o.Resume)); len(now) != len(whole) {
			t.Fatalf("after %d bytes the journal grew to %d, not %d", size, len(now), len(whole))
		}
	}
}

func TestResumeKeepsFinishedRowsOnly(t *testing.T) {
	m, data := testmodel.Plane(t, ModelOptions{}), planeRows(5)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := DistanceOptions{Resume: filepath.Join(t.TempDir(), "rows")}
	o.Run = Run{Threads: 1, Progress: func(done, _ int) {
		if done == 2 {
			cancel()
		}
	}}
	must(Distance(ctx, m, data, o))
	// The context has ended, so whatever is proved comes from the file.
	if r := must(Distance(ctx, m, data, o)); !r.Partial || r.Rows[1].Status != StatusExact || r.Rows[2].Status != StatusNotRun {
		t.Errorf("rows %+v", r.Rows)
	}
	if r := must(Distance(t.Context(), m, data, o)); r.Partial || r.Rows[2].Status != StatusExact {
		t.Errorf("rows %+v", r.Rows)
	}
}

func TestResumeLeavesOtherFilesAlone(t *testing.T) {
	type call struct {
		m       *Model
		data    *Data
		options DistanceOptions
		file    string
	}
	first := call{m: testmodel.Plane(t, ModelOptions{}), data: planeRows(3), options: DistanceOptions{Resume: filepath.Join(t.TempDir(), "rows")}}
	must(Distance(t.Context(), first.m, first.data, first.options))
	first.file = string(must(os.ReadFile(first.options.Resume)))
	for want, change := range map[string]func(*call){
		`in "norm"`:      func(c *call) { c.options.Norm = NormMax },
		`in "count"`:     func(c *call) { c.options.Shard = Shard{Index: 0, Count: 2} },
		`in "witnesses"`: func(c *call) { c.options.Witnesses = true },
		`in "data"`:      func(c *call) { c.data = planeRows(3); c.data.Rows[2][0]++ },
		`in "model"`:     func(c *call) { c.m = testmodel.Linear(t, ModelOptions{}, [][]float64{{0, 0}, {3, 5}}, 0, 0) },
		`in "rule"`:      func(c *call) { c.m = testmodel.Plane(t, ModelOptions{SmallestWins: true}) },
		"not made by":    func(c *call) { c.file = "a,b" },
		"line 2 is dam":  func(c *call) { c.file = strings.Replace(c.file, `"lower":`, `"lower":1`, 1) },
	} {
		c := first
		change(&c)
		if err := os.WriteFile(c.options.Resume, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Distance(t.Context(), c.m, c.data, c.options)
		if err == nil || !strings.Contains(err.Error(), want) || string(must(os.ReadFile(c.options.Resume))) != c.file {
			t.Errorf("error %v, want one with %q and the file as it was", err, want)
		}
	}
}
