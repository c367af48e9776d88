package vnnlib

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/testnet"
)

const (
	declarations = "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) (declare-const Y_1 Real)\n"
	square       = declarations + "(assert (<= -2 X_0 2)) (assert (<= -2 X_1 2))\n"
	network      = "(vnnlib-version <2.0>) (declare-network f (declare-input X float32 [1, 2]) (declare-output Y float32 [2]))\n"
)

// sumAndDifference has the outputs x0 + x1 and x0 − x1.
var sumAndDifference = &graph.Graph{Inputs: 2, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{1, 1}, {1, -1}}, 0, 0)}}

func mustParse(t *testing.T, text string) *Property {
	t.Helper()
	p, err := Parse("p.vnnlib", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return p
}

// A sample is a text, and what it means at x0, x1, y0 and y1. Halves keep the arithmetic exact.
type sample[T any] struct {
	text string
	at   func(v [4]float64) T
}

func randomExpression(rng *rand.Rand, depth int) sample[float64] {
	c, k := float64(rng.IntN(9)-4)/2, rng.IntN(4)
	if depth == 0 && rng.IntN(3) == 0 {
		return sample[float64]{fmt.Sprint(c), func([4]float64) float64 { return c }}
	} else if depth == 0 {
		return sample[float64]{[]string{"X_0", "X_1", "Y_0", "Y_1"}[k], func(v [4]float64) float64 { return v[k] }}
	}
	a, b := randomExpression(rng, rng.IntN(depth)), randomExpression(rng, rng.IntN(depth))
	return []sample[float64]{
		{fmt.Sprintf("(+ %s %s %v)", a.text, b.text, c), func(v [4]float64) float64 { return a.at(v) + b.at(v) + c }},
		{fmt.Sprintf("(- %s %s %v)", a.text, b.text, c), func(v [4]float64) float64 { return a.at(v) - b.at(v) - c }},
		{fmt.Sprintf("(- %s)", a.text), func(v [4]float64) float64 { return -a.at(v) }},
		{fmt.Sprintf("(* %v %s 3)", c, a.text), func(v [4]float64) float64 { return c * a.at(v) * 3 }},
		{fmt.Sprintf("(/ %s -2e0)", a.text), func(v [4]float64) float64 { return a.at(v) / -2 }},
	}[rng.IntN(5)]
}

func randomCondition(rng *rand.Rand, depth int) sample[bool] {
	if depth == 0 {
		a, b := randomExpression(rng, rng.IntN(3)), randomExpression(rng, 0)
		op := []string{"<", "<=", ">", ">=", "=", "!="}[rng.IntN(6)]
		return sample[bool]{fmt.Sprintf("(%s %s %s)", op, a.text, b.text), func(v [4]float64) bool {
			x, y := a.at(v), b.at(v)
			return map[string]bool{"<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y, "=": x == y, "!=": x != y}[op]
		}}
	}
	a, b := randomCondition(rng, depth-1), randomCondition(rng, rng.IntN(depth))
	return []sample[bool]{
		{fmt.Sprintf("(and %s %s)", a.text, b.text), func(v [4]float64) bool { return a.at(v) && b.at(v) }},
		{fmt.Sprintf("(or %s %s)", a.text, b.text), func(v [4]float64) bool { return a.at(v) || b.at(v) }},
		{fmt.Sprintf("(=> %s %s)", a.text, b.text), func(v [4]float64) bool { return !a.at(v) || b.at(v) }},
		{fmt.Sprintf("(not %s)", a.text), func(v [4]float64) bool { return !a.at(v) }},
	}[rng.IntN(4)]
}

func inside(x, lo, hi []float64) bool {
	return lo[0] <= x[0] && x[0] <= hi[0] && lo[1] <= x[1] && x[1] <= hi[1]
}

// An unsafe point must never be ruled out, and a safe one must never be shown unsafe. Only
// at a tie may the questions leave it open.
func TestQuestionsMeanWhatTheTextSays(t *testing.T) {
	rng, encloser := rand.New(rand.NewPCG(1, 2)), map[int]*graph.Encloser{}
	unsafe, shown := 0, 0
	for range 400 {
		a, b := randomCondition(rng, rng.IntN(4)), randomCondition(rng, rng.IntN(3))
		text := fmt.Sprintf("%s(assert %s) (assert %s)", square, a.text, b.text)
		p := mustParse(t, text)
		var questions []Question
		clear(encloser)
		for i := range p.Boxes() {
			questions = append(questions, p.Question(sumAndDifference, i))
			encloser[i] = graph.NewEncloser(questions[i].Net)
		}
		for n := range 81 {
			x := []float64{float64(n%9-4) / 2, float64(n/9-4) / 2}
			v := [4]float64{x[0], x[1], x[0] + x[1], x[0] - x[1]}
			truth, possible, proved := a.at(v) && b.at(v), false, false
			for i, q := range questions {
				scores := encloser[i].Scores(q.Net, x)
				_, margin := q.Goal.Nearest(scores)
				possible = possible || inside(x, q.Space.Lo, q.Space.Hi) && !q.Goal.Fails(scores)
				proved = proved || inside(x, q.Lo, q.Hi) && margin < 0
			}
			if truth && !possible || proved && !truth {
				t.Fatalf("at %v the text gives %v, but possible is %v and proved %v\n%s", x, truth, possible, proved, text)
			}
			if truth {
				unsafe++
			}
			if proved {
				shown++
			}
		}
	}
	if shown < unsafe*8/10 || unsafe < 3000 {
		t.Errorf("only %d of %d unsafe points are shown to be so", shown, unsafe)
	}
}

func rat(text string) *big.Rat {
	x, _ := new(big.Rat).SetString(text)
	return x
}

func holds(over interval.I, x *big.Rat) bool {
	return new(big.Rat).SetFloat64(over.Lo).Cmp(x) <= 0 && x.Cmp(new(big.Rat).SetFloat64(over.Hi)) <= 0
}

func TestBoxesAreRoundedBothWays(t *testing.T) {
	q := mustParse(t, declarations+"(assert (<= 0.1 X_0 0.3)) (assert (< 1 X_1 2)) (assert (<= Y_0 0.7))").Question(sumAndDifference, 0)
	// The float 0.1 is above a tenth, and the float 0.3 below three tenths.
	got := [][]float64{q.Space.Lo, q.Lo, q.Hi, q.Space.Hi}
	if want := [][]float64{{0.09999999999999999, 1}, {0.1, 1.0000000000000002}, {0.3, 1.9999999999999998}, {0.30000000000000004, 2}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the ends are %v, want %v", got, want)
	}
	if offset := q.Goal[0][0].Offset; !holds(offset, rat("-0.7")) || offset.Width() > 2e-16 {
		t.Errorf("the offset is %v", offset)
	}
}

func TestFixedDecimalIsFrozenAndEnclosed(t *testing.T) {
	// The output is the difference between the float 0.1 and the input, which is a tenth.
	net := &graph.Graph{Inputs: 2, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{-1, 0}, {0, 1}}, 0.1, 0)}}
	q := mustParse(t, declarations+"(assert (= X_0 0.1)) (assert (<= 0 X_1 1)) (assert (<= Y_0 0))").Question(net, 0)
	gap := new(big.Rat).Sub(new(big.Rat).SetFloat64(0.1), rat("0.1"))
	if q.Space.Scale[0] != 0 || q.Centre[0] != 0.1 || !holds(interval.Ball(0, q.Net.Output().BiasRad[0]), gap) || net.Output().BiasRad != nil {
		t.Errorf("scale %v, centre %v, radii %v", q.Space.Scale, q.Centre, q.Net.Output().BiasRad)
	}
}

