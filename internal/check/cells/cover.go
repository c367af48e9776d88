// Package cells bounds a distance on boxes that cover a region, for a graph that
// depends on few directions of the step. See docs/proofs/cells.md.
package cells

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
)

// maxMargins limits the margins that a cell encloses.
const maxMargins = 4096

// Geometry relates a cover's cells to the steps of its region.
type Geometry struct {
	Region question.Region
	// Basis is nil if the cells are boxes of steps. Otherwise they are in u = Basis·v.
	Basis [][]float64
	// A step is at least as long as the Norm of its point, over Stretch.
	Norm    question.Norm
	Stretch float64
	// Field has one output for each margin of each clause, as a function of the point.
	Field *graph.Graph
}

// A Cover holds cells, numbered from 0, that together hold every step of a region.
// No bad step is shorter than the bound of its cell.
type Cover struct {
	Geometry
	goal  question.Goal
	cells []cell
	enc   subdivide.Encloser
	jets  []subdivide.Jet
	// lower is the least bound, or NaN if that has to be found again.
	lower float64
}

type cell struct {
	box   subdivide.Box
	bound float64
}

// NewCover returns one cell for the steps within a radius, or nil if they are too
// far or the goal does not suit.
func (c *Basis) NewCover(q question.Question, radius float64) *Cover {
	margins := slices.Concat(q.Goal...)
	if q.Region.Lattice != nil || q.Region.Norm == question.L1 {
		return nil
	}
	if len(margins) == 0 || len(margins) > maxMargins || slices.ContainsFunc(q.Goal, func(c question.Clause) bool { return len(c) == 0 }) {
		return nil
	}
	g := Geometry{Region: q.Region.Within(radius), Basis: c.basis, Norm: q.Region.Norm, Stretch: 1, Field: q.Net}
	var root subdivide.Box
	if c.basis == nil {
		root.N = q.Net.Inputs
		for j := range root.N {
			root.X[j].Lo, root.X[j].Hi = g.Region.Side(j)
		}
	} else {
		g.Norm = question.L2
		g.Field, root, g.Stretch = c.reduce(q.Net, g.Region)
	}
	if slices.ContainsFunc(root.X[:], func(side interval.I) bool { return !(side.Mag() < 0x1p500) }) {
		return nil
	}
	g.Field = subdivide.WithMargins(g.Field, margins...)
	return &Cover{
		Geometry: g, goal: q.Goal, cells: []cell{{box: root}},
		enc: subdivide.Network(g.Field).NewEncloser(), jets: make([]subdivide.Jet, 2*len(margins)),
	}
}

// Lower returns a radius within which no step is bad.
func (c *Cover) Lower() float64 {
	if math.IsNaN(c.lower) {
		c.lower = c.Region.Radius
		for i := range c.cells {
			c.lower = min(c.lower, c.cells[i].bound)
		}
	}
	return c.lower
}

// Bytes is about the memory that the cells take. The cover may be nil.
func (c *Cover) Bytes() int {
	if c == nil {
		return 0
	}
	return len(c.cells) * (16 + 16*subdivide.MaxDim)
}

// A Query asks for the multipliers of one clause, in one half of a cell.
type Query struct {
	Half, Clause int
	Box          subdivide.Box
	// Margins has the jets of the clause's margins on the box.
	Margins []subdivide.Jet
	// Known is the bound that the whole cell had.
	Known float64
}

// Multipliers tune the bound for one clause. Any values are valid.
type Multipliers struct {
	// The half-space used is that of margin First, mixed with this Share of Second's.
	First, Second int
	Share         float64
	// S is the multiplier of [Halfspace.Distance].
	S float64
	// If T is not 0, the plane Lambda may keep the cell beyond that radius. Mu is the
	// half-space's multiplier then, and Scale that of the ball.
	T, Mu, Scale float64
	Lambda       subdivide.Point
}

// An Advisor proposes multipliers.
type Advisor func(Query) Multipliers

// A Half describes one part of a cell that was cut.
type Half struct {
	Cell  int
	Bound float64
	// Blurred is set if every margin of unknown sign is lost in its rounding.
	Blurred bool
}

