package schedule

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/testenv"
)

// A baseline has the class of each row, and the nearest change that other tools found.
type baseline struct {
	Model, Data string
	Class       []int
	Upper       []float64
}

func readBaselines(t *testing.T) []baseline {
	content, err := os.ReadFile(testenv.Data(t, "zoo/baselines.json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct{ Models []baseline }
	if err := json.Unmarshal(content, &file); err != nil || len(file.Models) == 0 {
		t.Fatalf("no baselines: %v", err)
	}
	return file.Models
}

func (b baseline) load(t *testing.T) (*graph.Graph, [][]float64) {
	locate := testenv.Data
	if path.Dir(b.Model) == "public" {
		locate = testenv.Shared
	}
	model, err := onnx.Load(locate(t, "zoo/"+b.Model))
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(testenv.Data(t, "zoo/"+b.Data))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	data, err := table.Read(file, table.Options{Shape: []int{model.Net.Inputs}})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := data.All()
	if err != nil {
		t.Fatal(err)
	}
	return model.Net, rows[:len(b.Class)]
}

// bruteForce returns the distance to the nearest change of class, up to limit, that
// a fine polar grid about a point of the plane meets.
func bruteForce(net *graph.Graph, x []float64, limit float64) float64 {
	const rays, rings = 720, 12
	pass := graph.NewPass(net)
	class := graph.Best(pass.Forward(net, x))
	for ray := range rays {
		sin, cos := math.Sincos(2 * math.Pi * float64(ray) / rays)
		changed := func(r float64) bool {
			return graph.Best(pass.Forward(net, []float64{x[0] + r*cos, x[1] + r*sin})) != class
		}
		for ring := 1.0; ring <= rings; ring++ {
			if outer := limit * ring / rings; changed(outer) {
				for inner := outer - limit/rings; outer-inner > 1e-10*outer; {
					if mid := (inner + outer) / 2; changed(mid) {
						outer = mid
					} else {
						inner = mid
					}
				}
				limit = outer
				break
			}
		}
	}
	return limit
}

// A quick run takes a few rows of each model. With -cases it takes that many.
func TestSoundnessOnBaselines(t *testing.T) {
	for _, b := range readBaselines(t) {
		t.Run(path.Base(b.Model), func(t *testing.T) {
			net, rows := b.load(t)
			count, large := *cases, net.Inputs > 100
			switch {
			case large && testing.Short():
				t.Skip("a large model")
			case count == 0 && large:
				count = 1
			case count == 0:
				count = 3
			}
			solver := New(net, Options{}).NewSolver()
			for i, x := range rows[:min(count, len(rows))] {
				r, err := solver.Solve(t.Context(), x, nil)
				if err != nil || r.Class != b.Class[i] || r.Lower > b.Upper[i] || r.Point == nil {
					t.Fatalf("row %d: class %d from %v to %v (%v), but class %d ends within %v", i, r.Class, r.Lower, r.Upper, err, b.Class[i], b.Upper[i])
				}
				if err := (&trap{rng: rand.New(rand.NewPCG(*seed, 0)), net: net, x: x}).fault(r); err != nil {
					t.Errorf("row %d: from %v to %v: %v", i, r.Lower, r.Upper, err)
				}
				if net.Inputs != 2 {
					continue
				}
				if d := bruteForce(net, x, 2*r.Upper); r.Lower > d || d > 1.001*r.Upper {
					t.Errorf("row %d: from %v to %v, but brute force gives %v", i, r.Lower, r.Upper, d)
				}
			}
		})
	}
}
