package branch

import (
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

const (
	firstRate, momentum = 0.4, 0.7
	// A margin's bound is clearly positive at this share of its drop.
	clearly = 1e-3
)

// multipliers holds one multiplier for each hidden unit.
type multipliers [][]relax.Multiplier

func newMultipliers(n *graph.Graph) multipliers {
	flat := make([]relax.Multiplier, n.Units())
	m := make(multipliers, len(n.Hidden()))
	for l := range m {
		m[l], flat = flat[:n.Layers[l].Width()], flat[n.Layers[l].Width():]
		for k := range m[l] {
			m[l][k].Layer, m[l][k].Unit = int32(l), int32(k)
		}
	}
	return m
}

// below lists the multipliers of the layers below top.
func (m multipliers) below(top int) []relax.Multiplier {
	if top == 0 {
		return nil
	}
	n := 0
	for _, layer := range m[:top] {
		n += len(layer)
	}
	return m[0][:n]
}

func (m multipliers) set(from multipliers) {
	for l := range m {
		copy(m[l], from[l])
	}
}

// A tuner raises the bound on one goal over one cell, by proximal gradient
// steps on the multipliers. It works in plain floating point.
type tuner struct {
	frame  *graph.Frame
	plan   *relax.Plan
	slopes *slopes.Proposer
	probe  probe

	net    *graph.Graph
	region question.Region
	goal   objective
	z      relax.Ranges
	units  [][]unit
	trial  multipliers

	// adjH and adjZ hold the coefficients of outputs and pre-activations, and at
	// and out the values of the relaxed network at the probe.
	adjH, adjZ, at, out [][]float64
	// drop is how far the bound falls over the region, and leastScale the least
	// size of a margin's variation that steps are fitted to.
	drop, leastScale float64
	// passWork is the cost of one evaluation of a goal in each layer, and work the
	// cost so far.
	passWork []int64
	work     int64
}

// An objective is a margin on the units of one layer.
type objective struct {
	Layer int
	graph.Margin
}

// A unit caches what the tuner knows of one hidden unit.
type unit struct {
	// outlines[side] was drawn for the range drawn[side].
	outlines [2]slopes.Outline
	drawn    [2]interval.I
	// side is 0 if the bound uses a line under σ and 1 if above, with that floor.
	side  int
	floor float64
	// stiffness is 1/r² for the half-width r of the unit's range in the whole region.
	stiffness float64
	velocity  float64
}

var signs = [2]float64{1, -1}

func newTuner(p *check.Problem, s *slopes.Proposer) *tuner {
	f, n := p.Frame, p.Frame.Step
	t := &tuner{
		frame: f, plan: p.Plan, slopes: s, z: relax.NewRanges(n), trial: newMultipliers(n),
		adjH: n.PerUnit(), adjZ: n.PerUnit(), at: n.PerUnit(), out: n.PerUnit(),
		probe: newProbe(f),
	}
	for _, layer := range n.Hidden() {
		t.units = append(t.units, make([]unit, layer.Width()))
	}
	return t
}

// start takes up a region, whose ranges t.z holds, and sets m to the lines that
// leave least area.
func (t *tuner) start(net *graph.Graph, region question.Region, m multipliers) {
	t.net, t.region = net, region
	t.probe.setRegion(region)
	t.price()
	for l, units := range t.units {
		for k := range units {
			z := t.z[l][k]
			units[k] = unit{stiffness: 4 / ((z.Hi - z.Lo) * (z.Hi - z.Lo))}
			m[l][k].Push = 0
			for side := range signs {
				m[l][k].Slope[side] = slopeAt(t.outline(l, k, side), z.Lo/2+z.Hi/2)
			}
		}
	}
}

// The costs of a unit, and of an entry in a product with a vector, in
// multiplications in Gemm.
const (
	unitWork   = 400
	denseWork  = 2
	sparseWork = 12
)

// price sets passWork for the region.
func (t *tuner) price() {
	work := t.probe.cost()
	t.passWork = t.passWork[:0]
	for _, layer := range t.net.Layers {
		t.passWork = append(t.passWork, work)
		work += unitWork * int64(layer.Width())
		for _, term := range layer.Terms {
			if term.From != graph.Input {
				work += 2 * productWork(term.W)
			}
		}
	}
}

func productWork(w *graph.Matrix) int64 {
	if w.IsDense() {
		return denseWork * int64(w.Entries())
	}
	return sparseWork * int64(w.Entries())
}

func (t *tuner) outline(l, k, side int) *slopes.Outline {
	u, z := &t.units[l][k], t.z[l][k]
	if u.drawn[side] != z || u.outlines[side].N == 0 {
		u.drawn[side] = z
		t.slopes.Outline(&u.outlines[side], l, side, z)
	}
	return &u.outlines[side]
}

// tune improves m in up to that many steps, and returns the bound it expects. It
// stops once a margin's is clearly positive.
func (t *tuner) tune(m multipliers, steps int) float64 {
	below := m[:t.goal.Layer]
	t.trial[:len(below)].set(m)
	for _, units := range t.units[:len(below)] {
		for k := range units {
			units[k].velocity = 0
		}
	}
	t.probe.centre()
	rate, best, last := firstRate, math.Inf(-1), math.Inf(-1)
	for step := 0; ; step++ {
		bound := t.backward(t.trial)
		t.drop = t.probe.aim()
		bound -= t.drop
		t.work += t.passWork[t.goal.Layer]
		if bound > best {
			best = bound
			below.set(t.trial)
		}
		t.probe.move(t.scale(best))
		t.forward(t.trial)
		if step == steps || t.goal.Layer == len(m) && !(bound < clearly*t.drop) {
			return best
		}
		if bound < last {
			rate /= 2
			t.step(t.trial, rate*t.scale(best), momentum/2)
		} else {
			rate *= 1.1
			t.step(t.trial, rate*t.scale(best), momentum)
		}
		last = bound
	}
}

// scale is the size of the goal's variation, to which steps are proportional.
func (t *tuner) scale(best float64) float64 {
	if t.goal.Layer < len(t.z) {
		z := t.z[t.goal.Layer][max(t.goal.Plus, t.goal.Minus)]
		return max(t.drop, (z.Hi-z.Lo)/10)
	}
	return max(t.drop, -best, t.leastScale)
}

// backward substitutes the lines of m, and returns the bound at the centre. It
// moves each slope that it uses into the range of its envelope.
func (t *tuner) backward(m multipliers) float64 {
	last := t.goal.Layer
	for l := range t.adjH {
		clear(t.adjH[l])
	}
	clear(t.adjZ[last])
	clear(t.probe.stacked)
	t.goal.Each(func(k int, sign float64) { t.adjZ[last][k] += sign })
	bound := t.goal.Offset.Lo
	for l := last; l >= 0; l-- {
		if l < last {
			bound += t.throughLines(l, m[l])
		}
		layer := &t.net.Layers[l]
		bound += kernel.Dot(t.adjZ[l], layer.Bias)
		copy(t.frame.Block(t.probe.stacked, l), t.adjZ[l])
		for _, term := range layer.Terms {
			if term.From != graph.Input {
				term.W.AddMulT(t.adjH[term.From], t.adjZ[l])
			}
		}
	}
	return bound
}

func (t *tuner) throughLines(l int, m []relax.Multiplier) (constant float64) {
	for k, adj := range t.adjH[l] {
		u, mk := &t.units[l][k], &m[k]
		u.side = int(math.Float64bits(adj) >> 63)
		mk.Slope[u.side], u.floor = lineWith(t.outline(l, k, u.side), mk.Slope[u.side])
		weight := math.Abs(adj)
		t.adjZ[l][k] = weight*mk.Slope[u.side] + mk.Push
		constant += weight * u.floor
		if mk.Push > 0 {
			constant -= mk.Push * t.z[l][k].Hi
		} else if mk.Push < 0 {
			constant -= mk.Push * t.z[l][k].Lo
		}
	}
	return constant
}

// forward evaluates the hidden layers at reach, with lines for activations.
func (t *tuner) forward(m multipliers) {
	for l := range t.goal.Layer {
		layer, at := &t.net.Layers[l], t.at[l]
		copy(at, layer.Bias)
		for _, term := range layer.Terms {
			if term.From == graph.Input {
				kernel.Axpy(1, t.frame.Block(t.probe.reach, l), at)
			} else {
				term.W.AddMul(at, t.out[term.From])
			}
		}
		for k, z := range at {
			u := &t.units[l][k]
			t.out[l][k] = signs[u.side] * (m[l][k].Slope[u.side]*z + u.floor)
		}
	}
}

// step turns each line towards the point where the relaxed network puts its unit.
// The bound's curvature in a unit's coefficient is about 1/(drop·stiffness).
func (t *tuner) step(m multipliers, rate, keep float64) {
	for l, units := range t.units[:t.goal.Layer] {
		for k := range units {
			u, mk := &units[k], &m[l][k]
			eta := rate * u.stiffness
			if !(eta < math.MaxFloat64) {
				continue
			}
			weight, old := math.Abs(t.adjH[l][k]), t.adjZ[l][k]
			mk.Slope[u.side], mk.Push = proximal(&u.outlines[u.side], weight, eta, old+keep*u.velocity+eta*t.at[l][k])
			u.velocity = weight*mk.Slope[u.side] + mk.Push - old
		}
	}
}

func (t *tuner) linear(l, k int) bool {
	_, ok := t.plan.Linear(l, k, t.z[l])
	return ok
}
