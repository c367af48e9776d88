package tubular

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/internal/testnet"
)

// loans has a missing value in row 1, and in row 2 a job that the model does not know.
func loans(t *testing.T) (*Model, *Data) {
	m := must(Load(testenv.Data(t, "lending/loans.onnx"), ModelOptions{}))
	const table = "sex,age,income,debt,years,job,housing\nfemale,30,30,12,2,casual,rent\nmale,41,40,15,,clerk,family\nmale,52,45,9,1,pilot,rent\n"
	return m, must(ReadData("loans.csv", strings.NewReader(table), m, DataOptions{}))
}

func loanOptions() DistanceOptions {
	return DistanceOptions{
		Metric: Metric{Scale: []float64{4}, Freeze: []string{"age", "income"}}, Effort: EffortMax, Witnesses: true,
		Constraints: Constraints{
			Integer: []string{"*"}, Switch: []Switch{{Columns: "job", Cost: 0.5}, {Columns: "housing", Cost: 0.75}},
			Ranges: []ColumnRange{{Columns: "debt", Range: Range{Hi: 30}}, {Columns: "years", Range: Range{Hi: 10}}},
		},
	}
}

// loanNeighbours lists the valid points of loanOptions about x, with their distances.
func loanNeighbours(x []float64) (points [][]float64, distances []float64) {
	for k := range 31 * 11 * 5 * 3 {
		y := []float64{x[0], x[1], float64(k % 31), float64(k / 31 % 11), float64(k / 341 % 5), float64(k / 1705), x[6]}
		squares := (y[2] - x[2]) * (y[2] - x[2]) / 16
		if math.IsNaN(x[3]) {
			y[3] = x[3]
		} else {
			squares += (y[3] - x[3]) * (y[3] - x[3]) / 16
		}
		for j, cost := range map[int]float64{4: 0.5, 5: 0.75} {
			if y[j] != x[j] {
				squares += cost * cost
			}
		}
		if y[4] < 4 || y[4] == x[4] { // an unknown job may only be kept
			points, distances = append(points, y), append(distances, math.Sqrt(squares))
		}
	}
	return points, distances
}

func TestAPipelineAgreesWithEnumeration(t *testing.T) {
	m, data := loans(t)
	solver := must(NewSolver(m, nil, loanOptions()))
	for i, r := range must(Distance(t.Context(), m, data, loanOptions())).Rows {
		x := data.Rows[i]
		points, distances := loanNeighbours(x)
		want := math.Inf(1)
		for k, p := range must(Predict(t.Context(), m, &Data{Rows: points}, PredictOptions{})).Rows {
			if p.Class != r.Class {
				want = min(want, distances[k])
			}
		}
		if r.Status != StatusExact || r.Lower > want || math.Abs(float64(r.Upper)-want) > 1e-9 {
			t.Fatalf("row %d: %s from %v to %v, but enumeration gives %v", i, r.Status, r.Lower, r.Upper, want)
		}
		flipped := must(Predict(t.Context(), m, &Data{Rows: [][]float64{r.Witness.Point}}, PredictOptions{})).Rows[0]
		if flipped.Class == r.Class || math.IsNaN(r.Witness.Point[3]) != math.IsNaN(x[3]) {
			t.Errorf("row %d has the witness %v", i, r.Witness.Point)
		}
		if alone := must(solver.Solve(t.Context(), x)); alone.Upper != r.Upper || len(alone.Moves) != len(r.Moves) {
			t.Errorf("row %d: a solver gives %+v, and a run %+v", i, alone, r)
		}
	}
	if warnings := data.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], `"pilot"`) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestConstraintsAreStoredAndChecked(t *testing.T) {
	m, data := loans(t)
	o := AuditOptions{DistanceOptions: loanOptions(), Figures: true}
	o.Certificate, o.Resume = filepath.Join(t.TempDir(), "proofs"), filepath.Join(t.TempDir(), "rows")
	first := must(Audit(t.Context(), m, data, o))
	c := certifiedAudit{m, data, testmodel.Timeless(t, first), CheckOptions{Certificates: []string{o.Certificate}}}
	if verdict := c.check(t, c.result()); !verdict.Valid {
		t.Errorf("%+v", verdict.Failed)
	}
	if again := must(Audit(t.Context(), m, data, o)); testmodel.Timeless(t, again) != c.text {
		t.Error("a resumed run differs")
	}
	forged := c.result()
	k := slices.IndexFunc(forged.Rows[0].Moves, func(m Move) bool { return m.FromCategory == "casual" })
	if forged.Rows[0].Moves[k].ToCategory = "pilot"; c.check(t, forged).Valid {
		t.Error("a false move is valid")
	}

	o.Switch, o.Certificate = o.Switch[:1], ""
	if _, err := Audit(t.Context(), m, data, o); err == nil {
		t.Error("a run with other switches was resumed")
	}
	o.Resume = ""
	held := must(Audit(t.Context(), m, data, o))
	if _, err := Compare(first, held, CompareOptions{}); !errors.As(err, new(*MismatchError)) {
		t.Errorf("results with other switches were compared: %v", err)
	}
	o.Integer = []string{"age", "income", "debt", "years"}
	if _, err := Compare(held, must(Audit(t.Context(), m, data, o)), CompareOptions{}); err != nil {
		t.Errorf("two spellings of one thing: %v", err)
	}
}

