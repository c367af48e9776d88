// Package outline traces the regions in which each class wins, from scores on a
// grid. It serves pictures only: a region smaller than a block can be missed.
package outline

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
)

// block is the side, in cells, of the squares that are sampled first. Only those
// in which the class is seen to change are sampled in full.
const block = 4

// A Point is a position in the unit square.
type Point = [2]float64

// Scores gives each class's score at a point. The result may be reused.
type Scores func(Point) []float64

// Trace returns, for each class, the rings around the parts of the unit square
// where its score is the largest. The region is on a ring's left. The square is
// cut into across × up blocks, and is also sampled around each of the seeds.
func Trace(scores Scores, across, up int, seeds []Point) map[int][][]Point {
	g := &grid{nx: across * block, ny: up * block, eval: scores}
	g.scores = make([][]float64, (g.nx+1)*(g.ny+1))
	g.class = make([]int, len(g.scores))
	for _, p := range seeds {
		i, j := int(p[0]*float64(g.nx)), int(p[1]*float64(g.ny))
		for _, n := range (node{i - 1, j - 1}).square(3, 1) {
			if g.holds(n) {
				g.sample(n)
			}
		}
	}
	for g.refine() {
	}
	return g.rings()
}

type node struct{ i, j int }

// square lists, at a stride, the nodes of the square that has n as its lowest corner.
func (n node) square(side, stride int) (nodes []node) {
	for j := 0; j <= side; j += stride {
		for i := 0; i <= side; i += stride {
			nodes = append(nodes, node{n.i + i, n.j + j})
		}
	}
	return nodes
}

type grid struct {
	nx, ny int // cells
	eval   Scores
	scores [][]float64 // nil at a node that was not sampled
	class  []int
}

func (g *grid) holds(n node) bool { return n.i >= 0 && n.i <= g.nx && n.j >= 0 && n.j <= g.ny }

func (g *grid) index(n node) int { return n.j*(g.nx+1) + n.i }

func (g *grid) point(n node) Point {
	return Point{float64(n.i) / float64(g.nx), float64(n.j) / float64(g.ny)}
}

// classAt surrounds the grid with the class −1, so that every ring closes.
func (g *grid) classAt(n node) int {
	if !g.holds(n) {
		return -1
	}
	return g.class[g.index(n)]
}

// sample reports whether the node is new.
func (g *grid) sample(n node) bool {
	k := g.index(n)
	if g.scores[k] != nil {
		return false
	}
	g.scores[k] = slices.Clone(g.eval(g.point(n)))
	g.class[k] = graph.Best(g.scores[k])
	return true
}

// refine samples each block whose known nodes differ, and gives the others their
// corners' class. It reports whether it learnt anything.
func (g *grid) refine() (learnt bool) {
	for j := 0; j < g.ny; j += block {
		for i := 0; i < g.nx; i += block {
			for _, corner := range (node{i, j}).square(block, block) {
				g.sample(corner)
			}
			nodes, class := node{i, j}.square(block, 1), g.classAt(node{i, j})
			mixed := slices.ContainsFunc(nodes, func(n node) bool { return g.scores[g.index(n)] != nil && g.classAt(n) != class })
			for _, n := range nodes {
				if mixed {
					learnt = g.sample(n) || learnt
				} else {
					g.class[g.index(n)] = class
				}
			}
		}
	}
	return learnt
}

// An edge joins a node of some class to a neighbour of another.
type edge struct{ in, out node }

// crossing is where the two classes of an edge tie, whichever way it is given.
func (g *grid) crossing(e edge) Point {
	switch {
	case !g.holds(e.out):
		return g.point(e.in)
	case !g.holds(e.in):
		return g.point(e.out)
	}
	c, d := g.classAt(e.in), g.classAt(e.out)
	in, out := g.scores[g.index(e.in)], g.scores[g.index(e.out)]
	t := (in[c] - in[d]) / (in[c] - in[d] + out[d] - out[c])
	if math.IsNaN(t) {
		t = 0.5
	}
	p, q := g.point(e.in), g.point(e.out)
	return Point{p[0] + t*(q[0]-p[0]), p[1] + t*(q[1]-p[1])}
}

func (g *grid) rings() map[int][][]Point {
	rings, seen := map[int][][]Point{}, map[edge]bool{}
	for _, n := range (node{}).square(max(g.nx, g.ny), 1) {
		// Every ring passes to the right of some node of its class.
		e := edge{n, node{n.i + 1, n.j}}
		if class := g.classAt(n); class >= 0 && class != g.classAt(e.out) && !seen[e] {
			var ring []Point
			for ; !seen[e]; e, ring = g.step(e, ring) {
				seen[e] = true
			}
			rings[class] = append(rings[class], ring)
		}
	}
	return rings
}

// step extends a ring across the cell on the left of e, and returns the edge by
// which it leaves.
func (g *grid) step(e edge, ring []Point) (edge, []Point) {
	di, dj := e.in.j-e.out.j, e.out.i-e.in.i
	corners := [4]node{e.in, {e.in.i + di, e.in.j + dj}, {e.out.i + di, e.out.j + dj}, e.out}
	var changes []edge
	for k, n := range corners {
		if next := corners[(k+1)%4]; g.classAt(n) != g.classAt(next) {
			changes = append(changes, edge{n, next})
		}
	}
	ring = extend(ring, g.crossing(e))
	if len(changes) > 2 {
		// Regions that meet in the cell share one point, which leaves no gap.
		var centre Point
		for _, change := range changes {
			p := g.crossing(change)
			centre[0], centre[1] = centre[0]+p[0], centre[1]+p[1]
		}
		ring = extend(ring, Point{centre[0] / float64(len(changes)), centre[1] / float64(len(changes))})
	}
	return changes[0], ring
}

// extend appends p, in place of the last point if that is within a level or upright run.
func extend(ring []Point, p Point) []Point {
	for axis := range p {
		if n := len(ring); n > 1 && ring[n-1][axis] == p[axis] && ring[n-2][axis] == p[axis] {
			return append(ring[:n-1], p)
		}
	}
	return append(ring, p)
}
