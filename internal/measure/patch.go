package measure

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A patcher finds the patch of a cell in at most maxDirections variables.
type patcher interface{ patchOf(c cell) patch }

// A hypersurface encloses a boundary that parts classes.
type hypersurface struct {
	encloser
	k int
}

// An encloser bounds a subject of at most maxDirections variables over boxes.
type encloser interface {
	// margin returns the classes that can lead in the box, and the jet of the
	// score of the second less that of the first if they are exactly two. With
	// one class, both are that class; with more than two, both are -1.
	margin(box subdivide.Box) (pair [2]int, jet subdivide.Jet)
	// zero looks for a point of the box that is exactly on the boundary, and
	// returns a tiny cell that holds it.
	zero(c cell) (cell, bool)
}

// A patchTree is deepened where questions lead. A patch
// depends on its cell alone, so answers do not depend on earlier questions.
type patchTree struct {
	patcher patcher
	root    patch
	patches int
}

// A patch is what one enclosure proves of the boundary in a cell. The proofs are
// in docs/proofs/sampling.md.
type patch struct {
	// If y in the cell is the boundary point nearest to some x, and the patch is
	// regular, |x − base|² ≤ |x − y|² + 2·normalPart·|x − y| + spread.
	base               point
	spread, normalPart float64
	// A boundary point lies within reach of base, which may be +Inf.
	reach   float64
	regular bool
	// class leads throughout the cell, or is -1 if the cell may meet the boundary.
	class    int
	cell     cell
	children *[2]patch

	// In a regular patch, the margin of pair[1] over pair[0] at x lies in
	// rest + slope·(x − base).
	pair  [2]int32
	slope point
	rest  interval.I

	stamp int64 // the last block of samples that paid for the children
}

func newPatchTree(s patcher, root cell) *patchTree {
	return &patchTree{patcher: s, root: s.patchOf(root), patches: 1}
}

// expand returns the halves of a patch, or nil if it is too small to have any.
func (a *patchTree) expand(c *patch) *[2]patch {
	if c.children == nil {
		if halves, ok := c.cell.split(); ok {
			c.children, a.patches = &[2]patch{a.patcher.patchOf(halves[0]), a.patcher.patchOf(halves[1])}, a.patches+2
		}
	}
	return c.children
}

func (h hypersurface) patchOf(c cell) patch {
	// The margin takes in the base of any plane that meets the cell.
	wide := c.grown(h.k, c.halfDiagonal()*float64(h.k)/12)
	box := wide.box(h.k)
	pair, jet := h.margin(box)
	out := patch{cell: c, class: -1, reach: math.Inf(1), pair: [2]int32{int32(pair[0]), int32(pair[1])}}
	if pair[0] == pair[1] {
		out.class = pair[0]
		return out
	}
	if out.flatten(box, &jet) {
		out.class = out.classOn(&c)
	} else if tiny, ok := h.zero(c); ok {
		out.witness(tiny)
	}
	return out
}

// witness records a tiny cell that holds a point of the boundary.
func (c *patch) witness(tiny cell) {
	c.base = tiny.centre()
	_, far := tiny.squaredRange(&c.base)
	c.reach = rootUp(far)
}

// classOn returns the class that the patch proves on a part of its cell, or -1.
func (c *patch) classOn(part *cell) int {
	if c.class >= 0 || !c.regular {
		return c.class
	}
	margin := c.rest
	for i, slope := range c.slope {
		if slope != 0 {
			margin = margin.Add(part.side(i).Shift(-c.base[i]).Scale(slope))
		}
	}
	switch {
	case margin.Lo > 0:
		return int(c.pair[1])
	case margin.Hi < 0:
		return int(c.pair[0])
	}
	return -1
}

// distances bounds the distance to the boundary for the points of a cell. The
// upper bound always holds, and the lower one for each point whose nearest
// boundary point is in this patch.
func (c *patch) distances(from *cell) (lower, upper float64) {
	near, far := from.squaredRange(&c.base)
	upper = rootUp(far) + c.reach*(1+roundoff)
	if c.regular {
		if square := near*(1-roundoff) - c.spread; square > 0 {
			lower = rootDown(square+c.normalPart*c.normalPart) - c.normalPart*(1+roundoff)
		}
		if c.reach <= c.normalPart*4 {
			return lower, upper
		}
	}
	return max(lower, from.gapTo(&c.cell)), upper
}

// looseness returns about how far the patch's bounds on a distance r can be off.
func (c *patch) looseness(r float64) float64 {
	size := 2 * c.cell.halfDiagonal()
	if !c.regular {
		return size
	}
	return min(size, math.Sqrt(r*r+2*r*c.normalPart+c.spread)-r+c.normalPart)
}
