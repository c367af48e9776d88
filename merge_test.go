package tubular

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
)

// auditShards returns count shards, as read back from their JSON, and the whole run.
func auditShards(t *testing.T, count int) (shards []Result, whole *AuditResult) {
	t.Helper()
	m, _ := testmodel.Zoo(t, "iris-tanh-8", "iris")
	text, err := os.ReadFile(testenv.Data(t, "zoo/data/iris.csv"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	lines[5] = "unreadable" + lines[5]
	data, err := ReadData("iris.csv", strings.NewReader(strings.Join(lines, "\n")), m, DataOptions{SkipBadRows: true})
	if err != nil {
		t.Fatal(err)
	}
	o := AuditOptions{Require: []Requirement{{Eps: 0.1, Share: 0.5, Class: "setosa"}}}
	o.ScaleBy, o.Rows = "std", RowRange{2, 12}
	for i := range count + 1 {
		if o.Run = (Run{Threads: 1, Shard: Shard{Index: i, Count: count}}); i == count {
			o.Run = Run{Threads: 3}
		}
		if whole, err = Audit(t.Context(), m, data, o); err != nil {
			t.Fatal(err)
		}
		stored, err := ReadResult(strings.NewReader(testmodel.Timeless(t, whole)))
		if err != nil {
			t.Fatal(err)
		}
		shards = append([]Result{stored}, shards...)
	}
	return shards[1:], whole
}

func TestShardsMergeToOneRun(t *testing.T) {
	for _, count := range []int{1, 3, 12} { // 12 leaves some without a row
		shards, whole := auditShards(t, count)
		merged, err := Merge(shards...)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := testmodel.Timeless(t, merged), testmodel.Timeless(t, whole); got != want {
			t.Errorf("%d shards give\n%s\nand one run\n%s", count, got, want)
		}
	}
}

func TestMergeNamesTheBadShard(t *testing.T) {
	for want, spoil := range map[string]func(*AuditResult){
		"shard 0/3 is repeated":       func(r *AuditResult) { r.Shard.Index = 0 },
		"is not a shard":              func(r *AuditResult) { r.Shard = Shard{} },
		"shard 1/3 is partial":        func(r *AuditResult) { r.Partial = true },
		"shard 1/3 is truncated":      func(r *AuditResult) { r.Rows = r.Rows[:len(r.Rows)-1] },
		"number of shards differs":    func(r *AuditResult) { r.Shard.Count = 4 },
		"version v0":                  func(r *AuditResult) { r.Version = "v0" },
		"its data file":               func(r *AuditResult) { r.Files[1].SHA256 = "0" },
		`options differ in "effort"`:  func(r *AuditResult) { r.Options.Effort = EffortMax },
		`options differ in "options"`: func(r *AuditResult) { r.Subject.Options.Threshold = 0.3 },
	} {
		shards, _ := auditShards(t, 3)
		spoil(shards[1].(*AuditResult))
		if _, err := Merge(shards...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

// holdsAll reports whether every key of the JSON value old has the same value in now.
func holdsAll(old, now any) bool {
	switch old := old.(type) {
	case map[string]any:
		now, ok := now.(map[string]any)
		for key, value := range old {
			_, there := now[key]
			ok = ok && there && holdsAll(value, now[key])
		}
		return ok
	case []any:
		now, ok := now.([]any)
		ok = ok && len(now) == len(old)
		for i := range old {
			ok = ok && holdsAll(old[i], now[i])
		}
		return ok
	}
	return reflect.DeepEqual(old, now)
}

func checkKeeps(t *testing.T, path string, r Result) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var old, now map[string]any
	if json.Unmarshal(text, &old) != nil || json.Unmarshal([]byte(testmodel.Timeless(t, r)), &now) != nil {
		t.Fatalf("%s is not JSON", path)
	}
	if delete(old, "timing"); !holdsAll(old, now) {
		t.Errorf("%s lost or changed a key", path)
	}
}

// The files of testdata/stored are never regenerated: users keep theirs too.
// NAME.0.json and NAME.1.json are the shards of NAME.json.
func TestStoredResultsGoOnOpening(t *testing.T) {
	paths, _ := filepath.Glob(testenv.Data(t, "stored/*/*.json"))
	if len(paths) == 0 {
		t.Fatal("there are no stored results")
	}
	shards := map[string][]Result{}
	for _, path := range paths {
		r, err := LoadResult(path)
		if err != nil {
			t.Fatal(err)
		}
		checkKeeps(t, path, r)
		if r.Head().Shard.Count > 0 {
			whole := path[:len(path)-len("0.json")] + "json"
			shards[whole] = append(shards[whole], r)
		}
	}
	for whole, parts := range shards {
		merged, err := Merge(parts...)
		if err != nil {
			t.Fatal(err)
		}
		checkKeeps(t, whole, merged)
	}
}
