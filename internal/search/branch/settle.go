package branch

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
)

// A task is a node in hand, with its lane.
type task struct {
	*node
	lane *lane
	// narrowing is the cost of narrowing it in this round, and before the bound that it had then.
	narrowing int64
	before    float64
}

func lanesOf(tasks []*task) []*lane {
	lanes := make([]*lane, len(tasks))
	for i, t := range tasks {
		lanes[i] = t.lane
	}
	return lanes
}

// begin makes a task of each node that is open, and tunes its bound.
func (w *worker) begin(ctx context.Context, nodes []*node) []*task {
	w.taken = 0
	var tasks []*task
	for _, n := range nodes {
		if ctx.Err() != nil {
			break
		}
		if n.stale {
			w.ledger.Tighten(ctx, n.id, true, w.slopes.Advisor())
		}
		if w.ledger.IsOpen(n.id) {
			t := &task{node: n, lane: w.newLane(w.tree.root)}
			t.lane.margins, t.lane.leastScale = t.lane.Goal[n.clause], n.leastScale
			t.lane.setMultipliers(n.m, n.mix)
			w.enter(t.lane, n.id)
			t.lane.probe.moveTo(n.probe)
			tasks = append(tasks, t)
		}
	}
	steps := w.tree.steps()
	if w.tune(ctx, lanesOf(tasks), steps, stall); steps == briefSteps {
		w.tuneFaulty(ctx, tasks, progress)
	}
	return tasks
}

// tuneFaulty tunes with care where the lines explain less than a share of the shortfall.
// The multipliers are then at fault, and no split would help.
func (w *worker) tuneFaulty(ctx context.Context, tasks []*task, share float64) {
	w.tune(ctx, slices.DeleteFunc(lanesOf(tasks), func(n *lane) bool { return !(w.slack(n) < -share*n.bound) }), carefulSteps, 0)
}

// settle tunes the nodes' bounds and narrows their ranges in turn, for as long as that
// pays. It returns those that are still open then, each with its best split. If ctx ends,
// it returns them all, to be settled again.
func (w *worker) settle(ctx context.Context, nodes []*node) []*node {
	tasks := w.begin(ctx, nodes)
	for _, t := range tasks {
		if t.parent < 0 {
			w.tree.divided(t.parent, t.lane.bound)
		}
		if t.leastScale == 0 {
			t.leastScale = scaleShare * t.lane.scale()
		}
	}
	for round, active := 0, slices.Clone(tasks); len(active) > 0 && ctx.Err() == nil; round++ {
		active = slices.DeleteFunc(active, func(t *task) bool { return !w.bound(ctx, t, round < maxRounds) })
		active = w.retune(ctx, active)
	}
	if ctx.Err() != nil {
		for _, n := range nodes {
			n.again = true
		}
		return nodes
	}
	tasks = slices.DeleteFunc(tasks, func(t *task) bool { return !w.ledger.IsOpen(t.id) })
	w.chooseSplits(ctx, tasks)
	w.lastResort(ctx, tasks)
	open := nodes[:0]
	for _, t := range tasks {
		if w.ledger.IsOpen(t.id) {
			t.m, t.mix, t.probe = slices.Clone(t.lane.best), slices.Clone(t.lane.bestMix), slices.Clone(t.lane.probe.position())
			t.curved = t.curved && t.wantsCurvature()
			t.due = t.curved
			t.parent, open = t.lane.bound, append(open, t.node)
		}
	}
	return open
}

// bound puts a task's multipliers to the ledger, if that can gain anything, and reports
// whether its subdomain is still open and was narrowed.
func (w *worker) bound(ctx context.Context, t *task, mayNarrow bool) (narrowed bool) {
	n, tree := t.lane, w.tree
	b := check.Bounding{Weights: n.bestMix, NarrowFrom: math.Inf(1), Advisor: w.slopes.Advisor(), Clip: n.byInputs}
	if mayNarrow && !n.byInputs && ctx.Err() == nil && n.bound > (narrowFrom-1)*n.probe.fall && tree.mayNarrow(-n.bound) {
		b.NarrowFrom = narrowFrom
	}
	t.key, t.before = n.bound, n.bound
	if n.bound > -clearly*n.probe.fall || tree.partial || b.Clip || b.NarrowFrom < 1 {
		began := w.checker.Work()
		b.Multipliers = w.multipliers(n)
		cone, depth := w.ledger.Bound(t.id, b)
		if tree.partial {
			if t.key = cone.Const / cone.Slope; n.Region.Lattice != nil {
				t.key = w.ledger.Radius(t.id)
			}
		}
		if n.bound > clearly*n.probe.fall && w.ledger.IsOpen(t.id) {
			// Large multipliers cancel, and float32 has lost the bound.
			tree.precise.Store(true)
			t.key = min(t.key, cone.At(tree.radius))
		}
		t.narrowing, narrowed = w.checker.Work()-began, depth > b.NarrowFrom
	}
	if math.IsNaN(t.key) {
		t.key = math.Inf(-1)
	}
	if !w.ledger.IsOpen(t.id) {
		return false
	}
	return !w.attack(t) && narrowed
}

// retune tunes tasks again after narrowing, and returns those for which another round should pay.
func (w *worker) retune(ctx context.Context, tasks []*task) []*task {
	for _, t := range tasks {
		w.enter(t.lane, t.id)
	}
	w.tune(ctx, lanesOf(tasks), w.tree.steps(), stall)
	gained := func(t *task) bool { return t.lane.bound > (1-progress)*t.before || t.lane.bound > 0 }
	w.tuneFaulty(ctx, slices.DeleteFunc(slices.Clone(tasks), gained), 1)
	for _, t := range tasks {
		w.tree.narrowed(t.narrowing, t.lane.bound-t.before)
	}
	return slices.DeleteFunc(tasks, func(t *task) bool { return !gained(t) || w.tree.isEnough(t.node) })
}

func (t *tree) isEnough(n *node) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.enough(n) || t.refuted()
}

// lastResort serves the tasks that have no split. The graph is linear on them, so
// tuning should do. If it does not, a smaller box may.
func (w *worker) lastResort(ctx context.Context, tasks []*task) {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.split.score > 0 || w.tree.isEnough(t.node) })
	w.tune(ctx, lanesOf(tasks), lastSteps, 0)
	for _, t := range tasks {
		if w.bound(ctx, t, false); t.lane.byInputs && w.ledger.IsOpen(t.id) && !w.tree.isEnough(t.node) {
			w.rank(t.lane)
			t.split = w.chooseInput(t)
		}
	}
}
