package slopes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func open(q question.Question) (*check.Ledger, *Proposer) {
	p := check.NewProblem(q.Net, testnet.Space(q.Region))
	l, _ := p.NewChecker().Open(make([]float64, q.Net.Inputs), q.Goal, nil)
	return l, New(p)
}

// prove searches for the radius of all the question's clauses.
func prove(t *testing.T, q question.Question, query Query) *check.Ledger {
	l, s := open(q)
	query.Clauses = q.Goal.All()
	s.Radius(t.Context(), l, query)
	return l
}

func TestRadiusIsSoundAndNearlyTheLargest(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	short, total := 0, 0
	for _, act := range testnet.Activations() {
		for range 30 {
			q := testnet.RandomQuestion(rng, act)
			radius, pass := prove(t, q, Query{Enough: 100}).Lower(), graph.NewPass(q.Net)
			if !(radius > 0) {
				t.Fatalf("%s: the radius is %v", act.Name(), radius)
			}
			q.Region.Radius = min(radius, 1e6)
			for _, v := range testnet.Steps(rng, q) {
				if graph.Best(pass.Forward(q.Net, v)) != q.Goal[0][0].Plus {
					t.Fatalf("%s: another class wins within the radius %v", act.Name(), radius)
				}
			}
			if beyond := 1.03 * radius; beyond < 100 {
				total++
				l, s := open(q)
				if l.Start(t.Context(), beyond, q.Goal.All(), s.Advisor()); l.Lower() >= beyond {
					short++
				}
			}
		}
	}
	if short > total/100 {
		t.Errorf("%d of %d searches stopped more than 3%% short", short, total)
	}
}

func TestKnownRadii(t *testing.T) {
	inf := math.Inf(1)
	plane := func() *graph.Graph {
		return testnet.Margin(activation.ReLU, [][]float64{{3, 4}}, []float64{100}, []float64{1}, -88)
	}
	deviating, loose, looseInput, looseBias := plane(), plane(), plane(), plane()
	deviating.Layers[0].Dev = 2
	loose.Layers[1].Terms[0].W = graph.Dense(2, 1, []float64{1, 0}, []float64{1e-3, 0})
	looseInput.Layers[0].Terms[0].W = graph.Dense(1, 2, []float64{3, 4}, []float64{0, 1})
	looseBias.Layers[0].BiasRad, looseBias.Layers[1].BiasRad = []float64{1}, []float64{2, 4}
	for _, c := range []struct {
		name        string
		net         *graph.Graph
		region      question.Region
		least, most float64
	}{
		{"plane", plane(), question.Region{}, 2.39, 2.4},
		{"maximum norm", plane(), question.Region{Norm: question.LInf}, 1.7, 12.0 / 7},
		{"ball and box", plane(), question.Region{Lo: []float64{-inf, -0.75}, Hi: []float64{0, 0}}, 3.07, math.Hypot(3, 0.75)},
		{"cube and box", plane(), question.Region{Norm: question.LInf, Lo: []float64{-9, -0.75}, Hi: []float64{9, 9}}, 2.98, 3},
		{"whole box", plane(), question.Region{Lo: []float64{-1, -1}, Hi: []float64{9, 9}}, inf, inf},
		{"limit", plane(), question.Region{Radius: 1}, 1, 1},
		{"dev", deviating, question.Region{}, 1.99, 2},
		{"weight radius", loose, question.Region{}, 2.25, (100 - 88/0.999) / 5},
		{"input weight radius", looseInput, question.Region{Norm: question.LInf}, 1.49, 1.5},
		{"bias radii", looseBias, question.Region{}, 0.99, 1},
		{"narrow pocket", testnet.Margin(activation.Tanh, [][]float64{{0.01, 0}, {-1000, 0}}, []float64{0, -880}, []float64{-100, -0.95}, 0.05), question.Region{}, 0.4, 0.882335},
		{"dip", testnet.Margin(activation.GELU, [][]float64{{1, 0}}, []float64{-3}, []float64{1}, 0.125), question.Region{}, 1.65, 1.693337},
		{"constant unit", testnet.Margin(activation.Tanh, [][]float64{{1, 0}, {0, 0}}, []float64{1, 0}, []float64{1, 1}, -0.25), question.Region{}, 0.73, 0.744588},
		{"saturated", testnet.Margin(activation.Tanh, [][]float64{{1, 0}}, []float64{25}, []float64{800}, 0), question.Region{}, 24, 25},
		{"far softplus", testnet.Margin(activation.Softplus, [][]float64{{1, 0}}, []float64{2000}, []float64{1}, -1000), question.Region{}, 995, 1000},
		{"tie", testnet.Margin(activation.Tanh, [][]float64{{1, 0}}, []float64{0}, []float64{1}, 0), question.Region{}, 0, 0},
		{"overflow", testnet.Margin(activation.Exp, [][]float64{{1, 0}}, []float64{800}, []float64{1}, 0), question.Region{}, 0, inf},
	} {
		if got := prove(t, question.Question{Net: c.net, Region: c.region, Goal: testnet.FirstLoses()}, Query{Enough: c.region.Radius}).Lower(); !(c.least <= got && got <= c.most) {
			t.Errorf("%s: radius %v, want %v to %v", c.name, got, c.least, c.most)
		}
	}
}

