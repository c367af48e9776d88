package onnx

import (
	"math"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
)

func (d *draft) argmax(z string) string { return d.nodeWith("ArgMax", []string{z}, intAttr("axis", 1)) }

func (d *draft) column(z string, k float64) string {
	return d.node("Slice", z, d.ints(k), d.ints(k+1), d.ints(1))
}

func (d *draft) beside(parts ...string) string {
	return d.nodeWith("Concat", parts, intAttr("axis", 1))
}

func (d *draft) reduce(op, z string) string { return d.node(op, z, d.ints(1)) }

func (d *draft) with(op, z string, c float64) string { return d.node(op, z, d.number(c)) }

func (d *draft) from(c float64, z string) string { return d.node("Sub", d.number(c), z) }

func (d *draft) cast(to Type, z string) string {
	return d.nodeWith("Cast", []string{z}, intAttr("to", int(to)))
}

// chain applies operators of one input in turn.
func (d *draft) chain(z string, ops ...string) string {
	for _, op := range ops {
		z = d.node(op, z)
	}
	return z
}

func wantWarning(t *testing.T, m *Model, want string) {
	t.Helper()
	if warnings := strings.Join(m.Warnings, ""); !strings.Contains(warnings, want) || want == "" && warnings != "" {
		t.Errorf("warnings %q, want %q", warnings, want)
	}
}

func TestSeveralOutputs(t *testing.T) {
	d := newDraft(-1, 2)
	p := d.node("Sigmoid", d.column("x", 0))
	for name, test := range map[string]struct {
		outputs         []string
		head            Head
		scores          []float64 // at (2, 5)
		labels, warning string
	}{
		"expanded pair":                 {[]string{d.beside(d.from(1, p), p)}, Softmax, []float64{0, 2}, "0 1", ""},
		"two sigmoids":                  {[]string{d.node("Sigmoid", "x")}, Sigmoids, []float64{2, 5}, "0 1", "one sigmoid for each class"},
		"label of sigmoids":             {[]string{d.argmax(d.node("Sigmoid", "x"))}, LabelOnly, []float64{2, 5}, "0 1", "saturate"},
		"label of tanh":                 {[]string{d.argmax(d.node("Tanh", "x"))}, LabelOnly, []float64{2, 5}, "0 1", "saturate"},
		"logits beside probabilities":   {[]string{"x", d.node("Softmax", "x")}, Softmax, []float64{2, 5}, "0 1", ""},
		"labels from one":               {[]string{"x", d.node("Add", d.argmax("x"), d.ints(1))}, Logits, []float64{2, 5}, "1 2", ""},
		"label with its own cut-off":    {[]string{p, d.with("Greater", p, 0.75)}, LabelOnly, []float64{0, 2 - math.Log(3)}, "0 1", "do not decide it the same way"},
		"features beside probabilities": {[]string{d.node("Relu", "x"), d.node("Softmax", "x")}, Softmax, []float64{2, 5}, "0 1", "are ignored"},
		"margin that is never negative": {[]string{d.with("Add", d.node("Tanh", p), 2)}, SingleLogit, []float64{0, 2 + math.Tanh(sigmoid(2))}, "0 1", "never changes sign"},
		"constant probability": {
			[]string{d.node("Sigmoid", d.with("Sub", d.with("Mul", p, 0), 1))}, SingleProbability, []float64{0, -1}, "0 1", "never cross",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := d.load(t, test.outputs...)
			if scores := forward(m.Net, 2, 5); m.Head != test.head || !near(scores, test.scores, 1e-14) || strings.Join(m.Labels, " ") != test.labels {
				t.Errorf("head %q, scores %v, labels %q", m.Head, scores, m.Labels)
			}
			wantWarning(t, m, test.warning)
		})
	}
}

