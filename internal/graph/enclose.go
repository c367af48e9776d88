package graph

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Scores are sharp if they err by sharpEnough of their size, beyond which a witness
// could not be placed within the tolerance of an exact distance. They are also if
// they err by nearRounding times what the last layer alone would.
const sharpEnough, nearRounding = 0x1p-27, 0x1p10

// An Encloser evaluates a graph at a point with proved error, as derived in
// docs/proofs/values.md. It serves any graph of the shape it was made for,
// on one goroutine.
type Encloser struct {
	// Z and ZRad hold the midpoint and radius of each unit's pre-activation.
	Z, ZRad [][]float64

	h, hRad, d [][]float64
	size       []float64
	operands   []interval.I
	scores     []interval.I
	// errors is made when intervals first prove too wide.
	errors *errorTrace
}

// NewEncloser returns a workspace for graphs shaped like n.
func NewEncloser(n *Graph) *Encloser {
	widest := n.Inputs
	for i := range n.Layers {
		widest = max(widest, n.Layers[i].Width())
	}
	return &Encloser{
		Z: n.PerUnit(), ZRad: n.PerUnit(), h: n.PerUnit(), hRad: n.PerUnit(), d: n.PerUnit(),
		size: make([]float64, widest), scores: make([]interval.I, n.Classes()),
	}
}

// Scores encloses the true scores at x, or at 0 if x is nil. They stay valid until the next call.
// If one may be undefined then all are, since no class or clause is decided beside a NaN.
func (e *Encloser) Scores(n *Graph, x []float64) []interval.I {
	last := len(n.Layers) - 1
	for l := range n.Layers {
		if e.sum(e.Z[l], e.ZRad[l], &n.Layers[l], x, e.hRad); l < last {
			e.activate(n, l)
		}
	}
	if last > 1 && !e.sharp(n, x) && finite(MaxAbs(e.Z[last])) {
		e.sharpen(n, x)
	}
	for c := range e.scores {
		e.scores[c] = ball(e.Z[last][c], e.ZRad[last][c])
	}
	if !Bounded(e.scores) {
		for c := range e.scores {
			e.scores[c] = interval.Whole()
		}
	}
	return e.scores
}

func (e *Encloser) sharp(n *Graph, x []float64) bool {
	z, rad := e.Z[len(e.Z)-1], MaxAbs(e.ZRad[len(e.Z)-1])
	if rad <= sharpEnough*MaxAbs(z) {
		return true
	}
	own := e.hRad[len(e.Z)-1]
	e.sum(z, own, n.Output(), x, nil)
	return rad <= nearRounding*MaxAbs(own)
}

// sum encloses a layer's pre-activations, given radii for the outputs that it reads.
func (e *Encloser) sum(z, rad []float64, layer *Layer, x []float64, hRad [][]float64) {
	gamma := layer.Gamma()
	layer.startSum(z, rad, gamma)
	for _, t := range layer.Terms {
		if t.From != Input || x != nil {
			addTerm(z, rad, t.W, t.Source(x, e.h), t.Source(nil, hRad), gamma, e.size)
		}
	}
	finishSum(rad, gamma)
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

// Bounded reports whether every score is finite. One is not where the graph may be undefined, or overflows.
func Bounded(scores []interval.I) bool {
	return !slices.ContainsFunc(scores, func(s interval.I) bool { return !finite(s.Mag()) })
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
	if w.Exact() {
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

// activate encloses the outputs of layer l.
func (e *Encloser) activate(n *Graph, l int) {
	layer, h, hRad, z, zRad := &n.Layers[l], e.h[l], e.hRad[l], e.Z[l], e.ZRad[l]
	layer.Eval(h, nil, z)
	for k := range z {
		// A sum that overflowed on the way says nothing, even if its radius is finite.
		if math.IsInf(z[k], 0) {
			zRad[k] = math.Inf(1)
		}
	}
	for k := range layer.Outputs() {
		if layer.Op != nil {
			hRad[k] = farthest(h[k], layer.Op.Enclose(e.operandsOf(n, l, k)))
			continue
		}
		over := ball(z[k], zRad[k])
		slope := layer.Act.Bounds(over.Lo, over.Hi)[1]
		hRad[k] = (slope*zRad[k] + activation.Tol*(1+math.Abs(h[k])) + layer.Dev) * (1 + 0x1p-48)
		if math.IsInf(slope, 1) && finite(over.Mag()) {
			// The mean value theorem fails at a jump, and at the edge of a domain.
			hRad[k] = interval.Up(farthest(h[k], layer.Act.Enclose(0, over)) + layer.Dev)
		}
	}
}

// operandsOf encloses the operands of output k of layer l.
func (e *Encloser) operandsOf(n *Graph, l, k int) []interval.I {
	e.operands = e.operands[:0]
	for m := n.Layers[l].Outputs(); k < len(e.Z[l]); k += m {
		e.operands = append(e.operands, ball(e.Z[l][k], e.ZRad[l][k]))
	}
	return e.operands
}

// farthest bounds the distance from x to the points of an interval. It is +Inf, or
// NaN, unless both are finite.
func farthest(x float64, over interval.I) float64 {
	return interval.Up(max(x-over.Lo, over.Hi-x))
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// ball is interval.Ball, with anything that is not finite made the whole line.
func ball(mid, rad float64) interval.I {
	if !finite(math.Abs(mid) + rad) {
		return interval.Whole()
	}
	return interval.Ball(mid, rad)
}
