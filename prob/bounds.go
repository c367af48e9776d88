package prob

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/bound"
)

// ranked lists bounds with the best first: those that assume nothing unproved, and
// then the others. It leaves out any whose assumption has to be taken for false.
func ranked(p Probability, lists ...[]bound.Applied) []bound.Applied {
	list := append([]bound.Applied{}, slices.Concat(lists...)...)
	// No point that was tried is off the boundary, and every theorem fails if there is none.
	degenerate := slices.ContainsFunc(list, func(b bound.Applied) bool { return slices.Contains(b.Assumes, "nonzero") })
	list = slices.DeleteFunc(list, func(b bound.Applied) bool {
		return len(b.Assumes) > 0 && (degenerate || p.Proved != nil && log10Of(b) < math.Log10(float64(p.Proved.Lower)))
	})
	slices.SortStableFunc(list, func(a, b bound.Applied) int {
		return cmp.Or(cmp.Compare(min(len(a.Assumes), 1), min(len(b.Assumes), 1)), cmp.Compare(log10Of(a), log10Of(b)))
	})
	return list
}

func log10Of(b bound.Applied) float64 {
	switch {
	case b.Log10 != nil:
		return *b.Log10
	case b.Vacuous:
		return math.Inf(1)
	}
	return math.Inf(-1)
}
