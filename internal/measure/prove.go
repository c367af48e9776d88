package measure

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/interval"
)

// goals are the widths, relative to the upper end, at which a bracket in one,
// two or three directions is good enough.
var goals = [maxDirections + 1]float64{1: 1e-5, 2: 0.008, 3: 0.04}

// proveWork is the most work spent on one bracket in so many directions.
var proveWork = [maxDirections + 1]float64{1: 1e9, 2: 6e9, 3: 2e10}

// A prover encloses the probability of one event by subdividing the support.
type prover struct {
	*Problem
	event event
	scale *scale
	atlas *atlas

	// A cell is cut while its probability in the event is in doubt by more than grain.
	grain        float64
	work, budget float64
	chartCost    float64
	done         <-chan struct{}
	spent        bool
	cells        int
	// charts is a stack of lists: those that matter to each cell from the support down.
	charts []*chart
}

// A sum encloses the probability of the event within a cell, and bounds that of
// its complement there.
type sum struct{ lo, hi, outside float64 }

// A view is what a cell inherits from its parent.
type view struct {
	from, to int     // its charts
	upper    float64 // a bound on its points' distance to the boundary
}

// prove returns a proved bracket of the event's probability and, if asked and
// there are two variables, a picture of it.
func (p *Problem) prove(ctx context.Context, e event, draw bool) (interval.I, *Picture) {
	k, support := p.Space.K, p.support()
	v := &prover{
		Problem: p, event: e, scale: newScale(&p.Space, p.Tail), grain: 1.0 / 64,
		budget: proveWork[k] * p.Effort, chartCost: p.chartCost(), done: ctx.Done(),
	}
	if e.flip {
		v.atlas = newAtlas(p.Subject.newEncloser(), k, support)
	} else {
		v.atlas = p.newAtlas(support, []float64{e.level})
	}
	best, goal := interval.I{Lo: 0, Hi: 1}, goals[k]
	if p.Tail && p.Space.N > k && !e.flip {
		goal = goals[min(k+1, maxDirections)] // the unseen length is one more direction
	}
	for !v.spent && v.grain > 1e-36 {
		v.charts = append(v.charts[:0], &v.atlas.root)
		s := v.visit(&support, view{0, 1, math.Inf(1)})
		if p.Space.Shape == Gauss {
			s.hi, s.outside = s.hi+2*gaussBeyond, s.outside+2*gaussBeyond
		}
		best = best.Meet(interval.I{Lo: max(s.lo, interval.Down(1-s.outside)), Hi: s.hi})
		excess := (best.Hi - best.Lo) / (goal * best.Hi)
		if !(excess > 1) || best.Hi < 1e-24 {
			break
		}
		// The width goes as the cells' side, and grain as their volume.
		v.grain *= min(0.5, max(math.Pow(0.85/excess, float64(k)), 1.0/32))
	}
	var picture *Picture
	if draw && p.Space.N == 2 && k == 2 && p.Weak == 0 {
		picture = v.draw(ctx)
	}
	if p.Weak > 0 && !e.flip {
		best.Lo = 0
	}
	return best, picture
}

func (v *prover) visit(c *cell, parent view) sum {
	const cellCost = 60
	mass := v.scale.mass(c)
	if mass.Hi == 0 {
		return sum{}
	}
	v.work += cellCost
	if v.cells++; v.cells%256 == 0 {
		v.check()
	}
	height := len(v.charts)
	share, own := v.judge(c, parent)
	s := sum{share.Lo * mass.Lo, share.Hi * mass.Hi, (1 - share.Lo) * mass.Hi}
	if s.hi-s.lo > v.grain+4*massSlop*s.hi && !v.spent {
		if halves, ok := c.split(); ok {
			a, b := v.visit(&halves[0], own), v.visit(&halves[1], own)
			s = sum{a.lo + b.lo, a.hi + b.hi, a.outside + b.outside}
		}
	}
	v.charts = v.charts[:height]
	return s
}

