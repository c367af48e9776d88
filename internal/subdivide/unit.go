package subdivide

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A unitJet is the Jet of one unit of a network, in balls. Each step on it is
// derived in docs/proofs/geometry.md.
type unitJet struct {
	balls [2*(1+MaxDim) + MaxDim*(MaxDim+1)/2]ball
	// span is the range of the value, as tighten left it.
	span interval.I
	// tied is set on a maximum whose operands may be equal in the box.
	tied bool
}

// parts names the balls in n variables. The Hessian is its lower triangle, row
// by row.
func (u *unitJet) parts(n int) (at *ball, slope []ball, value *ball, grad, hess []ball) {
	return &u.balls[0], u.balls[1 : 1+n], &u.balls[1+n], u.balls[2+n : 2+2*n], u.balls[2+2*n:]
}

// tighten replaces the gradient and the range by centred forms where those are
// better, which is what stops the error from growing with depth.
func (u *unitJet) tighten(n int, reach *Point, smooth bool) {
	at, slope, value, grad, hess := u.parts(n)
	below, above := math.Inf(1), math.Inf(1)
	if smooth {
		var change Point
		below, above = at.rad, at.rad
		p := 0
		for a := range slope {
			both := slope[a].mag()
			for b := range a {
				m := hess[p].mag()
				change[a] += m * reach[b]
				change[b] += m * reach[a]
				both += m * reach[b]
				p++
			}
			h := hess[p]
			p++
			change[a] += h.mag() * reach[a]
			// x+|x| is twice the positive part of x.
			down, up := h.rad-h.mid, h.rad+h.mid
			below += (both + (down+math.Abs(down))*0.25*reach[a]) * reach[a]
			above += (both + (up+math.Abs(up))*0.25*reach[a]) * reach[a]
		}
		for a, s := range slope {
			grad[a] = narrower(grad[a], ball{s.mid, s.rad + change[a]}.pad(surplus))
		}
	}
	chord := at.rad
	for a, g := range grad {
		chord += g.mag() * reach[a]
	}
	if !(below < chord) {
		below = chord
	}
	if !(above < chord) {
		above = chord
	}
	u.span = value.interval()
	if lo := at.mid - below; lo > u.span.Lo {
		u.span.Lo = lo
	}
	if hi := at.mid + above; hi < u.span.Hi {
		u.span.Hi = hi
	}
}

func (u *unitJet) export(j *Jet, n int, smooth bool) {
	at, slope, _, grad, hess := u.parts(n)
	*j = Jet{At: at.interval(), Value: u.span, Smooth: true}
	p := 0
	for a := range n {
		j.Slope[a], j.Grad[a] = slope[a].interval(), grad[a].interval()
		for b := range a + 1 {
			j.Hess[a][b] = hess[p].interval()
			j.Hess[b][a] = j.Hess[a][b]
			p++
		}
	}
	if !smooth {
		j.dropCurvature(n)
	}
}

// activate applies the layer's activation to the units by the chain rule, and
// reports whether one of them may meet a kink.
func (e *netEncloser) activate(layer *graph.Layer, units []unitJet) (kinked bool) {
	z, h, d := e.samples[0][:3*len(units)], e.samples[1][:3*len(units)], e.samples[2][:3*len(units)]
	for k := range units {
		u := &units[k]
		centre := u.balls[0].mid
		if centre < u.span.Lo {
			u.span.Lo = centre
		}
		if centre > u.span.Hi {
			u.span.Hi = centre
		}
		z[3*k], z[3*k+1], z[3*k+2] = u.span.Lo, u.span.Hi, centre
	}
	layer.Act.Eval(h, d, z)
	kinks := layer.Act.Kinks()
	for k := range units {
		u := &units[k]
		kink := false
		for _, at := range kinks {
			kink = kink || u.span.Contains(at)
		}
		var s [3]ball
		if kink || !sampledRanges(&s, layer.Act, u.span, h[3*k:3*k+2], d[3*k:3*k+2]) {
			enclosedRanges(&s, layer.Act, u.span, kink)
		}
		u.compose(e.Dim(), &s, evaluated(h[3*k+2]), evaluated(d[3*k+2]), layer.Dev)
		kinked = kinked || kink
	}
	return kinked
}

// evaluated encloses what an output of Eval stands for.
func evaluated(v float64) ball { return ball{v, activation.Tol * (1 + math.Abs(v))} }

// sampledRanges encloses σ, σ' and σ” over z from σ and σ' at its ends, by the
// error of linear interpolation. It declines where that would be loose.
func sampledRanges(s *[3]ball, act activation.Func, z interval.I, h, d []float64) bool {
	w := z.Hi - z.Lo
	if !(w > 0x1p-24 && w < 0x1p24) {
		return false
	}
	m := act.Bounds(z.Lo, z.Hi)
	deviation := w * w / 8
	if !(m[3]*deviation <= 0.25) {
		return false
	}
	hErr := activation.Tol * (1 + math.Abs(h[0]) + math.Abs(h[1]))
	dErr := activation.Tol * (1 + math.Abs(d[0]) + math.Abs(d[1]))
	s[2] = narrower(ball{0, m[2]}, ball{(d[1] - d[0]) / w, m[3]*w/2 + 2*dErr/w}).pad(2 * surplus)
	s[1] = narrower(ball{0, m[1]}, ball{(d[0] + d[1]) / 2, math.Abs(d[1]-d[0])/2 + m[3]*deviation + dErr}).pad(2 * surplus)
	s[0] = ball{(h[0] + h[1]) / 2, math.Abs(h[1]-h[0])/2 + hErr}
	if !(s[1].rad < math.Abs(s[1].mid)) {
		s[0].rad += m[2] * deviation
	}
	s[0] = s[0].pad(2 * surplus)
	return true
}

// enclosedRanges is the slow and sharp form of sampledRanges. Across a kink the
// second derivative is not used, and is left at zero.
func enclosedRanges(s *[3]ball, act activation.Func, z interval.I, kink bool) {
	for order := range s {
		if order < 2 || !kink {
			r := act.Enclose(order, z)
			s[order] = between(r.Lo, r.Hi)
		}
	}
}

// compose turns the jet of z into that of σ(z). It takes the ranges s of σ, σ'
// and σ”, and σ and σ' at the midpoint of the centre value.
func (u *unitJet) compose(n int, s *[3]ball, h, d ball, dev float64) {
	at, slope, value, grad, hess := u.parts(n)
	d = narrower(s[1], ball{d.mid, d.rad + s[2].mag()*at.rad}.pad(2*surplus))
	*at = narrower(s[0], ball{h.mid, h.rad + s[1].mag()*at.rad}.pad(2*surplus))
	*value = s[0]
	at.rad += dev * (1 + surplus)
	value.rad += dev * (1 + surplus)
	p := 0
	for a, g := range grad {
		curved := s[2].mul(g)
		for _, other := range grad[:a+1] {
			hess[p] = curved.mul(other).add(s[1].mul(hess[p]))
			p++
		}
		slope[a] = d.mul(slope[a])
	}
	for a, g := range grad {
		grad[a] = s[1].mul(g)
	}
}
