package tubular

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/internal/testnet"
)

// A dummyModel is a small network on two numbers, a job, and a home whose third kind was dropped.
type dummyModel struct {
	*Model
	hidden    [][]float64
	bias, out []float64
}

var (
	dummyColumns = []string{"a", "b", "job_x", "job_y", "job_z", "home_own", "home_rent"}
	dummySets    = []OneHot{{Columns: []string{"job_*"}}, {Columns: []string{"home_*"}, Reference: "family"}}
	dummyUnits   = []float64{2, 3, 1, 1, 1, 1, 1}
)

func dummyRow(a, b float64, job, home int) []float64 {
	x := []float64{a, b, 0, 0, 0, 0, 0, 0}
	x[2+job], x[5+home] = 1, 1
	return x[:7]
}

func newDummyModel(t *testing.T, rng *rand.Rand) dummyModel {
	draw := func(n int) []float64 {
		return converted(make([]int, n), func(int) float64 { return rng.NormFloat64() })
	}
	d := dummyModel{bias: draw(4), out: []float64{1, -1, 0.7, -0.8}}
	for range d.bias {
		d.hidden = append(d.hidden, draw(len(dummyColumns)))
	}
	net := &graph.Graph{Inputs: len(dummyColumns), Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, d.hidden, d.bias...), testnet.Layer(0, nil, [][]float64{make([]float64, 4), d.out}, 0, 0.1),
	}}
	var file bytes.Buffer
	if err := onnx.Write(&file, net, onnx.Float64); err != nil {
		t.Fatal(err)
	}
	d.Model = must(ParseModel("dummies.onnx", file.Bytes(), ModelOptions{}))
	return d
}

func (d dummyModel) approves(x []float64) bool {
	score := 0.1
	for k, weights := range d.hidden {
		score += d.out[k] * max(0, floats.Dot(weights, x)+d.bias[k])
	}
	return score > 0
}

// A dummyCase is one combination of the options, stated without the code that is tested.
type dummyCase struct {
	whole, rises, falls bool
	domain              string
	cost                float64 // of a change of either category; infinite if they are held
	norm                float64
}

func dummyCases() (cases []dummyCase) {
	for flags := range 8 {
		for _, domain := range []string{"", "named", "data"} {
			for _, cost := range []float64{math.Inf(1), 0.75, 0} {
				for _, norm := range []float64{1, 2, math.Inf(1)} {
					cases = append(cases, dummyCase{flags&1 != 0, flags&2 != 0, flags&4 != 0, domain, cost, norm})
				}
			}
		}
	}
	return cases
}

func (c dummyCase) options() DistanceOptions {
	o := DistanceOptions{Norm: map[float64]Norm{1: NormSum, 2: NormEuclidean, math.Inf(1): NormMax}[c.norm], Witnesses: true}
	o.Scale, o.OneHot, o.Rows.End = dummyUnits, dummySets, 1
	if c.whole {
		o.Integer = []string{"a", "b"}
	}
	if c.rises {
		o.Increase = []string{"a"}
	}
	if c.falls {
		o.Decrease = []string{"b"}
	}
	if c.domain == "named" {
		o.Ranges = []ColumnRange{{Columns: "a", Range: Range{Lo: -2, Hi: 3}}, {Columns: "b", Range: Range{Lo: -3, Hi: math.Inf(1)}}}
	} else {
		o.DomainBy = c.domain
	}
	if !math.IsInf(c.cost, 1) {
		o.Switch = []Switch{{Columns: "job", Cost: c.cost}, {Columns: "home_*", Cost: c.cost}}
	}
	return o
}

// distance is infinite unless y is a valid point near x. The data runs from −2 to 2.
func (c dummyCase) distance(x, y []float64) float64 {
	a, b := y[0], y[1]
	if c.whole && (a != math.Trunc(a) || b != math.Trunc(b)) || c.rises && a < x[0] || c.falls && b > x[1] ||
		c.domain == "named" && (a < -2 || a > 3 || b < -3) || c.domain == "data" && max(math.Abs(a), math.Abs(b)) > 2 ||
		slices.ContainsFunc(y[2:], func(v float64) bool { return v != 0 && v != 1 }) || floats.Sum(y[2:5]) != 1 || floats.Sum(y[5:]) > 1 {
		return math.Inf(1)
	}
	step := []float64{(a - x[0]) / dummyUnits[0], (b - x[1]) / dummyUnits[1], 0, 0}
	for k, set := range [][2]int{{2, 5}, {5, 7}} {
		if !slices.Equal(x[set[0]:set[1]], y[set[0]:set[1]]) {
			step[2+k] = c.cost
		}
	}
	return floats.Norm(step, c.norm)
}

