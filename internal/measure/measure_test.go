package measure

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

func gauss(n int, sigma float64) Space { return Space{Shape: Gauss, N: n, Size: sigma} }
func ball(n int, radius float64) Space { return Space{Shape: Ball, N: n, Size: radius} }

func cube(n int, half float64) Space {
	return Space{Shape: Box, N: n, Lo: slices.Repeat([]float64{-half}, n), Hi: slices.Repeat([]float64{half}, n)}
}

func formulaProblem(t testing.TB, text string, space Space, levels ...float64) *Problem {
	t.Helper()
	var formulas []*expr.Expr
	for part := range strings.SplitSeq(text, "; ") {
		e, err := expr.Parse(part)
		if err != nil {
			t.Fatal(err)
		}
		formulas = append(formulas, e)
	}
	s, seen := NewFormulas(formulas, make([]float64, space.N), nil, true)
	space.K = len(seen)
	return &Problem{Subject: s, Space: space, Levels: levels, Effort: 1}
}

func networkProblem(net *graph.Graph, centre []float64, space Space, levels ...float64) *Problem {
	p := &Problem{Space: space, Levels: levels, Effort: 1, Flip: true}
	p.Subject, p.Space.K = NewModel(net, nil, space.Shape != Box).At(centre)
	return p
}

// sumOf joins a pattern, such as "x%d^2", over n variables.
func sumOf(pattern string, n int) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprintf(pattern, i+1)
	}
	return strings.Join(terms, "+")
}

func sampling(samples int64) Plan { return Plan{Samples: samples, Shards: 1, Threads: 1} }

// slab is the chance that one coordinate lies from lo to hi, both at least 0.
func slab(s Space, lo, hi float64) float64 {
	above := func(x float64) float64 {
		if s.Shape == Gauss {
			return normalBelow(-x / s.Size)
		}
		return mathext.RegIncBeta(float64(s.N+1)/2, 0.5, max(0, 1-x*x/(s.Size*s.Size))) / 2
	}
	return above(lo) - above(hi)
}

// shell is the chance that the length lies from lo to hi.
func shell(s Space, lo, hi float64) float64 {
	lo, hi, n := max(lo, 0)/s.Size, hi/s.Size, float64(s.N)
	switch {
	case s.Shape == Ball:
		return math.Pow(min(hi, 1), n) - math.Pow(min(lo, 1), n)
	case lo*lo > n:
		return mathext.GammaIncRegComp(n/2, lo*lo/2) - mathext.GammaIncRegComp(n/2, hi*hi/2)
	}
	return mathext.GammaIncReg(n/2, hi*hi/2) - mathext.GammaIncReg(n/2, lo*lo/2)
}

// holds checks a finding against the true probability.
func holds(t *testing.T, f Finding, want float64) {
	t.Helper()
	if lo, hi := f.Tally.Interval(1e-5); f.Tally.Samples > 0 && (want < lo || want > hi) {
		t.Errorf("sampled [%g, %g] from %+v misses %g", lo, hi, f.Tally, want)
	}
	if f.Proved != nil && !f.Proved.Contains(want) {
		t.Errorf("proved %v misses %g", *f.Proved, want)
	}
}

func TestIntervalHasExactTails(t *testing.T) {
	for _, tally := range []Tally{{10, 3, 0}, {1000, 1, 2}, {100000, 51234, 77}} {
		lo, hi := tally.Interval(0.05)
		n := float64(tally.Samples)
		atLeast := 1 - distuv.Binomial{N: n, P: lo}.CDF(float64(tally.Inside-1))
		atMost := distuv.Binomial{N: n, P: hi}.CDF(float64(tally.Inside + tally.Undecided))
		for _, tail := range []float64{atLeast, atMost} {
			if tail > 0.025 || tail < 0.0245 {
				t.Errorf("%+v: a tail of %g, want just under 0.025", tally, tail)
			}
		}
	}
	if lo, hi := (Tally{100, 0, 100}).Interval(0.05); lo != 0 || hi != 1 {
		t.Errorf("all undecided gives [%g, %g]", lo, hi)
	}
	if _, hi := (Tally{Samples: 1e12}).Interval(0.001); math.Abs(hi/(math.Log(2000)/1e12)-1) > 1e-3 {
		t.Errorf("no hit in 1e12 gives %g", hi)
	}
	for _, confidence := range []float64{0.5, 0.95, 0.999, 1 - 1e-9} {
		n := DefaultSamples(confidence)
		if lo, hi := (Tally{n, n / 2, 0}).Interval(1 - confidence); hi-lo > 0.01002 || hi-lo < 0.009 {
			t.Errorf("confidence %g: %d samples give a width of %g", confidence, n, hi-lo)
		}
	}
}

func TestIntervalsCover(t *testing.T) {
	const seeds = 1000
	space := gauss(5, 1)
	p, want := formulaProblem(t, "x-1", space, 0.3), slab(space, 0.7, 1.3)
	misses := 0
	for p.Seed = range seeds {
		if lo, hi := p.Solve(t.Context(), sampling(500)).Levels[0].Tally.Interval(0.05); want < lo || want > hi {
			misses++
		}
	}
	// More than 73 misses have a chance below 0.001; almost none would mean waste.
	if misses > 73 || misses < 15 {
		t.Errorf("%d of %d intervals at 95%% miss", misses, seeds)
	}
}

func TestShardsAndThreadsChangeNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, inputs := range []int{2, 12} {
		p := networkProblem(testnet.Random(rng, activation.Tanh, 2, inputs, 8, 8, 3), make([]float64, inputs), gauss(inputs, 0.5), 0.02, 0.1)
		const samples = 5*blockSize + 17
		whole := p.Solve(t.Context(), sampling(samples))
		for _, shards := range []int{1, 4, 9} {
			sums := make([]Finding, len(p.Levels))
			for shard := range shards {
				a := p.Solve(t.Context(), Plan{Samples: samples, Shard: shard, Shards: shards, Threads: 3})
				for i := range sums {
					sums[i].Tally = sums[i].Tally.Add(a.Levels[i].Tally)
				}
			}
			if !reflect.DeepEqual(sums, whole.Levels) || sums[0].Tally.Samples != samples {
				t.Errorf("%d shards give %v, one run %v", shards, sums, whole.Levels)
			}
		}
	}
}

func TestStoppedRunStillHolds(t *testing.T) {
	p := formulaProblem(t, "x^2+y^2-0.25", ball(2, 1), 0.05)
	ctx, cancel := context.WithCancel(t.Context())
	a := p.Solve(ctx, Plan{Samples: 1e9, Shards: 1, Threads: 2, Prove: true, Estimate: true, Progress: func(done, _ int) {
		if done > 2000 {
			cancel()
		}
	}})
	cancel()
	if tally := a.Levels[0].Tally; !a.Partial || tally.Samples < 2000 || tally.Undecided > 2 {
		t.Errorf("partial %v, with %+v", a.Partial, tally)
	}
	holds(t, a.Levels[0], 0.1)
	stopped, _ := p.prove(ctx, event{level: 0.05}, true)
	holds(t, Finding{Proved: &stopped}, 0.1)
}

func TestFormulasInManyVariables(t *testing.T) {
	for _, c := range []struct {
		formula   string
		space     Space
		eps, want float64
	}{
		{sumOf("x%d^2", 50) + "-49", gauss(50, 1), 0.3, shell(gauss(50, 1), 6.7, 7.3)},
		{sumOf("x%d^2", 6), gauss(6, 1), 2, shell(gauss(6, 1), 0, 2)},
		{sumOf("x%d^2", 6) + "-0.25", gauss(6, 1), 2, shell(gauss(6, 1), 0, 2.5)},
		{sumOf("x%d", 16) + "-1", ball(20, 1), 0.1, slab(ball(20, 1), 0.15, 0.35)},
		{"x1*x2*x3*x4*x5", cube(5, 1), 0.05, 1 - math.Pow(0.95, 5)},
		{"x-x", ball(2, 1), 0, 1},
		{"1+x^2", gauss(4, 1), 3, 0},
	} {
		t.Run(c.formula[:min(20, len(c.formula))], func(t *testing.T) {
			f := formulaProblem(t, c.formula, c.space, c.eps).Solve(t.Context(), sampling(4000)).Levels[0]
			if holds(t, f, c.want); f.Tally.Undecided > 20 {
				t.Errorf("%+v: too many are undecided", f.Tally)
			}
		})
	}
}

// A linear model's tube is a slab, whichever way the slab lies.
func TestRowSpaceKeepsTheLaw(t *testing.T) {
	const n = 40
	w := testnet.Normal(rand.New(rand.NewPCG(2, 2)), n, 1)
	net := &graph.Graph{Inputs: n, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{make([]float64, n), w}, 0, -0.2*norm(w)),
	}}
	for _, space := range []Space{gauss(n, 0.3), ball(n, 2)} {
		p := networkProblem(net, make([]float64, n), space, 0.1)
		a := p.Solve(t.Context(), Plan{Samples: 20000, Shards: 1, Threads: 1, Prove: true})
		if p.Space.K != 1 || a.Levels[0].Proved.Width() > 1e-4 || a.Flip.Proved.Width() > 1e-4 {
			t.Errorf("%d directions, tube %v, flip %v", p.Space.K, a.Levels[0].Proved, a.Flip.Proved)
		}
		holds(t, a.Levels[0], slab(space, 0.1, 0.3))
		holds(t, *a.Flip, slab(space, 0.2, math.Inf(1)))
	}
}

func TestDefaultRunShrinksToWhatCanBeDecided(t *testing.T) {
	const n, most = 20, 100_000
	net := testnet.Random(rand.New(rand.NewPCG(9, 9)), activation.Tanh, 3, n, 24, 24, 24, 3)
	p := networkProblem(net, make([]float64, n), gauss(n, 1), 1e-6)
	p.Effort = 0.001
	if got := p.Affordable(most); got != most {
		t.Errorf("%d samples of a tube that the screen settles", got)
	}
	p.Levels = []float64{0.03}
	fewer := p.Affordable(most)
	if tally := p.Solve(t.Context(), sampling(fewer)).Levels[0].Tally; fewer > most/10 || tally.Undecided > fewer/4 {
		t.Errorf("a tube that needs the solver gives %+v", tally)
	}
}
