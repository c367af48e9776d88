package onnx

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testnet"
)

// Each graph is lowered by sums, and again as a large one is: with filters, and without folding.
func TestOperatorsMatchONNXRuntime(t *testing.T) {
	for _, c := range readCases[spelling](t, "operators") {
		t.Run(c.Name, func(t *testing.T) {
			for _, large := range []bool{false, true} {
				m, err := (&source{options: Options{Raw: true}, asLarge: large}).load(c.Name, func() []byte { return c.Model })
				if err != nil {
					t.Fatal(err)
				}
				for i, x := range c.Rows {
					got := forward(m.Net, x...)
					if !slices.EqualFunc(got, c.Outputs[i], func(a, b float64) bool { return math.Abs(a-b) <= 2e-5*(1+math.Abs(b)) }) {
						t.Errorf("large: %v, row %d: outputs %.4v, want %.4v", large, i, got, c.Outputs[i])
					}
				}
			}
		})
	}
}

func TestValidModelsLoad(t *testing.T) {
	load := func(name string) (*Model, error) { return Load(testenv.Data(t, "faults/models/"+name+".onnx")) }
	for name, test := range map[string]struct{ x, scores []float64 }{
		"legacy-broadcast": {[]float64{1, 1, 1}, []float64{2, 3, 4}},
		"pool-ceil-big":    {[]float64{1, 2, 4, 3}, []float64{2, 4}},
		"linclf-one-row":   {[]float64{1, 2, 3}, []float64{0, 5}},
		"small-cnn-64":     {make([]float64, 3*64*64), make([]float64, 10)},
	} {
		m, err := load(name)
		if err != nil {
			t.Error(err)
		} else if got := forward(m.Net, test.x...); !near(got, test.scores, 1e-12) {
			t.Errorf("%s: scores %v, want %v", name, got, test.scores)
		}
	}
	_, err := load("slice-negstep-intmax")
	wantRefusal(t, err, "runtimes differ")
}

func TestLegacyBroadcastAlongAnAxis(t *testing.T) {
	d := newDraft(1, 2, 2)
	d.opset = 6
	m := d.raw(t, d.nodeWith("Add", []string{"x", d.tensor(Float64, []float64{1, 2}, 2)}, intAttr("broadcast", 1), intAttr("axis", 1)))
	if got := forward(m.Net, 0, 0, 0, 0); !near(got, []float64{1, 1, 2, 2}, 0) {
		t.Errorf("outputs %v", got)
	}
}

func TestLabelsPassedThroughAreDropped(t *testing.T) {
	m, err := Load(testenv.Shared(t, "faults/models/mlnet-multiclass.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	if m.Net.Inputs != 8 || m.Head != Softmax || strings.Join(m.Labels, " ") != "1 2 3 4 5 6 7 8 9 10" {
		t.Errorf("%d inputs, head %q, labels %q", m.Net.Inputs, m.Head, m.Labels)
	}
}

// Loading ends by comparing the network with a plain evaluation of the file.
func TestLargeModelsLoad(t *testing.T) {
	for _, pattern := range []string{
		"robustness/cifar-resnet-20.onnx", "tables/adult-l*.onnx", "competition/ml4acopf/onnx/*", "competition/vit/onnx/pgd*",
	} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, ""), pattern))
		if len(paths) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			if _, err := (Options{Raw: true}).Load(path); err != nil {
				t.Error(err)
			}
		}
	}
}

// distinctWeights counts the weights that a matrix stores.
func distinctWeights(w *graph.Matrix) (n int) {
	seen := map[*float64]bool{}
	for _, b := range w.Blocks {
		if len(b.W.Data) > 0 && !seen[&b.W.Data[0]] {
			seen[&b.W.Data[0]], n = true, n+len(b.W.Data)
		}
	}
	return n
}

func TestLargeMatricesAreStoredOnce(t *testing.T) {
	const n = 600
	weights := testnet.Normal(rand.New(rand.NewPCG(6, 6)), n*n, 0.1)
	d := newDraft(-1, n)
	file := d.bytes(d.dense(d.node("Tanh", d.dense("x", n, weights...)), 2, weights[:2*n]...))
	var m *Model
	var err error
	// The weights take 8 bytes each, and so does their lattice, with its scratch space.
	if bytes := allocated(func() { m, err = Parse("wide", file) }); err != nil || bytes > 50*n*n {
		t.Fatalf("allocated %d bytes a weight, with the error %v", bytes/(n*n), err)
	}
	if !m.Net.Layers[0].Terms[0].W.IsDense() || len(m.Lattice) != n || m.Lattice[2][5] != weights[5*n+2] {
		t.Errorf("layers %v, with a lattice of %d rows", m.Layers, len(m.Lattice))
	}
}

func TestTooLargeAModelIsRefusedBeforeItsFormulas(t *testing.T) {
	d := newDraft(-1, 1, 64, 64)
	z := d.node("Conv", "x", d.tensor(Float64, slices.Repeat([]float64{1}, 40), 40, 1, 1, 1))
	file := d.bytes(d.node("GlobalAveragePool", d.node("Relu", z)))
	bytes := allocated(func() {
		_, err := (&source{frugality: 5}).load("large", func() []byte { return file })
		wantRefusal(t, err, "affine values")
	})
	if bytes > 16<<20 { // its formulas would take ten times that
		t.Errorf("allocated %d bytes", bytes)
	}
}

func BenchmarkLoadResNet20(b *testing.B) {
	path := testenv.Shared(b, "robustness/cifar-resnet-20.onnx")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(path); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRowsMayBeStackedOrLieAlongTheSecondAxis(t *testing.T) {
	d := newDraft(-1, 2)
	both := d.dense("x", 2, 1, 2, 3, 4)
	if got := forward(d.raw(t, d.node("Reshape", both, d.ints(-1, 1))).Net, 1, 1); !near(got, []float64{4, 6}, 0) {
		t.Errorf("stacked outputs %v", got)
	}
	if got := forward(d.raw(t, d.node("Reshape", d.dense("x", 1, 1, 2), d.ints(1, -1))).Net, 1, 1); !near(got, []float64{3}, 0) {
		t.Errorf("outputs along the second axis %v", got)
	}
	d.refused(t, "depends on the other rows", d.node("Reshape", d.node("Transpose", both), d.ints(-1, 1)))
	d.refused(t, "not one score for each class", d.node("Reshape", d.dense("x", 4, 1, 2, 3, 4, 5, 6, 7, 9), d.ints(-1, 2)))
}
