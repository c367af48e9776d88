package onnx_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/testnet"
)

var (
	cases     = flag.Int("cases", 60, "how many heads TestSoundness draws")
	seed      = flag.Uint64("seed", 1, "the seed of TestSoundness")
	firstCase = flag.Int("first", 0, "the number of the first head, to repeat a failure")
)

// TestSoundness holds each class and each proved radius of random heads, under
// random options, against the whole function written out in Go.
func TestSoundness(t *testing.T) {
	var rows, proved int
	for i := *firstCase; i < *firstCase+*cases; i++ {
		rng := rand.New(rand.NewPCG(*seed, uint64(i)))
		h := drawOptions(rng, onnx.RandomHead(rng))
		t.Run(fmt.Sprint(i, " ", h.Name), func(t *testing.T) {
			for _, row := range h.solve(t, rng) {
				if rows++; row.Lower > 0 && row.Lower >= 0.9*min(float64(row.Upper), 1) {
					proved++
				}
			}
		})
	}
	if t.Logf("%d of %d rows have a narrow bracket", proved, rows); *cases > 10 && 10*proved < 7*rows {
		t.Error("that is too few for their radii to be a test")
	}
}

// ruledHead is a head with options.
type ruledHead struct {
	onnx.HeadCase
	options tubular.ModelOptions
	output  int // the element that is cut, or −1
	refused bool
}

func drawOptions(rng *rand.Rand, c onnx.HeadCase) ruledHead {
	h, n := ruledHead{HeadCase: c, output: -1}, len(c.Output([]float64{0, 0}))
	if n == 1 {
		h.output = 0
	} else if rng.IntN(3) == 0 {
		h.output = rng.IntN(n)
		h.options.Output = strconv.Itoa(h.output)
	}
	if rng.IntN(2) == 0 && (h.output >= 0 || n == 2) {
		h.options.Threshold = []float64{0.1, 0.3, 0.5, 0.62, 0.9}[rng.IntN(5)]
	}
	cut := h.output >= 0 || h.options.Threshold != 0
	h.options.SmallestWins = !cut && rng.IntN(5) == 0
	h.refused = cut && (c.Meaning == "" || h.output < 0 && !c.Complementary)
	return h
}

// leads returns how far each class is ahead of the best other at x.
func (h ruledHead) leads(x []float64) []float64 {
	y, p := h.Output(x), cmp.Or(h.options.Threshold, 0.5)
	cut := map[onnx.Meaning]float64{onnx.Probability: p, onnx.LogProbability: math.Log(p), onnx.Logit: math.Log(p / (1 - p))}[h.Meaning]
	switch {
	case h.output >= 0:
		y = []float64{cut, y[h.output]}
	case h.options.Threshold != 0 && h.Meaning == onnx.Logit:
		y = []float64{y[0] + cut, y[1]}
	case h.options.Threshold != 0:
		y = []float64{cut, y[1]}
	}
	leads := make([]float64, len(y))
	for c := range y {
		others := slices.Delete(slices.Clone(y), c, c+1)
		if leads[c] = y[c] - slices.Max(others); h.options.SmallestWins {
			leads[c] = slices.Min(others) - y[c]
		}
	}
	return leads
}

func (h ruledHead) solve(t *testing.T, rng *rand.Rand) []tubular.Row {
	m, err := tubular.ParseModel(h.Name, h.File, h.options)
	if _, option := errors.AsType[*tubular.OptionError](err); h.refused && option {
		return nil
	} else if h.refused || err != nil {
		t.Fatalf("with %+v: the error is %v, and a refusal is wanted: %v", h.options, err, h.refused)
	}
	points := [][]float64{testnet.Normal(rng, 2, 1), testnet.Normal(rng, 2, 2)}
	result, err := tubular.Distance(t.Context(), m, &tubular.Data{Rows: points}, tubular.DistanceOptions{Witnesses: true})
	if err != nil {
		t.Fatal(err)
	}
	predicted, err := tubular.Predict(t.Context(), m, &tubular.Data{Rows: points}, tubular.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for i, row := range result.Rows {
		if class := predicted.Rows[i].Class; class != row.Class && row.Status != tubular.StatusTie {
			t.Errorf("at %v, the class %d is predicted and %d proved", points[i], class, row.Class)
		}
		if fault := h.fault(points[i], row); fault != "" {
			t.Errorf("with %+v, %s: at %v, class %d within [%v, %v]: %s", h.options, result.Subject.Reading, points[i], row.Class, row.Lower, row.Upper, fault)
		}
	}
	return result.Rows
}

// fault says what is wrong with a row's result, if anything.
func (h ruledHead) fault(x []float64, row tubular.Row) string {
	const noise, farthest, directions = 1e-12, 10, 90
	lead := h.leads(x)[row.Class]
	switch {
	case row.Status == tubular.StatusTie && math.Abs(lead) > 1e-9:
		return fmt.Sprint("a tie, though the lead is ", lead)
	case row.Status == tubular.StatusTie:
		return ""
	case row.Witness != nil && h.leads(row.Witness.Point)[row.Witness.Class] < -noise:
		return "the witness is not of its class"
	}
	for _, share := range []float64{0, 0.3, 0.7, 1 - 1e-6} {
		for k := range directions {
			sin, cos := math.Sincos(2 * math.Pi * float64(k) / directions)
			r := share * min(row.Lower, farthest)
			// A lead of exactly 0 is a tie that a clamp makes, and so lies on the boundary.
			if at := []float64{x[0] + r*cos, x[1] + r*sin}; h.leads(at)[row.Class] < -noise || r < 2 && lead > 1e-3 && h.leads(at)[row.Class] == 0 {
				return fmt.Sprint("the class does not win at ", at)
			}
		}
	}
	return ""
}
