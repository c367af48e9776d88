// Package relax bounds a network over a region by linear functions: each unit
// lies between two lines, and these are substituted back to the input. Every
// bound is proved, with rounding, weight radii and Dev accounted for. The
// derivation is in docs/proofs/linear.md.
//
// slope.go and outline.go, and the choices of radii and of a cut's weight, are
// heuristics: the proof holds whatever they propose.
package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Ranges holds a range for the pre-activation of each unit of each hidden layer.
type Ranges [][]interval.I

// NewRanges returns ranges for networks shaped like n that say nothing.
func NewRanges(n *graph.Graph) Ranges {
	flat := make([]interval.I, n.Units())
	z := make(Ranges, len(n.Hidden()))
	for l := range z {
		width := n.Layers[l].Width()
		z[l], flat = flat[:width], flat[width:]
	}
	z.Set(nil)
	return z
}

// Set copies from into z. A nil from makes every range the whole line.
func (z Ranges) Set(from Ranges) {
	for l := range z {
		if from != nil {
			copy(z[l], from[l])
			continue
		}
		for k := range z[l] {
			z[l][k] = interval.Whole()
		}
	}
}

// A Cone is the lower bound Const − Slope·|v| on a function of the step v,
// which holds within the region it was made for. Slope is not negative.
type Cone struct{ Const, Slope float64 }

// At returns a lower bound on the function where |v| ≤ radius. It is never NaN.
func (c Cone) At(radius float64) float64 {
	least := interval.Down(c.Const - interval.Up(c.Slope*radius))
	if !finite(c.Const) || !finite(least) {
		return math.Inf(-1)
	}
	return least
}

// Reach returns a radius, at most limit, within which the function is positive,
// or 0 if there is none.
func (c Cone) Reach(limit float64) float64 {
	if c.At(limit) > 0 {
		return limit
	}
	if r := c.Const / c.Slope * (1 - 0x1p-48); r > 0 && r < limit && c.At(r) > 0 {
		return r
	}
	return 0
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// A Relaxer bounds the networks of one frame, on one goroutine. What its methods
// return stays valid until its next call.
type Relaxer struct {
	*plan
	multiplier

	net    *graph.Graph
	region graph.Region
	z      Ranges
	state  []layerState
	// fitting says that the pass is to fit its pools afresh.
	fitting bool
	// thorough has pools pay for eigenvalues, where otherwise they bound them cheaply.
	thorough bool
	// Once stop is closed, a pass leaves its remaining ranges to intervals.
	stop  <-chan struct{}
	eigen eigenScratch
	// tiny bounds all that underflow can take from one bound of this pass.
	tiny float64
	// step holds the batch's coefficients of the step, and consts its constants.
	step   sheet
	consts []float64
	edges  edges
	cut    cut
	batch  []int32
	// substituted has the ranges that substitution alone gave the layer in hand.
	substituted []interval.I
	cones       []Cone
	lines       lineScratch
	search      radiusSearch
}

// A layerState is what one pass has proved about a layer.
type layerState struct {
	// slack bounds the error that substituting a unit's pre-activation brings.
	slack []float64
	spans []span
	// lines holds the lower line of unit k at 2k, and the upper at 2k+1.
	lines []line
	// The unit's output lies in mid ± rad, and its magnitude is at most size.
	mid, rad, size []float64
	pool           pool
	sheet          sheet
}

// New prepares a relaxer. It costs about one pass over the weights, and copies
// those that are sparse; Clone makes more that share this work.
func New(f *graph.Frame) *Relaxer { return newRelaxer(newPlan(f)) }

// Clone returns a relaxer for another goroutine. It may be called concurrently.
func (r *Relaxer) Clone() *Relaxer { return newRelaxer(r.plan) }

func newRelaxer(p *plan) *Relaxer {
	net := p.frame.Step
	r := &Relaxer{plan: p, z: NewRanges(net), step: newSheet(net.Inputs)}
	for l := range net.Layers {
		n := net.Layers[l].Width()
		r.state = append(r.state, layerState{
			slack: make([]float64, n), spans: make([]span, n), lines: make([]line, 2*n),
			mid: make([]float64, n), rad: make([]float64, n), size: make([]float64, n),
			sheet: newSheet(n),
		})
	}
	return r
}

// Work returns the work done so far, in units of one multiplication in Gemm.
func (r *Relaxer) Work() int64 { return r.work }

// Ranges proves a range for every hidden unit of net, which frame.At made, over
// a region of finite radius. If known is not nil, only the steps that keep every
// unit within known count. A range may be infinite, but is never NaN.
func (r *Relaxer) Ranges(net *graph.Graph, region graph.Region, known Ranges) Ranges {
	r.net, r.region, r.fitting = net, region, !region.MaxNorm
	r.edges.set(region, net.Inputs)
	r.z.Set(known)
	r.restart()
	for l := range net.Hidden() {
		r.state[l].pool.fitted = 0
		r.boundSlack(l)
		r.narrowByIntervals(l)
		r.narrowBySubstitution(l)
		// Where intervals have cut a range short, the slopes that suit it are
		// steeper, and in a deep network they often do worse.
		if r.proposeSlopes(l, r.substituted); !slices.Equal(r.substituted, r.z[l]) {
			r.evalSpans(l, r.z[l])
		}
		r.drawLines(l, r.layers[l].feedsHidden)
	}
	r.boundSlack(len(net.Layers) - 1)
	r.fitting = false
	return r.z
}

func (r *Relaxer) restart() {
	r.tiny, r.cut.active = 0, false
	r.addTiny(1 + r.region.Radius*float64(r.net.Inputs))
}

// Margins bounds the score of class less that of each rival, for the steps that
// counted in the last call of Ranges.
func (r *Relaxer) Margins(class int, rivals []int) []Cone {
	r.cones = r.cones[:0]
	last := len(r.layers) - 1
	for len(rivals) > 0 {
		n := min(len(rivals), 2*r.batchUnits)
		r.begin(n)
		for i, rival := range rivals[:n] {
			r.seed(i, 1, last, int32(class))
			r.seed(i, -1, last, int32(rival))
		}
		r.substitute(last)
		for i := range n {
			r.cones = append(r.cones, r.cone(i))
		}
		rivals = rivals[n:]
	}
	return r.cones
}
