package tubular

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/testenv"
	"github.com/tubular/tubular/internal/testnet"
)

// Whatever shape of network an exporter's file lowers to, the solver must serve it.
func TestEveryExportGetsBothEnds(t *testing.T) {
	root := testenv.Shared(t, "zoo")
	content, err := os.ReadFile(filepath.Join(root, "manifest.json"))
	if err != nil {
		t.Fatal(err)
	}
	var manifest struct {
		Models []struct{ File, Expect, Probe string }
	}
	if err := json.Unmarshal(content, &manifest); err != nil {
		t.Fatal(err)
	}
	for _, e := range manifest.Models {
		if !strings.HasPrefix(e.File, "exports/") {
			continue
		}
		t.Run(filepath.Base(e.File), func(t *testing.T) {
			m, err := Load(filepath.Join(root, e.File), ModelOptions{})
			if err != nil && e.Expect != "loads" {
				return // internal/load/onnx tests which are refused, and why
			} else if err != nil {
				t.Fatal(err)
			}
			data, err := LoadData(filepath.Join(root, strings.TrimSuffix(e.Probe, ".json")+".npy"), m, DataOptions{})
			if err != nil {
				t.Fatal(err)
			}
			result, err := Distance(t.Context(), m, data, DistanceOptions{Effort: EffortFast, Witnesses: true})
			if err != nil {
				t.Fatal(err)
			}
			mixed := slices.ContainsFunc(result.Rows, func(r Row) bool { return r.Class != result.Rows[0].Class })
			for _, r := range result.Rows {
				switch {
				case !(r.Lower > 0):
					t.Errorf("row %d has the lower bound %v", r.Row, r.Lower)
				case r.Witness == nil && mixed:
					t.Errorf("row %d has no witness", r.Row)
				case r.Witness != nil && testnet.PreciseClass(model.Graph(m), r.Witness.Point) == r.Class:
					t.Errorf("the witness of row %d keeps its class", r.Row)
				}
			}
		})
	}
}
