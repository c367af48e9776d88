package dual

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A shape holds what turns an anchor into curvatures and penalties. With R the
// unit's Taylor remainder at the anchor, the least curvature that keeps φ ≥ 0 is
//
//	a = sup −2q·R/δ² + τ·(R/δ − mid)²,  where m = σ′ + mid.
type shape struct {
	// chord holds R/δ at each node, and bend R/δ².
	chord, bend []float64
	// R/δ lies in mid ± rad. paid is the part of a that τ costs.
	mid, rad, paid []float64
	// dip is how far φ would fall below 0 without any curvature.
	dip []float64
	// load estimates how much the layers above a unit weigh on its output.
	load, weight, probe, image []float64
	// penaltyScale scales the closed-form penalties of each layer.
	penaltyScale []float64
}

func (p *shape) init(units, layers int) {
	floats(units*gridNodes, &p.chord, &p.bend)
	floats(units, &p.mid, &p.rad, &p.paid, &p.dip, &p.load, &p.weight, &p.probe, &p.image)
	floats(layers, &p.penaltyScale)
}

func (p *shape) reset() {
	for l := range p.penaltyScale {
		p.penaltyScale[l] = firstPenaltyScale
	}
}

// measure tabulates each unit's remainder about the anchor.
func (s *Search) measure() {
	p, pass := &s.shape, s.anchor.pass
	h, d := s.flat(pass.H), s.flat(pass.D)
	for k, centre := range s.flat(pass.Z) {
		zs, hs := nodesOf(s.grid.z, k), nodesOf(s.grid.h, k)
		chord, bend := nodesOf(p.chord, k), nodesOf(p.bend, k)
		lo, hi, value, slope := math.Inf(1), math.Inf(-1), h[k], d[k]
		for j, z := range zs {
			// The tiny term keeps rounding noise out of a node at the anchor.
			delta := z - centre
			inverse := delta / (delta*delta + anchorNoise)
			c := (hs[j] - value - slope*delta) * inverse
			chord[j], bend[j] = c, c*inverse
			if c < lo {
				lo = c
			}
			if c > hi {
				hi = c
			}
		}
		p.mid[k], p.rad[k] = (lo+hi)/2, (hi-lo)/2
		s.cert.Slope[k] = slope + p.mid[k]
	}
}

// curve sets the penalties and curvatures, from the last layer down.
func (s *Search) curve() {
	p, cert := &s.shape, s.cert
	clear(p.load)
	clear(cert.Penalty)
	hidden := s.net.Hidden()
	for l := len(hidden) - 1; l >= 0; l-- {
		if s.form.Inner(l) {
			s.tighten(l)
		}
		from, to := s.form.Span(l)
		for k := from; k < to; k++ {
			s.curveUnit(k)
			p.weight[k] = math.Abs(cert.Curvature[k]) + cert.Slope[k]*cert.Slope[k]*p.load[k]
		}
		for _, t := range hidden[l].Terms {
			if t.From != graph.Input {
				addSquares(s.form.Layer(p.load, t.From), t.W, p.weight[from:to])
			}
		}
	}
}

// curveUnit takes the supremum on the grid, refined by a parabola.
func (s *Search) curveUnit(k int) {
	p := &s.shape
	pull, tau, mid := -2*s.anchor.mu*s.flat(s.anchor.pass.AdjH)[k], s.cert.Penalty[k], p.mid[k]
	chord, bend := nodesOf(p.chord, k), nodesOf(p.bend, k)
	var value [gridNodes]float64
	zs, centre := nodesOf(s.grid.z, k), s.flat(s.anchor.pass.Z)[k]
	top, at, dip := math.Inf(-1), 0, 0.0
	for j, c := range chord {
		v := pull*bend[j] + tau*(c-mid)*(c-mid)
		value[j] = v
		if v > top {
			top, at = v, j
		}
		if v *= (zs[j] - centre) * (zs[j] - centre); v > dip {
			dip = v
		}
	}
	p.dip[k] = dip / 2
	p.paid[k] = tau * (chord[at] - mid) * (chord[at] - mid)
	j := min(max(at, 1), gridNodes-2)
	slope, fall := (value[j+1]-value[j-1])/2, 2*value[j]-value[j+1]-value[j-1]
	if fall > math.Abs(slope) {
		top = max(top, value[j]+slope*slope/fall*parabolaShare)
	}
	s.cert.Curvature[k] = top
}

