package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Intervals multiply an error by the norm of every later layer. Here each error is
// instead carried to the result by the graph's own derivative, with its signs.
// See "Deep graphs" in docs/proofs/values.md.

const (
	// A layer's radii are found afresh once they pass this share of its values. What
	// the derivative leaves out is about their square, and so below sharpEnough.
	driftLimit = 0x1p-21
	// maxTraceWork caps the multiplications spent on hidden layers, at some seconds.
	maxTraceWork = 1 << 36
	// traceRows is how many units are traced together.
	traceRows = 64
)

// An errorTrace holds the errors that arise within each layer.
type errorTrace struct {
	// sums bounds the error of each pre-activation, were its sources exact. rests bounds
	// what the slopes d leave unexplained of each output's error.
	sums, rests [][]float64
	scaled      [][]float64
	z           []float64
	// adjoints holds a batch of derivatives with respect to each layer's units.
	adjoints []kernel.Mat
	// tiny bounds what underflow can take from one trace.
	tiny float64
}

// sharpen narrows the scores' radii. It first traces the scores alone, and if that
// is not enough, also every layer whose radii have grown too large.
func (e *Encloser) sharpen(n *Graph, x []float64) {
	if e.errors == nil {
		e.errors = &errorTrace{
			sums: n.PerUnit(), rests: n.PerUnit(), scaled: n.PerUnit(),
			z: make([]float64, len(e.size)), adjoints: make([]kernel.Mat, len(n.Layers)),
		}
	}
	last := len(n.Layers) - 1
	for _, budget := range [...]int{0, maxTraceWork} {
		e.errors.tiny = 0
		weights, traced := 0, 0
		for l := range n.Layers {
			layer := &n.Layers[l]
			for _, t := range layer.Terms {
				weights += t.W.Entries()
			}
			e.sum(e.Z[l], e.ZRad[l], layer, x, e.hRad)
			e.boundSums(layer, l, x)
			drifted := l > traced+1 && !(MaxAbs(e.ZRad[l]) <= driftLimit*MaxAbs(e.Z[l]))
			if cost := weights * layer.Width(); l == last {
				e.trace(n, l)
				break
			} else if drifted && cost <= budget {
				e.trace(n, l)
				budget, traced = budget-cost, l
			}
			e.activate(n, l)
			e.boundRests(n, l)
		}
		if e.sharp(n, x) {
			return
		}
	}
}

// boundSums sets the sums of layer l. The sources' radii enter only times the
// rounding of a trace's own products, and times the weights' radii.
func (e *Encloser) boundSums(layer *Layer, l int, x []float64) {
	t := e.errors
	// A trace adds one product to a source's coefficient for each unit that reads it.
	gamma := 2 * float64(e.units()+8) * 0x1p-53
	for _, term := range layer.Terms {
		for j, r := range term.Source(nil, e.hRad) {
			t.scaled[term.From][j] = gamma*r + kernel.Tiny
		}
	}
	e.sum(t.z[:layer.Width()], t.sums[l], layer, x, t.scaled)
	for _, term := range layer.Terms {
		if term.From != Input {
			term.W.AddRad(t.sums[l], e.hRad[term.From])
		}
	}
	finishSum(t.sums[l], layer.Gamma())
	t.tiny += kernel.Tiny * (1 + kernel.AbsSum(t.sums[l]))
}

func (e *Encloser) units() (n int) {
	for _, z := range e.Z {
		n += len(z)
	}
	return n
}

// boundRests sets the slopes and rests of layer l.
func (e *Encloser) boundRests(n *Graph, l int) {
	layer, t, z, zRad, d := &n.Layers[l], e.errors, e.Z[l], e.ZRad[l], e.d[l]
	layer.Eval(t.z[:len(z)], d, z)
	m := layer.Outputs()
	for k := range m {
		// Without any slope, the rest is the output's whole radius.
		plain, rest := e.hRad[l][k], layer.Dev+activation.Tol*(1+math.Abs(e.h[l][k]))
		for i := k; i < len(z); i += m {
			var off float64
			if layer.Op != nil {
				off = farthest(d[i], layer.Op.Slope(i/m, e.operandsOf(n, l, k)))
			} else {
				off = slopeError(layer.Act, d[i], z[i], zRad[i])
			}
			rest += (off + 0x1p-52*math.Abs(d[i])) * zRad[i]
		}
		if rest *= 1 + float64(len(z)/m+8)*0x1p-52; !(rest <= plain) {
			rest = plain
			for i := k; i < len(z); i += m {
				d[i] = 0
			}
		}
		t.rests[l][k] = rest
	}
	t.tiny += kernel.Tiny * (kernel.AbsSum(zRad) + kernel.AbsSum(e.hRad[l][:m]))
}

// slopeError bounds how far the slope d, computed at z, is from the true slopes
// within rad of z.
func slopeError(act activation.Func, d, z, rad float64) float64 {
	over := ball(z, rad)
	sup := act.Bounds(over.Lo, over.Hi)
	for _, kink := range act.Kinks() {
		if over.Lo <= kink && kink <= over.Hi {
			return sup[1] + math.Abs(d)
		}
	}
	return sup[2]*rad + activation.Tol*(1+math.Abs(d))
}

// trace narrows the radii of layer l's pre-activations.
func (e *Encloser) trace(n *Graph, top int) {
	t, width := e.errors, n.Layers[top].Width()
	grow := 1 + 4*float64(e.units()+8)*0x1p-53
	for first := 0; first < width; first += traceRows {
		rows := min(traceRows, width-first)
		for l := range top + 1 {
			t.adjoints[l].Resize(rows, n.Layers[l].Width())
			clear(t.adjoints[l].Data)
		}
		var rad [traceRows]float64
		for l := top; l >= 0; l-- {
			layer, adj := &n.Layers[l], t.adjoints[l]
			for i := range rows {
				row := adj.Row(i)
				if l == top {
					row[first+i] = 1
				} else {
					rad[i] += absDot(row[:layer.Outputs()], t.rests[l])
					layer.Repeat(row)
					for k, d := range e.d[l] {
						row[k] *= d
					}
				}
				rad[i] += absDot(row, t.sums[l])
			}
			for _, term := range layer.Terms {
				if term.From != Input {
					term.W.AddMulRowsT(t.adjoints[term.From], adj)
				}
			}
		}
		for i, r := range rad[:rows] {
			if r = (r + t.tiny) * grow; r < e.ZRad[top][first+i] {
				e.ZRad[top][first+i] = r
			}
		}
	}
}

// absDot returns Σ|x|·y.
func absDot(x, y []float64) (sum float64) {
	for i, v := range x {
		sum += math.Abs(v) * y[i]
	}
	return sum
}
