package branch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/search/attack"
)

// An attacker holds what a worker needs to look for crossings.
type attacker struct {
	descent *attack.Descent
	step    []float64
}

// attack tries the step at which a task's bound is least, and descends from it if attacks
// have not had their share of the work. It reports whether the tree need not go on.
func (w *worker) attack(t *task) (refuted bool) {
	n, tree := t.lane, w.tree
	if w.descent == nil {
		w.descent, w.step = attack.NewDescent(w.Frame), make([]float64, n.Net.Inputs)
	}
	passWork := vectorWork * int64(n.Net.Weights()+linearWork*n.Net.Units())
	steps := tree.attackSteps(passWork)
	if steps < 0 {
		return false
	}
	if n.probe.step(w.step); n.Region.Lattice != nil {
		// A descent would leave the valid steps.
		n.probe.region.Round(w.step)
		steps = 0
	}
	w.work += int64(1+2*steps) * passWork
	if !(w.descent.Run(n.Net, n.margins, n.Region, w.step, steps) <= 0) || n.Region.Length(w.step) > n.Region.Radius*(1+nearly) {
		return false
	}
	return tree.suggest(w.step, t.clause, true)
}

// attackSteps returns how many steps of descent are due, or −1 if not even one evaluation is.
func (t *tree) attackSteps(passWork int64) (steps int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch due := int64(attackShare*float64(t.work)) - t.attacking; {
	case due >= 0:
		t.attacking += 2 * attackSteps * passWork
		return attackSteps
	case t.partial || t.byInputs:
		return 0
	}
	return -1
}

// suggest passes on a step at which a clause holds or comes close, and reports whether
// that refutes the tree.
func (t *tree) suggest(step []float64, clause int, holds bool) (refuted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if holds && t.partial && t.Region.Lattice == nil {
		t.Upper = min(t.Upper, t.Region.Length(step)*witnessRoom)
	}
	if t.Suggest != nil && !(holds && t.Region.Length(step) >= t.Upper && t.Region.Lattice != nil) && !slices.ContainsFunc(step, math.IsNaN) {
		t.Upper = min(t.Upper, t.Suggest(step, clause))
	}
	return t.refuted()
}

// suggestWeakest offers the step at which the weakest open subdomain's bound is least.
// If the subdomain holds a crossing, that step is near it.
func (w *worker) suggestWeakest(ctx context.Context) {
	t, weakest := w.tree, slices.Concat(w.tree.stuck, w.tree.stack)
	if t.queue.Len() > 0 {
		weakest = append(weakest, t.queue.Peek())
	}
	if len(weakest) == 0 {
		return
	}
	node := slices.MinFunc(weakest, func(a, b *node) int { return cmp.Compare(a.key, b.key) })
	w.taken = 0
	n := w.newLane(t.root)
	n.margins, n.leastScale = n.Goal[node.clause], node.leastScale
	n.setMultipliers(node.m, node.mix)
	w.enter(n, node.id)
	n.probe.moveTo(node.probe)
	w.tune(ctx, w.lanes[:1], carefulSteps, 0)
	t.suggest(n.probe.step(make([]float64, n.Net.Inputs)), node.clause, false)
}
