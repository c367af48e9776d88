package dual

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A climb is the work so far against one clause.
type climb struct {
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
	climbs := make([]*climb, len(s.goal))
	for i := range climbs {
		climbs[i] = &climb{index: i, effort: j.spent[i]}
	}
	for stride := firstStride; j.going() && stride > leastStride; {
		held := s.ledger.Lower()
		if held >= t.Goal*exactShare || !(held > 0) {
			return
		}
		// The hardest clause goes first: the others need only reach what it does.
		slices.SortStableFunc(climbs, func(a, b *climb) int { return cmp.Compare(b.effort, a.effort) })
		target := min(t.Goal, held*(1+stride))
		level := target
		for _, c := range climbs {
			if j.reached(c.index, level) || !j.going() {
				continue
			}
			before := j.spentWork()
			j.push(c, level)
			if c.effort = j.spentWork() - before; !j.reached(c.index, level) {
				c.effort, level = failedEffort/s.ledger.Proved(c.index), s.ledger.Proved(c.index)
			}
		}
		if stride *= strideDecay; level < target {
			stride = (target/level - 1) * strideAfterFailure
		}
	}
}

// push tries to prove the target against one clause, cooling as it climbs.
func (j *job) push(c *climb, target float64) {
	i, goal := c.index, target*target/2
	if !j.widen(target) || j.reached(i, target) || j.squeeze(i) {
		return
	}
	j.aim(i)
	temperature := warm
	if c.trial == nil {
		if c.trial, temperature = j.start(i, j.ledger.Proved(i)), hot; c.trial == nil {
			return
		}
	}
	t, gap := newTrial(j.units), math.Inf(1)
	t.set(c.trial)
	for j.going() {
		j.tabulate(&j.dual.grid)
		j.dual.temperature = temperature * min(goal, gapsInTemperature*gap) / float64(j.units)
		if !j.ascend(t, newtonSteps, goal*dualOvershoot) {
			return
		}
		if temperature >= warm {
			c.trial.set(t)
		}
		t.Slack = min(goalSlack*goal, gapSlack*gap)
		now := goal - j.check(i, t.Certificate, false)
		if j.reached(i, target) || j.ease(i, t, now/goal) || now < narrowingGap*goal && j.squeeze(i) {
			return
		}
		if stalled(temperature, gap, now, goal) {
			return
		}
		gap, temperature = now, max(temperature*cooling, cold)
	}
}

// stalled reports whether a gap to the goal, which went from before to now, closes too slowly to vanish.
func stalled(temperature, before, now, goal float64) bool {
	closed := before - now
	slow := closed < now*(leastClosing+closingPerDegree*(temperature-cold))
	return temperature < cool && slow && temperature*goal < smoothingGaps*now || temperature <= cold && !(closed > leastColdClosing*before)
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
	shrink := startEigenvalue / max(j.tunedEigenvalue(false, 0), startEigenvalue)
	j.propose()
	t := j.adopt()
	for range startShrinks {
		t.Mu *= shrink
		for k := range t.Curvature {
			t.Curvature[k], t.Multiplier[k], t.pull[k] = shrink*t.Curvature[k], shrink*t.Multiplier[k], shrink*t.pull[k]
		}
		if j.form.Factor(t.Curvature, t.Slope, t.Penalty) {
			return t
		}
		shrink = startShrink
	}
	return nil
}
