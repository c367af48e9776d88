package relax

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
)

const (
	// The search ends when the radius proved is this near to the best it expects.
	radiusTolerance, thoroughTolerance = 0.003, 0.03
	// An expectation is trusted this many tolerances from the last radius tried.
	trustedSteps = 7
	maxPasses    = 40
	// firstPower guesses how a margin's bound falls with the radius.
	firstPower = 2
	// Beyond farthest, a search that keeps succeeding gives up.
	farthest = 1e30
)

// A Query asks for the largest radius within which Class beats every rival.
type Query struct {
	Class  int
	Rivals []int
	// Region gives the norm and the box. Its Radius, if positive, is enough: the
	// search goes no further. An upper bound on the distance serves well.
	Region graph.Region
	// Hint, if positive, is the first radius tried. It is best a little too large.
	Hint float64
	// Thorough spends several times as long on each pass, and takes fewer, to gain
	// some percent. That needs CanBeThorough.
	Thorough bool
}

// A Proof is the answer to a Query.
type Proof struct {
	// Class is proved to win wherever |v| ≤ Radius, unless that is 0. It is
	// infinite if the whole box is proved.
	Radius float64
	// Ranges hold wherever |v| ≤ Within, which is at least Radius.
	Ranges Ranges
	Within float64
	// Proved has a proved radius for each rival, and Estimates a guess at the
	// radius that a search against it alone would prove.
	Proved, Estimates []float64
	Passes            int
}

// CanBeThorough reports whether Query.Thorough makes a difference in the region.
// It takes a smooth network with several convolutions, and the Euclidean norm.
func (r *Relaxer) CanBeThorough(region graph.Region) bool {
	return !region.MaxNorm && slices.ContainsFunc(r.layers, func(lp layerPlan) bool { return lp.fits })
}

// radiusSearch is the workspace of Radius.
type radiusSearch struct {
	proved, estimates []float64
	falls             []fall
	open, rivals      []int
	// inner holds the ranges at the largest radius that passed, and outer at the
	// least that failed.
	inner, outer Ranges
	pass         *graph.Pass
	reach        []float64
}

// A fall models a rival's bound as margin·(1 − (r/root)^power).
type fall struct {
	margin, power float64
	// At the last radius tried, the logs of it and of the share of margin lost.
	logRadius, logLost float64
	tried              bool
}

// Radius searches for the largest radius that the relaxation proves. A pass at
// radius r proves each rival up to r at most, and rivals already proved that far
// are left out of it. If ctx ends, the search stops with what it has.
func (r *Relaxer) Radius(ctx context.Context, net *graph.Graph, q Query) Proof {
	s := &r.search
	s.start(r.frame, net, q)
	tolerance := radiusTolerance
	if q.Thorough {
		tolerance = thoroughTolerance
	}
	r.thorough, r.stop = q.Thorough, ctx.Done()
	defer func() { r.thorough, r.stop = false, nil }()
	whole := WholeBox(q.Region)
	limit := min(whole, farthest)
	if q.Region.Radius > 0 {
		limit = min(limit, q.Region.Radius)
	}
	proof := Proof{Proved: s.proved, Estimates: s.estimates}
	passed, failed := 0.0, math.Inf(1)
	var known Ranges
	radius := min(r.firstRadius(net, q), limit)
	for proof.Passes < maxPasses && ctx.Err() == nil {
		proof.Passes++
		z := r.Ranges(net, q.Region.Within(radius), known)
		s.record(radius, r.Margins(q.Class, s.openRivals(q, radius)))
		proof.Radius = least(s.proved, limit)
		if proof.Radius >= radius {
			passed = radius
			s.inner.Set(z)
		} else {
			failed, known = radius, s.outer
			s.outer.Set(z)
		}
		expected := min(least(s.estimates, limit), failed)
		best := min(failed, limit)
		if expected < limit && math.Abs(radius-expected) < trustedSteps*tolerance*expected {
			best = expected
		}
		if proof.Radius >= limit || proof.Radius >= best*(1-tolerance) && (best < limit || failed <= limit) {
			break
		}
		radius = nextRadius(expected*(1-tolerance/4), expected, proof.Radius, failed, limit, proof.Passes)
	}
	proof.Ranges, proof.Within = s.outer, failed
	if passed > 0 && passed >= proof.Radius {
		proof.Ranges, proof.Within = s.inner, passed
	}
	if proof.Radius >= whole {
		proof.Radius, proof.Within = math.Inf(1), math.Inf(1)
	}
	return proof
}

