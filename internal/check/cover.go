package check

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/relax"
)

// A Cover is a proof by cases that a class beats its rivals in a region. Call a
// step of the region bad for a rival if the class does not beat it there. Every
// method keeps this true, whatever it is given:
//
//	each bad step lies in an open cell of its rival, beyond that cell's radius.
//
// So a search may propose what it likes. See docs/proofs/branching.md.
type Cover struct {
	relaxer *relax.Relaxer
	net     *graph.Graph
	region  graph.Region
	class   int
	rivals  []int
	// whole holds at every step of the region.
	whole relax.Ranges
	// cells holds every cell by its number, and free the numbers of the closed.
	cells []coverCell
	free  []Cell
}

// A Cell names an open cell of a Cover. Once that is closed, a later Split may
// give its name to a new one.
type Cell int

// A coverCell holds the steps that keep every hidden unit within its range.
type coverCell struct {
	open   bool
	rival  int
	radius float64
	z      relax.Ranges
}

// NewCover returns a workspace for one goroutine. It bounds with a clone of r,
// whose state nobody else can disturb.
func NewCover(r *relax.Relaxer) *Cover { return &Cover{relaxer: r.Clone()} }

// Work returns the work done so far, as a relaxer counts it.
func (c *Cover) Work() int64 { return c.relaxer.Work() }

// Depth says how much of the region the last Bound ruled out, from −1 to 1.
func (c *Cover) Depth() float64 { return c.relaxer.Depth() }

// Start begins a proof for net, which frame.At made, over a region of finite
// radius.
func (c *Cover) Start(net *graph.Graph, region graph.Region, class int) {
	c.net, c.region, c.class = net, region, class
	c.cells, c.free = c.cells[:0], c.free[:0]
	c.rivals = c.rivals[:0]
	if c.whole == nil {
		c.whole = relax.NewRanges(net)
	}
	c.whole.Set(c.relaxer.Ranges(net, region, nil))
}

// Whole copies into dst the ranges that hold on the whole region.
func (c *Cover) Whole(dst relax.Ranges) { dst.Set(c.whole) }

// Raise tries to raise the lower end of the range of unit k of layer l on the
// whole region, or with upper set to lower the upper end. It returns the range.
func (c *Cover) Raise(l, k int, upper bool, m [][]relax.Multiplier) interval.I {
	z := &c.whole[l][k]
	if upper {
		z.Hi = min(z.Hi, -c.least(relax.Goal{Layer: l, Plus: -1, Minus: k}, m))
	} else {
		z.Lo = max(z.Lo, c.least(relax.Goal{Layer: l, Plus: k, Minus: -1}, m))
	}
	return *z
}

func (c *Cover) least(goal relax.Goal, m [][]relax.Multiplier) float64 {
	return c.relaxer.Tuned(c.whole, goal, m).At(c.region.Radius)
}

// Refresh narrows the whole region's ranges by what Raise has shown of others.
func (c *Cover) Refresh() { c.whole.Set(c.relaxer.Ranges(c.net, c.region, c.whole)) }

// Add takes up a rival, and returns its cell, which is the whole region.
func (c *Cover) Add(rival int) Cell {
	c.rivals = append(c.rivals, rival)
	return c.add(coverCell{open: true, rival: rival, z: c.whole})
}

// add stores a copy of a cell.
func (c *Cover) add(from coverCell) Cell {
	id := Cell(len(c.cells))
	switch n := len(c.free); {
	case n > 0:
		id, c.free = c.free[n-1], c.free[:n-1]
	case len(c.cells) < cap(c.cells):
		c.cells = c.cells[:id+1]
	default:
		c.cells = append(c.cells, coverCell{})
	}
	z := c.cells[id].z
	if z == nil {
		z = relax.NewRanges(c.net)
	}
	z.Set(from.z)
	from.z = z
	c.cells[id] = from
	return id
}

// at returns an open cell.
func (c *Cover) at(id Cell) *coverCell {
	if !c.cells[id].open {
		panic("proof: the cell is closed")
	}
	return &c.cells[id]
}

// Open reports whether a cell may still hold a bad step.
func (c *Cover) Open(id Cell) bool { return c.cells[id].open }

// Ranges copies the ranges of an open cell into dst.
func (c *Cover) Ranges(dst relax.Ranges, id Cell) { dst.Set(c.at(id).z) }

// Split cuts an open cell where unit k of layer l has the pre-activation at. The
// cell keeps the lower part, and the upper is returned. Narrowing may have left at
// outside the range: the cut is then at an end.
func (c *Cover) Split(id Cell, l, k int, at float64) Cell {
	z := c.at(id).z[l][k]
	if at = min(at, z.Hi); !(at > z.Lo) {
		at = z.Lo
	}
	upper := c.add(*c.at(id))
	c.cells[id].z[l][k] = interval.I{Lo: z.Lo, Hi: at}
	c.cells[upper].z[l][k] = interval.I{Lo: at, Hi: z.Hi}
	return upper
}

// Bound bounds the margin over an open cell with the given multipliers, and
// closes the cell if that is positive. If the bound's depth exceeds narrowFrom,
// it also shrinks the cell's ranges around the steps that are not ruled out.
func (c *Cover) Bound(id Cell, m [][]relax.Multiplier, narrowFrom float64) relax.Cone {
	cell := c.at(id)
	cone := c.relaxer.Tuned(cell.z, relax.Goal{Layer: len(cell.z), Plus: c.class, Minus: cell.rival}, m)
	cell.radius = max(cell.radius, cone.Reach(c.region.Radius))
	cell.open = !(cone.At(c.region.Radius) > 0)
	if cell.open && c.relaxer.Depth() > narrowFrom {
		var z relax.Ranges
		if z, cell.open = c.relaxer.Narrow(); cell.open {
			cell.z.Set(z)
		}
	}
	if !cell.open {
		c.free = append(c.free, id)
	}
	return cone
}

// Radius returns a radius within which the class is proved to beat a rival, or 0
// if there is none. It is at most the region's, or +Inf if that holds its box.
func (c *Cover) Radius(rival int) float64 {
	if !slices.Contains(c.rivals, rival) {
		return 0
	}
	radius := c.region.Radius
	for i := range c.cells {
		if cell := &c.cells[i]; cell.open && cell.rival == rival {
			radius = min(radius, cell.radius)
		}
	}
	if radius >= relax.WholeBox(c.region) {
		return math.Inf(1)
	}
	return radius
}
