package subdivision

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/cells"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// An outcome is what the search found, and what its ledger holds.
type outcome struct {
	Result
	Lower float64
}

// proveByCells subdivides the region's steps from x, for a change to one of the rivals.
func proveByCells(t *testing.T, net *graph.Graph, x []float64, rivals []int, region question.Region) outcome {
	t.Helper()
	q := testnet.Ask(net, x, region, rivals...)
	l, _ := check.NewProblem(q.Net, testnet.Space(region)).NewChecker().Open(make([]float64, net.Inputs), q.Goal, nil)
	if l.Basis() == nil {
		t.Fatal("subdivision does not apply")
	}
	found := Run(t.Context(), l, region.Radius, 3e8)
	return outcome{found, min(l.Lower(), region.Radius)}
}

func TestCellsKnownDistances(t *testing.T) {
	// tanh(w·v − 1) changes sign on the plane w·v = 1.
	plane := func(w ...float64) *graph.Graph {
		return &graph.Graph{Inputs: len(w), Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.Tanh, [][]float64{w}, -1),
			testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, 0),
		}}
	}
	// Class 2 reaches both others where v₁ ≥ 1 and v₂ ≥ 2.
	corner := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, nil, [][]float64{{-1, 0}, {0, -1}, {0, 0}}, 1, 2, 0),
	}}
	boxed := func(maxNorm bool, n int) question.Region {
		hi := slices.Repeat([]float64{math.Inf(1)}, n)
		hi[0] = 0.1
		return question.Region{Norm: testnet.Norm(maxNorm), Lo: slices.Repeat([]float64{-1}, n), Hi: hi}
	}
	for name, c := range map[string]struct {
		net    *graph.Graph
		region question.Region
		want   float64
	}{
		"plane":                {plane(3, 4), question.Region{}, 0.2},
		"plane, max norm":      {plane(3, -4), question.Region{Norm: question.LInf}, 1.0 / 7},
		"plane, box":           {plane(3, 4), boxed(false, 2), math.Hypot(0.1, 0.175)},
		"plane, box, max norm": {plane(3, 4), boxed(true, 2), 0.175},
		"rank 1":               {plane(3, 2, 2, -2, 2, 0), question.Region{}, 0.2},
		"rank 1, max norm":     {plane(3, 2, 2, -2, 2, 0), question.Region{Norm: question.LInf}, 1.0 / 11},
		"rank 1, box":          {plane(3, 2, 2, -2, 2, 0), boxed(false, 6), math.Hypot(0.1, 0.175)},
		"rank 1, box, max":     {plane(3, 1, 1, -1, 1, 0), boxed(true, 6), 0.175},
		"corner":               {corner, question.Region{}, math.Sqrt(5)},
		"corner, max norm":     {corner, question.Region{Norm: question.LInf}, 2},
	} {
		got := proveByCells(t, c.net, make([]float64, c.net.Inputs), []int{c.net.Classes() - 1}, c.region.Within(5))
		if got.Lower > c.want*(1+1e-15) || got.Lower < c.want*(1-5e-7) || math.Abs(c.region.Length(got.Step)/c.want-1) > 5e-7 {
			t.Errorf("%s: %+v, want %v", name, got, c.want)
		}
	}
}

// lowRank returns a network of eight inputs that reads only a few directions.
func lowRank(rng *rand.Rand, act activation.Func, rank int) *graph.Graph {
	net := testnet.Random(rng, act, 2, rank, 6, 5, 3)
	first, w := &net.Layers[0].Terms[0], kernel.NewMat(6, 8)
	kernel.Gemm(false, false, 1, first.W.Mat(), graph.Dense(rank, 8, testnet.Normal(rng, 8*rank, 0.4), nil).Mat(), 0, w)
	first.W, net.Inputs = graph.Dense(6, 8, w.Data, nil), 8
	return net
}

