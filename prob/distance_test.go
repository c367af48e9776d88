package prob_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/testmodel"
	"github.com/tubular/tubular/prob"
)

// The tube's share must agree with that of rows whose distances are solved one by one.
func TestTubeAgreesWithDistances(t *testing.T) {
	m, data := testmodel.Zoo(t, "wine-logistic-16", "wine")
	const eps, count = 0.3, 600
	metric := tubular.Metric{ScaleBy: "std", ScaleFrom: data, Freeze: []string{"0", "3"}}
	o := prob.Sampling{Distribution: prob.Distribution{Gauss: 1.5, Center: data.Rows[30]}, Metric: metric, Samples: 3000, Skip: []prob.Rung{prob.RungEstimate}}
	r, err := prob.Tube(t.Context(), m, prob.TubeOptions{Eps: []float64{eps}, Sampling: o})
	if err != nil {
		t.Fatal(err)
	}
	rng, noisy := rand.New(rand.NewPCG(1, 1)), &tubular.Data{}
	for range count {
		x := slices.Clone(data.Rows[30])
		for j := range x {
			x[j] += 1.5 * r.Options.Scale[j] * rng.NormFloat64()
		}
		noisy.Rows = append(noisy.Rows, x)
	}
	solved, err := tubular.Distance(t.Context(), m, noisy, tubular.DistanceOptions{Metric: metric, Effort: tubular.EffortFast})
	if err != nil {
		t.Fatal(err)
	}
	var near, flipped float64
	for _, row := range solved.Rows {
		if row.Upper <= eps {
			near++
		}
		if row.Class != r.Flip.Class {
			flipped++
		}
	}
	for hits, s := range map[*float64]*prob.Sampled{&near: r.Results[0].Sampled, &flipped: r.Flip.Sampled} {
		share := float64(s.Inside) / float64(s.Samples)
		if math.Abs(*hits/count-share) > 4*math.Sqrt(share/count) || share < 0.05 || s.Undecided > 3 {
			t.Errorf("%g of %d rows, but sampled %+v", *hits, count, *s)
		}
	}
}
