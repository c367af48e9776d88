package branch

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/slopes"
	"github.com/tubular/tubular/internal/testnet"
)

// A problem is a graph seen from the origin, with what the relaxation proves.
type problem struct {
	*Problem
	question.Question
	ledger *check.Ledger
	query  Query
	class  int
	linear float64
}

func newProblem(n *graph.Graph, region question.Region, budget int64) *problem {
	p := &problem{Problem: New(check.NewProblem(n, question.Space{Norm: region.Norm, Lo: region.Lo, Hi: region.Hi}))}
	p.query = Query{Budget: budget, Memory: 1 << 26, Upper: math.Inf(1)}
	p.open(question.ClassChange{}, region.Radius)
	return p
}

// open starts a new ledger, and proves its linear radius, up to enough if that is positive.
func (p *problem) open(target question.Target, enough float64) {
	p.ledger, _ = p.NewChecker().Open(make([]float64, p.Frame.Net.Inputs), target, nil)
	_, scores := p.ledger.Centre()
	p.Question = p.ledger.Question()
	p.class, _ = graph.Leader(scores)
	slopes.New(p.Problem.Problem).Radius(context.Background(), p.ledger, slopes.Query{Clauses: p.Goal.All(), Enough: enough})
	p.linear = p.ledger.Lower()
}

func (p *problem) widen(ctx context.Context) float64 {
	p.Widen(ctx, p.ledger, p.query)
	return p.ledger.Lower()
}

// scan returns the length of the shortest crossing within limit that a fan of
// rays finds in two dimensions, or limit.
func (p *problem) scan(limit float64) float64 {
	pass, region := graph.NewPass(p.Net), p.Region
	for ray := range 240 {
		sin, cos := math.Sincos(float64(ray) * math.Pi / 120)
		size := region.Length([]float64{sin, cos})
		crosses := func(r float64) bool {
			v := []float64{r * sin / size, r * cos / size}
			for j := range v {
				lo, hi := region.Within(r).Side(j)
				v[j] = min(max(v[j], lo), hi)
			}
			return graph.Best(pass.Forward(p.Net, v)) != p.class
		}
		for i := 1; i <= 12; i++ {
			if safe, r := limit*float64(i-1)/12, limit*float64(i)/12; crosses(r) {
				for range 30 {
					if middle := (safe + r) / 2; crosses(middle) {
						r = middle
					} else {
						safe = middle
					}
				}
				limit = r
				break
			}
		}
	}
	return limit
}

func TestReachesTheTrueDistanceInThePlaneAndNoFurther(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	acts := []activation.Func{
		activation.ReLU, activation.Tanh, activation.GELU, activation.Sigmoid, activation.Softplus, activation.Gaussian,
		activation.HardSwish, activation.Softsign, activation.ELU(1.7), activation.LeakyReLU(-0.3), activation.Clip(0, 1),
	}
	const limit = 3
	total, tight := 0, 0
	for _, act := range acts {
		for i := range 8 {
			sizes := append([]int{2, 8, 6, 5}[:2+rng.IntN(3)], 3)
			n := testnet.Random(rng, act, 1+2*rng.Float64(), sizes...)
			if rng.IntN(2) == 0 {
				testnet.AddSkips(rng, n, 1)
			}
			if i >= 6 {
				testnet.AddJoins(rng, n)
			}
			region := question.Region{Norm: testnet.Norm(i%2 == 0), Radius: limit}
			if i%4 >= 2 {
				region.Lo, region.Hi = []float64{-0.1, math.Inf(-1)}, []float64{2, rng.Float64()}
			}
			p := newProblem(n, region, 3e8)
			p.query.Upper = limit
			got, want := p.widen(context.Background()), p.scan(limit)
			if min(got, limit) > want || got < p.linear {
				t.Fatalf("%s, case %d: proved %v, from %v, but there is a crossing at %v", act.Name(), i, got, p.linear, want)
			}
			if total++; got > 0.98*want {
				tight++
			}
		}
	}
	if tight < total*9/10 {
		t.Errorf("only %d of %d radii came within 2%% of the distance", tight, total)
	}
}

