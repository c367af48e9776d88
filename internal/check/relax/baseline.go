package relax

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A baseline holds the slack and the default lines over some outer ranges. Both stay
// true in every subdomain of those, so a tuned bound redraws only the lines that may
// differ. See "Tuned bounds" in docs/proofs/linear.md.
type baseline struct {
	// The rest is a function of these three.
	net    *graph.Graph
	radius float64
	ranges *interval.I

	layers []baselineLayer
	tiny   float64
}

type baselineLayer struct {
	slack []float64
	lines []line
	// nonlinear lists the units whose outputs are not linear over the outer ranges.
	nonlinear []int32
}

// useBaseline makes the baseline that of the outer ranges. If those prove nothing, as
// when they leave an activation's domain, it takes the pass's own.
func (r *Relaxer) useBaseline(outer Ranges) {
	b, flat := &r.baseline, outer.Flat()
	if len(flat) > 0 && (b.net != r.net || b.radius != r.region.Radius || b.ranges != &flat[0]) {
		r.drawBaseline(outer)
		b.net, b.radius, b.ranges = r.net, r.region.Radius, &flat[0]
	}
	if len(flat) == 0 || !finite(b.tiny) {
		r.drawBaseline(r.z)
		b.net = nil
	}
	r.tiny = b.tiny
}

// drawBaseline counts no work, since how often it runs depends on earlier steps.
func (r *Relaxer) drawBaseline(z Ranges) {
	b, own, work, tiny := &r.baseline, r.z, r.work, r.tiny
	b.layers, r.z = resize(b.layers, len(r.layers)), z
	for l := range b.layers {
		bl, st := &b.layers[l], &r.state[l]
		r.boundSlack(l)
		if bl.slack = append(bl.slack[:0], st.slack...); l == len(z) {
			break
		}
		bl.nonlinear = bl.nonlinear[:0]
		for k := range z[l] {
			if _, linear := r.Linear(l, k, z[l]); !linear {
				bl.nonlinear = append(bl.nonlinear, int32(k))
			}
		}
		r.takeSlopes(l, r.all[:len(z[l])], nil)
		r.evalSpans(l, z[l])
		r.drawLines(l, true)
		bl.lines = append(bl.lines[:0], st.lines...)
	}
	b.tiny, r.z, r.work, r.tiny = r.tiny, own, work, tiny
}

// redrawLines sets the lines of layer l to the baseline's, but for the units that have
// a multiplier or may have become linear.
func (r *Relaxer) redrawLines(l int, m []Multiplier) {
	bl, st, s := &r.baseline.layers[l], &r.state[l], &r.lines
	copy(st.lines, bl.lines)
	clear(st.idle)
	units := r.all[:len(r.z[l])] // the operands of an Op share their planes
	if r.net.Layers[l].Op == nil {
		s.units = withListed(s.units[:0], bl.nonlinear, m)
		units = s.units
	}
	s.ranges = s.ranges[:0]
	for _, k := range units {
		s.ranges = append(s.ranges, r.z[l][k])
	}
	r.takeSlopes(l, units, m)
	r.evalSpans(l, s.ranges)
	r.proveLines(l, units)
	r.fillPool(l)
}

// withListed appends to dst the union of some units and those of the multipliers, in order.
func withListed(dst, units []int32, m []Multiplier) []int32 {
	for _, mk := range m {
		for ; len(units) > 0 && units[0] <= mk.Unit; units = units[1:] {
			if units[0] < mk.Unit {
				dst = append(dst, units[0])
			}
		}
		dst = append(dst, mk.Unit)
	}
	return append(dst, units...)
}

// takeSlopes sets the scratch slopes for some units of layer l, which include the multipliers'.
func (r *Relaxer) takeSlopes(l int, units []int32, m []Multiplier) {
	s, n := &r.lines, len(units)
	s.slopes = resize(s.slopes, 2*n)
	for i, k := range units {
		if len(m) > 0 && m[0].Unit == k {
			s.slopes[i], s.slopes[n+i], m = m[0].Slope[0], m[0].Slope[1], m[1:]
		} else if slope, linear := r.Linear(l, int(k), r.z[l]); linear {
			s.slopes[i], s.slopes[n+i] = slope, -slope
		} else {
			s.slopes[i], s.slopes[n+i] = 0, 0
		}
	}
}
