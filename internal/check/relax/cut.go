package relax

import (
	"cmp"
	"math"
	"sort"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A Multiplier tunes one unit's part in a bound. Any values are valid. A unit without
// one gets its own slope if it is linear, and otherwise level lines.
type Multiplier struct {
	Layer, Unit int32
	// Slope has the slopes of the lines under σ and under −σ.
	Slope [2]float64
	// Push is the Lagrange multiplier of the unit's range: positive for its
	// upper end, and negative for its lower.
	Push float64
}

// InOrder reports whether multipliers are for distinct units, in order, below a layer.
func InOrder(m []Multiplier, top int) bool {
	for i := 1; i < len(m); i++ {
		if cmp.Or(cmp.Compare(m[i-1].Layer, m[i].Layer), cmp.Compare(m[i-1].Unit, m[i].Unit)) >= 0 {
			return false
		}
	}
	return len(m) == 0 || m[0].Layer >= 0 && int(m[len(m)-1].Layer) < top
}

// ofLayer returns the multipliers of layer l.
func ofLayer(m []Multiplier, l int) []Multiplier {
	from := func(l int) int { return sort.Search(len(m), func(i int) bool { return int(m[i].Layer) >= l }) }
	return m[from(l):from(l+1)]
}

// A cut is the half-space offset + normal·v ≤ 0, in the coordinates coords of the
// step, outside which the objective is proved positive.
type cut struct {
	active bool
	coords []int32
	normal []float64
	offset float64
	// length is the normal's Euclidean norm, and size bounds the absolute values
	// of all the cut's terms together.
	length, size float64
	// depth and lean are the cosine and cotangent of the half-angle of the cap
	// that the cut leaves.
	depth, lean float64
}

// MaxMixture is the most margins that an objective mixes.
const MaxMixture = 32

// An Objective is a mixture of margins on the units of one layer. Where it is
// positive, so is one of them.
type Objective struct {
	Layer   int
	Margins []graph.Margin
	// Only the first MaxMixture weights that are positive count.
	Weights []float64
}

// Tuned bounds the objective for those steps of a region that keep every unit within both
// outer and z. The multipliers must be [InOrder]. It is quickest if many calls share their
// outer ranges, which must never be changed afterwards, and nor must net.
func (r *Relaxer) Tuned(net *graph.Graph, region question.Region, outer, z Ranges, o Objective, m []Multiplier) Cone {
	last := o.Layer
	if !InOrder(m, last) {
		panic("relax: the multipliers are out of order")
	}
	r.enter(net, region, z)
	r.useBaseline(outer)
	for l := range last + 1 {
		if copy(r.state[l].slack, r.baseline.layers[l].slack); l < last {
			r.redrawLines(l, ofLayer(m, l))
		}
	}
	r.cut.coords = r.all[:r.net.Inputs]
	if InRowSpace(r.frame, r.region) {
		r.cut.coords = r.all[:r.frame.A.Cols]
	}
	r.begin(1)
	r.step.Admit(r.cut.coords)
	for i, mixed := 0, 0; i < min(len(o.Margins), len(o.Weights)) && mixed < MaxMixture; i++ {
		if w := o.Weights[i]; w > 0 && w <= 1 {
			r.seedMargin(0, w, last, o.Margins[i])
			mixed++
		}
	}
	r.expand(last)
	for l := last - 1; l >= 0; l-- {
		r.through(l)
		r.consts[0] += r.push(l, ofLayer(m, l))
		r.expand(l)
	}
	r.listFunctions()
	cone := r.cone(0)
	r.keepCut(cone)
	return cone
}

// push adds Push·(z − end) ≤ 0 for each unit of layer l to the one function of
// the batch, and returns the constant: "Multipliers" in docs/proofs/branching.md.
func (r *Relaxer) push(l int, m []Multiplier) float64 {
	st, sum := &r.state[l], 0.0
	for _, mk := range m {
		k, push := mk.Unit, mk.Push
		if push == 0 {
			continue
		}
		z, bias := r.z[l][k], r.net.Layers[l].Bias[k]
		end := z.Hi
		if push < 0 {
			end = z.Lo
		}
		pad := st.slack[k] + 2*r.gamma*(st.slack[k]+z.Mag()+math.Abs(bias))
		st.coefficients.Of(k)[0] += push
		sum += push*(bias-end) - math.Abs(push)*pad
	}
	r.work += int64(len(m)) * scalarWork
	return sum
}

// keepCut records the one function of the batch, which the cone bounds.
func (r *Relaxer) keepCut(cone Cone) {
	c := &r.cut
	c.normal = append(c.normal[:0], r.byFunction.Row(0)...)
	c.offset = r.offset(0)
	c.length = graph.Norm(c.normal)
	c.size = math.Abs(c.offset) + r.region.Radius*kernel.AbsSum(c.normal)
	// A box in the maximum norm is all that matters of its region, so depth counts from its middle.
	middle := c.offset
	for j := 0; j < len(r.region.Lo) && r.region.Norm == question.LInf; j++ {
		lo, hi := r.region.Side(j)
		middle += c.normal[j] * (lo/2 + hi/2)
	}
	c.depth = clamp(middle/(middle-cone.At(r.support.region.Radius)), -1, 1-1e-14)
	c.lean = c.depth / math.Sqrt(1-c.depth*c.depth)
}

// Depth follows Tuned, and says how much of the region its bound rules out: none
// at −1, half at 0 and all at 1.
func (r *Relaxer) Depth() float64 { return r.cut.depth }

// Cut follows Tuned on a region with a box. The objective is positive wherever the plane is.
func (r *Relaxer) Cut() Plane { return Plane{r.cut.normal, r.cut.offset} }

// Narrow follows Tuned. It returns ranges that hold at those of its steps where
// the objective is not positive. One is empty if there is proved to be none.
func (r *Relaxer) Narrow(a Advisor) Ranges {
	r.advisor, r.cut.active = a, finite(r.cut.size)
	for l := range r.net.Hidden() {
		if !r.narrowLayer(l) {
			break
		}
		r.askSlopes(l, r.z[l])
		r.drawLines(l, r.layers[l].feedsHidden)
	}
	return r.z
}

// addCut adds a multiple of the cut, which is not positive, to function i. The
// weight is the best one for a ball, and serves well for the other regions.
func (r *Relaxer) addCut(i int) {
	c, row := &r.cut, r.byFunction.Row(i)
	along := kernel.Dot(row, c.normal) / c.length
	across := math.Sqrt(max(0, kernel.Dot(row, row)-along*along))
	weight := (across*c.lean - along) / c.length
	r.work += 6 * int64(len(row))
	if weight > 0 && finite(weight) {
		kernel.Axpy(weight, c.normal, row)
		r.consts[i] += weight*c.offset - 2*r.gamma*(weight*c.size) - weight*kernel.Tiny
	}
}
