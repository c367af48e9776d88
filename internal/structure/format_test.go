package structure

import (
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/testnet"
)

func TestFormatsOfProductsAndPartialActivations(t *testing.T) {
	one := [][]float64{{1}}
	for _, c := range []struct {
		inner, outer activation.Func
		bias         float64
		formula      string // the same function, or "" if there is no format on the whole line
	}{
		{activation.Square, activation.Rsqrt, 1, "1/sqrt(x^2+1)"}, {activation.Square, activation.Rsqrt, 0, ""},
		{activation.Exp, activation.Log, 0, "log(exp(x))"}, {activation.Exp, activation.Log, -1e-300, ""},
		{activation.Tanh, activation.Sin, 0, "sin(tanh(x))"}, {activation.Identity, activation.Sin, 0, ""},
		{activation.Tanh, activation.Reciprocal, 0, ""}, {activation.Square, activation.Square, 1, "(x^2+1)^2"},
		{activation.Tanh, nil, 0, "tanh(x)^2"},
	} {
		outer := testnet.Layer(0, c.outer, one, c.bias)
		if c.outer == nil {
			outer = testnet.Layer(0, nil, [][]float64{{1}, {1}}, 0, 0)
			outer.Op = graph.Product{}
		}
		net := &graph.Graph{Inputs: 1, Layers: []graph.Layer{testnet.Layer(graph.Input, c.inner, one, 0), outer, testnet.Layer(1, nil, [][]float64{{0}, {1}}, 0, 0)}}
		got := OfNetwork(net, nil).Format
		if (got == nil) != (c.formula == "") {
			t.Errorf("%v after %v, with bias %v: the format is %v", c.outer, c.inner.Name(), c.bias, got)
		} else if got != nil {
			if want := parse(t, c.formula).Format(); got.Alpha < want.Alpha || got.Beta != want.Beta || got.S != want.S {
				t.Errorf("%s has the format %v, but its network %v", c.formula, want, got)
			}
		}
	}
}
