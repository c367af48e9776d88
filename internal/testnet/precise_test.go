package testnet

import (
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
)

func TestAHugeSharedTermHidesNoLead(t *testing.T) {
	net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{
		Layer(graph.Input, activation.Exp, [][]float64{{1}}, 0),
		Layer(0, nil, [][]float64{{0.3}, {0.3}}, 0, 0.001),
	}}
	if class := PreciseClass(net, []float64{700}); class != 1 {
		t.Errorf("got class %d", class)
	}
}
