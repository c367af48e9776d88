package measure

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/measure/screen"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Slope estimates the limit of P{Δ ≤ ε}/ε for small ε. In a ball or box, the
// boundary's area is half the slope times the volume.
type Slope struct {
	Estimate
	// Lines and Crossings count what Crofton's formula was given.
	Lines, Crossings int
}

// estimateSlope uses Crofton's formula. Where random lines seldom meet the boundary, it
// estimates a very thin tube instead.
func (p *Problem) estimateSlope(ctx context.Context) *Slope {
	s := p.crofton(ctx)
	if s == nil || !s.unsatisfying() || s.Withheld == onEdge {
		return s
	}
	if p.lostInRounding(ctx) {
		return &Slope{Estimate: Estimate{Withheld: inRounding}}
	}
	eps := 1e-20 * p.Space.spread(0)
	lines := newLineSampler(p, event{level: eps}, stream(p.Seed, forCrofton, 1))
	tried := lines.estimates(ctx, 2*croftonWork*p.Effort)
	if ctx.Err() != nil {
		return nil
	}
	for _, e := range tried {
		e.Value, e.StdErr = e.Value/eps, e.StdErr/eps
	}
	s.Estimate = *bestOf(append(tried, &s.Estimate))
	return s
}

// crofton counts the boundary's points on random lines through random points,
// each weighted by the density of the distribution on its line.
func (p *Problem) crofton(ctx context.Context) *Slope {
	const fewest, most = 32, 20_000
	k := p.Space.K
	c := chord{projector: p.Subject.newProjector(), x: make([]float64, k), d: make([]float64, k)}
	rng := stream(p.Seed, forCrofton, 0)
	var a average
	var peaks moments
	crossings, edges := 0, 0
	hasEdge := p.Space.Shape != Gauss && (p.Space.Shape != Ball || p.Space.N == k) // at which the density jumps
	for a.count < fewest || a.count < most && c.work < croftonWork*p.Effort {
		if ctx.Err() != nil {
			return nil
		}
		p.Space.draw(rng, c.x)
		normals(rng, c.d)
		normalize(c.d)
		lo, hi, density := p.Space.line(c.x, c.d)
		peaks.add(density((lo + hi) / 2))
		a.draw(func(careful bool) (sum float64) {
			steps := croftonSteps
			if careful {
				steps *= refinement
			}
			for _, t := range c.scan(lo, hi, steps, rng.Float64()) {
				if sum += density(t); !careful {
					crossings++
				}
			}
			return sum
		})
		if hasEdge && c.endsOnBoundary() {
			edges++
		}
	}
	// Only half of the tube about such a part is in the region, and rounding decides whether a line meets it.
	if edges > 1 {
		return &Slope{Estimate: Estimate{Withheld: onEdge}}
	}
	// A random line meets a surface in proportion to the mean of |normal·d|.
	unit := 2 * math.SqrtPi * math.Exp(logGamma(float64(k+1)/2)-logGamma(float64(k)/2))
	// A piece that no line met may be worth one crossing where the density is highest.
	e := a.estimate(unit, "crofton").widened(unit * peaks.mean / a.count)
	return &Slope{*e, int(a.count), crossings}
}

// A chord finds the boundary's points on the line x + t·d.
type chord struct {
	*projector
	x, d   []float64
	points kernel.Mat
	nodes  []chordNode
	found  []float64
}

type chordNode struct {
	t     float64
	class int // −1 where the subject is undefined
	lead  float64
}

func (c *chord) at(t float64) chordNode {
	return newChordNode(t, c.scores(floats.AddScaledTo(c.y, c.x, t, c.d)))
}

func newChordNode(t float64, scores []float64) chordNode {
	if floats.HasNaN(scores) {
		return chordNode{t, -1, math.NaN()}
	}
	class := floats.MaxIdx(scores)
	return chordNode{t, class, screen.Lead(scores, class)}
}

