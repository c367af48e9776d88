package branch

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/search/slopes"
)

var signs = [2]float64{1, -1}

// A lane raises the bound on one objective over one subdomain, by proximal gradient
// steps on the multipliers. It works in plain floating point, beside other lanes.
type lane struct {
	*root
	slopes *slopes.Proposer
	probe  probe

	// The objective mixes margins on the units of layer top.
	top     int
	margins []graph.Margin
	// state and best run parallel to the root's units, and mix, bestMix and values to the margins.
	state                []unitState
	best                 []multiplier
	mix, bestMix, values []float64
	// drawn holds the outlines of ranges that differ from the root's, and used counts them.
	drawn []*slopes.Outline
	used  int

	// centre is the last bound at the step 0, and drop how far it falls over the region.
	centre, drop float64
	// bound is the best so far, and last the one before this step.
	bound, last, rate float64
	// earlier is the bound at the start of the window.
	earlier float64
	// leastScale is the least size of the objective's variation that steps are fitted to.
	leastScale float64
}

type unitState struct {
	multiplier
	z interval.I
	// An outline is nil until it is needed.
	outlines [2]*slopes.Outline
	// adjoint is the coefficient of the unit's output, and coefficient that of its
	// pre-activation, which is at when the relaxed graph is evaluated at the probe.
	adjoint, coefficient, at float64
	floor, velocity          float64
}

// side is 0 if the bound uses a line under σ, and 1 if above.
func (u *unitState) side() int { return int(math.Float64bits(u.adjoint) >> 63) }

// setRanges takes up a subdomain's ranges, given for every unit.
func (n *lane) setRanges(z [][]interval.I) {
	n.state, n.used = slices.Grow(n.state[:0], len(n.units))[:len(n.units)], 0
	for i := range n.units {
		from, u := &n.units[i], &n.state[i]
		if u.z, u.outlines = z[from.layer][from.unit], [2]*slopes.Outline{}; u.z == from.z {
			u.outlines = [2]*slopes.Outline{&from.outlines[0], &from.outlines[1]}
		}
	}
	for l, layer := range n.Net.Hidden() {
		if layer.Op != nil {
			n.slopes.OutlineJoin(l, z[l], func(k, side int) *slopes.Outline {
				u := &n.state[n.first[l]+k]
				u.outlines[side] = n.newOutline()
				return u.outlines[side]
			})
		}
	}
}

// become copies another lane, whose outlines must stay as they are while this is in use.
func (n *lane) become(other *lane) {
	n.root, n.top, n.margins, n.leastScale, n.used = other.root, other.top, other.margins, other.leastScale, 0
	n.state = append(n.state[:0], other.state...)
	n.setMultipliers(other.best, other.bestMix)
	n.probe.setRegion(n.root, other.probe.region)
	n.probe.moveTo(other.probe.position())
}

func (n *lane) setMultipliers(m []multiplier, mix []float64) {
	n.best, n.bestMix = append(n.best[:0], m...), append(n.bestMix[:0], mix...)
}

// restrict narrows one unit's range. A product or a maximum keeps its planes.
func (n *lane) restrict(i int, z interval.I) {
	u := &n.state[i]
	old := u.outlines
	if u.z, u.outlines = z, [2]*slopes.Outline{}; n.layer(i).Op != nil {
		for side, o := range old {
			u.outlines[side] = n.newOutline()
			u.outlines[side].SetLine(o.Lines[0].Slope, o.Lines[0].Floor, z)
		}
	}
}

func (n *lane) newOutline() *slopes.Outline {
	if n.used == len(n.drawn) {
		n.drawn = append(n.drawn, new(slopes.Outline))
	}
	n.used++
	return n.drawn[n.used-1]
}

func (n *lane) outline(i, side int) *slopes.Outline {
	u := &n.state[i]
	if u.outlines[side] == nil {
		u.outlines[side] = n.newOutline()
		n.slopes.Outline(u.outlines[side], int(n.units[i].layer), side, u.z)
	}
	return u.outlines[side]
}

