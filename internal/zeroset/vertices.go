package zeroset

import (
	"cmp"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// An edge is a segment along one axis that holds exactly one zero, strictly
// between its ends unless at a corner of the whole box.
type edge struct {
	axis int
	// line has the other coordinates, and 0 on the axis.
	line   subdivide.Point
	lo, hi float64
}

// edgeOf returns the edge of a cell between two neighbouring corners.
func edgeOf(cell subdivide.Box, from, to int) edge {
	e := edge{line: corner(cell, from)}
	for (from^to)>>e.axis != 1 {
		e.axis++
	}
	e.line[e.axis], e.lo, e.hi = 0, cell.X[e.axis].Lo, cell.X[e.axis].Hi
	return e
}

func (e edge) box(n int) subdivide.Box {
	b := subdivide.PointBox(n, e.line)
	b.X[e.axis].Lo, b.X[e.axis].Hi = e.lo, e.hi
	return b
}

func (e edge) at(t float64) subdivide.Point {
	e.line[e.axis] = t
	return e.line
}

// onFace reports whether the edge lies in a face of the box.
func (e edge) onFace(box subdivide.Box) bool {
	for j, x := range box.X[:box.N] {
		if j != e.axis && (e.line[j] == x.Lo || e.line[j] == x.Hi) {
			return true
		}
	}
	return false
}

// identify finds which edges hold the same zero: those that overlap on one line.
// It returns the shortest edge around each zero, and the zero of each edge.
func identify(edges []edge) (vertices []edge, vertexOf []int) {
	order := subdivide.NewSets(len(edges))
	slices.SortFunc(order, func(i, j int) int {
		a, b := &edges[i], &edges[j]
		return cmp.Or(cmp.Compare(a.axis, b.axis), slices.Compare(a.line[:], b.line[:]), cmp.Compare(a.lo, b.lo))
	})
	vertexOf = make([]int, len(edges))
	for _, i := range order {
		e, last := edges[i], len(vertices)-1
		if last >= 0 && e.axis == vertices[last].axis && e.line == vertices[last].line && e.lo < vertices[last].hi {
			vertices[last].lo, vertices[last].hi = e.lo, min(e.hi, vertices[last].hi)
		} else {
			vertices = append(vertices, e)
		}
		vertexOf[i] = len(vertices) - 1
	}
	return vertices, vertexOf
}

// narrow cuts the edge up to that many times, keeping the zero. It also returns
// an estimate of the zero.
func (e edge) narrow(enc subdivide.Encloser, cuts int) (edge, subdivide.Point) {
	value := func(t float64) interval.I { return enc.Values(e.at(t))[0] }
	atLo, atHi := value(e.lo), value(e.hi)
	for range cuts {
		// Off-centre, so as not to stop early on a round zero.
		t := e.lo*0.5123 + e.hi*0.4877
		v := value(t)
		if v.Sign() == 0 || !(e.lo < t && t < e.hi) {
			break
		}
		if v.Sign() == atLo.Sign() {
			e.lo, atLo = t, v
		} else {
			e.hi, atHi = t, v
		}
	}
	share := 1 / (1 - atHi.Mid()/atLo.Mid())
	return e, e.at(e.lo*(1-share) + e.hi*share)
}
