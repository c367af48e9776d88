package attack

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

var (
	hasty    = goal{gap: 1e-2, stall: 2e-2, work: 12}
	thorough = goal{gap: 1e-3, stall: 2e-3, work: 120, hope: 1.5}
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

var plans = [...]plan{
	Local:  {likely: 1.8, reach: 1.4},
	Normal: {likely: 3.5, reach: 2.2, probes: 32, near: 1.25, rounds: 12, patience: 3, work: 400},
	Max:    {likely: math.Inf(1), reach: 3, probes: 1024, near: 1.5, rounds: 64, patience: 16, work: 3000},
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
	end := s.work + 200<<(2*level)
	busy := func() bool { return s.best.clause < 0 && s.work < end && s.ctx.Err() == nil }
	for _, blur := range [...]float64{usualBlur, 0, 2, 8} {
		for _, clause := range s.clauses[:min(len(s.clauses), 3<<level)] {
			clear(s.foot)
			if busy() && s.walk(clause, blur, math.Inf(1)) {
				s.walked[clause] = true
				s.pursue(hasty)
			}
		}
	}
	end = s.work + 100<<(2*level)
	for i := 1; busy(); i++ {
		s.scatter(s.foot, s.scale*math.Exp2(12*s.rng.Float64()-4))
		s.aim(s.foot)
		s.at(1)
		clause := s.foremost()
		if (s.lead(clause) <= 0 || i%16 == 0) && s.walk(clause, s.rng.Float64(), math.Inf(1)) {
			s.pursue(hasty)
		}
	}
}

// tryClauses walks once from the origin toward each likely clause.
func (s *Search) tryClauses(p *plan) {
	end, least := s.work+max(p.work, 300), s.guess[s.clauses[0]]
	for _, clause := range s.clauses {
		if s.guess[clause] > p.likely*least || s.work >= end {
			return
		}
		clear(s.foot)
		if !s.walked[clause] && s.walk(clause, usualBlur, p.reach*s.best.length) {
			s.walked[clause] = true
			s.pursue(thorough)
		}
	}
}

// fewInputs is the dimension up to which random steps find what gradients miss.
const fewInputs = 8

// probe tests points nearer than the best: on its own ray, and at random.
func (s *Search) probe(tries int) {
	const onRay = 3
	if s.size > fewInputs {
		tries = min(tries, onRay)
	}
	for i := 0; i < tries && s.ctx.Err() == nil; i++ {
		if i < onRay {
			copy(s.foot, s.best.at)
			s.foot.scale(float64(i+1) / (onRay + 1))
		} else {
			u := s.rng.Float64()
			s.scatter(s.foot, 0.99*s.best.length*(1-u*u*u))
		}
		s.aim(s.foot)
		s.at(1)
		if s.clause = s.foremost(); s.lead(s.clause) <= 0 && s.land(s.foot) {
			s.pursue(thorough)
		}
	}
}

var restartBlurs = [...]float64{0.125, 0.75, 0.3, 0, 0.2, 0.5, 1.2}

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
			s.scatter(s.foot, 0.2*float64(1+round/3%5)*s.best.length)
			if round%4 == 3 {
				kernel.Axpy(0.6, s.best.at, s.foot)
			}
			s.repeats[clause]++
			if !s.walk(clause, restartBlurs[round%len(restartBlurs)], p.reach*s.best.length) {
				continue
			}
			s.pursue(thorough)
			if s.now.length < 0.995*known || s.now.length > 1.02*known {
				s.repeats[clause] = 0
			}
		}
	}
}

// costliness returns by how much to cut the restarts. A sparse weight costs several
// times a dense one, so on convolutions they would take most of a row's time.
func (s *Search) costliness() int {
	const cheapWeights, most = 50_000, 4
	sparse := 0
	for _, layer := range s.net.Layers {
		for _, t := range layer.Terms {
			if !t.W.IsDense() {
				sparse += t.W.Entries()
			}
		}
	}
	return min(1+sparse/cheapWeights, most)
}
