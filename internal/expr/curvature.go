package expr

import "github.com/tubular/tubular/internal/numeric/interval"

// Curvature returns an upper bound on the spectral norm of the Hessian over
// the box, in any number of variables and at the cost of a few gradients.
//
// It differentiates the backward pass of EncloseGradient along all v in
// [−1,1]ⁿ at once. That encloses H·v, and so bounds the largest absolute row
// sum, which for a symmetric matrix is at least the spectral norm.
func (ev *Evaluator) Curvature(box []interval.I) float64 {
	if ev.tangent == nil {
		ev.tangent, ev.bend = make([]interval.I, len(ev.tape)), make([]interval.I, len(ev.tape))
	}
	if ev.EncloseGradient(ev.point, box); ev.singular {
		return interval.Whole().Hi
	}
	ev.encloseTangents()
	v, d, t, b := ev.box, ev.boxAdjoint, ev.tangent, ev.bend
	clear(b)
	norm := 0.0
	for i := len(b) - 1; i >= 0; i-- {
		switch s := &ev.tape[i]; s.op {
		case opNumber:
		case opVariable:
			norm = max(norm, b[i].Mag())
		case opSum, opDifference: // every b is symmetric about 0, so signs do not matter
			b[s.a] = add(b[s.a], b[i])
			b[s.b] = add(b[s.b], b[i])
		case opNegate:
			b[s.a] = add(b[s.a], b[i])
		case opProduct:
			b[s.a] = add(b[s.a], add(mul(b[i], v[s.b]), mul(d[i], t[s.b])))
			b[s.b] = add(b[s.b], add(mul(b[i], v[s.a]), mul(d[i], t[s.a])))
		default:
			own := mul(mul(d[i], ev.derivative(s, 2)), t[s.a])
			b[s.a] = add(b[s.a], add(mul(b[i], ev.derivative(s, 1)), own))
		}
	}
	return norm
}

// encloseTangents encloses each step's derivative along [−1,1]ⁿ.
func (ev *Evaluator) encloseTangents() {
	v, t := ev.box, ev.tangent
	for i := range ev.tape {
		switch s := &ev.tape[i]; s.op {
		case opNumber:
		case opVariable:
			t[i] = interval.I{Lo: -1, Hi: 1}
		case opSum, opDifference:
			t[i] = add(t[s.a], t[s.b])
		case opNegate:
			t[i] = t[s.a]
		case opProduct:
			t[i] = add(mul(t[s.a], v[s.b]), mul(t[s.b], v[s.a]))
		default:
			t[i] = mul(t[s.a], ev.derivative(s, 1))
		}
	}
}
