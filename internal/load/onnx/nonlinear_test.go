package onnx

import (
	"math"
	"testing"

	"github.com/tubular/tubular/internal/graph"
)

func TestOnlyUnprovedDomainsAreWarnedOf(t *testing.T) {
	d := newDraft(-1, 2)
	wantWarning(t, d.load(t, d.chain(d.with("Add", "x", 1), "Log", "Relu")), "may be undefined")
	wantWarning(t, d.load(t, d.node("Relu", d.node("LayerNormalization", "x", d.number(2)))), "")
}

// Each of these is close to an activation, or may be undefined, and must stay the function that it is.
func TestFormulasOfOneValue(t *testing.T) {
	d := newDraft(-1, 1)
	times := func(a, b string) string { return d.node("Mul", a, b) }
	square := times("x", "x")
	for name, test := range map[string]struct {
		output string
		want   func(x float64) float64
	}{
		"square":             {square, func(x float64) float64 { return x * x }},
		"x² times a sigmoid": {times("x", times("x", d.node("Sigmoid", "x"))), func(x float64) float64 { return x * x * sigmoid(x) }},
		"rising Gaussian":    {d.node("Exp", square), func(x float64) float64 { return math.Exp(x * x) }},
		"gate of a tanh":     {times("x", d.chain("x", "Tanh", "Sigmoid")), func(x float64) float64 { return x * sigmoid(math.Tanh(x)) }},
		"GELU with a square": {
			times("x", d.node("Tanh", d.node("Sum", "x", d.with("Mul", square, 1e-9), d.with("Pow", "x", 3)))),
			func(x float64) float64 { return x * math.Tanh(x+1e-9*x*x+x*x*x) },
		},
		"Mish of a scaled softplus": {
			times("x", d.node("Tanh", d.with("Mul", d.node("Softplus", "x"), 1+1e-9))),
			func(x float64) float64 { return x * math.Tanh((1+1e-9)*softplus(x)) },
		},
		"pole":               {d.node("Reciprocal", d.from(1, d.node("Exp", "x"))), func(x float64) float64 { return 1 / (1 - math.Exp(x)) }},
		"softsign with pole": {d.node("Div", "x", d.from(1, d.node("Abs", "x"))), func(x float64) float64 { return x / (1 - math.Abs(x)) }},
		"x over x":           {d.node("Div", "x", "x"), func(x float64) float64 { return x / x }},
		"zero times a log":   {d.with("Mul", d.node("Log", "x"), 0), func(x float64) float64 { return 0 * math.Log(x) }},
		"log less itself":    {d.node("Sub", d.node("Log", "x"), d.node("Log", "x")), func(x float64) float64 { return 0 * math.Log(x) }},
		"exp of a log":       {d.chain("x", "Log", "Exp"), func(x float64) float64 { return math.Exp(math.Log(x)) }},
		"root of a square":   {d.node("Sqrt", square), math.Abs},
	} {
		t.Run(name, func(t *testing.T) {
			net := d.raw(t, test.output).Net
			for _, x := range []float64{-2, -1, -0.4, 0, 0.3, 1.7} {
				got, want := graph.NewEncloser(net).Scores(net, []float64{x})[0], test.want(x)
				if defined := isNumber(number(want)); defined && x != 0 && math.Abs(got.Mid()-want)+got.Width() > 1e-10 || !defined && got.Width() < 1e300 {
					t.Errorf("at %v it is enclosed by %v, want %v", x, got, want)
				}
			}
		})
	}
}
