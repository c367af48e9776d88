package measure

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	particles = 400
	survivors = particles / 4
	// maxRungs reaches probabilities of 4^-50, about 1e-30.
	maxRungs = 50
	moves    = 4
)

// A splitter estimates a rare event by multilevel splitting. A population climbs
// a ladder of ever rarer events, and the shares that survive each are multiplied.
// It assumes nothing of the boundary's shape, but costs far more than lines.
type splitter struct {
	*Problem
	*scout
	event     event
	rng       *rand.Rand
	now, next []particle
	trial     particle
	v         []float64
}

type particle struct {
	latent
	score float64 // at most 0 in the event
}

// A rung is the event that the score is at most level, and the size of move that suits it.
type rung struct{ level, stride float64 }

func newSplitter(p *Problem, e event, rng *rand.Rand) *splitter {
	s := &splitter{Problem: p, scout: newScout(p.Subject, p.Space.K), event: e, rng: rng, v: make([]float64, p.Space.K)}
	s.trial.latent = p.Space.newLatent()
	for range particles {
		s.now = append(s.now, particle{latent: p.Space.newLatent()})
		s.next = append(s.next, particle{latent: p.Space.newLatent()})
	}
	return s
}

func (s *splitter) rate(p *particle) {
	s.work += 15 * float64(len(s.v)) // drawing it
	r := s.radius(s.event, s.length(s.v, s.Space.place(s.v, &p.latent)))
	if s.event.flip {
		p.score = lead(s.scores(s.v), s.event.class)
	} else {
		_, distance := s.distance(s.v, r)
		p.score = distance/r - 1
	}
	if math.IsNaN(p.score) {
		p.score = math.Inf(1)
	}
}

func (s *splitter) scatter() {
	for i := range s.now {
		s.Space.drawLatent(s.rng, &s.now[i].latent)
		s.rate(&s.now[i])
	}
}

// move proposes a step that keeps the normal law, and takes it if it stays on the rung.
func (s *splitter) move(p *particle, r rung) bool {
	keep := math.Sqrt(1 - r.stride*r.stride)
	for i, u := range p.u {
		s.trial.u[i] = keep*u + r.stride*s.rng.NormFloat64()
	}
	squared := func(old float64, degrees int) float64 {
		if degrees == 0 {
			return 0
		}
		along := keep*math.Sqrt(old) + r.stride*s.rng.NormFloat64()
		return along*along + r.stride*r.stride*chiSquared(s.rng, degrees-1)
	}
	rest, extra := s.Space.hidden()
	s.trial.rest, s.trial.extra = squared(p.rest, rest), squared(p.extra, extra)
	if s.rate(&s.trial); s.trial.score > r.level {
		return false
	}
	*p, s.trial = s.trial, *p
	return true
}

// rank sorts the population, and returns how many score at most level.
func (s *splitter) rank(level float64) int {
	slices.SortFunc(s.now, func(a, b particle) int { return cmp.Compare(a.score, b.score) })
	count := 0
	for count < particles && s.now[count].score <= level {
		count++
	}
	return count
}

// climb refills the population from its first alive members, each copied
// equally often on average, and returns the share of moves taken.
func (s *splitter) climb(alive int, r rung) float64 {
	taken, offset := 0, s.rng.IntN(alive)
	for i := range s.next {
		p, parent := &s.next[i], &s.now[(i+offset)%alive]
		p.set(&parent.latent)
		p.score = parent.score
		for range moves {
			if s.move(p, r) {
				taken++
			}
		}
	}
	s.now, s.next = s.next, s.now
	return float64(taken) / (particles * moves)
}

// ladder finds the rungs with a population of its own. It fails if the event
// stays out of reach.
func (s *splitter) ladder(ctx context.Context, budget float64) (rungs []rung, ok bool) {
	const goodShare = 0.35
	s.scatter()
	r := rung{math.Inf(1), 0.6}
	for len(rungs) < maxRungs && !s.tired(ctx, budget) {
		if s.rank(0) >= survivors {
			return rungs, true
		}
		if !(s.now[survivors].score < r.level) {
			break
		}
		r.level = s.now[survivors].score
		share := s.climb(s.rank(r.level), r)
		r.stride = min(1, r.stride*math.Exp(3*(share-goodShare)))
		rungs = append(rungs, r)
	}
	return nil, false
}

// estimate climbs a fixed ladder with independent populations. Each gives an
// unbiased estimate, and their spread gives the error.
func (s *splitter) estimate(ctx context.Context, budget float64) *Estimate {
	const fewest = 8
	if s.cost*particles*moves*fewest*10 > budget {
		return nil // even a short ladder would take too long
	}
	rungs, ok := s.ladder(ctx, 2*budget/fewest)
	if !ok {
		return nil
	}
	var m moments
	for m.count < fewest || s.work < budget && (m.count < 4*fewest || m.stdErr() > targetError*m.mean) {
		s.scatter()
		value := 1.0
		for _, r := range rungs {
			if ctx.Err() != nil {
				return nil
			}
			alive := s.rank(r.level)
			if value *= float64(alive) / particles; alive == 0 {
				break
			}
			s.climb(alive, r)
		}
		m.add(value * float64(s.rank(0)) / particles)
	}
	return newEstimate(m.mean, m.stdErr(), "splitting")
}
