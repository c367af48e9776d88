package attack

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A projector finds near crossings in any norm and box, by Hasofer and Lind's iteration: it
// moves to the nearest point of the linearised boundary, again and again.
type projector struct {
	question.Question
	pass             *graph.Pass
	extreme          slopes.Descent
	gradient, target []float64
}

func newProjector(f *graph.Frame) projector {
	return projector{pass: graph.NewPass(f.Step), gradient: make([]float64, f.Step.Inputs), target: make([]float64, f.Step.Inputs)}
}

// nearest returns the shortest crossing within a box that it meets from a step, or nil if
// there is none shorter than limit. It narrows the box where the graph proves undefined.
func (p *projector) nearest(clause int, region question.Region, from []float64, limit float64) (best []float64) {
	const iterations, overshoot = 30, 1e-9
	v, share, lastMargin := slices.Clone(from), 1.0, math.Inf(1)
	for j := range v {
		v[j] = min(max(v[j], region.Lo[j]), region.Hi[j])
	}
	var defined []float64 // the last step at which the graph was
	for range iterations {
		worst, margin := p.Goal[clause].Worst(p.pass.Forward(p.Net, v))
		if !isFinite(margin) {
			if defined == nil {
				return nil
			}
			p.retreat(clause, region, v, defined)
			continue
		}
		defined = append(defined[:0], v...)
		length := region.Length(v)
		if margin <= 0 && length < limit {
			best, limit = slices.Clone(v), length
		}
		p.pass.Backward(p.Net, worst, p.gradient)
		level := kernel.Dot(p.gradient, v) - margin
		p.project(region, level-overshoot*math.Abs(level), 2*min(limit, 4*max(length, math.Abs(margin)/graph.Norm(p.gradient))))
		if floats.Distance(v, p.target, math.Inf(1)) <= overshoot*length {
			break
		}
		// At a kink the targets take turns, and shorter moves settle between them.
		if math.Abs(margin) > lastMargin/2 {
			share *= 0.7
		}
		lastMargin = math.Abs(margin)
		for j, x := range p.target {
			v[j] += share * (x - v[j])
		}
	}
	if out := p.crossOutward(clause, region, v); out != nil && region.Length(out) < limit {
		return out
	}
	return best
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (p *projector) definedAt(clause int, v []float64) bool {
	_, margin := p.Goal[clause].Worst(p.pass.Forward(p.Net, v))
	return isFinite(margin)
}

// retreat takes v back from where the graph is undefined, toward a step where it is defined.
// A coordinate that crosses the edge alone, as under a logarithm, gets a side of the box there.
// Bisection is far slower than [insideDomains], but also finds an edge behind other layers.
func (p *projector) retreat(clause int, region question.Region, v, defined []float64) {
	const halvings, mostMoved = 50, 256
	at, narrowed := slices.Clone(defined), false
	definedAt := func(j int, x float64) bool {
		at[j] = x
		ok := p.definedAt(clause, at)
		at[j] = defined[j]
		return ok
	}
	for j, moved := 0, 0; j < len(v) && moved < mostMoved; j++ {
		if v[j] == defined[j] {
			continue
		}
		if moved++; !isFinite(v[j]) || definedAt(j, v[j]) {
			continue
		}
		inside, outside := defined[j], v[j]
		for range halvings {
			if mid := inside/2 + outside/2; definedAt(j, mid) {
				inside = mid
			} else {
				outside = mid
			}
		}
		side, inward := &region.Lo[j], 1.0
		if v[j] > defined[j] {
			side, inward = &region.Hi[j], -1
		}
		if region.Lattice.Whole(j) { // the edge itself may be a whole number, and pass by rounding
			grid := inward * region.Lattice.Grid[j]
			inside = min(math.Ceil(inside*grid+1e-6), math.Ceil(defined[j]*grid-1e-6)) / grid
		} else {
			inside *= 1 - edgeRoom
		}
		inside = min(max(inside, region.Lo[j]), region.Hi[j])
		*side, v[j], narrowed = inside, inside, true
	}
	for j := 0; j < len(v) && !narrowed; j++ {
		v[j] = v[j]/2 + defined[j]/2
	}
}

// project sets the target to the shortest step with gradient·v ≤ level, or else to the
// lowest within the radius.
func (p *projector) project(region question.Region, level, radius float64) {
	const iterations = 12
	excess := func(radius float64) float64 {
		p.extreme.Reset(region.Within(radius), len(p.target))
		p.extreme.Step(p.target, p.gradient, 0)
		return kernel.Dot(p.gradient, p.target) - level
	}
	lo := region.Nearest() * (1 + 1e-12)
	hi := max(radius, lo)
	if !(hi < math.MaxFloat64) {
		hi = lo + 1
	}
	atLo := excess(lo)
	if !(atLo > 0) {
		return
	}
	// The excess is convex and falling, so the Illinois rule converges fast.
	for i, atHi := 0, excess(hi); i < iterations && atHi < 0; i++ {
		mid := hi - atHi*(hi-lo)/(atHi-atLo)
		switch at := excess(mid); {
		case math.Abs(at) <= 1e-11*math.Abs(level):
			return
		case at > 0:
			lo, atLo = mid, at
		default:
			hi, atHi, atLo = mid, at, atLo/2
		}
	}
}

// crossOutward returns the crossing on the ray through v, bent by the box, or nil.
func (p *projector) crossOutward(clause int, region question.Region, v []float64) []float64 {
	const halvings = 24
	at := make([]float64, len(v))
	crosses := func(t float64) bool {
		for j, x := range v {
			at[j] = min(max(t*x, region.Lo[j]), region.Hi[j])
		}
		_, margin := p.Goal[clause].Worst(p.pass.Forward(p.Net, at))
		return margin <= 0
	}
	lo, hi := 1.0, 1.0
	for push := 1e-8; !crosses(hi); push *= 16 {
		if lo, hi = hi, 1+push; push > 16 {
			return nil
		}
	}
	for i := 0; i < halvings && hi-lo > 1e-8; i++ {
		if mid := (lo + hi) / 2; crosses(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	crosses(hi)
	return at
}
