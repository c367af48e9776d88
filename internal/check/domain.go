package check

import (
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A relaxed question has no domain, and every bad step of its parent is bad in it
// too. So its radii hold for the parent. See docs/proofs/domain.md.

// A slot says which ledger a step is for.
type slot int

const (
	ownSlot slot = iota
	wholeSlot
	tiltedSlot
	slots
)

func (l *Ledger) adopt(at slot, relaxed *Ledger) {
	l.settle()
	if l.relaxed[at] = relaxed; relaxed != nil {
		relaxed.parent, relaxed.slot, relaxed.log = l.entries, at, l.log
	}
}

// DropDomain opens a ledger for the same question without its domain, and with every
// step valid. It returns nil if the question has switches.
func (l *Ledger) DropDomain() *Ledger {
	l.take(kindDropDomain, &dropDomain{})
	return l.relaxed[wholeSlot]
}

type dropDomain struct{}

func (*dropDomain) code(*codec, *Ledger) {}

func (*dropDomain) apply(l *Ledger) bool {
	if l.parent != nil || len(l.question.Region.Switches()) > 0 {
		return false
	}
	q, space := l.question, question.Space{Norm: l.Space.Norm, Scale: l.Space.Scale}
	q.Region = question.Region{Norm: space.Norm}
	l.adopt(wholeSlot, &Ledger{newEntries(q, space.Around(l.around.Centre), l.scores, nil), l.Checker})
	return true
}

// Tilt opens a ledger for the question with its domain moved into the scores, by a row
// of Lagrange multipliers for each clause. It returns nil if that cannot be done.
func (l *Ledger) Tilt(multipliers kernel.Mat) *Ledger {
	l.take(kindTilt, &tilt{multipliers.Data})
	return l.relaxed[tiltedSlot]
}

type tilt struct{ multipliers []float64 }

func (s *tilt) code(c *codec, l *Ledger) {
	c.floats(&s.multipliers, len(l.proved)*l.question.Net.Inputs)
}

func (s *tilt) apply(l *Ledger) bool {
	if l.parent != nil {
		return false
	}
	var relaxed *Ledger
	if net := tilted(l.question, s.multipliers); net != nil {
		checker := NewProblem(net, question.Space{Norm: l.Space.Norm}).NewChecker()
		relaxed, _ = checker.Open(make([]float64, net.Inputs), l.question.Goal, nil)
	}
	l.adopt(tiltedSlot, relaxed)
	return true
}

// CanTilt reports whether the question has a box, its scores do not read the step, and
// each clause has a rival: a score that all its margins subtract, and no other margin reads.
func CanTilt(q question.Question) bool {
	owner := map[int]int{graph.None: -1}
	for i, clause := range q.Goal {
		if len(clause) == 0 {
			return false
		}
		if _, taken := owner[clause[0].Minus]; taken {
			return false
		}
		owner[clause[0].Minus] = i
	}
	for i, clause := range q.Goal {
		for _, m := range clause {
			if _, rival := owner[m.Plus]; m.Minus != q.Goal[i][0].Minus || rival && m.Plus != graph.None {
				return false
			}
		}
	}
	return q.Region.Lo != nil && len(q.Region.Switches()) == 0 && !slices.ContainsFunc(q.Net.Output().Terms, func(t graph.Term) bool { return t.From == graph.Input })
}

// tilted returns the question's graph with Σ ξ·(v − edge) added to each rival's score,
// where each edge is the side of the box that makes its term not negative. It returns nil
// if a multiplier has no finite edge.
func tilted(q question.Question, multipliers []float64) *graph.Graph {
	const huge = 0x1p150
	if !CanTilt(q) {
		return nil
	}
	net := &graph.Graph{Inputs: q.Net.Inputs, Layers: slices.Clone(q.Net.Layers)}
	out := net.Output()
	weights := kernel.NewMat(out.Width(), net.Inputs)
	out.Bias = slices.Clone(out.Bias)
	for i, clause := range q.Goal {
		rival, row := clause[0].Minus, multipliers[i*net.Inputs:][:net.Inputs]
		bias := interval.Point(out.Bias[rival])
		for j, xi := range row {
			switch {
			case xi > 0:
				bias = bias.Sub(interval.Point(q.Region.Lo[j]).Scale(xi))
			case xi < 0:
				bias = bias.Sub(interval.Point(q.Region.Hi[j]).Scale(xi))
			}
		}
		if !(bias.Mag()+graph.MaxAbs(row) < huge) {
			return nil
		}
		out.Bias[rival] = bias.Hi
		copy(weights.Row(rival), row)
	}
	skip := graph.Term{From: graph.Input, W: graph.Dense(weights.Rows, weights.Cols, weights.Data, nil)}
	out.Terms = append(slices.Clone(out.Terms), skip)
	return net
}
