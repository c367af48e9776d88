package prob

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testnet"
)

// log10By returns that of the bound with this id, or +Inf.
func log10By(bounds []bound.Applied, id string) float64 {
	if i := slices.IndexFunc(bounds, func(b bound.Applied) bool { return b.ID == id }); i >= 0 {
		return log10Of(bounds[i])
	}
	return math.Inf(1)
}

// In one or two directions the truth is proved. Each σ is set by the distance to the
// boundary, so that the bounds are neither vacuous nor beyond the bracket's reach.
func TestLipschitzBoundsExceedTheProvedTruth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	acts := []activation.Func{activation.Tanh, activation.ReLU, activation.GELU, activation.Sigmoid}
	useful, near := 0, 0
	for trial := range 48 {
		net := testnet.Random(rng, acts[trial%4], 2, [][]int{{1, 3, 2}, {2, 2}, {1, 3, 3, 3}, {2, 4, 3}}[trial/4%4]...)
		prepared, centre := measure.NewModel(net, nil, true), testnet.Normal(rng, net.Inputs, 1)
		distance, _, _ := prepared.WeakDistance(t.Context(), centre, 0.05, 1e-3)
		if !(distance < 100) {
			continue
		}
		o := Sampling{Distribution: Distribution{Gauss: distance / (4 + 3*rng.Float64())}, Confidence: 0.999}
		p := measure.Problem{Levels: []float64{distance / 20}, Flip: true, Seed: uint64(trial), Effort: 0.003}
		p.Space = measure.Space{Shape: measure.Gauss, N: net.Inputs, Size: o.Distribution.Gauss}
		p.Subject, p.Space.K = prepared.At(centre)
		a := p.Solve(t.Context(), measure.Plan{Samples: 1000, Shards: 1, Threads: 1, Prove: true})
		for eps, truth := range map[float64]float64{0: a.Flip.Proved.Lo, p.Levels[0]: a.Levels[0].Proved.Lo} {
			for _, b := range o.lipschitzBounds(a.Margins, eps) {
				if log10Of(b) < math.Log10(truth) {
					t.Errorf("trial %d: %s is %s, below the proved %g", trial, b.ID, b.Value, truth)
				}
				if !b.Vacuous {
					useful++
				}
				if log10Of(b) < math.Log10(truth)+2 {
					near++
				}
			}
		}
	}
	if useful < 80 || near < 30 {
		t.Errorf("%d bounds are below 1, and %d within a hundred times the truth", useful, near)
	}
}

func mnistRows(t testing.TB, m *model.Model) [][]float64 {
	t.Helper()
	data, err := dataset.LoadData(testenv.Data(t, "zoo/data/mnist-test-200.npy"), m, dataset.DataOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return data.Rows
}

func TestLipschitzBoundsOnATrainedNetwork(t *testing.T) {
	m := zooModel(t, "mnist-sigmoid-64")
	r := mustTube(t, m, 0.1, Sampling{
		Distribution: Distribution{Gauss: 0.1, Center: mnistRows(t, m)[0]}, Samples: 20000, Skip: []Rung{RungEstimate},
	})
	for _, bounds := range [][]bound.Applied{r.Results[0].Bounds, *r.Flip.Bounds} {
		if log10By(bounds, "tube-concentration") > -6 || log10By(bounds, "tube-isoperimetric") > -10 {
			t.Errorf("the bounds are %+v", bounds)
		}
		if best := bounds[0]; best.Confidence != 0.999 || len(best.Assumes) > 0 || bounds[1].Confidence != 0 {
			t.Errorf("the best two are %+v", bounds[:2])
		}
	}
}

func zooModel(t testing.TB, name string) *model.Model {
	t.Helper()
	m, err := model.Load(testenv.Data(t, "zoo/trained/"+name+".onnx"), model.ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// BenchmarkLipschitzBounds gives the median of the better bound of X10 over the first
// 20 test images, and how many are below the upper end of a sampled interval with no
// hit. It takes σ = 0.05, ε = 0.1 and 20,000 samples.
func BenchmarkLipschitzBounds(b *testing.B) {
	const rows, floor = 20, 3.4e-4
	for _, name := range []string{"mnist-sigmoid-64", "mnist-tanh-128", "mnist-relu-128-64", "mnist-tanh-128-64"} {
		b.Run(name, func(b *testing.B) {
			m := zooModel(b, name)
			prepared := measure.NewModel(model.Graph(m), nil, true)
			o := Sampling{Distribution: Distribution{Gauss: 0.05}, Confidence: 0.999}
			for b.Loop() {
				var logs []float64
				for _, centre := range mnistRows(b, m)[:rows] {
					p := measure.Problem{Space: measure.Space{Shape: measure.Gauss, N: m.Inputs(), Size: 0.05}, Levels: []float64{0}, Flip: true, Effort: 1}
					p.Subject, p.Space.K = prepared.At(centre)
					a := p.Solve(b.Context(), measure.Plan{Samples: 20000, Shards: 1, Threads: 1})
					logs = append(logs, log10Of(ranked(Probability{}, o.lipschitzBounds(a.Margins, 0.1))[0]))
				}
				slices.Sort(logs)
				below, _ := slices.BinarySearch(logs, math.Log10(floor))
				b.ReportMetric(logs[rows/2], "log10-median")
				b.ReportMetric(float64(below), "below-floor")
			}
		})
	}
}