// The step found really crosses, the bound is next to it, and a random search
// within the bound meets no other class.
func TestCellsCloseRandomBrackets(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	acts := []activation.Func{activation.Tanh, activation.GELU, activation.ReLU, activation.Gaussian, activation.Sigmoid}
	closed, crossed := 0, 0
	for trial := range 120 {
		act, n := acts[trial%5], 1+rng.IntN(3)
		net := testnet.Random(rng, act, 2, n+trial%7/6, 6, 5, 3)
		if trial%3 == 0 {
			net = lowRank(rng, act, n)
		}
		region := question.Region{Norm: testnet.Norm(trial%2 == 0), Radius: 2}
		if trial%4 < 2 {
			for range net.Inputs {
				region.Lo, region.Hi = append(region.Lo, -rng.Float64()), append(region.Hi, 2*rng.Float64())
			}
		}
		x, pass := testnet.Normal(rng, net.Inputs, 0.5), graph.NewPass(net)
		class := graph.Best(pass.Forward(net, x))
		margin := func(v []float64) float64 {
			at := slices.Clone(x)
			kernel.Axpy(1, v, at)
			s := pass.Forward(net, at)
			return s[class] - max(s[(class+1)%3], s[(class+2)%3])
		}
		got := proveByCells(t, net, x, []int{(class + 1) % 3, (class + 2) % 3}, region)
		if got.Step != nil {
			if crossed++; margin(got.Step) > 1e-9 || region.Length(got.Step) < got.Lower {
				t.Fatalf("trial %d: %+v has the margin %v", trial, got, margin(got.Step))
			}
			if region.Length(got.Step) < got.Lower*(1+5e-7) {
				closed++
			}
		}
		if least := descend(rng, margin, region.Within(got.Lower*(1-1e-9)), net.Inputs); least < 0 {
			t.Fatalf("trial %d: the margin is %v within %v", trial, least, got.Lower)
		}
	}
	if crossed < 50 || closed < crossed*9/10 {
		t.Errorf("closed %d of %d brackets", closed, crossed)
	}
	t.Logf("closed %d of %d brackets", closed, crossed)
}

// descend returns the least value that a random local search finds in the region.
func descend(rng *rand.Rand, f func([]float64) float64, region question.Region, n int) float64 {
	best, least := make([]float64, n), math.Inf(1)
	for i := range 3000 {
		v := testnet.Normal(rng, n, region.Radius*math.Pow(0.1, float64(i%4)))
		kernel.Axpy(1, best, v)
		shrink := min(1, region.Radius/graph.Norm(v))
		for j := range v {
			if region.Norm == question.L2 {
				v[j] *= shrink
			}
			lo, hi := region.Side(j)
			v[j] = min(max(v[j], lo), hi)
		}
		if value := f(v); value < least {
			best, least = v, value
		}
	}
	return least
}

// The margin softplus(x) + softplus(−x) − 2·ln 2 touches zero without crossing.
func TestCellsStopAtATouch(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Softplus, [][]float64{{1}, {-1}, {0}}, 0, 0, 0),
		testnet.Layer(0, nil, [][]float64{{0, 0, 0}, {1, 1, -2}}, 0, 0),
	}}
	if got := proveByCells(t, net, []float64{1}, []int{0}, question.Region{Radius: 8}); got.Lower > 1 || got.Lower < 0.9999 || got.Step != nil {
		t.Errorf("%+v", got)
	}
}

// A direction too faint to enter the basis must still be paid for.
func TestCellsPayForWhatTheBasisOmits(t *testing.T) {
	net := &graph.Graph{Inputs: 5, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Tanh, [][]float64{{1, 0, 0, 0, 0}, {0, 1e-6, 0, 0, 0}}, 0, 0),
		testnet.Layer(0, nil, [][]float64{{0, 0}, {1, 1e7}}, 0, -0.5),
	}}
	if got := proveByCells(t, net, make([]float64, 5), []int{1}, question.Region{Radius: 1}); got.Lower > 0.04976 {
		t.Errorf("%+v", got)
	}
}

func TestCellsRefuseFullRank(t *testing.T) {
	net := testnet.Random(rand.New(rand.NewPCG(1, 1)), activation.Tanh, 1, 7, 5, 2)
	if cells.NewBasis(graph.NewFrame(net, nil)) != nil || cells.NewBasis(graph.NewFrame(net, []float64{1, 0, 2, 0, 1, 1, 0})) == nil {
		t.Error("the rank is 5, and 4 with three inputs frozen")
	}
}
