package attack

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A point lies on the boundary. The descent minimises F(y), half the squared
// length of the point where the ray y crosses: that needs no penalty, and does
// not care how g is scaled or how it saturates away from the boundary.
type point struct {
	at     vec
	length float64
	res    vec     // ∇F, or 0 in a coordinate that a bound holds
	ray    vec     // a ray through at; the box clips its held coordinates
	gap    float64 // the share of length that a flat boundary would let us gain
	clause int
}

// mark moves p to the crossing just found, and leaves its residual stale.
func (m *margin) mark(p *point, c crossing) {
	m.place(p.at, c.t)
	p.length, p.clause = m.length(p.at), m.clause
	copy(p.ray, p.at)
}

// settle makes p the crossing just found, ready for a descent.
func (m *margin) settle(p *point, c crossing, negligible float64) {
	m.mark(p, c)
	if m.region.Lo == nil {
		m.combine(m.grad, m.adjoint, negligible)
	}
	if m.region.Norm == question.LInf {
		m.settleMax(p, -p.length*p.length/(c.slope*c.t))
		return
	}
	free := p.length * p.length
	if m.region.Lo != nil {
		free = 0
		for i, x := range p.at {
			if x == c.t*m.ray[i] {
				free += x * x
			}
		}
	}
	mu := -free / (c.slope * c.t)
	copy(p.res, p.at)
	kernel.Axpy(mu, m.grad, p.res)
	for i, lo := range m.region.Lo {
		if x, r := p.at[i], p.res[i]; (x <= lo && r > 0) || (x >= m.region.Hi[i] && r < 0) {
			p.ray[i], p.res[i] = x-r, 0
		}
	}
	q := math.Abs(m.dot(p.res, p.res)) / (p.length * p.length)
	p.gap = q / (1 + q + math.Sqrt(1+q)) // 1 − cos, where q = tan²
}

// settleMax finishes settle in the maximum norm, where the ray stays in a cube.
func (m *margin) settleMax(p *point, mu float64) {
	cube, gain := m.region.Within(p.length), 0.0
	for i, x := range p.at {
		r := mu * m.grad[i]
		end, hi := cube.Side(i)
		if r < 0 {
			end = hi
		}
		gain += r * (x - end)
		p.res[i] = r
		if x == end && r != 0 {
			p.ray[i], p.res[i] = math.Copysign(p.length, -r), 0
		}
	}
	gain /= p.length * p.length
	p.gap = gain / (1 + gain)
}

// A stopRule tells a descent when to stop.
type stopRule struct {
	gap   float64 // converged below this gap
	stall float64 // or once a few steps together gain less than this share
	work  int     // forward passes
	beat  float64 // give up if this length is out of reach
	hope  float64 // how many gaps we may still gain
}

// descend shortens s.now by limited-memory BFGS.
func (s *Search) descend(to stopRule) {
	s.memory.reset()
	end := s.work + to.work
	var recent [recentSteps]float64
	for i := 0; s.work < end && s.ctx.Err() == nil; i++ {
		now, before := s.now, &recent[i%len(recent)]
		if !(now.gap > to.gap) || now.length*(1-to.hope*now.gap) > to.beat {
			return
		}
		if i >= len(recent) {
			gained := *before - now.length
			if gained < to.stall*now.length || now.length-to.hope*recentSteps*gained > to.beat {
				return
			}
		}
		*before = now.length
		s.direction()
		if !s.lineSearch() {
			if s.memory.used == 0 {
				return
			}
			s.memory.reset()
			continue
		}
		s.memory.add(&s.space, now, s.next)
		s.now, s.next = s.next, s.now
	}
}

// direction sets s.dir to a quasi-Newton step from s.now.
func (s *Search) direction() {
	now, first := s.now, 1.0
	if s.region.Norm == question.LInf {
		first = float64(s.size)
	}
	s.memory.solve(&s.space, s.dir, now.res, first)
	if s.region.Norm == question.LInf || s.region.Lo != nil {
		for i, r := range now.res {
			if r == 0 {
				s.dir[i] = 0
			}
		}
	}
	if s.region.Norm == question.LInf {
		return
	}
	if size := s.length(s.dir); size > maxTurn*now.length {
		s.dir.scale(maxTurn * now.length / size)
	}
}

// lineSearch sets s.next to a point that meets the weak Wolfe conditions, which
// let BFGS step across kinks, or failing that to any shorter one.
func (s *Search) lineSearch() bool {
	now := s.now
	rate := s.dot(now.res, s.dir) / now.length // d length / d alpha
	if !(rate < 0) {
		return false
	}
	lo, hi, alpha := 0.0, math.Inf(1), 1.0
	for try := range lineSteps {
		if !s.tryStep(s.spare, alpha, -alpha*rate/now.length) {
			hi = alpha
		} else {
			s.next, s.spare, lo = s.spare, s.next, alpha
			if s.dot(s.next.res, s.dir) > wolfe*rate*now.length || alpha >= maxStep {
				break
			}
		}
		switch {
		case lo > 0 && try >= smoothLineSteps && !s.kinked:
			return true
		case lo == 0:
			alpha = hi / lineFactor
		default:
			alpha = min(lineFactor*lo, (lo+hi)/2)
		}
	}
	return lo > 0
}

// tryStep sets p to the crossing of the ray moved by alpha·dir, and reports
// whether it is shorter. To first order it is so by the share gain.
func (s *Search) tryStep(p *point, alpha, gain float64) bool {
	now, y := s.now, s.trial
	copy(y, now.ray)
	kernel.Axpy(alpha, s.dir, y)
	gain = min(gain, 2*now.gap)
	level := 1.0 // where the new ray is as long as the old
	switch {
	case s.region.Norm == question.LInf:
		for i, x := range y {
			if math.Abs(x) > now.length {
				y[i] = math.Copysign(now.length, x)
			}
		}
	case s.region.Lo == nil:
		level = now.length / s.length(y)
	}
	// Newton's last step errs by about tol², or by tol across a kink.
	tol := crossingShare * math.Sqrt(gain)
	if s.kinked {
		tol = min(tol, kinkedShare*gain)
	}
	tol = max(tol, fullPrecision)
	s.aim(y)
	t := level * (1 - min(gain/2, maxFirstGain))
	if s.region.Lo != nil {
		level *= 1 + tol
	}
	c, ok := s.cross(t, level*(1+lengthNoise), tol)
	if !ok || c.t > level*(1+fullPrecision) {
		return false
	}
	s.settle(p, c, negligibleShare*tol)
	return p.length <= now.length*(1+lengthNoise-armijo*gain)
}
