package report

import (
	"context"
	"html"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/view/phrase"
)

// shows checks that a page has each text, or lacks it if it starts with an exclamation mark.
func shows(t *testing.T, page string, texts ...string) {
	t.Helper()
	page = html.UnescapeString(page[strings.Index(page, "<body>"):strings.LastIndex(page, "<script>")])
	for _, text := range texts {
		if text, lacks := strings.CutPrefix(text, "!"); strings.Contains(page, text) == lacks {
			t.Errorf("%q is on the page: %v", text, lacks)
		}
	}
}

func TestHeadlineQuotesTheUnmetRequirement(t *testing.T) {
	shows(t, render(groupedAudit(t), Options{}), "<h1>A requirement is not met. 99% of the rows of class lower at ε = 0.2 is refuted",
		`class="unmet"><strong>✗ Not met</strong><span>99%`, `class="met"><strong>✓ Met</strong><span>50%`, "Safe at ε = 0.2")
}

func TestGroupsAreShownUnlessTheyAreRedactedFeatures(t *testing.T) {
	r := groupedAudit(t)
	shows(t, render(r, Options{}), "Accuracy by site", "By site", "<td>north</td><td class=\"number\">14</td>")
	shows(t, render(r, Options{Redact: true}), "By site", "!Accuracy by site", `!"groups"`)
	r.Data.Columns[0] = "site"
	shows(t, render(r, Options{Redact: true}), "!north")
}

func TestEveryChangeIsListed(t *testing.T) {
	m, d := load(t, "breast-cancer-tanh-16-8", "breast-cancer", tubular.ModelOptions{})
	r := figuredAudit(t, m, d, tubular.DistanceOptions{Rows: tubular.RowRange{End: 1}, Metric: tubular.Metric{ScaleBy: "std", Freeze: []string{"mean radius", "1"}}})
	page := render(r, Options{})
	shows(t, page, "22 smaller changes are needed too", "<dt>Held fixed</dt><dd>mean radius, mean texture</dd>",
		"tubular audit breast-cancer-tanh-16-8.onnx breast-cancer.csv --scale std --freeze 'mean radius,1' --effort fast --rows 0:1</kbd>")
	if listed := strings.Count(page, `<span class="bar"`); listed != 28 {
		t.Errorf("%d of 28 changes are listed", listed)
	}
}

func TestRedactedPageHasNoSizeOfAChange(t *testing.T) {
	m, d := load(t, "breast-cancer-tanh-16-8", "breast-cancer", tubular.ModelOptions{})
	r := figuredAudit(t, m, d, tubular.DistanceOptions{Rows: tubular.RowRange{End: 12}, Domain: tubular.Box{{Lo: 0, Hi: 1e9}}})
	secrets := []string{`class="bar"`, "Typically by", "are needed too", "The plane through", "condition number", "--domain 0:"}
	for _, fig := range r.Figures.Rows {
		if j := slices.Index(fig.Witness, 0); j >= 0 {
			secrets = append(secrets, signed(phrase.Change(tubular.Move{By: -fig.Input[j]}))+"<") // a move to the edge of the domain is the value
		}
	}
	if len(secrets) == 6 {
		t.Fatal("no move reaches the edge")
	}
	shows(t, render(r, Options{}), secrets...)
	redacted := render(r, Options{Redact: true})
	for _, secret := range secrets {
		shows(t, redacted, "!"+secret)
	}
	r.Figures = nil // the rows then list their largest changes themselves
	shows(t, render(r, Options{}), `"by":[`)
	shows(t, render(r, Options{Redact: true}), `!"by":[`)
}

