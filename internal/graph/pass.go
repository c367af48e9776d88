package graph

// A Pass evaluates a network in plain floating point, and keeps every value.
// It serves any network of the shape it was made for, on one goroutine.
type Pass struct {
	// Z, H and D hold each unit's pre-activation, output and slope.
	Z, H, D [][]float64
	// AdjZ and AdjH hold the derivative of the last Backward's objective with
	// respect to each unit's pre-activation and output.
	AdjZ, AdjH [][]float64
}

// NewPass returns a workspace for networks shaped like n.
func NewPass(n *Graph) *Pass {
	return &Pass{Z: n.PerUnit(), H: n.PerUnit(), D: n.PerUnit(), AdjZ: n.PerUnit(), AdjH: n.PerUnit()}
}

// Forward returns the scores at x, which stay valid until the next call.
func (p *Pass) Forward(n *Graph, x []float64) []float64 {
	return p.forward(n, func(l int, w *Matrix) { w.AddMul(p.Z[l], x) })
}

// ForwardReach is Forward for a network made by f.At, at a step v of which
// only reach = f.B·v is known.
func (p *Pass) ForwardReach(f *Frame, n *Graph, reach []float64) []float64 {
	return p.forward(n, func(l int, _ *Matrix) {
		for k, d := range f.Block(reach, l) {
			p.Z[l][k] += d
		}
	})
}

func (p *Pass) forward(n *Graph, addInput func(layer int, w *Matrix)) []float64 {
	for l := range n.Layers {
		layer := &n.Layers[l]
		copy(p.Z[l], layer.Bias)
		for _, t := range layer.Terms {
			if t.From == Input {
				addInput(l, t.W)
			} else {
				t.W.AddMul(p.Z[l], p.H[t.From])
			}
		}
		if l < len(n.Layers)-1 {
			layer.Eval(p.H[l], p.D[l], p.Z[l])
		}
	}
	return p.Z[len(n.Layers)-1]
}

// Backward differentiates a margin at the point of the last Forward.
// It fills AdjZ and AdjH and, if it is not nil, grad.
func (p *Pass) Backward(n *Graph, m Margin, grad []float64) {
	last := len(n.Layers) - 1
	clear(grad)
	for l := range n.Layers {
		clear(p.AdjH[l])
	}
	clear(p.AdjZ[last])
	m.Each(func(k int, sign float64) { p.AdjZ[last][k] += sign })
	for l := last; l >= 0; l-- {
		if l < last {
			n.Layers[l].Repeat(p.AdjH[l])
			for k, a := range p.AdjH[l] {
				p.AdjZ[l][k] = a * p.D[l][k]
			}
		}
		for _, t := range n.Layers[l].Terms {
			if y := t.Source(grad, p.AdjH); y != nil {
				t.W.AddMulT(y, p.AdjZ[l])
			}
		}
	}
}