// begin starts tuning from the best multipliers.
func (n *lane) begin() {
	for i := range n.first[n.top] {
		n.state[i].multiplier, n.state[i].velocity = n.best[i], 0
	}
	n.mix, n.values = append(n.mix[:0], n.bestMix...), append(n.values[:0], n.bestMix...)
	n.rate, n.bound, n.last, n.earlier = firstRate, math.Inf(-1), math.Inf(-1), math.Inf(-1)
}

// through takes the coefficient of unit i's output, and returns that of its
// pre-activation. It moves the slope that it uses into the range of its envelope.
func (n *lane) through(i int, adjoint float64) float64 {
	u := &n.state[i]
	u.adjoint = adjoint
	side, weight := u.side(), math.Abs(adjoint)
	o := u.outlines[side]
	if o == nil {
		o = n.outline(i, side)
	}
	u.slope[side], u.floor = lineWith(o, u.slope[side])
	u.coefficient = weight*u.slope[side] + u.push
	n.centre += weight * u.floor
	if u.push > 0 {
		n.centre -= u.push * u.z.Hi
	} else if u.push < 0 {
		n.centre -= u.push * u.z.Lo
	}
	return u.coefficient
}

// measure follows a backward sweep. It keeps the multipliers if they are the best, moves
// the probe, and reports whether a margin's bound is clearly positive.
func (n *lane) measure() (closed bool) {
	n.drop = n.probe.aim()
	now := n.centre - n.drop
	if now > n.bound {
		n.bound = now
		for i := range n.first[n.top] {
			n.best[i] = n.state[i].multiplier
		}
		copy(n.bestMix, n.mix)
	}
	n.probe.move(n.scale())
	return n.top == n.hidden() && !(now < clearly*math.Abs(n.probe.fall))
}

// stalled ends a window, and reports whether it closed less than that share of the shortfall.
func (n *lane) stalled(share float64) bool {
	gain := n.bound - n.earlier
	n.earlier = n.bound
	return share > 0 && !(gain > share*-n.bound)
}

// scale is the size of the objective's variation, to which steps are proportional.
func (n *lane) scale() float64 {
	if n.top < n.hidden() {
		return max(n.probe.fall, n.leastScale)
	}
	return max(n.probe.fall, -n.bound, n.leastScale)
}

// advance follows a forward sweep. It turns each line towards the point where the relaxed
// graph puts its unit. The bound bends less in the coefficient of a unit that counts for
// much, or has a narrow range, so that one takes longer steps.
func (n *lane) advance() {
	now, keep := n.centre-n.drop, momentum
	if now < n.last {
		n.rate, keep = n.rate*slowDown, keep*slowDown
	} else {
		n.rate *= speedUp
	}
	n.last = now
	whole := wholeShare * n.scale() / float64(n.first[n.top])
	for l := range n.top {
		units, state := n.units[n.first[l]:n.first[l+1]], n.state[n.first[l]:n.first[l+1]]
		usual := 0.0
		for i := range state {
			usual += math.Abs(state[i].adjoint) / units[i].narrowness
		}
		usual = usual/float64(len(state)) + whole
		for i := range state {
			u, narrowness := &state[i], units[i].narrowness
			side, weight := u.side(), math.Abs(u.adjoint)
			if eta := n.rate * narrowness * (weight + math.Abs(u.push) + usual*narrowness); eta < math.MaxFloat64 {
				u.slope[side], u.push = proximal(u.outlines[side], weight, eta, u.coefficient+keep*u.velocity+eta*u.at)
				u.velocity = weight*u.slope[side] + u.push - u.coefficient
			}
		}
	}
	if len(n.mix) > 1 {
		kernel.Axpy(n.rate/n.scale(), n.values, n.mix)
		toSimplex(n.mix)
	}
}

// toSimplex moves w to the nearest weights that add up to 1 (Michelot's method).
func toSimplex(w []float64) {
	level := math.Inf(-1)
	for {
		sum, count := -1.0, 0.0
		for _, x := range w {
			if x > level {
				sum, count = sum+x, count+1
			}
		}
		if !(sum/count > level) {
			break
		}
		level = sum / count
	}
	for i, x := range w {
		w[i] = min(max(x-level, 0), 1)
	}
}
