package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Multiplier tunes one unit's part in a bound. Any values are valid.
type Multiplier struct {
	// Slope has the slopes of the lines under σ and under −σ.
	Slope [2]float64
	// Push is the Lagrange multiplier of the unit's range: positive for its
	// upper end, and negative for its lower.
	Push float64
}

// A cut is the half-space offset + normal·v ≤ 0, in the coordinates of the step
// sheet, outside which the goal is proved positive.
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

// A Goal is the pre-activation of one unit of a layer less that of another. A
// unit of −1 is left out. In the last layer, it is a margin.
type Goal struct{ Layer, Plus, Minus int }

// Tuned bounds the goal for those steps that counted in the last call of Ranges
// and that keep every unit within z. It takes one multiplier for each unit below
// the goal's layer.
func (r *Relaxer) Tuned(z Ranges, goal Goal, m [][]Multiplier) Cone {
	r.z.Set(z)
	r.restart()
	last := goal.Layer
	for l := range last {
		r.boundSlack(l)
		r.takeSlopes(m[l])
		r.evalSpans(l, r.z[l])
		r.drawLines(l, false)
	}
	r.boundSlack(last)
	r.cut.coords = r.all[:r.net.Inputs]
	if InRowSpace(r.frame, r.region) {
		r.cut.coords = r.all[:r.frame.A.Cols]
	}
	r.begin(1)
	r.step.admit(r.cut.coords)
	if goal.Plus >= 0 {
		r.seed(0, 1, last, int32(goal.Plus))
	}
	if goal.Minus >= 0 {
		r.seed(0, -1, last, int32(goal.Minus))
	}
	for l := last - 1; l >= 0; l-- {
		r.state[l].sheet.admit(r.all[:len(m[l])])
		r.through(l)
		r.consts[0] += r.push(l, m[l])
		r.expand(l)
	}
	cone := r.cone(0)
	r.keepCut(cone)
	return cone
}

// push adds Push·(z − end) ≤ 0 for each unit of layer l to the one function of
// the batch, and returns the constant: "Multipliers" in docs/proofs/branching.md.
func (r *Relaxer) push(l int, m []Multiplier) float64 {
	st, sum := &r.state[l], 0.0
	row := st.sheet.row(0)
	for k := range m {
		push := m[k].Push
		if push == 0 {
			continue
		}
		z, bias := r.z[l][k], r.net.Layers[l].Bias[k]
		end := z.Hi
		if push < 0 {
			end = z.Lo
		}
		pad := st.slack[k] + 2*r.gamma*(st.slack[k]+z.Mag()+math.Abs(bias))
		row[st.sheet.column[k]] += push
		sum += push*(bias-end) - math.Abs(push)*pad
	}
	r.work += int64(len(m)) * scatterWork
	return sum
}

// keepCut records the one function of the batch, which the cone bounds.
func (r *Relaxer) keepCut(cone Cone) {
	c := &r.cut
	c.normal = append(c.normal[:0], r.step.row(0)...)
	c.offset = interval.Down(r.consts[0] - 2*r.tiny)
	if !finite(r.consts[0]) {
		// A sum that overflowed upward says nothing either.
		c.offset = math.Inf(-1)
	}
	c.length = graph.Norm(c.normal)
	c.size = math.Abs(c.offset) + r.region.Radius*kernel.AbsSum(c.normal)
	c.depth = clamp(c.offset/(c.offset-cone.At(r.region.Radius)), -1, 1-1e-14)
	c.lean = c.depth / math.Sqrt(1-c.depth*c.depth)
}

// Depth follows Tuned, and says how much of the region its bound rules out: none
// at −1, half at 0 and all at 1.
func (r *Relaxer) Depth() float64 { return r.cut.depth }

// Narrow follows Tuned. It returns ranges that hold at those of its steps where
// the goal is not positive; ok is false if there is proved to be none.
func (r *Relaxer) Narrow() (z Ranges, ok bool) {
	r.cut.active = finite(r.cut.size)
	for l := range r.net.Hidden() {
		r.boundSlack(l)
		r.narrowByIntervals(l)
		r.narrowBySubstitution(l)
		if slices.ContainsFunc(r.z[l], func(z interval.I) bool { return z.Lo > z.Hi }) {
			return nil, false
		}
		r.proposeSlopes(l, r.z[l])
		r.drawLines(l, r.layers[l].feedsHidden)
	}
	return r.z, true
}

// addCut adds a multiple of the cut, which is not positive, to function i. The
// weight is the best one for a ball, and serves well for the other regions.
func (r *Relaxer) addCut(i int) {
	c, row := &r.cut, r.step.row(i)
	along := kernel.Dot(row, c.normal) / c.length
	across := math.Sqrt(max(0, kernel.Dot(row, row)-along*along))
	weight := (across*c.lean - along) / c.length
	r.work += 6 * int64(len(row))
	if weight > 0 && finite(weight) {
		kernel.Axpy(weight, c.normal, row)
		r.consts[i] += weight*c.offset - 2*r.gamma*(weight*c.size) - weight*kernel.Tiny
	}
}
