package branch

import (
	"container/heap"
	"context"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
)

const (
	// maxOpenBytes caps the memory of open cells, which take bytesPerUnit each.
	maxOpenBytes = 1 << 26
	bytesPerUnit = 40

	// The tuner takes this many steps for one end of a range, for a cell, for a
	// cell whose lines are already good, and for one that cannot be split.
	rangeSteps, cellSteps, carefulSteps, lastSteps = 4, 6, 50, 500
	// A cell is narrowed again, at most maxRounds times, while each round closes
	// this share of its shortfall.
	progress  = 0.1
	maxRounds = 40
	// Narrowing pays only if the bound is positive on a ball of this share of the
	// radius: the steps that are left then lie in a cap.
	narrowFrom = 0.05
	// The tuner's steps in a small cell stay this share of what they were in the
	// whole region, or it would never find that splits contradict each other.
	scaleShare = 0.3
)

// A node is an open cell, with what the search knows of it.
type node struct {
	cell   check.Subdomain
	clause int
	m      multipliers
	// reach is the radius at which its last bound vanishes; it may be negative.
	reach float64
	// leastScale is the tuner's, as the first cell of its clause set it.
	leastScale float64
	split      split
}

// A queue is a heap of nodes, least reach first.
type queue []*node

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].reach < q[j].reach }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(n any)        { *q = append(*q, n.(*node)) }

func (q *queue) Pop() any {
	n := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return n
}

func (s *Searcher) newNode(cell check.Subdomain, clause int, m multipliers) *node {
	if len(s.spare) == 0 {
		s.spare = append(s.spare, &node{m: newMultipliers(s.net)})
	}
	n := s.spare[len(s.spare)-1]
	s.spare = s.spare[:len(s.spare)-1]
	n.cell, n.clause, n.leastScale = cell, clause, 0
	n.m.set(m)
	return n
}

// prepare starts a cover at one radius and, if the budget allows, tunes the
// slopes for each end of each deeper range. In a deep network that is most of
// the gain, since slack in the ranges compounds from layer to layer.
func (s *Searcher) prepare(ctx context.Context, radius float64) {
	t := s.tuner
	if s.ledger.Start(ctx, radius, s.slopes.Unproved(s.ledger, s.goal.All(), radius), s.slopes.Advisor()); ctx.Err() != nil {
		return
	}
	region := s.ledger.Extent(check.Root, t.z)
	t.start(s.net, region, s.plain)
	allowed := s.query.Budget / 4
	for l := 1; l < len(t.z); l++ {
		if allowed -= 2 * int64(len(t.z[l])) * (rangeSteps + 3) * t.passWork[l]; allowed < 0 {
			return
		}
		for k := range t.z[l] {
			if ctx.Err() != nil || !s.ledger.IsOpen(check.Root) {
				return
			}
			if t.linear(l, k) {
				continue
			}
			for side, goal := range [2]graph.Margin{{Plus: k, Minus: -1}, {Plus: -1, Minus: k}} {
				t.goal = objective{l, goal}
				s.scratch[:l].set(s.plain)
				t.tune(s.scratch, rangeSteps)
				s.ledger.Raise(check.Root, l, k, side == 1, s.scratch.below(l))
			}
		}
		s.ledger.Tighten(ctx, check.Root, false, s.slopes.Advisor())
		s.ledger.Extent(check.Root, t.z)
		t.start(s.net, region, s.plain)
	}
}

// attempt splits the weakest open cell until all are closed, and reports whether
// they were. It may take the work allowed, or more if it is getting close, but
// stops at the end of the budget.
func (s *Searcher) attempt(ctx context.Context, allowed int64) bool {
	s.spare, s.queue = append(s.spare, s.queue...), s.queue[:0]
	radius, began := s.tuner.region.Radius, s.work()
	until := began + allowed
	hopeful := func() bool {
		return s.work() < min(until, s.end) && s.upper*(1+nearly) > radius && ctx.Err() == nil &&
			len(s.queue) < maxOpenBytes/(bytesPerUnit*s.net.Units()+1)
	}
	for _, clause := range s.ledger.Clauses(nil, check.Root) {
		if !hopeful() {
			return false
		}
		s.settle(s.newNode(s.ledger.Detach(check.Root, clause), clause, s.plain), hopeful)
	}
	for len(s.queue) > 0 && s.queue[0].split.score > 0 && !s.enough(s.queue[0]) && hopeful() {
		lower := heap.Pop(&s.queue).(*node)
		if lower.reach > radius/2 {
			until = began + 4*allowed
		}
		cut := lower.split
		upper := s.newNode(s.ledger.Split(lower.cell, cut.layer, cut.unit, cut.at), lower.clause, lower.m)
		upper.leastScale = lower.leastScale
		s.settle(lower, hopeful)
		s.settle(upper, hopeful)
	}
	return len(s.queue) == 0
}

// enter points the tuner at a node's margin and cell.
func (s *Searcher) enter(n *node) {
	s.tuner.goal = objective{len(s.tuner.z), s.goal[n.clause][0]}
	s.ledger.Extent(n.cell, s.tuner.z)
	s.tuner.leastScale = n.leastScale
}

// settle tunes a cell's bound and narrows its ranges in turn, for as long as that
// pays. If the cell is still open then, it joins the queue with its best split.
func (s *Searcher) settle(n *node, hopeful func() bool) {
	t := s.tuner
	s.enter(n)
	bound := t.tune(n.m, cellSteps)
	if n.leastScale == 0 {
		n.leastScale = scaleShare * t.scale(bound)
	}
	for round := 0; ; round++ {
		least, open := s.bound(n, narrowFrom)
		if !open {
			return
		}
		if s.depth <= narrowFrom || round == maxRounds || s.enough(n) || !hopeful() {
			break
		}
		s.enter(n)
		// The tuner's bounds are only estimates, so it is their rise that counts.
		wanted := bound - progress*least
		if bound = t.tune(n.m, cellSteps); bound > wanted {
			continue
		}
		// If the lines explain little of the shortfall, the multipliers are at fault.
		if s.chooser.slack() < -bound {
			if bound = t.tune(n.m, carefulSteps); bound > wanted {
				continue
			}
		}
		break
	}
	if n.split = s.chooser.choose(n.m, bound); n.split.score == 0 && !s.enough(n) && hopeful() {
		// The network is linear on the cell, so only tuning can help.
		t.tune(n.m, lastSteps)
		if _, open := s.bound(n, 1); !open {
			return
		}
	}
	heap.Push(&s.queue, n)
}

// bound has the cover bound a node's margin, and retires the node if that closes
// its cell.
func (s *Searcher) bound(n *node, narrowFrom float64) (least float64, open bool) {
	cone, depth := s.ledger.Bound(n.cell, check.Bounding{Weights: []float64{1}, Multipliers: n.m.below(len(n.m)), NarrowFrom: narrowFrom, Advisor: s.slopes.Advisor()})
	s.depth = depth
	if open = s.ledger.IsOpen(n.cell); open {
		n.reach = cone.Const / cone.Slope
		s.lookForCrossing(n.clause)
	} else {
		s.spare = append(s.spare, n)
	}
	return cone.At(s.tuner.region.Radius), open
}

// enough reports whether a node is proved as far as a known crossing allows.
func (s *Searcher) enough(n *node) bool { return n.reach*(1-1e-12) > s.upper*closeEnough }
