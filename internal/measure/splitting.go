package measure

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/measure/screen"
)

// A splitter estimates a rare event by multilevel splitting. A population passes
// through a series of ever rarer events, and the shares that survive each are multiplied.
// It assumes nothing of the boundary's shape, but costs far more than lines.
type splitter struct {
	*Problem
	*projector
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

// A level is the event that a particle scores at most so much, and the size of move that suits it.
type level struct{ score, stride float64 }

func newSplitter(p *Problem, e event, rng *rand.Rand) *splitter {
	s := &splitter{Problem: p, projector: p.Subject.newProjector(), event: e, rng: rng, v: make([]float64, p.Space.K)}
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
		p.score = screen.Lead(s.scores(s.v), s.event.class)
	} else {
		_, distance := s.distance(s.v, r)
		p.score = distance/r - 1
	}
	if math.IsNaN(p.score) {
		p.score = math.Inf(1)
	}
}

func (s *splitter) drawPopulation() {
	for i := range s.now {
		s.Space.drawLatent(s.rng, &s.now[i].latent)
		s.rate(&s.now[i])
	}
}

// move proposes a step that keeps the normal law, and takes it if it stays on the level.
func (s *splitter) move(p *particle, r level) bool {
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
	if s.rate(&s.trial); s.trial.score > r.score {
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

// resample refills the population from its first alive members, each copied
// equally often on average, and returns the share of moves taken.
func (s *splitter) resample(alive int, r level) float64 {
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

// findLevels finds the levels with a population of its own. It fails if the event
// stays out of reach.
func (s *splitter) findLevels(ctx context.Context, budget float64) (levels []level, ok bool) {
	s.drawPopulation()
	r := level{math.Inf(1), 0.6}
	for len(levels) < maxLevels && !s.exhausted(ctx, budget) {
		if s.rank(0) >= survivors {
			return levels, true
		}
		if !(s.now[survivors].score < r.score) {
			break
		}
		r.score = s.now[survivors].score
		share := s.resample(s.rank(r.score), r)
		r.stride = min(1, r.stride*math.Exp(3*(share-goodAcceptance)))
		levels = append(levels, r)
	}
	return nil, false
}

// estimate takes independent populations through fixed levels. Each gives an
// unbiased estimate, and their spread gives the error.
func (s *splitter) estimate(ctx context.Context, budget float64) *Estimate {
	const fewest, enough, shortest = 12, 48, 10
	if s.cost*particles*moves*fewest*shortest > budget {
		return nil // even a few levels would take too long
	}
	levels, ok := s.findLevels(ctx, 2*budget/fewest)
	if !ok {
		return nil
	}
	// Values are relative to this, since the square of a tiny probability would underflow.
	unit := math.Pow(float64(survivors)/particles, float64(len(levels)))
	var a average
	for a.count < fewest || s.work < budget && (a.count < enough || a.stdErr() > targetError*a.mean) {
		value := s.survival(ctx, levels) / unit
		if ctx.Err() != nil {
			return nil
		}
		a.draw(func(careful bool) float64 { return value * s.shareInside(careful) })
	}
	return a.estimate(unit, "splitting")
}

// survival takes a fresh population through the levels, and returns the product of the shares that survive.
func (s *splitter) survival(ctx context.Context, levels []level) float64 {
	s.drawPopulation()
	value := 1.0
	for _, l := range levels {
		alive := s.rank(l.score)
		if value *= float64(alive) / particles; alive == 0 || ctx.Err() != nil {
			break
		}
		s.resample(alive, l)
	}
	return value
}

// shareInside returns the share of the population that is in the event.
func (s *splitter) shareInside(careful bool) float64 {
	if !careful {
		return float64(s.rank(0)) / particles
	}
	inside, sum := s.inEvent(s.event), 0.0
	for i := range s.now {
		r := s.radius(s.event, s.length(s.v, s.Space.place(s.v, &s.now[i].latent)))
		sum += inside(s.projector, s.rng, s.v, r, true)
	}
	return sum / particles
}
