package branch

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// chooseInput follows rank. It halves the input that does most to widen the ranges of
// the units at which the bound loses.
func (w *worker) chooseInput(t *task) (best split) {
	n, region := t.lane, w.ledger.Extent(t.id, nil)
	w.differentiate(n)
	for j := range n.Net.Inputs {
		score := fallShare * math.Abs(n.probe.gradient[j])
		for i, loss := range w.loss {
			if u, z := &n.units[i], n.state[i].z; loss > 0 {
				score += loss / (z.Hi - z.Lo) * math.Abs(w.jacobian[u.layer].Row(j)[u.unit])
			}
		}
		if !(score > 0 && score < math.MaxFloat64) {
			score = 1e-100 // the widest side, then
		}
		lo, hi := region.Side(j)
		if at, ok := between(region, j, lo/2+hi/2); ok && score*(hi-lo) > best.score {
			best = split{layer: graph.Input, unit: j, at: at, score: score * (hi - lo)}
		}
	}
	return best
}

// differentiate sets the jacobian of every unit's pre-activation, with a row for each input.
// Each activation is taken to have its mean slope over its range.
func (w *worker) differentiate(n *lane) {
	inputs, hidden := n.Net.Inputs, n.hidden()
	if w.jacobian == nil {
		for _, layer := range append(n.Net.Hidden()[:hidden:hidden], n.Net.Hidden()...) {
			w.jacobian = append(w.jacobian, kernel.NewMat(inputs, layer.Width()))
		}
		w.jacobian = append(w.jacobian, kernel.NewMat(inputs, inputs))
		for j := range inputs {
			w.jacobian[2*hidden].Row(j)[j] = 1
		}
	}
	outputs, identity := w.jacobian[hidden:], w.jacobian[2*hidden]
	for l, layer := range n.Net.Hidden() {
		z, slope := w.jacobian[l], w.pass.D[l]
		clear(z.Data)
		for _, term := range layer.Terms {
			if term.From == graph.Input {
				term.W.AddMulRows(z, identity)
			} else {
				term.W.AddMulRows(z, outputs[term.From])
			}
		}
		copy(slope, n.slope[l])
		for i := n.first[l]; i < n.first[l+1]; i++ {
			slope[n.units[i].unit] = n.outline(i, n.state[i].side()).MeanSlope() * signs[n.state[i].side()]
		}
		clear(outputs[l].Data)
		for j, m := 0, layer.Outputs(); j < inputs; j++ {
			h := outputs[l].Row(j)
			for k, x := range z.Row(j) {
				if k >= m {
					h[k%m] += slope[k] * x
				} else {
					h[k] = slope[k] * x
				}
			}
		}
	}
	w.work += int64(inputs * (n.Net.Weights() + linearWork*n.Net.Units()))
}