func (s *radiusSearch) start(f *graph.Frame, net *graph.Graph, q Query) {
	if s.pass == nil {
		s.pass, s.reach = graph.NewPass(net), make([]float64, f.B.Rows)
		s.inner, s.outer = NewRanges(net), NewRanges(net)
	}
	s.outer.Set(nil)
	n := len(q.Rivals)
	s.proved, s.estimates, s.falls = resize(s.proved, n), resize(s.estimates, n), resize(s.falls, n)
	clear(s.proved)
	clear(s.estimates)
	scores := s.pass.ForwardReach(f, net, s.reach)
	for i, rival := range q.Rivals {
		s.falls[i] = fall{margin: scores[q.Class] - scores[rival], power: firstPower}
	}
}

// firstRadius is the hint or else half of the limit or, lacking both, of the
// distance to the linearised boundary.
func (r *Relaxer) firstRadius(net *graph.Graph, q Query) float64 {
	if q.Hint > 0 {
		return q.Hint
	}
	if q.Region.Radius > 0 && q.Region.Radius < farthest {
		return q.Region.Radius / 2
	}
	r.Ranges(net, q.Region.Within(0), nil)
	radius := math.Inf(1)
	for _, c := range r.Margins(q.Class, q.Rivals) {
		radius = min(radius, c.Const/c.Slope/2)
	}
	if radius > 0 && radius < farthest {
		return radius
	}
	return 1
}

// openRivals lists the rivals that are not yet proved up to radius.
func (s *radiusSearch) openRivals(q Query, radius float64) []int {
	s.open, s.rivals = s.open[:0], s.rivals[:0]
	for i, rival := range q.Rivals {
		if s.proved[i] < radius {
			s.open, s.rivals = append(s.open, i), append(s.rivals, rival)
		}
	}
	return s.rivals
}

// record takes in the open rivals' bounds at one radius.
func (s *radiusSearch) record(radius float64, cones []Cone) {
	for p, i := range s.open {
		s.proved[i] = max(s.proved[i], cones[p].Reach(radius))
		s.estimates[i] = max(s.proved[i], s.falls[i].root(radius, cones[p].At(radius)))
	}
}

// root takes in the bound at one more radius, and returns where the bound should
// vanish: a secant step on the logs, in which the fall is nearly straight.
func (f *fall) root(radius, bound float64) float64 {
	lost := 1 - bound/f.margin
	switch {
	case !(f.margin > 0):
		return 0
	case !finite(lost):
		return radius / 16
	}
	logRadius, logLost := math.Log(radius), math.Log(max(lost, 1e-12))
	if f.tried && logRadius != f.logRadius {
		f.power = clamp((logLost-f.logLost)/(logRadius-f.logRadius), 0.02, 20)
	}
	f.logRadius, f.logLost, f.tried = logRadius, logLost, true
	return radius * math.Exp(clamp(-logLost/f.power, -8, 8))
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

// least returns the least of the values and limit.
func least(values []float64, limit float64) float64 {
	for _, v := range values {
		limit = min(limit, v)
	}
	return limit
}

// WholeBox returns a positive radius whose ball holds the region's box, or +Inf.
func WholeBox(region graph.Region) float64 {
	if region.Lo == nil {
		return math.Inf(1)
	}
	lo, hi := region.Length(region.Lo), region.Length(region.Hi)
	if region.MaxNorm {
		return max(lo, hi, 0x1p-500)
	}
	return max(math.Hypot(lo, hi)*(1+0x1p-40), 0x1p-500)
}
