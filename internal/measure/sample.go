package measure

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// A decider proves what it can of a batch of points.
type decider interface {
	// decide brackets the distance of each point, and tries to settle every
	// radius in that point's row of radii. Its brackets hold even if ctx ends.
	// It fails only if two proofs contradict each other.
	decide(ctx context.Context, out []screen.Bracket, points, radii kernel.Mat, effort float64) error
}

func blocks(samples int64) int64 { return (samples + blockSize - 1) / blockSize }

// ShardSamples returns how many of a run's samples fall to one of its shards.
func ShardSamples(samples int64, shard, shards int) int64 {
	round := int64(shards) * blockSize
	return samples/round*blockSize + min(max(samples%round-int64(shard)*blockSize, 0), blockSize)
}

// centreClass returns the class of the centre, or -1 if none can be proved.
func (p *Problem) centreClass() int {
	var out [1]screen.Bracket
	_ = p.Subject.newDecider().decide(context.Background(), out[:], kernel.NewMat(1, p.Space.K), kernel.NewMat(1, 1), 0) // no radius is asked
	return out[0].Class
}

// Affordable returns the number of samples, at most most, that is likely to give
// the narrowest interval. Where many need the solver, and each solve is dear, a
// few samples that are all decided say more than many that are not.
func (p *Problem) Affordable(most int64) int64 {
	net, ok := p.Subject.(*netSubject)
	if !ok || p.Space.K <= maxDirections {
		return most
	}
	solves := p.Effort * usualBlocks * solveWork / net.solveCost()
	// A small pilot, with the screen alone, shows how many samples are hard.
	const pilot = blockSize / 4
	s := sampler{Problem: p, decider: net.newDecider(), events: p.events()}
	if _, err := s.block(context.Background(), forSizing, 0, pilot); err != nil {
		return most
	}
	hard := 0.0
	for i, b := range s.brackets[:pilot] {
		if b.LargestOpen(s.radii.Row(i), math.Inf(1)) >= 0 {
			hard += 1.0 / pilot
		}
	}
	fewer := max(solves/hard, pilot)
	width := func(n float64) float64 { return 0.01*math.Sqrt(float64(most)/n) + max(0, hard-solves/n) }
	if fewer < float64(most) && width(fewer) < width(float64(most)) {
		return int64(fewer)
	}
	return most
}

// A collector deals out a shard's blocks and adds up their tallies in order, so
// that a run cut short has counted an unbroken sequence of them.
type collector struct {
	mu            sync.Mutex
	dealt, summed int64
	waiting       map[int64][]Tally
	totals        []Tally
}

func (l *collector) deal() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dealt++
	return l.dealt - 1
}

func (l *collector) enter(turn int64, tallies []Tally, progress func(samples int64)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.waiting[turn] = tallies; l.waiting[l.summed] != nil; l.summed++ {
		for i, t := range l.waiting[l.summed] {
			l.totals[i] = l.totals[i].Add(t)
		}
		delete(l.waiting, l.summed)
	}
	progress(l.totals[0].Samples)
}

// sample tallies the plan's blocks, and reports whether it finished them.
func (p *Problem) sample(ctx context.Context, events []event, use purpose, plan Plan) ([]Tally, bool, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	shard, shards := int64(plan.Shard), int64(plan.Shards)
	share := ShardSamples(plan.Samples, plan.Shard, plan.Shards)
	turns := blocks(share)
	l := collector{waiting: map[int64][]Tally{}, totals: make([]Tally, len(events))}
	progress := func(samples int64) {
		if plan.Progress != nil {
			plan.Progress(int(samples), int(share))
		}
	}
	effort := p.Effort
	if use == forSamples {
		effort *= max(1, usualBlocks/float64(blocks(plan.Samples)))
	}
	// Each worker takes blocks for itself, so that a stopped run does not pass over billions.
	workers := int(min(int64(plan.Threads), turns))
	parallel.Each(workers, workers, func() func(int) {
		return func(int) {
			s := sampler{Problem: p, decider: p.Subject.newDecider(), events: events, effort: effort}
			if p.Space.K <= maxDirections {
				s.locator = newLocator(p)
			}
			for turn := l.deal(); turn < turns && ctx.Err() == nil; turn = l.deal() {
				block := shard + turn*shards
				tallies, err := s.block(ctx, use, block, int(min(blockSize, plan.Samples-block*blockSize)))
				if err != nil {
					fail(err)
					return
				}
				// A block that was cut short has many samples undecided, which is
				// better than nothing only if there is nothing else.
				if ctx.Err() == nil || turn == 0 && turns > 1 {
					l.enter(turn, tallies, progress)
				}
			}
		}
	})
	if err := context.Cause(ctx); errors.Is(err, check.ErrContradiction) {
		return l.totals, false, err
	}
	return l.totals, l.summed == turns, nil
}

// A sampler is one goroutine's storage for a block.
type sampler struct {
	*Problem
	decider       decider
	locator       *locator // in few directions
	events        []event
	effort        float64
	points, radii kernel.Mat
	brackets      [blockSize]screen.Bracket
}

func (s *sampler) block(ctx context.Context, use purpose, block int64, size int) ([]Tally, error) {
	rng := stream(s.Seed, use, uint64(block))
	s.points.Resize(size, s.Space.K)
	s.radii.Resize(size, len(s.Levels))
	for i := range size {
		v := s.points.Row(i)
		length := s.length(v, s.Space.draw(rng, v))
		for j := range s.Levels {
			s.radii.Row(i)[j] = min(s.radius(s.events[j], length), math.MaxFloat64)
		}
	}
	if err := s.decider.decide(ctx, s.brackets[:size], s.points, s.radii, s.effort); err != nil {
		return nil, err
	}
	if s.locator != nil {
		s.locator.settle(ctx, s.brackets[:size], s.points, s.radii, s.effort)
	}
	if i := slices.IndexFunc(s.brackets[:size], func(b screen.Bracket) bool { return b.Lower > b.Upper }); i >= 0 {
		return nil, fmt.Errorf("%w: sample %d of block %d has the bracket %+v", check.ErrContradiction, i, block, s.brackets[i])
	}
	return s.tally(size), nil
}

func (s *sampler) tally(size int) []Tally {
	tallies := make([]Tally, len(s.events))
	for j, e := range s.events {
		t := &tallies[j]
		t.Samples = int64(size)
		for i, b := range s.brackets[:size] {
			var inside, outside bool
			if e.flip {
				inside, outside = b.Class >= 0 && b.Class != e.class, b.Class == e.class
			} else {
				// The weak condition number is at most the ordinary one, and no more is proved.
				r := s.radii.Row(i)[j]
				inside, outside = b.Within(r) && s.Weak == 0, b.Beyond(r)
			}
			if inside {
				t.Inside++
			} else if !outside {
				t.Undecided++
			}
		}
	}
	return tallies
}
