package zeroset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

func closed(t Topology) (genera []int) {
	for _, c := range t.Components {
		if c.Closed() {
			genera = append(genera, c.Genus)
		}
	}
	slices.Sort(genera)
	return genera
}

// checkPoints requires each component's point to be sharp and to span a change of
// sign, and each vertex to be near the zero set.
func checkPoints(t *testing.T, name string, f subdivide.Field, top Topology) {
	t.Helper()
	enc, jets := f.NewEncloser(), make([]subdivide.Jet, 1)
	for _, c := range top.Components {
		first := enc.Values(corner(c.Point, 0))[0].Sign()
		last := enc.Values(corner(c.Point, 1<<c.Point.N-1))[0].Sign()
		if reach := c.Point.Reach(); first == last || slices.Max(reach[:]) > 1e-6 {
			t.Errorf("%s: %v has the signs %d and %d", name, c.Point, first, last)
		}
	}
	for _, v := range top.Vertices {
		near := subdivide.PointBox(f.Dim(), v)
		for j := range near.N {
			near.X[j] = interval.Ball(v[j], 5e-3)
		}
		if enc.Enclose([]subdivide.Box{near}, jets); jets[0].Value.Sign() != 0 {
			t.Fatalf("%s: the vertex %v is off the zero set", name, v)
		}
	}
}

func TestKnownTopologies(t *testing.T) {
	for _, c := range []struct {
		name, source string
		n, count     int
		closed       []int
		complete     bool
	}{
		{"three points", "x^3-x", 1, 3, []int{0, 0, 0}, true},
		{"circle", "x^2+y^2-1", 2, 1, []int{0}, true},
		{"nested circles", "(x^2+y^2-1)*(x^2+y^2-2)", 2, 2, []int{0, 0}, true},
		{"tiny circle", "(x-0.3)^2+y^2-1e-16", 2, 1, []int{0}, true},
		{"one circle, four arcs", "x^2+y^2-4.0001", 2, 4, nil, true},
		{"circle just inside", "x^2+y^2-3.9999", 2, 1, []int{0}, true},
		{"line", "y", 2, 1, nil, true},
		{"through two corners", "x-y", 2, 1, nil, true},
		{"the four corners alone", "x^2+y^2-8", 2, 4, nil, true},
		{"the eight corners alone", "x^2+y^2+z^2-12", 3, 8, nil, true},
		{"a plane through three corners", "x+y+z-2", 3, 1, nil, true},
		{"points at both ends", "x^2-4", 1, 2, []int{0, 0}, true},
		{"near crossing", "x*y-1e-12", 2, 2, nil, true},
		{"circles 1e-6 apart", "((x-0.5)^2+y^2-0.25)*((x+0.500001)^2+y^2-0.25)", 2, 2, []int{0, 0}, true},
		{"empty", "x^2+y^2+1", 2, 0, nil, true},
		{"crossing", "x*y", 2, 1, nil, false},
		{"crossing beside a circle", "x*y*((x-1)^2+(y-1)^2-0.25)", 2, 2, []int{0}, false},
		{"isolated point", "x^2+y^2", 2, 0, nil, false},
		{"zero function", "0", 2, 0, nil, false},
		{"zero function in disguise", "tanh(x+y)-tanh(y+x)", 2, 0, nil, false},
		{"touches the box", "x^2+y^2-4", 2, 1, nil, false},
		{"a face of the box", "x-2", 2, 0, nil, false},
		{"sphere", "x^2+y^2+z^2-1", 3, 1, []int{0}, true},
		{"torus and sphere", "((x^2+y^2+z^2+0.91)^2-4*(x^2+y^2))*(x^2+y^2+(z-1.2)^2-0.16)", 3, 2, []int{0, 1}, true},
		{"double torus", "((x^2+y^2)^2-2*(x^2-y^2))^2+z^2-0.09", 3, 1, []int{2}, true},
		{"two sheets", "z^2-x^2-y^2-0.001", 3, 2, nil, true},
		{"one sheet", "z^2-x^2-y^2+0.001", 3, 1, nil, true},
		{"cylinder", "x^2+y^2-1", 3, 1, nil, true},
	} {
		f := formulas(t, c.n, c.source)
		got := Components(t.Context(), f, cube(c.n, -2, 2), subdivide.Limits{Cells: 200_000})
		checkPoints(t, c.name, f, got)
		if len(got.Components) != c.count || !slices.Equal(closed(got), c.closed) || got.Complete() != c.complete || got.OutOfCells {
			t.Errorf("%s: %d components, closed %v, in %d cells, undecided %v", c.name, len(got.Components), closed(got), got.Cells, got.Undecided)
		}
	}
}

