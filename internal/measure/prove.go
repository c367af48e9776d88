package measure

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A prover encloses the probability of one event by subdividing the support.
type prover struct {
	*Problem
	event   event
	density *density
	tree    *patchTree
	goal    float64 // for the width, relative to the upper end

	// A cell is cut while its probability in the event is in doubt by more than tolerance.
	tolerance      float64
	work, budget   float64
	patchCost      float64
	done           <-chan struct{}
	spent, drawing bool
	// patches is a stack of lists: those that matter to each cell from the support down.
	patches []*patch
}

// A sum encloses the probability of the event within a cell, and bounds that of
// its complement there.
type sum struct {
	inside  interval.I
	outside float64
}

func (s sum) add(t sum) sum {
	return sum{s.inside.Add(t.inside), interval.Point(s.outside).Shift(t.outside).Hi}
}

// bracket returns what the sum over the whole support proves.
func (s sum) bracket() interval.I {
	if s.outside == 0 {
		return interval.Point(1)
	}
	return interval.I{Lo: max(s.inside.Lo, interval.Down(1-s.outside)), Hi: s.inside.Hi}
}

// prove returns a proved bracket of the event's probability and, if asked and
// there are two variables, a picture of it.
func (p *Problem) prove(ctx context.Context, e event, draw bool) (interval.I, *Picture) {
	if p.Subject.isEverywhere() && p.Weak == 0 {
		return interval.Point(1), nil
	}
	k, support := p.Space.K, p.support()
	v := &prover{
		Problem: p, event: e, density: newDensity(&p.Space, p.Tail), tolerance: 1.0 / 64,
		budget: proveWork[k] * p.Effort, patchCost: p.patchCost(), done: ctx.Done(),
	}
	if e.flip {
		v.tree = newPatchTree(p.Subject.newPatcher(), support)
	} else {
		v.tree = p.newPatchTree(support, []float64{e.level})
	}
	best := anyShare
	v.goal = goals[k]
	if p.Tail && p.Space.N > k && !e.flip {
		v.goal = 1.5 * goals[min(k+1, maxDirections)] // the unseen length is one more direction
	}
	v.goal /= math.Sqrt(p.Effort)
	for !v.spent && v.tolerance > 1e-36 {
		v.patches = append(v.patches[:0], &v.tree.root)
		before := v.work
		s := v.visit(&support, rootView)
		if p.Space.Shape == Gauss {
			s = s.add(sum{interval.I{Hi: 2 * gaussBeyond}, 2 * gaussBeyond})
		}
		best = best.Meet(s.bracket())
		excess := (best.Hi - best.Lo) / (v.goal * best.Hi)
		if !(excess > 1) || best.Hi < 1e-24 {
			break
		}
		v.tolerance *= v.refinement(excess, v.work-before)
	}
	var picture *Picture
	if draw && p.Space.N == 2 && k == 2 && p.Weak == 0 {
		picture = v.draw(ctx)
	}
	if p.Weak > 0 && !e.flip {
		best.Lo = 0
	}
	return best, picture
}

// refinement returns the factor for the tolerance of the next round. It aims at the
// goal, but within the means, since an unfinished round gains little. As powers of
// the cells' side, the tolerance goes as k+1, the width as 2, and the work as 1−k.
func (v *prover) refinement(excess, lastWork float64) float64 {
	k := float64(v.Space.K)
	factor := max(math.Pow(0.8/excess, (k+1)/2), 1.0/32)
	if growth := 0.8 * min((v.budget-v.work)/lastWork, maxPatches/float64(v.tree.patches)); k > 1 {
		v.spent = v.spent || growth < 1.1
		factor = max(factor, math.Pow(growth, (k+1)/(1-k)))
	}
	return min(factor, 0.5)
}

func (v *prover) visit(c *cell, parent view) sum {
	const cellCost = 150
	w := v.density.weigh(c)
	if w.mass.Hi == 0 {
		return sum{}
	}
	v.work += cellCost
	height := len(v.patches)
	in, own := v.judge(c, w, parent)
	s := sum{in, interval.Up(w.mass.Hi - in.Lo)}
	if own.covered {
		s.outside = 0
	}
	if in.Hi-in.Lo > v.tolerance && !v.check() {
		if halves, ok := c.split(); ok {
			s = v.visit(&halves[0], own)
			s = s.add(v.visit(&halves[1], own))
		}
	}
	v.patches = v.patches[:height]
	return s
}

// judge encloses the probability of the event within a cell.
func (v *prover) judge(c *cell, w weight, parent view) (interval.I, view) {
	if v.event.flip {
		ch := v.follow(c, v.patches[parent.from])
		v.patches = append(v.patches, ch)
		return w.part(ch.shareOther(c, v.event.class)), view{from: len(v.patches) - 1}
	}
	t, horizon := v.event.level, v.horizon(c, v.event.level)
	lower, own := v.narrow(c, parent, horizon)
	r := interval.I{Lo: t * (1 - roundoff), Hi: t}
	if v.Tail {
		short, long := v.lengths(c)
		if v.Space.N > v.Space.K {
			// The event is that the norm exceeds t·Δ, and part of the norm is unseen.
			least, most := max(0, t*lower*(1-roundoff)), t*own.upper*(1+roundoff)
			return w.mass.Mul(interval.I{Lo: v.density.longer(short, most).Lo, Hi: v.density.longer(long, least).Hi}), own
		}
		r = interval.I{Lo: short / t * (1 - roundoff), Hi: horizon * (1 - roundoff)}
	}
	switch {
	case own.upper < r.Lo:
		own.covered = true
		return w.mass, own
	case lower > r.Hi:
		return interval.I{}, own
	case c.halfDiagonal() > r.Hi || own.witness == nil:
		return w.part(anyShare), own
	}
	v.work += 30 * float64(own.to-own.from)
	return w.part(shareNear(c, own.witness, v.patches[own.from:own.to], r)), own
}

// expand returns a patch's halves, but encloses none once work or memory is spent.
func (v *prover) expand(c *patch) *[2]patch {
	if c.children == nil && !v.check() {
		v.work += 2 * v.patchCost
		return v.tree.expand(c)
	}
	return c.children
}

// check reports whether work, memory or time is spent.
func (v *prover) check() bool {
	select {
	case <-v.done:
		v.spent = true
	default:
		v.spent = v.spent || v.work > v.budget || v.tree.patches > maxPatches
	}
	return v.spent
}

// follow descends to a patch that holds the cell and is sharp enough for it. The
// tree of a flip is cut as the cells are, so there is always such a patch.
func (v *prover) follow(c *cell, ch *patch) *patch {
	v.work += 200
	for ch.class < 0 && ch.cell != *c {
		children := v.expand(ch)
		if children == nil {
			break
		}
		half := slices.IndexFunc(children[:], func(child patch) bool { return child.cell.holds(c) })
		if half < 0 {
			break
		}
		ch = &children[half]
	}
	return ch
}
