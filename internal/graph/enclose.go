package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An Encloser evaluates a network at a point with proved error, as derived in
// docs/proofs/values.md. It serves any network of the shape it was made for,
// on one goroutine.
type Encloser struct {
	// Z and ZRad hold the midpoint and radius of each unit's pre-activation.
	Z, ZRad [][]float64

	h, hRad [][]float64
	size    []float64
	scores  []interval.I
}

// NewEncloser returns a workspace for networks shaped like n.
func NewEncloser(n *Graph) *Encloser {
	widest := n.Inputs
	for i := range n.Layers {
		widest = max(widest, n.Layers[i].Width())
	}
	return &Encloser{
		Z: n.PerUnit(), ZRad: n.PerUnit(), h: n.PerUnit(), hRad: n.PerUnit(),
		size: make([]float64, widest), scores: make([]interval.I, n.Classes()),
	}
}

// Scores encloses the true scores at x, or at 0 if x is nil. They stay valid until the next call.
func (e *Encloser) Scores(n *Graph, x []float64) []interval.I {
	for l := range n.Layers {
		layer := &n.Layers[l]
		gamma := layer.Gamma()
		layer.startSum(e.Z[l], e.ZRad[l], gamma)
		for _, t := range layer.Terms {
			if t.From != Input || x != nil {
				addTerm(e.Z[l], e.ZRad[l], t.W, t.Source(x, e.h), t.Source(nil, e.hRad), gamma, e.size)
			}
		}
		finishSum(e.ZRad[l], gamma)
		if layer.Act != nil {
			layer.activate(e.h[l], e.hRad[l], e.Z[l], e.ZRad[l])
		}
	}
	last := len(n.Layers) - 1
	for c := range e.scores {
		e.scores[c] = ball(e.Z[last][c], e.ZRad[last][c])
	}
	return e.scores
}

// Leader returns the class whose score is proved to exceed every other. If
// there is none, ok is false and class is the one that seems to lead.
func Leader(scores []interval.I) (class int, ok bool) {
	for c, s := range scores {
		if s.Mid() > scores[class].Mid() {
			class = c
		}
	}
	for c, s := range scores {
		if c != class && !(s.Hi < scores[class].Lo) {
			return class, false
		}
	}
	return class, true
}

// Gamma bounds the relative rounding of the layer's sum, with a few operations
// to spare for the bookkeeping around it.
func (l *Layer) Gamma() float64 {
	length := 8
	for _, t := range l.Terms {
		length += 2*t.W.Fan + 2
	}
	return interval.Gamma(length)
}

func (l *Layer) startSum(z, rad []float64, gamma float64) {
	copy(z, l.Bias)
	for k, b := range l.Bias {
		rad[k] = gamma * math.Abs(b)
	}
	for k, r := range l.BiasRad {
		rad[k] += r
	}
}

// addTerm adds w·h to z, and to rad the error from rounding, from the radius of
// h (nil is zero) and from the radius of w.
func addTerm(z, rad []float64, w *Matrix, h, hRad []float64, gamma float64, size []float64) {
	w.AddMul(z, h)
	size = size[:len(h)]
	for j, v := range h {
		size[j] = 0
		if v != 0 {
			size[j] = max(gamma*math.Abs(v), kernel.Tiny)
		}
	}
	for j, r := range hRad {
		size[j] += r
	}
	w.addAbsBound(rad, size)
	if w.Rad == nil {
		return
	}
	for j, v := range h {
		size[j] = math.Abs(v)
	}
	for j, r := range hRad {
		size[j] += r
	}
	w.AddRad(rad, size)
}

// finishSum covers the rounding of the radius itself, and underflow.
func finishSum(rad []float64, gamma float64) {
	for k, r := range rad {
		rad[k] = r*(1+2*gamma) + kernel.Tiny
	}
}

// activate encloses the units' outputs by the mean value theorem.
func (l *Layer) activate(h, hRad, z, zRad []float64) {
	l.Act.Eval(h, nil, z)
	for k := range h {
		// A sum that overflowed on the way says nothing, even if its radius is finite.
		if math.IsInf(z[k], 0) {
			zRad[k] = math.Inf(1)
		}
		over := ball(z[k], zRad[k])
		slope := l.Act.Bounds(over.Lo, over.Hi)[1]
		hRad[k] = (slope*zRad[k] + activation.Tol*(1+math.Abs(h[k])) + l.Dev) * (1 + 0x1p-48)
	}
}

// ball is interval.Ball, with anything that is not finite made the whole line.
func ball(mid, rad float64) interval.I {
	if !(math.Abs(mid)+rad <= math.MaxFloat64) {
		return interval.Whole()
	}
	return interval.Ball(mid, rad)
}