func TestMapsThatKeepTheOrderAreReadThrough(t *testing.T) {
	d := newDraft(-1, 3)
	p, s, e := d.node("Softmax", "x"), d.node("Sigmoid", "x"), d.node("Exp", "x")
	top := d.reduce("ReduceMax", "x")
	stable := d.node("Add", top, d.node("Log", d.reduce("ReduceSum", d.node("Exp", d.node("Sub", "x", top)))))
	for name, output := range map[string]string{
		"percent":            d.with("Mul", p, 100),
		"guarded logarithm":  d.node("Log", d.with("Add", p, 1e-7)),
		"clamped logarithm":  d.node("Log", d.node("Clip", p, d.number(1e-7), d.number(1-1e-7))),
		"floored":            d.with("Max", p, 1e-3),
		"softmax twice":      d.node("LogSoftmax", p),
		"log-sum-exp":        d.node("Sub", "x", d.reduce("ReduceLogSumExp", "x")),
		"stable log-sum-exp": d.node("Sub", "x", stable),
		"exp of log":         d.chain("x", "LogSoftmax", "Exp"),
		"renormalised":       d.node("Div", p, d.reduce("ReduceSum", p)),
		"sharpened":          d.node("Div", d.node("Mul", e, e), d.reduce("ReduceSum", d.node("Mul", e, e))),
		"guarded division":   d.node("Div", s, d.with("Add", d.reduce("ReduceSum", s), 1e-9)),
		"sigmoids by sizes":  d.node("Div", s, d.reduce("ReduceL1", s)),
		"softplus by sum":    d.node("Div", d.node("Softplus", "x"), d.reduce("ReduceSum", d.node("Softplus", "x"))),
		"root":               d.node("Sqrt", p),
		"falling twice":      d.from(1, d.node("Softmax", d.node("Neg", "x"))),
	} {
		t.Run(name, func(t *testing.T) {
			m := d.load(t, output)
			if scores := forward(m.Net, 1, 900, -2); len(m.Net.Layers) != 1 || !near(scores, []float64{1, 900, -2}, 0) && !near(scores, []float64{2, 1800, -4}, 0) {
				t.Errorf("%s: scores %v from the layers %v", m.Reading, scores, m.Layers)
			}
		})
	}
}

func TestMapsThatMayTieStay(t *testing.T) {
	d := newDraft(-1, 3)
	p := d.node("Softmax", "x")
	for name, output := range map[string]string{
		"ReLU": d.node("Relu", d.with("Sub", "x", 5)), "high floor": d.with("Max", p, 0.4), "low ceiling": d.node("Clip", p, d.number(0), d.number(0.3)),
	} {
		if scores := forward(d.load(t, output).Net, 0.1, 0, 0); scores[0] != scores[1] {
			t.Errorf("%s: scores %v, want a tie", name, scores)
		}
	}
}

func TestSingleOutputsInDoubtAreRefused(t *testing.T) {
	d := newDraft(-1, 2)
	z := d.column("x", 0)
	for name, test := range map[string]struct{ output, want string }{
		"percent":           {d.with("Mul", d.node("Sigmoid", z), 100), "runs from 0 to 100"},
		"overshooting mean": {d.from(1, d.with("Mul", d.reduce("ReduceSum", d.node("Sigmoid", d.node("Neg", "x"))), 0.5002)), "just below 0"},
		"odds":              {d.node("Exp", z), "runs from 0 to +Inf"},
		"small rate":        {d.with("Mul", d.node("Sigmoid", z), 0.3), "never exceeds 0.3"},
		"small share":       {d.with("Mul", d.column(d.node("Softmax", d.beside("x", d.node("Neg", z))), 0), 0.3), "never exceeds 0.3"},
		"ramp by ReLUs":     {d.node("Sub", d.node("Relu", z), d.node("Relu", d.with("Sub", z, 1))), "at every point tried"},
		"linear regress":    {d.ml("LinearRegressor", []string{"x"}, floatsAttr("coefficients", 1, 2)), "is a regressor"},
	} {
		t.Run(name, func(t *testing.T) {
			d.refused(t, test.want, test.output)
			d.refused(t, "`ReadAs: score`", test.output)
			m, err := Options{ReadAs: Score, Threshold: 0.25}.Parse("", d.bytes(test.output))
			if err != nil || graph.Best(forward(m.Net, 3, 0)) != 1 || graph.Best(forward(m.Net, -9, -9)) != 0 {
				t.Errorf("as a score: %v", err)
			}
		})
	}
}

