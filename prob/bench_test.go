//go:build unix

package prob_test

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tubular/tubular"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/prob"
)

// timedTube runs on one thread, and returns the processor time in seconds.
func timedTube(b *testing.B, s tubular.Subject, eps float64, o prob.Sampling) (*prob.TubeLevel, float64) {
	b.Helper()
	clock := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	o.Threads = 1
	start := clock()
	r, err := prob.Tube(b.Context(), s, prob.TubeOptions{Eps: []float64{eps}, Sampling: o})
	if err != nil {
		b.Fatal(err)
	}
	return &r.Results[0], clock() - start
}

func zooModel(b *testing.B, name string) *tubular.Model {
	b.Helper()
	m, err := tubular.Load(testenv.Data(b, "zoo/trained/"+name+".onnx"), tubular.ModelOptions{})
	if err != nil {
		b.Fatal(err)
	}
	return m
}

// BenchmarkProvedTube times whole runs with the default options, at an ε of 0.05
// of the region's radius in two variables and 0.1 of it in three.
func BenchmarkProvedTube(b *testing.B) {
	run := func(name string, s tubular.Subject, radius float64, o prob.Sampling) {
		eps := radius * map[int]float64{2: 0.05, 3: 0.1}[s.Inputs()-len(o.Freeze)]
		for shape, d := range []prob.Distribution{{Ball: radius}, {Box: tubular.Box{{Lo: -radius, Hi: radius}}}, {Gauss: radius / 2}} {
			b.Run(name+"/"+[]string{"ball", "box", "gauss"}[shape], func(b *testing.B) {
				d.Center = o.Distribution.Center
				o.Distribution = d
				for b.Loop() {
					level, seconds := timedTube(b, s, eps, o)
					b.ReportMetric(seconds, "cpu-s")
					b.ReportMetric(float64(100*(1-level.Proved.Lower/level.Proved.Upper)), "%wide")
					b.ReportMetric(float64(level.Sampled.Undecided), "undecided")
				}
			})
		}
	}
	for _, c := range [][2]string{
		{"circle", "x^2+y^2-1"}, {"cross", "x*y"}, {"point", "x^2+y^2"}, {"lemniscate", "(x^2+y^2)^2-2*(x^2-y^2)"}, {"cusp", "y^2-x^3"},
		{"sphere", "x^2+y^2+z^2-1"}, {"planes", "x*y*z"}, {"cone", "x^2+y^2-z^2"}, {"torus", "(x^2+y^2+z^2+0.84)^2-4*(x^2+y^2)"},
	} {
		f, err := tubular.ParseFormula(c[1], 0)
		if err != nil {
			b.Fatal(err)
		}
		run(c[0], f, 2, prob.Sampling{})
	}
	for _, name := range []string{"ring-sigmoid-8", "moons-tanh-16-16", "spiral-tanh-32-32"} {
		run(name, zooModel(b, name), 2, prob.Sampling{})
	}
	run("iris-tanh-8", zooModel(b, "iris-tanh-8"), 2, prob.Sampling{
		Distribution: prob.Distribution{Center: []float64{5.8, 3, 3.8, 1.2}}, Metric: tubular.Metric{Freeze: []string{"0"}},
	})
}

// BenchmarkSampledTube gives the medians over the first 20 test images, and over
// their witnesses, with σ = 0.1 and ε = 0.05.
func BenchmarkSampledTube(b *testing.B) {
	const rows, samples = 20, 4096
	for _, name := range []string{"mnist-tanh-128", "mnist-tanh-128-64", "mnist-relu-128-64"} {
		for _, witness := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/witness=%v", name, witness), func(b *testing.B) {
				m := zooModel(b, name)
				data, err := tubular.LoadData(testenv.Data(b, "zoo/data/mnist-test-200.npy"), m, tubular.DataOptions{})
				if err != nil {
					b.Fatal(err)
				}
				centres := data.Rows[:rows]
				if witness {
					r, err := tubular.Distance(b.Context(), m, &tubular.Data{Rows: centres}, tubular.DistanceOptions{Effort: tubular.EffortFast, Witnesses: true})
					if err != nil {
						b.Fatal(err)
					}
					for i, row := range r.Rows {
						centres[i] = row.Witness.Point
					}
				}
				for b.Loop() {
					var rates, undecided []float64
					for _, centre := range centres {
						level, seconds := timedTube(b, m, 0.05, prob.Sampling{
							Distribution: prob.Distribution{Gauss: 0.1, Center: centre}, Samples: samples, Skip: []prob.Rung{prob.RungEstimate},
						})
						rates, undecided = append(rates, samples/seconds), append(undecided, 100*float64(level.Sampled.Undecided)/samples)
					}
					b.ReportMetric(slices.Sorted(slices.Values(rates))[rows/2], "samples/cpu-s")
					b.ReportMetric(slices.Sorted(slices.Values(undecided))[rows/2], "%undecided")
				}
			})
		}
	}
}
