package question

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Lattice says which steps of a region lead to valid points. It is immutable.
// See docs/proofs/discrete.md.
type Lattice struct {
	// Grid has, for a coordinate that moves by whole numbers, how many make a step of 1.
	// It is 0 for the others.
	Grid     []float64
	Switches []Switch
	// switched marks the coordinates of the switches.
	switched []bool
}

// A Switch is a choice, seen from a centre. A valid step leaves all its coordinates at 0,
// or has −1 at Own and 1 at one of the others. That counts in the norm as one coordinate
// of size Cost.
type Switch struct {
	Own    int
	Others []int
	Cost   float64
}

// InSwitch reports whether a coordinate is one of a switch's. The lattice may be nil.
func (l *Lattice) InSwitch(j int) bool { return l != nil && l.switched[j] }

// Whole reports whether a coordinate moves by whole numbers, as those of a switch do.
// The lattice may be nil.
func (l *Lattice) Whole(j int) bool { return l != nil && l.Grid[j] > 0 }

// Switches returns those of the region's lattice, if it has one.
func (r Region) Switches() []Switch {
	if r.Lattice == nil {
		return nil
	}
	return r.Lattice.Switches
}

// MayStay reports whether the box lets a switch keep its own category.
func (r Region) MayStay(s *Switch) bool { return r.Hi[s.Own] >= 0 }

// MayLeave reports whether the box lets a switch take another category than its own.
func (r Region) MayLeave(s *Switch) bool { return r.Lo[s.Own] <= -1 }

// Snapped returns the region with a box of its own, drawn in around its valid steps. It
// reports false if there is none.
func (r Region) Snapped(n int) (_ Region, ok bool) {
	r = r.Boxed(n)
	for j := range n {
		if r.Lattice.Whole(j) {
			grid := r.Lattice.Grid[j]
			first, last := math.Ceil(interval.Down(r.Lo[j]*grid)), math.Floor(interval.Up(r.Hi[j]*grid))
			if first > last {
				return r, false
			}
			r.Lo[j], r.Hi[j] = max(r.Lo[j], onGrid(first, grid).Lo), min(r.Hi[j], onGrid(last, grid).Hi)
		}
	}
	for i := range r.Switches() {
		r.propagate(&r.Lattice.Switches[i])
	}
	for j, lo := range r.Lo {
		if lo > r.Hi[j] {
			return r, false
		}
	}
	return r, true
}

// onGrid encloses the step of k whole numbers.
func onGrid(k, grid float64) interval.I {
	if k == 0 || grid == 1 {
		return interval.Point(k)
	}
	return interval.I{Lo: interval.Down(k / grid), Hi: interval.Up(k / grid)}
}

// propagate uses that exactly one category of a switch is taken.
func (r Region) propagate(s *Switch) {
	taken := slices.IndexFunc(s.Others, func(j int) bool { return r.Lo[j] > 0 })
	if taken >= 0 {
		r.Hi[s.Own] = -1
	}
	open, last := 0, 0
	for i, j := range s.Others {
		if taken >= 0 && i != taken || !r.MayLeave(s) || s.Cost > r.Radius {
			r.Hi[j] = 0
		}
		if r.Hi[j] > 0 {
			open, last = open+1, j
		}
	}
	if open == 0 {
		r.Lo[s.Own] = 0
	} else if open == 1 && !r.MayStay(s) {
		r.Lo[last] = 1
	}
}

// Collapsed returns the region without a lattice in which each switch is its Own
// coordinate alone, and runs from 0 to its cost. Its norm is the plain one.
func (r Region) Collapsed() Region {
	switches, from := r.Switches(), r
	if r.Lattice = nil; len(switches) == 0 {
		return r
	}
	r.Lo, r.Hi = slices.Clone(r.Lo), slices.Clone(r.Hi)
	for i := range switches {
		s := &switches[i]
		for _, j := range s.Others {
			r.Lo[j], r.Hi[j] = 0, 0
		}
		r.Lo[s.Own], r.Hi[s.Own] = s.Cost, 0
		if from.MayStay(s) {
			r.Lo[s.Own] = 0
		}
		if from.MayLeave(s) {
			r.Hi[s.Own] = s.Cost
		}
	}
	return r
}

// Gain bounds how far a·v falls if a switch leaves its own category, and returns the best
// one that the box allows, or −1 and 0 if there is none. It allows for a relative error of
// one rounding in a.
func (r Region) Gain(s *Switch, a []float64) (gain float64, best int) {
	gain, best = math.Inf(-1), -1
	for _, j := range s.Others {
		if r.Hi[j] < 1 {
			continue
		}
		g := a[s.Own] - a[j] + 0x1p-50*(math.Abs(a[s.Own])+math.Abs(a[j]))
		if gain = max(gain, g); gain == g || best < 0 {
			best = j
		}
	}
	if best < 0 {
		return 0, best
	}
	return gain, best
}

// Plain returns a region without a lattice that holds every valid step, in the plain norm.
// Its radius is no smaller.
func (r Region) Plain() Region {
	// A switch moves two coordinates by 1, which adds at most 2 to any norm.
	moved := float64(2 * len(r.Switches()))
	switch r.Lattice = nil; {
	case moved == 0:
	case r.Norm == LInf:
		r.Radius = max(r.Radius, 1)
	case r.Norm == L2:
		r.Radius = interval.Sqrt(interval.Point(r.Radius).Sqr().Shift(moved)).Hi
	default:
		r.Radius = interval.Up(r.Radius + moved)
	}
	return r
}

// Round moves v to a valid step nearby, in plain floating point.
func (r Region) Round(v []float64) {
	for j, x := range v {
		if r.Lattice.Whole(j) && !r.Lattice.InSwitch(j) {
			grid := r.Lattice.Grid[j]
			first, last := math.Ceil(interval.Down(r.Lo[j]*grid)), math.Floor(interval.Up(r.Hi[j]*grid))
			v[j] = min(max(math.Round(x*grid), first), last) / grid
		}
	}
	for _, s := range r.Switches() {
		best, share := s.Own, 1+v[s.Own]
		if !r.MayStay(&s) {
			share = math.Inf(-1)
		}
		for _, j := range s.Others {
			if v[j] > share && r.Hi[j] >= 1 {
				best, share = j, v[j]
			}
			v[j] = 0
		}
		v[s.Own] = -1
		v[best]++
	}
}
