package measure

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// An Estimate is a probability without a guarantee.
type Estimate struct {
	Value, StdErr float64
	Method        string // "plain", "lines" or "splitting"
}

const (
	// targetError is the relative standard error that an estimate aims for.
	targetError = 0.015
	// estimateWork is the most work that one method spends on one estimate.
	estimateWork = 4e9
	// rareCount is the number of pilot hits below which an event is rare.
	rareCount = 8
)

// newEstimate returns nil if the method met the event nowhere.
func newEstimate(value, stdErr float64, method string) *Estimate {
	if !(value > 0 && stdErr <= math.MaxFloat64) {
		return nil
	}
	return &Estimate{min(value, 1), stdErr, method}
}

func (e *Estimate) relativeError() float64 {
	if e == nil {
		return math.Inf(1)
	}
	return e.StdErr / e.Value
}

// estimate returns an estimate of an event that sampling serves badly, going by
// the pilot: one that is rare, or often undecided. Otherwise it returns nil.
func (p *Problem) estimate(ctx context.Context, e event, pilot Tally) *Estimate {
	switch {
	case !e.flip && e.level == 0:
		return nil
	case p.Weak > 0 && !e.flip:
		return p.estimateWeak(ctx, e)
	case pilot.Undecided > pilot.Samples/100:
		if plain, hits := p.estimatePlain(ctx, e, nil); hits >= 100 {
			return plain
		}
	case pilot.Inside >= rareCount:
		return nil
	}
	return p.estimateRare(ctx, e)
}

// estimateRare samples lines, and turns to splitting if they do poorly.
func (p *Problem) estimateRare(ctx context.Context, e event) *Estimate {
	const poor = 0.04
	budget := estimateWork * p.Effort
	rng := stream(p.Seed, forEstimate, math.Float64bits(e.level))
	best := newLineSampler(p, newScout(p.Subject, p.Space.K), e, rng).estimate(ctx, budget)
	if best.relativeError() > poor {
		split := newSplitter(p, e, rng).estimate(ctx, budget)
		if split.relativeError() < best.relativeError() {
			return split
		}
	}
	return best
}

// estimatePlain counts the samples that seem to lie in the event, and that
// confirm, if it is not nil, accepts at their radius.
func (p *Problem) estimatePlain(ctx context.Context, e event, confirm func(s *scout, v []float64, r float64) bool) (*Estimate, int) {
	const fewest, most = 200, 200_000
	s := newScout(p.Subject, p.Space.K)
	rng := stream(p.Seed, forEstimate, ^math.Float64bits(e.level))
	v := make([]float64, p.Space.K)
	count, hits := 0, 0
	for ; count < fewest || count < most && s.work < estimateWork*p.Effort/2; count++ {
		if ctx.Err() != nil {
			return nil, 0
		}
		r := p.radius(e, p.length(v, p.Space.draw(rng, v)))
		if e.flip {
			if floats.MaxIdx(s.scores(v)) != e.class {
				hits++
			}
		} else if _, distance := s.distance(v, r); distance <= r && (confirm == nil || confirm(s, v, r)) {
			hits++
		}
	}
	// Half a hit and half a miss keep the error above zero when all samples agree.
	n := float64(count)
	share := (float64(hits) + 0.5) / (n + 1)
	return newEstimate(float64(hits)/n, math.Sqrt(share*(1-share)/n), "plain"), hits
}

// moments holds the mean and spread of a sequence, and the work it took.
type moments struct {
	count, mean float64
	root        float64 // of the sum of squared deviations, which could underflow
	work        float64
}

func (m *moments) add(x float64) {
	m.count++
	step := x - m.mean
	m.mean += step / m.count
	m.root = math.Hypot(m.root, step*math.Sqrt(1-1/m.count))
}

func (m *moments) deviation() float64 { return m.root / math.Sqrt(m.count-1) }

func (m *moments) stdErr() float64 { return m.deviation() / math.Sqrt(m.count) }

func (m *moments) relativeVariance() float64 { return math.Pow(m.deviation()/m.mean, 2) }
