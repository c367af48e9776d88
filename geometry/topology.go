package geometry

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/subdivide"
	"github.com/tubular/tubular/internal/zeroset"
)

// hypersurface reports whether the set is all the zeros of one function.
func (z *zeroSet) hypersurface() bool {
	return z.codimension() == 1 && len(z.formulas.Conditions) == 0 && !z.all
}

// topology finds the components by the method that suits the set.
func (z *zeroSet) topology(ctx context.Context, box subdivide.Box, lim subdivide.Limits) zeroset.Topology {
	find := func(s zeroset.Set) zeroset.Topology {
		switch {
		case z.hypersurface():
			return zeroset.Components(ctx, s, box, lim)
		case s.Equations == z.inputs:
			return zeroset.Zeros(ctx, s, box, lim).Topology()
		}
		var u zeroset.Union
		u.Add(s)
		return zeroset.UnionComponents(ctx, u, box, lim)
	}
	switch {
	case z.all:
		return zeroset.UnionComponents(ctx, z.boundary(), box, lim)
	case z.net != nil:
		return find(z.set())
	}
	var t zeroset.Topology
	for _, equations := range z.disjointSystems(ctx, box, lim) {
		t.Append(find(z.formulaSet(equations...)))
	}
	return t
}

// A product is split only if it has at most so many factors, and if so small a share
// of the cells proves them apart. Factors that cross use up any share.
const maxFactors, disjointShare = 32, 4

// disjointSystems returns systems whose zeros are disjoint, and together those of the
// formulas. Two factors with nearly the same zeros are far easier apart than together.
func (z *zeroSet) disjointSystems(ctx context.Context, box subdivide.Box, lim subdivide.Limits) [][]*expr.Expr {
	var equations []*expr.Expr
	for _, e := range z.formulas.Equations {
		if !e.IsZero() || z.hypersurface() {
			equations = append(equations, e.Radical())
		}
	}
	systems := [][]*expr.Expr{equations}
	lim.Cells = max(lim.Cells/disjointShare, 1)
	for k, e := range equations {
		factors := e.Factors()
		if z.inputs == 1 && len(factors) > 1 {
			continue // on a line nothing is gained, and the roots stay in order
		}
		if len(factors)*len(systems) > maxFactors || len(factors) > 1 && !zeroset.Disjoint(ctx, subdivide.Formulas(z.inputs, factors...), box, lim) {
			continue
		}
		var split [][]*expr.Expr
		for _, system := range systems {
			for _, factor := range factors {
				split = append(split, slices.Replace(slices.Clone(system), k, k+1, factor))
			}
		}
		systems = split
	}
	return systems
}

// boundary returns a model's decision boundary as the union, over the pairs of
// classes, of where they tie and no other is ahead. A path passes from one pair to
// another only where three classes tie.
func (z *zeroSet) boundary() (u zeroset.Union) {
	parts := map[[2]int][]int{}
	for j := range z.net.Classes() {
		for i := range j {
			parts[[2]int{i, j}] = u.Add(z.leadingTie(i, j))
			for h := range i {
				for k, tie := range z.leadingTie(h, i, j).Basic() {
					u.Overlaps = append(u.Overlaps, zeroset.Overlap{Set: tie, Parts: []int{parts[[2]int{h, i}][k], parts[[2]int{h, j}][k], parts[[2]int{i, j}][k]}})
				}
			}
		}
	}
	return u
}

// leadingTie returns the set where some classes tie, and no other is ahead.
func (z *zeroSet) leadingTie(class int, tied ...int) zeroset.Set {
	s := z.restricted(zeroset.Set{Field: subdivide.Network(z.margins(class, tied...)), Equations: len(tied)})
	if s.Cases == nil {
		s.Cases = [][]zeroset.Condition{nil}
	}
	for k := range s.Cases {
		for other := len(tied); other < z.net.Classes()-1; other++ {
			s.Cases[k] = append(s.Cases[k], zeroset.Condition{Output: other, Inner: true})
		}
	}
	return s
}