// A pocket of the other class, far too narrow for a search to meet, lies at
// distance 1 in one of many dimensions. The obvious boundary is at 2.
func TestStopsAtAPlantedPocket(t *testing.T) {
	for _, act := range []activation.Func{activation.ReLU, activation.Tanh} {
		for _, maxNorm := range []bool{false, true} {
			const inputs, steep = 20, 1e4
			w := make([][]float64, 4)
			for k := range w {
				w[k] = make([]float64, inputs)
				w[k][7] = steep
			}
			w[0][7], w[0][3] = 0, 0.01
			bias, out, offset := []float64{1, -steep + 2, -steep, -steep - 2}, []float64{-100, -2, 4, -2}, 102.0
			if act == activation.Tanh {
				bias[0], out, offset = 0, []float64{-100, -2, 0, 2}, 2
			}
			n := &graph.Graph{Inputs: inputs, Layers: []graph.Layer{
				testnet.Layer(graph.Input, act, w, bias...),
				testnet.Layer(0, nil, [][]float64{out, make([]float64, 4)}, offset, 0),
			}}
			p := newProblem(n, question.Region{Norm: testnet.Norm(maxNorm), Radius: 0.5}, 5e8)
			p.query.Upper = 2
			if got := p.widen(context.Background()); got < 0.95 || got > 1 {
				t.Errorf("%s, maximum norm %v: proved %v, want just under 1", act.Name(), maxNorm, got)
			}
		}
	}
}

// The margin tanh(x) − tanh(x + 0.01) + 0.05 is positive everywhere, but lines over
// the whole box cannot show it.
func TestProvesAWholeBoxFreeOfBoundary(t *testing.T) {
	n := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Tanh, [][]float64{{1}, {1}}, 0, 0.01),
		testnet.Layer(0, nil, [][]float64{{1, -1}, {0, 0}}, 0.05, 0),
	}}
	p := newProblem(n, question.Region{Lo: []float64{-2}, Hi: []float64{1.5}}, 3e8)
	if got := p.widen(context.Background()); !math.IsInf(got, 1) || p.linear > 1 {
		t.Errorf("from %v, proved %v, want +Inf", p.linear, got)
	}
}

// Sparse smooth layers bound their curvature by other means, which subdomains inherit.
func TestStopsAtTheBoundaryOfASparseNetwork(t *testing.T) {
	const n = 40
	var index []int32
	for i := range int32(n + 1) {
		index = append(index, i)
	}
	diagonal := func(from int, act activation.Func, w float64) graph.Layer {
		m := graph.Sparse(n, n, index, index[:n], slices.Repeat([]float64{w}, n), nil)
		return graph.Layer{Terms: []graph.Term{{From: from, W: m}}, Bias: make([]float64, n), Act: act}
	}
	out := slices.Repeat([]float64{0.1}, n)
	out[0] = 1
	p := newProblem(&graph.Graph{Inputs: n, Layers: []graph.Layer{
		diagonal(graph.Input, activation.Tanh, 1), diagonal(0, activation.Gaussian, 2),
		testnet.Layer(1, nil, [][]float64{out, make([]float64, n)}, 0.2-1-0.1*(n-1), 0),
	}}, question.Region{Radius: 0.1}, 1e9)
	want := math.Atanh(math.Sqrt(-math.Log(0.8)) / 2)
	if got := p.widen(context.Background()); got > want || got < 0.8*want {
		t.Errorf("from %v, proved %v of the distance %v", p.linear, got, want)
	}
}

func wideProblem(act activation.Func, maxNorm bool) *problem {
	n := testnet.Random(rand.New(rand.NewPCG(3, 4)), act, 2, 60, 24, 12, 4)
	return newProblem(n, question.Region{Norm: testnet.Norm(maxNorm)}, 2e9)
}

func TestClosesTheBracketAndReportsCrossings(t *testing.T) {
	for _, maxNorm := range []bool{false, true} {
		p := wideProblem(activation.ReLU, maxNorm)
		upper, search := math.Inf(1), attack.New(p.Frame)
		search.Begin(p.Question)
		p.query.Suggest = func(step []float64, rival int) float64 {
			upper = search.From(context.Background(), rival, step).Length
			return upper
		}
		if got := p.widen(context.Background()); got > upper || got < 0.995*upper {
			t.Errorf("maximum norm %v: bracket [%v, %v], from %v", maxNorm, got, upper, p.linear)
		}
	}
}