// Halve cuts a cell across its widest side. The lower half keeps its number.
func (c *Cover) Halve(id int, advise Advisor) (halves [2]Half, ok bool) {
	if id < 0 || id >= len(c.cells) {
		return halves, false
	}
	whole := c.cells[id]
	lo, hi, ok := whole.box.CutWidest()
	if !ok {
		return halves, false
	}
	boxes := []subdivide.Box{lo, hi}
	c.enc.Enclose(boxes, c.jets)
	c.cells, c.lower = append(c.cells, cell{}), math.NaN()
	for i, id := range [2]int{id, len(c.cells) - 1} {
		jets, least := c.jets[i*len(c.jets)/2:][:len(c.jets)/2], math.Inf(1)
		halves[i] = Half{Cell: id, Blurred: blurred(jets)}
		for clause, margins := range c.goal {
			q := Query{i, clause, boxes[i], jets[:len(margins)], whole.bound}
			if jets = jets[len(margins):]; !slices.ContainsFunc(q.Margins, func(j subdivide.Jet) bool { return j.Value.Lo > 0 }) {
				least = min(least, c.bound(&q, advise(q)))
			}
		}
		c.cells[id], halves[i].Bound = cell{boxes[i], least}, least
	}
	return halves, true
}

// bound returns a lower bound on the length of a step in the box at which the clause holds.
func (c *Cover) bound(q *Query, m Multipliers) float64 {
	cut := NewHalfspace(q.Box, &q.Margins[m.First])
	if m.Share > 0 {
		cut = cut.Mix(NewHalfspace(q.Box, &q.Margins[m.Second]), m.Share, q.Box)
	}
	bound := c.Unreduce(cut.Distance(q.Box, c.Norm, m.S))
	if c.Basis != nil && m.T > bound && c.separates(q.Box, cut, m) {
		bound = m.T
	}
	if bound > q.Known {
		return bound
	}
	return q.Known
}

// Unreduce turns a lower bound on the norm of a point into one on its steps.
func (g *Geometry) Unreduce(bound float64) float64 {
	if g.Basis == nil || math.IsInf(bound, 1) {
		return bound
	}
	return interval.Down(bound / g.Stretch)
}

// separates proves that λ·u is larger on the part of the cell behind the cut than
// at any step within m.T: "Low rank" in docs/proofs/cells.md.
func (c *Cover) separates(box subdivide.Box, cut Halfspace, m Multipliers) bool {
	linear := math.IsInf(m.Scale, 1)
	if !(m.Mu >= 0 && m.Scale > 0 && m.T+m.Mu+graph.MaxAbs(m.Lambda[:]) <= math.MaxFloat64) || !linear && c.Region.Norm != question.L2 {
		return false
	}
	gap := interval.Point(cut.Outer).Scale(-m.Mu)
	for j, x := range box.X[:box.N] {
		gap = gap.Add(interval.Point(cut.Normal[j]).Scale(m.Mu).Shift(m.Lambda[j]).Mul(x))
	}
	var squares interval.I
	for i := range c.Basis[0] {
		var w, side interval.I
		for k, b := range c.Basis {
			w = w.Add(interval.Point(b[i]).Scale(m.Lambda[k]))
		}
		if side.Lo, side.Hi = c.Region.Within(m.T).Side(i); linear {
			gap = gap.Sub(w.Mul(side))
		} else {
			w = w.Scale(m.Scale)
			squares = squares.Add(w.Sqr().Sub(side.Sub(w).Sqr()))
		}
	}
	if !linear {
		gap = gap.Sub(squares.Add(interval.Point(m.T).Sqr()).Div(interval.Point(m.Scale).Scale(2)))
	}
	return gap.Lo > 0
}

func blurred(margins []subdivide.Jet) (lost bool) {
	for i := range margins {
		if m := &margins[i]; m.Value.Sign() == 0 {
			if lost = m.Blurred(); !lost {
				break
			}
		}
	}
	return lost
}
