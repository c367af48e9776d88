package slopes

import (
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

func forecastOf(q question.Question) (root, power float64) {
	l, s := open(q)
	m, lead := weakest(l, q.Goal.All())
	return s.forecast.root(l.Question(), m, lead, farthest)
}

func TestForecastOfAPlane(t *testing.T) {
	plane := testnet.Margin(activation.ReLU, [][]float64{{3, 4}}, []float64{100}, []float64{1}, -88)
	for want, region := range map[float64]question.Region{
		2.4:      {},
		12.0 / 7: {Norm: question.LInf},
		4:        {Norm: question.LInf, Lo: []float64{-9, 0}, Hi: []float64{9, 9}},
	} {
		root, power := forecastOf(question.Question{Net: plane, Region: region, Goal: testnet.FirstLoses()})
		if math.Abs(root/want-1) > 0.01 || math.Abs(power-1) > 0.01 {
			t.Errorf("in %v the root is %v and the power %v, want %v and 1", region, root, power, want)
		}
	}
}

func TestForecastIsNearTheRadiusOfADeepNetwork(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for range 5 {
		n := testnet.Random(rng, activation.ReLU, 1.4, 100, 80, 80, 80, 80, 80, 80, 80, 80, 2)
		q := testnet.Ask(n, testnet.Normal(rng, n.Inputs, 1), question.Region{Norm: question.LInf})
		root, _ := forecastOf(q)
		if proved := prove(t, q, Query{}).Lower(); !(root < 1.2*proved && proved < 1.2*root) {
			t.Errorf("the forecast is %v, and the radius %v", root, proved)
		}
	}
}

// Every unit is relu(1 + the mean of v), so the margin vanishes at ½.
func TestACostlyGraphTakesOnePassIfItsForecastHolds(t *testing.T) {
	const inputs, rows, units = 72, 256, 1 << 17
	w := kernel.Mat{Rows: rows, Cols: inputs, Stride: inputs, Data: slices.Repeat([]float64{1.0 / inputs}, rows*inputs)}
	var blocks []graph.Block
	for k := 0; k < units; k += rows {
		blocks = append(blocks, graph.Block{Rows: graph.Count(k, k+rows), Cols: graph.Count(0, inputs), W: w})
	}
	net := &graph.Graph{Inputs: inputs, Layers: []graph.Layer{
		{Terms: []graph.Term{{From: graph.Input, W: graph.Blocked(units, inputs, blocks)}}, Bias: slices.Repeat([]float64{1}, units), Act: activation.ReLU},
		testnet.Layer(0, nil, [][]float64{slices.Repeat([]float64{1.0 / units}, units), make([]float64, units)}, 0, 0.5),
	}}
	l, s := open(question.Question{Net: net, Region: question.Region{Norm: question.LInf}, Goal: testnet.FirstLoses()})
	if passes := s.Radius(t.Context(), l, Query{Clauses: []int{0}}); !s.plan.Costly() || passes != 1 || l.Lower() < 0.49 || l.Lower() > 0.5 {
		t.Errorf("costly: %v; %d passes prove %v", s.plan.Costly(), passes, l.Lower())
	}
}
