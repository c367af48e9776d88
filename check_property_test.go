package tubular

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/testmodel"
)

func TestAnswersAreProvedAgainAndFalseOnesFail(t *testing.T) {
	// The first output reaches 7 in one box, and 10 in the other.
	const boxes = "(assert (or (and (<= 0 X_0 1) (<= 0 X_1 1)) (and (<= 1.5 X_0 2) (<= 0 X_1 1))))"
	const holds, fails = "(assert (>= Y_0 10.5))", "(assert (>= Y_0 9.5))"
	m, path := threeOutputs(t), filepath.Join(t.TempDir(), "proofs")
	for _, c := range []struct {
		condition, want string
		forge           func(*VerifyResult)
	}{
		{holds, "", func(*VerifyResult) {}},
		{fails, "", func(*VerifyResult) {}},
		{fails, "leaves a part open", func(r *VerifyResult) { r.Answer, r.Counterexample, r.Property.Proved = AnswerUnsat, nil, 2 }},
		{fails, `"boxes"`, func(r *VerifyResult) {
			r.Answer, r.Counterexample, r.Property.Boxes = AnswerUnsat, nil, r.Property.Proved
		}},
		{fails, "damaged", func(r *VerifyResult) { r.Answer = AnswerUnsat }},
		{fails, "not proved to meet", func(r *VerifyResult) { r.Counterexample.Inputs[1] = 0.5 }},
		{fails, "does not lie in", func(r *VerifyResult) { r.Counterexample.Inputs[1], r.Counterexample.Box[1].Hi = 3, 3 }},
		{fails, "not a value of the model's type float32", func(r *VerifyResult) {
			x, y := 1.99, 0.99
			r.Counterexample.Inputs, r.Counterexample.Outputs = []float64{x, y}, []float64{3*x + 4*y, x - y, 2 * y}
		}},
		{fails + "(assert (= X_1 0.99))", "", func(*VerifyResult) {}},
		{fails, "not the model's", func(r *VerifyResult) { r.Counterexample.Outputs[2] += 1e-9 }},
	} {
		p := property(t, 2, 3, boxes+c.condition)
		stored := testmodel.Timeless(t, must(Verify(t.Context(), m, p, VerifyOptions{Certificate: path})))
		r := must(ReadResult(strings.NewReader(stored))).(*VerifyResult)
		c.forge(r)
		verdict := must(CheckProperty(t.Context(), r, m, p, CheckOptions{Certificates: []string{path}}))
		if verdict.Valid != (c.want == "") || !verdict.Valid && !strings.Contains(verdict.Failed[0].Reason, c.want) {
			t.Errorf("want %q, got %+v", c.want, verdict.Failed)
		}
	}
}
