package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

const (
	// The ranges of up to manyUnits are found together, which fills the widest tile of a
	// product, as far as maxCoefficients allows. A batch that has left its first block
	// ends at fewUnits, or at the next whole vector.
	manyUnits, fewUnits = 24, 8
	maxCoefficients     = 1 << 25
	// maxLayerWork caps the substitution for one layer's ranges, at about ten
	// seconds. Units beyond it keep what intervals gave them.
	maxLayerWork = 1 << 37
	// Attention has a smooth unit for each pair of scores. Such a layer is also left to
	// intervals if, after trialWork, substitution has not cut their widths to enoughGain.
	trialWork, enoughGain = 1 << 31, 0.85
	// An end beyond loosest times a unit's value is narrowed even if the unit is linear
	// without that, since the slack of later layers grows with it.
	loosest = 1 << 17
	// scalarWork is the cost of handling one coefficient outside a kernel, and vectorWork
	// that of taking it through a line, in multiplications in Gemm.
	scalarWork, vectorWork = 16, 6
)

// narrowBySubstitution narrows the ranges of layer l by substituting back to the
// step. It skips units on which σ is known to be linear, whose lines are exact, unless
// their ranges are copied.
func (r *Relaxer) narrowBySubstitution(l int) {
	lp := &r.layers[l]
	r.substituted = append(r.substituted[:0], r.z[l]...)
	if lp.copies || len(lp.terms) == 0 && (lp.input == nil || r.support.byIntervals() && !r.cut.active) {
		return
	}
	limit, trial := r.work+maxLayerWork, r.work+trialWork
	if r.costly && !lp.copied && lp.curves[0] != nil && lp.curves[0].Ramp {
		r.narrowEndByEnd(l, limit)
		return
	}
	leading := r.net.Layers[l].Leading()
	r.batch = r.batch[:0]
	for i, k := range lp.order {
		if _, linear := r.Linear(l, int(k), r.z[l]); linear && !lp.copied {
			continue
		}
		n := len(r.batch)
		if n == r.batchUnits || !r.costly && n >= fewUnits && 2*n%kernel.BatchLanes == 0 && leading.Owner(k) != leading.Owner(r.batch[0]) {
			r.narrowBatch(l)
			if r.work > limit || r.stopped() {
				return
			}
			if r.work > trial {
				if trial = limit; !r.gains(l, lp.order[:i]) {
					return
				}
			}
		}
		r.batch = append(r.batch, k)
	}
	r.narrowBatch(l)
}

// gains reports whether substitution was worth its cost for these units of layer l. At a kink
// any gain is, as it may make a unit linear.
func (r *Relaxer) gains(l int, units []int32) bool {
	var before, after float64
	for _, k := range units {
		before, after = before+2*r.lines.rad[k], after+r.substituted[k].Width()
	}
	return r.net.Elementwise() || r.layers[l].copied || !r.net.Layers[l].Smooth() || !(after > enoughGain*before)
}

// narrowEndByEnd bounds each unit of a layer of ramps on the side of its kink first. In a deep
// graph, intervals leave nearly every unit in doubt, and that one end settles most.
func (r *Relaxer) narrowEndByEnd(l int, limit int64) {
	linear := func(k int32) bool { _, ok := r.Straight(l, r.z[l][k]); return ok }
	r.batch = slices.DeleteFunc(append(r.batch[:0], r.layers[l].order...), linear)
	r.narrowEnds(l, 1, limit)
	r.batch = slices.DeleteFunc(r.batch, func(k int32) bool {
		return linear(k) && (r.centre.D[l][k] == 0 || r.z[l][k].Mag() < loosest*(1+math.Abs(r.centre.Z[l][k])))
	})
	r.narrowEnds(l, -1, limit)
}

// narrowEnds narrows one end of each unit in the batch: that on the side of the kink if
// toward is 1, and the other if it is −1.
func (r *Relaxer) narrowEnds(l int, toward float64, limit int64) {
	kink, _ := r.layers[l].curves[0].Kink()
	sign := func(k int32) float64 { return math.Copysign(1, r.centre.Z[l][k]-kink) * toward }
	for batch := range slices.Chunk(r.batch, 2*r.batchUnits) {
		if r.work > limit || r.stopped() {
			return
		}
		r.begin(len(batch))
		for i, k := range batch {
			r.seed(i, sign(k), l, k)
		}
		r.substitute(l)
		for i, least := range r.minimise(l)[:len(batch)] {
			if k := batch[i]; sign(k) < 0 {
				r.narrow(l, int(k), math.Inf(-1), -least)
			} else {
				r.narrow(l, int(k), least, math.Inf(1))
			}
			r.substituted[batch[i]] = r.z[l][batch[i]]
		}
	}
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
	least := r.minimise(l)
	for i, k := range r.batch {
		lo, hi := least[2*i], -least[2*i+1]
		r.narrow(l, int(k), lo, hi)
		if finite(hi - lo) {
			r.substituted[k] = interval.I{Lo: lo, Hi: hi}
		}
	}
	r.batch = r.batch[:0]
}

