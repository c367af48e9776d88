package attack

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A plan is the work that a level adds once a crossing is known.
type plan struct {
	likely   float64 // try the clauses guessed within this factor of the nearest
	reach    float64 // walk at most this many times the best length
	probes   int
	near     float64 // restart for the clauses found within this factor of the best
	rounds   int
	patience int // drop a clause after so many restarts in a row bring no news
	work     int // forward passes for the restarts
}

// explore does the work that one level adds.
func (s *Search) explore(level Level) {
	if level == Fast {
		s.rank()
	}
	if s.best.clause < 0 {
		s.findAny(level)
	}
	if s.best.clause < 0 || level == Fast {
		return
	}
	if !s.converged && s.resume() {
		s.shorten(thorough)
	}
	p := plans[level]
	s.tryClauses(&p)
	s.probe(p.probes)
	if level == Normal {
		p.work /= s.costliness()
	}
	s.restart(&p)
	if level == Max && (s.kinked || s.region.Norm == question.LInf) {
		s.converged = false // these converge slowly, and now have the work for it
	}
	s.converge(level)
}

// findAny looks for a first crossing: downhill with one blur after another, then
// from random steps of every length.
func (s *Search) findAny(level Level) {
	end := s.work + firstWalkWork<<(2*level)
	busy := func() bool { return s.best.clause < 0 && s.work < end && s.ctx.Err() == nil }
	for _, blur := range firstBlurs {
		for _, clause := range s.clauses[:min(len(s.clauses), firstClauses<<level)] {
			clear(s.start)
			if busy() && s.walk(clause, blur, math.Inf(1)) {
				s.walked[clause] = true
				s.pursue(hasty)
			}
		}
	}
	end = s.work + firstRandomWork<<(2*level)
	for i := 1; busy(); i++ {
		s.scatter(s.start, s.scale*math.Exp2(leastOctave+octaves*s.rng.Float64()))
		s.aim(s.start)
		s.at(1)
		clause := s.foremost()
		if (s.lead(clause) <= 0 || i%walkEvery == 0) && s.walk(clause, s.rng.Float64(), math.Inf(1)) {
			s.pursue(hasty)
		}
	}
}

// tryClauses walks once from the origin toward each likely clause.
func (s *Search) tryClauses(p *plan) {
	end, least := s.work+max(p.work, leastClauseWork), s.guess[s.clauses[0]]
	for _, clause := range s.clauses {
		if s.guess[clause] > p.likely*least || s.work >= end {
			return
		}
		clear(s.start)
		if !s.walked[clause] && s.walk(clause, usualBlur, p.reach*s.best.length) {
			s.walked[clause] = true
			s.pursue(thorough)
		}
	}
}

// probe tests points nearer than the best: on its own ray, and at random.
func (s *Search) probe(tries int) {
	if s.size > fewInputs {
		tries = min(tries, rayProbes)
	}
	for i := 0; i < tries && s.ctx.Err() == nil; i++ {
		if i < rayProbes {
			copy(s.start, s.best.at)
			s.start.scale(float64(i+1) / (rayProbes + 1))
		} else {
			u := s.rng.Float64()
			s.scatter(s.start, probeReach*s.best.length*(1-u*u*u))
		}
		s.aim(s.start)
		s.at(1)
		if s.clause = s.foremost(); s.lead(s.clause) <= 0 && s.land(s.start) {
			s.pursue(thorough)
		}
	}
}

// restart walks toward the nearest clauses again, from random starts.
func (s *Search) restart(p *plan) {
	end := s.work + p.work
	clear(s.repeats)
	s.sortClauses(s.found)
	defer s.sortClauses(s.guess)
	for round := range p.rounds {
		for _, clause := range s.clauses {
			known := s.found[clause]
			if known > p.near*s.best.length || s.repeats[clause] >= p.patience || s.work >= end {
				continue
			}
			s.scatter(s.start, restartSpread*float64(1+round/roundsPerSpread%spreads)*s.best.length)
			if (round+1)%nearBestEvery == 0 {
				kernel.Axpy(towardBest, s.best.at, s.start)
			}
			s.repeats[clause]++
			if !s.walk(clause, restartBlurs[round%len(restartBlurs)], p.reach*s.best.length) {
				continue
			}
			s.pursue(thorough)
			if s.now.length < sameBelow*known || s.now.length > sameAbove*known {
				s.repeats[clause] = 0
			}
		}
	}
}

// costliness returns by how much to cut the restarts. On convolutions, and on dense layers
// that outgrow the cache, they would take much of a row's time.
func (s *Search) costliness() int {
	cost := 0
	for _, layer := range s.net.Layers {
		for _, t := range layer.Terms {
			if t.W.IsDense() {
				cost += t.W.Entries() / sparseCost
			} else {
				cost += t.W.Entries()
			}
		}
	}
	return min(1+cost/cheapWeights, maxCostliness)
}
