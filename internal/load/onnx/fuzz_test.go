package onnx

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/testenv"
)

// FuzzParse looks for panics, hangs and large allocations. It runs under a
// small share of the real limits, so that whatever escapes them stands out.
func FuzzParse(f *testing.F) {
	for _, s := range readSpellings(f) {
		f.Add(s.Model)
	}
	exports, err := filepath.Glob(testenv.Data(f, "zoo/exports/*.onnx"))
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range exports {
		f.Add(readFile(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m *Model
		var err error
		bytes := allocated(func() { m, err = (&source{frugality: 8}).load("fuzz", func() []byte { return data }) })
		if bytes > 256<<20+2000*uint64(len(data)) {
			t.Fatalf("allocated %d bytes", bytes)
		}
		if err != nil {
			return
		}
		scores := graph.NewPass(m.Net).Forward(m.Net, make([]float64, m.Net.Inputs))
		if len(scores) < 2 || len(scores) != len(m.Labels) || len(m.Layers) != len(m.Net.Layers) {
			t.Fatalf("%d scores for the labels %q", len(scores), m.Labels)
		}
	})
}

// randomFormula writes a graph of elementwise nodes that favours the patterns
// which the identities look for, and near misses of them.
func randomFormula(rng *rand.Rand) (d *draft, output string) {
	d = newDraft(-1, 2)
	values := []string{"x"}
	pick := func(from ...string) string { return from[rng.IntN(len(from))] }
	recent := func() string { return pick(values[max(0, len(values)-2):]...) }
	operand := func() string {
		switch rng.IntN(8) {
		case 0:
			return d.node("Sqrt", d.number(2))
		case 1, 2, 3:
			return d.number([]float64{0, 1, 1, -1, 0.5, 2, 3, -0.3}[rng.IntN(8)])
		}
		return pick(values...)
	}
	for range 2 + rng.IntN(6) {
		pair := []string{recent(), operand()}
		if rng.IntN(2) == 0 {
			slices.Reverse(pair)
		}
		switch rng.IntN(8) {
		case 0, 1, 2:
			output = d.node(pick("Exp", "Exp", "Log", "Sigmoid", "Tanh", "Softplus", "Erf", "Abs", "Relu", "Neg", "HardSigmoid", "Reciprocal"), recent())
		case 3:
			output = d.node("Where", d.node(pick("Greater", "LessOrEqual"), pick(values...), operand()), pair[0], pair[1])
		default:
			output = d.node(pick("Add", "Add", "Sub", "Mul", "Mul", "Mul", "Div", "Max", "Min"), pair...)
		}
		values = append(values, output)
	}
	return d, output
}

// A false identity shows up as a mismatch in the check that ends each load.
func TestRandomFormulasAreReadOrRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	const trials = 2500
	loaded := 0
	for i := range trials {
		d, output := randomFormula(rng)
		_, err := Parse("formula", d.bytes(output))
		if err == nil {
			loaded++
		} else if strings.Contains(err.Error(), "plain evaluation") {
			t.Errorf("formula %d: %v", i, err)
		}
	}
	if loaded < trials/4 {
		t.Errorf("only %d formulas loaded", loaded)
	}
}
