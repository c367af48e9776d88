package screen

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A remainder bounds a unit's part of an output's departure from its tangent on
// one side, by quad·δ² + flat, where δ is the change of the unit's pre-activation.
type remainder struct{ quad, flat float64 }

// A node bounds what a hidden layer does to changes δ of its pre-activations z.
type node interface {
	// lipschitz bounds ‖δh‖/‖δ‖ for ‖δ‖ ≤ reach, given that top ≥ ‖z‖ + reach.
	lipschitz(z []float64, reach, top float64) float64
	// expand sets weights κ with ‖δh‖² ≤ Σ κ·δ², and each unit's remainders below and
	// above the tangent, for |δ| ≤ reach. The computed slopes are d.
	expand(weights []float64, remainders [][2]remainder, z, d, reach []float64)
}

func newNode(l *graph.Layer) node {
	switch op := l.Op.(type) {
	case nil:
		return newElementwise(l.Act)
	case graph.Product:
		return product{}
	case graph.Maximum:
		return maximum(op)
	}
	panic("screen: unknown kind of node")
}

// aboveRamp returns a parabola above max(0, |δ| − gap) for |δ| ≤ reach, where gap < reach.
func aboveRamp(gap, reach float64) remainder {
	switch {
	case 2*gap > reach:
		return remainder{(reach - gap) / reach / reach, 0}
	case 4*gap > reach:
		return remainder{1 / (4 * gap), 0}
	}
	return remainder{1 / reach, reach/4 - gap}
}

// distanceBelow is at most |a − b|.
func distanceBelow(a, b float64) float64 { return math.Abs(a-b) * (1 - 0x1p-51) }

// elementwise knows which way an activation can leave its tangent.
type elementwise struct {
	act    activation.Func
	pieces []activation.Piece
	kinks  []float64
	jumps  []interval.I // of the slope, at each kink
}

func newElementwise(act activation.Func) *elementwise {
	e := &elementwise{act: act, kinks: act.Kinks()}
	e.pieces = slices.DeleteFunc(slices.Clone(act.Shape()), func(p activation.Piece) bool { return p.Kind == activation.Linear })
	for _, k := range e.kinks {
		around := interval.Rounded(k)
		drift := interval.Up(act.Bounds(around.Lo, around.Hi)[2] * around.Width())
		jump := act.Enclose(1, interval.Point(around.Hi)).Sub(act.Enclose(1, interval.Point(around.Lo)))
		e.jumps = append(e.jumps, jump.Add(interval.Ball(0, drift)))
	}
	return e
}

func around(z, reach float64) (lo, hi float64) {
	wide := reach + 0x1p-51*(reach+math.Abs(z))
	return z - wide, z + wide
}

func (e *elementwise) lipschitz(z []float64, reach, top float64) float64 {
	// A slope above this comes of a pole or fast growth, which each unit's own range may avoid.
	const steep = 4
	if slope := e.act.Bounds(-top, top)[1]; slope <= steep {
		return slope
	}
	slope := 0.0
	for _, x := range z {
		slope = max(slope, e.act.Bounds(around(x, reach))[1])
	}
	return slope
}

func (e *elementwise) expand(weights []float64, remainders [][2]remainder, z, _, reach []float64) {
	for k, r := range reach {
		var slope float64
		slope, remainders[k] = e.over(z[k], r)
		weights[k] = slope * slope
	}
}

// over bounds the slope and the remainders of one unit.
func (e *elementwise) over(z, reach float64) (slope float64, sides [2]remainder) {
	lo, hi := around(z, reach)
	m := e.act.Bounds(lo, hi)
	for _, p := range e.pieces {
		if hi < p.Lo || lo > p.Hi {
			continue
		}
		if p.Kind != activation.Convex {
			sides[0].quad = m[2] / 2
		}
		if p.Kind != activation.Concave {
			sides[1].quad = m[2] / 2
		}
	}
	for i, k := range e.kinks {
		gap := distanceBelow(z, k)
		if gap >= reach {
			continue
		}
		ramp := aboveRamp(gap, reach)
		for side, jump := range [2]float64{-e.jumps[i].Lo, e.jumps[i].Hi} {
			if jump > 0 {
				sides[side].quad += jump * ramp.quad
				sides[side].flat += jump * ramp.flat
			}
		}
	}
	return m[1], sides
}

// A product leaves its tangent by δx·δy, which is at most (a·δx² + δy²/a)/2 for any a > 0.
type product struct{}

func (product) lipschitz(_ []float64, _, top float64) float64 { return 2 * top }

func (product) expand(weights []float64, remainders [][2]remainder, _, d, reach []float64) {
	for k := range reach {
		other := (k + len(reach)/2) % len(reach)
		slope, part := math.Abs(d[k])+reach[other]/2, remainder{quad: reach[other] / reach[k] / 2}
		weights[k], remainders[k] = 2*slope*slope, [2]remainder{part, part}
	}
}

// A maximum is convex. It rises above its tangent by a ramp for each operand that can overtake the best.
type maximum int

func (maximum) lipschitz([]float64, float64, float64) float64 { return 1 }

func (n maximum) expand(weights []float64, remainders [][2]remainder, z, d, reach []float64) {
	clear(weights)
	clear(remainders)
	outputs := len(z) / int(n)
	for best, slope := range d {
		if slope == 0 {
			continue
		}
		weights[best] = 1
		for k := best % outputs; k < len(z); k += outputs {
			gap, both := distanceBelow(z[best], z[k]), interval.Up(reach[best]+reach[k])
			if k == best || gap >= both {
				continue
			}
			// The ramp is in the difference of two changes, whose square is at most twice the sum of theirs.
			ramp := aboveRamp(gap, both)
			weights[k], remainders[k][1] = 1, remainder{2 * ramp.quad, ramp.flat}
			remainders[best][1].quad += 2 * ramp.quad
		}
	}
}
