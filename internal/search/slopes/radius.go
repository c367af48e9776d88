package slopes

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
)

// A Query asks for the largest radius that the relaxation proves for some clauses.
type Query struct {
	Clauses []int
	// Enough, if positive, is as far as the search goes. An upper bound on the
	// distance serves well.
	Enough float64
	// Hint, if positive, is the first radius tried. It is best a little too large.
	Hint float64
	// Thorough spends several times as long on each pass, and takes fewer, to gain
	// some percent where the plan has pools that fit.
	Thorough bool
}

// A fall models a clause's bound as margin·(1 − (r/root)^power).
type fall struct {
	// power is 0 until there is a guess at it.
	margin, power float64
	// estimate guesses the radius that a search for this clause alone would prove. It is
	// +Inf until a pass takes the clause in.
	estimate float64
	// At the last radius tried, the logs of it and of the share of margin lost.
	logRadius, logLost float64
	tried              bool
}

// Radius searches for the largest radius that the relaxation proves, and returns how
// many passes it took. Clauses already proved as far as a pass goes are left out of it.
func (s *Proposer) Radius(ctx context.Context, l *check.Ledger, q Query) (passes int) {
	advisor, tolerance := s.Advisor(), radiusTolerance
	if q.Thorough {
		advisor.Eigenvalue = s.eigenvalue
	}
	if q.Thorough || s.plan.Costly() {
		tolerance = costlyTolerance
	}
	limit := min(l.Question().Region.Farthest(), farthest)
	if q.Enough > 0 {
		limit = min(limit, q.Enough)
	}
	s.begin(l, q.Clauses)
	proved, _ := s.standing(l, q.Clauses, limit)
	failed, radius := math.Inf(1), min(max(s.firstRadius(ctx, l, q, limit), proved*(1+trustedSteps*tolerance)), limit)
	for passes < maxPasses && ctx.Err() == nil {
		passes++
		for _, v := range l.Start(ctx, radius, s.Unproved(l, q.Clauses, radius), advisor) {
			f := &s.falls[v.Clause]
			f.estimate = f.root(radius, v.Cone)
		}
		proved, expected := s.standing(l, q.Clauses, limit)
		if proved < radius {
			failed = radius
		}
		if s.plan.Costly() && math.IsInf(failed, 1) && expected < costlyGain*proved {
			break
		}
		best := min(failed, limit)
		if expected = min(expected, failed); expected < limit && math.Abs(radius-expected) < trustedSteps*tolerance*expected {
			best = expected
		}
		if proved >= limit || proved >= best*(1-tolerance) && (best < limit || failed <= limit) {
			break
		}
		radius = nextRadius(expected*(1-tolerance/4), expected, proved, failed, limit, passes)
	}
	return passes
}

func (s *Proposer) begin(l *check.Ledger, clauses []int) {
	_, scores := l.Centre()
	goal := l.Question().Goal
	s.falls = resize(s.falls, len(goal))
	for _, c := range clauses {
		s.falls[c] = fall{margin: goal[c].Enclose(scores).Mid(), estimate: math.Inf(1)}
	}
}

// standing returns the least radius proved, and the least expected, up to a limit.
func (s *Proposer) standing(l *check.Ledger, clauses []int, limit float64) (proved, expected float64) {
	proved, expected = limit, limit
	for _, c := range clauses {
		// An estimate short of what is proved is wrong, and says nothing of how much is left.
		if proved = min(proved, l.Proved(c)); s.falls[c].estimate >= l.Proved(c) {
			expected = min(expected, s.falls[c].estimate)
		}
	}
	return proved, expected
}

// Unproved lists those of the clauses that are not yet proved as far as a radius. The
// list is valid until the next call.
func (s *Proposer) Unproved(l *check.Ledger, clauses []int, radius float64) []int {
	s.open = s.open[:0]
	for _, c := range clauses {
		if proved := l.Proved(c); proved < radius || proved == radius && radius >= l.Question().Region.Farthest() {
			s.open = append(s.open, c)
		}
	}
	return s.open
}

// firstRadius is the hint, or the forecast where that is much cheaper than a pass. Otherwise it
// is half of the limit or, lacking one, of the distance to the linearised boundary.
func (s *Proposer) firstRadius(ctx context.Context, l *check.Ledger, q Query, limit float64) float64 {
	if q.Hint > 0 {
		return q.Hint
	}
	if s.forecast != nil {
		m, lead := weakest(l, q.Clauses)
		if root, power := s.forecast.root(l.Question(), m, lead, limit); root > 0 && root < farthest {
			for _, c := range q.Clauses {
				s.falls[c].power = power
			}
			if s.plan.Costly() {
				return costlyStart * root
			}
			return root
		}
	}
	if q.Enough > 0 && q.Enough < farthest {
		return q.Enough / 2
	}
	radius := math.Inf(1)
	for _, v := range l.Start(ctx, 0, q.Clauses, s.Advisor()) {
		radius = min(radius, v.Cone.Const/v.Cone.Slope/2)
	}
	if radius > 0 && radius < farthest {
		return radius
	}
	return 1
}

// weakest returns the margin that is taken to give way first, and its value at the centre: the
// widest of the witness's clause or, failing that, of the clause where that is narrowest.
func weakest(l *check.Ledger, clauses []int) (weakest graph.Margin, lead float64) {
	_, scores := l.Centre()
	weakest, lead = graph.Margin{Plus: graph.None, Minus: graph.None}, math.Inf(1)
	for _, c := range clauses {
		widest, most := weakest, math.Inf(-1)
		for _, m := range l.Question().Goal[c] {
			if at := m.Enclose(scores).Mid(); at > most {
				widest, most = m, at
			}
		}
		if c == l.Witness().Clause {
			return widest, most
		}
		if most < lead {
			weakest, lead = widest, most
		}
	}
	return weakest, lead
}

// root takes in the bound at one more radius, and returns where the bound should
// vanish: a secant step on the logs, in which the fall is nearly straight.
func (f *fall) root(radius float64, cone relax.Cone) float64 {
	lost := 1 - cone.At(radius)/f.margin
	switch {
	case !(f.margin > 0):
		return 0
	case !finite(lost):
		return radius / 16
	}
	lost = max(lost, 1e-12)
	logRadius, logLost := math.Log(radius), math.Log(lost)
	if f.tried && logRadius != f.logRadius {
		f.power = min(max((logLost-f.logLost)/(logRadius-f.logRadius), flattestPower), steepestPower)
	} else if f.power == 0 {
		f.power = gapPower - (gapPower-1)*min(cone.Slope*radius/f.margin/lost, 1)
	}
	f.logRadius, f.logLost, f.tried = logRadius, logLost, true
	return radius * math.Exp(min(max(-logLost/f.power, -8), 8))
}

// nextRadius takes next, just short of the expected root, but bisects when that leaves
// the bracket or the secant is slow.
func nextRadius(next, expected, proved, failed, limit float64, passes int) float64 {
	if expected >= limit && failed > limit {
		return limit
	}
	if math.IsInf(failed, 1) || next > proved && expected < failed && (passes < 6 || passes%2 == 0) {
		return next
	}
	if proved == 0 {
		return min(next, failed/2)
	}
	return math.Sqrt(proved) * math.Sqrt(failed)
}
