package branch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/search/dual"
	"github.com/tubular/tubular/internal/search/lowrank"
)

// This file bounds subdomains by quadratic certificates. One costs as much as hundreds of
// linear bounds, and where many units share the shortfall it gains more than any tree.

// raise searches for a certificate in a node's subdomain, if that takes no more than the
// work allowed. Its outcome has no bound otherwise.
func (w *worker) raise(ctx context.Context, n *node, least, most float64, allowed int64) lowrank.Outcome {
	if w.lowrank == nil {
		w.lowrank = lowrank.New(w.Frame, w.weights32())
	}
	began := w.lowrank.Work()
	defer func() { w.work += w.lowrank.Work() - began }()
	if len(n.mix) == 0 || w.lowrank.Enter(w.ledger, n.id) > float64(allowed) {
		return lowrank.Outcome{Bound: math.NaN()}
	}
	return w.lowrank.Raise(ctx, lowrank.Task{Clause: n.clause, Margin: graph.Best(n.mix), Least: least, Most: most, Confine: least == w.tree.radius})
}

// wantsCurvature reports whether a task's shortfall is more than a few splits will make up.
func (t *task) wantsCurvature() bool {
	return !t.lane.byInputs && -t.lane.bound > fewSplits*t.split.score
}

// curve tries to close a node by a certificate, and reports whether it is still open. A certificate
// that falls short narrows the ranges, and the node is then bounded again before it is split.
func (w *worker) curve(ctx context.Context, n *node) bool {
	found := w.raise(ctx, n, w.tree.radius, w.tree.radius, w.tree.Budget)
	if n.curved = found.Bound > nearMiss*n.parent; found.Narrowed > progress {
		n.split, n.curved, n.again = split{}, true, true
	}
	if found.Bound > -nearlyTight*found.Fall && w.ledger.IsOpen(n.id) {
		w.squeeze(ctx, n)
	}
	n.key = max(n.key, w.ledger.Radius(n.id))
	return w.ledger.IsOpen(n.id)
}

// squeeze tries the anchored certificate, which is exact where a witness lies just beyond the radius.
func (w *worker) squeeze(ctx context.Context, n *node) {
	if !check.IsBall(w.tree.Region) || !(dual.Cost(w.Frame) < float64(w.tree.Budget)/squeezeShare) {
		return
	}
	if w.dual == nil {
		w.dual = dual.New(w.Frame, w.slopes)
	}
	w.work += int64(w.dual.Squeeze(ctx, w.ledger, n.id, n.clause))
}

// Curve raises the ledger's radii by quadratic certificates alone. Ranges hold for one radius,
// and serve best near it, so it tries a few.
func (p *Problem) Curve(ctx context.Context, l *check.Ledger, q Query) {
	top := min(q.Upper*closeEnough, l.Question().Region.Farthest(), farthest)
	radius, missed, left, cost := min(top, firstLeap*l.Lower()), math.Inf(1), q.Budget, int64(0)
	for attempt := 0; attempt < maxLeaps && radius > leastLeap*l.Lower() && left > cost && ctx.Err() == nil; attempt++ {
		t := newTree(radius)
		cost = p.with(l, t, func(w *worker) {
			w.plant(ctx, q.Budget/leapSetUp)
			radius = w.leap(ctx, left, attempt == maxLeaps-1)
		})
		if left -= cost; l.Lower() < t.radius {
			missed = t.radius
		}
		if radius = min(radius, top); radius > closeLeap*missed {
			radius = min(radius, math.Sqrt(l.Lower()*missed))
		}
	}
}

// leap raises the clauses of a tree that has just been planted, and returns the radius to try
// next. If the hardest falls far short, the others wait for better ranges.
func (w *worker) leap(ctx context.Context, allowed int64, last bool) (next float64) {
	t, lower, began := w.tree, w.ledger.Lower(), w.spent()
	tasks := w.begin(ctx, t.fresh)
	tasks = slices.DeleteFunc(tasks, func(task *task) bool {
		w.ledger.Bound(task.id, check.Bounding{Weights: task.lane.bestMix, Multipliers: w.multipliers(task.lane), NarrowFrom: math.Inf(1), Advisor: w.slopes.Advisor()})
		return !w.ledger.IsOpen(task.id)
	})
	_, scores := w.ledger.Centre()
	// share is the part of its margin that a task's clause keeps under a bound.
	share := func(task *task, bound float64) float64 { return bound / t.Goal[task.clause].Enclose(scores).Mid() }
	slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(share(a, a.lane.bound), share(b, b.lane.bound)) })
	level, next := t.radius, firstLeap*t.radius
	for i, task := range tasks {
		if w.ledger.Proved(task.clause) >= level {
			continue
		}
		task.mix = task.lane.bestMix
		left := allowed - (w.spent() - began)
		found := w.raise(ctx, task.node, min(leastLeap*lower, level), level, left)
		switch {
		case math.IsNaN(found.Bound):
			return 0
		case found.Radius == 0:
			return math.Sqrt(lower * t.radius)
		case found.Radius == t.radius:
			// A margin falls about as the square of the radius.
			next = min(next, t.radius/math.Sqrt(max(1-share(task, found.Bound), 0)))
		default:
			level, next = found.Radius, found.Radius*math.Pow(t.radius/found.Radius, leapBeyond)
			if spent := w.spent() - began; !last && level < closeLeap*t.radius && spent*int64(len(tasks)+2) < left*int64(i+1) {
				return next
			}
		}
	}
	return next
}
