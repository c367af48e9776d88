package onnx

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/testenv"
)

// zooEntry is a model of a zoo's manifest.
type zooEntry struct {
	File, Expect, Probe string
	Features, Classes   int
	Tolerance           float64
	Labels              []json.RawMessage `json:"class_labels"`
	Output              string            `json:"score_output"`
	Kind                string            `json:"score_kind"`
}

// probe holds ONNX Runtime's outputs on a few rows.
type probe struct {
	Inputs    string
	Outputs   map[string]json.RawMessage
	Predicted []int
}

func decodeJSON[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readRows(t *testing.T, path string) []float64 {
	t.Helper()
	data := string(readFile(t, path))
	var wide []float64
	if npyio.Read(strings.NewReader(data), &wide) == nil {
		return wide
	}
	var narrow []float32
	if err := npyio.Read(strings.NewReader(data), &narrow); err != nil {
		t.Fatal(err)
	}
	return mapped(narrow, func(x float32) float64 { return float64(x) })
}

// zooRefusals are the files that are not read, with what the message must say.
var zooRefusals = map[string]string{
	"dynamo-softplus-low-threshold": "(Where): it switches",
	"legacy-int8-dynamic":           "(DynamicQuantizeLinear): this operator is not supported: rounded activations",
	"legacy-int8-qdq":               "(QuantizeLinear): rounded activations",
	"legacy-lstm":                   "(LSTM): this operator is not supported: export by tracing",
	"legacy-ort-optimized":          "(com.microsoft:FusedGemm): this operator is not supported: it is private",
	"sklearn-random-forest":         "(ai.onnx.ml:TreeEnsembleClassifier): this operator is not supported: a tree",
	"sklearn-svc-rbf":               "(ai.onnx.ml:SVMClassifier): this operator is not supported: kernel machines",
}

func TestZooMatchesProbes(t *testing.T) {
	root := testenv.Shared(t, "zoo")
	manifest := decodeJSON[struct{ Models []zooEntry }](t, readFile(t, filepath.Join(root, "manifest.json")))
	for _, e := range manifest.Models {
		name := strings.TrimSuffix(filepath.Base(e.File), ".onnx")
		t.Run(name, func(t *testing.T) {
			m, err := Load(filepath.Join(root, e.File))
			if want, ok := zooRefusals[name]; ok {
				wantRefusal(t, err, want)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			e.checkDescription(t, m)
			e.checkProbe(t, m, root)
		})
	}
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func (e zooEntry) checkDescription(t *testing.T, m *Model) {
	if m.Net.Inputs != e.Features || m.Net.Classes() != e.Classes {
		t.Fatalf("%d inputs and %d classes, want %d and %d", m.Net.Inputs, m.Net.Classes(), e.Features, e.Classes)
	}
	if e.Expect != "unsupported" && m.Net.Smooth() != (e.Expect != "nonsmooth") {
		t.Errorf("smooth is %v for a model marked %s", m.Net.Smooth(), e.Expect)
	}
	labels := mapped(e.Labels, func(l json.RawMessage) string { return strings.Trim(string(l), `"`) })
	if e.Labels == nil {
		labels = mapped(upTo(e.Classes), func(i int) string { return fmt.Sprint(i) })
	}
	if !slices.Equal(m.Labels, labels) {
		t.Errorf("labels %q, want %q", m.Labels, labels)
	}
	heads := map[string][]Head{
		"logits": {Logits}, "costs": {Logits}, "probabilities": {Softmax, Sigmoids}, "log-probabilities": {Softmax},
		"single-logit": {SingleLogit}, "single-probability": {SingleProbability}, "label": {LabelOnly},
	}
	if !slices.Contains(heads[e.Kind], m.Head) {
		t.Errorf("head %q for outputs that are %s", m.Head, e.Kind)
	}
}

func (e zooEntry) checkProbe(t *testing.T, m *Model, root string) {
	p := decodeJSON[probe](t, readFile(t, filepath.Join(root, e.Probe)))
	rows := readRows(t, filepath.Join(root, "probes", filepath.Base(p.Inputs)))
	for r, want := range decodeJSON[[][]float64](t, p.Outputs[e.Output]) {
		scores := forward(m.Own, rows[r*e.Features:][:e.Features]...)
		if best := graph.Best(forward(m.Net, rows[r*e.Features:][:e.Features]...)); best != p.Predicted[r] && e.Kind != "costs" {
			t.Errorf("row %d: class %d, want %d", r, best, p.Predicted[r])
		}
		got := throughHead(m.Head, scores)
		if e.Kind == "log-probabilities" {
			got = mapped(got, math.Log)
		}
		if !near(got, want, e.Tolerance) {
			t.Errorf("row %d: outputs %v, want %v", r, got, want)
		}
	}
}

func near(got, want []float64, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
}

// throughHead returns the output that a head's documentation promises.
func throughHead(head Head, scores []float64) []float64 {
	switch head {
	case Softmax:
		return mapped(scores, func(s float64) float64 {
			sum := 0.0
			for _, other := range scores {
				sum += math.Exp(other - s)
			}
			return 1 / sum
		})
	case Sigmoids:
		return mapped(scores, sigmoid)
	case SingleLogit:
		return scores[1:]
	case SingleProbability:
		return []float64{sigmoid(scores[1] - scores[0])}
	case LabelOnly:
		return []float64{float64(graph.Best(scores))}
	}
	return scores
}
