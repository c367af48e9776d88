package dual

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// The first target lies firstStride beyond the radius held.
	firstStride, leastStride = 0.2, 0.002
	// A temperature is a share of the bound sought, for each unit. A trial is kept
	// for the next target while it is still warm.
	hot, warm, cold, cooling = 3.0, 1.0, 0.02, 0.4
	newtonSteps              = 4
)

// A contest is the work so far against one clause.
type contest struct {
	index int
	trial *trial
	// effort is what the last push cost, and is huge if that failed.
	effort float64
}

// Free raises the task's radii in strides until they reach the goal, stop rising
// or have cost about that many multiplications. It optimises every multiplier,
// and uses each certificate to narrow the ranges for the next.
func (s *Search) Free(ctx context.Context, t *Task, budget float64) {
	if s.dual == nil {
		s.dual = s.newDual()
	}
	j := s.begin(ctx, t, budget)
	if !j.widen(s.ledger.Lower()) {
		return
	}
	contests := make([]*contest, len(s.goal))
	for i := range contests {
		contests[i] = &contest{index: i, effort: j.spent[i]}
	}
	for stride := firstStride; j.going() && stride > leastStride; {
		held := s.ledger.Lower()
		if held >= t.Goal*exactShare || !(held > 0) {
			return
		}
		// The hardest clause goes first: the others need only reach what it does.
		slices.SortStableFunc(contests, func(a, b *contest) int { return cmp.Compare(b.effort, a.effort) })
		target := min(t.Goal, held*(1+stride))
		level := target
		for _, c := range contests {
			if j.reached(c.index, level) || !j.going() {
				continue
			}
			before := j.spentWork()
			j.push(c, level)
			if c.effort = j.spentWork() - before; !j.reached(c.index, level) {
				c.effort, level = 1e30/s.ledger.Proved(c.index), s.ledger.Proved(c.index)
			}
		}
		if stride *= 0.75; level < target {
			stride = (target/level - 1) * 0.4
		}
	}
}

// push tries to prove the target against one clause, cooling as it climbs.
func (j *job) push(c *contest, target float64) {
	i, goal := c.index, target*target/2
	if !j.widen(target) || j.reached(i, target) || j.squeeze(i) {
		return
	}
	j.aim(i)
	heat := warm
	if c.trial == nil {
		if c.trial, heat = j.start(i, j.ledger.Proved(i)), hot; c.trial == nil {
			return
		}
	}
	t, gap := newTrial(j.units), math.Inf(1)
	t.set(c.trial)
	for j.going() {
		j.tabulate(&j.dual.grid)
		j.dual.heat = heat * min(goal, 8*gap) / float64(j.units)
		if !j.ascend(t, newtonSteps, goal*1.006) {
			return
		}
		if heat >= warm {
			c.trial.set(t)
		}
		t.Slack = min(1e-3*goal, gap/50)
		now := goal - j.check(i, t.Certificate, false)
		if j.reached(i, target) || j.ease(i, t, now/goal) || now < 0.1*goal && j.squeeze(i) {
			return
		}
		// Give up when the gap is closing too slowly to vanish.
		closed := gap - now
		if heat < 0.3 && closed < now*(0.04+2*(heat-cold)) && heat*goal < 4*now || heat <= cold && !(closed > 0.07*gap) {
			return
		}
		gap, heat = now, max(heat*cooling, cold)
	}
}

// start returns a trial well inside the cone of positive forms, or nil.
func (j *job) start(clause int, radius float64) *trial {
	j.shape.reset()
	j.anchor.clear()
	if !j.place(clause, radius, false) {
		// One step from the centre serves as an anchor too.
		j.settle(clause, radius, math.Inf(1))
		j.measure()
		j.curve()
	}
	shrink := 0.8 / max(j.tunedEigenvalue(false, 0), 0.8)
	j.propose()
	t := j.adopt()
	for range 12 {
		t.Mu *= shrink
		for k := range t.Curve {
			t.Curve[k], t.Price[k], t.pull[k] = shrink*t.Curve[k], shrink*t.Price[k], shrink*t.pull[k]
		}
		if j.form.Factor(t.Curve, t.Slope, t.Tension) {
			return t
		}
		shrink = 0.7
	}
	return nil
}
