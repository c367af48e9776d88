package dual

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check/quadratic"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/search/slopes"
)

// Anchored raises the task's radii with certificates written about a stationary
// point, which are quick to find and exact when that point is the nearest. No
// clause is pushed beyond the weakest.
func (s *Search) Anchored(ctx context.Context, t *Task) {
	j := s.begin(ctx, t, math.Inf(1))
	goal, first, done := t.Goal, t.Goal, make([]bool, len(s.goal))
	if held := s.ledger.Lower(); held > 0 && goal > hopelessGain*held {
		first = usualGain * held
	}
	if !j.widen(first) {
		return
	}
	if i := t.Nearest; t.Step != nil && first == goal && !j.reached(i, goal) {
		goal, done[i] = j.steer(i, goal, goal), true
		first = goal
	}
	for ctx.Err() == nil && goal > 0 {
		next := -1
		for i := range done {
			if !done[i] && s.ledger.Proved(i) < goal && (next < 0 || j.spent[i] > j.spent[next]) {
				next = i
			}
		}
		if next < 0 {
			return
		}
		goal, done[next] = j.steer(next, first, goal), true
		first = goal
	}
}

// steer proves as much of the goal as it can against clause i, and returns that.
// From the radius given, it seeks the one whose top eigenvalue is just below 1.
func (j *job) steer(i int, radius, goal float64) float64 {
	aim := aimEigenvalue
	nearest := j.restart(i, radius)
	if !nearest && radius == goal && j.quick(i, goal) {
		return goal
	}
	failed, last := math.Inf(1), sample{}
	for round := 0; round < radiusSteps && j.ctx.Err() == nil; round++ {
		if radius > j.scope.Radius || radius < reusedScope*j.scope.Radius {
			if !j.widen(radius) || j.ledger.Proved(i) >= radius {
				j.linearOnly(i, goal)
				break
			}
		}
		now := sample{radius: radius, scope: j.scope.Radius, value: math.NaN()}
		if j.place(i, radius, nearest && round == 0) {
			if round == 0 && radius == goal && j.cost < cheapCheck && j.perWeight*j.weight() < 1 && j.attempt(i, radius, guessedEigenvalue) {
				if j.perWeight == 0 {
					// The guess held, so the weaker clauses may have quick certificates.
					j.perWeight = guessedEigenvalue / j.weight()
				}
				break
			}
			now.mu, now.value = j.anchor.mu, j.tunedEigenvalue(round > 0, aim)
			j.perWeight = now.value / j.weight()
		}
		good := now.value > nearEnough*aim/aimEigenvalue || radius >= min(goal, closeToFailed*failed) || round >= radiusSteps/2
		if now.value < (1+aim)/2 && good {
			if j.attempt(i, radius, now.value) {
				break
			}
			// Lanczos estimates from below, so this one was too low.
			aim, now.value = aim*lowerAim, max(now.value, 1)
		}
		if !(now.value < 1) {
			failed = radius
		}
		radius, last = j.predict(now, last, aim, min(goal, failed*belowFailed)), now
		if radius <= j.ledger.Proved(i) {
			j.linearOnly(i, goal)
			break
		}
	}
	if j.ledger.Proved(i) == 0 {
		j.linearOnly(i, goal)
	}
	return min(goal, j.ledger.Proved(i))
}

// quick reports whether a rough certificate proves the radius. It is tried only
// where the last eigenvalue found says that there is room for one.
func (j *job) quick(i int, radius float64) bool {
	if j.perWeight == 0 || radius > j.scope.Radius || !j.settle(i, radius*quickOvershoot, roughAnchor) || j.anchor.crosses(radius*quickOvershoot) {
		return false
	}
	j.measure()
	j.curve()
	value := j.perWeight * j.weight()
	if !(value < quickEigenvalue) {
		return false
	}
	spare := radius * radius * (quickOvershoot - 1)
	j.propose()
	j.pad(value, quickShare*spare)
	j.cert.Slack = quickShare * spare
	j.check(i, j.cert, false)
	return j.ledger.Proved(i) >= radius
}

