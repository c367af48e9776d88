package vnnlib

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
)

// An equation is all but met where its sides differ by this share of the most that they are seen to.
const equationWidth = 1e-5

func (p *Property) equations(b *box) map[int][]int {
	halves := map[int][]int{}
	for c, conditions := range b.clauses {
		for k, n := range conditions {
			if m := p.atoms[n].opposite; m >= 0 && slices.Contains(conditions, m) {
				halves[c] = append(halves[c], k)
			}
		}
	}
	return halves
}

// WidenEquations returns the goal with each equation as a thin range, which a search can hit.
func (q *Question) WidenEquations() question.Goal {
	const samples = 16
	rng, pass, x := rand.New(rand.NewPCG(1, 2)), graph.NewPass(q.Net), make([]float64, len(q.Lo))
	scores := make([][]float64, samples)
	for s := range scores {
		for j := range x {
			x[j] = q.Lo[j] + rng.Float64()*(q.Hi[j]-q.Lo[j])
		}
		scores[s] = slices.Clone(pass.Forward(q.Net, x))
	}
	goal := slices.Clone(q.Goal)
	for c, halves := range q.Equations {
		goal[c] = slices.Clone(goal[c])
		for _, k := range halves {
			m, size := &goal[c][k], 0.0
			for _, at := range scores {
				if value := math.Abs(m.At(at)); value <= math.MaxFloat64 {
					size = max(size, value)
				}
			}
			m.Offset = m.Offset.Shift(-equationWidth * size)
		}
	}
	return goal
}

// WithoutEquations returns the clauses that hold no equation.
func (q *Question) WithoutEquations() (goal question.Goal) {
	for c, clause := range q.Goal {
		if q.Equations[c] == nil {
			goal = append(goal, clause)
		}
	}
	return goal
}
