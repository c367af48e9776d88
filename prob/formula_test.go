package prob

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/result"
)

func mustFormulas(t *testing.T, texts ...string) *model.Formula {
	t.Helper()
	f, err := model.ParseFormulas(texts, model.FormulaOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func quickly(d Distribution) Sampling {
	return Sampling{Distribution: d, Samples: 3000, Effort: request.EffortFast, Skip: []Rung{RungEstimate}}
}

func TestTubeOfACircleInSpace(t *testing.T) {
	o := quickly(Distribution{Ball: 2})
	o.Skip = append(o.Skip, RungProved)
	circle := mustFormulas(t, "x^2+y^2-1", "z")
	level := mustTube(t, circle, 0.3, o).Results[0]
	if checkAnswers(t, level.Probability, level.Bounds, 9*0.005890); log10By(level.Bounds, "tube-degrees") > 2 || level.Sampled.Undecided > 3 {
		t.Errorf("%+v, with the bounds %+v", *level.Sampled, level.Bounds)
	}
	if _, err := Tail(t.Context(), circle, TailOptions{T: []float64{2}, Weak: 0.1, Sampling: o}); err == nil {
		t.Error("a curve in space has a weak condition number")
	}
}

func TestTubesOnDomains(t *testing.T) {
	// Each set is a plane or a sphere, written with functions that are not entire.
	for _, c := range []struct {
		formula string
		d       Distribution
		want    float64
	}{
		{"log(x)", Distribution{Box: result.Box{{Lo: 0.11, Hi: 2.11}}}, 0.1},
		{"1/x - 1", Distribution{Center: []float64{1}, Ball: 0.5}, 0.2},
		{"sin(x) + 0*y", Distribution{Box: result.Box{{Lo: -5, Hi: 5}}}, 0.06},
		// The corners of the square about the ball are outside the domain.
		{"sqrt(1.25 - x^2 - y^2) - 1", Distribution{Ball: 1}, 0.2},
		{"log(2 - x1^2 - x2^2 - x3^2 - x4^2) - log(1.75)", Distribution{Ball: 0.7}, (math.Pow(0.6, 4) - math.Pow(0.4, 4)) / math.Pow(0.7, 4)},
	} {
		level := mustTube(t, mustFormulas(t, c.formula), 0.1, quickly(c.d)).Results[0]
		if width := checkAnswers(t, level.Probability, level.Bounds, c.want); width > 0.1 || len(level.Bounds) == 0 {
			t.Errorf("%s: the width is %g, with %d bounds", c.formula, width, len(level.Bounds))
		}
	}
}

func TestADomainMustHoldTheWholeTube(t *testing.T) {
	f := mustFormulas(t, "log(x) + y")
	about := func(x float64) Sampling { return quickly(Distribution{Center: []float64{x, 0}, Ball: 1}) }
	scaled, frozen := about(2), quickly(Distribution{Center: []float64{1, 0}, Gauss: 1})
	scaled.Metric, frozen.Metric = dataset.Metric{Scale: []float64{2, 1}}, dataset.Metric{Freeze: []string{"x"}}
	for i, o := range []Sampling{about(1.05), scaled, quickly(Distribution{Center: []float64{99, 0}, Gauss: 1})} {
		_, err := Tube(t.Context(), f, TubeOptions{[]float64{0.01, 0.1}, o})
		if _, ok := errors.AsType[*message.OptionError](err); !ok || !strings.Contains(err.Error(), "log") {
			t.Errorf("case %d: %v", i, err)
		}
	}
	if _, err := Tail(t.Context(), f, TailOptions{T: []float64{100, 2}, Sampling: about(1.2)}); err == nil {
		t.Error("a tail that looks 0.5 beyond the ball is admitted")
	}
	level := mustTube(t, f, 0.1, frozen).Results[0]
	checkAnswers(t, level.Probability, level.Bounds, math.Erf(0.1/math.Sqrt2))
}

func TestASumOfSigmoidsHasTheBoundOfOneLayer(t *testing.T) {
	o := quickly(Distribution{Ball: 9})
	o.Skip = append(o.Skip, RungProved, RungSampled)
	best := mustTube(t, mustFormulas(t, "1.4+sigmoid(x-3)-sigmoid(x+3)+sigmoid(y-3)-sigmoid(y+3)"), 0.001, o).Results[0].Bounds[0]
	if best.ID != "tube-lattice" || math.Abs(*best.Log10-math.Log10(0.0017785)) > 1e-3 {
		t.Errorf("the best bound is %+v", best)
	}
}
