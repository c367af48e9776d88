package zeroset

import (
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// quick is a budget that every decidable test case fits in.
var quick = subdivide.Limits{Cells: 60_000}

// formulas returns the set where all are 0, but for those that are comparisons.
func formulas(t testing.TB, dim int, sources ...string) Set {
	t.Helper()
	system := expr.System{Dim: dim}
	for _, source := range sources {
		if strings.ContainsAny(source, "<>") {
			system.Where = append(system.Where, source)
		} else {
			system.Equations = append(system.Equations, source)
		}
	}
	parsed, err := system.On(expr.Domain{})
	if err != nil {
		t.Fatal(err)
	}
	s := Set{Field: subdivide.Formulas(dim, parsed.Formulas()...), Equations: len(parsed.Equations), Cases: [][]Condition{nil}}
	for i, c := range parsed.Conditions {
		s.Cases[0] = append(s.Cases[0], Condition{Output: s.Equations + i, Strict: c.Strict})
	}
	return s
}

func cube(n int, lo, hi float64) subdivide.Box {
	return subdivide.NewBox(slices.Repeat([]interval.I{{Lo: lo, Hi: hi}}, n)...)
}

// covered reports whether p lies in an undecided cluster.
func covered(l Leftover, p subdivide.Point) bool {
	return slices.ContainsFunc(l.Undecided, func(b subdivide.Box) bool { return b.Holds(subdivide.PointBox(b.N, p)) })
}
