package branch

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// chooseSwitch splits the category that matters most, of those that are not yet fixed: first
// into staying and leaving, and then into its best other category and the rest.
func (w *worker) chooseSwitch(t *task) (best split) {
	region, a := w.ledger.Extent(t.id, nil), t.lane.probe.gradient
	for _, s := range region.Switches() {
		gain, option := region.Gain(&s, a)
		if option < 0 || region.Lo[option] > 0 {
			continue
		}
		spread := 0.0
		for _, j := range s.Others {
			if region.Hi[j] > 0 {
				spread = max(spread, math.Abs(a[j]-a[option]))
			}
		}
		cut := split{layer: graph.Input, unit: option, at: 0.5, score: spread}
		if region.MayStay(&s) {
			cut.unit, cut.at, cut.score = s.Own, -0.5, max(gain, spread/2)
		}
		if !(cut.score > 0) {
			cut.score = math.SmallestNonzeroFloat64
		}
		if cut.score > best.score {
			best = cut
		}
	}
	return best
}

// chooseWhole splits, beside the probe, the whole coordinate of widest spacing that is not yet fixed.
func (w *worker) chooseWhole(t *task) (best split) {
	region := w.ledger.Extent(t.id, nil)
	for j, x := range t.lane.probe.at {
		if !region.Lattice.Whole(j) {
			continue
		}
		if at, ok := between(region, j, x); ok && 1/region.Lattice.Grid[j] > best.score {
			best = split{layer: graph.Input, unit: j, at: at, score: 1 / region.Lattice.Grid[j]}
		}
	}
	return best
}

// between returns the place near x to cut a side, with valid steps on both hands.
func between(region question.Region, j int, x float64) (at float64, ok bool) {
	lo, hi := region.Side(j)
	if !region.Lattice.Whole(j) {
		return x, lo < x && x < hi
	}
	grid := region.Lattice.Grid[j]
	first, last := math.Round(lo*grid), math.Round(hi*grid)
	at = (min(max(math.Floor(x*grid), first), last-1) + 0.5) / grid
	return at, lo < at && at < hi && last-first < 0x1p50
}
