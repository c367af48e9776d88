package measure

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A bundle is a random family of paths: the lines parallel to an axis, or the
// rays from the centre if axis is nil. Bundles with different axes share out the
// space: each counts the cone where its own axis leads the others.
type bundle struct {
	axis   []float64
	others [][]float64
	law    *law
	// widen is the standard deviation with which a line's offset is drawn.
	widen float64

	pilot moments
}

// A lineSampler estimates a probability as the mean over random paths.
type lineSampler struct {
	path
	rng *rand.Rand
}

func newLineSampler(p *Problem, s *scout, e event, rng *rand.Rand) *lineSampler {
	k := p.Space.K
	return &lineSampler{rng: rng, path: path{
		Problem: p, scout: s, event: e,
		base: p.Space.newLatent(), z: p.Space.newLatent(), along: make([]float64, k), v: make([]float64, k),
	}}
}

// newLaw returns the law of the length of so many of a latent's coordinates. In a
// ball it is relative to the length of all the others.
func (s *Space) newLaw(coordinates int, signed bool) *law {
	if s.Shape == Ball {
		return newLaw(coordinates, s.N+2-coordinates, signed)
	}
	return newLaw(coordinates, 0, signed)
}

// draw returns the weighted probability along one random path of b, and the
// squared length of its offset.
func (l *lineSampler) draw(b *bundle, typical float64) (value, offset float64) {
	l.Space.drawLatent(l.rng, &l.base)
	l.law = b.law
	u := l.base.u
	weight, from := 1.0, math.Inf(-1)
	if b.axis == nil {
		copy(l.along, u)
		normalize(l.along)
		clear(u)
	} else {
		copy(l.along, b.axis)
		kernel.Axpy(-kernel.Dot(u, b.axis), b.axis, u)
		floats.Scale(b.widen, u)
		offset = kernel.Dot(u, u)
		weight = math.Exp(float64(len(u)-1)*math.Log(b.widen) - offset/2*(1-1/(b.widen*b.widen)))
		for _, other := range b.others {
			from = max(from, kernel.Dot(other, u)/(1-kernel.Dot(other, b.axis)))
		}
	}
	if l.Space.Shape == Ball {
		scale := math.Sqrt(offset + l.base.rest + l.base.extra)
		floats.Scale(scale, l.along)
		from /= scale
	}
	return weight * l.probability(from, typical/weight), offset
}

// try draws a pilot of b. It returns the widening that fits the paths that counted.
func (l *lineSampler) try(ctx context.Context, b *bundle, typical, budget float64) (widen float64) {
	const fewest, most = 48, 512
	b.pilot = moments{}
	start, offsets := l.work, 0.0
	// Work beyond the budget goes only to the first few paths.
	for b.pilot.count < 4 || b.pilot.count < most && !l.tired(ctx, start+budget*max(1, 5*(1-b.pilot.count/fewest))) {
		value, offset := l.draw(b, max(typical, b.pilot.mean))
		b.pilot.add(value)
		offsets += value * offset
	}
	b.pilot.work = l.work - start
	return math.Sqrt(offsets / (b.pilot.mean * b.pilot.count * float64(l.Space.K-1)))
}

// tune draws b's pilot. In many dimensions the offsets that matter can be
// longer or shorter than any that chance provides, so their spread is adapted.
func (l *lineSampler) tune(ctx context.Context, b *bundle, typical, budget float64) {
	const manyDimensions, rounds, poor = 16, 8, 4
	limit := l.work + rounds*budget
	widen := l.try(ctx, b, typical, budget)
	for round := 0; round < rounds && !l.tired(ctx, limit); round++ {
		shift := math.Abs(widen/b.widen-1) * math.Sqrt(2*float64(l.Space.K))
		if b.axis == nil || l.Space.K < manyDimensions || !(b.pilot.relativeVariance() > poor && shift > 0.5) {
			return
		}
		b.widen = widen
		widen = l.try(ctx, b, typical, budget)
	}
}