func TestMedianOfSomeRowsIsNotCalledProved(t *testing.T) {
	m, d := load(t, "iris-tanh-8", "iris", tubular.ModelOptions{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var o tubular.AuditOptions
	o.Effort, o.Threads = tubular.EffortFast, 1
	provedMedian := regexp.MustCompile(`Median[a-z ]*<span class="kind proved"`)
	if !provedMedian.MatchString(render(must(tubular.Audit(ctx, m, d, o)), Options{})) {
		t.Error("the median of a whole run is not proved")
	}
	o.Progress = func(done, _ int) {
		if done == 12 {
			stop()
		}
	}
	page := render(must(tubular.Audit(ctx, m, d, o)), Options{})
	if shows(t, page, "of only the 12 rows with a result"); provedMedian.MatchString(page) {
		t.Error("the median of a stopped run is proved")
	}
}

func TestChartsThatSayNothingAreDropped(t *testing.T) {
	m, d := load(t, "iris-tanh-8", "iris", tubular.ModelOptions{})
	r := must(tubular.Audit(t.Context(), m, d, tubular.AuditOptions{DistanceOptions: tubular.DistanceOptions{Effort: tubular.EffortFast}}))
	shows(t, render(r, Options{}), "Which classes border", "Distances by", "The tail of")
	shows(t, render(groupedAudit(t), Options{}), "!Which classes border")
	shows(t, render(figuredAudit(t, m, d, tubular.DistanceOptions{Rows: tubular.RowRange{End: 3}}), Options{}), "!Distances by", "!The tail of")
}

func TestExactShareIsRoundedOneWay(t *testing.T) {
	r := groupedAudit(t)
	r.Summary.At[0].Counts = tubular.Counts{Proved: 59, Attacked: 1, Total: 60}
	shows(t, render(r, Options{}), "98.3%", "!98.4%")
}

func TestThinTubeIsOneBand(t *testing.T) {
	r := must(tubular.Tube(t.Context(), must(tubular.ParseFormula("x^2+y^2-1", 0)), tubular.TubeOptions{Eps: []float64{1e-4}, Sampling: tubular.Sampling{
		Distribution: tubular.Distribution{Ball: 2}, Samples: 100, Effort: tubular.EffortFast, Skip: []tubular.Rung{tubular.RungEstimate},
	}}))
	shows(t, render(r, Options{}), `class="stroke event band"`, "drawn wider than it is", "!The chance against", "tubular tube --expr 'x^2+y^2-1' --dim 2 --eps 0.0001 --ball 2")
}

func TestBoundSaysThatItIsForClosedComponents(t *testing.T) {
	r := must(tubular.Components(t.Context(), must(tubular.ParseFormula("x*y-1", 0)), tubular.GeometryOptions{Box: tubular.Box{{Lo: -2, Hi: 2}}}))
	shows(t, render(r, Options{}), "for the closed components in all of space")
}

// comparedAudits sets an audit against one in which every other row is very near the boundary.
func comparedAudits(t testing.TB) *tubular.CompareResult {
	var audits [2]tubular.Result
	for i := range audits {
		m, d := load(t, "ring-sigmoid-8", "ring", tubular.ModelOptions{})
		r := must(tubular.Audit(t.Context(), m, d, tubular.AuditOptions{DistanceOptions: tubular.DistanceOptions{Effort: tubular.EffortFast, Rows: tubular.RowRange{End: 12}}}))
		for k := range r.Rows {
			if row := &r.Rows[k]; i == 1 && k%2 == 0 {
				row.Lower, row.Upper, row.ID = 1e-3, 2e-3, "secret"
			}
		}
		audits[i] = r
	}
	return must(tubular.Compare(audits[0], audits[1], tubular.CompareOptions{Eps: new(0.01), MaxLost: new(2)}))
}

func TestComparisonListsTheRowsThatWereLost(t *testing.T) {
	r := comparedAudits(t)
	shows(t, render(r, Options{}), "<h1>The requirement is not met.", "Rows that lost their proof (6)", "0.001000 to 0.002001", "secret",
		"Each row before and after", "!Rows that gained")
	shows(t, render(r, Options{Redact: true}), "!secret")
}

func TestTheCommandLineSpellsConstraintsAsTheirFlags(t *testing.T) {
	free, adult := tubular.Range{Lo: -math.MaxFloat64, Hi: math.MaxFloat64}, tubular.Range{Lo: 18, Hi: 90}
	ages := []tubular.ColumnRange{{Columns: "age", Range: adult}}
	for want, o := range map[string]tubular.DistanceOptions{
		"--domain data --domain age=18:90":      {Domain: tubular.Box{adult, {Hi: 7}}, Constraints: tubular.Constraints{DomainBy: "data", Ranges: ages}},
		"--domain age=18:90":                    {Domain: tubular.Box{adult, free}, Constraints: tubular.Constraints{Ranges: ages}},
		"--domain age=18:90 --domain 18:90,0:7": {Domain: tubular.Box{adult, {Hi: 7}}, Constraints: tubular.Constraints{Ranges: ages}},
		"--one-hot 'job_*,else=casual' --one-hot own,rent --switch job:0.5,sex:0": {Constraints: tubular.Constraints{
			OneHot:  []tubular.OneHot{{Columns: []string{"job_*"}, Reference: "casual"}, {Columns: []string{"own", "rent"}}},
			Switch:  []tubular.Switch{{Columns: "job", Cost: 0.5}, {Columns: "sex"}},
			Applied: &tubular.Applied{Integer: []int{0}},
		}},
	} {
		for _, redact := range []bool{false, true} {
			c := commandLine{redact: redact}
			c.fields(reflect.ValueOf(o))
			if got := strings.Join(c.words, " "); !redact && got != want || redact && strings.Contains(got, "18") {
				t.Errorf("with redact %v the flags are %q, for %q", redact, got, want)
			}
		}
	}
}
