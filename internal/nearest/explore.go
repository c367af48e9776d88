package nearest

import "math"

func (s *Search) explore(level Level) {
	switch level {
	case Fast:
		s.rank(blur0)
		for _, blur := range []float64{blur0, 0, 2, 8} {
			for _, rival := range s.rivals {
				s.rival = rival
				clear(s.foot)
				if s.walk(blur, math.Inf(1)) {
					s.descend(goal{gap: 1e-2, stall: 2e-2, work: 12, beat: math.Inf(1)})
					s.record()
					return
				}
			}
		}
	case Local:
		if math.IsInf(s.best.length, 1) {
			return
		}
		first := s.best.rival
		s.now.set(s.best)
		s.rival = first
		s.pursue(hope)
		for _, rival := range s.rivals {
			if rival == first || s.guess[rival] > skip*s.guess[first] {
				continue
			}
			s.rival = rival
			clear(s.foot)
			if s.walk(blur0, far*s.best.length) {
				s.pursue(hope)
			}
		}
	default:
		if math.IsInf(s.best.length, 1) {
			return
		}
		for i := range int(rounds) * (1 + 10*int(level-Normal)) {
			for _, rival := range s.rivals {
				if s.found[rival] > 1.5*s.best.length {
					continue
				}
				s.rival = rival
				s.scatter(s.foot, noise*s.best.length)
				if s.walk([]float64{0, 1, 0.25}[i%3], far*s.best.length) {
					s.pursue(hope)
				}
			}
		}
	}
}

var blur0, hope, skip, far, rounds, noise = tune("blur", 0.5), tune("hope", 2), tune("skip", 2), tune("far", 2), tune("rounds", 3), tune("noise", 0.3)
