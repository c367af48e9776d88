package measure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A path is a line of latents, base + t·along, on which t has a known law.
// The probability of the event given the path is then a sum over a few
// intervals, however thin or far out they are.
type path struct {
	*Problem
	*scout
	event event
	law   *law
	base  latent
	along []float64

	z latent
	v []float64
}

// A station is a point of a path.
type station struct {
	t     float64
	class int
	gap   float64 // the distance to the boundary, less the event's radius
}

// moveTo sets p.v to the step at t, and returns the event's radius there.
func (p *path) moveTo(t float64) float64 {
	floats.AddScaledTo(p.z.u, p.base.u, t, p.along)
	p.z.rest, p.z.extra = p.base.rest, p.base.extra
	return p.radius(p.event, p.length(p.v, p.Space.place(p.v, &p.z)))
}

func (p *path) at(t float64) station {
	r := p.moveTo(t)
	if p.event.flip {
		return station{t: t, class: floats.MaxIdx(p.scores(p.v))}
	}
	class, distance := p.distance(p.v, r)
	return station{t, class, distance - r}
}

// chord returns the distance between the steps at two places.
func (p *path) chord(a, b float64) float64 {
	p.moveTo(a)
	copy(p.y, p.v)
	p.moveTo(b)
	return separation(p.y, p.v)
}

// probability returns that of the event on the part of the path beyond from.
// It walks out from the median, and stops where what is left is negligible
// beside the sum so far or the typical value.
func (p *path) probability(from, typical float64) float64 {
	const negligible = 1e-5
	grid := p.law.grid
	if first, _ := slices.BinarySearch(grid, from); first > 0 {
		grid = append([]float64{from}, grid[first:]...)
	}
	start := max(0, len(grid)-len(p.law.grid)/2)
	sum := 0.0
	high := p.at(grid[start])
	low := high
	for up, down := start+1, start-1; ; up, down = up+1, down-1 {
		floor := negligible * max(sum, typical)
		goUp := up < len(grid) && p.law.above(high.t) > floor
		goDown := down >= 0 && p.law.below(low.t) > floor
		if !goUp && !goDown {
			return sum
		}
		if goUp {
			next := p.at(grid[up])
			sum, high = sum+p.between(high, next, 0), next
		}
		if goDown {
			next := p.at(grid[down])
			sum, low = sum+p.between(next, low, 0), next
		}
	}
}

// between returns the probability of the event between two stations.
func (p *path) between(a, b station, depth int) float64 {
	const maxDepth = 4
	switch {
	case a.class != b.class && depth < 2*maxDepth:
		return p.across(a, b, depth)
	case p.event.flip && a.class == p.event.class:
		return 0
	case p.event.flip:
		return p.law.mass(a.t, b.t)
	case (a.gap <= 0) != (b.gap <= 0):
		gap := func(t float64) float64 { return p.at(t).gap }
		edge := findRoot(gap, a.t, a.gap, b.t, b.gap, -1e-5*min(a.gap, b.gap), 1e-3)
		if a.gap <= 0 {
			return p.law.mass(a.t, edge)
		}
		return p.law.mass(edge, b.t)
	case depth < maxDepth && math.Abs(a.gap+b.gap) < p.chord(a.t, b.t)/float64(1+depth):
		// A distance changes no faster than the point moves, so only here can
		// the path enter and leave unseen.
		middle := p.at((a.t + b.t) / 2)
		return p.between(a, middle, depth+1) + p.between(middle, b, depth+1)
	case a.gap <= 0:
		return p.law.mass(a.t, b.t)
	}
	return 0
}

// across is between for stations of different classes.
func (p *path) across(a, b station, depth int) float64 {
	margin := func(t float64) float64 {
		p.moveTo(t)
		scores := p.scores(p.v)
		return scores[a.class] - scores[b.class]
	}
	fa, fb := margin(a.t), margin(b.t)
	t := findRoot(margin, a.t, fa, b.t, fb, 0, 0)
	r := p.moveTo(t)
	if class := floats.MaxIdx(p.scores(p.v)); class != a.class && class != b.class {
		middle := p.at(t)
		return p.between(a, middle, depth+1) + p.between(middle, b, depth+1)
	}
	if !p.event.flip && r < 1e-8*p.chord(a.t, b.t) {
		// The edges of so thin a tube drown in rounding, but its width is linear in r.
		step := 1e-5 * (b.t - a.t)
		p.moveTo(t + step)
		_, _, distance := p.nearestRival(p.v)
		return p.law.density(t) * min(2*r*step/distance, b.t-a.t)
	}
	return p.between(a, station{t, a.class, -r}, depth+1) + p.between(station{t, b.class, -r}, b, depth+1)
}