// minimise bounds each function of the batch for layer l from below, over the region.
func (r *Relaxer) minimise(l int) []float64 {
	r.least = resize(r.least, len(r.consts))
	inBox := r.support.isBox()
	if !inBox || r.cut.active {
		r.listFunctions()
	}
	if r.cut.active {
		for i := range r.functions {
			r.addCut(i)
		}
	} else if r.fitting && r.layers[l].fits {
		r.fitBatch(l)
	}
	if !inBox {
		for i := range r.functions {
			r.least[i] = r.cone(i).At(r.support.region.Radius)
		}
		return r.least
	}
	if r.cut.active {
		kernel.Transpose(r.step.Values, r.byFunction)
	}
	clear(r.least)
	kernel.BySign(r.step.Values, r.step.Units, r.support.corners(), r.least)
	r.work += vectorWork * int64(len(r.step.Values.Data))
	for i, sum := range r.least {
		r.least[i] = r.constantLess(i, -sum)
	}
	return r.least
}

// begin starts a batch of n functions, all zero. From here on, each function is
// at least its constant plus its coefficients times what they stand for.
func (r *Relaxer) begin(n int) {
	for l := range r.state {
		r.state[l].coefficients.Reset(n)
	}
	r.step.Reset(n)
	if r.cut.active {
		r.step.Admit(r.cut.coords)
	}
	r.functions, r.consts = n, resize(r.consts, r.step.Values.Cols)
	clear(r.consts)
}

// InputTerm returns the term of layer l that reads the step, as bounds over a region state it, or nil.
func (p *Plan) InputTerm(l int, region question.Region) *graph.Matrix {
	if lp := &p.layers[l]; lp.reduced != nil && InRowSpace(p.frame, region) {
		return lp.reduced
	}
	return p.layers[l].input
}

// seedMargin adds a margin on the units of layer l, times a positive weight, to function i.
func (r *Relaxer) seedMargin(i int, weight float64, l int, m graph.Margin) {
	m.Each(func(k int, sign float64) { r.seed(i, sign*weight, l, int32(k)) })
	r.consts[i] += weight * (m.Offset.Lo - 2*r.gamma*math.Abs(m.Offset.Lo))
}

// seed adds weight times the pre-activation of unit k of layer l to function i.
func (r *Relaxer) seed(i int, weight float64, l int, k int32) {
	r.consts[i] += weight*r.net.Layers[l].Bias[k] - math.Abs(weight)*r.state[l].slack[k]
	r.state[l].coefficients.Of(k)[i] += weight
}

// substitute takes a batch that is seeded in layer top back, until it reads only the step.
func (r *Relaxer) substitute(top int) {
	r.expand(top)
	for l := top - 1; l >= 0; l-- {
		r.through(l)
		r.expand(l)
	}
}

// through replaces the outputs of layer l by its pre-activations. A negative
// coefficient takes the upper line.
func (r *Relaxer) through(l int) {
	st := &r.state[l]
	c := &st.coefficients
	if len(c.Units) == 0 {
		return
	}
	if c.Repeat(&r.net.Layers[l], st.idle); st.pool.open {
		r.throughPool(l)
		return
	}
	kernel.BySign(c.Values, c.Units, st.lines, r.consts)
	r.work += vectorWork * int64(len(c.Values.Data))
}

// expand replaces the pre-activations of layer l, less their biases, by its terms.
func (r *Relaxer) expand(l int) {
	from := &r.state[l].coefficients
	for _, t := range r.layers[l].terms {
		to := &r.state[t.From]
		r.work += to.coefficients.AddProduct(from, t.W, to.idle)
	}
	if o := r.InputTerm(l, r.region); o != nil {
		r.work += r.step.AddProduct(from, o, nil)
	}
}

// listFunctions gives each function of the batch, which reads only the step, its row of byFunction.
func (r *Relaxer) listFunctions() { r.transpose(&r.byFunction, r.step.Values) }

func (r *Relaxer) transpose(dst *kernel.Mat, src kernel.Mat) {
	dst.Resize(src.Cols, src.Rows)
	kernel.Transpose(*dst, src)
	r.work += vectorWork * int64(len(src.Data))
}

// cone bounds listed function i over the region.
func (r *Relaxer) cone(i int) Cone {
	boxed, slope := r.support.Split(r.byFunction.Row(i), r.step.Units)
	r.work += int64(len(r.step.Units)) * r.support.work
	if constant := r.constantLess(i, boxed); finite(constant) {
		return Cone{Const: constant, Slope: slope * (1 + 2*r.gamma)}
	}
	return Cone{Const: math.Inf(-1)}
}

// constantLess returns a value below the constant of function i, less a loss and all underflow.
func (r *Relaxer) constantLess(i int, loss float64) float64 {
	if !finite(r.consts[i]) || !finite(loss) {
		return math.Inf(-1)
	}
	return interval.Down(r.consts[i] - interval.Up(loss+3*r.tiny))
}
