package branch

import (
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A worker tunes bounds and puts steps to a ledger, on one goroutine.
type worker struct {
	*Problem
	checker *check.Checker
	slopes  *slopes.Proposer
	// narrow and wide are the sweepers in float32 and float64. They are made on first use.
	narrow, wide sweeper
	work         int64

	ledger *check.Ledger
	tree   *tree
	// lanes are handed out in order, and taken back all at once.
	lanes []*lane
	taken int
	live  []*lane

	z      relax.Ranges
	listed []relax.Multiplier
	pass   *graph.Pass
	chooser
	attacker
}

func (p *Problem) newWorker() *worker {
	return &worker{
		Problem: p, checker: p.NewChecker(), slopes: slopes.New(p.Problem),
		z: relax.NewRanges(p.Frame.Step), pass: graph.NewPass(p.Frame.Step),
	}
}

// spent is all the work that the worker has done.
func (w *worker) spent() int64 { return w.work + w.checker.Work() + w.slopes.Work() }

func (w *worker) newLane(r *root) *lane {
	if w.taken == len(w.lanes) {
		w.lanes = append(w.lanes, &lane{slopes: w.slopes, probe: probe{frame: w.Frame}})
	}
	n := w.lanes[w.taken]
	w.taken++
	n.root, n.top, n.leastScale = r, r.hidden(), 0
	return n
}

// enter points a lane at a subdomain, as it is now.
func (w *worker) enter(n *lane, id check.Subdomain) {
	n.probe.setRegion(n.root, w.ledger.Extent(id, w.z))
	n.setRanges(w.z)
	w.work += linearWork * int64(n.Net.Units()+n.Net.Inputs)
}

// sweeper returns the one to use, and its work for each weight and lane.
func (w *worker) sweeper() (sweeper, float64) {
	if w.tree.precise || w.Frame.Step.Weights() <= largeWeights {
		if w.wide == nil {
			w.wide = newBatch(w.Frame, w.weights64())
		}
		return w.wide, 1
	}
	if w.narrow == nil {
		w.narrow = newBatch(w.Frame, w.weights32())
	}
	return w.narrow, 0.5
}

// tune improves the multipliers of lanes with one top layer, in up to that many steps.
// A lane stops once a margin's bound is clearly positive.
func (w *worker) tune(lanes []*lane, steps int) {
	sweeper, perWeight := w.sweeper()
	for part := range slices.Chunk(lanes, maxLanes) {
		w.live = append(w.live[:0], part...)
		for _, n := range part {
			n.begin()
		}
		for step := 0; len(w.live) > 0; step++ {
			w.work += w.stepWork(part[0], len(w.live), perWeight)
			sweeper.backward(w.live)
			if w.live = slices.DeleteFunc(w.live, (*lane).measure); step == steps || len(w.live) == 0 {
				break
			}
			sweeper.forward(w.live)
			for _, n := range w.live {
				n.advance()
			}
		}
	}
}

// stepWork is the cost of one step for that many lanes like n.
func (w *worker) stepWork(n *lane, lanes int, perWeight float64) int64 {
	weights, units := 0, 0
	if n.byGram {
		weights = len(w.Frame.G.Data) / 2
	}
	for _, layer := range n.Net.Layers[:n.top+1] {
		units += layer.Width()
		for _, t := range layer.Terms {
			if t.From != graph.Input || !n.byGram {
				weights += t.W.Entries()
			}
		}
	}
	products := 2 * float64(weights) * max(perWeight*float64(lanes), vectorWork/2)
	return int64(products) + int64(lanes*(unitWork*n.first[n.top]+linearWork*units+inputWork*len(n.probe.gradient)))
}

// multipliers lists a lane's best for the ledger, without those that it would choose itself.
func (w *worker) multipliers(n *lane) []relax.Multiplier {
	w.listed = w.listed[:0]
	for i, m := range n.best[:n.first[n.top]] {
		u, state := &n.units[i], &n.state[i]
		if n.layer(i).Op != nil {
			m.slope = [2]float64{state.outlines[0].Lines[0].Slope, state.outlines[1].Lines[0].Slope}
		} else if slope, linear := w.Plan.Straight(int(u.layer), state.z); linear && m.push == 0 {
			continue
		} else if linear {
			m.slope = [2]float64{slope, -slope}
		}
		w.listed = append(w.listed, relax.Multiplier{Layer: u.layer, Unit: u.unit, Slope: m.slope, Push: m.push})
	}
	return w.listed
}
