package tubular

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testmodel"
)

// cutAt is class 1 where its one input is above t.
func cutAt(t *testing.T, threshold float64, o ModelOptions) *Model {
	return testmodel.Linear(t, o, [][]float64{{0}, {1}}, 0, -threshold)
}

func TestCompareTwoThresholds(t *testing.T) {
	// From a cut at 0 to one at 2, the distances go from 3, ½, ½, 1, 2½, 9 to 5, 2½, 1½, 1, ½, 7.
	data := &Data{Rows: [][]float64{{-3}, {-0.5}, {0.5}, {1}, {2.5}, {9}}, Truth: []int{0, 0, 1, 1, 1, 1}}
	older := must(Audit(t.Context(), cutAt(t, 0, ModelOptions{}), data, AuditOptions{Eps: []float64{0.75}}))
	newer := must(Distance(t.Context(), cutAt(t, 2, ModelOptions{}), data, DistanceOptions{Metric: Metric{Scale: []float64{1}}, Effort: EffortMax}))
	r := must(Compare(older, newer, CompareOptions{MaxLost: new(1)}))
	got, want := [][]int{r.Changed, r.Lost, r.Refuted, r.Gained, r.Closer, r.Farther}, [][]int{{2, 3}, {3, 4}, {3, 4}, {1}, {4, 5}, {0, 1, 2}}
	if !reflect.DeepEqual(got, want) || r.Met || *r.Old != (Counts{4, 2, 0, 6}) || *r.New != (Counts{3, 3, 0, 6}) {
		t.Errorf("lists %v, want %v; counts %v and %v", got, want, r.Old, r.New)
	}
	if !must(Compare(older, newer, CompareOptions{MaxLost: new(2)})).Met {
		t.Error("two rows lost are too many for a limit of two")
	}
	if text := testmodel.Timeless(t, r); testmodel.Timeless(t, must(ReadResult(strings.NewReader(text)))) != text {
		t.Error("a comparison changes when it is stored")
	}

	// A skipped row loses its proof, and nothing else is known of it.
	newer.Rows, newer.Skipped = newer.Rows[1:], []SkippedRow{{Row: 0}}
	if r = must(Compare(older, newer, CompareOptions{})); r.Lost[0] != 0 || r.Refuted[0] == 0 || r.Changed[0] == 0 || r.Closer[0] == 0 {
		t.Errorf("%+v", r)
	}
	newer.Skipped = nil
	if _, err := Compare(older, newer, CompareOptions{}); err == nil {
		t.Error("a result that lacks a row was compared")
	}
}

func TestCompareMatchesClassesByName(t *testing.T) {
	data := &Data{Rows: [][]float64{{-1}, {1}}}
	older := must(Distance(t.Context(), cutAt(t, 0, ModelOptions{ClassNames: []string{"no", "yes"}}), data, DistanceOptions{}))
	mirrored := testmodel.Linear(t, ModelOptions{ClassNames: []string{"yes", "no"}}, [][]float64{{1}, {0}}, 0, 0)
	if r := must(Compare(older, must(Distance(t.Context(), mirrored, data, DistanceOptions{})), CompareOptions{})); len(r.Rows) != 0 {
		t.Errorf("changes %+v", r.Rows)
	}
}

func TestCompareRefusesDifferentThings(t *testing.T) {
	m := testmodel.Plane(t, ModelOptions{})
	run := func(o DistanceOptions) *DistanceResult { return must(Distance(t.Context(), m, planeRows(3), o)) }
	edited := func(edit func(*DistanceResult)) Result {
		r := run(DistanceOptions{})
		edit(r)
		return r
	}
	for want, other := range map[string]Result{
		`"norm"`:             run(DistanceOptions{Norm: NormMax}),
		`"scale"`:            run(DistanceOptions{Metric: Metric{Freeze: []string{"a"}}}),
		`"domain"`:           run(DistanceOptions{Domain: Box{{Lo: -9, Hi: 9}}}),
		`"to"`:               run(DistanceOptions{To: []string{"0"}}),
		"different rows":     run(DistanceOptions{Rows: RowRange{End: 2}}),
		"different data":     must(Distance(t.Context(), m, planeRows(4), DistanceOptions{})),
		"is of inspect":      must(Inspect(m, InspectOptions{})),
		"different features": edited(func(r *DistanceResult) { r.Data.Columns = []string{"b", "a"} }),
		"different classes":  edited(func(r *DistanceResult) { r.Subject.ClassNames[1] = "2" }),
		"different labels":   edited(func(r *DistanceResult) { *r.Rows[1].Truth ^= 1 }),
		"has labels":         edited(func(r *DistanceResult) { r.Data.Labelled = false }),
	} {
		if _, err := Compare(run(DistanceOptions{}), other, CompareOptions{}); !isMismatch(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestCompareRefusesOtherPartsOfOneFile(t *testing.T) {
	m := testmodel.Plane(t, ModelOptions{})
	run := func(columns ...string) *DistanceResult {
		data := must(ReadData("rows.csv", strings.NewReader("1,2,3\n4,5,-6\n"), m, DataOptions{Columns: columns, Header: "no"}))
		return must(Distance(t.Context(), m, data, DistanceOptions{}))
	}
	if _, err := Compare(run("0", "1"), run("2", "1"), CompareOptions{}); !isMismatch(err) || !strings.Contains(err.Error(), "different features") {
		t.Errorf("other columns without names: %v", err)
	}
	for _, c := range []struct {
		older, newer DataOptions
		same         bool
	}{
		{DataOptions{Array: "train"}, DataOptions{Array: "test"}, false},
		{DataOptions{Sheet: "May"}, DataOptions{Sheet: "June"}, false},
		{DataOptions{Decimal: "point"}, DataOptions{Decimal: "comma"}, false},
		{DataOptions{Sheet: "May"}, DataOptions{}, true},
	} {
		older, newer := run("0", "1"), run("0", "1")
		older.Data.Options, newer.Data.Options = c.older, c.newer
		if _, err := Compare(older, newer, CompareOptions{}); c.same != (err == nil) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
