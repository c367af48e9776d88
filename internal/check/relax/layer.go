package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A line stands in for a unit's output h when it is substituted: λ·h becomes
// λ·slope times the unit's terms, plus λ·shift. The shift holds the intercept,
// the bias and every allowance for error.
type line = kernel.Line

// lineScratch has one entry for each unit of the layer in hand.
type lineScratch struct {
	z, h, d          []float64
	slopes, floors   []float64
	mid, rad, sizes  []float64
	tangents         tangents
	operands, ranges []interval.I
	units            []int32
}

// lineWork is the cost of drawing a unit's lines, in multiplications in Gemm.
const lineWork = 2500

// addTiny allows for underflow in the coefficient of a value of that magnitude.
func (r *Relaxer) addTiny(size float64) { r.tiny += kernel.Tiny * size }

// boundSlack sets the slack of layer l: "Substitution" in docs/proofs/linear.md.
func (r *Relaxer) boundSlack(l int) {
	layer, lp, slack := &r.net.Layers[l], &r.layers[l], r.state[l].slack
	for k, b := range layer.Bias {
		slack[k] = 2 * r.gamma * math.Abs(b)
	}
	for k, e := range layer.BiasRad {
		slack[k] += e
	}
	for k, e := range lp.inputErr {
		slack[k] += e * r.region.Radius
	}
	for _, t := range lp.terms {
		size := r.state[t.From].size
		scaled := resize(r.lines.sizes, len(size))
		for j, h := range size {
			scaled[j] = r.gamma*h + kernel.Tiny
		}
		t.W.AddAbs(slack, scaled)
		t.W.AddRad(slack, size)
		r.lines.sizes = scaled
		r.work += 2 * int64(t.W.Entries())
	}
	for k, e := range slack {
		slack[k] = e*(1+4*r.gamma) + r.tiny
	}
}

// narrowByIntervals narrows the ranges of layer l by interval arithmetic on the
// outputs that it reads. For a first layer and a whole ball or a box, that is exact.
func (r *Relaxer) narrowByIntervals(l int) {
	lp, s := &r.layers[l], &r.lines
	s.mid = append(s.mid[:0], r.net.Layers[l].Bias...)
	s.rad = append(s.rad[:0], r.state[l].slack...)
	if lp.input != nil && r.region.Norm == question.LInf && r.region.Lo != nil {
		s.z, s.d = resize(s.z, r.net.Inputs), resize(s.d, r.net.Inputs)
		for j := range s.z {
			lo, hi := r.region.Side(j)
			s.z[j] = lo/2 + hi/2
			s.d[j] = max(s.z[j]-lo, hi-s.z[j])
		}
		lp.input.AddMul(s.mid, s.z)
		lp.input.AddAbs(s.rad, s.d)
		r.work += 4 * int64(lp.input.Entries())
	} else if lp.input != nil {
		norms := lp.norm2
		if r.region.Norm == question.LInf {
			norms = lp.norm1
		}
		kernel.Axpy(r.region.Radius, norms, s.rad)
	}
	for _, t := range lp.terms {
		t.W.AddMul(s.mid, r.state[t.From].mid)
		t.W.AddAbs(s.rad, r.state[t.From].rad)
		r.work += 4 * int64(t.W.Entries())
	}
	for k, mid := range s.mid {
		rad := s.rad[k] * (1 + 2*r.gamma)
		if finite(mid) {
			r.narrow(l, k, interval.Down(mid-rad), interval.Up(mid+rad))
		}
	}
}

// narrow meets a unit's range with [lo, hi]. An end that is NaN says nothing.
func (r *Relaxer) narrow(l, k int, lo, hi float64) {
	z := &r.z[l][k]
	if lo > z.Lo {
		z.Lo = lo
	}
	if hi < z.Hi {
		z.Hi = hi
	}
}

// askSlopes sets the scratch slopes of layer l to the advisor's for the given ranges.
func (r *Relaxer) askSlopes(l int, over []interval.I) {
	r.evalSpans(l, over)
	r.lines.slopes = resize(r.lines.slopes, 2*len(over))
	r.advisor.Slopes(r.lines.slopes, l, r.state[l].spans)
}

// drawLines proves lines with the scratch slopes over the spans of layer l, and
// then ranges for its outputs; see boundOutputs for level.
func (r *Relaxer) drawLines(l int, level bool) {
	r.requireDefined(l)
	r.proveLines(l, r.all[:len(r.z[l])])
	r.markIdle(l)
	r.boundOutputs(l, level)
	r.fillPool(l)
}

// markIdle finds the units of layer l that need no coefficient.
func (r *Relaxer) markIdle(l int) {
	layer, st := &r.net.Layers[l], &r.state[l]
	for k := layer.Outputs(); k < len(st.idle); k++ {
		st.idle[k] = st.lines[2*k].Slope == 0 && st.lines[2*k+1].Slope == 0
	}
	if zero := r.layers[l].zero; zero != nil {
		for k, z := range r.z[l] {
			st.idle[k] = max(zero.Lo-z.Lo, z.Hi-zero.Hi) <= 0
		}
	}
}

