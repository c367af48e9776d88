package graph_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/precise"
	"github.com/tubular/tubular/internal/testnet"
)

func randomNet(rng *rand.Rand, gain float64) *graph.Graph {
	acts := []activation.Func{activation.Tanh, activation.Softplus, activation.ReLU, activation.SiLU}
	n := testnet.Random(rng, acts[rng.IntN(len(acts))], gain, 2+rng.IntN(8), 1+rng.IntN(6), 1+rng.IntN(6), 3)
	testnet.AddSkips(rng, n, gain)
	return n
}

func TestEnclosureHoldsThePreciseScores(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 60 {
		gain := []float64{1e-6, 1, 30}[i%3]
		n := randomNet(rng, gain)
		x := testnet.Normal(rng, n.Inputs, 2)
		for c, s := range graph.NewEncloser(n).Scores(n, x) {
			want := testnet.PreciseScores(n, x)[c]
			if !precise.Within(want, s.Lo, s.Hi) || gain <= 1 && s.Width() > 1e-11 {
				t.Fatalf("case %d: %v encloses %v badly", i, s, want)
			}
		}
	}
}

func TestEnclosureCountsEverySourceOfError(t *testing.T) {
	build := func() *graph.Graph {
		return &graph.Graph{Inputs: 3, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.ReLU, [][]float64{{1, 1, -1}}, 0),
			testnet.Layer(0, nil, [][]float64{{0}, {1}}, 0, 0),
		}}
	}
	for _, c := range []struct {
		name string
		edit func(*graph.Layer)
		x    []float64
		want float64
	}{
		{"cancellation", func(*graph.Layer) {}, []float64{0x1p60, 1, 0x1p60}, 1},
		{"bias radius", func(l *graph.Layer) { l.BiasRad = []float64{0.5} }, []float64{1, 0, 0}, 1.5},
		{"weight radius", func(l *graph.Layer) { testnet.Loosen(&l.Terms[0], 0.5, 0, 0) }, []float64{2, 0, 0}, 3},
		{"deviation", func(l *graph.Layer) { l.Dev = 0.25 }, []float64{1, 0, 0}, 1.25},
	} {
		n := build()
		c.edit(&n.Layers[0])
		if s := graph.NewEncloser(n).Scores(n, c.x)[1]; !s.Contains(c.want) {
			t.Errorf("%s: %v misses %v", c.name, s, c.want)
		}
	}
}

func TestLeaderNeedsAStrictLead(t *testing.T) {
	if c, ok := graph.Leader([]interval.I{{Lo: 0, Hi: 1}, {Lo: 2, Hi: 3}}); c != 1 || !ok {
		t.Errorf("a clear lead gave %d, %v", c, ok)
	}
	for _, other := range []interval.I{{Lo: 0, Hi: 2}, interval.Whole()} {
		if _, ok := graph.Leader([]interval.I{other, {Lo: 2, Hi: 3}}); ok {
			t.Errorf("a lead over %v was proved", other)
		}
	}
}

func TestGradientMatchesDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 20 {
		n := randomNet(rng, 1)
		pass, x, grad := graph.NewPass(n), testnet.Normal(rng, n.Inputs, 1), make([]float64, n.Inputs)
		pass.Forward(n, x)
		pass.Backward(n, graph.Margin{Plus: 2, Minus: 0}, grad)
		margin := func(i int, h float64) float64 {
			y := slices.Clone(x)
			y[i] += h
			scores := pass.Forward(n, y)
			return scores[2] - scores[0]
		}
		for i, g := range grad {
			if want := (margin(i, 1e-6) - margin(i, -1e-6)) / 2e-6; math.Abs(g-want) > 1e-7 {
				t.Fatalf("slope %d is %v, want %v", i, g, want)
			}
		}
	}
}

func TestSparseProductsMatchDense(t *testing.T) {
	sparse := graph.Sparse(3, 4, []int32{0, 2, 2, 3}, []int32{3, 0, 1}, []float64{2, -1, 5}, nil)
	for _, m := range []*graph.Matrix{sparse, graph.Dense(3, 4, sparse.Mat().Data, nil)} {
		y, abs, back := []float64{1, 1, 1}, make([]float64, 3), make([]float64, 4)
		m.AddMul(y, []float64{1, 2, 3, 4})
		m.AddAbs(abs, []float64{1, 2, 3, 4})
		m.AddMulT(back, []float64{1, 2, 3})
		if got := slices.Concat(y, abs, back); !slices.Equal(got, []float64{8, 1, 11, 9, 0, 10, -1, 15, 0, 2}) {
			t.Errorf("dense %v: got %v", m.IsDense(), got)
		}
	}
}

