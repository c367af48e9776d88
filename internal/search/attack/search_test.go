package attack

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

type rows = [][]float64

// begin starts a search from x0 for a change to any other class, or to one of those listed.
func begin(net *graph.Graph, x0 []float64, region question.Region, to ...int) *Search {
	s := New(graph.NewFrame(net, nil))
	s.Begin(testnet.Ask(net, x0, region, to...))
	return s
}

// oneInput is the network with scores 0 and Σ out[k]·act(in[k]·x) + bias.
func oneInput(act activation.Func, in, out []float64, bias float64) *graph.Graph {
	var first rows
	for _, w := range in {
		first = append(first, []float64{w})
	}
	zeros := make([]float64, len(in))
	return &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		testnet.Layer(graph.Input, act, first, zeros...), testnet.Layer(0, nil, rows{zeros, out}, 0, bias),
	}}
}

func linear(weights rows, bias ...float64) *graph.Graph {
	return &graph.Graph{Inputs: len(weights[0]), Layers: []graph.Layer{testnet.Layer(graph.Input, nil, weights, bias...)}}
}

func TestKnownDistances(t *testing.T) {
	one, inf := []float64{1}, math.Inf(1)
	dip := oneInput(activation.GELU, one, one, 0.125)
	roots := oneInput(activation.Tanh, []float64{4, 1}, []float64{1, -2}, 0)
	three := linear(rows{{0}, {1}, {4}}, 0, -1, -2)
	plane := linear(rows{{0, 0}, {3, 4}}, 0, -10)
	box := question.Region{Lo: []float64{-inf, 0}, Hi: []float64{inf, 1}}
	maxBox := question.Region{Norm: question.LInf, Lo: box.Lo, Hi: box.Hi}
	// Class 2 must pass class 1 too, so it first wins at the corner (1, 2).
	corner := linear(rows{{0, 0}, {-2, 1}, {0, 0.5}}, 1e-9, 0, -1)
	type query struct {
		question.Region
		to []int
	}
	for name, c := range map[string]struct {
		net  *graph.Graph
		x0   []float64
		q    query
		want float64
	}{
		"zero gradient":      {oneInput(activation.Tanh, one, []float64{800}, 0), []float64{25}, query{}, 25},
		"deep saturation":    {oneInput(activation.Tanh, one, one, 0.5), []float64{1e6}, query{}, 1e6 + math.Atanh(0.5)},
		"large softplus":     {oneInput(activation.Softplus, one, one, -1000), []float64{2000}, query{}, 1000},
		"dead unit":          {oneInput(activation.ReLU, one, one, -1), []float64{-7}, query{}, 8},
		"dip from the left":  {dip, []float64{-3}, query{}, 1.693336},
		"dip from the right": {dip, one, query{}, 1.341025},
		"middle root":        {roots, []float64{0.125}, query{}, 0.125},
		"outer root":         {roots, one, query{}, 0.469362},
		"not the runner-up":  {three, []float64{0}, query{}, 0.5},
		"plane":              {plane, []float64{0, 0}, query{}, 2},
		"maximum norm":       {plane, []float64{0, 0}, query{Region: question.Region{Norm: question.LInf}}, 10.0 / 7},
		"box":                {plane, []float64{0, 0}, query{Region: box}, math.Sqrt(5)},
		"both":               {plane, []float64{0, 0}, query{Region: maxBox}, 2},
		"corner":             {corner, []float64{0, 0}, query{to: []int{2}}, math.Sqrt(5)},
		"never outright":     {three, []float64{0}, query{to: []int{1}}, inf},
		"constant":           {oneInput(activation.Tanh, one, []float64{0}, 1), one, query{}, inf},
		"bounded away":       {oneInput(activation.Tanh, one, one, 2), one, query{}, inf},
		"outside the box":    {plane, []float64{0, 0}, query{Region: question.Region{Lo: []float64{0, 0}, Hi: []float64{1, 1}}}, inf},
	} {
		s := begin(c.net, c.x0, c.q.Region, c.q.to...)
		if fast := s.Run(t.Context(), Fast); (fast.Step == nil) != (c.want == inf) {
			t.Errorf("%s: the fast level gives %v", name, fast.Length)
		}
		if got := s.Run(t.Context(), Normal); got.Length != c.want && !(math.Abs(got.Length/c.want-1) < 1e-6) {
			t.Errorf("%s: length %v, want %v", name, got.Length, c.want)
		}
	}
}

