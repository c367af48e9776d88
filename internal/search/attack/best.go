package attack

import "math"

// pursue descends from the crossing that land has just found, while that may
// beat the best.
func (s *Search) pursue(to goal) {
	copy(s.foot, s.now.ray)
	to.beat = s.best.length
	s.descend(to)
	// A loose tolerance can take a near miss for a crossing. Then go back to the start.
	if s.now.length >= s.best.length || s.pin(s.now.ray) || s.pin(s.foot) {
		s.record()
	}
}

// pin makes s.now the crossing of a ray near t = 1, to full precision. If
// another rival is ahead there, it takes that one's nearer crossing.
func (s *Search) pin(ray vec) bool {
	copy(s.trial, ray)
	s.aim(s.trial)
	c, ok := s.cross(1, 2, fullPrecision)
	if !ok {
		return false
	}
	s.mark(s.now, c)
	for range s.rivals {
		s.found[s.rival] = min(s.found[s.rival], s.now.length)
		if s.rival = s.foremost(); s.rival == s.now.rival {
			break
		}
		if c, ok = s.cross(c.t, c.t, fullPrecision); !ok {
			break
		}
		s.mark(s.now, c)
	}
	s.rival = s.now.rival
	return true
}

// foremost returns the rival with the best score at the last point.
func (s *Search) foremost() int {
	best := s.rival
	for _, c := range s.rivals {
		if s.lead(c) < s.lead(best) {
			best = c
		}
	}
	return best
}

func (s *Search) record() {
	s.found[s.rival] = min(s.found[s.rival], s.now.length)
	if s.now.length < s.best.length {
		s.adopt()
	}
}

func (s *Search) adopt() {
	copy(s.best.at, s.now.at)
	s.best.length, s.best.rival = s.now.length, s.now.rival
	s.improved, s.converged = true, false
}

// resume makes the best point the current one.
func (s *Search) resume() bool {
	s.rival = s.best.rival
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
	// A gap of 2e-16 is a residual of 2e-8, which an exact certificate can afford.
	to := goal{gap: 2e-16, stall: -1, work: 400}
	if s.kinked || s.region.MaxNorm {
		to.gap, to.stall, to.work = 1e-12, 1e-10, 100
	}
	if level == Max {
		to.work *= 10
	}
	for range s.rivals {
		if s.converged || s.best.rival < 0 || !s.resume() {
			return
		}
		rival := s.rival
		s.shorten(to)
		s.converged = s.best.rival == rival
	}
}

// shorten descends from the best point, which resume has made current.
func (s *Search) shorten(to goal) {
	to.beat = math.Inf(1)
	s.descend(to)
	if s.pin(s.now.ray) && s.now.length <= s.best.length*(1+fullPrecision) {
		s.adopt()
	}
}
