package dual

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A point is the step Bᵀ·c, with reach = G·c, so that the inner product of two
// steps is one's c times the other's reach.
type point struct{ c, reach []float64 }

func newPoint(rows int) point { return point{make([]float64, rows), make([]float64, rows)} }

func (p point) dot(q point) float64 { return kernel.Dot(p.c, q.reach) }

func (p point) set(q point) {
	copy(p.c, q.c)
	copy(p.reach, q.reach)
}

func (p point) add(scale float64, q point) {
	kernel.Axpy(scale, q.c, p.c)
	kernel.Axpy(scale, q.reach, p.reach)
}

func (p point) scale(by float64) {
	for i := range p.c {
		p.c[i] *= by
		p.reach[i] *= by
	}
}

func (p point) clear() {
	clear(p.c)
	clear(p.reach)
}

// An anchor is a stationary point of ½|v|² + mu·g, where g is the margin.
type anchor struct {
	point
	pass *graph.Pass
	mu   float64
	// The margin is linearised there as offset + ∇g·v, with |∇g|² = steepness.
	offset, steepness float64

	// The map that settle iterates has the value next and moves by miss. moves
	// and misses hold how both changed lately, with misses made orthonormal.
	next, miss, lastNext, lastMiss point
	moves, misses                  [anchorMemory]point
}

func (a *anchor) init(f *graph.Frame) {
	a.pass = graph.NewPass(f.Step)
	for _, p := range []*point{&a.point, &a.next, &a.miss, &a.lastNext, &a.lastMiss} {
		*p = newPoint(f.B.Rows)
	}
	for i := range anchorMemory {
		a.moves[i], a.misses[i] = newPoint(f.B.Rows), newPoint(f.B.Rows)
	}
}

// multiplier returns the least mu at which the linearised margin proves the
// radius or, if there is none, the mu of its nearest zero.
func (a *anchor) multiplier(radius float64) float64 {
	if a.crosses(radius) {
		return a.offset / a.steepness
	}
	return radius * radius / (a.offset + math.Sqrt(a.offset*a.offset-radius*radius*a.steepness))
}

// radius inverts multiplier, up to the limit.
func (a *anchor) radius(mu, limit float64) float64 {
	if !(mu < a.multiplier(limit)) {
		return limit
	}
	return math.Sqrt(mu*(2*a.offset-mu*a.steepness)) / overshoot
}

// crosses reports whether the linearised margin vanishes within the radius.
func (a *anchor) crosses(radius float64) bool { return !(a.distance() > radius) }

// distance is how far the zero of the linearised margin is.
func (a *anchor) distance() float64 { return a.offset / math.Sqrt(a.steepness) }

// linearise evaluates the margin at the anchor, and leaves its gradient in next.c.
func (s *Search) linearise(clause int) {
	a := &s.anchor
	scores := a.pass.ForwardReach(s.frame, s.net, a.reach)
	a.pass.Backward(s.net, s.margin(clause), nil)
	for l := range s.net.Layers {
		copy(s.frame.Block(a.next.c, l), a.pass.AdjZ[l])
	}
	a.offset = s.margin(clause).At(scores) - kernel.Dot(a.next.c, a.reach)
}

// settle moves the anchor to where its Lagrangian has the value ½radius², or to
// the boundary if that is nearer. The plain iteration contracts wherever the
// certificate can hold; Anderson's mixing speeds it up.
func (s *Search) settle(clause int, radius, tolerance float64) bool {
	a := &s.anchor
	kept, lastError := 0, math.Inf(1)
	for step := range anchorSteps {
		s.linearise(clause)
		kernel.MulVec(a.next.reach, s.frame.G, a.next.c)
		a.steepness = a.next.dot(a.next)
		if !(a.offset > 0) {
			return false
		}
		a.mu = a.multiplier(radius)
		a.next.scale(-a.mu)
		a.miss.set(a.next)
		a.miss.add(-1, a.point)
		miss := a.miss.dot(a.miss)
		if miss <= tolerance*tolerance*min(a.next.dot(a.next), radius*radius) {
			a.set(a.next)
			s.linearise(clause)
			return true
		}
		if math.IsNaN(miss) || math.IsInf(miss, 0) {
			return false
		}
		switch {
		case miss > divergence*lastError:
			kept = 0
		case step > 0:
			kept = a.remember(kept)
		}
		a.lastNext.set(a.next)
		a.lastMiss.set(a.miss)
		a.mix(kept, step > 0)
		lastError = miss
	}
	return false
}

// remember records the latest change, and returns how many are kept.
func (a *anchor) remember(kept int) int {
	kept %= anchorMemory
	move, miss := a.moves[kept], a.misses[kept]
	move.set(a.next)
	move.add(-1, a.lastNext)
	miss.set(a.miss)
	miss.add(-1, a.lastMiss)
	whole := miss.dot(miss)
	for i := range kept {
		along := miss.dot(a.misses[i])
		miss.add(-along, a.misses[i])
		move.add(-along, a.moves[i])
	}
	left := miss.dot(miss)
	if !(left > independence*whole) {
		return 0
	}
	miss.scale(1 / math.Sqrt(left))
	move.scale(1 / math.Sqrt(left))
	return kept + 1
}

// mix steps to the combination of recent values that should miss least. After a
// restart it takes half a plain step.
func (a *anchor) mix(kept int, restarted bool) {
	a.set(a.next)
	if kept == 0 && restarted {
		a.add(-0.5, a.miss)
	}
	for i := range kept {
		a.add(-a.miss.dot(a.misses[i]), a.moves[i])
	}
}

// propose writes the anchor's multipliers into the certificate.
func (s *Search) propose() {
	a, cert := &s.anchor, s.cert
	cert.Mu = a.mu
	copy(cert.Anchor, s.flat(a.pass.H))
	for k, adjoint := range s.flat(a.pass.AdjZ) {
		cert.Multiplier[k] = a.mu * adjoint
	}
	for l := range s.net.Hidden() {
		for k, c := range s.frame.Block(a.c, l) {
			s.form.Layer(cert.Multiplier, l)[k] = -c
		}
	}
}
