package prob

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/result"
)

func mustFormula(t *testing.T, text string, dim int) *model.Formula {
	t.Helper()
	f, err := model.ParseFormula(text, dim)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func mustTube(t *testing.T, s model.Subject, eps float64, o Sampling) *TubeResult {
	t.Helper()
	r, err := Tube(t.Context(), s, TubeOptions{[]float64{eps}, o})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustTail(t *testing.T, s model.Subject, o TailOptions) *TailResult {
	t.Helper()
	r, err := Tail(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// checkAnswers holds every answer against the true value, and returns the least width.
func checkAnswers(t *testing.T, p Probability, bounds []bound.Applied, want float64) (width float64) {
	t.Helper()
	width = 1
	if s := p.Sampled; s != nil {
		if width = s.Upper - s.Lower; want < s.Lower || want > s.Upper {
			t.Errorf("sampled %+v misses %g", *s, want)
		}
	}
	if s := p.Proved; s != nil {
		if width = min(width, float64(s.Upper-s.Lower)); result.Limit(want) < s.Lower || result.Limit(want) > s.Upper {
			t.Errorf("proved %+v misses %g", *s, want)
		}
	}
	for _, b := range bounds {
		if log10Of(b) < math.Log10(want)-1e-14 {
			t.Errorf("the bound %s, %s, is below %g", b.ID, b.Value.Number, want)
		}
	}
	return width
}

func TestExactProbabilities(t *testing.T) {
	text, err := os.ReadFile(testenv.Data(t, "reference.json"))
	if err != nil {
		t.Fatal(err)
	}
	var reference struct {
		Geometry []struct {
			ID     string
			Inputs struct {
				N                             int
				R, Offset, Eps, Rho, Sigma, T float64
				Sides                         []float64
			}
			Value json.Number
		}
	}
	if err := json.Unmarshal(text, &reference); err != nil {
		t.Fatal(err)
	}
	each := func(pattern, sep string, n int) string {
		terms := make([]string, n)
		for i := range terms {
			terms[i] = fmt.Sprintf(pattern, i+1)
		}
		return strings.Join(terms, sep)
	}
	checked := 0
	for _, c := range reference.Geometry {
		in := c.Inputs
		o := Sampling{Distribution: Distribution{Ball: in.Rho, Gauss: in.Sigma}, Effort: request.EffortFast, Skip: []Rung{RungEstimate}}
		// Among so many cases, one would miss at the default confidence in 3 runs of 100.
		o.Samples, o.Confidence = 4000, 0.99999
		if in.N > 2 || len(in.Sides) > 2 {
			o.Samples = 45000 // the interval may be the narrower answer
		}
		var formula string
		switch {
		case strings.HasPrefix(c.ID, "exact-sphere-"):
			formula = fmt.Sprintf("%s-%g^2", each("x%d^2", "+", in.N), in.R)
		case strings.HasPrefix(c.ID, "exact-plane-"):
			formula = fmt.Sprintf("x1-%g", in.Offset)
		case strings.HasPrefix(c.ID, "exact-cross-"):
			formula = each("x%d", "*", len(in.Sides))
			for _, side := range in.Sides {
				o.Distribution.Box = append(o.Distribution.Box, result.Range{Lo: -side / 2, Hi: side / 2})
			}
		default:
			continue
		}
		checked++
		t.Run(fmt.Sprint(c.ID, in), func(t *testing.T) {
			want, _ := c.Value.Float64()
			check := func(p Probability, bounds []bound.Applied) {
				if width := checkAnswers(t, p, bounds, want); width > 0.02 || len(bounds) == 0 {
					t.Errorf("the width is %g, with %d bounds", width, len(bounds))
				}
			}
			if in.T == 0 {
				level := mustTube(t, mustFormula(t, formula, in.N), in.Eps, o).Results[0]
				check(level.Probability, level.Bounds)
				return
			}
			for _, o.Distribution = range []Distribution{{Ball: 2}, {Gauss: 0.5}} {
				level := mustTail(t, mustFormula(t, formula, in.N), TailOptions{T: []float64{in.T}, Sampling: o}).Results[0]
				check(level.Probability, level.Bounds)
			}
		})
	}
	if checked < 30 {
		t.Errorf("only %d cases were found", checked)
	}
}

func TestCentreScaleAndFreezeOnAFormula(t *testing.T) {
	// In steps from (1, 2, 7), with y frozen, this is the unit circle about (0, 0).
	f := mustFormula(t, "((x-1)/2)^2 + (y-2) + (10*(z-7))^2 - 1", 0)
	o := Sampling{Metric: dataset.Metric{Scale: []float64{2, 1, 0.1}, Freeze: []string{"1"}}, Samples: 5000}
	o.Distribution = Distribution{Center: []float64{1, 2, 7}, Box: result.Box{{Lo: 0, Hi: 2}, {Lo: -9, Hi: 9}, {Lo: -2, Hi: 2}}}
	r := mustTube(t, f, 0.1, o)
	if width := checkAnswers(t, r.Results[0].Probability, r.Results[0].Bounds, 0.2*math.Pi/8); width > 1e-3 {
		t.Errorf("the width is %g", width)
	}
	if area := r.Crofton.Area; math.Abs(area.Value-math.Pi) > 4*area.StdErr {
		t.Errorf("half a circle has the length %+v", *area)
	}
	if p := r.Picture; p.Axes != [2]int{0, 2} || p.Box[0] != (result.Range{Lo: 1, Hi: 5}) || math.Abs(p.Box[1].Lo-6.8) > 1e-12 {
		t.Errorf("the picture shows %v in %v", p.Axes, p.Box)
	}
}

func TestAbsoluteTail(t *testing.T) {
	// |x| / |x − 2| > 5 from 5/3 to 5/2, and x is uniform from 1 to 3.
	for _, d := range []Distribution{{Ball: 0.5}, {Box: result.Box{{Lo: -0.5, Hi: 0.5}}}} {
		d.Center = []float64{2}
		o := TailOptions{T: []float64{5}, Absolute: true, Sampling: Sampling{Distribution: d, Metric: dataset.Metric{Scale: []float64{2}}, Samples: 5000}}
		level := mustTail(t, mustFormula(t, "x-2", 0), o).Results[0]
		if width := checkAnswers(t, level.Probability, level.Bounds, 5.0/12); width > 1e-3 || len(level.Bounds) == 0 {
			t.Errorf("the width is %g, with %d bounds", width, len(level.Bounds))
		}
	}
}

func TestProbabilityShardsMerge(t *testing.T) {
	m, data := testmodel.Zoo(t, "moons-tanh-16-16", "moons")
	o := Sampling{Distribution: Distribution{Gauss: 0.3, Center: data.Rows[0]}, Samples: 1100, Seed: 7, Effort: request.EffortFast}
	for _, run := range []func(Sampling) result.Result{
		func(o Sampling) result.Result { return mustTube(t, m, 0.003, o) },
		func(o Sampling) result.Result { return mustTail(t, m, TailOptions{T: []float64{3}, Sampling: o}) },
	} {
		const count = 7 // more than there are blocks
		var shards []result.Result
		for i := range count {
			o.Shard, o.Threads = result.Shard{Index: i, Count: count}, 1+i%2
			stored, err := result.Read(strings.NewReader(testmodel.Timeless(t, run(o))))
			if err != nil {
				t.Fatal(err)
			}
			shards = append(shards, stored)
		}
		o.Shard, o.Threads = result.Shard{}, 2
		merged, err := result.Merge(shards...)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := testmodel.Timeless(t, merged), testmodel.Timeless(t, run(o)); got != want {
			t.Errorf("merged:\n%s\none run:\n%s", got, want)
		}
		shards[2].(sharded).probabilities()[0].Sampled.Samples--
		if _, err := result.Merge(shards...); err == nil || !strings.Contains(err.Error(), "shard 2/7 is damaged") {
			t.Errorf("a shard that lacks a sample gives %v", err)
		}
	}
}