// restart moves the anchor to the witness, if that is this clause's and the radius
// reaches it, and otherwise to the centre. It reports which.
func (j *job) restart(clause int, radius float64) (atWitness bool) {
	j.anchor.clear()
	if j.Step == nil || clause != j.Nearest || radius < j.Goal {
		return false
	}
	j.frame.B.AddMul(j.anchor.reach, j.Step)
	return true
}

// linearOnly serves a clause against which the linear bound is the better.
func (j *job) linearOnly(i int, goal float64) {
	j.slopes.Radius(j.ctx, j.ledger, slopes.Query{Clauses: []int{i}, Enough: goal, Hint: linearHint * j.ledger.Proved(i)})
	// That began another cover, so the next certificate needs a new ball.
	j.scope.Radius = 0
}

// place settles the anchor for a radius, or on the boundary, and shapes the
// certificate about it.
func (j *job) place(clause int, radius float64, onBoundary bool) bool {
	if onBoundary {
		// A witness gives reach but no c; one plain step supplies both.
		j.settle(clause, math.Inf(1), math.Inf(1))
		radius = math.Inf(1)
	}
	ok := j.settle(clause, radius*overshoot, usualAnchor)
	if ok && j.anchor.crosses(radius*overshoot) {
		j.suspect(clause)
	}
	if !ok {
		j.anchor.clear()
		return false
	}
	j.measure()
	j.curve()
	return true
}

// suspect records an anchor that lies on the boundary nearer than the goal.
func (j *job) suspect(clause int) {
	if d := j.anchor.distance(); d < j.Goal*(1-suspectGain) && (j.Suspect == nil || d < graph.Norm(j.Suspect)) {
		j.Suspect, j.Suspected = make([]float64, j.net.Inputs), clause
		j.frame.B.AddMulT(j.Suspect, j.anchor.c)
	}
}

// tunedEigenvalue returns the top eigenvalue, after tuning the penalties if it is
// too large.
func (s *Search) tunedEigenvalue(warm bool, aim float64) float64 {
	value := s.topEigenvalue(warm, aim)
	for range tunings {
		if len(s.net.Layers) == 2 || !(value > nearEnough) {
			break
		}
		s.covary(s.spectrum.top)
		if s.retune() < leastPromise+promiseShare*math.Abs(value-aim) {
			break
		}
		s.curve()
		value = s.topEigenvalue(true, aim)
	}
	return value
}

// attempt checks the certificate, whose top eigenvalue is about value, and
// reports whether it came near the radius.
func (j *job) attempt(i int, radius, value float64) bool {
	slack := overshoot - 1
	if j.anchor.crosses(radius * overshoot) {
		// No overshoot pays for the slack here, so be precise instead.
		slack = exactSlack
		if !j.settle(i, math.Inf(1), exactAnchor) {
			return false
		}
		j.measure()
		j.curve()
	}
	j.propose()
	j.pad(value, radius*radius*slack/4)
	j.cert.Slack = radius * radius * slack / 2
	return min(j.scope.Radius, quadratic.Distance(j.check(i, j.cert, false))) >= successShare*min(radius, j.anchor.distance())
}

// A sample is the top eigenvalue at one radius, with ranges for the radius scope.
type sample struct{ radius, scope, mu, value float64 }

// predict returns the radius, at most limit, at which the eigenvalue should be aim.
func (j *job) predict(now, last sample, aim, limit float64) float64 {
	if !(now.value >= 0 && now.value < math.MaxFloat64) {
		return retreat * now.radius
	}
	if apart := math.Log(now.scope / last.scope); last.value > 0 && math.Abs(apart) > leastApart {
		j.power = clamp(math.Log(now.value/now.mu/(last.value/last.mu))/apart, 0, maxPower)
	}
	lo, hi := now.radius/maxShrink, min(limit, maxGrowth*now.radius)
	passes := func(r float64) bool {
		growth := 1.0
		if r > now.scope || r < reusedScope*now.scope {
			growth = math.Pow(r/now.scope, j.power)
		}
		return now.value*j.anchor.multiplier(r*overshoot)/now.mu*growth <= aim
	}
	if passes(hi) {
		return hi
	}
	for range bisections {
		if mid := math.Sqrt(lo * hi); passes(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}
