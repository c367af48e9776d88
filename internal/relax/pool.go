package relax

import (
	"math"

	"github.com/tubular/tubular/internal/activation"
	"github.com/tubular/tubular/internal/interval"
	"github.com/tubular/tubular/internal/network"
)

// Lines charge every unit for reaching an end of its range, though in a Euclidean
// ball only a few can at once. A pool charges a layer's curvature against the
// length of its whole deviation instead: "Pooled curvature" in docs/proofs/linear.md.

const (
	// Curvature is tabled in cells of width 1/cellsPerUnit, for |z| < tabledReach,
	// and used for ranges that stay within widestPooled of their centre.
	cellsPerUnit, tabledReach, widestPooled = 32, 16, 3
	// A layer is pooled if the squares of its units' reaches add up to this many
	// times the square of its spread.
	poolFrom = 1.5
	// A function uses the pool if it expects to pay at most this share as much.
	poolShare = 0.8
)

// A pool is what a pass has proved about one layer's deviation from a centre.
type pool struct {
	// z is the centre, and h and d are σ and σ' there, as computed.
	z, h, d []float64
	// The pre-activations lie within spread of z, in the Euclidean norm, and the
	// outputs within outSpread of h. Both are +Inf if the layer is not pooled.
	spread, outSpread float64
	// choices is laid out as the layer's lines are.
	choices []choice
}

// A choice offers a unit's usual line, and its tangent at the centre, which holds
// once bend·δ² is taken off for the deviation δ. That is at most √square. The
// usual line lies gap below the tangent at the centre.
type choice struct {
	lines             [2]line
	bend, square, gap float64
}

func (p *pool) open() bool { return p.spread <= math.MaxFloat64 }

// newSags tables an upper bound on −f″ in each cell; it is +Inf at a kink.
func newSags(act activation.Func) (sags [2][]float64) {
	for i := -tabledReach * cellsPerUnit; i < tabledReach*cellsPerUnit; i++ {
		second := act.Enclose(2, interval.I{Lo: float64(i) / cellsPerUnit, Hi: float64(i+1) / cellsPerUnit})
		sags[0], sags[1] = append(sags[0], max(0, -second.Lo)), append(sags[1], max(0, second.Hi))
	}
	return sags
}

// bend returns κ such that f(z+δ) ≥ f(z) + f'(z)·δ − κ·δ² for |δ| ≤ reach on the
// side of z that way gives, 1 or −1, but for rounding. It integrates the running
// maximum of the table against Taylor's kernel 1 − t.
func bend(sags []float64, z, reach float64, way int) float64 {
	z *= cellsPerUnit
	cell := math.Floor(z)
	edge := z - cell
	if way > 0 {
		edge = 1 - edge
	}
	// Rounding may only bring a cell nearer.
	edge -= 0x1p-40
	stride := (1 - 0x1p-40) / (reach*cellsPerUnit + 0x1p-40)
	i := int(cell) + len(sags)/2
	top := sags[i]
	sum := top
	for ; edge*stride < 1; edge++ {
		i += way
		if sags[i] > top {
			rest := 1 - edge*stride
			sum += (sags[i] - top) * rest * rest
			top = sags[i]
		}
	}
	return sum / 2
}

// fillPool pools layer l, whose lines are drawn, if that can pay.
func (r *Relaxer) fillPool(l int) {
	layer, st := &r.net.Layers[l], &r.state[l]
	p := &st.pool
	p.spread, p.outSpread = math.Inf(1), math.Inf(1)
	spread := r.spread(l)
	squares := 0.0
	for _, z := range r.z[l] {
		if reach := (z.Hi - z.Lo) / 2; reach < widestPooled && finite(spread) {
			squares += reach * reach
		}
	}
	if !(squares > poolFrom*spread*spread) {
		return
	}
	n := layer.Width()
	p.z, p.h, p.d, p.choices = append(p.z[:0], layer.Bias...), resize(p.h, n), resize(p.d, n), resize(p.choices, 2*n)
	for _, t := range r.layers[l].terms {
		t.W.AddMul(p.z, r.state[t.From].pool.h)
	}
	layer.Act.Eval(p.h, p.d, p.z)
	if !finite(network.MaxAbs(p.z) + network.MaxAbs(p.h)) {
		return
	}
	p.spread = spread
	hull, sags := interval.Point(p.z[0]), r.layers[l].sags()
	for k, z := range r.z[l] {
		z = z.Hull(interval.Point(p.z[k]))
		hull = hull.Hull(z)
		// The next layer's slack must cover the rounding of its centre.
		st.size[k] = max(st.size[k], math.Abs(p.h[k]))
		for side := range sags {
			r.offerTangent(l, k, side, z, sags[side])
		}
	}
	r.work += lineWork * int64(n)
	if r.layers[l].feedsHidden {
		slip := (activation.Tol*(1+network.MaxAbs(p.h)) + layer.Dev) * math.Sqrt(float64(n))
		p.outSpread = (layer.Act.Enclose(1, hull).Mag()*spread + slip) * (1 + r.gamma)
	}
}