func TestResultsDoNotDependOnEarlierQueries(t *testing.T) {
	p := wideProblem(activation.Tanh, false)
	p.query.Budget = 2e8
	first := p.widen(context.Background())
	p.open(question.Drift{Outputs: []int{1}, Delta: 0.3}, 0)
	p.widen(context.Background())
	p.open(question.ClassChange{}, 0)
	if again := p.widen(context.Background()); again != first || first <= p.linear {
		t.Errorf("from %v, proved %v and then %v", p.linear, first, again)
	}
}

func TestKeepsToItsBudgetAndContext(t *testing.T) {
	p := wideProblem(activation.Tanh, true)
	p.query.Budget = 5e7
	if spent := p.query.Budget - p.Widen(t.Context(), p.ledger, p.query); spent > 2*p.query.Budget {
		t.Errorf("spent %d of a budget of %d", spent, p.query.Budget)
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	p.open(question.ClassChange{}, 0)
	if got := p.widen(ctx); got != p.linear {
		t.Errorf("a cancelled search went on to %v", got)
	}
}

// On a large graph, one round of tuning takes seconds.
func TestTuningStopsWithItsContext(t *testing.T) {
	p := wideProblem(activation.Tanh, true)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	work := func(ctx context.Context) int64 {
		tree := newTree(3 * p.linear)
		p.with(p.ledger, tree, func(w *worker) { w.plant(t.Context(), 0) })
		return p.with(p.ledger, tree, func(w *worker) {
			w.tune(ctx, lanesOf(w.begin(t.Context(), tree.fresh)), carefulSteps, 0)
			w.settle(ctx, tree.fresh)
		})
	}
	if whole, cut := work(t.Context()), work(ended); 2*cut > whole {
		t.Errorf("tuning took %d after its context ended, and %d in all", cut, whole)
	}
}

// Neither margin is positive on the whole cube, nor on much of it, but their sum is.
func TestMixesTheMarginsOfAClause(t *testing.T) {
	const inputs = 40
	ones := slices.Repeat([]float64{1}, inputs)
	n := &graph.Graph{Inputs: inputs, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.ReLU, [][]float64{ones}, 100),
		testnet.Layer(0, nil, [][]float64{{1}, {-3}}, -99, 301),
	}}
	p := newProblem(n, question.Region{Norm: question.LInf}, 1e8)
	p.open(question.Goal{{{Plus: 0, Minus: graph.None}, {Plus: 1, Minus: graph.None}}}, 0)
	if p.Decide(p.ledger, 1).Run(t.Context(), p.query); p.linear > 0.1 || p.ledger.Lower() < 1 {
		t.Errorf("from %v, proved %v of 1", p.linear, p.ledger.Lower())
	}
}

// A decision goes on where it stopped, on any number of threads, and within its memory.
func TestDecidesARadiusInTurns(t *testing.T) {
	turns := 0
	for _, inputs := range []int{4, 30} {
		n := testnet.Random(rand.New(rand.NewPCG(8, 1)), activation.ReLU, 1.5, inputs, 24, 24, 24, 2)
		p := newProblem(n, question.Region{Norm: question.LInf}, 4e8)
		radius := 0.98 * p.widen(t.Context())
		p.open(question.ClassChange{}, 0)
		decision := p.Decide(p.ledger, radius)
		for hopeful := true; hopeful && turns < 1e4; turns++ {
			_, hopeful = decision.Run(t.Context(), Query{Budget: 1, Threads: 3, Memory: 1 << 12, Upper: math.Inf(1)})
		}
		if p.ledger.Lower() < radius || turns < 3 || radius < 1.1*p.linear {
			t.Errorf("%d inputs: from %v, proved %v of %v in %d turns", inputs, p.linear, p.ledger.Lower(), radius, turns)
		}
	}
}
