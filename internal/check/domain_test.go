package check

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func TestTiltOnlyRaisesRivalsInsideTheBox(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 13))
	for range 50 {
		net := testnet.Random(rng, activation.Tanh, 1, 3, 4, 3)
		region := question.Region{Lo: []float64{-rng.Float64(), 0, -rng.Float64()}, Hi: []float64{rng.Float64(), rng.Float64(), 0}}
		goal := question.Goal{{{Plus: 0, Minus: 2}}}
		raised := tilted(question.Question{Net: net, Region: region, Goal: goal}, testnet.Normal(rng, 3, 100))
		// At one corner the added sum is 0, and only the rounding of its bias is left.
		for corner := range 8 {
			v := make([]float64, 3)
			for j := range v {
				v[j] = [][]float64{region.Lo, region.Hi}[corner>>j&1][j]
			}
			before, after := testnet.PreciseScores(net, v), testnet.PreciseScores(raised, v)
			if after[0].Cmp(before[0]) != 0 || after[1].Cmp(before[1]) != 0 || after[2].Cmp(before[2]) < 0 {
				t.Fatalf("at %v the scores %v became %v", v, before, after)
			}
		}
	}
}

func TestTiltRefusesWhatItCannotBound(t *testing.T) {
	net := testnet.Random(rand.New(rand.NewPCG(14, 14)), activation.Tanh, 1, 1, 2, 2)
	region := question.Region{Lo: []float64{math.Inf(-1)}, Hi: []float64{1}}
	tilt := func(net *graph.Graph, xi float64) *graph.Graph {
		return tilted(question.Question{Net: net, Region: region, Goal: testnet.FirstLoses()}, []float64{xi})
	}
	once := tilt(net, -1)
	if once == nil || tilt(once, -1) != nil || tilt(net, 1) != nil || tilt(net, math.NaN()) != nil {
		t.Error("only a finite multiplier with a finite edge may tilt a network, and only once")
	}
}
