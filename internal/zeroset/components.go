package zeroset

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/subdivide"
)

// A Component is a connected part of the zero set within the box or, if it
// touches undecided cells, a group of parts that may be connected through them.
type Component struct {
	// Point holds one of its points, and Hull all that lie in decided cells.
	Point, Hull subdivide.Box
	// Leaves is set if it is proved to meet a face of the box, and Unsure if it
	// touches undecided cells.
	Leaves, Unsure bool
	// Open is set if it may meet a face, and Cut if it may end at a condition.
	Open, Cut bool
	// Genus is the number of handles of a closed surface.
	Genus int
	// Leading and Trailing are set if it is proved to have such a part.
	Leading, Trailing bool
	// LeadUnknown is set if it has a part of which neither is proved.
	LeadUnknown bool
}

// Closed reports whether the component is proved to be a whole, compact
// component of the zero set in all of space.
func (c Component) Closed() bool { return !c.Leaves && !c.Unsure && !c.Open && !c.Cut }

// note records the lead of one part.
func (c *Component) note(l Lead) {
	c.Leading, c.Trailing, c.LeadUnknown = c.Leading || l == Leads, c.Trailing || l == Trails, c.LeadUnknown || l == LeadUnknown
}

// A Cell is one face of a drawing: a point, a segment or a polygon, by the
// dimension. Neighbours share vertices and agree in orientation.
type Cell struct {
	Vertices  []int
	Component int
	Lead      Lead
}

// A Topology is the zero set of a function, as a complex with the same topology
// in every decided cell.
type Topology struct {
	Components []Component
	Vertices   []subdivide.Point
	Faces      []Cell
	Leftover
}

// Components finds the connected components within the box of a set with one
// equation and no conditions in up to three variables, and a complex with their topology.
func Components(ctx context.Context, s Set, box subdivide.Box, lim subdivide.Limits) Topology {
	t := meshed(ctx, s, box, lim)
	t.diagnose(box, s)
	return t
}

// meshed leaves out the cells where the conditions are proved to fail.
func meshed(ctx context.Context, f Set, box subdivide.Box, lim subdivide.Limits) Topology {
	out := subdivide.Walk(ctx, f, box, lim, func(enc subdivide.Encloser) subdivide.Judge[patch] {
		s := &simplifier{set: f, box: box, enc: enc, jets: make([]subdivide.Jet, f.Outputs())}
		return s.judge
	})
	undecided := subdivide.NewIndex(out.Undecided)
	hulls, clusterOf := undecided.Clusters()
	m := newMesh(out.Found)

	// The sets hold the vertices, and then the clusters.
	sets, unsure := subdivide.NewSets(len(m.vertices)+len(hulls)), make([]bool, len(m.faces))
	for i, face := range m.faces {
		for _, v := range face.vertices {
			sets.Join(face.vertices[0], v)
		}
		undecided.Touching(face.patch.cell, func(k int) {
			sets.Join(face.vertices[0], len(m.vertices)+clusterOf[k])
			unsure[i] = true
		})
	}

	t := Topology{Leftover: leftover(out, hulls)}
	enc := f.NewEncloser()
	componentOf := t.addVertices(enc, m.vertices, sets, box)
	for i, face := range m.faces {
		k := componentOf[face.vertices[0]]
		c := &t.Components[k]
		c.Hull = c.Hull.Hull(face.patch.cell)
		c.Unsure = c.Unsure || unsure[i]
		c.note(face.patch.lead)
		t.Faces = append(t.Faces, Cell{face.vertices, k, face.patch.lead})
	}
	switch box.N {
	case 1:
		t.leadAtPoints(enc, f)
	case 3:
		t.setGenus(componentOf)
	}
	return t
}

// Cuts of an edge that place a vertex for drawing, and for all its digits.
const drawingCuts, preciseCuts = 2, 120

// addVertices places the vertices, starts a component for each set that has one,
// and returns the component of each vertex.
func (t *Topology) addVertices(enc subdivide.Encloser, vertices []edge, sets subdivide.Sets, box subdivide.Box) []int {
	componentOf := make([]int, len(vertices))
	for v, e := range vertices {
		_, estimate := e.narrow(enc, drawingCuts)
		t.Vertices = append(t.Vertices, estimate)
		if first := sets.Find(v); first != v {
			componentOf[v] = componentOf[first]
		} else {
			precise, _ := e.narrow(enc, preciseCuts)
			componentOf[v] = len(t.Components)
			t.Components = append(t.Components, Component{Point: precise.box(box.N), Hull: precise.box(box.N)})
		}
		if e.onFace(box) {
			t.Components[componentOf[v]].Leaves = true
		}
	}
	return componentOf
}

// leadAtPoints judges components that are points at the points themselves,
// which is sharper than over their cells.
func (t *Topology) leadAtPoints(enc subdivide.Encloser, s Set) {
	jets := make([]subdivide.Jet, s.Outputs())
	for i := range t.Components {
		if c := &t.Components[i]; !c.Unsure {
			enc.Enclose([]subdivide.Box{c.Point}, jets)
			*c = Component{Point: c.Point, Hull: c.Point}
			c.note(s.lead(jets))
		}
	}
}

// setGenus counts handles by Euler's formula. In a closed surface each edge
// belongs to two polygons.
func (t *Topology) setGenus(componentOf []int) {
	twiceEuler := make([]int, len(t.Components))
	for _, k := range componentOf {
		twiceEuler[k] += 2
	}
	for _, face := range t.Faces {
		twiceEuler[face.Component] += 2 - len(face.Vertices)
	}
	for k := range t.Components {
		if c := &t.Components[k]; c.Closed() {
			c.Genus = (4 - twiceEuler[k]) / 4
		}
	}
}

// A Polyline is a run of a curve's segments with one Lead.
type Polyline struct {
	Component int
	Lead      Lead
	Points    []subdivide.Point
}

// Polylines joins the segments of a curve in two variables. A closed polyline
// ends with its first point.
func (t *Topology) Polylines() []Polyline {
	starting := slices.Repeat([]int{-1}, len(t.Vertices))
	for i, s := range t.Faces {
		starting[s.Vertices[0]] = i
	}
	next := func(i int) int {
		if j := starting[t.Faces[i].Vertices[1]]; j >= 0 && t.Faces[j].Lead == t.Faces[i].Lead {
			return j
		}
		return -1
	}
	follows, used := make([]bool, len(t.Faces)), make([]bool, len(t.Faces))
	for i := range t.Faces {
		if j := next(i); j >= 0 {
			follows[j] = true
		}
	}
	var lines []Polyline
	// Open runs are taken from their starts. What is left after them is loops.
	for _, loops := range []bool{false, true} {
		for i, s := range t.Faces {
			if used[i] || follows[i] != loops {
				continue
			}
			line := Polyline{s.Component, s.Lead, []subdivide.Point{t.Vertices[s.Vertices[0]]}}
			for j := i; j >= 0 && !used[j]; j = next(j) {
				used[j] = true
				line.Points = append(line.Points, t.Vertices[t.Faces[j].Vertices[1]])
			}
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b Polyline) int { return a.Component - b.Component })
	return lines
}
