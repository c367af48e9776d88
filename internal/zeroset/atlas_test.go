package zeroset

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/internal/subdivide"
)

var charted = flag.Int("charted", 2, "the number of random curves that TestChartsAgreeWithOtherCounts tries")

func bumps(rng *rand.Rand, n int) (source string) {
	for range n {
		source += fmt.Sprintf("+(%.3f)*exp(-4*(x-(%.3f))^2-4*(y-(%.3f))^2)", rng.NormFloat64(), 3*rng.Float64()-1.5, 3*rng.Float64()-1.5)
	}
	return source
}

func unionComponents(t *testing.T, s Set, box subdivide.Box, cells int) Topology {
	var u Union
	u.Add(s)
	return UnionComponents(t.Context(), u, box, subdivide.Limits{Cells: cells})
}

func leaving(t Topology) (count int) {
	for _, c := range t.Components {
		if c.Leaves {
			count++
		}
	}
	return count
}

// A plane curve is counted by its mesh, and again by charts once it is lifted into
// space. Where a condition cuts closed curves, each arc has two ends.
func TestChartsAgreeWithOtherCounts(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range *charted {
		f, h := bumps(rng, 6)+"-0.15", fmt.Sprintf("x*y-(%.3f)*x+(%.3f)", rng.NormFloat64(), rng.NormFloat64())
		want := Components(t.Context(), formulas(t, 2, f), cube(2, -1.5, 1.5), quick)
		lifted := formulas(t, 3, f+"+3*z-x*y", "3*z-x*y")
		got := unionComponents(t, lifted, cube(3, -1.5, 1.5), quick.Cells)
		if !got.Complete() || len(got.Components) != len(want.Components) || len(closed(got)) != len(closed(want)) || leaving(got) != leaving(want) {
			t.Fatalf("%s: the charts find %+v and leave %v, but the mesh %+v", f, got.Components, got.Undecided, want.Components)
		}
		if cut := unionComponents(t, lifted, cube(3, -1.5, 1.5), got.Cells-1-rng.IntN(got.Cells/3+1)); len(cut.Components) > len(want.Components) || len(closed(cut)) > len(closed(want)) {
			t.Fatalf("%s: a small budget claims %+v", f, cut.Components)
		}
		ends := Zeros(t.Context(), formulas(t, 2, f, h), cube(2, -3, 3), quick)
		arcs := unionComponents(t, formulas(t, 2, f, h+">0"), cube(2, -3, 3), quick.Cells)
		if !arcs.Complete() || 2*(len(arcs.Components)-len(closed(arcs))) != len(ends.Points) {
			t.Fatalf("%s where %s > 0: %+v with %d ends, undecided %v", f, h, arcs.Components, len(ends.Points), arcs.Undecided)
		}
	}
}

func TestAPointOfAGraphIsFoundWhereSlopesVaryWidely(t *testing.T) {
	s, box := formulas(t, 2, "y^3+y/1000-x"), cube(2, -1, 1)
	p := newCharter(s, box, s.NewEncloser()).pointOver(subdivide.Point{0.1255}, box, 1<<1)
	if y := p.X[1]; y.Lo < 0.5-1e-12 || y.Hi > 0.5+1e-12 {
		t.Errorf("the point is %v", p.X[:2])
	}
}
