package prob

import (
	"math"
	"slices"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/result"
)

func checkEstimate(t *testing.T, what string, e *result.Estimate, want float64) {
	t.Helper()
	if e == nil || math.Abs(e.Value-want) > 3*e.StdErr || e.StdErr > want/10 {
		t.Errorf("%s: %+v, want %g", what, e, want)
	}
}

func TestEstimatesCoverTwentyPieces(t *testing.T) {
	m, err := model.Load(testenv.Data(t, "faults/lin21.onnx"), model.ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	r := mustTube(t, m, 0.1, Sampling{Distribution: Distribution{Gauss: 1}, Samples: 256, Effort: request.EffortFast})
	checkEstimate(t, "tube", r.Results[0].Estimate, 6.187e-6)
	checkEstimate(t, "flip", r.Flip.Estimate, 5.733e-6)
	checkEstimate(t, "slope", &r.Crofton.Slope, 5.947e-5)
}

func TestAnEstimateLiesInItsProvedBracket(t *testing.T) {
	o := Sampling{Distribution: Distribution{Gauss: 1}, Samples: 256, Seed: 4, Effort: request.EffortFast}
	level := mustTube(t, mustFormula(t, "(x-3)^2+y^2+z^2-0.01", 0), 0.02, o).Results[0]
	if checkEstimate(t, "sphere", level.Estimate, 3.631e-6); t.Failed() {
		return
	}
	if value := result.Limit(level.Estimate.Value); value < level.Proved.Lower || value > level.Proved.Upper {
		t.Errorf("%g is outside %+v", value, *level.Proved)
	}
}

// Only half of all directions meet a plane.
func TestWeakTailOfHalfTheDirections(t *testing.T) {
	o := Sampling{Distribution: Distribution{Ball: 1}, Effort: request.EffortFast, Skip: []Rung{RungProved, RungSampled}}
	level := mustTail(t, mustFormula(t, "x1", 50), TailOptions{T: []float64{10}, Weak: 0.5, Sampling: o}).Results[0]
	if level.Estimate != nil || level.EstimateWithheld == "" {
		t.Errorf("%+v, but the probability is 0", level.Estimate)
	}
}

func TestFormulasThatAreZeroEverywhere(t *testing.T) {
	for _, c := range []struct {
		formula string
		freeze  []string
		exact   bool
	}{{"x-x", nil, true}, {"x*y", []string{"1"}, true}, {"sigmoid(x)+sigmoid(-x)-1", nil, false}} {
		o := Sampling{Distribution: Distribution{Ball: 1}, Metric: dataset.Metric{Freeze: c.freeze}, Samples: 256, Effort: request.EffortFast}
		r := mustTube(t, mustFormula(t, c.formula, 0), 0.001, o)
		level := r.Results[0]
		checkAnswers(t, level.Probability, level.Bounds, 1)
		if c.exact && level.Proved.Lower != 1 || level.Estimate != nil || r.Crofton != nil {
			t.Errorf("%s: proved %+v, estimate %+v, size %+v", c.formula, *level.Proved, level.Estimate, r.Crofton)
		}
	}
}

func TestBoundsThatAssumeSomethingComeLast(t *testing.T) {
	assuming := func(id string, log10 float64, assumes ...string) bound.Applied {
		return bound.Applied{ID: id, Log10: &log10, Assumes: assumes}
	}
	var ids []string
	for _, b := range ranked(Probability{Proved: &result.Span{Lower: 1e-3, Upper: 1e-2}}, []bound.Applied{
		assuming("refuted", -4, "inside"), assuming("least", -2, "inside"), assuming("vacuous", 3), assuming("sure", -1),
	}) {
		ids = append(ids, b.ID)
	}
	if want := []string{"sure", "vacuous", "least"}; !slices.Equal(ids, want) {
		t.Errorf("%v, want %v", ids, want)
	}
}
