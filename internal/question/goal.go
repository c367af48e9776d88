package question

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Goal holds wherever one of its clauses does.
type Goal []Clause

// A Clause holds wherever all its margins are at most 0. An empty one holds everywhere.
type Clause []graph.Margin

// Worst returns the margin that is farthest from holding at these scores, and its
// value, in plain floating point. The clause must not be empty.
func (c Clause) Worst(scores []float64) (worst graph.Margin, value float64) {
	for i, m := range c {
		if v := m.At(scores); i == 0 || v > value {
			worst, value = m, v
		}
	}
	return worst, value
}

// Enclose contains the largest of the clause's margins at these scores.
func (c Clause) Enclose(scores []interval.I) interval.I {
	top := interval.I{Lo: math.Inf(-1), Hi: math.Inf(-1)}
	for _, m := range c {
		v := m.Enclose(scores)
		top = interval.I{Lo: max(top.Lo, v.Lo), Hi: max(top.Hi, v.Hi)}
	}
	return top
}

// Rival returns the class that ties or leads where a clause of a [ClassChange] holds, given the centre's.
func (c Clause) Rival(class int) int {
	if len(c) == 0 {
		return class
	}
	return c[0].Minus
}

// All lists the numbers of the clauses.
func (g Goal) All() []int {
	all := make([]int, len(g))
	for i := range all {
		all[i] = i
	}
	return all
}

// Nearest returns the clause that is nearest to being proved at these scores, and an
// upper bound on its margins. It holds if that is at most 0.
func (g Goal) Nearest(scores []interval.I) (clause int, margin float64) {
	clause, margin = -1, math.Inf(1)
	for i, c := range g {
		if top := c.Enclose(scores).Hi; top < margin {
			clause, margin = i, top
		}
	}
	return clause, margin
}

// Fails reports whether no clause can hold at these scores.
func (g Goal) Fails(scores []interval.I) bool {
	return !slices.ContainsFunc(g, func(c Clause) bool { return !(c.Enclose(scores).Lo > 0) })
}

// A Target gives the goal for each centre.
type Target interface {
	// At returns the goal, given the scores at the centre. It reports false if
	// rounding leaves the goal in doubt.
	At(scores []interval.I) (Goal, bool)
}

// At implements [Target]: a goal is the same at every centre.
func (g Goal) At([]interval.I) (Goal, bool) { return g, true }

// A ClassChange is the target that another class than the centre's ties or leads.
// Each clause is one rival's, which is the Minus of all its margins.
type ClassChange struct {
	// To, if not empty, lists the only classes that count. One of them must then
	// reach every class that is not listed.
	To []int
}

// At implements [Target]. A centre whose class is listed gets one empty clause.
func (t ClassChange) At(scores []interval.I) (Goal, bool) {
	class, sure := graph.Leader(scores)
	if !sure || slices.Contains(t.To, class) {
		return Goal{nil}, sure
	}
	isRival := func(c int) bool { return c != class && (len(t.To) == 0 || slices.Contains(t.To, c)) }
	others := []int{class}
	for c := range scores {
		if c != class && !isRival(c) {
			others = append(others, c)
		}
	}
	var goal Goal
	for rival := range scores {
		if isRival(rival) {
			clause := make(Clause, len(others))
			for i, other := range others {
				clause[i] = graph.Margin{Plus: other, Minus: rival}
			}
			goal = append(goal, clause)
		}
	}
	return goal, true
}

// A Drift is the target that one of the outputs differs by Delta from its value at
// the centre. Clause 2i is that Outputs[i] rises so far, and clause 2i+1 that it falls.
type Drift struct {
	Outputs []int
	Delta   float64
}

// At implements [Target].
func (t Drift) At(scores []interval.I) (Goal, bool) {
	var goal Goal
	for _, k := range t.Outputs {
		rises := graph.Margin{Plus: graph.None, Minus: k, Offset: scores[k].Shift(t.Delta)}
		falls := graph.Margin{Plus: k, Minus: graph.None, Offset: scores[k].Neg().Shift(t.Delta)}
		goal = append(goal, Clause{rises}, Clause{falls})
	}
	return goal, goal.Fails(scores)
}
