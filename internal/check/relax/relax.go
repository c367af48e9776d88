// Package relax bounds a graph over a region by linear functions: each unit
// lies between two lines, and these are substituted back to the input. Every
// bound is proved, with rounding, weight radii and Dev accounted for. The
// derivation is in docs/proofs/linear.md.
//
// Slopes come from an advisor, and the proof holds whatever it proposes.
package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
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

// Flat returns the ranges of all layers as one slice, which shares their storage.
func (z Ranges) Flat() []interval.I {
	if len(z) == 0 {
		return nil
	}
	return z[0][:cap(z[0])]
}

// Empty reports whether some unit has no value left.
func (z Ranges) Empty() bool { return slices.ContainsFunc(z.Flat(), interval.I.Empty) }

// An Advisor proposes what a pass does not choose itself.
type Advisor struct {
	// Slopes sets dst to a slope for the line under each unit of a layer, and then to one
	// for the line under its negative. They should suit the spans.
	Slopes func(dst []float64, layer int, over []Span)
	// Eigenvalue estimates the largest of a symmetric matrix, from below. If it is nil,
	// pools bound their eigenvalues cheaply instead.
	Eigenvalue func(m kernel.Mat) float64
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
	*Plan
	// work counts the multiplications so far.
	work int64

	net *graph.Graph
	// region holds every valid step, in the plain norm. Only the support knows of a lattice.
	region question.Region
	z      Ranges
	state  []layerState
	// fitting says that the pass is to fit its pools afresh.
	fitting bool
	advisor Advisor
	// Once stop is closed, a pass gives up.
	stop  <-chan struct{}
	eigen eigenScratch
	// tiny bounds all that underflow can take from one bound of this pass.
	tiny float64
	// The batch has that many functions. step holds their coefficients of the step, and
	// byFunction the same transposed; consts holds their constants.
	functions  int
	byFunction kernel.Mat
	least      []float64
	step       graph.Coefficients
	consts     []float64
	support    Support
	cut        cut
	baseline   baseline
	batch      []int32
	// centre has the values at the step 0, if the plan is costly.
	centre *graph.Pass
	// substituted has the ranges that substitution alone gave the layer in hand.
	substituted []interval.I
	cones       []Cone
	lines       lineScratch
	planes      []Plane
	normals     kernel.Mat
}

// A layerState is what one pass has proved about a layer.
type layerState struct {
	// slack bounds the error that substituting a unit's pre-activation brings.
	slack []float64
	spans []Span
	// lines holds the lower line of unit k at 2k, and the upper at 2k+1.
	lines []line
	// The unit's output lies in mid ± rad, and its magnitude is at most size.
	mid, rad, size []float64
	pool           pool
	// idle marks the outputs that are exactly 0 and, in a layer with an Op, the further
	// operands whose lines are level. Neither needs a coefficient.
	idle         []bool
	coefficients graph.Coefficients
}

// NewRelaxer returns a relaxer. It may be called concurrently.
func (p *Plan) NewRelaxer() *Relaxer {
	net := p.frame.Step
	r := &Relaxer{Plan: p, z: NewRanges(net), step: graph.NewCoefficients(net.Inputs)}
	for l := range net.Layers {
		n := net.Layers[l].Width()
		r.state = append(r.state, layerState{
			slack: make([]float64, n), spans: make([]Span, n), lines: make([]line, 2*n),
			mid: make([]float64, n), rad: make([]float64, n), size: make([]float64, n),
			idle: make([]bool, n), coefficients: graph.NewCoefficients(n),
		})
	}
	return r
}

// Work returns the work done so far, in units of one multiplication in Gemm.
func (r *Relaxer) Work() int64 { return r.work }

// Ranges proves a range for every hidden unit of net, which frame.At made, over
// a region of finite radius. If known is not nil, only the steps that keep every
// unit within known count. A range may be infinite, but is never NaN; if one is empty,
// no step counts. It reports false if stop is closed first.
func (r *Relaxer) Ranges(net *graph.Graph, region question.Region, known Ranges, a Advisor, stop <-chan struct{}) (z Ranges, done bool) {
	r.enter(net, region, known)
	r.advisor, r.stop, r.fitting = a, stop, region.Norm == question.L2
	for l := range net.Hidden() {
		if !r.narrowLayer(l) || r.stopped() {
			return r.z, !r.stopped()
		}
		// Where intervals have cut a range short, the slopes that suit it are steeper, and in a deep
		// network they often do worse. But a wider range may leave a domain, or tilt a product's planes.
		if r.layers[l].partial || net.Layers[l].Op == (graph.Product{}) {
			copy(r.substituted, r.z[l])
		}
		if r.askSlopes(l, r.substituted); !slices.Equal(r.substituted, r.z[l]) {
			r.evalSpans(l, r.z[l])
		}
		r.drawLines(l, r.layers[l].feedsHidden)
	}
	r.boundSlack(len(net.Layers) - 1)
	return r.z, true
}

// enter starts a pass that owes nothing to earlier ones.
func (r *Relaxer) enter(net *graph.Graph, region question.Region, known Ranges) {
	if r.costly && r.net != net {
		if r.centre == nil {
			r.centre = graph.NewPass(net)
		}
		r.centre.Forward(net, make([]float64, net.Inputs))
	}
	r.net, r.region, r.advisor, r.stop = net, region.Plain(), Advisor{}, nil
	r.support.Set(region, net.Inputs)
	r.z.Set(known)
	for l := range r.state {
		r.state[l].pool.fitted = 0
	}
	r.tiny, r.fitting, r.cut.active = 0, false, false
	r.addTiny(1 + r.region.Radius*float64(net.Inputs))
}

// narrowLayer narrows the ranges of layer l, and reports whether every unit has a value left.
func (r *Relaxer) narrowLayer(l int) bool {
	r.boundSlack(l)
	r.narrowByIntervals(l)
	r.narrowBySubstitution(l)
	return !slices.ContainsFunc(r.z[l], interval.I.Empty)
}

// Margins bounds each margin, for the steps that counted in the last call of Ranges.
// The planes have no normals unless its region has a box.
func (r *Relaxer) Margins(margins []graph.Margin) ([]Cone, []Plane) {
	r.cones, r.planes = r.cones[:0], r.planes[:0]
	if r.region.Lo != nil {
		r.normals.Resize(len(margins), r.net.Inputs)
	}
	last := len(r.layers) - 1
	for batch := range slices.Chunk(margins, 2*r.batchUnits) {
		r.begin(len(batch))
		for i, m := range batch {
			r.seedMargin(i, 1, last, m)
		}
		r.substitute(last)
		r.listFunctions()
		for i := range batch {
			var plane Plane
			if r.region.Lo != nil {
				plane = r.plane(r.normals.Row(len(r.cones)), i)
			}
			r.cones, r.planes = append(r.cones, r.cone(i)), append(r.planes, plane)
		}
	}
	return r.cones, r.planes
}
