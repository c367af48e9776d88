// Package zeroset counts, with proof, the zeros, the points of a given normal
// and the components of a zero set within a box. Every step is derived in
// docs/proofs/geometry.md.
//
// Its fields must be continuous. Where one function is wanted, it is the
// field's first output; any further outputs say where it matters, as in Lead.
package zeroset

import (
	"context"

	"github.com/tubular/tubular/internal/subdivide"
)

// Leftover is what a search could not decide.
type Leftover struct {
	// Undecided holds the hull of each cluster of touching undecided cells.
	Undecided []subdivide.Box
	// Cells is the number of cells examined.
	Cells                   int
	OutOfCells, Interrupted bool
}

// Complete reports whether the whole box was decided.
func (l Leftover) Complete() bool { return len(l.Undecided) == 0 }

func leftover[T any](out subdivide.Outcome[T], clusters []subdivide.Box) Leftover {
	return Leftover{Undecided: clusters, Cells: out.Cells, OutOfCells: out.OutOfCells, Interrupted: out.Interrupted}
}

func clusters(cells []subdivide.Box) []subdivide.Box {
	hulls, _ := subdivide.NewIndex(cells).Clusters()
	return hulls
}

// A Lead says whether a pair of tied classes is ahead of all others, given the
// margin of the pair over each other class.
type Lead int

const (
	// Leads means that the tie is part of the decision boundary.
	Leads Lead = iota
	// Trails means that another class is ahead.
	Trails
	// LeadUnknown means that neither is proved throughout.
	LeadUnknown
)

func lead(margins []subdivide.Jet) Lead {
	result := Leads
	for i := range margins {
		switch subdivide.Sign(margins[i].Value) {
		case -1:
			return Trails
		case 0:
			result = LeadUnknown
		}
	}
	return result
}

// Smooth tries to prove that, at each of its zeros in the box, the function is
// analytic and has a gradient that is not zero. It succeeds if nothing is left.
func Smooth(ctx context.Context, f subdivide.Field, box subdivide.Box, lim subdivide.Limits) Leftover {
	judge := func(cell subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, struct{}) {
		jet, verdict := &jets[0], subdivide.Split
		switch {
		case subdivide.Sign(jet.Value) != 0, jet.Smooth && monotone(jet, cell.N) != 0:
			verdict = subdivide.Drop
		case jet.Blurred():
			verdict = subdivide.GiveUp
		}
		return verdict, struct{}{}
	}
	out := subdivide.Walk(ctx, f, box, lim, func(subdivide.Encloser) subdivide.Judge[struct{}] { return judge })
	return leftover(out, clusters(out.Undecided))
}

// axes is a set of coordinate axes, one a bit.
type axes uint

// monotone returns the axes along which the function is strictly monotone.
func monotone(jet *subdivide.Jet, n int) (set axes) {
	for a, g := range jet.Grad[:n] {
		if subdivide.Sign(g) != 0 {
			set |= 1 << a
		}
	}
	return set
}
