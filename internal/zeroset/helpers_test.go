package zeroset

import (
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// quick is a budget that every decidable test case fits in.
var quick = subdivide.Limits{Cells: 60_000}

func formulas(t testing.TB, dim int, sources ...string) subdivide.Field {
	t.Helper()
	var all []*expr.Expr
	for _, s := range sources {
		e, err := expr.Parse(s)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, e)
	}
	return subdivide.Formulas(dim, all...)
}

func cube(n int, lo, hi float64) subdivide.Box {
	return subdivide.NewBox(slices.Repeat([]interval.I{{Lo: lo, Hi: hi}}, n)...)
}

// covered reports whether p lies in an undecided cluster.
func covered(l Leftover, p subdivide.Point) bool {
	return slices.ContainsFunc(l.Undecided, func(b subdivide.Box) bool { return b.Holds(subdivide.PointBox(b.N, p)) })
}