func TestFactorsAreEnclosed(t *testing.T) {
	q := mustParse(t, square+"(assert (<= (+ (* 3 Y_0) Y_1) 1))").Question(sumAndDifference, 0)
	if w := q.Net.Output().Terms[0].W.Row(2); !holds(w.Weight(slices.Index(w.Cols, 1)), rat("1/3")) {
		t.Errorf("the row is %v", w)
	}
}

func TestBoxesAreGathered(t *testing.T) {
	for text, want := range map[string][]int{
		"(assert (or (<= Y_0 0) (<= Y_1 0)))":                                                         {2},
		"(assert (or (<= X_0 -1) (>= X_0 1))) (assert (or (<= Y_0 0) (<= Y_1 0)))":                    {2, 2},
		"(assert (or (and (<= X_0 1) (<= Y_0 0)) (and (<= Y_1 0) (>= 1.0 X_0)) (and (>= X_1 1e-3))))": {2, 1},
		"(assert (or (> X_0 2) (>= X_0 2)))":                                                          {1},
		"(assert (> X_0 2))":                                                                          nil,
		"(assert (>= X_0 2.00000000000000000000001))":                                                 nil,
		"(assert false)": nil,
	} {
		var clauses []int
		for _, b := range mustParse(t, square+text).boxes {
			clauses = append(clauses, len(b.clauses))
		}
		if !slices.Equal(clauses, want) {
			t.Errorf("%s: the boxes have %v clauses, want %v", text, clauses, want)
		}
	}
}

