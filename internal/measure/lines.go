package measure

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A stratum is a random set of paths: the lines towards a design point, or the
// rays from the centre if its axis is nil. Strata with different axes share out the
// space: each counts the cone where its own axis leads the others.
type stratum struct {
	designPoint
	law *law
	// widen is the standard deviation with which a line's offset is mostly drawn.
	widen float64

	central float64 // the probability along the line through the design point
	pilot   moments
	work    float64 // of one path
	hits    float64 // the share of the pilot's paths that are not far below central
	fitted  float64 // the widen that suits the pilot's paths
}

// A family is a list of strata that covers the space.
type family struct {
	strata []*stratum
	// value and stdErr are the pilot's estimate.
	value, stdErr float64
	// price is the work that a relative variance of 1 would take.
	price float64
	// unseen is the likely weight of pieces of boundary that no stratum aims at.
	unseen float64
	// extreme is the value of the best path known, which chance may never draw.
	extreme float64
}

// A lineSampler estimates a probability as the mean over random paths: line
// sampling along parallel lines, or directional sampling along rays.
type lineSampler struct{ path }

func newLineSampler(p *Problem, e event, rng *rand.Rand) *lineSampler {
	k := p.Space.K
	return &lineSampler{path{
		Problem: p, projector: p.Subject.newProjector(), event: e, rng: rng,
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

// drawPath sets up a random path of s. It returns its weight, and the squared length of its offset.
func (l *lineSampler) drawPath(f *family, s *stratum) (weight, offset float64) {
	l.Space.drawLatent(l.rng, &l.base)
	u := l.base.u
	l.work += float64(len(u) * (15 + len(f.strata)/2))
	if s.axis == nil {
		l.aimRay(s, u)
		return 1, 0
	}
	kernel.Axpy(-kernel.Dot(u, s.axis), s.axis, u)
	if l.rng.Float64() > defensiveShare {
		floats.Scale(s.widen, u)
	}
	offset = kernel.Dot(u, u)
	ratio := math.Exp(offset/2*(1-1/(s.widen*s.widen)) - float64(len(u)-1)*math.Log(s.widen))
	l.aimLine(f, s)
	return 1 / (defensiveShare + (1-defensiveShare)*ratio), offset
}

func (l *lineSampler) aimRay(s *stratum, direction []float64) {
	copy(l.along, direction)
	normalize(l.along)
	clear(l.base.u)
	l.setLaw(s.law, math.Inf(-1))
}

// aimLine sets up the line through l.base, as far as it lies in the cone of s.
func (l *lineSampler) aimLine(f *family, s *stratum) {
	copy(l.along, s.axis)
	from := math.Inf(-1)
	for _, other := range f.strata {
		if other != s {
			from = max(from, kernel.Dot(other.axis, l.base.u)/(1-kernel.Dot(other.axis, s.axis)))
		}
	}
	l.setLaw(s.law, from)
}

// runPilot draws the pilot of s.
func (l *lineSampler) runPilot(ctx context.Context, f *family, s *stratum, budget float64) {
	const first, fewest, most, near = 4, 48, 512, 0.01
	s.pilot = moments{}
	start, offsets, hits := l.work, 0.0, 0.0
	// Work beyond the budget goes only to the first few paths.
	for s.pilot.count < first || s.pilot.count < most && !l.exhausted(ctx, start+budget*max(1, 5*(1-s.pilot.count/fewest))) {
		weight, offset := l.drawPath(f, s)
		value := l.probability(max(f.value, s.pilot.mean)/weight, false)
		s.pilot.add(weight * value)
		if offsets += weight * value * offset; value >= near*s.central {
			hits++
		}
	}
	s.work, s.hits = (l.work-start)/s.pilot.count, hits/s.pilot.count
	// The present spread counts as two more coordinates, so that one lucky path cannot collapse it.
	paths := s.pilot.count / (1 + s.pilot.relativeVariance())
	sum := paths * offsets / (s.pilot.mean * s.pilot.count)
	s.fitted = math.Sqrt((sum + 2*s.widen*s.widen) / (paths*float64(l.Space.K-1) + 2))
}

// tune draws the pilot of s, and adapts the spread of its offsets. Those that matter
// can be longer or shorter than any that chance provides: in many dimensions, and
// for a small piece of boundary.
func (l *lineSampler) tune(ctx context.Context, f *family, s *stratum, budget float64) {
	const rounds, poor = 8, 4
	if s.axis == nil || l.Space.K == 1 {
		l.runPilot(ctx, f, s, budget)
		return
	}
	limit := l.work + rounds*budget
	clear(l.base.u)
	l.aimLine(f, s)
	s.central = l.probability(f.value, false)
	if l.runPilot(ctx, f, s, budget); max(s.central, s.pilot.mean) < negligible*f.value {
		return
	}
	l.closeIn(ctx, f, s, budget)
	for round := 0; round < rounds && !l.exhausted(ctx, limit); round++ {
		shift := math.Abs(s.fitted/s.widen-1) * math.Sqrt(2*float64(l.Space.K))
		if !(s.pilot.relativeVariance() > poor && shift > 0.5) {
			return
		}
		s.widen = s.fitted
		l.runPilot(ctx, f, s, budget)
	}
}

// closeIn narrows the offsets until many lines pass near the design point, and keeps that if it does better.
func (l *lineSampler) closeIn(ctx context.Context, f *family, s *stratum, budget float64) {
	// In many dimensions so large a step would overshoot.
	const many, step, enough, narrowest = 32, 3, 0.1, 1e-6
	if l.Space.K > many && s.pilot.mean > 0 {
		return
	}
	wide := *s
	for s.hits < enough && s.widen > narrowest && ctx.Err() == nil {
		s.widen /= step
		l.runPilot(ctx, f, s, budget)
	}
	if !(s.pilot.mean > wide.pilot.mean || s.pilot.relativeVariance() < wide.pilot.relativeVariance()) {
		*s = wide
	}
}

// parallelFamily returns lines towards the design points, or nil if so many of
// those were found by chance that they cannot be all.
func (l *lineSampler) parallelFamily(ctx context.Context, points []designPoint, budget float64) *family {
	// Any line meets a wide piece of boundary that is nearer than this, in standard deviations.
	const common, narrow = 2, 0.5
	f, law := &family{}, l.Space.newLaw(1, true)
	var all, lucky float64
	for _, point := range points {
		f.strata = append(f.strata, &stratum{designPoint: point, law: law, widen: 1})
		density := point.relativeDensity(&points[0])
		if all += density; point.byChance && point.index > common {
			lucky += density
		}
	}
	if len(points) == 0 || lucky > all/2 {
		return nil
	}
	l.pilot(ctx, f, budget)
	// A stratum that has next to nothing only takes a part of its neighbours' cones.
	least := negligible * f.value
	if f.strata = slices.DeleteFunc(f.strata, func(s *stratum) bool { return max(s.central, s.pilot.mean) < least }); len(f.strata) < len(points) {
		l.pilot(ctx, f, budget)
	}
	for _, s := range f.strata {
		if s.byChance && (s.index > common || s.widen < narrow) {
			f.unseen += s.pilot.mean
		}
	}
	return f
}

func (l *lineSampler) rayFamily(ctx context.Context, points []designPoint, budget float64) *family {
	rays := &stratum{law: l.Space.newLaw(l.Space.K, false)}
	f := &family{strata: []*stratum{rays}}
	l.pilot(ctx, f, budget)
	for _, point := range points {
		l.aimRay(rays, point.axis)
		f.extreme = max(f.extreme, l.probability(f.value, false))
	}
	return f
}

func (l *lineSampler) pilot(ctx context.Context, f *family, budget float64) {
	f.value, f.stdErr = 0, 0
	for _, s := range f.strata {
		l.tune(ctx, f, s, budget/float64(len(f.strata)))
		f.value, f.stdErr = f.value+s.pilot.mean, math.Hypot(f.stdErr, s.pilot.stdErr())
	}
	var square, work float64
	for i, share := range f.shares() {
		s := f.strata[i]
		square += math.Pow(math.Hypot(s.pilot.mean, s.pilot.deviation())/f.value, 2) / share
		work += share * s.work
	}
	f.price = max(square-1, 0) * work
}

// shares returns the chance with which each stratum is drawn.
func (f *family) shares() []float64 {
	shares := make([]float64, len(f.strata))
	for i, s := range f.strata {
		shares[i] = math.Hypot(s.pilot.mean, s.pilot.deviation()) / f.value
	}
	floats.Scale((1-defensiveShare)/floats.Sum(shares), shares)
	floats.AddConst(defensiveShare/float64(len(shares)), shares)
	return shares
}

// promise orders families by their pilots: the cheaper comes first, unless it finds
// clearly less and so has missed a part of the event.
func promise(a, b *family) int {
	first := a.price < b.price
	if math.Abs(a.value-b.value) > conflict*math.Hypot(a.stdErr, b.stdErr) {
		first = a.value > b.value
	}
	if first {
		return -1
	}
	return 1
}

// estimates samples the families, the most promising first, until one does well.
func (l *lineSampler) estimates(ctx context.Context, budget float64) (tried []*Estimate) {
	var families []*family
	if l.Space.K == 1 {
		families = append(families, l.parallelFamily(ctx, []designPoint{{axis: []float64{1}}}, budget/20))
	} else {
		points := l.designPoints(ctx, budget/4)
		families = append(families, l.parallelFamily(ctx, points, budget/20), l.rayFamily(ctx, points, budget/40))
	}
	families = slices.DeleteFunc(families, func(f *family) bool { return f == nil || !(f.value > 0) })
	slices.SortFunc(families, promise)
	for i, f := range families {
		// Rays that have missed a far likelier ray are not worth a second try.
		if i == 0 || bestOf(tried).unsatisfying() && f.extreme < 1e4*f.value {
			tried = append(tried, l.sample(ctx, f, budget))
		}
	}
	return tried
}

// sample draws fresh paths, in a number fixed beforehand so that the mean is unbiased.
func (l *lineSampler) sample(ctx context.Context, f *family, budget float64) *Estimate {
	const fewest, enough = 32, 1000
	shares, each := f.shares(), 0.0
	for i, s := range f.strata {
		each += shares[i] * s.work
	}
	count := max(f.price/each/(targetError*targetError), 2*f.extreme/f.value/targetError, enough, budget/40/each)
	count = max(fewest, min(count, budget/2/each)) // the careful evaluations take the other half
	sums := floats.CumSum(make([]float64, len(shares)), shares)
	var a average
	for a.count < count {
		if ctx.Err() != nil {
			return nil
		}
		i, _ := slices.BinarySearch(sums[:len(sums)-1], l.rng.Float64())
		weight, _ := l.drawPath(f, f.strata[i])
		// Values are relative to the pilot's, since the square of a tiny probability would underflow.
		unit := f.value * shares[i] / weight
		a.draw(func(careful bool) float64 { return l.probability(min(unit, f.value/weight), careful) / unit })
	}
	beyond := normalBelow(-gridScores[len(gridScores)-1]) // where no path looks
	return a.estimate(f.value, "lines").widened(math.Hypot(f.unseen+beyond, max(0, f.extreme-f.value)/a.count))
}