// enumerate returns the distance of the nearest point of another class, on a grid of halves within reach of x.
func (c dummyCase) enumerate(d dummyModel, x []float64, reach float64) float64 {
	best := math.Inf(1)
	for a := x[0] - reach*dummyUnits[0]; a <= x[0]+reach*dummyUnits[0]; a += 0.5 {
		for b := x[1] - reach*dummyUnits[1]; b <= x[1]+reach*dummyUnits[1]; b += 0.5 {
			for k := range 9 {
				if y := dummyRow(a, b, k/3, k%3); d.approves(y) != d.approves(x) {
					best = min(best, c.distance(x, y))
				}
			}
		}
	}
	return best
}

func TestEveryCombinationOfConstraintsAgreesWithEnumeration(t *testing.T) {
	const reach, slack, optimal = 2, 1e-9, 1 + 2e-6
	rng := rand.New(rand.NewPCG(15, 3))
	matched, switched := 0, 0
	for _, c := range dummyCases() {
		d, x := newDummyModel(t, rng), dummyRow(float64(rng.IntN(3)-1), float64(rng.IntN(3)-1), rng.IntN(3), rng.IntN(3))
		data := &Data{Columns: dummyColumns, Rows: [][]float64{x, dummyRow(-2, -2, 0, 0), dummyRow(2, 2, 0, 0)}}
		o, want := c.options(), c.enumerate(d, x, reach)
		r := must(Distance(t.Context(), d.Model, data, o)).Rows[0]
		if o.Effort = EffortMax; float64(r.Upper) > want*optimal {
			r = must(Distance(t.Context(), d.Model, data, o)).Rows[0]
		}
		upper := float64(r.Upper)
		if r.Lower > want*(1+slack) || upper > want*optimal || c.whole && want <= reach && upper < want*(1-slack) {
			t.Errorf("%+v: %s from %v to %v, but enumeration gives %v", c, r.Status, r.Lower, upper, want)
		}
		if w := r.Witness; r.Upper.Finite() && (w == nil || d.approves(w.Point) == d.approves(x) || !(math.Abs(c.distance(x, w.Point)-w.Distance) <= slack*(1+w.Distance))) {
			t.Errorf("%+v: the witness %+v of %v is not valid, or has the row's class", c, w, x)
		}
		if c.whole && want <= reach && r.Status == StatusExact {
			matched++
		}
		if slices.ContainsFunc(r.Moves, func(m Move) bool { return m.ToCategory == "family" && m.Name == "home" }) {
			switched++
		}
	}
	if matched < 60 || switched == 0 {
		t.Errorf("only %d answers were exact and enumerated, and %d went to the reference category", matched, switched)
	}
}

func TestTheConditionNumberLeavesCategoriesOut(t *testing.T) {
	m := testmodel.Linear(t, ModelOptions{}, [][]float64{{0, 0, 0}, {3, 4, 0}}, 0, 0)
	data := &Data{Rows: [][]float64{{2, -5, 1}}}
	r := must(Distance(t.Context(), m, data, DistanceOptions{Norm: NormSum, Constraints: Constraints{Switch: []Switch{{Columns: "2", Cost: 1}}}})).Rows[0]
	// The score is −14, and the second feature mends it at 4 for each unit. The row's size is 2 + 5.
	if math.Abs(r.Lower-3.5) > 1e-5 || !(r.Condition.Lower <= 2 && 2 <= r.Condition.Upper && r.Condition.Upper-r.Condition.Lower < 1e-4) {
		t.Errorf("the distance is %v, and the condition number %v", r.Lower, r.Condition)
	}
}

