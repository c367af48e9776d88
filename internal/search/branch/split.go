package branch

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A split cuts the range of one unit, or of an input. A score of 0 means that there is none.
type split struct {
	layer, unit int
	at, score   float64
	// index is the unit's place in the root's list.
	index int
}

// A chooser holds what a worker needs to score splits.
type chooser struct {
	// points, h and loss have an entry for each unstable unit: where it would be split, its
	// output there, and what the bound loses to its envelope.
	points, h, loss []float64
	// later is the rate at which slack in a unit's output lowers the bound, by widening the
	// ranges of later units.
	later    [][]float64
	jacobian []kernel.Mat
}

// chooseSplits gives each task the split whose halves do best in a short trial, of the
// few that score best.
func (w *worker) chooseSplits(ctx context.Context, tasks []*task) {
	first, candidates := w.taken, make([][]split, len(tasks))
	for i, t := range tasks {
		if t.split = w.chooseSwitch(t); t.split.score > 0 {
			continue
		}
		best, unstable := w.rank(t.lane)
		if t.lane.byInputs && (unstable > fewUnits || !w.tree.partial && t.lane.Region.Lattice == nil || len(best) == 0 && !(t.lane.bound > math.Inf(-1))) {
			t.split = w.chooseInput(t)
		}
		// Where the lines explain little of the shortfall, the bound is low at a step that is not valid.
		if t.split.score == 0 && t.lane.Region.Lattice != nil && (len(best) == 0 || w.slack(t.lane) < -t.lane.bound) {
			t.split = w.chooseWhole(t)
		}
		if t.split.score > 0 || len(best) == 0 {
			continue
		}
		// On a large graph, more subdomains are better value than trials, unless radii are to be exact.
		if t.split = best[0]; len(best) == 1 || !w.tree.partial && w.inFloat32() {
			continue
		}
		candidates[i] = best
		for _, s := range best {
			z := t.lane.state[s.index].z
			for _, half := range [2]interval.I{{Lo: z.Lo, Hi: s.at}, {Lo: s.at, Hi: z.Hi}} {
				n := w.newLane(t.lane.root)
				n.become(t.lane)
				n.restrict(s.index, half)
			}
		}
	}
	lanes := w.lanes[first:w.taken]
	w.tune(ctx, lanes, trialSteps, 0)
	for i, t := range tasks {
		top := 0.0
		for _, s := range candidates[i] {
			merit := 1.0
			for _, n := range lanes[:2] {
				merit *= min(max(1-n.bound/t.lane.bound, 1e-4), 1)
			}
			if lanes = lanes[2:]; merit > top {
				t.split, top = s, merit
			}
		}
	}
	w.taken = first
}

// rank returns the splits with the best scores, and counts the units that could be split. A
// unit's score is what the bound loses to its envelope at the split point, directly and
// through later ranges.
func (w *worker) rank(n *lane) (best []split, unstable int) {
	w.sample(n)
	if w.later == nil {
		w.later = n.Net.PerUnit()
	}
	// Later ranges gain only if they are proved again.
	renewed := !n.byInputs && w.tree.mayNarrow(-n.bound)
	for l := range w.later {
		clear(w.later[l])
	}
	for i := len(n.units) - 1; i >= 0; i-- {
		u, state, at := &n.units[i], &n.state[i], w.points[i]
		if w.loss[i] = 0; !(state.z.Lo < at && at < state.z.Hi) {
			continue
		}
		unstable++
		weight, used, other := math.Abs(state.adjoint), w.gap(n, i, state.side()), w.gap(n, i, 1-state.side())
		loss := weight*used + laterShare*w.later[u.layer][int(u.unit)%n.layer(i).Outputs()]*(used+other)
		w.loss[i] = loss + otherShare*weight*other
		best = offer(best, split{int(u.layer), int(u.unit), at, w.loss[i], i})
		if renewed && loss > 0 {
			w.chargeSources(n, i, loss/(state.z.Hi-state.z.Lo))
		}
	}
	w.work += unitWork * int64(len(n.units))
	return slices.DeleteFunc(best, func(s split) bool { return s.score < best[0].score/2 }), unstable
}

// slack returns how much of a lane's bound is lost to envelopes, at the split points.
func (w *worker) slack(n *lane) (sum float64) {
	w.sample(n)
	for i := range n.state {
		if u := &n.state[i]; !math.IsNaN(w.points[i]) {
			sum += math.Abs(u.adjoint) * w.gap(n, i, u.side())
		}
	}
	w.work += unitWork * int64(len(n.units))
	return sum
}

// sample evaluates the unstable units at their split points, which are NaN for those
// that have become linear.
func (w *worker) sample(n *lane) {
	for _, v := range []*[]float64{&w.points, &w.h, &w.loss} {
		*v = slices.Grow((*v)[:0], len(n.units))[:len(n.units)]
	}
	for l, layer := range n.Net.Hidden() {
		from, to := n.first[l], n.first[l+1]
		for i := from; i < to; i++ {
			w.points[i] = splitPoint(n.state[i].z, n.kinks[l])
		}
		layer.Eval(w.h[from:to], nil, w.points[from:to])
		for i := from; i < to && layer.Op == nil; i++ {
			if _, linear := w.Plan.Straight(l, n.state[i].z); linear {
				w.points[i] = math.NaN()
			}
		}
	}
}

// gap returns the height of a unit's curve over its envelope, at its split point.
func (w *worker) gap(n *lane, i, side int) float64 {
	layer := n.layer(i)
	if layer.Op == nil {
		o, z := n.outline(i, side), w.points[i]
		slope, floor := lineWith(o, slopeAt(o, z))
		return max(0, signs[side]*w.h[i]-slope*z-floor)
	}
	// The operands of a join share its gap, by how little each has been split so far.
	l, outputs := n.units[i].layer, layer.Outputs()
	first := n.first[l] + int(n.units[i].unit)%outputs
	gap := signs[side] * w.h[first]
	for j := first; j < n.first[l+1]; j += outputs {
		line := n.state[j].outlines[side].Lines[0]
		gap -= line.Slope*w.points[j] + line.Floor
	}
	if z, whole := n.state[i].z, n.units[i].z; gap > 0 && n.state[i].outlines[1].Lines[0].Slope != 0 {
		return gap * (z.Hi - z.Lo) / (whole.Hi - whole.Lo) / 2
	}
	return 0
}

// chargeSources charges the units that unit i reads, at a rate for each unit of its width.
func (w *worker) chargeSources(n *lane, i int, rate float64) {
	for _, term := range n.layer(i).Terms {
		if term.From == graph.Input {
			continue
		}
		later, row := w.later[term.From], term.W.Row(int(n.units[i].unit))
		for p, j := range row.Cols {
			later[j] += rate * math.Abs(row.Val[p])
		}
		w.work += vectorWork * int64(len(row.Cols))
	}
}

// offer keeps the split if it is among the best.
func offer(best []split, s split) []split {
	if !(s.score > 0) || len(best) == trials && s.score <= best[trials-1].score {
		return best
	}
	at := len(best)
	for at > 0 && best[at-1].score < s.score {
		at--
	}
	return slices.Insert(best[:min(len(best), trials-1)], at, s)
}

// splitPoint is the kink nearest the middle of z or, if it has none, the middle.
func splitPoint(z interval.I, kinks []float64) float64 {
	middle := z.Lo/2 + z.Hi/2
	at, distance := middle, math.Inf(1)
	for _, kink := range kinks {
		if d := math.Abs(kink - middle); z.Lo < kink && kink < z.Hi && d < distance {
			at, distance = kink, d
		}
	}
	return at
}
