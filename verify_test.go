package tubular

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/result"
)

// property declares so many inputs and outputs before the assertions.
func property(t *testing.T, inputs, outputs int, assertions string) *Property {
	t.Helper()
	var text strings.Builder
	for j := range inputs {
		fmt.Fprintf(&text, "(declare-const X_%d Real)\n", j)
	}
	for k := range outputs {
		fmt.Fprintf(&text, "(declare-const Y_%d Real)\n", k)
	}
	p, err := ParseProperty("p.vnnlib", []byte(text.String()+assertions))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func verifyWithin(t *testing.T, limit time.Duration, m *Model, p *Property) *VerifyResult {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	r, err := Verify(ctx, m, p, VerifyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// threeOutputs gives 3x + 4y, x − y and 2y.
func threeOutputs(t *testing.T) *Model {
	return testmodel.Linear(t, ModelOptions{Raw: true}, [][]float64{{3, 4}, {1, -1}, {0, 2}}, 0, 0, 0)
}

func TestVerifyKnownAnswers(t *testing.T) {
	const unit = "(assert (<= 0 X_0 1)) (assert (<= 0 X_1 1))"
	m := threeOutputs(t)
	for assertions, meets := range map[string]func(x, y float32) bool{
		unit + "(assert (>= Y_0 7.001))":                                              nil,
		unit + "(assert (>= Y_0 6.999))":                                              func(x, y float32) bool { return 3*x+4*y >= 6.999 && x <= 1 && y <= 1 },
		unit + "(assert (and (> Y_0 3.5) (< Y_0 3.501) (> Y_1 Y_2)))":                 func(x, y float32) bool { return 3*x+4*y > 3.5 && 3*x+4*y < 3.501 && x-y > 2*y },
		unit + "(assert (>= (- Y_0 (* 3 X_0) (* 1.9 Y_2)) 0.21))":                     nil,
		unit + "(assert (>= (- Y_0 (* 3 X_0) (* 1.9 Y_2)) 0.19))":                     func(_, y float32) bool { return y >= 0.95 },
		unit + "(assert (or (<= X_0 0.1) (<= X_1 0.1))) (assert (>= Y_0 4.31))":       nil,
		unit + "(assert (or (<= X_1 0.1) (<= X_0 0.1))) (assert (>= Y_0 4.29))":       func(x, y float32) bool { return float64(x) <= 0.1 && 3*x+4*y >= 4.29 },
		unit + "(assert (> X_0 0.7))":                                                 func(x, _ float32) bool { return float64(x) > 0.7 },
		unit + "(assert (> X_0 1))":                                                   nil,
		"(assert (= X_0 0.5)) (assert (= X_1 1)) (assert (>= Y_0 5.4))":               func(x, y float32) bool { return x == 0.5 && y == 1 },
		"(assert (= X_0 0.1)) (assert (= X_1 1)) (assert (or (> Y_0 4.4) (< Y_2 1)))": nil,
	} {
		r := verifyWithin(t, time.Minute, m, property(t, 2, 3, assertions))
		if want := map[bool]Answer{true: AnswerUnsat, false: AnswerSat}[meets == nil]; r.Answer != want {
			t.Errorf("%s: got %s (%s), want %s", assertions, r.Answer, r.Reason, want)
		} else if c := r.Counterexample; c != nil {
			if x, y := float32(c.Inputs[0]), float32(c.Inputs[1]); float64(x) != c.Inputs[0] || float64(y) != c.Inputs[1] || !meets(x, y) || c.Outputs[2] != 2*c.Inputs[1] {
				t.Errorf("%s: %+v is no counterexample", assertions, c)
			}
		}
		text, _ := json.Marshal(r)
		if stored, err := result.Read(bytes.NewReader(text)); err != nil || stored.(*VerifyResult).AnswerFile() != r.AnswerFile() {
			t.Errorf("%s does not open again: %v", text, err)
		}
	}
}

func TestCounterexampleKeepsAFixedDecimal(t *testing.T) {
	r := verifyWithin(t, time.Minute, threeOutputs(t), property(t, 2, 3, "(assert (= X_0 0.1)) (assert (<= 0 X_1 1)) (assert (> Y_0 4))"))
	if !strings.HasPrefix(r.AnswerFile(), "sat\n((X_0 0.1)\n") {
		t.Errorf("the answer is %s", r.AnswerFile())
	}
}

// The real-valued model meets these, so they are not unsat. In single precision it need not.
func TestUnsafeOnlyWithinRoundingIsUnknown(t *testing.T) {
	for _, assertions := range []string{
		"(assert (<= 0 X_0 0.1)) (assert (= X_1 0)) (assert (>= Y_1 0.0999999999999))",
		"(assert (<= 0 X_0 1)) (assert (= X_1 0)) (assert (= Y_1 0.1))",
	} {
		if r := verifyWithin(t, 200*time.Millisecond, threeOutputs(t), property(t, 2, 3, assertions)); r.Answer != AnswerUnknown || r.Reason == "" {
			t.Errorf("%s: got %s", assertions, r.Answer)
		}
	}
}

func TestEquationsEndByThemselves(t *testing.T) {
	const unit = "(assert (<= 0 X_0 1)) (assert (<= 0 X_1 1))"
	for assertions, want := range map[string]Answer{
		"(assert (= X_0 X_1))":                         AnswerUnknown,
		"(assert (>= Y_0 1.1)) (assert (<= Y_0 1.1))":  AnswerUnknown,
		"(assert (or (= Y_1 Y_2) (> Y_0 8)))":          AnswerUnknown,
		"(assert (or (= X_0 X_1) (> Y_0 6.99)))":       AnswerSat,
		"(assert (= X_0 X_1)) (assert (>= Y_1 0.001))": AnswerUnsat,
		"(assert (or (= Y_0 7.001) (= Y_0 -0.01)))":    AnswerUnsat,
	} {
		if r := verifyWithin(t, time.Minute, threeOutputs(t), property(t, 2, 3, unit+assertions)); r.Answer != want || r.Partial {
			t.Errorf("%s: got %s (%s), want %s", assertions, r.Answer, r.Reason, want)
		}
	}
}

// Samples bracket the largest output from below, and on so small a box nearly from above.
func TestVerifyAgreesWithSamples(t *testing.T) {
	m, err := Load(testenv.Data(t, "zoo/trained/moons-tanh-16-16.onnx"), ModelOptions{Raw: true})
	if err != nil {
		t.Fatal(err)
	}
	net, rng := model.Graph(m), rand.New(rand.NewPCG(5, 6))
	pass := graph.NewPass(net)
	for range 4 {
		x, y, top := float64(rng.IntN(8)-4)/4, float64(rng.IntN(8)-4)/4, -1e9
		for n := range 65 * 65 {
			top = max(top, pass.Forward(net, []float64{x + float64(n%65)/128, y + float64(n/65)/128})[0])
		}
		for above, want := range map[float64]Answer{-0.01: AnswerSat, 0.5: AnswerUnsat} {
			text := fmt.Sprintf("(assert (<= %v X_0 %v)) (assert (<= %v X_1 %v)) (assert (>= Y_0 %v))", x, x+0.5, y, y+0.5, top+above)
			if r := verifyWithin(t, time.Minute, m, property(t, 2, 1, text)); r.Answer != want {
				t.Errorf("%s: got %s, want %s", text, r.Answer, want)
			}
		}
	}
}

func TestVerifyStopped(t *testing.T) {
	r := verifyWithin(t, 0, threeOutputs(t), property(t, 2, 3, "(assert (<= 0 X_0 1)) (assert (<= 0 X_1 1)) (assert (> Y_0 9))"))
	if r.Answer != AnswerUnknown || !r.Partial {
		t.Errorf("got %+v", r)
	}
}

func TestVerifyRefusesOtherModels(t *testing.T) {
	for want, m := range map[string]*Model{"`Raw`": testmodel.Plane(t, ModelOptions{}), "inputs is 1": threeOutputs(t)} {
		if _, err := Verify(t.Context(), m, property(t, 1, 1, "(assert false)"), VerifyOptions{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
