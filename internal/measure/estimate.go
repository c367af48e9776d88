package measure

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An Estimate is a value without a guarantee. Its standard error covers bias as
// well as chance: see docs/proofs/estimates.md.
type Estimate struct {
	Value, StdErr float64
	Method        string // "plain", "lines", "splitting" or "crofton"
	// Withheld, if it is not empty, says why the value must not be shown.
	Withheld string
}

// Reasons to withhold an estimate.
const (
	notMet       = "no search met the event"
	inconsistent = "two methods disagree, so one has missed a part of the boundary"
	contradicted = "it disagrees with what was proved or sampled"
	inRounding   = "the values that decide the class are lost in rounding, or undefined"
	onEdge       = "a part of it lies in the region's own edge"
)

// newEstimate withholds a value whose error is too large to be trusted.
func newEstimate(value, stdErr float64, method string) *Estimate {
	e := &Estimate{Value: value, StdErr: stdErr, Method: method}
	if !(value > 0 && stdErr <= math.MaxFloat64) {
		return &Estimate{Withheld: notMet}
	} else if stdErr > worstError*value {
		e.Withheld = fmt.Sprintf("its error could not be brought below %g%%", 100*worstError)
	}
	return e
}

func (e *Estimate) relativeError() float64 {
	if e == nil || e.Value == 0 {
		return math.Inf(1)
	}
	return e.StdErr / e.Value
}

// widened returns the estimate with one more source of error.
func (e *Estimate) widened(bias float64) *Estimate {
	if e == nil || e.Withheld != "" {
		return e
	}
	return newEstimate(e.Value, math.Hypot(e.StdErr, bias), e.Method)
}

// exceeds reports whether e is clearly above other.
func (e *Estimate) exceeds(other *Estimate) bool {
	return e.Value-other.Value > conflict*math.Hypot(e.StdErr, other.StdErr)
}

// within moves an estimate into a range that is known to hold the truth, or
// withholds it if that is far to go.
func (e *Estimate) within(known interval.I) *Estimate {
	if e == nil || e.Withheld != "" {
		return e
	}
	value := min(max(e.Value, known.Lo), known.Hi)
	if math.Abs(value-e.Value) > conflict*e.StdErr {
		return &Estimate{Withheld: contradicted}
	}
	return &Estimate{Value: value, StdErr: e.StdErr, Method: e.Method}
}

// estimate returns an estimate of an event that sampling serves badly, going by
// the pilot: one that is rare, or often undecided. Otherwise it returns nil, as
// every method does if ctx ends.
func (p *Problem) estimate(ctx context.Context, e event, pilot Tally) *Estimate {
	weak, open := p.Weak > 0 && !e.flip, pilot.Undecided > pilot.Samples/100
	switch {
	case !e.flip && e.level == 0, !weak && !open && pilot.Inside >= rareCount:
		return nil
	case open && p.lostInRounding(ctx):
		return &Estimate{Withheld: inRounding}
	case weak:
		return p.estimateWeak(ctx, e)
	case open:
		if plain, hits := p.estimatePlain(ctx, e, p.inEvent(e)); hits >= plainHits {
			return plain
		}
	}
	return p.estimateRare(ctx, e, estimateWork*p.Effort)
}

// lostInRounding reports whether points whose class cannot be proved are common.
// What plain floating point says of them is noise.
func (p *Problem) lostInRounding(ctx context.Context) bool {
	rng, points := stream(p.Seed, forRounding, 0), kernel.NewMat(blockSize, p.Space.K)
	for i := range blockSize {
		p.Space.draw(rng, points.Row(i))
	}
	var brackets [blockSize]screen.Bracket
	_ = p.Subject.newDecider().decide(ctx, brackets[:], points, kernel.NewMat(blockSize, 1), 0) // no radius is asked
	unknown := 0
	for _, b := range brackets {
		if b.Class < 0 {
			unknown++
		}
	}
	return unknown > blockSize/100 && ctx.Err() == nil
}

// estimateRare tries each family of lines, and then splitting, until one does well.
func (p *Problem) estimateRare(ctx context.Context, e event, budget float64) *Estimate {
	rng := stream(p.Seed, forEstimate, math.Float64bits(e.level))
	var tried []*Estimate
	if p.hasSides() {
		tried = newLineSampler(p, e, rng).estimates(ctx, budget)
	}
	if bestOf(tried).unsatisfying() {
		tried = append(tried, newSplitter(p, e, rng).estimate(ctx, budget))
	}
	if ctx.Err() != nil {
		return nil
	}
	return bestOf(tried)
}

func (e *Estimate) unsatisfying() bool { return e.Withheld != "" || e.relativeError() > poorError }

// bestOf returns the estimate with the least error among those that no other
// clearly exceeds: a method can miss a part of the event, but cannot invent one.
func bestOf(tried []*Estimate) *Estimate {
	best := &Estimate{Withheld: notMet}
	for _, e := range tried {
		if e == nil {
			continue
		}
		for _, other := range tried {
			if other != nil && e.Value > 0 && other.exceeds(e) {
				e = &Estimate{Value: e.Value, StdErr: other.Value, Withheld: inconsistent}
			}
		}
		if e.relativeError() < best.relativeError() {
			best = e
		}
	}
	return best
}

// An indicator returns 1 if a step seems to lie in the event at the radius r, 0 if
// it does not, and a value between if it cannot tell.
type indicator func(s *projector, rng *rand.Rand, v []float64, r float64, careful bool) float64

func (p *Problem) inEvent(e event) indicator {
	return func(s *projector, rng *rand.Rand, v []float64, r float64, careful bool) float64 {
		var inside bool
		switch {
		case e.flip:
			inside = floats.MaxIdx(s.scores(v)) != e.class
		case careful:
			inside = s.carefulDistance(rng, v, r) <= r
		default:
			_, distance := s.distance(v, r)
			inside = distance <= r
		}
		if inside {
			return 1
		}
		return 0
	}
}

// estimatePlain averages an indicator over samples, and counts the hits.
func (p *Problem) estimatePlain(ctx context.Context, e event, inside indicator) (estimate *Estimate, hits float64) {
	const fewest, most = 200, 200_000
	s := p.Subject.newProjector()
	rng := stream(p.Seed, forEstimate, ^math.Float64bits(e.level))
	v := make([]float64, p.Space.K)
	var a average
	doubt := 0.0
	for a.count < fewest || a.count < most && s.work < estimateWork*p.Effort/2 {
		if ctx.Err() != nil {
			return nil, 0
		}
		r := p.radius(e, p.length(v, p.Space.draw(rng, v)))
		value := a.draw(func(careful bool) float64 { return inside(s, rng, v, r, careful) })
		doubt += min(value, 1-value)
	}
	// One more hit or miss keeps the error above zero when all samples agree.
	return a.estimate(1, "plain").widened((1 + doubt) / a.count), a.mean * a.count
}