// axes returns the directions, as latents, of the boundary points that are
// locally nearest to the middle of the distribution, most probable first.
func (l *lineSampler) axes(ctx context.Context, budget float64) [][]float64 {
	const randomStarts, most, apart = 24, 6, 0.9
	type foot struct {
		axis  []float64
		score float64 // its distance in standard deviations
	}
	middle, origin := make([]float64, l.Space.K), l.Space.newLatent()
	origin.extra = 1
	r := l.radius(l.event, l.length(middle, l.Space.place(middle, &origin)))
	scores := l.scores(middle)
	class, classes := floats.MaxIdx(scores), len(scores)
	order := upTo(classes) // the likeliest rivals first
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var feet []foot
	for start := 0; start < classes+randomStarts && !l.tired(ctx, budget); start++ {
		y, rival := slices.Clone(middle), order[start%classes]
		if rival == class {
			continue
		}
		if start >= classes {
			l.Space.draw(l.rng, y)
		}
		if !l.project(y, middle, class, rival, l.Space.spread(0)) {
			continue
		}
		axis := make([]float64, len(y))
		for i := range axis {
			axis[i] = -l.normal[i] * l.Space.spread(i)
		}
		feet = append(feet, foot{axis, max(0, separation(y, middle)-r) / norm(axis)})
		normalize(axis)
	}
	slices.SortStableFunc(feet, func(a, b foot) int { return cmp.Compare(a.score, b.score) })
	var axes [][]float64
	for _, f := range feet {
		// A foot whose density is e^-10 of the best is left to the other axes' cones.
		matters := f.score*f.score < feet[0].score*feet[0].score+20
		known := slices.ContainsFunc(axes, func(axis []float64) bool { return kernel.Dot(axis, f.axis) > apart })
		if matters && !known && len(axes) < most {
			axes = append(axes, f.axis)
		}
	}
	return axes
}

// families returns the ways to cover the space with bundles.
func (l *lineSampler) families(ctx context.Context, budget float64) [][]*bundle {
	axes := [][]float64{{1}}
	if l.Space.K > 1 {
		axes = l.axes(ctx, budget)
	}
	var parallel []*bundle
	law := l.Space.newLaw(1, true)
	for i, axis := range axes {
		others := slices.Delete(slices.Clone(axes), i, i+1)
		parallel = append(parallel, &bundle{axis: axis, others: others, law: law, widen: 1})
	}
	if l.Space.K == 1 {
		return [][]*bundle{parallel}
	}
	return [][]*bundle{parallel, {{law: l.Space.newLaw(l.Space.K, false)}}}
}

// A survey is what the pilots of a family found.
type survey struct {
	family        []*bundle
	value, stdErr float64
	// price is the work that a relative variance of 1 would take, with paths shared out at best.
	price float64
}

func (l *lineSampler) survey(ctx context.Context, family []*bundle, budget float64) survey {
	s := survey{family: family}
	for _, b := range family {
		l.tune(ctx, b, s.value, budget/float64(len(family)))
		s.value, s.stdErr = s.value+b.pilot.mean, math.Hypot(s.stdErr, b.pilot.stdErr())
	}
	for _, b := range family {
		s.price += b.pilot.deviation() / s.value * math.Sqrt(b.pilot.work/b.pilot.count)
	}
	s.price *= s.price
	return s
}

// beats prefers the cheaper survey, unless one finds clearly less than the other
// and so has missed part of the event.
func (s survey) beats(other survey) bool {
	if math.Abs(s.value-other.value) > 4*math.Hypot(s.stdErr, other.stdErr) || s.value == 0 || other.value == 0 {
		return s.value > other.value
	}
	return s.price < other.price
}

// estimate picks the family with the best pilot, and draws fresh paths from it,
// in numbers fixed beforehand so that the mean is unbiased.
func (l *lineSampler) estimate(ctx context.Context, budget float64) *Estimate {
	const fewest = 200
	var chosen survey
	for _, family := range l.families(ctx, budget/4) {
		if s := l.survey(ctx, family, budget/20); s.beats(chosen) {
			chosen = s
		}
	}
	best, typical, price := chosen.family, chosen.value, chosen.price
	if best == nil {
		return nil
	}
	spend := min(budget, max(price/(targetError*targetError), budget/20))
	value, variance := 0.0, 0.0
	for _, b := range best {
		each := b.pilot.work / b.pilot.count
		share := 0.2 / float64(len(best))
		if price > 0 {
			share += b.pilot.deviation() / typical * math.Sqrt(each/price)
		}
		var m moments
		for count := max(spend*share/each, min(fewest, budget/each/10), 8); m.count < count; {
			if ctx.Err() != nil {
				return nil
			}
			v, _ := l.draw(b, typical)
			m.add(v / typical) // the square of a tiny probability would underflow
		}
		value += m.mean
		variance += m.deviation() * m.deviation() / m.count
	}
	// The edges of the intervals are found to a tolerance, which no spread shows.
	const resolution = 2e-4
	return newEstimate(typical*value, typical*math.Hypot(math.Sqrt(variance), resolution*value), "lines")
}
