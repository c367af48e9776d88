package tubular

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/internal/testnet"
)

// A certifiedAudit has a model, its data, and an audit's JSON with its certificate.
type certifiedAudit struct {
	m       *Model
	data    *Data
	text    string
	options CheckOptions
}

func certify(t *testing.T, o AuditOptions) certifiedAudit {
	m, data := testmodel.Zoo(t, "wine-logistic-16", "wine")
	o.Certificate = filepath.Join(t.TempDir(), "proofs")
	r := must(Audit(t.Context(), m, data, o))
	return certifiedAudit{m, data, testmodel.Timeless(t, r), CheckOptions{Certificates: []string{o.Certificate}}}
}

func (c certifiedAudit) result() *AuditResult {
	return must(ReadResult(strings.NewReader(c.text))).(*AuditResult)
}

func (c certifiedAudit) check(t *testing.T, r Result) *CheckResult {
	t.Helper()
	verdict, err := Check(t.Context(), r, c.m, c.data, c.options)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

var fewRows = AuditOptions{
	DistanceOptions: DistanceOptions{Rows: RowRange{End: 4}, Metric: Metric{ScaleBy: "std"}},
	Require:         []Requirement{{Eps: 0.5, Share: 1}},
}

func TestEveryKindOfRunIsProvedAgain(t *testing.T) {
	for name, o := range map[string]DistanceOptions{
		"fast":        {Effort: EffortFast},
		"max norm":    {Norm: NormMax, Center: slices.Repeat([]float64{1}, 13)},
		"domain":      {Domain: Box{{Lo: 0, Hi: math.Inf(1)}}, Metric: Metric{Freeze: []string{"0"}}},
		"one class":   {To: []string{"1"}},
		"no boundary": {Metric: Metric{Freeze: []string{"1:13"}}, Domain: append(Box{{Lo: 11, Hi: 15}}, slices.Repeat(Box{{Lo: 0, Hi: 9999}}, 12)...)},
		"shard":       {Run: Run{Shard: Shard{Index: 1, Count: 2}}},
	} {
		o.Rows.End = 3
		c := certify(t, AuditOptions{DistanceOptions: o})
		if r := c.result(); !c.check(t, r).Valid || c.check(t, r).Checked != len(r.Rows) {
			t.Errorf("%s: %+v", name, c.check(t, r))
		}
	}
}

func TestFalseClaimsFail(t *testing.T) {
	c := certify(t, fewRows)
	unknown := Limit(math.Inf(1))
	blank := func(r *Row, status Status) {
		*r = Row{Row: r.Row, Class: r.Class, ClassName: r.ClassName, Truth: r.Truth, Correct: r.Correct, Status: status, Upper: unknown, Condition: Span{Upper: unknown}}
	}
	for want, forge := range map[string]func(*AuditResult, *Row){
		"its lower end":        func(_ *AuditResult, r *Row) { r.Lower *= 1.000001 },
		"its upper end":        func(_ *AuditResult, r *Row) { r.Upper *= 1 - 1e-11 },
		"its class":            func(_ *AuditResult, r *Row) { r.Class = (r.Class + 1) % 3 },
		"its nearest class":    func(_ *AuditResult, r *Row) { *r.NearestClass = 3 - r.Class - *r.NearestClass },
		"its condition":        func(_ *AuditResult, r *Row) { r.Condition.Upper = r.Condition.Lower },
		"the status":           func(_ *AuditResult, r *Row) { r.Lower *= 0.99999 },
		"come together":        func(_ *AuditResult, r *Row) { r.NearestClass = nil },
		"no tie":               func(_ *AuditResult, r *Row) { blank(r, StatusTie) },
		"not partial":          func(_ *AuditResult, r *Row) { blank(r, StatusNotRun) },
		"there is no boundary": func(_ *AuditResult, r *Row) { blank(r, StatusNoBoundary); r.Lower = math.MaxFloat64 },
		`"truth"`:              func(_ *AuditResult, r *Row) { *r.Truth = (*r.Truth + 1) % 3 },
		`"correct"`:            func(_ *AuditResult, r *Row) { *r.Correct = !*r.Correct },
		`"class_name"`:         func(_ *AuditResult, r *Row) { r.ClassName = "rose" },
		`"moves"`:              func(_ *AuditResult, r *Row) { r.Moves[0].By *= 2 },
		`"groups"`:             func(_ *AuditResult, r *Row) { r.Groups = []string{"a"} },
		"missing":              func(a *AuditResult, _ *Row) { a.Rows = a.Rows[1:] },
		"once, in order":       func(a *AuditResult, r *Row) { a.Rows = append(a.Rows, *r) },
		"can be read":          func(a *AuditResult, _ *Row) { a.Rows, a.Skipped = a.Rows[1:], []SkippedRow{{}} },
		`"at"`:                 func(a *AuditResult, _ *Row) { a.Summary.At[0].Population.Lower += 0.01 },
		`"requirements"`:       func(a *AuditResult, _ *Row) { a.Summary.Requirements[0].Met = !a.Summary.Requirements[0].Met },
		`"rule"`:               func(a *AuditResult, _ *Row) { a.Subject.Rule = "the smallest score wins" },
		`"reading"`:            func(a *AuditResult, _ *Row) { a.Subject.Reading = "" },
		`"labelled"`:           func(a *AuditResult, _ *Row) { a.Data.Labelled = false },
		`differ in "norm"`:     func(a *AuditResult, _ *Row) { a.Options.Norm = NormMax },
		"cannot be used":       func(a *AuditResult, _ *Row) { a.Options.Rows.Start = -1 },
		"another data file":    func(a *AuditResult, _ *Row) { a.Files[1].SHA256 = "0" },
		"no proof":             func(a *AuditResult, _ *Row) { a.Options.Rows.End, a.Rows = 5, append(a.Rows, fifthRow(t, c)) },
	} {
		r := c.result()
		forge(r, &r.Rows[1])
		if verdict := c.check(t, r); verdict.Valid || !strings.Contains(verdict.Failed[0].Reason, want) {
			t.Errorf("want a failure with %s, got %+v", want, verdict.Failed)
		}
	}
}

func fifthRow(t *testing.T, c certifiedAudit) Row {
	return must(Distance(t.Context(), c.m, c.data, DistanceOptions{Rows: RowRange{4, 5}, Metric: fewRows.Metric})).Rows[0]
}

// The run takes units of its own, and then both files say that they are standard deviations.
func TestUnitsMustBeWhatTheyAreCalled(t *testing.T) {
	std := certify(t, fewRows).result().Options.Scale
	for factor, valid := range map[float64]bool{0.5: false, 1 + 1e-14: true} {
		scale := converted(std, func(unit float64) float64 { return unit * factor })
		c := certify(t, AuditOptions{DistanceOptions: DistanceOptions{Rows: fewRows.Rows, Metric: Metric{Scale: scale}}})
		relabel := strings.NewReplacer(`"norm":`, `"scale_by":"std","norm":`).Replace
		path := c.options.Certificates[0]
		if c.text = relabel(c.text); os.WriteFile(path, []byte(relabel(string(must(os.ReadFile(path))))), 0o666) != nil {
			t.Fatal("cannot write the certificate")
		}
		if verdict := c.check(t, c.result()); verdict.Valid != valid {
			t.Errorf("units %v times as large: %+v", factor, verdict.Failed)
		}
	}
}

// The brackets of these rows are exact, so the first result tells which changed claims are false.
func TestNoRandomChangeMakesAFalseClaimValid(t *testing.T) {
	c, rng := certify(t, fewRows), rand.New(rand.NewPCG(1, 1))
	truth, values := c.result(), regexp.MustCompile(`:(-?[\d.e+-]+|true|false|null)`).FindAllStringSubmatchIndex(c.text, -1)
	refused := 0
	for range 400 {
		at := values[rng.IntN(len(values))]
		x, _ := strconv.ParseFloat(c.text[at[2]:at[3]], 64)
		changed := must(json.Marshal([]any{x + 1, x - 1, -x, 2 * x, x / 2, x * 1.00001, x * 0.99999, 1e18, 1e308, true, false, nil}[rng.IntN(12)]))
		r := new(AuditResult)
		if json.Unmarshal([]byte(c.text[:at[2]]+string(changed)+c.text[at[3]:]), r) != nil {
			continue
		}
		if !c.check(t, r).Valid {
			refused++
			continue
		}
		sound := len(r.Rows) == len(truth.Rows) && r.Summary.At[0].Counts == truth.Summary.At[0].Counts && r.Summary.Requirements[0] == truth.Summary.Requirements[0]
		for k, want := range truth.Rows {
			got := r.Rows[min(k, len(r.Rows)-1)]
			sound = sound && got.Class == want.Class && *got.NearestClass == *want.NearestClass && *got.Correct == *want.Correct &&
				Limit(got.Lower) <= want.Upper && Limit(want.Lower) <= got.Upper && got.Condition.Lower <= want.Condition.Upper && want.Condition.Lower <= got.Condition.Upper
		}
		if !sound {
			t.Errorf("valid with %s after %s", changed, c.text[max(at[2]-40, 0):at[2]])
		}
	}
	if refused < 150 {
		t.Errorf("only %d changes were refused", refused)
	}
}

func TestAForeignCertificateProvesNothing(t *testing.T) {
	c := certify(t, fewRows)
	m, data := testmodel.Zoo(t, "moons-tanh-16-16", "moons")
	must(Distance(t.Context(), m, data, DistanceOptions{Rows: RowRange{End: 1}, Effort: EffortFast, Certificate: c.options.Certificates[0]}))
	r := must(Check(t.Context(), c.result(), c.m, c.data, c.options))
	if r.Valid || r.Checked != 0 || !strings.Contains(r.Failed[0].Reason, "from another run") {
		t.Errorf("got %+v", r)
	}
}

func TestAStoppedRunIsValidAndIsResumedWithItsProofs(t *testing.T) {
	m, data := testmodel.Zoo(t, "wine-logistic-16", "wine")
	dir := t.TempDir()
	o := DistanceOptions{Rows: RowRange{End: 10}, Resume: filepath.Join(dir, "rows"), Certificate: filepath.Join(dir, "proofs")}
	c := certifiedAudit{m: m, data: data, options: CheckOptions{Certificates: []string{o.Certificate}}}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	first := o
	first.Run = Run{Threads: 1, Progress: func(done, _ int) {
		if done == 4 {
			stop()
		}
	}}
	partial := must(Distance(ctx, m, data, first))
	if verdict := c.check(t, partial); !partial.Partial || !verdict.Valid {
		t.Errorf("the stopped run: %+v", verdict.Failed)
	}
	if verdict := must(Check(ctx, partial, m, data, c.options)); verdict.Valid || !verdict.Partial {
		t.Errorf("a stopped check: %+v", verdict)
	}
	for _, certificate := range []string{"kept", "lost"} {
		if verdict := c.check(t, must(Distance(t.Context(), m, data, o))); !verdict.Valid || os.Remove(o.Certificate) != nil {
			t.Errorf("resumed with the certificate %s: %+v", certificate, verdict.Failed)
		}
	}
}

// A straightened activation says that it is linear, so its lines cut through it.
type straightened struct{ activation.Func }

func (straightened) Shape() []activation.Piece { return activation.Identity.Shape() }

func TestAContradictionStopsTheRun(t *testing.T) {
	m := testmodel.Plane(t, ModelOptions{})
	*model.Graph(m) = *testnet.Margin(straightened{activation.Exp}, [][]float64{{1, 0}, {0, 1}}, []float64{0, 0}, []float64{1, 1}, -1)
	r, err := Distance(t.Context(), m, &Data{Rows: [][]float64{{0, 0}}}, DistanceOptions{})
	if _, internal := errors.AsType[*InternalError](err); !internal || r != nil || !errors.Is(err, check.ErrContradiction) {
		t.Errorf("got %+v, %v", r, err)
	}
}
