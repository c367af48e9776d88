package relax

import (
	"math"
	"reflect"
	"sync"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A plan holds all that depends on the frame alone. It is immutable.
type plan struct {
	frame  *graph.Frame
	layers []layerPlan
	// gamma bounds the relative rounding of any sum in a pass.
	gamma float64
	// batchUnits is the most units whose ranges are found together.
	batchUnits int
	// all counts from 0 through the widest of the layers and the step.
	all []int32
}

type layerPlan struct {
	// curves holds σ and −σ.
	curves [2]*curve
	// sags returns the tables of newSags.
	sags func() [2][]float64
	// straight lists the pieces on which σ is linear.
	straight []activation.Piece
	// feedsHidden says that another hidden layer reads this one.
	feedsHidden bool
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

func newPlan(f *graph.Frame) *plan {
	net := f.Step
	p := &plan{
		frame:      f,
		layers:     make([]layerPlan, len(net.Layers)),
		batchUnits: min(manyUnits, 1+maxSheetValues/(2*(net.Inputs+net.Units()+net.Classes()))),
		all:        graph.Count(0, net.Inputs+net.Units()),
		gamma:      interval.Gamma(2*(net.Inputs+net.Units()+net.Classes()) + 32),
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
			if layer.Act != nil {
				p.layers[t.From].feedsHidden = true
			}
		}
		p.planPool(l)
		lp.order = graph.Count(0, layer.Width())
		if o := lp.leading(); o != nil {
			lp.order = lp.order[:0]
			for _, b := range o.Blocks {
				lp.order = append(lp.order, b.Rows...)
			}
		}
	}
	return p
}

// leading returns the matrix whose blocks decide which units share a batch:
// the one with the fewest blocks, since its rows have most in common.
func (lp *layerPlan) leading() *graph.Matrix {
	best := lp.input
	for _, t := range lp.terms {
		if best == nil || len(t.W.Blocks) < len(best.Blocks) {
			best = t.W
		}
	}
	return best
}

func (p *plan) planActivation(l int) {
	layers, lp := p.frame.Step.Layers, &p.layers[l]
	act := layers[l].Act
	if act == nil {
		return
	}
	for _, piece := range act.Shape() {
		if piece.Kind == activation.Linear {
			lp.straight = append(lp.straight, piece)
		}
	}
	if reflect.ValueOf(act).Comparable() {
		for earlier := range l {
			if layers[earlier].Act == act {
				lp.curves, lp.sags = p.layers[earlier].curves, p.layers[earlier].sags
				return
			}
		}
	}
	lp.curves = [2]*curve{newCurve(act, 1), newCurve(act, -1)}
	lp.sags = sync.OnceValue(func() [2][]float64 { return newSags(act) })
}

func (p *plan) planInput(l int, w *graph.Matrix) {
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

// IsLinear reports whether the activation of layer l is linear on all of z.
func (r *Relaxer) IsLinear(l int, z interval.I) bool {
	for _, p := range r.layers[l].straight {
		if p.Lo <= z.Lo && z.Hi <= p.Hi {
			return true
		}
	}
	return false
}