// The first pass leaves out the second clause, which is already proved just as far.
func TestAnEarlierProofDoesNotEndTheSearch(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{0}, {1}, {-1}}, 0, -3, -4)}}
	l, s := open(testnet.Ask(net, []float64{0}, question.Region{}))
	l.Start(t.Context(), 1.001, []int{1}, s.Advisor())
	if s.Radius(t.Context(), l, Query{Clauses: []int{0, 1}, Hint: 1, Enough: 10}); l.Lower() < 2.99 {
		t.Errorf("the radius is %v, want 3", l.Lower())
	}
}

func TestAnEstimateShortOfAProofIsIgnored(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{testnet.Layer(graph.Input, nil, [][]float64{{0}, {1}}, 0, -3)}}
	l, s := open(testnet.Ask(net, []float64{0}, question.Region{}))
	l.Start(t.Context(), 1, []int{0}, s.Advisor())
	s.falls = []fall{{estimate: 0.5}}
	if proved, expected := s.standing(l, []int{0}, 10); proved != 1 || expected != 10 {
		t.Errorf("%v is proved and %v expected, want 1 and the limit", proved, expected)
	}
}

func diagonalLayer(from, n int, act activation.Func, weight, bias float64) graph.Layer {
	w := graph.Sparse(n, n, graph.Count(0, n+1), graph.Count(0, n), slices.Repeat([]float64{weight}, n), nil)
	return graph.Layer{Terms: []graph.Term{{From: from, W: w}}, Bias: slices.Repeat([]float64{bias}, n), Act: act}
}

// The margin is a sum of bumps, one for each input. A ball can push only one of
// them off its top, so the distance lies along an axis. Lines would prove a small
// part of it.
func TestPoolsComeNearTheDistanceOfIndependentBumps(t *testing.T) {
	const n = 100
	for _, c := range []struct {
		name     string
		layers   []graph.Layer
		others   float64
		thorough bool
		least    float64
	}{
		{"first layer", []graph.Layer{diagonalLayer(-1, n, activation.Gaussian, 1, 0)}, 0.03, false, 0.95},
		{"second layer", []graph.Layer{diagonalLayer(-1, n, activation.Tanh, 0.01, 0), diagonalLayer(0, n, activation.Gaussian, 100, 0)}, 0.03, false, 0.95},
		{"eigenvalue", []graph.Layer{diagonalLayer(-1, n, activation.Tanh, 0.01, 0), diagonalLayer(0, n, activation.Gaussian, 100, 0)}, 0.9, true, 0.9},
		{"residual", []graph.Layer{diagonalLayer(-1, n, activation.Exp, 5, 0), diagonalLayer(0, n, activation.Gaussian, 0.2, -0.2)}, 0.03, false, 0.7},
	} {
		out := slices.Repeat([]float64{c.others}, n)
		out[0] = 1
		net := &graph.Graph{Inputs: n, Layers: append(c.layers,
			testnet.Layer(len(c.layers)-1, nil, [][]float64{out, make([]float64, n)}, 0.01-1-(n-1)*c.others, 0))}
		pass, v := graph.NewPass(net), make([]float64, n)
		for graph.Best(pass.Forward(net, v)) == 0 {
			v[0] += 1e-4
		}
		q := Query{Hint: 0.05, Thorough: c.thorough}
		if got := prove(t, question.Question{Net: net, Goal: testnet.FirstLoses()}, q).Lower(); got > v[0] || got < c.least*v[0] {
			t.Errorf("%s: proved %v of the distance %v", c.name, got, v[0])
		}
	}
}

// BenchmarkLargeConvolution finds the radius of a net with 3×32×32 inputs and
// 26,724 units.
func BenchmarkLargeConvolution(b *testing.B) {
	for _, act := range []activation.Func{activation.Tanh, activation.ReLU} {
		b.Run(act.Name(), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(9, 9))
			n := testnet.Convolutional(rng, act, 32, 100, 16, 32, 32)
			x, p := testnet.Normal(rng, n.Inputs, 1), check.NewProblem(n, question.Space{})
			checker, s := p.NewChecker(), New(p)
			for b.Loop() {
				l, _ := checker.Open(x, question.ClassChange{}, nil)
				passes := s.Radius(b.Context(), l, Query{Clauses: l.Question().Goal.All()})
				b.ReportMetric(l.Lower(), "radius")
				b.ReportMetric(float64(passes), "passes")
			}
		})
	}
}
