package attack

import (
	"math"

	"github.com/tubular/tubular/internal/question"
)

// pursue descends from the crossing that land has just found, while that may
// beat the best.
func (s *Search) pursue(to stopRule) {
	copy(s.start, s.now.ray)
	to.beat = s.best.length
	s.descend(to)
	// A loose tolerance can take a near miss for a crossing. Then go back to the start.
	if s.now.length >= s.best.length || s.pin(s.now.ray) || s.pin(s.start) {
		s.record()
	}
}

// pin makes s.now the crossing of a ray near t = 1, to full precision. If
// another clause holds there, it takes that one's nearer crossing.
func (s *Search) pin(ray vec) bool {
	copy(s.trial, ray)
	s.aim(s.trial)
	c, ok := s.cross(1, 2, fullPrecision)
	if !ok {
		return false
	}
	s.mark(s.now, c)
	for range s.clauses {
		s.found[s.clause] = min(s.found[s.clause], s.now.length)
		if s.clause = s.foremost(); s.clause == s.now.clause {
			break
		}
		if c, ok = s.cross(c.t, c.t, fullPrecision); !ok {
			break
		}
		s.mark(s.now, c)
	}
	s.clause = s.now.clause
	return true
}

// foremost returns the clause with the least margin at the last point.
func (s *Search) foremost() int {
	best := s.clause
	for _, c := range s.clauses {
		if s.lead(c) < s.lead(best) {
			best = c
		}
	}
	return best
}

func (s *Search) record() {
	s.found[s.clause] = min(s.found[s.clause], s.now.length)
	if s.now.length < s.best.length {
		s.adopt()
	}
}

func (s *Search) adopt() {
	copy(s.best.at, s.now.at)
	s.best.length, s.best.clause = s.now.length, s.now.clause
	s.improved, s.converged = true, false
}

// resume makes the best point the current one.
func (s *Search) resume() bool {
	s.clause = s.best.clause
	copy(s.trial, s.best.at)
	s.aim(s.trial)
	c, ok := s.cross(1, 2, fullPrecision)
	if ok {
		s.settle(s.now, c, fullPrecision)
	}
	return ok
}

// converge takes the best point to its local minimum.
func (s *Search) converge(level Level) {
	to := converged
	if s.kinked || s.region.Norm == question.LInf {
		to = convergedAtKinks
	}
	if level == Max {
		to.work *= maxConvergence
	}
	for range s.clauses {
		if s.converged || s.best.clause < 0 || !s.resume() {
			return
		}
		clause := s.clause
		s.shorten(to)
		s.converged = s.best.clause == clause
	}
}

// shorten descends from the best point, which resume has made current.
func (s *Search) shorten(to stopRule) {
	to.beat = math.Inf(1)
	s.descend(to)
	if s.pin(s.now.ray) && s.now.length <= s.best.length*(1+fullPrecision) {
		s.adopt()
	}
}
