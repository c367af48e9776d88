package measure

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A locator settles samples in few directions with a tree. The patches serve
// sample after sample, so most cost a short walk and no enclosure.
type locator struct {
	*Problem
	tree  *patchTree
	scale float64 // of the distribution

	block int64
	// budget and coarse are the fine and other patches that this block may still pay for.
	budget, coarse float64
	done           <-chan struct{}
	// The question at hand.
	at                cell
	bracket           *screen.Bracket
	radius, tolerance float64
	visits            float64 // that the sample has left
}

// patchCost is the work of enclosing one patch.
func (p *Problem) patchCost() float64 { return 2000 + 10*float64(p.Space.K)*p.Subject.cost() }

func newLocator(p *Problem) *locator {
	l := &locator{Problem: p}
	for i := range p.Space.K {
		l.scale = max(l.scale, p.Space.spread(i))
	}
	return l
}

// settle tries every radius that is still open in a block of samples.
func (l *locator) settle(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat, effort float64) {
	if l.tree == nil || l.tree.patches > maxPatches/4 {
		l.tree = l.newPatchTree(l.support(), l.Levels)
	}
	l.block++
	l.budget = min(max(locateWork/l.patchCost(), 200)*effort, maxPatches/4)
	l.coarse, l.done = min(coarsePatches*max(1, effort), maxPatches/2), ctx.Done()
	for i := range out {
		copy(l.at.lo[:], points.Row(i))
		l.at.hi, l.bracket, l.visits = l.at.lo, &out[i], sampleVisits*max(1, effort)
		for r := out[i].LargestOpen(radii.Row(i), math.Inf(1)); r > 0 && ctx.Err() == nil; r = out[i].LargestOpen(radii.Row(i), r) {
			l.settleRadius(r)
		}
	}
}

// settleRadius walks the tree with ever finer patches.
func (l *locator) settleRadius(r float64) {
	const passes, finer = 10, 5
	around := l.at.grown(l.Space.K, screen.Outer(r))
	covered := l.tree.root.cell.holds(&around)
	l.radius, l.tolerance = r, min(r, l.scale)/4
	for range passes {
		if l.clears(&l.tree.root) {
			if covered {
				l.bracket.Lower = screen.Outer(r)
			}
			return
		}
		if l.bracket.Within(r) || l.budget <= 0 || l.coarse <= 0 {
			return
		}
		l.tolerance /= finer
	}
}

// clears reports whether the sample's nearest boundary point, if it is in the
// patch, is beyond the radius. On the way it notes witnesses.
func (l *locator) clears(c *patch) bool {
	outer := screen.Outer(l.radius)
	if c.class >= 0 || l.at.gapTo(&c.cell) >= outer {
		return true
	}
	lower, upper := c.distances(&l.at)
	if upper < l.bracket.Upper {
		l.bracket.Upper = upper
	}
	if lower >= outer {
		return true
	}
	if l.bracket.Within(l.radius) || !l.affords(c) {
		return false
	}
	children := l.tree.expand(c)
	if children == nil {
		return false
	}
	near, far := &children[0], &children[1]
	if l.at.gapTo(&far.cell) < l.at.gapTo(&near.cell) {
		near, far = far, near
	}
	cleared := l.clears(near)
	return !l.bracket.Within(l.radius) && l.clears(far) && cleared
}

// affords reports whether the patch is to be expanded. A block pays once for each
// patch, whether or not an earlier block has left it in the tree.
func (l *locator) affords(c *patch) bool {
	if l.visits <= 0 || !(c.looseness(l.radius) > l.tolerance) {
		return false
	}
	if l.visits--; c.stamp == l.block {
		return true
	}
	budget := &l.budget
	if c.cell.halfDiagonal() > max(l.radius, l.scale/4)/8 {
		budget = &l.coarse
	}
	select {
	case <-l.done:
		*budget = 0
	default:
	}
	if *budget <= 0 {
		return false
	}
	*budget -= 2
	c.stamp = l.block
	return true
}