func TestScaledProbabilitiesBehindBoundedUnitsAreNoLogits(t *testing.T) {
	d := newDraft(-1, 2)
	both := d.chain("x", "Tanh", "Sigmoid")
	p, rare := d.column(both, 0), d.node("Sigmoid", d.with("Sub", d.node("Tanh", d.column("x", 0)), 2))
	for _, output := range []string{
		d.with("Mul", p, 100), d.with("Mul", rare, 100), d.with("Mul", d.reduce("ReduceMean", both), 100),
		d.with("Add", d.with("Mul", p, 550), 300), d.from(850, d.with("Mul", p, 550)),
	} {
		d.refused(t, "a percentage or points", output)
	}
	for _, output := range []string{
		d.with("Mul", p, 5), d.with("Div", d.node("Log", p), math.Ln2), d.reduce("ReduceSum", both),
		d.reduce("ReduceSum", d.node("Log", both)), d.chain(d.column("x", 0), "Tanh", "Exp"),
	} {
		d.refused(t, "never changes sign", output)
	}
	if m := d.load(t, d.with("Sub", d.with("Mul", p, 100), 50)); m.Meaning != Logit {
		t.Errorf("a percentage less its cut-off is read as a %s", m.Meaning)
	}
}

// Read as a logit, such a probability would put class 1 wherever it is not 0.
func TestUnprovedProbabilitiesAreNoLogits(t *testing.T) {
	d := newDraft(-1, 2)
	ramp := func(z string) string { return d.node("Sub", d.node("Relu", z), d.node("Relu", d.with("Sub", z, 1))) }
	x, y := d.column("x", 0), d.column("x", 1)
	rare := d.node("Add", d.with("Mul", ramp(x), 0.25), d.with("Mul", ramp(d.with("Sub", y, 1e7)), 0.75))
	d.refused(t, "at every point tried", rare)
	for _, ends := range [][2]float64{{0.2, 0.4}, {0.6, 1}, {0.48, 0.52}} {
		d.refused(t, "`ReadAs` is needed", d.with("Add", d.with("Mul", ramp(x), ends[1]-ends[0]), ends[0]))
	}
	positive := newDraft(-1, 40)
	z := positive.reduce("ReduceSum", positive.node("Log", "x"))
	positive.refused(t, "at every point tried", positive.node("Sub", positive.node("Relu", z), positive.node("Relu", positive.with("Sub", z, 1))))
}

func TestMeaningsOfSingleOutputs(t *testing.T) {
	d := newDraft(-1, 2)
	z, s := d.column("x", 0), d.node("Sigmoid", "x")
	for name, test := range map[string]struct {
		output string
		want   Meaning
	}{
		"1 − max σ":         {d.from(1, d.reduce("ReduceMax", s)), Probability},
		"1 − exp(−exp z)":   {d.from(1, d.chain(z, "Exp", "Neg", "Exp")), Probability},
		"exp(log σ)":        {d.chain(z, "Sigmoid", "Log", "Exp"), Probability},
		"mean of sigmoids":  {d.reduce("ReduceMean", s), Probability},
		"noisy or":          {d.from(1, d.reduce("ReduceProd", d.from(1, s))), Probability},
		"window":            {d.node("Min", d.node("Sigmoid", z), d.node("Sigmoid", d.from(1, z))), Probability},
		"Laplace kernel":    {d.chain(z, "Abs", "Neg", "Exp"), Probability},
		"Cauchy kernel":     {d.node("Reciprocal", d.with("Add", d.reduce("ReduceSumSquare", "x"), 1)), Probability},
		"probit":            {d.with("Div", d.with("Add", d.node("Erf", z), 1), 2), Probability},
		"log σ":             {d.chain(z, "Sigmoid", "Log"), LogProbability},
		"log of a mean":     {d.node("Log", d.reduce("ReduceMean", s)), LogProbability},
		"σ less its cutoff": {d.with("Sub", d.node("Sigmoid", z), 0.001), Logit},
		"tanh":              {d.node("Tanh", z), Logit},
		"pocket":            {d.from(1, d.with("Mul", d.chain(d.reduce("ReduceSumSquare", d.with("Sub", d.with("Mul", "x", 50), 900)), "Neg", "Exp"), 1.1)), Logit},
		"slab":              {d.from(1, d.node("Sub", d.node("Tanh", d.with("Sub", z, 499)), d.node("Tanh", d.with("Sub", z, 501)))), Logit},
		"narrow dip":        {d.from(0.5, d.chain(d.with("Pow", d.with("Sub", z, 77), 2), "Neg", "Exp")), Logit},
	} {
		t.Run(name, func(t *testing.T) {
			if m := d.load(t, test.output); m.Meaning != test.want {
				t.Errorf("it is read as a %s", m.Meaning)
			}
		})
	}
}

