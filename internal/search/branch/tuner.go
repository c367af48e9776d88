package branch

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/search/dual"
	"github.com/tubular/tubular/internal/search/lowrank"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A worker tunes bounds and puts steps to a ledger, on one goroutine.
type worker struct {
	*Problem
	checker *check.Checker
	slopes  *slopes.Proposer
	// single and double are the sweepers in float32 and float64. They are made on first use.
	single, double sweeper
	// So are the searches for quadratic certificates.
	lowrank *lowrank.Search
	dual    *dual.Search
	work    int64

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

func (w *worker) inFloat32() bool {
	return !w.tree.precise.Load() && w.Frame.Step.Weights() > largeWeights
}

func (w *worker) sweeper() sweeper {
	if !w.inFloat32() {
		if w.double == nil {
			w.double = newSweep(w.Frame, w.weights64())
		}
		return w.double
	}
	if w.single == nil {
		w.single = newSweep(w.Frame, w.weights32())
	}
	return w.single
}

// tune improves the multipliers of lanes with one top layer, in up to that many steps.
// A lane stops once a margin's bound is clearly positive, or if a window of steps closes
// less than the share stall of its shortfall. Once ctx ends, lanes are only measured.
func (w *worker) tune(ctx context.Context, lanes []*lane, steps int, stall float64) {
	sweeper := w.sweeper()
	for part := range slices.Chunk(lanes, maxLanes) {
		w.live = append(w.live[:0], part...)
		for _, n := range part {
			n.begin()
		}
		for step := 0; len(w.live) > 0; step++ {
			w.work += w.laneWork(part[0].top, len(w.live))
			sweeper.backward(w.live)
			if w.live = slices.DeleteFunc(w.live, func(n *lane) bool { return n.measure() || step%window == 0 && n.stalled(stall) }); step == steps || len(w.live) == 0 || ctx.Err() != nil {
				break
			}
			sweeper.forward(w.live)
			for _, n := range w.live {
				n.advance()
			}
		}
	}
}

// laneWork is the cost of one step for that many lanes with a top layer.
func (w *worker) laneWork(top, lanes int) int64 {
	n, perWeight := w.tree.root, 1.0
	if w.inFloat32() {
		perWeight = 0.5
	}
	weights, units, inputs := 0, 0, n.Net.Inputs
	if n.byGram {
		weights, inputs = len(w.Frame.G.Data)/2, w.Frame.G.Rows
	}
	for _, layer := range n.Net.Layers[:top+1] {
		units += layer.Width()
		for _, t := range layer.Terms {
			if t.From != graph.Input || !n.byGram {
				weights += t.W.Entries()
			}
		}
	}
	products := 2 * float64(weights) * max(perWeight*float64(lanes), vectorWork/2)
	return int64(products) + int64(lanes*(unitWork*n.first[top]+linearWork*units+inputWork*inputs))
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
