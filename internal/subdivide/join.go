package subdivide

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// join leaves the jets of an operation's outputs in the first of the units, and
// reports whether one of them may meet a kink.
func join(op graph.Op, units []unitJet, n int) (kinked bool) {
	outputs := len(units) / op.Arity()
	for k := outputs; k < len(units); k++ {
		switch u := &units[k%outputs]; op.(type) {
		case graph.Product:
			u.multiply(&units[k], n)
		case graph.Maximum:
			u.maximise(&units[k], n)
		default:
			panic("subdivide: an operation has no jet")
		}
	}
	for k := range outputs {
		kinked = kinked || units[k].tied
	}
	return kinked
}

// multiply turns u into the jet of u·v, by the product rule.
func (u *unitJet) multiply(v *unitJet, n int) {
	at, slope, value, grad, hess := u.parts(n)
	vAt, vSlope, _, vGrad, vHess := v.parts(n)
	own, other := between(u.span.Lo, u.span.Hi), between(v.span.Lo, v.span.Hi)
	p := 0
	for a := range n {
		for b := range a + 1 {
			hess[p] = hess[p].mul(other).add(vHess[p].mul(own)).add(grad[a].mul(vGrad[b])).add(grad[b].mul(vGrad[a]))
			p++
		}
	}
	for a := range n {
		slope[a] = slope[a].mul(*vAt).add(vSlope[a].mul(*at))
		grad[a] = grad[a].mul(other).add(vGrad[a].mul(own))
	}
	product := u.span.Mul(v.span)
	*at, *value = at.mul(*vAt), between(product.Lo, product.Hi)
}

// maximise turns u into the jet of max(u, v). Where either may be the larger, the
// slope of a chord lies between theirs, and second derivatives mean nothing.
func (u *unitJet) maximise(v *unitJet, n int) {
	switch {
	case u.span.Lo > v.span.Hi:
		return
	case v.span.Lo > u.span.Hi:
		*u = *v
		return
	}
	at, slope, value, grad, _ := u.parts(n)
	vAt, _, _, vGrad, _ := v.parts(n)
	top := graph.Maximum(2).Enclose([]interval.I{at.interval(), vAt.interval()})
	u.span = graph.Maximum(2).Enclose([]interval.I{u.span, v.span})
	*at, *value, u.tied = between(top.Lo, top.Hi), between(u.span.Lo, u.span.Hi), true
	for a := range n {
		hull := grad[a].interval().Hull(vGrad[a].interval())
		grad[a] = between(hull.Lo, hull.Hi)
		slope[a] = grad[a]
	}
}