func TestCastsOfConstantsRound(t *testing.T) {
	d := newDraft(-1, 1)
	for _, test := range []struct {
		constant string
		through  Type
		want     float64
	}{
		{d.number(1000.2), Float16, 1000}, {d.number(259), BFloat16, 260}, {d.number(0.1), Float32, float64(float32(0.1))},
		{d.ints(1<<24 + 1), Float32, 1 << 24}, {d.with("Div", d.number(3001), 3), Float16, 1000.5}, {d.number(65519), Float16, 65504},
	} {
		m := d.raw(t, d.node("Add", "x", d.cast(Float64, d.cast(test.through, test.constant))))
		if got := graph.NewEncloser(m.Net).Scores(m.Net, []float64{0})[0]; !got.Contains(test.want) || got.Width() > 1e-6 {
			t.Errorf("a cast to %v gives %v, want %v", test.through, got, test.want)
		}
	}
	d.refused(t, "+Inf", d.node("Add", "x", d.cast(Float64, d.cast(Float16, d.number(65520)))))
	padded := d.cast(Float16, d.node("Pad", "x", d.ints(0, 0, 0, 1), d.number(1000.2)))
	if net := d.raw(t, padded).Net; !graph.NewEncloser(net).Scores(net, []float64{0})[1].Contains(1000) {
		t.Error("a constant beside the input is not rounded")
	}
}

// scikitCase is a model written by testdata/scikit.py, with ONNX Runtime's answers.
type scikitCase struct {
	Name   string
	Model  []byte
	Rows   [][]float64
	Labels []int
	Second []float64 // the probability of class 1, if there is one
}

func TestScikitLearnHeadsMatchONNXRuntime(t *testing.T) {
	for _, c := range readCases[scikitCase](t, "scikit") {
		t.Run(c.Name, func(t *testing.T) {
			compare := func(o Options, want func(row int) int) {
				m, err := o.Parse(c.Name, c.Model)
				if err != nil {
					t.Fatal(err)
				}
				for i, x := range c.Rows {
					if got := graph.Best(forward(m.Net, x...)); got != want(i) {
						t.Errorf("%s: row %d has class %d", m.Reading, i, got)
					}
				}
			}
			compare(Options{}, func(row int) int { return c.Labels[row] })
			if c.Second != nil {
				second := func([]string) (int, error) { return 1, nil }
				compare(Options{Output: second, Threshold: 0.3}, func(row int) int { return int(truth(c.Second[row] > 0.3).x) })
			}
		})
	}
}

func TestSumsOfSharesLieBetweenTheirWeights(t *testing.T) {
	d := newDraft(-1, 4)
	p := d.node("Softmax", "x")
	pair := d.node("Add", d.column(p, 0), d.column(p, 1))
	for _, output := range []string{pair, d.node("Add", pair, d.column(p, 3)), d.dense(p, 1, 0.25, 1, 0.5, 0)} {
		if m := d.load(t, output); m.Meaning != Probability {
			t.Errorf("a sum of shares is read as a %s", m.Meaning)
		}
	}
	if m := d.load(t, d.dense(p, 1, 1, 1, -1, 0)); m.Meaning != Logit {
		t.Errorf("a difference of shares is read as a %s", m.Meaning)
	}
	d.refused(t, "an expected value, as it runs from 1 to 4", d.dense(p, 1, 1, 2, 3, 4))
	d.refused(t, "from 1 to 4", d.reduce("ReduceSum", d.node("Mul", p, d.tensor(d.typ, []float64{1, 2, 3, 4}, 4))))
	d.refused(t, "from 0 to 2", d.node("Add", pair, d.column(p, 0)))
	d.refused(t, "from 0 to 2", d.node("Add", d.column(p, 0), d.column(d.node("Softmax", d.node("Neg", "x")), 1)))
}

// At many samples the sum of the exponentials is subnormal, and its logarithm has lost its digits.
func TestUnderflowInASampleRefusesNoThreshold(t *testing.T) {
	d := newDraft(-1, 2)
	z := d.with("Sub", "x", 725)
	output := d.node("Sub", z, d.node("Log", d.reduce("ReduceSum", d.node("Exp", z))))
	m, err := Options{Threshold: 0.9}.Parse("", d.bytes(output))
	if err != nil || graph.Best(forward(m.Net, 0, 2.1)) != 0 || graph.Best(forward(m.Net, 0, 2.3)) != 1 {
		t.Errorf("the cut is not at log 9: %v", err)
	}
}
