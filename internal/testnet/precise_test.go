package testnet

import (
	"testing"

	"github.com/tubular/tubular/internal/activation"
	"github.com/tubular/tubular/internal/network"
)

func TestAHugeSharedTermHidesNoLead(t *testing.T) {
	net := &network.Network{Inputs: 1, Layers: []network.Layer{
		Layer(network.Input, activation.Exp, [][]float64{{1}}, 0),
		Layer(0, nil, [][]float64{{0.3}, {0.3}}, 0, 0.001),
	}}
	if class := PreciseClass(net, []float64{700}); class != 1 {
		t.Errorf("got class %d", class)
	}
}