func randomRegion(rng *rand.Rand, inputs int) question.Region {
	r := question.Region{Norm: testnet.Norm(rng.IntN(2) == 0)}
	if rng.IntN(2) == 0 {
		for range inputs {
			r.Lo, r.Hi = append(r.Lo, -float64(rng.IntN(4))), append(r.Hi, 3*rng.Float64())
		}
	}
	return r
}

func TestStepsCrossAndOnlyGetShorter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	acts := []activation.Func{activation.Tanh, activation.Sigmoid, activation.ReLU, activation.GELU, activation.Gaussian}
	const cases = 200
	found := 0
	for i := range cases {
		sizes := [][]int{{3, 8, 3}, {12, 10, 10, 4}, {150, 30, 8, 3}}[i%3]
		net := testnet.Random(rng, acts[i%len(acts)], []float64{2, 4, 10}[rng.IntN(3)], sizes...)
		if i%4 == 0 {
			testnet.AddSkips(rng, net, 1)
		}
		region := randomRegion(rng, net.Inputs)
		s := begin(net, testnet.Normal(rng, net.Inputs, 1), region)
		last := math.Inf(1)
		check := func(r Result) {
			if r.Length > last*(1+1e-10) {
				t.Fatalf("case %d: the length grew from %v to %v", i, last, r.Length)
			}
			if last = r.Length; r.Step == nil {
				return
			}
			scores := graph.NewPass(net).Forward(s.net, r.Step)
			if g := s.goal[r.Clause][0].At(scores); math.Abs(g) > 1e-7 || math.Abs(region.Length(r.Step)/r.Length-1) > 1e-9 {
				t.Fatalf("case %d: margin %v at a step of length %v, said to be %v", i, g, region.Length(r.Step), r.Length)
			}
			for k, lo := range region.Lo {
				if r.Step[k] < lo || r.Step[k] > region.Hi[k] {
					t.Fatalf("case %d: the step leaves the box", i)
				}
			}
		}
		for level := range Max {
			check(s.Run(t.Context(), level))
			check(s.From(t.Context(), rng.IntN(len(s.goal)), testnet.Normal(rng, net.Inputs, 0.2)))
		}
		if !math.IsInf(last, 1) {
			found++
		}
	}
	if found < cases*9/10 {
		t.Errorf("only %d of %d cases have a crossing", found, cases)
	}
}

func TestWinnerIsStationary(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 40 {
		net := testnet.Random(rng, activation.Tanh, 2, []int{6, 200}[i%2], 40, 20, 5)
		s := begin(net, testnet.Normal(rng, net.Inputs, 1), question.Region{})
		r := s.Run(t.Context(), Local)
		pass, grad := graph.NewPass(net), make([]float64, net.Inputs)
		pass.Forward(s.net, r.Step)
		pass.Backward(s.net, s.goal[r.Clause][0], grad)
		residual := slices.Clone(r.Step)
		kernel.Axpy(r.Length/graph.Norm(grad), grad, residual)
		if rho := graph.Norm(residual) / r.Length; rho > 5e-8 || s.gram != (i%2 == 1) {
			t.Errorf("case %d: residual %v, row space %v", i, rho, s.gram)
		}
	}
}

func TestPlaneAgainstBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i := range 30 {
		net := testnet.Random(rng, []activation.Func{activation.Tanh, activation.ReLU}[i%2], 4, 2, 8, 8, 3)
		region := question.Region{Norm: testnet.Norm(i%3 == 0)}
		s := begin(net, testnet.Normal(rng, 2, 1), region)
		length, pass := min(s.Run(t.Context(), Max).Length, 5), graph.NewPass(net)
		for a := -1.0; a <= 1; a += 0.02 {
			for b := -1.0; b <= 1; b += 0.02 {
				v := []float64{a * length, b * length}
				if region.Length(v) < 0.999*length && graph.Best(pass.Forward(s.net, v)) != s.goal[0][0].Plus {
					t.Fatalf("case %d: the search gives %v, but %v crosses", i, length, v)
				}
			}
		}
	}
}

func TestRowsDoNotAffectEachOtherOrAllocate(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	f := graph.NewFrame(testnet.Random(rng, activation.Tanh, 6, 200, 40, 20, 2), nil)
	run := func(s *Search, q question.Question) Result {
		s.Begin(q)
		return s.Run(t.Context(), Normal)
	}
	used := New(f)
	for range 10 {
		q := testnet.Ask(f.Net, testnet.Normal(rng, 200, 1), question.Region{})
		if a, b := run(used, q), run(New(f), q); a.Step == nil || !slices.Equal(a.Step, b.Step) {
			t.Fatalf("lengths %v and %v", a.Length, b.Length)
		}
		if n := testing.AllocsPerRun(1, func() { run(used, q) }); n > 1 {
			t.Errorf("%v allocations", n)
		}
		used.From(t.Context(), 0, testnet.Normal(rng, 200, 0.1))
	}
}

func TestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := begin(oneInput(activation.Tanh, []float64{1}, []float64{1}, 2), []float64{1}, question.Region{})
	if s.Run(ctx, Max); s.work > 5 {
		t.Errorf("%d passes after the end", s.work)
	}
}

// Two nearly equal units with huge opposite weights defeat the row space.
func TestCancellingUnits(t *testing.T) {
	const inputs, units = 300, 24
	rng := rand.New(rand.NewPCG(6, 6))
	for i := range 10 {
		net := testnet.Random(rng, activation.Tanh, 3, inputs, units, 2)
		first, second := net.Layers[0].Terms[0].W.Mat().Data, net.Output().Terms[0].W.Mat().Data
		for j := range inputs {
			first[j] = first[inputs+j] * (1 + 1e-7*rng.NormFloat64())
		}
		net.Layers[0].Bias[0], second[0], second[1] = net.Layers[0].Bias[1], 1e7, -1e7
		s := begin(net, testnet.Normal(rng, inputs, 0.1), question.Region{})
		r := s.Run(t.Context(), Local)
		if r.Step == nil {
			t.Fatalf("case %d: no crossing", i)
		}
		scores := graph.NewPass(net).Forward(s.net, r.Step)
		if g := scores[0] - scores[1]; math.Abs(g) > 1e-6 || math.Abs(graph.Norm(r.Step)/r.Length-1) > 1e-9 {
			t.Errorf("case %d: margin %v at length %v, said to be %v", i, g, graph.Norm(r.Step), r.Length)
		}
	}
}

// The margin is 10·√x + √y − 1. From (0.01, 4) it falls fastest in x, whose root ends long before it is 0.
func TestWalksSlideAlongTheEdgeOfADomain(t *testing.T) {
	net := &graph.Graph{Inputs: 2, Layers: []graph.Layer{
		testnet.Layer(graph.Input, activation.Sqrt, rows{{1, 0}, {0, 1}}, 0, 0),
		testnet.Layer(0, nil, rows{{0, 0}, {10, 1}}, 0, -1),
	}}
	for _, norm := range []question.Norm{question.L2, question.LInf, question.L1} {
		region := question.Region{Norm: norm}
		s := For(graph.NewFrame(net, nil), region)
		s.Begin(testnet.Ask(net, []float64{0.01, 4}, region))
		if got := s.Run(t.Context(), Normal); got.Length < 3 || got.Length > 3.03 || got.Step[0]*(1+firstPush) <= -0.01 {
			t.Errorf("norm %d: the step is %v, want one just over 3 long that can be stretched", norm, got.Step)
		}
	}
}
