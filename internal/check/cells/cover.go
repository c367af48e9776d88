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
	// Root is the first cell.
	Root subdivide.Box
	// A Flat cover uses no curvature, and cuts each cell across its widest side.
	Flat bool
}

// A Cover holds cells, numbered from 0, that together hold every bad step of a region.
// None is shorter than the bound of its cell.
type Cover struct {
	Geometry
	goal  question.Goal
	cells []cell
	enc   subdivide.Encloser
	boxes [2]subdivide.Box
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
func (c *Basis) NewCover(q question.Question, radius float64, curved bool) *Cover {
	margins := slices.Concat(q.Goal...)
	if q.Region.Lattice != nil || q.Region.Norm == question.L1 {
		return nil
	}
	if len(margins) == 0 || len(margins) > maxMargins || slices.ContainsFunc(q.Goal, func(c question.Clause) bool { return len(c) == 0 }) {
		return nil
	}
	g := Geometry{Region: q.Region.Within(radius), Basis: c.basis, Norm: q.Region.Norm, Stretch: 1, Field: q.Net, Flat: !curved}
	if c.basis == nil {
		g.Root.N = q.Net.Inputs
		for j := range g.Root.N {
			g.Root.X[j].Lo, g.Root.X[j].Hi = g.Region.Side(j)
		}
	} else {
		g.Norm = question.L2
		g.Field, g.Root, g.Stretch = c.reduce(q.Net, g.Region)
	}
	if slices.ContainsFunc(g.Root.X[:], func(side interval.I) bool { return !(side.Mag() < 0x1p500) }) {
		return nil
	}
	g.Field = subdivide.WithMargins(g.Field, margins...)
	return &Cover{
		Geometry: g, goal: q.Goal, cells: []cell{{box: g.Root}},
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
	Box   subdivide.Box
	Bound float64
	// Blurred is set if every margin of unknown sign is lost in its rounding.
	Blurred bool
}

// Halve cuts a cell across an axis. The lower half keeps its number.
func (c *Cover) Halve(id, axis int, advise Advisor) (halves [2]Half, ok bool) {
	if id < 0 || id >= len(c.cells) || axis < 0 || axis >= c.Field.Inputs {
		return halves, false
	}
	whole := c.cells[id]
	if c.Flat {
		axis = whole.box.Widest()
	}
	lo, hi, ok := whole.box.Cut(axis)
	if !ok {
		return halves, false
	}
	boxes := append(c.boxes[:0], lo, hi)
	c.enc.Enclose(boxes, c.jets)
	c.cells, c.lower = append(c.cells, cell{}), math.NaN()
	for i, id := range [2]int{id, len(c.cells) - 1} {
		jets := c.jets[i*len(c.jets)/2:][:len(c.jets)/2]
		c.cells[id] = c.narrow(Query{Half: i, Box: boxes[i], Known: whole.bound}, jets, advise)
		halves[i] = Half{id, c.cells[id].box, c.cells[id].bound, blurred(jets)}
	}
	return halves, true
}

// narrow returns a cell that holds every bad step of the query's box within the region's radius.
func (c *Cover) narrow(q Query, jets []subdivide.Jet, advise Advisor) cell {
	kept, found := cell{q.Box, math.Inf(1)}, false
	for clause, margins := range c.goal {
		q.Clause, q.Margins, jets = clause, jets[:len(margins)], jets[len(margins):]
		if excluded(q.Margins) {
			continue
		}
		part := cell{box: q.Box}
		if m := advise(q); c.Curved(q.Margins) {
			var l lagrangian
			if l.set(&q.Box, &q.Margins[0], m.S); !l.confine(&part.box, interval.Up(c.Stretch*c.Region.Radius)) {
				continue
			}
			part.bound = max(q.Known, c.Unreduce(l.distance()))
		} else {
			part.bound = c.flatBound(&q, m)
		}
		if found {
			part = cell{kept.box.Hull(part.box), min(kept.bound, part.bound)}
		}
		kept, found = part, true
	}
	return kept
}

// excluded reports whether one of a clause's margins is positive throughout its box.
func excluded(margins []subdivide.Jet) bool {
	for i := range margins {
		if margins[i].Value.Lo > 0 {
			return true
		}
	}
	return false
}

// flatBound returns a lower bound on the length of a step in the box at which the clause holds.
func (c *Cover) flatBound(q *Query, m Multipliers) float64 {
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

// Curved reports whether a clause with these jets is bounded with its curvature, and not by a halfspace.
func (g *Geometry) Curved(margins []subdivide.Jet) bool {
	return !g.Flat && len(margins) == 1 && margins[0].Smooth && g.Region.Norm == question.L2 && (g.Basis == nil || g.Region.Lo == nil)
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
