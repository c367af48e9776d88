package zeroset

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/subdivide"
)

// A reducer subtracts multiples of some equations from other functions, which changes
// nothing on their zeros. Choosing the multiples by Gaussian elimination cancels the
// slopes across the zero set, so that an enclosure sees only the change along it.
type reducer struct {
	box subdivide.Box
	// rows holds the equations, each reduced by those before it.
	rows   []subdivide.Jet
	pivots [maxDim + 1]int
	// dependent is the set of the pivots.
	dependent axes
}

func (r *reducer) set(b subdivide.Box, equations []subdivide.Jet) {
	r.box, r.rows, r.dependent = b, r.rows[:0], 0
	reach := b.Reach()
	for k := range equations {
		row := r.reduce(equations[k])
		pivot, largest := 0, -1.0
		for a := range b.N {
			if size := math.Abs(row.Slope[a].Mid()) * reach[a]; !r.dependent.has(a) && size > largest {
				pivot, largest = a, size
			}
		}
		r.rows, r.pivots[k], r.dependent = append(r.rows, row), pivot, r.dependent|1<<pivot
	}
}

func (r *reducer) reduce(f subdivide.Jet) subdivide.Jet {
	for k := range r.rows {
		if factor := f.Slope[r.pivots[k]].Mid() / r.rows[k].Slope[r.pivots[k]].Mid(); factor != 0 && math.Abs(factor) <= math.MaxFloat64 {
			f = f.Less(factor, &r.rows[k], r.box)
		}
	}
	return f
}

// excluded reports whether the equations are proved to have no common zero in the box.
func (r *reducer) excluded() bool {
	return slices.ContainsFunc(r.rows, func(j subdivide.Jet) bool { return j.Value.Sign() != 0 })
}

// exclude rules on a cell that is settled only if the equations have no common zero in it.
func (r *reducer) exclude(cell subdivide.Box, equations []subdivide.Jet) subdivide.Verdict {
	switch r.set(cell, equations); {
	case r.excluded():
		return subdivide.Drop
	case hopeless(cell, equations), hopeless(cell, r.rows):
		return subdivide.GiveUp
	}
	return subdivide.Split
}

// steepCuts is how often each axis is cut where a slope is unbounded. Beside a
// square root's edge the cells of one level double with every second cut.
const steepCuts = 18

// hopeless reports whether smaller cells would not show the sign of some function either.
func hopeless(cell subdivide.Box, functions []subdivide.Jet) bool {
	return steep(cell, functions) || slices.ContainsFunc(functions, func(j subdivide.Jet) bool { return j.Blurred() })
}

func steep(cell subdivide.Box, functions []subdivide.Jet) bool {
	return cell.N > 1 && cell.Depth >= steepCuts*cell.N && slices.ContainsFunc(functions, func(j subdivide.Jet) bool { return !finite(j.Grad[:cell.N]) })
}
