package measure

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A path is a line of latents, base + t·along, on which t has a known law.
// The probability of the event given the path is then a sum over a few
// intervals, however thin or far out they are.
type path struct {
	*Problem
	*projector
	event event
	rng   *rand.Rand
	law   *law
	base  latent
	along []float64
	from  float64 // where the part that counts begins

	careful bool
	visits  int // that the current cell of the grid has left
	z       latent
	v       []float64
}

// A node is a point of a path.
type node struct {
	t     float64
	class int
	gap   float64 // the distance to the boundary, less the event's radius
}

// setLaw completes a path whose direction is a unit vector. In a ball, t is
// relative to the length of the rest of the latent.
func (p *path) setLaw(l *law, from float64) {
	p.law, p.from = l, from
	if p.Space.Shape == Ball {
		scale := math.Sqrt(floats.Dot(p.base.u, p.base.u) + p.base.rest + p.base.extra)
		floats.Scale(scale, p.along)
		p.from /= scale
	}
}

// moveTo sets p.v to the step at t, and returns the event's radius there.
func (p *path) moveTo(t float64) float64 {
	floats.AddScaledTo(p.z.u, p.base.u, t, p.along)
	p.z.rest, p.z.extra = p.base.rest, p.base.extra
	return p.radius(p.event, p.length(p.v, p.Space.place(p.v, &p.z)))
}

func (p *path) at(t float64) node {
	p.visits--
	r := p.moveTo(t)
	if p.event.flip {
		return node{t: t, class: floats.MaxIdx(p.scores(p.v))}
	}
	class, distance := p.distance(p.v, r)
	return node{t, class, distance - r}
}

// chord returns the distance between the steps at two places.
func (p *path) chord(a, b float64) float64 {
	p.moveTo(a)
	copy(p.y, p.v)
	p.moveTo(b)
	return separation(p.y, p.v)
}

// probability returns that of the event on the path. It walks out from the
// median, and stops where what is left is negligible beside the sum so far or the
// typical value.
func (p *path) probability(typical float64, careful bool) float64 {
	p.careful = careful
	grid := p.law.grid
	if first, _ := slices.BinarySearch(grid, p.from); first > 0 {
		grid = append([]float64{p.from}, grid[first:]...)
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
			sum, high = sum+p.overCell(high, next), next
		}
		if goDown {
			next := p.at(grid[down])
			sum, low = sum+p.overCell(next, low), next
		}
	}
}

// overCell returns the probability of the event between two neighbours of the
// grid. A careful path has more nodes there, shifted at random.
func (p *path) overCell(a, b node) (sum float64) {
	const mostVisits = 2000
	p.visits = mostVisits
	if p.careful {
		start, step, shift := a.t, (b.t-a.t)/refinement, p.rng.Float64()
		for i := range refinement {
			next := p.at(start + (float64(i)+shift)*step)
			sum, a = sum+p.between(a, next, 0), next
		}
	}
	return sum + p.between(a, b, 0)
}

// between returns the probability of the event between two nodes, after so many
// halvings that found nothing.
func (p *path) between(a, b node, halvings int) float64 {
	switch {
	case a.class != b.class && p.visits > 0:
		return p.across(a, b)
	case p.event.flip && a.class == p.event.class:
		return 0
	case p.event.flip:
		return p.law.mass(a.t, b.t)
	case a.gap <= 0 && b.gap > 0:
		return p.law.mass(a.t, p.edge(a, b))
	case a.gap > 0 && b.gap <= 0:
		return p.law.mass(p.edge(b, a), b.t)
	}
	// A distance changes no faster than the point moves, so only near the event's
	// edge can the path enter and leave unseen. A path that runs along the edge is
	// soon left alone, but one that heads for it is followed to any depth.
	const mostHalvings, steep = 4, 0.25
	chord := p.chord(a.t, b.t)
	if p.visits > 0 && halvings < mostHalvings && math.Abs(a.gap+b.gap) < chord/float64(1+halvings) {
		if max(math.Abs(a.gap), math.Abs(b.gap)) < steep*chord && a.gap > 0 || a.gap <= 0 {
			halvings++
		}
		middle := p.at((a.t + b.t) / 2)
		return p.between(a, middle, halvings) + p.between(middle, b, halvings)
	}
	if a.gap <= 0 {
		return p.law.mass(a.t, b.t)
	}
	return 0
}

// edge returns where the event ends, between a node inside it and one outside. A
// careful path moves that place by what a careful search says of the distance there.
func (p *path) edge(in, out node) float64 {
	where := func(bias float64) float64 {
		switch gap := func(t float64) float64 { return p.at(t).gap + bias }; {
		case in.gap+bias > 0:
			return in.t
		case out.gap+bias <= 0:
			return out.t
		default:
			return findRoot(gap, in.t, in.gap+bias, out.t, out.gap+bias, -1e-5*in.gap, 1e-3)
		}
	}
	t := where(0)
	if !p.careful {
		return t
	}
	r := p.moveTo(t)
	return where(p.carefulDistance(p.rng, p.v, r) - r)
}

// across is between for nodes of different classes.
func (p *path) across(a, b node) float64 {
	margin := func(t float64) float64 {
		p.moveTo(t)
		scores := p.scores(p.v)
		return scores[a.class] - scores[b.class]
	}
	p.visits--
	fa, fb := margin(a.t), margin(b.t)
	t := findRoot(margin, a.t, fa, b.t, fb, 0, 0)
	r := p.moveTo(t)
	if class := floats.MaxIdx(p.scores(p.v)); class != a.class && class != b.class {
		middle := p.at(t)
		return p.between(a, middle, 0) + p.between(middle, b, 0)
	}
	if !p.event.flip && r < 1e-8*p.chord(a.t, b.t) {
		// The edges of so thin a tube drown in rounding, but its width is linear in r.
		step := 1e-5 * (b.t - a.t)
		p.moveTo(t + step)
		_, _, distance := p.nearestRival(p.v)
		return p.law.density(t) * min(2*r*step/distance, b.t-a.t)
	}
	return p.between(a, node{t, a.class, -r}, 0) + p.between(node{t, b.class, -r}, b, 0)
}
