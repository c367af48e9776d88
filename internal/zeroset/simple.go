package zeroset

import (
	"github.com/tubular/tubular/internal/subdivide"
)

// A patch is a simple cell that the zero set crosses. A cell or face is simple if
// the function has no zero on it, or is strictly monotone along one of its axes
// and all its faces are simple. The signs at the corners then fix the topology.
type patch struct {
	cell subdivide.Box
	// positive has bit k set if the function is positive at corner k, whose bit
	// j selects the upper end of axis j.
	positive uint8
	lead     Lead
}

func (p *patch) isPositive(corner int) bool { return p.positive>>corner&1 == 1 }

func corner(b subdivide.Box, k int) (p subdivide.Point) {
	for j, x := range b.X[:b.N] {
		p[j] = x.Lo
		if k>>j&1 == 1 {
			p[j] = x.Hi
		}
	}
	return p
}

// drawingDepth is how often, by dimension, a cell that the zero set crosses is
// cut at least, so that the curve or surface can be drawn.
var drawingDepth = [...]int{1: 7, 2: 14, 3: 15}

// A simplifier is one goroutine's workspace for finding patches.
type simplifier struct {
	set  Set
	box  subdivide.Box
	enc  subdivide.Encloser
	jets []subdivide.Jet
	// proved has a bit for each face of the current cell that is known to be
	// simple, numbered in base 3: free, lower or upper on each axis.
	proved uint32
	// blurred is set on meeting a face where rounding hides the function.
	blurred bool
}

func (s *simplifier) judge(cell subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, patch) {
	jet := &jets[0]
	if s.set.excludedOn(jets) {
		return subdivide.Drop, patch{}
	}
	s.proved, s.blurred = 0, hopeless(cell, jets[:1])
	all, rising := axes(1)<<cell.N-1, monotone(jet, cell.N)
	if rising != 0 && cell.Depth >= drawingDepth[cell.N] && s.facesSimple(cell, 0, all, rising) {
		if positive, ok := s.cornerSigns(cell, rising == all); ok {
			if positive == 0 || int(positive) == 1<<(1<<cell.N)-1 {
				return subdivide.Drop, patch{}
			}
			return subdivide.Keep, patch{cell, positive, s.set.lead(jets)}
		}
	}
	if s.blurred {
		return subdivide.GiveUp, patch{}
	}
	return subdivide.Split, patch{}
}

// cornerSigns proves the sign at each corner of a cell. If the cell is monotone
// along every axis, one corner may instead be an exact zero at a corner of the
// whole box. It is given the sign that puts a vertex there.
func (s *simplifier) cornerSigns(cell subdivide.Box, everyAxis bool) (positive uint8, ok bool) {
	unknown, last := 0, 0
	for k := range 1 << cell.N {
		switch s.enc.Values(corner(cell, k))[0].Sign() {
		case 0:
			unknown, last = unknown+1, k
		case 1:
			positive |= 1 << k
		}
	}
	if p := corner(cell, last); unknown == 1 && everyAxis && p == corner(s.box, last) && s.set.solvedBy(exactPoint(p, cell.N)) {
		return positive | (^positive>>(last^1)&1)<<last, true
	}
	// One corner may be on the zero set by chance. Two mean that it hugs an edge.
	s.blurred = s.blurred || unknown > 1
	return positive, unknown == 0
}

// facesSimple reports whether every face of b is simple, corners aside. The box
// has the given number among the cell's faces, extends along the free axes, and
// is known to be monotone along some.
func (s *simplifier) facesSimple(b subdivide.Box, number int, free, known axes) bool {
	for a, place := 0, 1; a < b.N; a, place = a+1, 3*place {
		if free>>a&1 == 0 {
			continue
		}
		lower, upper, rest := b, b, free&^(1<<a)
		lower.X[a].Hi, upper.X[a].Lo = b.X[a].Lo, b.X[a].Hi
		if !s.simple(lower, number+place, rest, known) || !s.simple(upper, number+2*place, rest, known) {
			return false
		}
	}
	return true
}

func (s *simplifier) simple(face subdivide.Box, number int, free, known axes) bool {
	if free&^known == 0 || s.proved>>number&1 == 1 {
		return true
	}
	if free&known == 0 {
		s.enc.Enclose([]subdivide.Box{face}, s.jets)
		jet := &s.jets[0]
		if jet.Value.Sign() != 0 {
			s.proved |= 1 << number
			return true
		}
		if known |= monotone(jet, face.N); free&known == 0 {
			s.blurred = s.blurred || jet.Blurred()
			return false
		}
	}
	if !s.facesSimple(face, number, free, known) {
		return false
	}
	s.proved |= 1 << number
	return true
}
