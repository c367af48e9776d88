package relax

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func cloned(n *graph.Graph, z Ranges) Ranges {
	clone := NewRanges(n)
	clone.Set(z)
	return clone
}

// Outer ranges change a tuned bound only by rounding, and what ran before not at all.
func TestBaselinesChangeOnlyTheRounding(t *testing.T) {
	rng := rand.New(rand.NewPCG(16, 16))
	for _, act := range []activation.Func{activation.ReLU, activation.Tanh, activation.Clip(0, 1)} {
		for range 30 {
			n, region := testnet.Random(rng, act, 1, 3, 9, 8, 2), question.Region{Norm: question.LInf, Radius: 0.5}
			r := started(n, region)
			outer, z := cloned(n, r.z), cloned(n, r.z)
			var m []Multiplier
			for l := range z {
				for k, old := range z[l] {
					if rng.IntN(3) == 0 {
						z[l][k].Lo = old.Mid()
					}
					if rng.IntN(3) == 0 {
						m = append(m, Multiplier{int32(l), int32(k), [2]float64{rng.Float64(), -rng.Float64()}, rng.NormFloat64()})
					}
				}
			}
			o := Objective{Layer: len(z), Margins: firstLoses, Weights: []float64{1}}
			alone, first := r.Tuned(n, region, nil, z, o, m), r.Tuned(n, region, outer, z, o, m)
			r.Narrow(chords)
			r.Tuned(n, region, outer, outer, o, nil)
			if again := r.Tuned(n, region, outer, z, o, m); again != first || !(math.Abs(first.At(0.5)-alone.At(0.5)) < 1e-9) {
				t.Fatalf("%s: %v at first, %v again, and %v without outer ranges", act.Name(), first, again, alone)
			}
		}
	}
}

func TestOuterRangesMayLeaveADomain(t *testing.T) {
	n := testnet.Margin(activation.Sqrt, [][]float64{{1}}, []float64{1}, []float64{1}, 0)
	o := Objective{Layer: 1, Margins: firstLoses, Weights: []float64{1}}
	outer, z := Ranges{{interval.I{Lo: -1, Hi: 3}}}, Ranges{{interval.I{Lo: 1, Hi: 3}}}
	r, region := newRelaxer(n), question.Region{Radius: 2}
	if inside, outside := r.Tuned(n, region, outer, z, o, nil), r.Tuned(n, region, outer, outer, o, nil); inside.At(2) < 0.99 || finite(outside.At(2)) {
		t.Errorf("the bounds are %v inside the domain and %v beyond it", inside, outside)
	}
}
