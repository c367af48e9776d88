package onnx

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
)

// spelling is a model written by testdata/spellings.py, with ONNX Runtime's outputs.
type spelling struct {
	Name          string
	Model         []byte
	Layers        *string
	Head          Head
	Rows, Outputs [][]float64
}

func readSpellings(t testing.TB) []spelling { return readCases[spelling](t, "spellings") }

// readCases reads what a script in testdata wrote.
func readCases[T any](t testing.TB, script string) (cases []T) {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(readFile(t, "testdata/"+script+".json.gz")))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.NewDecoder(r).Decode(&cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestSpellingsMatchONNXRuntime(t *testing.T) {
	for _, s := range readSpellings(t) {
		t.Run(s.Name, func(t *testing.T) {
			m, err := Parse(s.Name, s.Model)
			if err != nil {
				t.Fatal(err)
			}
			if m.Head != s.Head {
				t.Fatalf("head %q, want %q", m.Head, s.Head)
			}
			got := mapped(m.Own.Hidden(), func(l graph.Layer) string {
				if l.Op != nil {
					return "op"
				}
				return l.Act.Name()
			})
			if s.Layers != nil && !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(*s.Layers))) {
				t.Errorf("layers %v, want %s", got, *s.Layers)
			}
			for i, layer := range m.Own.Layers {
				if (layer.Dev != 0) != (i == 0 && (strings.HasSuffix(s.Name, "switched") || s.Name == "gelu-tanh by its function body")) {
					t.Errorf("layer %d deviates by %g", i, layer.Dev)
				}
			}
			for i, x := range s.Rows {
				if got := throughHead(m.Head, forward(m.Own, x...)); !near(got, s.Outputs[i], 2e-5) {
					t.Errorf("row %d: outputs %v, want %v", i, got, s.Outputs[i])
				}
			}
		})
	}
}