func TestSpellingsAgree(t *testing.T) {
	plain := square + "(assert (<= Y_0 Y_1)) ; unsafe\n"
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(plain))
	_ = w.Close()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	want := mustParse(t, plain).Question(sumAndDifference, 0)
	for _, text := range []string{
		zipped.String(), wide, "\ufeff" + plain, "; caf\xe9\r" + strings.ReplaceAll(plain, "\n", "\r"), strings.ReplaceAll(plain, " ", "\u00a0"),
		"(set-logic QF_LRA) (set-info :source |a ) b|)" + strings.Replace(plain, "const X_0", "fun X_0 ()", 1) + "(check-sat)",
		network + "(assert (and (<= -2.0 X[0,0] 2.0) (<= (- 2) X [0, 1] +2.))) (assert (>= Y[1] Y[0]))",
	} {
		if got := mustParse(t, text).Question(sumAndDifference, 0); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

var refused = map[string]string{
	"":                                                    "declares no inputs",
	declarations:                                          "asserts nothing",
	"\x08\x07\x12pytorch":                                 "line 1: this is not text",
	"\x1f\x8b\x08":                                        "cannot be unpacked",
	"a,b\n1,2":                                            `line 1: "a,b" is not a command`,
	"(declare-const speed Real)":                          "neither an input",
	"(declare-const X_0 Int)":                             "only Real",
	"(declare-const X_99999999 Real)":                     "beyond the limit",
	declarations + declarations:                           `line 2: "X_0" is declared twice`,
	declarations + "(assert (<= 0 X_0 1))":                "X_1 has no lower bound",
	square + "(assert (<= Y_0 1)":                         "line 3: the ( of \"(assert ..)\" is never closed",
	square + "\r\n(assert (<= Y_0 1)))":                   "line 4: this ) closes nothing",
	square + "(assert (<= Y_2 1))":                        `line 3: "Y_2" is neither a number nor a declared variable`,
	square + "(assert (<= Y_0 1,5))":                      `"1,5" is neither`,
	square + "(assert (<= Y_0 nan))":                      `"nan" is neither`,
	square + "(assert (<= Y_0))":                          "needs at least 2",
	square + "(assert (or))":                              "needs at least 1",
	square + "(check-sat) (assert (<= Y_0 1))":            "line 3: this assertion follows",
	square + "(assert Y_0)":                               "is not a condition",
	square + "(assert (<= (abs Y_0) 1))":                  "is not arithmetic",
	square + "(assert (<= (* Y_0 X_0) 1))":                "only linear",
	square + "(assert (<= (/ Y_0 0) 1))":                  "divides by 0",
	square + "(assert (<= Y_0 1e999999999))":              "beyond the limit",
	square + "(assert (<= Y_0 1e301))":                    "beyond 1e+300",
	square + "(assert (<= (* 1e1000 1e1000 1e1000) Y_0))": "more than 8192 bits",
	square + "(assert" + strings.Repeat("(not ", 300):     "nested more than 200",
	square + strings.Repeat("(assert (or (< Y_0 1) (< Y_1 1)))", 100): "more than 65536 alternatives",
	"(vnnlib-version <3.0>)":          "only 1 and 2",
	network + network:                 "line 2: this is a second network",
	network + "(assert (< X[2] 1))":   "needs 2 indices",
	network + "(assert (< X[0,2] 1))": "outside the shape [1,2]",
	network + "(assert (< X[0,0] 1))": "X[0,0] has no lower bound",
	`(declare-network f (declare-input X real [1]) (declare-hidden H real [1] "h") (declare-output Y real [1]))`: "hidden values",
	"(declare-network f (declare-input X real [99999,99999,99999,99999]) (declare-output Y real []))":            "must have from 1",
}

func TestRefusals(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse("p.vnnlib", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "p.vnnlib: ") {
			t.Errorf("%.200q: got %v, want %q", text, err, want)
		}
	}
}

