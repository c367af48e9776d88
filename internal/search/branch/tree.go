package branch

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/search/queue"
)

// A node is an open subdomain, with what the search knows of it.
type node struct {
	id     check.Subdomain
	clause int
	// m and mix are the best multipliers so far. Nodes may share them.
	m   []multiplier
	mix []float64
	// probe is where its lane's was, or nil.
	probe []float64
	// key orders the nodes, weakest first. If the tree gives partial credit, it is the
	// radius at which the last bound vanishes, which may be negative.
	key float64
	// leastScale is the lane's, as the first subdomain of its clause set it.
	leastScale float64
	// stale says that its box has shrunk since its ranges were proved.
	stale bool
	split split
	// parent is the bound that it had before it was split, or 0.
	parent float64
	// curved says that it is worth a quadratic certificate, and due that it is yet to get one.
	curved, due bool
	// again says that one has narrowed its ranges since it was last bounded.
	again bool
}

// A tree holds the open subdomains of one cover. Several workers may grow it at once.
type tree struct {
	*root
	radius float64
	// partial asks the ledger for a radius in every subdomain, so that a tree that is not
	// finished still proves something.
	partial bool
	// precise rules out float32.
	precise    atomic.Bool
	rangeSteps int

	mu   sync.Mutex
	wake sync.Cond
	Query
	// fresh nodes are yet to be bounded, due ones await a quadratic certificate, and stuck ones
	// cannot be split. The others are in the queue or, while memory is short, on the stack.
	fresh, due, stuck, stack []*node
	queue                    queue.Queue[*node]
	busy, nodes              int
	// work is what the tree has taken, and until where it stops for now.
	work, until int64
	// closing is how far until moves on if the weakest node gets close.
	closing int64
	// attacking is a part of work.
	attacking int64
	payoff
}

func newTree(radius float64) *tree {
	t := &tree{radius: radius, rangeSteps: rangeSteps}
	t.wake.L = &t.mu
	return t
}

func (t *tree) open() int {
	return len(t.fresh) + len(t.due) + len(t.stuck) + len(t.stack) + t.queue.Len()
}

// steps is how many the tuner takes for a subdomain. Narrowing gains more than they do,
// and a tree that widens a radius always narrows.
func (t *tree) steps() int {
	if t.partial && !t.byInputs {
		return briefSteps
	}
	return nodeSteps
}

// closed reports whether the tree was planted, and has no subdomain left.
func (t *tree) closed() bool { return t.root != nil && t.open() == 0 }

// refuted reports whether a known crossing leaves the radius out of reach.
func (t *tree) refuted() bool {
	if t.partial {
		return t.Upper*(1+nearly) <= t.radius
	}
	return t.Upper <= t.radius
}

// enough reports whether a node is proved as far as a known crossing allows.
func (t *tree) enough(n *node) bool { return t.partial && n.key*(1-1e-12) > t.Upper*closeEnough }

// grow works on the tree until it is closed, or has to stop.
func (w *worker) grow(ctx context.Context) {
	var nodes []*node
	for began := w.spent(); ; {
		spent := w.spent() - began
		began += spent
		if nodes = w.tree.exchange(ctx, nodes, spent, w.ledger.Bytes()); nodes == nil {
			return
		}
		if n := nodes[0]; n.due {
			if n.due = false; !w.curve(ctx, n) {
				nodes = nodes[:0]
			}
			continue
		}
		for _, n := range nodes {
			if n.split.score > 0 {
				nodes = append(nodes, w.divide(n))
			}
		}
		nodes = w.settle(ctx, nodes)
	}
}

// divide splits a node's subdomain. The node keeps the lower part, and the upper is returned.
func (w *worker) divide(n *node) *node {
	cut := n.split
	n.split, n.stale = split{}, cut.layer < 0
	upper := *n
	upper.id = w.ledger.Split(n.id, cut.layer, cut.unit, cut.at)
	return &upper
}

// exchange takes back the nodes that a worker left open, which is nil on its first call,
// and gives it more. It returns nil when there is nothing more to do.
func (t *tree) exchange(ctx context.Context, open []*node, work int64, ledgerBytes int) (taken []*node) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.wake.Broadcast()
	if open != nil {
		t.busy--
	}
	t.work += work
	// Going deep first closes subdomains as fast as it opens them.
	short := ledgerBytes+t.open()*(128+24*len(t.units)+8*t.Net.Inputs) > t.Memory
	for _, n := range open {
		switch {
		case n.again:
			n.again = false
			t.fresh = append(t.fresh, n)
		case n.due:
			t.due = append(t.due, n)
		case n.split.score == 0:
			t.stuck = append(t.stuck, n)
		case short:
			t.stack = append(t.stack, n)
		default:
			t.queue.Push(n.key, n)
		}
	}
	for t.work < t.until && !t.refuted() && ctx.Err() == nil && !(t.partial && t.blocked()) {
		if taken = t.take(); len(taken) > 0 {
			t.busy++
			t.nodes += len(taken)
			return taken
		}
		if t.busy == 0 {
			break
		}
		t.wake.Wait()
	}
	return nil
}

// blocked reports whether the weakest node cannot be split.
func (t *tree) blocked() bool {
	return len(t.fresh) == 0 && len(t.stack) == 0 && t.queue.Len() > 0 &&
		slices.ContainsFunc(t.stuck, func(n *node) bool { return n.key <= t.queue.Peek().key })
}

// take returns a batch. It is a small part of the queue, so that the order still counts.
func (t *tree) take() (nodes []*node) {
	if len(t.due) > 0 {
		nodes, t.due = []*node{t.due[0]}, t.due[1:]
		return nodes
	}
	for _, list := range []*[]*node{&t.fresh, &t.stack} {
		if rest := max(len(*list)-maxLanes/2, 0); rest < len(*list) {
			nodes, *list = slices.Clone((*list)[rest:]), (*list)[:rest]
			return nodes
		}
	}
	for size := min(1+t.queue.Len()/3, maxLanes/2); len(nodes) < size && t.queue.Len() > 0 && !t.enough(t.queue.Peek()); {
		if t.partial && t.queue.Peek().key > t.radius/2 && len(nodes) == 0 {
			t.until = max(t.until, t.closing)
		}
		nodes = append(nodes, t.queue.Pop())
	}
	return nodes
}
