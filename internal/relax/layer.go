package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A line stands in for a unit's output h when it is substituted: λ·h becomes
// λ·slope times the unit's terms, plus λ·shift. The shift holds the intercept,
// the bias and every allowance for error.
type line struct{ slope, shift float64 }

// lineScratch has one entry for each unit of the layer in hand.
type lineScratch struct {
	z, h, d         []float64
	slopes, floors  []float64
	mid, rad, sizes []float64
	tangents        tangents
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
// outputs that it reads. For a first layer and a whole ball, that is exact.
func (r *Relaxer) narrowByIntervals(l int) {
	lp, s := &r.layers[l], &r.lines
	s.mid = append(s.mid[:0], r.net.Layers[l].Bias...)
	s.rad = append(s.rad[:0], r.state[l].slack...)
	if lp.input != nil {
		norms := lp.norm2
		if r.region.MaxNorm {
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

// proposeSlopes sets the scratch slopes of layer l to those that leave the least
// area over the given ranges.
func (r *Relaxer) proposeSlopes(l int, over []interval.I) {
	spans, s := r.state[l].spans, &r.lines
	n := len(spans)
	r.evalSpans(l, over)
	s.slopes = resize(s.slopes, 2*n)
	for side, c := range r.layers[l].curves {
		for k := range spans {
			s.slopes[side*n+k] = c.slope(&spans[k], s.z[2*n+k], s.h[2*n+k], s.d[2*n+k])
		}
	}
}

// takeSlopes sets the scratch slopes to the multipliers'.
func (r *Relaxer) takeSlopes(m []Multiplier) {
	s := &r.lines
	s.slopes = resize(s.slopes, 2*len(m))
	for k := range m {
		s.slopes[k], s.slopes[len(m)+k] = m[k].Slope[0], m[k].Slope[1]
	}
}

// drawLines proves lines with the scratch slopes over the spans of layer l, and
// then ranges for its outputs; see boundOutputs for level.
func (r *Relaxer) drawLines(l int, level bool) {
	st, s := &r.state[l], &r.lines
	n := len(st.spans)
	s.floors = resize(s.floors, 2*n)
	for side, c := range r.layers[l].curves {
		slopes, floors := s.slopes[side*n:][:n], s.floors[side*n:][:n]
		c.floors(floors, slopes, st.spans, &s.tangents)
		for k := range st.spans {
			st.lines[2*k+side] = r.newLine(l, k, c.sign, slopes[k], floors[k])
		}
	}
	r.boundOutputs(l, level)
	r.fillPool(l)
	r.work += lineWork * int64(n)
}

// evalSpans evaluates the activation of layer l at both ends and in the middle of
// each range.
func (r *Relaxer) evalSpans(l int, ranges []interval.I) {
	spans, s := r.state[l].spans, &r.lines
	n := len(spans)
	s.z, s.h, s.d = resize(s.z, 3*n), resize(s.h, 3*n), resize(s.d, 3*n)
	for k, z := range ranges {
		s.z[k], s.z[n+k], s.z[2*n+k] = z.Lo, z.Hi, z.Lo/2+z.Hi/2
	}
	r.net.Layers[l].Act.Eval(s.h, s.d, s.z)
	for k, z := range ranges {
		spans[k] = span{z.Lo, z.Hi, s.h[k], s.h[n+k], s.d[k], s.d[n+k]}
	}
}

// newLine turns sign·σ(z) ≥ slope·z + floor into the line of unit k of layer l
// for coefficients of that sign.
func (r *Relaxer) newLine(l, k int, sign, slope, floor float64) line {
	layer, p := &r.net.Layers[l], &r.state[l].spans[k]
	bias, steep := layer.Bias[k], math.Abs(slope)
	pad := steep*r.state[l].slack[k] + layer.Dev
	pad += 2*r.gamma*(pad+math.Abs(floor)+steep*(math.Abs(p.lo)+math.Abs(p.hi)+math.Abs(bias))) + kernel.Tiny
	return line{slope: sign * slope, shift: sign * (floor + slope*bias - pad)}
}

// boundOutputs encloses the outputs of layer l, given the slopes and floors of
// its lines. Level lines are tighter and cost as much again, so they are drawn
// only where later ranges depend on the outputs.
func (r *Relaxer) boundOutputs(l int, level bool) {
	st, s, dev := &r.state[l], &r.lines, r.net.Layers[l].Dev
	n := len(st.spans)
	if level {
		clear(s.slopes)
		for side, c := range r.layers[l].curves {
			c.floors(s.floors[side*n:][:n], s.slopes[:n], st.spans, &s.tangents)
		}
	}
	total := 0.0
	for k := range st.spans {
		p := &st.spans[k]
		reach := math.Abs(p.lo) + math.Abs(p.hi)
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