func TestConcentricCirclesAreNeverProvedOne(t *testing.T) {
	got := Components(t.Context(), formulas(t, 2, "(x^2+y^2-1)*(x^2+y^2-1.000002)"), cube(2, -2, 2), quick)
	if got.Complete() && len(got.Components) != 2 || len(got.Components) > 2 {
		t.Errorf("%d components, undecided %v", len(got.Components), got.Undecided)
	}
}

// Whatever the budget, the count is a minimum and what is called closed is so.
func TestPlantedCircles(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 5))
	for range 25 {
		var circles [][3]float64
		var factors []string
		for range 6 {
			c := [3]float64{2*rng.Float64() - 1, 2*rng.Float64() - 1, 0.01 + 0.9*math.Pow(rng.Float64(), 2)}
			if !slices.ContainsFunc(circles, func(o [3]float64) bool {
				d := math.Hypot(c[0]-o[0], c[1]-o[1])
				return math.Abs(c[2]-o[2])-0.02 < d && d < c[2]+o[2]+0.001
			}) {
				circles = append(circles, c)
				factors = append(factors, fmt.Sprintf("((x-(%g))^2+(y-(%g))^2-%g^2)", c[0], c[1], c[2]))
			}
		}
		f := formulas(t, 2, strings.Join(factors, "*"))
		full := Components(t.Context(), f, cube(2, -2, 2), quick)
		if len(closed(full)) != len(circles) || len(full.Components) != len(circles) || !full.Complete() {
			t.Fatalf("%v: %+v", circles, full.Components)
		}
		for _, line := range full.Polylines() {
			if line.Points[0] != line.Points[len(line.Points)-1] {
				t.Fatalf("%v: a circle is drawn open", circles)
			}
		}
		cut := Components(t.Context(), f, cube(2, -2, 2), subdivide.Limits{Cells: full.Cells - 1 - rng.IntN(full.Cells/3)})
		if len(cut.Components) > len(circles) || cut.Complete() {
			t.Fatalf("%v, cut short: %+v", circles, cut.Components)
		}
	}
}

// In a closed, oriented surface, every edge is run once in each direction.
func TestSurfacesHaveNoCracks(t *testing.T) {
	got := Components(t.Context(), formulas(t, 3, "(x+y/3)^2+(y-z/2)^2+400*(z+x/5)^2-1"), cube(3, -2, 2), subdivide.Limits{})
	runs, polygons := map[[2]int]int{}, 0
	for _, face := range got.Faces {
		if len(face.Vertices) > 6 {
			polygons++
		}
		for i, v := range face.Vertices {
			runs[[2]int{v, face.Vertices[(i+1)%len(face.Vertices)]}]++
		}
	}
	for e, count := range runs {
		if count != runs[[2]int{e[1], e[0]}] {
			t.Fatalf("edge %v is a crack", e)
		}
	}
	if !slices.Equal(closed(got), []int{0}) || polygons == 0 {
		t.Errorf("closed %v, with %d mended polygons", closed(got), polygons)
	}
}

func TestGridComponents(t *testing.T) {
	for _, c := range []struct{ n, m, want int }{{1, 4, 6}, {2, 0, 1}, {2, 6, 16}, {3, 2, 8}} {
		grid := Grid(c.n, c.m)
		got := Components(t.Context(), grid.Set(), grid.Box(), subdivide.Limits{})
		if len(got.Components) != c.want || len(closed(got)) != c.want || !got.Complete() {
			t.Errorf("%+v: %d components, undecided %v", c, len(got.Components), got.Undecided)
		}
	}
}