func TestInvalidRowsAndConstraintsAreRefused(t *testing.T) {
	d := newDummyModel(t, rand.New(rand.NewPCG(1, 1)))
	valid, a := dummyRow(1, 1, 0, 0), []string{"a"}
	for want, c := range map[string]struct {
		x []float64
		Constraints
	}{
		`"a" is 0.5, but ` + "`Integer`":     {dummyRow(0.5, 1, 0, 0), Constraints{Integer: a}},
		`"job_x" and "job_z" are both 1`:     {[]float64{1, 1, 1, 0, 1, 0, 0}, Constraints{OneHot: dummySets}},
		"must be 0 or 1":                     {[]float64{1, 1, 0.5, 0.5, 0, 0, 0}, Constraints{OneHot: dummySets}},
		`no column of "job" is 1`:            {[]float64{1, 1, 0, 0, 0, 0, 0}, Constraints{OneHot: dummySets}},
		"are for categories and 0/1 columns": {dummyRow(2, 1, 0, 0), Constraints{Switch: []Switch{{Columns: "a", Cost: 1}}}},
		"its range is 2:3":                   {valid, Constraints{Ranges: []ColumnRange{{Columns: "a", Range: Range{Lo: 2, Hi: 3}}}}},
		"which has no range":                 {valid, Constraints{OneHot: dummySets, Ranges: []ColumnRange{{Columns: "job_x", Range: Range{Hi: 1}}}}},
		"both list":                          {valid, Constraints{Increase: a, Decrease: a}},
		"is a category":                      {valid, Constraints{OneHot: dummySets, Increase: []string{"job_x"}}},
		"already part of":                    {valid, Constraints{OneHot: slices.Repeat(dummySets, 2)}},
		"not negative":                       {valid, Constraints{Switch: []Switch{{Columns: "job_x", Cost: -1}}}},
		`no column is "pay"`:                 {valid, Constraints{Switch: []Switch{{Columns: "pay", Cost: 1}}}},
	} {
		solver, err := NewSolver(d.Model, &Data{Columns: dummyColumns, Rows: [][]float64{valid}}, DistanceOptions{Constraints: c.Constraints})
		if err == nil {
			_, err = solver.Solve(t.Context(), c.x)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAWitnessOfWholeNumbersHasRoom(t *testing.T) {
	o := DistanceOptions{Witnesses: true, Effort: EffortMax, Constraints: Constraints{Integer: []string{"*"}}}
	for name, m := range map[string]*Model{
		"a classifier": testmodel.Linear(t, ModelOptions{}, [][]float64{{0}, {1}}, 0, 0x1p-22-3),
		"a regressor":  testmodel.Linear(t, ModelOptions{Within: 3 - 0x1p-30}, [][]float64{{1}}, 0),
	} {
		for _, top := range []float64{9, 3.5} {
			o.Domain = Box{{Hi: top}}
			r := must(Distance(t.Context(), m, &Data{Rows: [][]float64{{0}}}, o)).Rows[0]
			if top > 4 && (r.Witness == nil || r.Witness.Point[0] != 4) || top < 4 && r.Witness != nil && r.Witness.Point[0] != 3 {
				t.Errorf("%s, up to %v: the witness is %+v, for the upper end %v", name, top, r.Witness, r.Upper)
			}
		}
	}
}

// A scorecard with whole weights has ties, which are neither safe nor witnesses.
func TestAWitnessLiesBeyondATie(t *testing.T) {
	for want, weights := range map[float64][]float64{4: {1}, math.Sqrt(8): {1, 1}, math.Sqrt2: {3, 0.5}} {
		m := testmodel.Linear(t, ModelOptions{}, [][]float64{make([]float64, len(weights)), weights}, 0, -3)
		for _, effort := range []Effort{EffortFast, EffortFull} {
			o := DistanceOptions{Effort: effort, Constraints: Constraints{Integer: []string{"*"}}}
			r := must(Distance(t.Context(), m, &Data{Rows: [][]float64{make([]float64, len(weights))}}, o)).Rows[0]
			if upper := float64(r.Upper); upper > 1.5*want || effort == EffortFull && math.Abs(upper-want) > 1e-9 {
				t.Errorf("weights %v at %s: got %+v, want the upper end %v", weights, effort, r, want)
			}
		}
	}
}
