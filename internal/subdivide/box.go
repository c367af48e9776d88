// Package subdivide cuts a box in up to six variables into cells until a
// question about each is settled, and encloses formulas and networks, with their
// first two derivatives, over those cells. See docs/proofs/geometry.md.
package subdivide

import "github.com/tubular/tubular/internal/numeric/interval"

// MaxDim is the largest number of variables.
const MaxDim = 6

// A Point has a coordinate for each variable; the rest are zero.
type Point = [MaxDim]float64

// A Box is the closed set whose first N coordinates lie in the finite sides X.
type Box struct {
	N int
	// Depth counts the cuts that made this box.
	Depth int
	X     [MaxDim]interval.I
}

// NewBox returns the box with the given sides.
func NewBox(sides ...interval.I) Box {
	b := Box{N: len(sides)}
	copy(b.X[:], sides)
	return b
}

// PointBox returns the box that holds the first n coordinates of p alone.
func PointBox(n int, p Point) Box {
	b := Box{N: n}
	for j := range n {
		b.X[j] = interval.Point(p[j])
	}
	return b
}

// Centre returns the point of the box about which its jets are expanded.
func (b Box) Centre() (c Point) {
	for j, x := range b.X[:b.N] {
		c[j] = min(max(x.Lo/2+x.Hi/2, x.Lo), x.Hi)
	}
	return c
}

// Reach bounds how far the box extends from its centre along each axis.
func (b Box) Reach() (r Point) {
	c := b.Centre()
	for j, x := range b.X[:b.N] {
		if x.Lo < x.Hi {
			r[j] = interval.Up(max(x.Hi-c[j], c[j]-x.Lo))
		}
	}
	return r
}

// Touches reports whether the boxes share a point.
func (b Box) Touches(o Box) bool {
	for j, x := range b.X[:b.N] {
		if x.Hi < o.X[j].Lo || o.X[j].Hi < x.Lo {
			return false
		}
	}
	return true
}

// Holds reports whether every point of o is in b.
func (b Box) Holds(o Box) bool {
	for j, x := range b.X[:b.N] {
		if !(x.Lo <= o.X[j].Lo && o.X[j].Hi <= x.Hi) {
			return false
		}
	}
	return true
}

// Hull returns the least box that holds both.
func (b Box) Hull(o Box) Box {
	for j, x := range b.X[:b.N] {
		b.X[j] = interval.I{Lo: min(x.Lo, o.X[j].Lo), Hi: max(x.Hi, o.X[j].Hi)}
	}
	return b
}

// Meet returns the common part of two boxes that touch.
func (b Box) Meet(o Box) Box {
	for j, x := range b.X[:b.N] {
		b.X[j] = x.Meet(o.X[j])
	}
	return b
}

// cutAt is where each axis is cut. Being off-centre and unequal, the cuts miss
// the round numbers and the diagonals on which typed formulas tend to vanish.
var cutAt = Point{0.4921569310, 0.5093187402, 0.4873041957, 0.5137462881, 0.4951870236, 0.5064238913}

// Split cuts the axes in turn, one a call. So the cells cut from one box are
// nested: on every axis, two of them have nested sides or share at most an end,
// and the deeper has the shorter side. It fails if the side is too thin to cut.
func (b Box) Split() (lo, hi Box, ok bool) { return b.Cut(b.Depth % b.N) }

// Widest returns the axis of the widest side.
func (b Box) Widest() (axis int) {
	for j, x := range b.X[:b.N] {
		if x.Hi-x.Lo > b.X[axis].Hi-b.X[axis].Lo {
			axis = j
		}
	}
	return axis
}

// CutLongest cuts the side that is longest as a share of that of another box.
func (b Box) CutLongest(beside Box) (lo, hi Box, ok bool) {
	own, other, longest := b.Reach(), beside.Reach(), 0
	for axis := range b.N {
		if own[axis]/other[axis] > own[longest]/other[longest] {
			longest = axis
		}
	}
	return b.Cut(longest)
}

// Cut divides the box across one axis. It fails if the side is too thin to cut.
func (b Box) Cut(axis int) (lo, hi Box, ok bool) {
	x, t := b.X[axis], cutAt[axis]
	at := float64(x.Lo*(1-t)) + float64(x.Hi*t)
	b.Depth++
	lo, hi = b, b
	lo.X[axis].Hi, hi.X[axis].Lo = at, at
	return lo, hi, x.Lo < at && at < x.Hi
}
