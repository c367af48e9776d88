package tubular

import (
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testmodel"
)

func TestSummaryOnAPlane(t *testing.T) {
	m := testmodel.Plane(t, ModelOptions{ClassNames: []string{"no", "yes"}})
	// The distances are 0.8, 1.6, 2.4, 3.2 and unknown. The fourth row is misclassified.
	data, err := ReadData("t", strings.NewReader("a,b,label\n0,1,yes\n0,2,YES\n0,-3,no\n0,4,0\n,5,yes\n"), m, DataOptions{SkipBadRows: true})
	if err != nil {
		t.Fatal(err)
	}
	r, err := Audit(t.Context(), m, data, AuditOptions{Require: []Requirement{
		{Eps: 1, Share: 0.4}, {Eps: 1, Share: 0.6}, {Eps: 1, Share: 0.61}, {Eps: 1, Share: 0.5, Class: "NO"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	s := r.Summary
	if s.At[0].Counts != (Counts{2, 2, 1, 5}) || s.At[0].ByClass[1].Counts != (Counts{1, 1, 1, 3}) || *s.Correct != 3 {
		t.Errorf("summary %+v", s)
	}
	if m := s.Median; m.Lower > 2 || m.Upper < 2 || m.Upper-m.Lower > 2e-6 || len(s.Fragile) != 3 || s.Fragile[0] != 0 || s.Movers[0].Name != "b" {
		t.Errorf("median %v, fragile %v, movers %v", m, s.Fragile, s.Movers)
	}
	for i, want := range [][2]bool{{true, false}, {false, false}, {false, true}, {true, false}} {
		if need := s.Requirements[i]; [2]bool{need.Met, need.Refuted} != want {
			t.Errorf("requirement %+v", need)
		}
	}
}

func TestRequirementAtItsEdge(t *testing.T) {
	need := Requirement{Share: 0.07}
	if !need.judge(Counts{Proved: 7, Attacked: 93, Total: 100}).Met || need.judge(Counts{Proved: 6, Attacked: 94, Total: 100}).Met {
		t.Error("7% of 100 rows is not 7")
	}
	if need.judge(Counts{}).Met {
		t.Error("no rows met a requirement")
	}
}

func TestAuditWarns(t *testing.T) {
	for want, text := range map[string]string{
		"`ScaleBy: std`": "a,b\n1000,0.5\n-2000,0.7\n",
		"0/1 column":     "age,smoker\n3,0\n5,1\n",
		"so near":        "a,b\n4,-3.0000001\n9,5\n",
		"is near chance": "a,b,label\n" + strings.Repeat("2,2,0\n2,2,1\n-2,-2,0\n-2,-2,1\n", 5),
		"":               "a,b,label\n" + strings.Repeat("2,2,1\n-2,-2,0\n", 10),
	} {
		m := testmodel.Plane(t, ModelOptions{})
		data, err := ReadData("t", strings.NewReader(text), m, DataOptions{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := Audit(t.Context(), m, data, AuditOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got := append(r.Warnings, r.Summary.Warnings...); len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("warnings %q, want one with %q", got, want)
		}
	}
}

func TestSpreadsOfPixelsAreNotQuestioned(t *testing.T) {
	const n = 64
	m := testmodel.Linear(t, ModelOptions{}, [][]float64{make([]float64, n), slices.Repeat([]float64{1}, n)}, 0, -9)
	data := &Data{Rows: [][]float64{make([]float64, n), slices.Repeat([]float64{1}, n)}}
	data.Rows[1][0] = 1.0 / 255
	r, err := Audit(t.Context(), m, data, AuditOptions{})
	if err != nil || r.Warnings != nil {
		t.Errorf("warnings %q, error %v", r.Warnings, err)
	}
}

func TestEditedRowsAreRefused(t *testing.T) {
	r, err := Distance(t.Context(), testmodel.Plane(t, ModelOptions{}), &Data{Rows: [][]float64{{3, 4}}, Truth: []int{0}}, DistanceOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for old, edit := range map[string]string{
		`"class_name":"1"`: `"class_name":"0"`, `"correct":false`: `"correct":true`, `"lower":4`: `"lower":9`, `"exact"`: `"tie"`,
	} {
		_, err := ReadResult(strings.NewReader(strings.Replace(testmodel.Timeless(t, r), old, edit, 1)))
		if err == nil || !strings.Contains(err.Error(), "contradicts") {
			t.Errorf("%s: error %v", edit, err)
		}
	}
}
