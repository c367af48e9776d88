package subdivide

import (
	"cmp"
	"slices"
)

// Sets is a partition of 0..n−1, in which the least member names each set.
type Sets []int

// NewSets returns n sets of one member each.
func NewSets(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Find returns the least member of the set that holds i.
func (s Sets) Find(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join merges the sets that hold i and j.
func (s Sets) Join(i, j int) {
	i, j = s.Find(i), s.Find(j)
	s[max(i, j)] = min(i, j)
}

// An Index finds the boxes of a list that touch another box.
type Index struct {
	boxes []Box
	order []int
	// hulls is a binary heap: node k covers a run of order, and nodes 2k+1 and
	// 2k+2 cover its halves.
	hulls []Box
}

// leafSize is the longest run that an Index searches box by box.
const leafSize = 8

// NewIndex indexes the boxes, and keeps the slice.
func NewIndex(boxes []Box) *Index {
	x := &Index{boxes: boxes, order: NewSets(len(boxes)), hulls: make([]Box, 4*len(boxes)/leafSize+1)}
	if len(boxes) > 0 {
		x.build(0, 0, x.order)
	}
	return x
}

func (x *Index) build(node, depth int, run []int) Box {
	hull := x.boxes[run[0]]
	if len(run) <= leafSize {
		for _, i := range run {
			hull = hull.Hull(x.boxes[i])
		}
	} else {
		axis, half := depth%hull.N, len(run)/2
		slices.SortFunc(run, func(i, j int) int { return cmp.Compare(x.boxes[i].X[axis].Lo, x.boxes[j].X[axis].Lo) })
		hull = x.build(2*node+1, depth+1, run[:half]).Hull(x.build(2*node+2, depth+1, run[half:]))
	}
	x.hulls[node] = hull
	return hull
}

// Touching calls visit with the position of each box that touches b.
func (x *Index) Touching(b Box, visit func(i int)) { x.search(0, x.order, &b, visit) }

func (x *Index) search(node int, run []int, b *Box, visit func(int)) {
	if !b.Touches(x.hulls[node]) {
		return
	}
	if len(run) > leafSize {
		x.search(2*node+1, run[:len(run)/2], b, visit)
		x.search(2*node+2, run[len(run)/2:], b, visit)
		return
	}
	for _, i := range run {
		if b.Touches(x.boxes[i]) {
			visit(i)
		}
	}
}

// Clusters groups the indexed boxes that are linked by touching. It returns the
// hull of each group, and the group of each box.
func (x *Index) Clusters() (hulls []Box, group []int) {
	sets := NewSets(len(x.boxes))
	for _, i := range x.order {
		x.Touching(x.boxes[i], func(j int) { sets.Join(i, j) })
	}
	group = make([]int, len(x.boxes))
	for i, b := range x.boxes {
		if first := sets.Find(i); first == i {
			group[i], hulls = len(hulls), append(hulls, b)
		} else {
			group[i] = group[first]
			hulls[group[i]] = hulls[group[i]].Hull(b)
		}
	}
	return hulls, group
}
