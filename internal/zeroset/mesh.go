package zeroset

import "slices"

// A mesh is the complex that the signs at the corners of the patches determine.
type mesh struct {
	vertices []edge
	faces    []meshFace
}

type meshFace struct {
	patch    *patch
	vertices []int
}

// An arc is where the zero set crosses a square: a patch in two variables, or
// one of the six sides of a patch in three.
type arc struct {
	patch    *patch
	side     int
	from, to int
}

// squares lists, by dimension, the corners of each square, anticlockwise as seen
// from outside. Sides 2a and 2a+1 are the lower and upper across axis a.
var squares = [...][][4]int{
	2: {{0, 1, 3, 2}},
	3: {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}},
}

func newMesh(patches []patch) mesh {
	if len(patches) == 0 {
		return mesh{}
	}
	n := patches[0].cell.N
	if n == 1 {
		return pointMesh(patches)
	}
	vertices, arcs := findArcs(patches, squares[n])
	if n == 3 {
		return mesh{vertices, polygons(arcs)}
	}
	m := mesh{vertices: vertices}
	for _, a := range arcs {
		m.faces = append(m.faces, meshFace{a.patch, []int{a.from, a.to}})
	}
	return m
}

func pointMesh(patches []patch) mesh {
	edges := make([]edge, len(patches))
	for i, p := range patches {
		edges[i] = edgeOf(p.cell, 0, 1)
	}
	vertices, vertexOf := identify(edges)
	m := mesh{vertices: vertices}
	for i, v := range vertexOf {
		m.faces = append(m.faces, meshFace{&patches[i], []int{v}})
	}
	return m
}

// findArcs returns the arcs, patch by patch. The sign changes twice or not at
// all around a simple square, so it has at most one.
func findArcs(patches []patch, sides [][4]int) ([]edge, []arc) {
	arcs := make([]arc, 0, len(patches)*min(len(sides), 4))
	edges := make([]edge, 0, 2*cap(arcs))
	for i := range patches {
		p := &patches[i]
		for side, corners := range sides {
			a := arc{patch: p, side: side, from: -1}
			for k, here := range corners {
				there := corners[(k+1)%4]
				switch {
				case p.isPositive(here) == p.isPositive(there):
					continue
				case p.isPositive(here):
					a.from = len(edges)
				default:
					a.to = len(edges)
				}
				edges = append(edges, edgeOf(p.cell, here, there))
			}
			if a.from >= 0 {
				arcs = append(arcs, a)
			}
		}
	}
	vertices, vertexOf := identify(edges)
	for i, a := range arcs {
		arcs[i].from, arcs[i].to = vertexOf[a.from], vertexOf[a.to]
	}
	return vertices, arcs
}

// An exit names the one arc that leaves a vertex on a given side of a patch.
type exit struct{ vertex, side int }

// polygons chains the arcs of each patch into loops, each of which bounds a disc.
func polygons(arcs []arc) (faces []meshFace) {
	exits := make(map[exit]arc, len(arcs))
	for _, a := range arcs {
		exits[exit{a.from, a.side}] = a
	}
	for len(arcs) > 0 {
		face := meshFace{patch: arcs[0].patch}
		for i := 0; i >= 0; {
			a := arcs[i]
			arcs[i], arcs = arcs[0], arcs[1:]
			face.vertices = append(append(face.vertices, a.from), between(a, exits)...)
			own := arcs[:min(len(arcs), len(squares[3]))]
			i = slices.IndexFunc(own, func(b arc) bool { return b.patch == a.patch && b.from == a.to })
		}
		faces = append(faces, face)
	}
	return faces
}

// between returns the vertices that smaller patches across the side have along
// the arc. With them the surface has no cracks.
func between(a arc, exits map[exit]arc) (inner []int) {
	for at := a.to; ; {
		back, ok := exits[exit{at, a.side ^ 1}]
		if !ok || back.patch.cell.Depth <= a.patch.cell.Depth {
			return nil
		}
		if at = back.to; at == a.from {
			slices.Reverse(inner)
			return inner
		}
		inner = append(inner, at)
	}
}
