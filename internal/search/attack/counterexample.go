package attack

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

const (
	// A point is moved at most maxMoves times, each aimed at aimedRoom times the room.
	maxMoves, aimedRoom = 40, 2
	// leastRoom is the share of the room that will do if the moves find no more. It is
	// still twice the estimated error, which itself assumes that no terms cancel.
	leastRoom = 0.5
)

// Meet moves a point at which a clause of the goal holds, until it is a value of the input
// type where that is proved, strictly and with room for the runtime's rounding. The point
// stays between lo and hi, unless those are nil. Where they hold no value of a floating-point
// type, it keeps its digits, and the room is measured at the value that the runtime would take.
func (r *Runtime) Meet(goal question.Goal, point, lo, hi []float64) (met []float64, ok bool) {
	number, _ := goal.Nearest(r.encloser.Scores(r.frame.Net, point))
	if number < 0 {
		return nil, false
	}
	clause, at, candidate := goal[number], slices.Clone(point), make([]float64, len(point))
	gradient, best := make([]float64, len(point)), leastRoom
	for range maxMoves {
		if !r.snap(candidate, at, lo, hi) {
			break
		}
		worst, share, room := r.tightest(clause)
		if share >= best && r.holdsStrictly(clause, candidate) {
			met, best = append(met[:0], candidate...), share
		}
		if best >= 1 || len(clause) == 0 {
			break
		}
		r.pass.Backward(r.frame.Net, worst, gradient)
		if !r.lower(at, gradient, (aimedRoom-share)*room, lo, hi) {
			break
		}
	}
	return met, met != nil
}

// snap sets point to the value of the input type that is nearest to at in the box, and r.x to
// what the runtime would take for it. It fails if an integer type has no such value.
func (r *Runtime) snap(point, at, lo, hi []float64) bool {
	for j, v := range at {
		point[j] = r.arith.Round(v)
		if lo != nil {
			v = min(max(v, lo[j]), hi[j])
			if point[j] = RoundWithin(r.arith.Round, v, lo[j], hi[j]); point[j] < lo[j] || point[j] > hi[j] {
				if point[j] = v; !r.arith.Float || !r.fits(v) {
					return false
				}
			}
		}
		r.x[j] = r.arith.Round(point[j])
	}
	return true
}

// fits reports whether v is in the range of the input type, if that is a floating-point one.
func (r *Runtime) fits(v float64) bool {
	return !r.arith.Float || math.Abs(v)*(1-r.arith.Unit) <= r.arith.Round(math.MaxFloat64)
}

// tightest evaluates the graph at r.x, and returns the margin that holds by the least
// share of its room. The share is NaN if the runtime would overflow.
func (r *Runtime) tightest(clause question.Clause) (worst graph.Margin, share, room float64) {
	scores := r.pass.Forward(r.frame.Net, r.x)
	r.measureSums(r.x)
	if slices.ContainsFunc(r.size, func(size []float64) bool { return !r.fits(graph.MaxAbs(size)) }) {
		return graph.Margin{Plus: graph.None, Minus: graph.None}, math.NaN(), 0
	}
	share = math.Inf(1)
	for _, m := range clause {
		need := r.room(m, 0)
		if own := -m.At(scores) / need; !(own >= share) {
			worst, share, room = m, own, need
		}
	}
	return worst, share, room
}

func (r *Runtime) holdsStrictly(clause question.Clause, x []float64) bool {
	scores := r.encloser.Scores(r.frame.Net, x)
	for _, s := range scores {
		if !(s.Mag() <= math.MaxFloat64) {
			return false // the graph may not be defined here
		}
	}
	return clause.Enclose(scores).Hi < 0
}

// lower takes the shortest step from x that lowers a margin by so much, if its gradient
// holds. It reports false if no free feature can move.
func (r *Runtime) lower(x, gradient []float64, by float64, lo, hi []float64) bool {
	squares := 0.0
	for i, j := range r.frame.Free {
		g := gradient[j] * r.frame.Scale[i]
		if lo != nil && (g > 0 && x[j] <= lo[j] || g < 0 && x[j] >= hi[j]) {
			g = 0
		}
		r.step[i], squares = g, squares+g*g
	}
	length := by / squares
	if !(length > 0 && length <= math.MaxFloat64) {
		return false
	}
	for i, j := range r.frame.Free {
		if x[j] -= length * r.step[i] * r.frame.Scale[i]; lo != nil {
			x[j] = min(max(x[j], lo[j]), hi[j])
		}
	}
	return true
}
