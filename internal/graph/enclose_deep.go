package graph

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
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
	// traceUnits is how many units are traced together: the widest tile of a product.
	traceUnits = 48
	// Each layer that a trace crosses narrows a radius of ResNet-20 about fivefold, so
	// firstDepth layers settle the slopes of most units.
	firstDepth = 3
)

// An errorTrace holds the errors that arise within each layer.
type errorTrace struct {
	layers []layerTrace
	// sums bounds the error of each pre-activation, were its sources exact.
	sums, scaled [][]float64
	z            []float64
	// units are those to trace next, and budget is the work left.
	units  []int32
	budget int64
	// tiny bounds what underflow can take from one trace.
	tiny float64
}

// A layerTrace has a pair of lines for each unit, whose shifts add up the magnitudes of errors.
type layerTrace struct {
	// outputs has the slopes d, and bounds on what they leave unexplained of each
	// output's error. sums has the slope 1. radii bounds all of each output's error.
	outputs, sums, radii []kernel.Line
	// idle marks the outputs that have no error, and further operands that have no slope.
	idle []bool
	// adjoints holds a batch of derivatives with respect to the units.
	adjoints Coefficients
}

func newErrorTrace(n *Graph, widest int) *errorTrace {
	t := &errorTrace{sums: n.PerUnit(), scaled: n.PerUnit(), z: make([]float64, widest)}
	for _, layer := range n.Layers {
		w := layer.Width()
		lines := make([]kernel.Line, 6*w)
		t.layers = append(t.layers, layerTrace{lines[:2*w], lines[2*w : 4*w], lines[4*w:], make([]bool, w), NewCoefficients(w)})
	}
	return t
}

func setLines(lines []kernel.Line, k int, slope, size float64) {
	lines[2*k], lines[2*k+1] = kernel.Line{Slope: slope, Shift: size}, kernel.Line{Slope: slope, Shift: -size}
}

// sharpen narrows the scores' radii. It first traces only the scores and the units that
// may lie at a kink, and if that is not enough, every layer whose radii have grown too large.
func (e *Encloser) sharpen(n *Graph, x []float64) {
	if e.errors == nil {
		e.errors = newErrorTrace(n, len(e.size))
	}
	if e.traceLayers(n, x, false); !e.sharp(n, x) {
		e.traceLayers(n, x, true)
	}
}

// traceLayers encloses every layer afresh.
func (e *Encloser) traceLayers(n *Graph, x []float64, wholeLayers bool) {
	t := e.errors
	t.tiny, t.budget = 0, maxTraceWork
	weights, traced := int64(0), 0
	for l := range n.Layers {
		layer := &n.Layers[l]
		for _, term := range layer.Terms {
			weights += int64(term.W.Entries())
		}
		e.sum(e.Z[l], e.ZRad[l], layer, x, e.hRad)
		e.boundSums(layer, l, x)
		t.units = layer.UnitsByBlock(t.units[:0])
		switch {
		case l == len(n.Layers)-1:
			t.budget = math.MaxInt64
			e.trace(n, l, 0)
			return
		case l <= traced+1 || MaxAbs(e.ZRad[l]) <= driftLimit*MaxAbs(e.Z[l]):
		case wholeLayers && weights*int64(layer.Width()) <= t.budget:
			e.trace(n, l, 0)
			traced = l
		case layer.Op == nil:
			e.traceKinks(n, l)
		}
		e.activate(n, l)
		e.boundRests(n, l)
	}
}

// traceKinks traces the units of layer l ever further back, while their enclosures hold a kink.
func (e *Encloser) traceKinks(n *Graph, l int) {
	t, kinks := e.errors, n.Layers[l].Act.Kinks()
	for depth := firstDepth; len(t.units) > 0; depth *= 2 {
		t.units = slices.DeleteFunc(t.units, func(k int32) bool { return !holdsAny(ball(e.Z[l][k], e.ZRad[l][k]), kinks) })
		if e.trace(n, l, l-depth); depth >= l {
			return
		}
	}
}