func TestFrameRestatesTheNetwork(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 30 {
		n := randomNet(rng, 1)
		// Few bits in each number keep the point itself exact.
		x0, scale, x := make([]float64, n.Inputs), make([]float64, n.Inputs), make([]float64, n.Inputs)
		for i := range x0 {
			x0[i], scale[i] = float64(rng.IntN(64))/8, float64(rng.IntN(4)*3)
		}
		f := graph.NewFrame(n, scale)
		v := slices.Repeat([]float64{-0.375}, len(f.Free))
		f.Point(x, x0, v)
		step := f.At(x0)
		for c, s := range graph.NewEncloser(step).Scores(step, v) {
			if want := testnet.PreciseScores(n, x)[c]; !precise.Within(want, s.Lo, s.Hi) || s.Width() > 1e-9 {
				t.Fatalf("%v encloses %v badly", s, want)
			}
		}
	}
}

// The row space must dominate B in the direction where its rows cancel, in which
// the rounding of a plain Cholesky factor would decide the sign.
func TestRowSpaceDominates(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 200 {
		row, twin := testnet.Normal(rng, 9, 1), testnet.Normal(rng, 9, 1e-7)
		for i := range twin {
			twin[i] += row[i]
		}
		f := graph.NewFrame(&graph.Graph{Inputs: 9, Layers: []graph.Layer{
			testnet.Layer(graph.Input, nil, [][]float64{row, twin}, 0, 0),
		}}, nil)
		gap := func(a, b []float64) *big.Float {
			sum := precise.F(0)
			for i := range a {
				d := precise.Sub(precise.F(a[i]), precise.F(b[i]))
				sum = precise.Add(sum, precise.Mul(d, d))
			}
			return sum
		}
		if !f.Reduced || gap(f.A.Row(0), f.A.Row(1)).Cmp(gap(row, twin)) < 0 {
			t.Fatalf("reduced %v: A falls short of B", f.Reduced)
		}
	}
}

func TestNormSurvivesExtremes(t *testing.T) {
	for _, unit := range []float64{0x1p-1060, 0x1p-600, 1, 0x1p600} {
		if got := graph.Norm([]float64{3 * unit, -4 * unit}) / unit; got < 5 || got > 5.001 {
			t.Errorf("at %g the norm is %v units", unit, got)
		}
	}
}

// A sparse row is summed in order, so this one overflows to −∞ on the way to a
// positive total, while its radius stays finite.
func TestEnclosureDistrustsAnOverflowedSum(t *testing.T) {
	const big = 0x1p1023
	row := graph.Sparse(1, 5, []int32{0, 5}, []int32{0, 1, 2, 3, 4}, []float64{-1, -1, 1, 1, 1}, nil)
	for _, act := range []activation.Func{activation.ReLU, activation.Softplus, activation.ELU(1)} {
		n := &graph.Graph{Inputs: 5, Layers: []graph.Layer{
			{Terms: []graph.Term{{From: graph.Input, W: row}}, Bias: []float64{0}, Act: act},
			testnet.Layer(0, nil, [][]float64{{0}, {1 / big}}, 0.5, 0),
		}}
		if s := graph.NewEncloser(n).Scores(n, slices.Repeat([]float64{big}, 5))[1]; !s.Contains(1) {
			t.Errorf("%s: %v misses 1", act.Name(), s)
		}
	}
}

// A runtime's NaN behaves so: it survives a weight of 0, and is lost if nothing reads it.
func TestAnUndefinedUnitSpoilsOnlyWhatReadsIt(t *testing.T) {
	for name, c := range map[string]struct {
		w       *graph.Matrix
		defined bool
	}{
		"unread":      {graph.Sparse(1, 2, []int32{0, 1}, []int32{0}, []float64{1}, nil), true},
		"read":        {graph.Dense(1, 2, []float64{1, 1}, nil), false},
		"zero weight": {graph.Dense(1, 2, []float64{1, 0}, nil), false},
	} {
		n := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.Log, [][]float64{{1}, {-1}}, 0, 0),
			{Terms: []graph.Term{{From: 0, W: c.w}}, Bias: []float64{0}, Act: activation.Tanh},
			testnet.Layer(1, nil, [][]float64{{0}, {1}}, 0, 0),
		}}
		x := []float64{2}
		enclosed, exact := graph.Bounded(graph.NewEncloser(n).Scores(n, x)), testnet.PreciseScores(n, x) != nil
		if enclosed != c.defined || exact != c.defined {
			t.Errorf("%s: defined is %v by the enclosure, and %v by the oracle", name, enclosed, exact)
		}
	}
}