// A rectifier's boundary has corners. Its topology is certified, not its smoothness.
func TestKinkedCurve(t *testing.T) {
	net := &graph.Graph{Inputs: 2}
	addLayer(net, activation.ReLU, []float64{1, 0, -1, 0, 0, 1, 0, -1}, make([]float64, 4))
	addOutput(net, []float64{1, 1, 1, 1}, -1)
	diamond := Specimen{Net: net}.Set()
	if got := Components(t.Context(), diamond, cube(2, -2, 2), quick); len(closed(got)) != 1 || !got.Complete() {
		t.Errorf("%+v, undecided %v", got.Components, got.Undecided)
	}
	if got := Smooth(t.Context(), diamond, cube(2, -2, 2), quick); len(got.Undecided) != 4 || !covered(got, subdivide.Point{0, 1}) {
		t.Errorf("undecided %v", got.Undecided)
	}
}

func TestLeadIsMarked(t *testing.T) {
	// The pair ties on the unit circle, and leads where x > 0.
	pair := Set{Field: formulas(t, 2, "x^2+y^2-1", "x"), Equations: 1, Margins: 1}
	got := Components(t.Context(), pair, cube(2, -2, 2), quick)
	seen := map[Lead]int{}
	for _, line := range got.Polylines() {
		seen[line.Lead]++
		for _, p := range line.Points {
			if line.Lead == Leads && p[0] <= 0 || line.Lead == Trails && p[0] >= 0 || line.Lead == LeadUnknown && math.Abs(p[0]) > 0.1 {
				t.Errorf("%v is marked %v", p, line.Lead)
			}
		}
	}
	if c := got.Components[0]; seen[Leads] != 1 || seen[Trails] != 1 || seen[LeadUnknown] != 2 || !c.Leading || !c.Trailing {
		t.Errorf("runs %v of %+v", seen, c)
	}
}

func benchmarkGridComponents(b *testing.B, n, m, want int) {
	grid := Grid(n, m)
	for b.Loop() {
		got := Components(b.Context(), grid.Set(), grid.Box(), subdivide.Limits{Threads: 1})
		if len(closed(got)) != want || !got.Complete() {
			b.Fatalf("%d components, undecided %v", len(got.Components), got.Undecided)
		}
		b.ReportMetric(float64(got.Cells), "cells")
	}
}

func BenchmarkGridComponents2(b *testing.B) { benchmarkGridComponents(b, 2, 30, 256) }
func BenchmarkGridComponents3(b *testing.B) { benchmarkGridComponents(b, 3, 4, 27) }

// A reflection moves every cut, and must change no count. Each closed component
// has at least two points in a fibre, by Lemma 4.10.
func TestReflectionChangesNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 9))
	seen := 0
	for trial := range 12 {
		n := 2 + trial/10
		s := RandomDeep(rng, n, 14-3*n, 1+trial%2)
		s.Net.Layers[0].Act = activation.Gaussian
		axes := [][]float64{make([]float64, n), make([]float64, n), make([]float64, n)}[:n]
		for j := range axes {
			axes[j][j] = -1
		}
		mirror := Specimen{subdivide.Section(s.Net, make([]float64, n), axes), s.Side}
		a := Components(t.Context(), s.Set(), s.Box(), subdivide.Limits{})
		b := Components(t.Context(), mirror.Set(), s.Box(), subdivide.Limits{})
		if !a.Complete() || !b.Complete() || len(a.Components) != len(b.Components) || !slices.Equal(closed(a), closed(b)) {
			t.Fatalf("trial %d: %+v against %+v", trial, a.Components, b.Components)
		}
		v := RandomDirection(rng, n)
		p, q := Fibre(t.Context(), s.Set(), s.Box(), nil, v, subdivide.Limits{}), Fibre(t.Context(), mirror.Set(), s.Box(), nil, v, subdivide.Limits{})
		if !p.Complete() || len(p.Points) != len(q.Points) || len(p.Points) < 2*len(closed(a)) {
			t.Fatalf("trial %d: fibres of %d and %d points, on %d closed components", trial, len(p.Points), len(q.Points), len(closed(a)))
		}
		seen += len(closed(a))
	}
	if seen == 0 {
		t.Error("no trial had a closed component")
	}
}