// judge encloses the chance of the event given any point of the cell.
func (v *prover) judge(c *cell, parent view) (interval.I, view) {
	if v.event.flip {
		return v.judgeFlip(c, parent)
	}
	lower, own := v.narrow(c, parent, v.horizon(c, v.event.level))
	t, share := v.event.level, interval.I{Lo: 0, Hi: 1}
	if !v.Tail {
		if own.upper <= t {
			share.Lo = 1
		} else if lower > t {
			share.Hi = 0
		}
		return share, own
	}
	// The event is that the norm exceeds t·Δ.
	short, long := v.lengths(c)
	least, most := max(0, t*lower*(1-slop)), t*own.upper*(1+slop)
	if s := &v.Space; s.N > s.K {
		return interval.I{Lo: v.scale.longer(short, most).Lo, Hi: v.scale.longer(long, least).Hi}, own
	} else if s.Shape == Ball && v.Origin == nil {
		long = min(long, s.Size)
	}
	if short > most {
		share.Lo = 1
	} else if long <= least {
		share.Hi = 0
	}
	return share, own
}

// narrow bounds the distance to the boundary over a cell, as far as the horizon,
// and stacks the charts that can hold a nearest point. Charts that would blur
// the bounds more than the cell's own size does give way to their halves.
func (v *prover) narrow(c *cell, parent view, horizon float64) (lower float64, own view) {
	const chartCost = 20
	own = view{from: len(v.charts), upper: parent.upper}
	tolerance := c.halfDiagonal()
	lower = horizon
	var take func(*chart)
	take = func(ch *chart) {
		v.work += chartCost
		lo, hi := ch.distances(c)
		if hi < own.upper {
			own.upper = hi
		}
		if lo > own.upper || lo >= horizon {
			return
		}
		if ch.blur(min(own.upper, horizon)) > tolerance {
			if kids := v.expand(ch); kids != nil {
				for i := range kids {
					if kids[i].class < 0 {
						take(&kids[i])
					}
				}
				return
			}
		}
		v.charts = append(v.charts, ch)
		lower = min(lower, lo)
	}
	for i := parent.from; i < parent.to; i++ {
		if v.charts[i].class < 0 {
			take(v.charts[i])
		}
	}
	own.to = len(v.charts)
	return lower, own
}

// expand returns a chart's halves, but surveys none once work or memory is spent.
func (v *prover) expand(c *chart) *[2]chart {
	if c.kids == nil && !v.check() {
		v.work += 2 * v.chartCost
		return v.atlas.expand(c)
	}
	return c.kids
}

// check reports whether work, memory or time is spent.
func (v *prover) check() bool {
	select {
	case <-v.done:
		v.spent = true
	default:
		v.spent = v.spent || v.work > v.budget || v.atlas.charts > maxCharts
	}
	return v.spent
}

// judgeFlip follows the one chart that holds the cell. The atlas of a flip is cut
// as the cells are, and is deepened only while its linear model is too coarse.
func (v *prover) judgeFlip(c *cell, parent view) (interval.I, view) {
	v.work += 100
	ch := v.charts[parent.from]
	class := ch.classOn(c)
	for class < 0 && ch.cell != *c && (!ch.regular || 4*ch.tilt > c.halfDiagonal()) {
		kids := v.expand(ch)
		if kids == nil {
			break
		}
		half := &kids[0]
		if !half.cell.holds(c) {
			half = &kids[1]
		}
		if !half.cell.holds(c) {
			break
		}
		ch, class = half, half.classOn(c)
	}
	v.charts = append(v.charts, ch)
	own := view{from: len(v.charts) - 1}
	switch {
	case class < 0:
		return interval.I{Lo: 0, Hi: 1}, own
	case class == v.event.class:
		return interval.I{}, own
	}
	return interval.I{Lo: 1, Hi: 1}, own
}
