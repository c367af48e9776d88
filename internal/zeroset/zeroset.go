// Package zeroset counts, with proof, the zeros, the points of a given normal
// and the components of a zero set within a box. Every step is derived in
// docs/proofs/geometry.md.
//
// Its functions must be continuous.
package zeroset

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/subdivide"
)

// Leftover is what a search could not decide.
type Leftover struct {
	// Undecided holds the hull of each cluster of touching undecided cells.
	Undecided []subdivide.Box
	// Cells is the number of cells examined.
	Cells                   int
	OutOfCells, Interrupted bool
	// Causes lists the likely reasons for the undecided clusters, each once.
	Causes []Cause
}

// add includes what another search left.
func (l *Leftover) add(other Leftover) {
	l.Undecided, l.Cells = append(l.Undecided, other.Undecided...), l.Cells+other.Cells
	l.OutOfCells, l.Interrupted = l.OutOfCells || other.OutOfCells, l.Interrupted || other.Interrupted
	l.Causes = slices.Compact(slices.Sorted(slices.Values(append(l.Causes, other.Causes...))))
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
		switch margins[i].Value.Sign() {
		case -1:
			return Trails
		case 0:
			result = LeadUnknown
		}
	}
	return result
}

// Smooth tries to prove that, at each point of the set in the box, its equations are
// analytic and have independent gradients. It succeeds if nothing is left.
func Smooth(ctx context.Context, s Set, box subdivide.Box, lim subdivide.Limits) Leftover {
	out := subdivide.Walk(ctx, s, box, lim, func(subdivide.Encloser) subdivide.Judge[struct{}] {
		var r reducer
		return func(cell subdivide.Box, jets []subdivide.Jet) (subdivide.Verdict, struct{}) {
			equations := jets[:s.Equations]
			if s.excludedOn(jets) || jets[0].Smooth && independent(cell, equations) {
				return subdivide.Drop, struct{}{}
			}
			return r.exclude(cell, equations), struct{}{}
		}
	})
	left := leftover(out, clusters(out.Undecided))
	left.diagnose(box, s)
	return left
}

// monotone returns the axes along which the function is strictly monotone.
func monotone(jet *subdivide.Jet, n int) (set axes) {
	for a, g := range jet.Grad[:n] {
		if g.Sign() != 0 {
			set |= 1 << a
		}
	}
	return set
}
