package branch

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
)

// plant starts a cover at the tree's radius, and queues a subdomain for each open clause.
// If the work allowed suffices, it first tunes the slopes for each end of each deeper
// range. In a deep graph that is most of the gain, since slack in the ranges compounds
// from layer to layer.
func (w *worker) plant(ctx context.Context, allowed int64) {
	t, goal := w.tree, w.ledger.Question().Goal
	began := w.checker.Work()
	verdicts := w.ledger.Start(ctx, t.radius, w.slopes.Unproved(w.ledger, goal.All(), t.radius), w.slopes.Advisor())
	if ctx.Err() != nil {
		return
	}
	mixes := make([][]float64, len(goal))
	for _, v := range verdicts {
		if mixes[v.Clause] = make([]float64, len(goal[v.Clause])); len(mixes[v.Clause]) > 0 {
			mixes[v.Clause][v.Margin] = 1
		}
	}
	t.narrowCost.add(float64(w.checker.Work() - began))
	t.root = w.newRoot()
	t.nodeCost = usualSteps * float64(w.laneWork(t.hidden(), maxLanes)) / maxLanes
	for l := 1; l < t.hidden() && !t.byInputs && w.ledger.IsOpen(check.Root); l++ {
		cost := w.rangeWork(l)
		if allowed -= cost; allowed < 0 || cost > w.rangeWork(0) && w.seemsClosed(ctx, mixes) {
			break
		}
		if w.tuneRanges(ctx, l) {
			w.ledger.Tighten(ctx, check.Root, false, w.slopes.Advisor())
			t.root = w.newRoot()
		}
	}
	for _, clause := range w.ledger.Clauses(nil, check.Root) {
		t.fresh = append(t.fresh, &node{id: w.ledger.Detach(check.Root, clause), clause: clause, m: t.plain, mix: mixes[clause], curved: !t.partial || t.Curved})
	}
}

// rangeWork is about the cost of tuning both ends of every range in layer l.
func (w *worker) rangeWork(l int) int64 {
	ends := 2 * int64(w.tree.first[l+1]-w.tree.first[l])
	return ends * (int64(rangeSteps+1)*w.laneWork(l, maxLanes)/maxLanes + 2*w.laneWork(l, 1))
}

// seemsClosed reports whether tuning alone should close every clause of the Root.
func (w *worker) seemsClosed(ctx context.Context, mixes [][]float64) bool {
	w.taken = 0
	for _, clause := range w.ledger.Clauses(nil, check.Root) {
		if w.taken == maxLanes {
			return false
		}
		n := w.newLane(w.tree.root)
		n.margins = n.Goal[clause]
		n.setMultipliers(n.plain, mixes[clause])
		w.enter(n, check.Root)
		n.probe.moveTo(nil)
	}
	w.tune(ctx, w.lanes[:w.taken], nodeSteps, stall)
	return !slices.ContainsFunc(w.lanes[:w.taken], func(n *lane) bool { return !(n.bound > 0) })
}

// tuneRanges raises both ends of each unstable range of layer l, and reports whether it tried any.
func (w *worker) tuneRanges(ctx context.Context, l int) (tried bool) {
	r := w.tree.root
	for units := range slices.Chunk(r.units[r.first[l]:r.first[l+1]], maxLanes/2) {
		if ctx.Err() != nil || r.Net.Layers[l].Op != nil {
			break
		}
		w.taken, tried = 0, true
		whole := w.newLane(r)
		whole.setMultipliers(r.plain, []float64{1})
		w.enter(whole, check.Root)
		whole.probe.moveTo(nil)
		for _, u := range units {
			for _, m := range [2]graph.Margin{{Plus: int(u.unit), Minus: graph.None}, {Plus: graph.None, Minus: int(u.unit)}} {
				n := w.newLane(r)
				n.become(whole)
				n.top, n.margins, n.leastScale = l, []graph.Margin{m}, (u.z.Hi-u.z.Lo)/10
			}
		}
		lanes := w.lanes[1:w.taken]
		w.tune(ctx, lanes, w.tree.rangeSteps, 0)
		for i, n := range lanes {
			u := &units[i/2]
			if old := [2]float64{u.z.Lo, -u.z.Hi}[i%2]; n.bound > old+clearly*(u.z.Hi-u.z.Lo) {
				w.ledger.Raise(check.Root, l, int(u.unit), i%2 == 1, w.multipliers(n))
			}
		}
	}
	return tried
}
