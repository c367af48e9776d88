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
	"github.com/tubular/tubular/internal/testnet"
)

func TestDeepGraphsAreEnclosedSharply(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 2))
	for _, c := range []struct {
		act          activation.Func
		depth, width int
	}{{activation.ReLU, 30, 48}, {activation.Tanh, 40, 24}, {activation.ReLU, 12, 512}, {activation.SiLU, 30, 32}} {
		sizes := append(slices.Repeat([]int{c.width}, c.depth+1), 4)
		n := testnet.Random(rng, c.act, math.Sqrt2, sizes...)
		x := testnet.Normal(rng, c.width, 1)
		scores := graph.NewEncloser(n).Scores(n, x)
		for _, s := range scores {
			if !(s.Hi-s.Lo < 1e-7) {
				t.Errorf("%s, %d by %d: a score is in %v", c.act.Name(), c.depth, c.width, s)
			}
		}
		if c.width < 100 {
			holdsPreciseScores(t, n, x, scores)
		}
	}
}

// Large radii make the true error large enough to see. The true graph is one corner
// of those that the radii allow.
func TestTracedErrorsHoldEveryTrueGraph(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 3))
	for trial := range 60 {
		act := []activation.Func{activation.ReLU, activation.Tanh, activation.GELU}[trial%3]
		n := testnet.Random(rng, act, 2, 3, 6, 6, 6, 6, 6, 6, 2)
		if trial%2 == 0 {
			testnet.AddJoins(rng, n)
		}
		x, share := testnet.Normal(rng, 3, 1), math.Pow(10, -1-6*rng.Float64())
		pass := graph.NewPass(n)
		pass.Forward(n, x)
		pass.Backward(n, graph.Margin{Plus: 0, Minus: graph.None}, nil)
		stored := &graph.Graph{Inputs: 3, Layers: slices.Clone(n.Layers)}
		for l := range n.Layers {
			layer := &n.Layers[l]
			stored.Layers[l].BiasRad = slices.Repeat([]float64{share * (1 + 1e-6)}, layer.Width())
			layer.Bias = slices.Clone(layer.Bias)
			for k, adj := range pass.AdjZ[l] {
				layer.Bias[k] += math.Copysign(share, adj)
			}
		}
		holdsPreciseScores(t, n, x, graph.NewEncloser(stored).Scores(stored, x))
	}
}

// The first unit may be off by 0.01, and a chain copies it. The last reads it at a kink,
// further off than a first trace goes.
func TestAShortTraceKeepsEarlierErrors(t *testing.T) {
	const depth = 9
	n := &graph.Graph{Inputs: 1}
	for l := range depth {
		n.Layers = append(n.Layers, testnet.Layer(l-1, activation.ReLU, [][]float64{{1}}, 0))
	}
	n.Layers[0].BiasRad, n.Layers[depth-1].Bias[0] = []float64{0.01}, -1.001
	n.Layers = append(n.Layers, testnet.Layer(depth-1, nil, [][]float64{{1}}, 0))
	if score := graph.NewEncloser(n).Scores(n, []float64{1})[0]; !score.Contains(0.009) {
		t.Errorf("the score may be 0.009, but is enclosed in %v", score)
	}
}

func holdsPreciseScores(t *testing.T, n *graph.Graph, x []float64, scores []interval.I) {
	t.Helper()
	for c, exact := range testnet.PreciseScores(n, x) {
		if exact.Cmp(big.NewFloat(scores[c].Lo)) < 0 || exact.Cmp(big.NewFloat(scores[c].Hi)) > 0 {
			t.Errorf("score %d is %v, outside %v", c, exact, scores[c])
		}
	}
}
