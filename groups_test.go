package tubular

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/internal/testmodel"
)

// With the plane model, the distances are 0.8, 1.6, 2.4, 3.2 (misclassified), 4 and twice unknown.
const groupedRows = `a,b,label,site
0,1,1,north
0,2,1,north
0,-3,0,south
0,4,0,south
0,5,1,south
x,5,1,north
x,5,1,
`

func groupedAudit(t *testing.T, o AuditOptions) (*AuditResult, error) {
	t.Helper()
	m := testmodel.Plane(t, ModelOptions{})
	return Audit(t.Context(), m, must(ReadData("t", strings.NewReader(groupedRows), m, DataOptions{Keep: []string{"site"}, SkipBadRows: true})), o)
}

func TestGroupsAndTheirGates(t *testing.T) {
	s := must(groupedAudit(t, AuditOptions{Require: []Requirement{
		{Eps: 1, Share: 0.5, Column: "site", Value: "SOUTH"}, {Eps: 1, Share: 0.6, Column: "site", Value: "south"},
	}})).Summary
	if len(s.Groups) != 2 || s.Groups[0].Value != "north" || s.Groups[0].At[0].Counts != (Counts{1, 1, 1, 3}) || s.Groups[1].At[0].Counts != (Counts{2, 1, 0, 3}) {
		t.Fatalf("groups %+v", s.Groups)
	}
	// The last row might be from the south, so it counts against that group.
	if need := s.Requirements; !need[0].Met || need[0].Value != "south" || need[1].Met || need[1].Refuted || need[1].Total != 4 {
		t.Errorf("requirements %+v", need)
	}
	if got, want := s.Groups[1].At[0].Population.Lower, populationShare(2, 4, defaultConfidence, false); got != want {
		t.Errorf("the population's share is %v, want %v", got, want)
	}
	if _, err := groupedAudit(t, AuditOptions{Require: []Requirement{{Column: "site", Value: "east"}}}); err == nil || !strings.Contains(err.Error(), "north, south") {
		t.Errorf("an unknown value gives %v", err)
	}
}

func TestGroupedShardsOfAListMerge(t *testing.T) {
	o := AuditOptions{By: []string{"b"}, Require: []Requirement{{Eps: 1, Share: 0.5, Column: "site", Value: "north"}}}
	o.RowList = []RowRange{{Start: 4}, {Start: 0, End: 2}, {Start: 1, End: 3}}
	want := testmodel.Timeless(t, must(groupedAudit(t, o)))
	var shards []Result
	for i := range 4 {
		o.Shard = Shard{Index: i, Count: 4}
		shards = append(shards, must(ReadResult(strings.NewReader(testmodel.Timeless(t, must(groupedAudit(t, o)))))))
	}
	if got := testmodel.Timeless(t, must(Merge(shards...))); got != want {
		t.Errorf("merged:\n%s\none run:\n%s", got, want)
	}
	if _, err := ReadResult(strings.NewReader(strings.Replace(want, `"groups":["1","north"]`, `"groups":["1"]`, 1))); err == nil {
		t.Error("a row that lacks a group was read")
	}
}

func TestPopulationShareKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		proved, total int
		everyRadius   bool
		want          float64
	}{
		{0, 9, false, 0},
		{59, 59, false, math.Pow(0.05, 1.0/59)},
		{1, 20, false, 1 - math.Pow(0.95, 1.0/20)},
		{900, 1000, true, 0.9 - math.Sqrt(math.Log(20)/2000)},
		{1, 10, true, 0},
	} {
		if got := populationShare(c.proved, c.total, 0.95, c.everyRadius); got > c.want || got < c.want*(1-1e-4) {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

// The chance of a limit above the true share is summed exactly.
func TestPopulationShareHoldsWithItsConfidence(t *testing.T) {
	const n, confidence = 40, 0.9
	worst := 0.0
	for k := 1; k <= n; k++ {
		// The chance is greatest just below each limit.
		share := populationShare(k, n, confidence, false)
		worst = max(worst, 1-distuv.Binomial{N: n, P: share}.CDF(float64(k-1)))
	}
	if worst > 1-confidence || worst < 0.99*(1-confidence) {
		t.Errorf("the limit fails with chance %v", worst)
	}
}

func TestRadiiThatTheRowsChoseGetTheWiderLimit(t *testing.T) {
	m, data := testmodel.Plane(t, ModelOptions{}), planeRows(200)
	chosen := must(Audit(t.Context(), m, data, AuditOptions{})).Summary.At[0]
	asked := must(Audit(t.Context(), m, data, AuditOptions{Eps: []float64{chosen.Eps}})).Summary.At[0]
	if !(chosen.Population.Lower > 0 && chosen.Population.Lower < asked.Population.Lower) {
		t.Errorf("chosen %+v, asked for %+v", chosen.Population, asked.Population)
	}
}

func TestValuesThatMayBeOneAreNamed(t *testing.T) {
	m := testmodel.Plane(t, ModelOptions{})
	for other, alike := range map[string]bool{"South": true, "south.": true, "ｓouth": true, "north": false} {
		data := must(ReadData("t", strings.NewReader("a,b,site\n1,2,south\n2,1,"+other+"\n"), m, DataOptions{Keep: []string{"site"}}))
		r := must(Audit(t.Context(), m, data, AuditOptions{By: []string{"site"}}))
		if strings.Contains(strings.Join(r.Warnings, ""), "two groups") != alike {
			t.Errorf("%s: warnings %q", other, r.Warnings)
		}
	}
}
