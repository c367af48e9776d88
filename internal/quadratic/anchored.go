package quadratic

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/network"
	"github.com/tubular/tubular/internal/proof"
	"github.com/tubular/tubular/internal/relax"
)

const (
	// The steering aims at this top eigenvalue, and stops above nearEnough.
	aimEigenvalue, nearEnough = 0.985, 0.96
	// overshoot is how far past a radius an anchor aims, to pay for the check's slack.
	overshoot = 1.002
	// exactShare of the upper bound is as good as all of it.
	exactShare = 1 - 8e-7
	steerings  = 14
	// Up to this Cost, trying a factorisation is cheaper than predicting it.
	cheapCheck = 6e6
)

// A Task asks for a lower bound on the distance to where a rival ties with Class.
type Task struct {
	// Net is a network that the frame's At made.
	Net    *network.Network
	Class  int
	Rivals []int
	// Proved holds a proved radius for each rival. A search raises them.
	Proved []float64
	// Goal is a finite radius that need not be passed, such as an upper bound.
	Goal float64
	// Step, if not nil, is where the rival Nearest ties, about Goal away.
	Step    []float64
	Nearest int
	// Suspect is set to a step at which the rival Suspected seems to tie sooner.
	Suspect   []float64
	Suspected int
}

// Lower returns the radius proved against all rivals.
func (t *Task) Lower() float64 { return slices.Min(t.Proved) }

// anchored is the state of one call of Anchored.
type anchored struct {
	*Search
	*Task
	// spent is the share of each rival's margin that its linear bound gives up.
	spent []float64
	// power models the top eigenvalue as proportional to mu·radius^power.
	power float64
}

// Anchored raises the task's radii with certificates written about a stationary
// point, which are quick to find and exact when that point is the nearest. No
// rival is pushed beyond the weakest.
func (s *Search) Anchored(ctx context.Context, t *Task) {
	s.net, s.class = t.Net, t.Class
	s.shape.reset()
	a := anchored{Search: s, Task: t, spent: make([]float64, len(t.Rivals)), power: 0.5 * float64(len(t.Net.Layers)-1)}
	a.widen(t.Goal)
	goal, done := t.Goal, make([]bool, len(t.Rivals))
	if i := slices.Index(t.Rivals, t.Nearest); t.Step != nil && i >= 0 && t.Proved[i] < goal*exactShare {
		goal, done[i] = a.steer(ctx, i, goal, true), true
	}
	for ctx.Err() == nil && goal > 0 {
		next := -1
		for i, proved := range t.Proved {
			if !done[i] && proved < goal && (next < 0 || a.spent[i] > a.spent[next]) {
				next = i
			}
		}
		if next < 0 {
			return
		}
		goal, done[next] = a.steer(ctx, next, goal, false), true
	}
}

// widen sets the scope to a ball, and takes what the linear bound proves on it.
func (a *anchored) widen(radius float64) {
	a.setScope(radius, a.relaxer.Ranges(a.net, network.Region{Radius: radius}, nil))
	cones := a.relaxer.Margins(a.class, a.Rivals)
	clear(a.anchor.lastMiss.reach)
	scores := a.anchor.pass.ForwardReach(a.frame, a.net, a.anchor.lastMiss.reach)
	for i, cone := range cones {
		a.Proved[i] = max(a.Proved[i], cone.Reach(radius))
		a.spent[i] = 1 - cone.At(radius)/(scores[a.class]-scores[a.Rivals[i]])
	}
}

// steer proves as much of the goal as it can against rival i, and returns that.
// It looks for the radius at which the top eigenvalue is just below 1.
func (a *anchored) steer(ctx context.Context, i int, goal float64, nearest bool) float64 {
	rival, radius, aim := a.Rivals[i], goal, aimEigenvalue
	a.anchor.clear()
	if nearest {
		a.frame.B.AddMul(a.anchor.reach, a.Step)
	}
	failed, last := math.Inf(1), sample{}
	for round := 0; round < steerings && ctx.Err() == nil; round++ {
		if radius > a.scope.Radius || radius < 0.975*a.scope.Radius {
			if a.widen(radius); a.Proved[i] >= radius {
				a.linearOnly(ctx, i, goal)
				break
			}
		}
		now := sample{radius: radius, scope: a.scope.Radius, value: math.NaN()}
		if a.place(rival, radius, nearest && round == 0) {
			if round == 0 && a.cost < cheapCheck && a.attempt(i, radius, 0.9) {
				break
			}
			now.mu, now.value = a.anchor.mu, a.tunedEigenvalue(round > 0, aim)
		}
		good := now.value > nearEnough*aim/aimEigenvalue || radius >= min(goal, 0.99*failed) || round >= steerings/2
		if now.value < (1+aim)/2 && good {
			if a.attempt(i, radius, now.value) {
				break
			}
			// Lanczos estimates from below, so this one was too low.
			aim, now.value = aim*0.98, max(now.value, 1)
		}
		if !(now.value < 1) {
			failed = radius
		}
		radius, last = a.predict(now, last, aim, min(goal, failed*0.995)), now
		if radius <= a.Proved[i] {
			a.linearOnly(ctx, i, goal)
			break
		}
	}
	if a.Proved[i] == 0 {
		a.linearOnly(ctx, i, goal)
	}
	return min(goal, a.Proved[i])
}

