package relax

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

const (
	// The ranges of up to manyUnits are found together, as far as sheets of
	// maxSheetValues allow. A batch of fewUnits or more ends with its block.
	manyUnits, fewUnits = 48, 4
	maxSheetValues      = 1 << 25
	// maxLayerWork caps the substitution for one layer's ranges, at some
	// seconds. Units beyond it keep what intervals gave them.
	maxLayerWork = 1 << 35
)

// narrowBySubstitution narrows the ranges of layer l by substituting back to the
// step. It skips units on which σ is known to be linear: their lines are exact.
func (r *Relaxer) narrowBySubstitution(l int) {
	lp := &r.layers[l]
	r.substituted = append(r.substituted[:0], r.z[l]...)
	if len(lp.terms) == 0 && (lp.input == nil || r.region.Lo == nil && !r.cut.active) {
		return
	}
	limit, leading := r.work+maxLayerWork, lp.leading()
	r.batch = r.batch[:0]
	for _, k := range lp.order {
		if _, linear := r.Linear(l, int(k), r.z[l]); linear {
			continue
		}
		if n := len(r.batch); n == r.batchUnits || n >= fewUnits && leading.Owner(k) != leading.Owner(r.batch[n-1]) {
			r.narrowBatch(l)
			if r.work > limit || r.stopped() {
				return
			}
		}
		r.batch = append(r.batch, k)
	}
	r.narrowBatch(l)
}

func (r *Relaxer) stopped() bool {
	select {
	case <-r.stop:
		return true
	default:
		return false
	}
}

// narrowBatch bounds z and −z from below for each unit in the batch, and empties it.
func (r *Relaxer) narrowBatch(l int) {
	if len(r.batch) == 0 {
		return
	}
	r.begin(2 * len(r.batch))
	for i, k := range r.batch {
		r.seed(2*i, 1, l, k)
		r.seed(2*i+1, -1, l, k)
	}
	r.substitute(l)
	if r.cut.active {
		for i := range r.consts {
			r.addCut(i)
		}
	} else if r.fitting && r.layers[l].fits {
		r.fitBatch(l)
	}
	for i, k := range r.batch {
		lo, hi := r.cone(2*i).At(r.support.region.Radius), -r.cone(2*i+1).At(r.support.region.Radius)
		r.narrow(l, int(k), lo, hi)
		if finite(hi - lo) {
			r.substituted[k] = interval.I{Lo: lo, Hi: hi}
		}
	}
	r.batch = r.batch[:0]
}

// begin starts a batch of n functions, all zero. From here on, each function is
// at least its constant plus its sheets' coefficients times what they stand for.
func (r *Relaxer) begin(n int) {
	for l := range r.state {
		r.state[l].sheet.reset(n)
	}
	r.step.reset(n)
	if r.cut.active {
		r.step.admit(r.cut.coords)
	}
	r.consts = resize(r.consts, n)
	clear(r.consts)
}

// inputOperator returns the term of layer l that reads the step, or nil.
func (r *Relaxer) inputOperator(l int) *graph.Matrix {
	if lp := &r.layers[l]; lp.reduced != nil && InRowSpace(r.frame, r.region) {
		return lp.reduced
	}
	return r.layers[l].input
}

// seedMargin adds a margin on the units of layer l, times a positive weight, to function i.
func (r *Relaxer) seedMargin(i int, weight float64, l int, m graph.Margin) {
	m.Each(func(k int, sign float64) { r.seed(i, sign*weight, l, int32(k)) })
	r.consts[i] += weight * (m.Offset.Lo - 2*r.gamma*math.Abs(m.Offset.Lo))
}

// seed adds weight times the pre-activation of unit k of layer l to function i.
func (r *Relaxer) seed(i int, weight float64, l int, k int32) {
	r.consts[i] += weight*r.net.Layers[l].Bias[k] - math.Abs(weight)*r.state[l].slack[k]
	for _, t := range r.layers[l].terms {
		r.state[t.From].sheet.addRow(i, weight, t.W, k)
	}
	if o := r.inputOperator(l); o != nil {
		r.step.addRow(i, weight, o, k)
	}
}

// substitute replaces the outputs of the layers below top by their lines, until
// the batch reads only the step.
func (r *Relaxer) substitute(top int) {
	for l := top - 1; l >= 0; l-- {
		r.through(l)
		r.expand(l)
	}
}

// through replaces the outputs of layer l by its pre-activations.
func (r *Relaxer) through(l int) {
	st := &r.state[l]
	if layer := &r.net.Layers[l]; layer.Op != nil {
		st.sheet.repeat(layer.Outputs())
	}
	if st.pool.open && len(st.sheet.units) > 0 {
		r.throughPool(l)
		return
	}
	for i := range r.consts {
		r.consts[i] += throughLines(st.sheet.row(i), st.sheet.units, st.lines)
	}
}

// expand replaces the pre-activations of layer l, less their biases, by its terms.
func (r *Relaxer) expand(l int) {
	from := &r.state[l].sheet
	for _, t := range r.layers[l].terms {
		r.mulAdd(&r.state[t.From].sheet, from, t.W)
	}
	if o := r.inputOperator(l); o != nil {
		r.mulAdd(&r.step, from, o)
	}
}

// throughLines turns coefficients of outputs into coefficients of terms, and
// returns the constant. A negative coefficient takes the upper line.
func throughLines(coeffs []float64, units []int32, lines []line) float64 {
	sum := 0.0
	units = units[:len(coeffs)]
	for j, c := range coeffs {
		line := &lines[against(units[j], c)]
		coeffs[j] = c * line.slope
		sum += c * line.shift
	}
	return sum
}

// cone bounds function i of the batch, which reads only the step, over the region.
func (r *Relaxer) cone(i int) Cone {
	boxed, slope := r.support.Split(r.step.row(i), r.step.units)
	r.work += int64(len(r.step.units)) * r.support.work
	loss := interval.Up(boxed + 3*r.tiny)
	if !finite(r.consts[i]) || !finite(boxed) {
		return Cone{Const: math.Inf(-1)}
	}
	return Cone{Const: interval.Down(r.consts[i] - loss), Slope: slope * (1 + 2*r.gamma)}
}