// holdsAny reports whether z holds one of the sorted points.
func holdsAny(z interval.I, points []float64) bool {
	i, _ := slices.BinarySearch(points, z.Lo)
	return i < len(points) && points[i] <= z.Hi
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
	for k, sum := range t.sums[l] {
		setLines(t.layers[l].sums, k, 1, sum)
	}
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
	var kinks []float64
	if layer.Op == nil {
		kinks = layer.Act.Kinks()
	}
	for k := range m {
		// Without any slope, the rest is the output's whole radius.
		plain, rest := e.hRad[l][k], layer.Dev+activation.Tol*(1+math.Abs(e.h[l][k]))
		for i := k; i < len(z); i += m {
			var off float64
			if layer.Op != nil {
				off = farthest(d[i], layer.Op.Slope(i/m, e.operandsOf(n, l, k)))
			} else {
				off = slopeError(layer.Act, kinks, d[i], z[i], zRad[i])
			}
			rest += (off + 0x1p-52*math.Abs(d[i])) * zRad[i]
		}
		if rest *= 1 + float64(len(z)/m+8)*0x1p-52; !(rest <= plain) {
			rest = plain
			for i := k; i < len(z); i += m {
				d[i] = 0
			}
		}
		lt := &t.layers[l]
		setLines(lt.outputs, k, d[k], rest)
		setLines(lt.radii, k, 0, plain)
		lt.idle[k] = d[k] == 0 && e.h[l][k] == 0 && layer.Op == nil && layer.Dev == 0 &&
			layer.Act.Enclose(0, ball(z[k], zRad[k])) == interval.I{}
		for i := k + m; i < len(z); i += m {
			setLines(lt.outputs, i, d[i], 0)
			lt.idle[i] = d[i] == 0
		}
	}
	t.tiny += kernel.Tiny * (kernel.AbsSum(zRad) + kernel.AbsSum(e.hRad[l][:m]))
}

// slopeError bounds how far the slope d, computed at z, is from the true slopes
// within rad of z.
func slopeError(act activation.Func, kinks []float64, d, z, rad float64) float64 {
	over := ball(z, rad)
	sup := act.Bounds(over.Lo, over.Hi)
	if holdsAny(over, kinks) {
		return sup[1] + math.Abs(d)
	}
	return sup[2]*rad + activation.Tol*(1+math.Abs(d))
}

// trace narrows the radii of the listed units of layer top. It follows their errors back to
// the layer bottom, and takes those of earlier outputs as they stand.
func (e *Encloser) trace(n *Graph, top, bottom int) {
	t, grow := e.errors, 1+4*float64(e.units()+8)*0x1p-53
	for batch := range slices.Chunk(t.units, traceUnits) {
		if t.budget <= 0 {
			return
		}
		for l := range top + 1 {
			t.layers[l].adjoints.Reset(len(batch))
		}
		for i, k := range batch {
			t.layers[top].adjoints.Of(k)[i] = 1
		}
		var rad [traceUnits]float64
		for l := top; l >= 0; l-- {
			lt := &t.layers[l]
			adj, sum := &lt.adjoints, rad[:lt.adjoints.Values.Cols]
			if l < bottom {
				kernel.BySign(adj.Values, adj.Units, lt.radii, sum)
				continue
			}
			if l < top {
				adj.Repeat(&n.Layers[l], lt.idle)
				kernel.BySign(adj.Values, adj.Units, lt.outputs, sum)
			}
			kernel.BySign(adj.Values, adj.Units, lt.sums, sum)
			for _, term := range n.Layers[l].Terms {
				if term.From != Input {
					from := &t.layers[term.From]
					t.budget -= from.adjoints.AddProduct(adj, term.W, from.idle)
				}
			}
		}
		for i, k := range batch {
			if r := (rad[i] + t.tiny) * grow; r < e.ZRad[top][k] {
				e.ZRad[top][k] = r
			}
		}
	}
}