// linearOnly serves a rival against which the linear bound is the better.
func (a *anchored) linearOnly(ctx context.Context, i int, goal float64) {
	q := relax.Query{Class: a.class, Rivals: a.Rivals[i : i+1], Region: network.Region{Radius: goal}, Hint: 1.1 * a.Proved[i]}
	a.Proved[i] = max(a.Proved[i], min(goal, a.relaxer.Radius(ctx, a.net, q).Radius))
}

// place settles the anchor for a radius, or on the boundary, and shapes the
// certificate about it.
func (a *anchored) place(rival int, radius float64, onBoundary bool) bool {
	if onBoundary {
		// A witness gives reach but no c; one plain step supplies both.
		a.settle(rival, math.Inf(1), math.Inf(1))
		radius = math.Inf(1)
	}
	ok := a.settle(rival, radius*overshoot, 2e-3)
	if ok && a.anchor.crosses(radius*overshoot) {
		a.suspect(rival)
	}
	if !ok {
		a.anchor.clear()
		return false
	}
	a.measure()
	a.curve()
	return true
}

// suspect records an anchor that lies on the boundary nearer than the goal.
func (a *anchored) suspect(rival int) {
	if d := a.anchor.distance(); d < a.Goal*(1-1e-4) && (a.Suspect == nil || d < network.Norm(a.Suspect)) {
		a.Suspect, a.Suspected = make([]float64, a.net.Inputs), rival
		a.frame.B.AddMulT(a.Suspect, a.anchor.c)
	}
}

// tunedEigenvalue returns the top eigenvalue, after tuning the tensions if it is
// too large.
func (s *Search) tunedEigenvalue(warm bool, aim float64) float64 {
	value := s.topEigenvalue(warm, aim)
	for range 3 {
		if len(s.net.Layers) == 2 || !(value > nearEnough) {
			break
		}
		s.covary(s.spectrum.top)
		if s.retune() < 0.01+0.1*math.Abs(value-aim) {
			break
		}
		s.curve()
		value = s.topEigenvalue(true, aim)
	}
	return value
}

// attempt checks the certificate, whose top eigenvalue is about value, and
// reports whether it came near the radius.
func (a *anchored) attempt(i int, radius, value float64) bool {
	rival, slack := a.Rivals[i], overshoot-1
	if a.anchor.crosses(radius * overshoot) {
		// No overshoot pays for the slack here, so be precise instead.
		slack = 1e-7
		if !a.settle(rival, math.Inf(1), 1e-6) {
			return false
		}
		a.measure()
		a.curve()
	}
	a.propose(rival)
	a.pad(value, radius*radius*slack/4)
	a.cert.Slack = radius * radius * slack / 2
	proved := proof.Distance(a.checker.Check(a.net, a.cert, a.scope), a.scope)
	a.Proved[i] = max(a.Proved[i], proved)
	return proved >= 0.99*min(radius, a.anchor.distance())
}

// pad spends the room below an eigenvalue of 1: on curvature, which covers what
// the grid missed and shortens the scan, and on leaving units out of the form.
func (s *Search) pad(value, allowance float64) {
	share := clamp((1-value)/4, 0.002, 0.03)
	mean := 0.0
	for k, a := range s.cert.Curve {
		width := s.scope.Hi[k] - s.scope.Lo[k]
		mean += math.Abs(a) * width * width / float64(s.units)
	}
	for k, a := range s.cert.Curve {
		width := s.scope.Hi[k] - s.scope.Lo[k]
		switch size := a * width * width; {
		case size > 0 && size < allowance/float64(s.units), size <= 0 && size > -share*mean:
			s.cert.Curve[k] = 0
		default:
			s.cert.Curve[k] += share * math.Abs(a)
		}
	}
}

// A sample is the top eigenvalue at one radius, with ranges for the radius scope.
type sample struct{ radius, scope, mu, value float64 }

// predict returns the radius, at most limit, at which the eigenvalue should be aim.
func (a *anchored) predict(now, last sample, aim, limit float64) float64 {
	if !(now.value >= 0 && now.value < math.MaxFloat64) {
		return 0.6 * now.radius
	}
	if apart := math.Log(now.scope / last.scope); last.value > 0 && math.Abs(apart) > 0.02 {
		a.power = clamp(math.Log(now.value/now.mu/(last.value/last.mu))/apart, 0, 6)
	}
	lo, hi := now.radius/8, min(limit, 2*now.radius)
	passes := func(r float64) bool {
		growth := 1.0
		if r > now.scope || r < 0.975*now.scope {
			growth = math.Pow(r/now.scope, a.power)
		}
		return now.value*a.anchor.multiplier(r*overshoot)/now.mu*growth <= aim
	}
	if passes(hi) {
		return hi
	}
	for range 12 {
		if mid := math.Sqrt(lo * hi); passes(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}