// proveLines sets the lines of some units of layer l, which the scratch slopes and the
// first spans are for.
func (r *Relaxer) proveLines(l int, units []int32) {
	st, s, n := &r.state[l], &r.lines, len(units)
	s.floors = resize(s.floors, 2*n)
	for side, sign := range [2]float64{1, -1} {
		slopes, floors := s.slopes[side*n:][:n], s.floors[side*n:][:n]
		if c := r.layers[l].curves[side]; c != nil {
			c.floors(floors, slopes, st.spans[:n], &s.tangents)
		} else {
			r.joinFloors(l, floors, slopes, sign)
		}
		for i, k := range units {
			st.lines[2*int(k)+side] = r.newLine(l, int(k), sign, slopes[i], floors[i])
		}
	}
	r.work += lineWork * int64(n)
}

// requireDefined spoils every later bound of the pass, unless the activation of layer l is
// defined on all its ranges: a bounded one after it could hide a value that does not exist.
func (r *Relaxer) requireDefined(l int) {
	if r.layers[l].partial && slices.ContainsFunc(r.z[l], func(z interval.I) bool { return !activation.Defined(r.net.Layers[l].Act, z) }) {
		r.addTiny(math.Inf(1))
	}
}

// joinFloors gives the floor of each output's plane to the line of its first operand.
func (r *Relaxer) joinFloors(l int, floors, slopes []float64, sign float64) {
	layer, s := &r.net.Layers[l], &r.lines
	clear(floors)
	for k := range layer.Outputs() {
		s.operands, s.d = graph.Operands(s.operands[:0], layer, k, r.z[l]), graph.Operands(s.d[:0], layer, k, slopes)
		floors[k] = layer.Op.Floor(sign, s.d, s.operands)
	}
}

// evalSpans sets the first spans of layer l to the ranges, with any activation at their ends.
func (r *Relaxer) evalSpans(l int, ranges []interval.I) {
	spans, s, n := r.state[l].spans, &r.lines, len(ranges)
	s.z, s.h, s.d = resize(s.z, 2*n), resize(s.h, 2*n), resize(s.d, 2*n)
	for k, z := range ranges {
		s.z[k], s.z[n+k] = z.Lo, z.Hi
	}
	if act := r.net.Layers[l].Act; act != nil {
		act.Eval(s.h, s.d, s.z)
	}
	for k, z := range ranges {
		spans[k] = Span{z.Lo, z.Hi, s.h[k], s.h[n+k], s.d[k], s.d[n+k]}
	}
}

// newLine turns sign·σ(z) ≥ slope·z + floor into the line of unit k of layer l
// for coefficients of that sign.
func (r *Relaxer) newLine(l, k int, sign, slope, floor float64) line {
	layer, p := &r.net.Layers[l], r.z[l][k]
	bias, steep := layer.Bias[k], math.Abs(slope)
	pad := steep*r.state[l].slack[k] + layer.Dev
	pad += 2*r.gamma*(pad+math.Abs(floor)+steep*(math.Abs(p.Lo)+math.Abs(p.Hi)+math.Abs(bias))) + kernel.Tiny
	return line{Slope: sign * slope, Shift: sign * (floor + slope*bias - pad)}
}

// boundOutputs encloses the outputs of layer l, given the slopes and floors of
// its lines. Level lines are tighter and cost as much again, so they are drawn
// only where later ranges depend on the outputs.
func (r *Relaxer) boundOutputs(l int, level bool) {
	st, s, dev := &r.state[l], &r.lines, r.net.Layers[l].Dev
	n := len(st.spans)
	if layer := &r.net.Layers[l]; layer.Op != nil {
		clear(s.slopes)
		clear(s.floors)
		for k := range layer.Outputs() {
			s.operands = graph.Operands(s.operands[:0], layer, k, r.z[l])
			h := layer.Op.Enclose(s.operands)
			s.floors[k], s.floors[n+k] = h.Lo, -h.Hi
		}
	} else if level {
		clear(s.slopes)
		for side, c := range r.layers[l].curves {
			c.floors(s.floors[side*n:][:n], s.slopes[:n], st.spans, &s.tangents)
		}
	}
	total := 0.0
	for k := range st.spans {
		p := &st.spans[k]
		reach := math.Abs(p.Lo) + math.Abs(p.Hi)
		lo, hi := s.floors[k], -s.floors[n+k]
		tilt := (math.Abs(s.slopes[k]) + math.Abs(s.slopes[n+k])) * reach
		size := math.Abs(lo) + math.Abs(hi) + tilt + dev
		st.mid[k] = lo/2 + hi/2
		st.rad[k] = math.Abs(hi-lo)/2 + tilt + dev + r.gamma*size
		st.size[k] = size * (1 + 4*r.gamma)
		total += size + reach + math.Abs(r.net.Layers[l].Bias[k]) + st.slack[k]
	}
	r.addTiny(total)
}