// A result that claims a wider domain than its options give must fail, even with a certificate whose heading agrees.
func TestAForgedDomainFails(t *testing.T) {
	m, data := loans(t)
	o := AuditOptions{DistanceOptions: loanOptions()}
	o.DistanceOptions = must(Distance(t.Context(), m, data, o.DistanceOptions)).Options
	o.Domain[2].Hi = 1000
	if err := new(rowCheck{checking: &checking{}}).pose(m, data, &o); !errors.As(err, new(refusal)) || !strings.Contains(err.Error(), "valid points") {
		t.Errorf("got %v", err)
	}
}

// The model's logit is 1 − x if sex is 1, and otherwise −x. It never names the value 0.
func TestASwitchLeadsToAValueThatTheModelOnlyTestsAgainst(t *testing.T) {
	m := must(Load(testenv.Data(t, "small/compared.onnx"), ModelOptions{}))
	o := DistanceOptions{Metric: Metric{Freeze: []string{"x"}}, Constraints: Constraints{Switch: []Switch{{Columns: "sex", Cost: 2}}}, Witnesses: true}
	read := func(rows string) *Data {
		return must(ReadData("rows.csv", strings.NewReader("x,sex\n"+rows), m, DataOptions{}))
	}
	for i, r := range must(Distance(t.Context(), m, read("0.5,1\n0.5,0\n0.5,7\n"), o)).Rows {
		if want := []float64{0, 1, 1}[i]; r.Status != StatusExact || math.Abs(r.Lower-2) > 1e-5 || r.Witness.Point[1] != want || len(r.Moves) != 1 {
			t.Errorf("row %d: %+v", i, r)
		}
	}
	if _, err := Distance(t.Context(), m, read("0.5,1\n"), o); err == nil || !strings.Contains(err.Error(), "nothing to change to") {
		t.Errorf("with one value: %v", err)
	}
}

func TestCensusModelsAreAuditedFromTheirTables(t *testing.T) {
	categories := []string{"workclass", "marital", "occupation", "relationship", "race", "sex"}
	whole := Constraints{Integer: []string{"age", "education_num", "capital_*", "hours"}}
	whole.Ranges = []ColumnRange{{Columns: "capital_*", Range: Range{Hi: math.Inf(1)}}}
	text := whole
	text.Switch = converted(categories, func(name string) Switch { return Switch{Columns: name, Cost: 1} })
	dummies := text
	dummies.OneHot = converted(categories, func(name string) OneHot { return OneHot{Columns: []string{name + "_*"}} })
	for name, c := range map[string]struct {
		table string
		Constraints
	}{
		"pipeline": {"adult.csv", text}, "dummies": {"adult-dummies.parquet", dummies},
		"layernorm": {"adult-dummies.csv", dummies}, "log1p": {"adult-numeric.csv", whole},
	} {
		m := must(Load(testenv.Shared(t, "tables/adult-"+name+".onnx"), ModelOptions{ClassNames: []string{"<=50K", ">50K"}}))
		data := must(LoadData(testenv.Shared(t, "tables/"+c.table), m, DataOptions{}))
		o := DistanceOptions{Rows: RowRange{End: 2}, Metric: Metric{ScaleBy: "std"}, Constraints: c.Constraints, Witnesses: true}
		for _, r := range must(Audit(t.Context(), m, data, AuditOptions{DistanceOptions: o})).Rows {
			if !(r.Lower > 0) || r.Witness == nil {
				t.Fatalf("%s: %+v", name, r)
			}
			if there := must(Predict(t.Context(), m, &Data{Rows: [][]float64{r.Witness.Point}}, PredictOptions{})); there.Rows[0].Class == r.Class {
				t.Errorf("%s: the witness of row %d has its class", name, r.Row)
			}
		}
	}
}

// The steepest way leads under a logarithm's edge, where no whole number lies.
func TestWholeWitnessesAreFoundBesideTheEdgeOfALogarithm(t *testing.T) {
	scores := [][]float64{{0, 0}, {-1, 1}}
	for name, layers := range map[string][]graph.Layer{
		"plain": {testnet.Layer(graph.Input, activation.Log, [][]float64{{1, 0}, {0, 1}}, 1, 1), testnet.Layer(0, nil, scores, 0, -2)},
		"capped at 100": {
			testnet.Layer(graph.Input, activation.ReLU, [][]float64{{-1, 0}, {0, -1}}, 100, 100),
			testnet.Layer(0, activation.Log, [][]float64{{-1, 0}, {0, -1}}, 101, 101), testnet.Layer(1, nil, scores, 0, -2),
		},
	} {
		m := parseNetwork(t, &graph.Graph{Inputs: 2, Layers: layers})
		o := DistanceOptions{Effort: EffortFast, Metric: Metric{Scale: []float64{1000, 1}}, Constraints: Constraints{Integer: []string{"0", "1"}}}
		if r := must(Distance(t.Context(), m, &Data{Rows: [][]float64{{0, 2}}}, o)).Rows[0]; math.Abs(float64(r.Upper)-5) > 1e-5 {
			t.Errorf("%s: log(1 + y) passes 2 at y = 7, but the row is %+v", name, r)
		}
	}
}

// The margin ½ − relu(x − 3) is flat at the row, so no linearised boundary shows the way.
func TestValidWitnessesAreFoundAcrossAPlateau(t *testing.T) {
	m := parseNetwork(t, &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1}}, -3), testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0.5, 0),
	}})
	for want, o := range map[float64]DistanceOptions{4: {Constraints: Constraints{Integer: []string{"0"}}}, 3.5: {Norm: "1"}} {
		o.Effort = EffortFast
		if r := must(Distance(t.Context(), m, &Data{Rows: [][]float64{{0}}}, o)).Rows[0]; math.Abs(float64(r.Upper)-want) > 1e-4 {
			t.Errorf("got %+v, want %v", r, want)
		}
	}
}