func TestFit(t *testing.T) {
	image := []Tensor{{Port: "in", Shape: []int{2, 3}}}
	for declared, want := range map[string]string{
		`[1,2,3] "in") (declare-output Y real [1,2]`:                        "",
		"[6]) (declare-output Y real [2]":                                   "",
		"[3,2]) (declare-output Y real [2]":                                 "has the shape [3,2]",
		`[2,3] "x") (declare-output Y real [2]`:                             `stands for the input "x"`,
		"[5]) (declare-output Y real [2]":                                   "inputs is 5",
		"[6]) (declare-output Y real []":                                    "outputs is 1",
		`[6]) (declare-output Y real [] "b") (declare-output Z real [] "a"`: "output tensors is 2",
		`[6]) (declare-output Y real [2] "other"`:                           `stands for the output "other"`,
	} {
		err := mustParse(t, "(declare-network f (declare-input X real "+declared+")) (assert false)").Fit(image, []Tensor{{Port: "out", Shape: []int{2}}})
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", declared, err, want)
		}
	}
}

func TestOutputsFitByShapeAndName(t *testing.T) {
	own := []Tensor{{Port: "a", Shape: []int{2, 3}}, {Port: "b", Shape: []int{2}}}
	for declared, want := range map[string]string{
		`[1,2,3] "a") (declare-output Z real [1,2] "b"`: "",
		"[1,8]":                                     "",
		"[3,2]) (declare-output Z real [2]":         "has the shape [3,2]",
		"[2]) (declare-output Z real [2,3]":         "has the shape [2]",
		`[2] "b") (declare-output Z real [2,3] "a"`: "in the model's order",
	} {
		err := mustParse(t, "(declare-network f (declare-input X real [1]) (declare-output Y real "+declared+")) (assert false)").Fit([]Tensor{{}}, own)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", declared, err, want)
		}
	}
}

func TestAssignment(t *testing.T) {
	x, y := []float64{1, -1e-7}, []float64{0.5, 2}
	if got := mustParse(t, square).Assignment(x, y); got != "((X_0 1.0)\n (X_1 -0.0000001)\n (Y_0 0.5)\n (Y_1 2.0))\n" {
		t.Errorf("version 1: %q", got)
	}
	if got := mustParse(t, network+"(assert false)").Assignment(x, y); got != "X float32 [1,2]\n1.0\n-0.0000001\nY float32 [2]\n0.5\n2.0\n" {
		t.Errorf("version 2: %q", got)
	}
}

// Whatever is read must pose well-formed questions.
func FuzzParse(f *testing.F) {
	for text := range refused {
		f.Add([]byte(text))
	}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add([]byte(square + "(assert " + randomCondition(rng, 2).text + ")"))
	}
	f.Add([]byte(network + "(assert (and (<= -1e-320 X[0,0] 0) (== X[0,1] 0.1) (!= Y[0] Y[1])))"))
	f.Fuzz(func(t *testing.T, content []byte) {
		p, err := Parse("p.vnnlib", content)
		if err != nil || p.Fit([]Tensor{{Shape: []int{2}}}, []Tensor{{Shape: []int{2}}}) != nil {
			return
		}
		for i := range min(p.Boxes(), 10) {
			q := p.Question(sumAndDifference, i)
			if s := q.Space; !inside(q.Centre, s.Lo, s.Hi) || !inside(q.Lo, s.Lo, q.Hi) || !inside(q.Hi, q.Lo, s.Hi) || !(slices.Min(s.Scale) >= 0) {
				t.Fatalf("box %d is %+v", i, q)
			}
			q.Goal.Fails(graph.NewEncloser(q.Net).Scores(q.Net, q.Centre))
		}
	})
}
