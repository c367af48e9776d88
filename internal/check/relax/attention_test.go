package relax

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/testnet"
)

// squares returns a layer that multiplies each of n outputs of layer from by itself.
func squares(from, n int) graph.Layer {
	rows := make([]graph.Row, 2*n)
	for k := range rows {
		rows[k] = graph.Row{Cols: []int32{int32(k % n)}, Val: []float64{1}}
	}
	return graph.Layer{Terms: []graph.Term{{From: from, W: graph.FromRows(n, rows)}}, Bias: make([]float64, 2*n), Op: graph.Product{}}
}

// The copied units are 1 + v and 1 − v, but intervals alone give them the radius 3.
func TestCopiesTakeTheRangesOfLinearSources(t *testing.T) {
	for _, costly := range []bool{false, true} {
		n := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
			testnet.Layer(graph.Input, activation.Identity, [][]float64{{2}, {1}}, 0, 0),
			testnet.Layer(0, activation.Identity, [][]float64{{1, -1}, {-1, 1}}, 1, 1),
			squares(1, 2),
			testnet.Layer(2, nil, [][]float64{{1, 0}, {0, 1}}, 1, 0),
		}}
		q, r := testnet.Ask(n, []float64{0}, question.Region{Radius: 1}), newRelaxer(n)
		r.costly = costly
		z, _ := r.Ranges(q.Net, q.Region, nil, chords, nil)
		for _, got := range z[2] {
			if !r.layers[2].copies || !(got.Lo <= 0 && got.Hi >= 2 && got.Width() < 2+1e-9) {
				t.Errorf("a copy has the range %v, want [0, 2]", got)
			}
		}
	}
}

func TestASmoothLayerIsLeftToIntervalsOnlyIfTheyAreAsGood(t *testing.T) {
	const n = 1200
	rng := rand.New(rand.NewPCG(5, 5))
	for _, positive := range []bool{true, false} {
		net := testnet.Random(rng, activation.Tanh, 1, n, n, n, 1, 2)
		for l := 0; l < 2 && positive; l++ {
			w := net.Layers[l].Terms[0].W.Mat().Data
			for i := range w {
				w[i] = math.Abs(w[i]) / n
			}
		}
		net.Layers = slices.Insert(net.Layers, 3, squares(2, 1))
		net.Layers[4].Terms[0].From = 3
		r := NewPlan(graph.NewPlainFrame(net, nil)).NewRelaxer()
		r.Ranges(net, question.Region{Norm: question.LInf, Radius: 1e-4}, nil, chords, nil)
		if left := r.Work() < 2*n*n*n; left != positive {
			t.Errorf("with positive weights %v, the pass took %d multiplications", positive, r.Work())
		}
	}
}
