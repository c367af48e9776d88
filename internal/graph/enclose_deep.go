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
)

// An errorTrace holds the errors that arise within each layer.
type errorTrace struct {
	layers []layerTrace
	// sums bounds the error of each pre-activation, were its sources exact.
	sums, scaled [][]float64
	z            []float64
	units        []int32
	// tiny bounds what underflow can take from one trace.
	tiny float64
}

// A layerTrace has a pair of lines for each unit, whose shifts add up the magnitudes of errors.
type layerTrace struct {
	// outputs has the slopes d, and bounds on what they leave unexplained of each
	// output's error. sums has the slope 1.
	outputs, sums []kernel.Line
	// idle marks the outputs that have no error, and further operands that have no slope.
	idle []bool
	// adjoints holds a batch of derivatives with respect to the units.
	adjoints Coefficients
}

func newErrorTrace(n *Graph, widest int) *errorTrace {
	t := &errorTrace{sums: n.PerUnit(), scaled: n.PerUnit(), z: make([]float64, widest)}
	for _, layer := range n.Layers {
		w := layer.Width()
		t.layers = append(t.layers, layerTrace{make([]kernel.Line, 2*w), make([]kernel.Line, 2*w), make([]bool, w), NewCoefficients(w)})
	}
	return t
}

func setLines(lines []kernel.Line, k int, slope, size float64) {
	lines[2*k], lines[2*k+1] = kernel.Line{Slope: slope, Shift: size}, kernel.Line{Slope: slope, Shift: -size}
}

// sharpen narrows the scores' radii. It first traces the scores alone, and if that
// is not enough, also the layers whose radii have grown too large.
func (e *Encloser) sharpen(n *Graph, x []float64) {
	if e.errors == nil {
		e.errors = newErrorTrace(n, len(e.size))
	}
	if e.traceLayers(n, x, 0); !e.sharp(n, x) {
		e.traceLayers(n, x, maxTraceWork)
	}
}

// traceLayers encloses every layer afresh. Where the budget does not allow for a whole
// layer, it traces only the units on whose enclosures the activation bends.
func (e *Encloser) traceLayers(n *Graph, x []float64, budget int64) {
	e.errors.tiny = 0
	weights, traced := int64(0), 0
	for l := range n.Layers {
		layer := &n.Layers[l]
		for _, t := range layer.Terms {
			weights += int64(t.W.Entries())
		}
		e.sum(e.Z[l], e.ZRad[l], layer, x, e.hRad)
		e.boundSums(layer, l, x)
		if l == len(n.Layers)-1 {
			e.trace(n, l, e.unitsToTrace(layer, l, true), math.MaxInt64)
			return
		}
		if budget > 0 && l > traced+1 && !(MaxAbs(e.ZRad[l]) <= driftLimit*MaxAbs(e.Z[l])) {
			whole := weights*int64(layer.Width()) <= budget
			if budget = e.trace(n, l, e.unitsToTrace(layer, l, whole), budget); whole {
				traced = l
			}
		}
		e.activate(n, l)
		e.boundRests(n, l)
	}
}

// unitsToTrace lists all the units of layer l, or those whose slopes are in doubt, with
// those of one block together.
func (e *Encloser) unitsToTrace(layer *Layer, l int, all bool) []int32 {
	units := layer.UnitsByBlock(e.errors.units[:0])
	if e.errors.units = units; all || layer.Op != nil {
		return units
	}
	return slices.DeleteFunc(units, func(k int32) bool {
		return layer.Act.Enclose(2, ball(e.Z[l][k], e.ZRad[l][k])) == interval.I{}
	})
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
		lt := &t.layers[l]
		setLines(lt.outputs, k, d[k], rest)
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

// trace narrows the radii of some pre-activations of a layer, and returns what is left of the budget.
func (e *Encloser) trace(n *Graph, top int, units []int32, budget int64) int64 {
	t, grow := e.errors, 1+4*float64(e.units()+8)*0x1p-53
	for batch := range slices.Chunk(units, traceUnits) {
		if budget <= 0 {
			break
		}
		for l := range top + 1 {
			t.layers[l].adjoints.Reset(len(batch))
		}
		for i, k := range batch {
			t.layers[top].adjoints.Of(k)[i] = 1
		}
		var rad [traceUnits]float64
		for l := top; l >= 0; l-- {
			layer, lt := &n.Layers[l], &t.layers[l]
			adj := &lt.adjoints
			if l < top {
				adj.Repeat(layer, lt.idle)
				kernel.BySign(adj.Values, adj.Units, lt.outputs, rad[:adj.Values.Cols])
			}
			kernel.BySign(adj.Values, adj.Units, lt.sums, rad[:adj.Values.Cols])
			for _, term := range layer.Terms {
				if term.From != Input {
					from := &t.layers[term.From]
					budget -= from.adjoints.AddProduct(adj, term.W, from.idle)
				}
			}
		}
		for i, k := range batch {
			if r := (rad[i] + t.tiny) * grow; r < e.ZRad[top][k] {
				e.ZRad[top][k] = r
			}
		}
	}
	return budget
}
