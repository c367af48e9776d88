package relax

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

func TestSparseAndDenseWeightsGiveTheSameRanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	n := testnet.Convolutional(rng, activation.ReLU, 8, 6, 3, 5, 4)
	x := testnet.Normal(rng, n.Inputs, 1)
	dense := &graph.Graph{Inputs: n.Inputs}
	for _, layer := range n.Layers {
		w := layer.Terms[0].W
		layer.Terms = []graph.Term{{From: layer.Terms[0].From, W: graph.Dense(w.Rows, w.Cols, w.Mat().Data, nil)}}
		dense.Layers = append(dense.Layers, layer)
	}
	for _, region := range []question.Region{{Radius: 0.3}, {Radius: 0.03, Norm: question.LInf}} {
		got, want := started(testnet.Ask(n, x, region).Net, region).z, started(testnet.Ask(dense, x, region).Net, region).z
		for l := range want {
			for k, z := range want[l] {
				if !(math.Abs(got[l][k].Lo-z.Lo)+math.Abs(got[l][k].Hi-z.Hi) < 1e-7) {
					t.Fatalf("unit %d of layer %d: %v, but %v with dense weights", k, l, got[l][k], z)
				}
			}
		}
	}
}
