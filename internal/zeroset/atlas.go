package zeroset

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/subdivide"
)

// A Union is a set made of basic parts, each a Set of at most one case.
type Union struct {
	Parts []Set
	// Overlaps must hold every point where a path in the union passes between parts.
	Overlaps []Overlap
}

// An Overlap is a basic set that lies in each of some parts.
type Overlap struct {
	Set
	Parts []int
}

// Add adds each case of a set as a part, with their overlaps, and returns their numbers.
func (u *Union) Add(s Set) (parts []int) {
	basic := s.Basic()
	for k, part := range basic {
		parts, u.Parts = append(parts, len(u.Parts)), append(u.Parts, part)
		for j, other := range basic[:k] {
			other.Cases = [][]Condition{slices.Concat(other.Cases[0], part.Cases[0])}
			u.Overlaps = append(u.Overlaps, Overlap{other, []int{parts[j], parts[k]}})
		}
	}
	return parts
}

// Basic returns a set for each case.
func (s Set) Basic() []Set {
	basic := slices.Repeat([]Set{s}, max(len(s.Cases), 1))
	for k := range s.Cases {
		basic[k].Cases = s.Cases[k : k+1]
	}
	return basic
}

// An atlas covers the parts of a union with charts, and groups those that are connected.
type atlas struct {
	box    subdivide.Box
	charts []chart
	// The charts of part k start at first[k], and index[k] finds their cells.
	first   []int
	index   []*subdivide.Index
	groups  subdivide.Sets
	unsure  []subdivide.Box
	covered Leftover
}

// UnionComponents finds the connected components of a union within the box, in any
// codimension. It draws them if they are curves in the plane or surfaces in space.
func UnionComponents(ctx context.Context, u Union, box subdivide.Box, lim subdivide.Limits) Topology {
	a := &atlas{box: box}
	present := make([]bool, len(u.Parts))
	for k, part := range u.Parts {
		unsure := len(a.unsure)
		found := a.cover(ctx, part, lim)
		cells := make([]subdivide.Box, len(found))
		for i := range found {
			cells[i] = found[i].cell
		}
		present[k] = len(found) > 0 || len(a.unsure) > unsure
		a.first, a.index, a.charts = append(a.first, len(a.charts)), append(a.index, subdivide.NewIndex(cells)), append(a.charts, found...)
	}
	a.first, a.groups = append(a.first, len(a.charts)), subdivide.NewSets(len(a.charts))
	for k, part := range u.Parts {
		a.connect(ctx, k, part)
	}
	for _, o := range u.Overlaps {
		if !slices.ContainsFunc(o.Parts, func(k int) bool { return !present[k] }) {
			for _, ch := range a.cover(ctx, o.Set, lim) {
				a.joinAt(ch.witness, -1, o.Parts...)
			}
		}
	}
	t, componentOf := a.topology()
	t.diagnose(box, u.Parts...)
	for k, part := range u.Parts {
		if part.Equations == 1 && (box.N == 2 || box.N == 3) && a.first[k] < a.first[k+1] {
			a.draw(ctx, &t, k, part, componentOf, lim)
		}
	}
	return t
}

func (a *atlas) cover(ctx context.Context, s Set, lim subdivide.Limits) []chart {
	out := subdivide.Walk(ctx, s, a.box, lim, func(enc subdivide.Encloser) subdivide.Judge[chart] {
		return newCharter(s, a.box, enc).judge
	})
	a.unsure = append(a.unsure, out.Undecided...)
	a.covered.add(leftover(out, nil))
	return out.Found
}

// touching visits the charts of part k whose cells touch b.
func (a *atlas) touching(k int, b subdivide.Box, visit func(i int)) {
	a.index[k].Touching(b, func(i int) { visit(a.first[k] + i) })
}

// joinAt joins the charts that hold a point of the parts, and chart i unless it is
// −1. A point that no chart of some part is proved to hold becomes undecided.
func (a *atlas) joinAt(point subdivide.Box, i int, parts ...int) {
	for _, k := range parts {
		held := false
		a.touching(k, point, func(j int) {
			if a.charts[j].near.Holds(point) {
				if held = true; i < 0 {
					i = j
				}
				a.groups.Join(i, j)
			}
		})
		if !held {
			a.unsure = append(a.unsure, point)
		}
	}
}

