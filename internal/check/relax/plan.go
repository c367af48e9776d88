package relax

import (
	"math"
	"reflect"
	"sort"
	"sync"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Plan holds all that depends on the frame alone. It is immutable.
type Plan struct {
	frame  *graph.Frame
	layers []layerPlan
	// gamma bounds the relative rounding of any sum in a pass.
	gamma float64
	// batchUnits is the most units whose ranges are found together.
	batchUnits int
	// costly says that a pass may take a minute.
	costly bool
	// all counts from 0 through the widest of the layers and the step.
	all []int32
}

type layerPlan struct {
	// curves holds σ and −σ.
	curves [2]*Curve
	// concavity returns the tables of newConcavity.
	concavity func() [2][]float64
	// straight lists the pieces on which σ is linear.
	straight []straight
	// zero is a piece on which the output is exactly 0, or nil.
	zero *interval.I
	// partial says that σ is undefined somewhere.
	partial bool
	// feedsHidden says that another hidden layer reads this one.
	feedsHidden bool
	// copies says that the layer multiplies plain copies of activations' outputs, as attention
	// does, and copied that such a layer reads this one. Each is then bounded once, at its source.
	copies, copied bool
	// terms holds those that read a layer.
	terms []graph.Term
	// input is the term that reads the step, or nil, and reduced is the same in
	// the row space, or nil if there is none.
	input, reduced *graph.Matrix
	// For each unit, that term has these Euclidean and absolute-sum norms, and
	// it errs by at most inputErr times the radius.
	norm2, norm1, inputErr []float64
	// A pooled first layer has overlaps; a pooled deeper one fits a matrix each pass.
	overlaps []float64
	fits     bool
	// order lists the units so that those of one block stand together.
	order []int32
}

// costlyPass is the product of a graph's weights and units, which bounds the work of a pass,
// from which the pass is arranged to save work and not overhead. ResNet-20 has seven times as much.
const costlyPass = 1 << 40

// Costly reports whether there is time for only a few passes.
func (p *Plan) Costly() bool { return p.costly }

// NewPlan prepares a frame. It costs about one pass over the weights.
func NewPlan(f *graph.Frame) *Plan {
	net := f.Step
	p := &Plan{
		frame:      f,
		costly:     float64(net.Weights())*float64(net.Units()) > costlyPass,
		layers:     make([]layerPlan, len(net.Layers)),
		batchUnits: min(manyUnits, 1+maxCoefficients/(2*(net.Inputs+net.Units()+net.Classes()))),
		all:        graph.Count(0, net.Inputs+net.Units()),
		gamma:      interval.Gamma(2*(net.Inputs+net.Units()+net.Classes()) + 32 + 4*MaxMixture),
	}
	for l := range net.Layers {
		layer, lp := &net.Layers[l], &p.layers[l]
		p.planActivation(l)
		for _, t := range layer.Terms {
			if t.From == graph.Input {
				p.planInput(l, t.W)
				continue
			}
			lp.terms = append(lp.terms, t)
			if l < len(net.Layers)-1 {
				p.layers[t.From].feedsHidden = true
			}
		}
		p.planPool(l)
		p.planCopies(l)
		lp.order = layer.UnitsByBlock(nil)
	}
	return p
}

func (p *Plan) planActivation(l int) {
	layers, lp := p.frame.Step.Layers, &p.layers[l]
	act := layers[l].Act
	if act == nil {
		return
	}
	for _, piece := range act.Shape() {
		if piece.Kind == activation.Linear {
			lp.straight = append(lp.straight, newStraight(act, piece))
			if z := (interval.I{Lo: piece.Lo, Hi: piece.Hi}); layers[l].Dev == 0 && act.Enclose(0, z) == (interval.I{}) {
				lp.zero = &z
			}
		}
		lp.partial = lp.partial || piece.Kind == activation.Undefined
	}
	if reflect.ValueOf(act).Comparable() {
		for earlier := range l {
			if layers[earlier].Act == act {
				lp.curves, lp.concavity = p.layers[earlier].curves, p.layers[earlier].concavity
				return
			}
		}
	}
	lp.curves = [2]*Curve{newCurve(act, 1), newCurve(act, -1)}
	lp.concavity = sync.OnceValue(func() [2][]float64 { return newConcavity(act) })
}

func (p *Plan) planCopies(l int) {
	layers, lp, entries := p.frame.Step.Layers, &p.layers[l], 0
	for _, t := range layers[l].Terms {
		if entries += t.W.Entries(); t.From == graph.Input || layers[t.From].Op != nil {
			return
		}
	}
	if lp.copies = layers[l].Op == (graph.Product{}) && entries <= layers[l].Width(); lp.copies {
		for _, t := range lp.terms {
			p.layers[t.From].copied = true
		}
	}
}

func (p *Plan) planInput(l int, w *graph.Matrix) {
	f, lp := p.frame, &p.layers[l]
	lp.input, lp.norm2 = w, f.Block(f.Norms, l)
	if f.Reduced {
		lp.reduced = trianglePanels(f.A, f.Offset[l], w.Rows)
	}
	ones := make([]float64, w.Cols)
	for j := range ones {
		ones[j] = 1
	}
	lp.norm1, lp.inputErr = make([]float64, w.Rows), make([]float64, w.Rows)
	w.AddAbs(lp.norm1, ones)
	w.AddRad(lp.inputErr, ones)
	for k := range lp.norm1 {
		lp.norm1[k] *= 1 + 2*p.gamma
		lp.inputErr[k] += p.gamma * math.Max(lp.norm1[k], lp.norm2[k])
	}
}

// panel is the height of the blocks into which a triangular matrix is cut.
const panel = 48

// trianglePanels returns n rows of the lower triangular a, from row first on,
// with most of their zeros left out.
func trianglePanels(a kernel.Mat, first, n int) *graph.Matrix {
	var blocks []graph.Block
	for i := 0; i < n; i += panel {
		end := min(i+panel, n)
		blocks = append(blocks, graph.Block{Rows: graph.Count(i, end), Cols: graph.Count(0, first+end), W: a.View(first+i, 0, end-i, first+end)})
	}
	return graph.Blocked(n, a.Cols, blocks)
}

// A straight is a piece on which σ is linear, with its slope as computed.
type straight struct{ lo, hi, slope float64 }

func newStraight(act activation.Func, p activation.Piece) straight {
	var h, d [1]float64
	act.Eval(h[:], d[:], []float64{min(max(p.Lo, -math.MaxFloat32), p.Hi)/2 + max(min(p.Hi, math.MaxFloat32), p.Lo)/2})
	return straight{p.Lo, p.Hi, d[0]}
}

// Curve returns σ of layer l if side is 0, and −σ if it is 1. It is nil for a product or a maximum.
func (p *Plan) Curve(l, side int) *Curve { return p.layers[l].curves[side] }

// Linear reports whether, over the ranges z of layer l, its outputs are linear in unit k.
// If so, it returns about that slope.
func (p *Plan) Linear(l, k int, z []interval.I) (slope float64, ok bool) {
	layer := &p.frame.Step.Layers[l]
	if layer.Op != nil {
		var buf [16]interval.I
		m := layer.Outputs()
		s := layer.Op.Slope(k/m, graph.Operands(buf[:0], layer, k%m, z))
		return s.Lo, s.Lo == s.Hi
	}
	return p.Straight(l, z[k])
}

// Straight reports whether the activation of layer l is linear on all of z, with about that slope.
func (p *Plan) Straight(l int, z interval.I) (slope float64, ok bool) {
	pieces := p.layers[l].straight
	if i := firstToReach(len(pieces), z.Hi, func(i int) float64 { return pieces[i].hi }); i < len(pieces) {
		return pieces[i].slope, pieces[i].lo <= z.Lo && z.Hi <= pieces[i].hi
	}
	return 0, false
}

// firstToReach returns the first of n rising ends that is at least x, or n.
func firstToReach(n int, x float64, end func(int) float64) (i int) {
	if n > 8 {
		return sort.Search(n, func(i int) bool { return end(i) >= x })
	}
	for i < n && end(i) < x {
		i++
	}
	return i
}
