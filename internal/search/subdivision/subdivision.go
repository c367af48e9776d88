// Package subdivision closes a bracket in few directions, by halving the ledger's
// cells, nearest first. See docs/proofs/cells.md.
package subdivision

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/cells"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/queue"
	"github.com/tubular/tubular/internal/subdivide"
)

// A Result is what subdivision found.
type Result struct {
	// Step, if not nil, seems to make Clause hold within the radius. It is not proved.
	Step   []float64
	Clause int
	// Work is what is left of the budget.
	Work float64
}

// A search is the state of one call of Run.
type search struct {
	*cells.Geometry
	Result
	goal question.Goal
	// w and v are room for two steps.
	w, v  []float64
	pass  *graph.Pass
	upper float64
	// halves holds, for each half of the cell in hand, the jets of the clause with the least bound.
	halves [2]struct {
		bound   float64
		margins []subdivide.Jet
	}
}

// An openCell may hold a nearer crossing. It is to be cut across the axis.
type openCell struct {
	cell, axis int
	bound      float64
	blurred    bool
}

// Run halves cells within a finite radius until none is left that could hold a nearer
// crossing than the best one met. The work is in units of about one multiplication.
func Run(ctx context.Context, l *check.Ledger, radius, work float64) Result {
	q := l.Question()
	g := l.StartCells(radius, principalAxes(l.Frame, q.Region.Within(radius)))
	if g == nil {
		return Result{Work: work}
	}
	s := &search{
		Geometry: g, Result: Result{Work: work}, goal: q.Goal, upper: radius,
		w: make([]float64, q.Net.Inputs), v: make([]float64, q.Net.Inputs), pass: graph.NewPass(g.Field),
	}
	cost := 2 * cellCost(g.Field)
	var open queue.Queue[openCell]
	for open.Push(0, openCell{axis: g.Root.Widest()}); open.Len() > 0 && s.Work > 0 && ctx.Err() == nil; s.Work -= cost {
		nearest := open.Pop()
		if nearest.blurred || nearest.bound >= s.enough() {
			break
		}
		s.halves[0].bound, s.halves[1].bound = math.Inf(1), math.Inf(1)
		halves, ok := l.Halve(nearest.cell, nearest.axis, s.advise)
		if !ok {
			break
		}
		for i, half := range halves {
			if half.Bound < s.enough() {
				open.Push(half.Bound, openCell{half.Cell, worstAxis(&half.Box, s.halves[i].margins), half.Bound, half.Blurred})
			}
		}
	}
	return s.Result
}

// cellCost is the work of enclosing one cell.
func cellCost(net *graph.Graph) float64 {
	const perUnit, perCell = 200, 4000
	cost := perUnit*(net.Units()+net.Classes()) + 2*net.Weights()
	return float64(perCell + cost*(net.Inputs+1)*(net.Inputs+4)/2)
}

// enough is the bound beyond which a cell is left alone.
func (s *search) enough() float64 { return s.upper * (1 - cellGap) }

// advise chooses multipliers, and records any crossing that the jets reveal.
func (s *search) advise(q cells.Query) cells.Multipliers {
	choose := s.adviseFlat
	if s.Curved(q.Margins) {
		choose = s.adviseCurved
	}
	m, bound := choose(q)
	if half := &s.halves[q.Half]; bound <= half.bound {
		half.bound, half.margins = bound, q.Margins
	}
	return m
}

func (s *search) adviseCurved(q cells.Query) (m cells.Multipliers, bound float64) {
	var l lagrangian
	l.set(&q.Box, &q.Margins[0])
	if bound, m.S = l.best(s.enough() * s.Stretch); s.Unreduce(bound) < s.enough() && l.mayCross(&q.Margins[0], s.enough()*s.Stretch) {
		s.propose(q, newHalfspace(q.Box, &q.Margins[0]))
	}
	return m, s.Unreduce(bound)
}

func (s *search) adviseFlat(q cells.Query) (cells.Multipliers, float64) {
	cut, m, bound := deepestCut(q.Box, q.Margins, s.Norm)
	bound = max(q.Known, s.Unreduce(bound))
	if s.Basis != nil && bound < s.enough() && !round(s.Region) {
		if m.Lambda, m.T = s.separate(q.Box, cut, bound); m.T > bound {
			_, m.Mu = cut.lowest(q.Box, m.Lambda)
			m.Scale, bound = s.extreme(s.pull(s.w, m.Lambda), m.T), m.T
		}
	}
	if bound < s.enough() {
		s.propose(q, cut)
	}
	return m, bound
}

// propose looks in the cell for a step at which the clause holds, by the upper linear
// model of each margin. The candidates are the nearest point beyond the cut, and the centre.
func (s *search) propose(q cells.Query, cut halfspace) {
	nearest, _ := cut.nearest(q.Box, cut.Inner, s.Norm)
	for _, p := range []subdivide.Point{nearest, q.Box.Centre()} {
		if graph.MaxAbs(p[:]) >= s.upper*s.Stretch {
			continue
		}
		reached := true
		for k := range q.Margins {
			reached = reached && (newHalfspace(q.Box, &q.Margins[k]).seemsToHold(p) || p == q.Box.Centre() && q.Margins[k].At.Hi < 0)
		}
		if !reached {
			continue
		}
		step := p[:q.Box.N]
		if s.Basis != nil {
			step = s.lift(p, cut, q.Clause)
		}
		if length := s.Region.Length(step); step != nil && length < s.upper {
			s.upper, s.Step, s.Clause = length, slices.Clone(step), q.Clause
		}
	}
}

// holds reports whether a clause seems to hold at a point.
func (s *search) holds(clause int, p subdivide.Point) bool {
	margins := s.pass.Forward(s.Field, p[:s.Field.Inputs])
	for _, earlier := range s.goal[:clause] {
		margins = margins[len(earlier):]
	}
	return slices.Max(margins[:len(s.goal[clause])]) <= 0
}