// connect joins each chart of part k to the one that holds its witness, and to its
// neighbours wherever the set passes between their cells.
func (a *atlas) connect(ctx context.Context, k int, part Set) {
	c := newCharter(part, a.box, part.NewEncloser())
	for i := a.first[k]; i < a.first[k+1]; i++ {
		a.joinAt(a.charts[i].witness, i, k)
	}
	var doubts [][2]int
	for i := a.first[k]; i < a.first[k+1]; i++ {
		if ctx.Err() != nil {
			a.unsure, a.covered.Interrupted = append(a.unsure, a.charts[i].cell), true
			continue
		}
		a.touching(k, a.charts[i].cell, func(j int) {
			if j < i || a.groups.Find(i) == a.groups.Find(j) {
				return
			}
			switch c.meets(&a.charts[i], &a.charts[j]) {
			case 1:
				a.groups.Join(i, j)
			case 0:
				doubts = append(doubts, [2]int{i, j})
			}
		})
	}
	for _, pair := range doubts {
		if a.groups.Find(pair[0]) != a.groups.Find(pair[1]) {
			a.unsure = append(a.unsure, a.charts[pair[0]].cell.Meet(a.charts[pair[1]].cell))
		}
	}
}

// topology joins the groups that touch one undecided cluster, and describes each.
// It also returns the component of each chart.
func (a *atlas) topology() (Topology, []int) {
	undecided := subdivide.NewIndex(a.unsure)
	hulls, clusterOf := undecided.Clusters()
	t := Topology{Leftover: a.covered}
	t.Undecided = hulls
	touched, unsure := map[int]int{}, make([]bool, len(a.charts))
	for i := range a.charts {
		for _, b := range []subdivide.Box{a.charts[i].cell, a.charts[i].witness} {
			undecided.Touching(b, func(cell int) {
				if _, seen := touched[clusterOf[cell]]; !seen {
					touched[clusterOf[cell]] = i
				}
				a.groups.Join(i, touched[clusterOf[cell]])
				unsure[i] = true
			})
		}
	}
	componentOf := make([]int, len(a.charts))
	for i, ch := range a.charts {
		if first := a.groups.Find(i); first == i {
			componentOf[i], t.Components = len(t.Components), append(t.Components, Component{Point: ch.witness, Hull: ch.witness})
		} else {
			componentOf[i] = componentOf[first]
		}
		c := &t.Components[componentOf[i]]
		if ch.dependent.count() < a.box.N {
			c.Hull = c.Hull.Hull(ch.cell)
		}
		if ch.cell.Holds(ch.witness) { // other cells may hold no point of the set
			c.note(ch.lead)
		}
		c.Leaves, c.Open, c.Cut, c.Unsure = c.Leaves || ch.leaves, c.Open || ch.open, c.Cut || ch.cut, c.Unsure || unsure[i]
	}
	for i, ch := range a.charts {
		c := &t.Components[componentOf[i]]
		c.LeadUnknown = c.LeadUnknown || !(ch.lead == Leads && c.Leading || ch.lead == Trails && c.Trailing)
	}
	return t, componentOf
}

// draw adds the faces of part k's hypersurface whose middles satisfy its conditions.
func (a *atlas) draw(ctx context.Context, t *Topology, k int, part Set, componentOf []int, lim subdivide.Limits) {
	whole, enc := meshed(ctx, part, a.box, lim), part.NewEncloser()
	offset := len(t.Vertices)
	t.Vertices = append(t.Vertices, whole.Vertices...)
	for _, face := range whole.Faces {
		hull := subdivide.PointBox(a.box.N, whole.Vertices[face.Vertices[0]])
		for i, v := range face.Vertices {
			hull, face.Vertices[i] = hull.Hull(subdivide.PointBox(a.box.N, whole.Vertices[v])), v+offset
		}
		values := enc.Values(hull.Centre())
		face.Component = -1
		for _, b := range []subdivide.Box{hull, subdivide.PointBox(a.box.N, hull.Centre())} {
			a.touching(k, b, func(i int) { face.Component = componentOf[i] })
		}
		if face.Component >= 0 && part.satisfies(func(c Condition) int { return c.holds(values[c.Output]) }) >= 0 {
			t.Faces = append(t.Faces, face)
		}
	}
}