// spread bounds the Euclidean distance of layer l from its centre, or is +Inf.
func (r *Relaxer) spread(l int) float64 {
	lp := &r.layers[l]
	if r.region.MaxNorm || lp.curves[0].kinked || !lp.local {
		return math.Inf(1)
	}
	for _, t := range lp.terms {
		if !finite(r.state[t.From].pool.outSpread) {
			return math.Inf(1)
		}
	}
	sum := network.Norm(r.state[l].slack)
	for _, t := range lp.terms {
		sum += t.norm() * r.state[t.From].pool.outSpread
	}
	if lp.input != nil {
		sum += lp.inputNorm() * r.region.Radius
	}
	return sum * (1 + r.gamma)
}

// offerTangent fills in the choice of unit k of layer l, whose range and centre
// lie in z. If the curvature is not tabled there, both lines are the usual one.
func (r *Relaxer) offerTangent(l, k, side int, z interval.I, sags []float64) {
	st, sign := &r.state[l], r.layers[l].curves[side].sign
	usual, at := st.lines[2*k+side], st.pool.z[k]
	c := &st.pool.choices[2*k+side]
	*c = choice{lines: [2]line{usual, usual}}
	reach := max(z.Hi-at, at-z.Lo)
	if !(reach < widestPooled && z.Mag() < tabledReach-1) {
		return
	}
	kappa := max(bend(sags, at, z.Hi-at, 1), bend(sags, at, at-z.Lo, -1))
	if !finite(kappa) {
		return
	}
	slope := sign * st.pool.d[k]
	floor := under(sign*st.pool.h[k], slope*at) - 2*activation.Tol*(1+math.Abs(slope))*reach
	tangent := r.newLine(l, k, sign, slope, floor)
	gap := sign * (tangent.shift - usual.shift + (tangent.slope-usual.slope)*(at-r.net.Layers[l].Bias[k]))
	if gap > 0 {
		*c = choice{[2]line{usual, tangent}, kappa * (1 + 0x1p-30), reach*reach*(1+0x1p-30) + 0x1p-500, gap}
	}
}

// price proposes τ, the most curvature that a function may charge to the pool for
// any unit, by fitting an exponential tail to what its units ask. It is not ok if
// the usual lines look as good.
func (p *pool) price(coeffs []float64, units []int32) (tau float64, ok bool) {
	var first, second, usual float64
	for j, x := range coeffs {
		c := &p.choices[against(units[j], x)]
		ask := math.Abs(x) * c.bend
		first += ask * c.square
		second += ask * ask * c.square
		usual += math.Abs(x) * c.gap
	}
	energy, mean := p.spread*p.spread, second/(2*first)
	tau = mean * math.Log(first/(mean*energy))
	return tau, tau > 0 && energy*(tau+mean) < poolShare*usual
}

// through is throughLines for a pooled layer, at any price τ ≥ 0.
func (p *pool) through(coeffs []float64, units []int32, tau, gamma float64) float64 {
	sum, charge := 0.0, tau*(p.spread*p.spread+0x1p-500)
	for j, x := range coeffs {
		c := &p.choices[against(units[j], x)]
		over := math.Abs(x)*c.bend - tau
		extra := (over + math.Abs(over)) / 2 * c.square
		// A sign bit picks the cheaper line, since a branch could not be predicted.
		pick := math.Float64bits(extra-math.Abs(x)*c.gap) >> 63
		charge += extra * float64(int64(pick))
		coeffs[j] = x * c.lines[pick].slope
		sum += x * c.lines[pick].shift
	}
	return sum - charge*(1+4*gamma)
}
