package tubular

import (
	"slices"
	"sort"
)

// nearestPoints holds the rows whose points on the boundary may become figures,
// nearest first. Keeping every row's point would take as much memory as the data.
type nearestPoints []Row

// take removes the point from a row. Rows come in order, so the earlier wins a tie.
func (n *nearestPoints) take(r *Row) {
	if r.point == nil {
		return
	}
	place := sort.Search(len(*n), func(i int) bool { return r.Upper < (*n)[i].Upper })
	if place < figuredRows && !r.inTarget() {
		*n = slices.Insert((*n)[:min(len(*n), figuredRows-1)], place, *r)
	}
	r.point = nil
}

// giveBack returns the points that were kept to their rows.
func (n nearestPoints) giveBack(rows []Row) {
	for _, kept := range n {
		findRow(rows, kept.Row).point = kept.point
	}
}