// scan returns the places from lo to hi that seem to be on the boundary. It looks
// at the ends, and at so many nodes between, shifted by a share of their spacing.
func (c *chord) scan(lo, hi float64, steps int, shift float64) []float64 {
	c.nodes, c.found = c.nodes[:0], c.found[:0]
	c.points.Resize(steps+2, len(c.x))
	for i := range c.points.Rows {
		t := min(max(lo+(hi-lo)*(float64(i-1)+shift)/float64(steps), lo), hi)
		c.nodes = append(c.nodes, chordNode{t: t})
		floats.AddScaledTo(c.points.Row(i), c.x, t, c.d)
	}
	scores := c.scoreRows(c.points)
	for i, n := range c.nodes {
		c.nodes[i] = newChordNode(n.t, scores.Row(i))
	}
	for i, n := range c.nodes[1:] {
		if before := c.nodes[i]; n.class != before.class {
			c.bisect(before, n, 0)
		} else if i+2 < len(c.nodes) && c.nodes[i+2].class == n.class {
			c.followDip(before, n, c.nodes[i+2])
		}
	}
	return c.found
}

// endsOnBoundary reports whether the last scan has a tie at one of its ends: a lead
// that is far below the next node's, and below that of a point just inside.
func (c *chord) endsOnBoundary() bool {
	const inside, far = 1e-5, 1e-3
	tied := func(end, next, other chordNode) bool {
		return end.lead < inside*next.lead && end.lead < far*c.at(end.t+inside*(other.t-end.t)).lead
	}
	n := len(c.nodes) - 1
	return tied(c.nodes[0], c.nodes[1], c.nodes[n]) || tied(c.nodes[n], c.nodes[n-1], c.nodes[0])
}

// bisect records the changes of class between two nodes.
func (c *chord) bisect(a, b chordNode, depth int) {
	const halvings = 4
	switch {
	case a.class == b.class:
	case depth == halvings && min(a.class, b.class) < 0: // the edge of a domain is no boundary
	case depth == halvings:
		share := a.lead / (a.lead + b.lead)
		if !(share >= 0 && share <= 1) {
			share = 0.5
		}
		c.found = append(c.found, a.t+share*(b.t-a.t))
	default:
		middle := c.at((a.t + b.t) / 2)
		c.bisect(a, middle, depth+1)
		c.bisect(middle, b, depth+1)
	}
}

// followDip follows a local minimum of the lead at m, for as long as it may reach 0.
// That finds two crossings close together, and a formula that touches 0 without crossing.
func (c *chord) followDip(a, m, b chordNode) {
	// A convex lead that is this many times higher at a neighbour may reach 0 between.
	// One that has fallen to the share touching of its first height is taken for 0.
	const halvings, deep, touching = 40, 2, 1e-9
	height := max(a.lead, b.lead)
	for range halvings {
		if !(m.lead < a.lead && m.lead <= b.lead && deep*m.lead < max(a.lead, b.lead)) {
			return
		}
		if max(a.lead, b.lead) < touching*height {
			c.found = append(c.found, m.t)
			return
		}
		left, right := c.at((a.t+m.t)/2), c.at((m.t+b.t)/2)
		for _, n := range [2]chordNode{left, right} {
			if n.class != m.class {
				c.bisect(a, n, 0)
				c.bisect(n, b, 0)
				return
			}
		}
		switch {
		case left.lead < m.lead && left.lead <= right.lead:
			m, b = left, m
		case right.lead < m.lead:
			a, m = m, right
		default:
			a, b = left, right
		}
	}
}

// line returns the distribution of t on the line x + t·d, for a unit vector d:
// its density, and the range that holds all but a negligible part.
func (s *Space) line(x, d []float64) (lo, hi float64, density func(t float64) float64) {
	const reach = 6 // standard deviations
	middle := -kernel.Dot(x, d)
	switch s.Shape {
	case Gauss:
		return middle - reach*s.Size, middle + reach*s.Size, func(t float64) float64 {
			z := (t - middle) / s.Size
			return math.Exp(-z*z/2) / (s.Size * math.Sqrt(2*math.Pi))
		}
	case Ball:
		half := math.Sqrt(s.Size*s.Size - kernel.Dot(x, x) + middle*middle)
		power := float64(s.N-s.K) / 2
		peak := math.Exp(logGamma(power+1.5)-logGamma(power+1)) / (math.SqrtPi * half)
		width := half * min(1, reach/math.Sqrt(2*power+3))
		return middle - width, middle + width, func(t float64) float64 {
			z := (t - middle) / half
			return peak * math.Pow(max(0, 1-z*z), power)
		}
	}
	lo, hi = math.Inf(-1), math.Inf(1)
	for i := range x {
		a, b := (s.Lo[i]-x[i])/d[i], (s.Hi[i]-x[i])/d[i]
		lo, hi = max(lo, min(a, b)), min(hi, max(a, b))
	}
	return lo, hi, func(float64) float64 { return 1 / (hi - lo) }
}