// addSquares adds Σ_i weight_i·w_ij² to each load_j.
func addSquares(load []float64, w *graph.Matrix, weight []float64) {
	for i, scale := range weight {
		row := w.Row(i)
		if w.IsDense() {
			load := load[:len(row.Val)]
			for j, v := range row.Val {
				load[j] += scale * v * v
			}
			continue
		}
		for p, j := range row.Cols {
			load[j] += scale * row.Val[p] * row.Val[p]
		}
	}
}

// tighten sets layer l's penalties. Each balances what the unit's remainder does
// to the layers above against what bounding it adds to its own curvature; a few
// power steps find the level below which the remainders alone break the form.
func (s *Search) tighten(l int) {
	p := &s.shape
	from, to := s.form.Span(l)
	penalty, probe, image := s.cert.Penalty[from:to], p.probe[from:to], p.image[from:to]
	mean := 0.0
	for k := from; k < to; k++ {
		mean += p.rad[k] * (s.scope.Z[k].Hi - s.scope.Z[k].Lo) / float64(to-from)
	}
	floor := leastLoad*graph.MaxAbs(p.load[from:to]) + 1e-100
	for k := from; k < to; k++ {
		penalty[k-from] = math.Sqrt(p.load[k]+floor) / (p.rad[k]*(s.scope.Z[k].Hi-s.scope.Z[k].Lo) + leastSpread*mean + 1e-50)
		probe[k-from] = float64(k*k%7) - 2.5
	}
	level := 0.0
	for range powerSteps {
		s.burden(l, image, probe)
		length := 0.0
		for k, t := range penalty {
			length += t * probe[k] * probe[k]
		}
		level = kernel.Dot(image, probe) / length
		size := graph.MaxAbs(image) + 1e-300
		for k, t := range penalty {
			probe[k] = image[k] / size / t
		}
	}
	for k := range penalty {
		penalty[k] = clamp(penalty[k]*level*p.penaltyScale[l], 1/maxPenalty, maxPenalty)
	}
}

// burden sets image to Σ Wᵀ·diag(weight)·W·probe over the hidden layers that read l.
func (s *Search) burden(l int, image, probe []float64) {
	clear(image)
	for above, layer := range s.net.Hidden() {
		for _, t := range layer.Terms {
			if t.From != l {
				continue
			}
			z := s.form.Layer(s.shape.probe, above)
			clear(z)
			t.W.AddMul(z, probe)
			for i, w := range s.form.Layer(s.shape.weight, above) {
				z[i] *= w
			}
			t.W.AddMulT(image, z)
		}
	}
}

// retune moves each layer's penalties the way that lowers the top eigenvalue
// just found, and returns the share by which that may lower it.
func (s *Search) retune() (promise float64) {
	e := &s.spectrum
	for l := range s.net.Hidden() {
		if !s.form.Inner(l) {
			continue
		}
		cost, gain := 1e-30, 1e-30
		from, to := s.form.Span(l)
		for k := from; k < to; k++ {
			cost += s.shape.paid[k] * e.top.reach[k] * e.top.reach[k]
			gain += e.value * e.adjoint[k] * e.adjoint[k] / s.cert.Penalty[k]
		}
		step := clamp(math.Pow(gain/cost, retunePower), leastRetune, mostRetune)
		s.shape.penaltyScale[l] *= step
		promise += math.Abs((gain-cost)*math.Log(step)) / 2
	}
	return promise / e.value
}

// weight sums the positive curvatures over their ranges. From one clause to the
// next, the top eigenvalue is nearly proportional to it.
func (s *Search) weight() (total float64) {
	for k, a := range s.cert.Curvature {
		if width := s.scope.Z[k].Hi - s.scope.Z[k].Lo; a > 0 {
			total += a * width * width
		}
	}
	return total
}

// pad spends the room below an eigenvalue of 1, and an allowance from the bound.
// More curvature covers what the grid missed and shortens the scan; a unit with
// none drops out of the factorisation.
func (s *Search) pad(value, allowance float64) {
	share := clamp(padShare*(1-value), leastPad, mostPad)
	useful := s.weight() / float64(s.units) * clamp(dropGrowth*(dropFrom-value)*math.Abs(dropFrom-value), leastDropped, mostDropped)
	cheap := cheapDip * allowance / float64(s.units)
	for k, a := range s.cert.Curvature {
		width := s.scope.Z[k].Hi - s.scope.Z[k].Lo
		s.cert.Curvature[k] += share * math.Abs(a)
		if a <= 0 && -a*width*width < useful {
			s.cert.Curvature[k] = 0
		} else if dip := s.shape.dip[k]; a > 0 && dip < min(cheap, allowance) {
			s.cert.Curvature[k], allowance = 0, allowance-dip
		}
	}
}
