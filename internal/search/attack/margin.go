package attack

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A margin evaluates g, the largest margin of one clause, along a
// ray. In a box the ray bends: it is t·y with each coordinate clipped.
type margin struct {
	space
	net    *graph.Graph
	region question.Region
	goal   question.Goal
	clause int
	pass   *graph.Pass
	work   int // forward passes so far

	ray      vec
	rayReach []float64 // B·ray, without a box
	grad     vec

	clipped             vec
	buf, reach, adjoint []float64
	shifted, low, high  []float64
}

func (m *margin) length(x vec) float64 {
	if m.region.Norm == question.LInf {
		top := 0.0
		for _, v := range x {
			if v = math.Abs(v); v > top {
				top = v
			}
		}
		return top
	}
	return math.Sqrt(max(m.dot(x, x), 0))
}

// aim makes y the ray. The caller must leave y alone while it is in use.
func (m *margin) aim(y vec) {
	m.ray = y
	if m.region.Lo == nil {
		m.rayReach = m.space.reach(m.buf, y)
	}
}

// place sets x to the ray's point at t.
func (m *margin) place(x vec, t float64) {
	for i, y := range m.ray {
		x[i] = t * y
	}
	for i, lo := range m.region.Lo {
		if x[i] < lo {
			x[i] = lo
		} else if hi := m.region.Hi[i]; x[i] > hi {
			x[i] = hi
		}
	}
}

// at returns g at the ray's point t.
func (m *margin) at(t float64) float64 {
	if m.region.Lo != nil {
		m.place(m.clipped, t)
		m.space.reach(m.reach, m.clipped)
	} else {
		for k, r := range m.rayReach {
			m.reach[k] = t * r
		}
	}
	return m.forward()
}

// atOrigin returns g at the step 0.
func (m *margin) atOrigin() float64 {
	clear(m.reach)
	return m.forward()
}

func (m *margin) forward() float64 {
	m.work++
	m.pass.ForwardReach(m.frame, m.net, m.reach)
	return m.lead(m.clause)
}

// lead returns g for any clause at the last point.
func (m *margin) lead(clause int) float64 {
	_, g := m.goal[clause].Worst(m.pass.Z[len(m.pass.Z)-1])
	return g
}

// backward sets adjoint so that ∇g = Bᵀ·adjoint at the last point.
func (m *margin) backward() {
	worst, _ := m.goal[m.clause].Worst(m.pass.Z[len(m.pass.Z)-1])
	m.pass.Backward(m.net, worst, nil)
	for l, adj := range m.pass.AdjZ {
		copy(m.frame.Block(m.adjoint, l), adj)
	}
}

// gradient sets grad to ∇g at the last point, leaving out negligible terms.
func (m *margin) gradient(negligible float64) {
	m.backward()
	m.combine(m.grad, m.adjoint, negligible)
}

// slope returns dg/dt at the last point, which is the ray's at t. It leaves
// adjoint set, and in a box grad too.
func (m *margin) slope(t, negligible float64) float64 {
	if m.region.Lo == nil {
		m.backward()
		return kernel.Dot(m.adjoint, m.rayReach)
	}
	m.gradient(negligible)
	sum := 0.0
	for i, y := range m.ray {
		if x := t * y; x >= m.region.Lo[i] && x <= m.region.Hi[i] {
			sum += m.grad[i] * y
		}
	}
	return sum
}

// blur replaces each unit's slope at the last point by that of a chord, as wide
// as the given multiple of its layer's typical pre-activation. The gradient then
// sees past saturated and dead units.
func (m *margin) blur(width float64) {
	if width == 0 {
		return
	}
	for l, layer := range m.net.Hidden() {
		if layer.Act == nil || !activation.Defined(layer.Act, interval.Whole()) {
			continue
		}
		z, d := m.pass.Z[l], m.pass.D[l]
		shifted, low, high := m.shifted[:len(z)], m.low[:len(z)], m.high[:len(z)]
		w := width * math.Sqrt(leastSquare+kernel.Dot(z, z)/float64(len(z)))
		for k := range z {
			shifted[k] = z[k] - w
		}
		layer.Act.Eval(low, nil, shifted)
		for k := range z {
			shifted[k] = z[k] + w
		}
		layer.Act.Eval(high, nil, shifted)
		perWidth := 0.5 / w
		for k := range d {
			d[k] = (high[k] - low[k]) * perWidth
		}
	}
}

// A crossing is where a ray meets the boundary.
type crossing struct {
	t     float64
	slope float64 // dg/dt, which is negative
}

// cross finds a zero of g on the ray, by Newton's method from t within a
// bracket, to the relative tolerance tol. It fails if g seems to stay positive
// up to limit.
func (m *margin) cross(t, limit, tol float64) (crossing, bool) {
	lo, hi, stride := 0.0, math.Inf(1), math.Inf(1)
	for range crossingSteps {
		g := m.at(t)
		slope := m.slope(t, tol)
		if g <= 0 {
			hi = t
		} else {
			lo = t
		}
		next := t - g/slope
		switch {
		case slope < 0 && math.Abs(next-t) <= tol*t:
			return crossing{next, slope}, true
		case hi-lo <= tol*t && (slope < 0 || hi-lo <= 1e-15*t):
			return crossing{hi, slope}, slope < 0
		case math.IsInf(hi, 1):
			if !(slope < 0) || t >= limit || next > limit+(limit-t) {
				return crossing{}, false
			}
			next = min(next, limit)
		case !(next > lo && next < hi && math.Abs(next-t) < stride/2):
			// Bisect, but look just under limit first: the zero is mostly there.
			next = max((lo+hi)/2, hi-max(4*(limit-hi), hi/8))
		}
		t, stride = next, math.Abs(next-t)
	}
	return crossing{}, false
}
