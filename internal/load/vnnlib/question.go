package vnnlib

import (
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// A side narrower than this cannot serve as a unit of length.
const narrowest = 0x1p-1000

// A Question asks whether any point of one box is unsafe. If the goal holds nowhere in
// the space, none is.
type Question struct {
	// Net has the model's outputs first, and then one for each condition that is not a margin of them.
	Net    *graph.Graph
	Centre []float64
	// Space holds the box, rounded outward, and is about the unit ball of its norm. An input that
	// is as good as fixed is frozen, and the biases of Net have radii for what that leaves out.
	Space question.Space
	// Goal takes strict inequalities as weak ones.
	Goal question.Goal
	// Equations lists, by clause, the places of the margins that are the halves of an equation.
	Equations map[int][]int
	// Lo and Hi are the box, rounded inward. A point between them shows the property to
	// fail if all the margins of a clause are proved to be below 0 there.
	Lo, Hi []float64
}

// Question states box i for a graph that has the property's inputs, and at least its outputs.
func (p *Property) Question(net *graph.Graph, i int) Question {
	floats := func() []float64 { return make([]float64, net.Inputs) }
	q := Question{Centre: floats(), Lo: floats(), Hi: floats()}
	q.Space = question.Space{Norm: question.LInf, Scale: floats(), Lo: floats(), Hi: floats()}
	slack := floats()
	for j := range slack {
		slack[j] = q.setSide(j, p.side(&p.boxes[i], j))
	}
	var extra []*atom
	q.Goal, extra = p.goal(&p.boxes[i], net.Classes())
	q.Equations = p.equations(&p.boxes[i])
	q.Net = withSlack(withOutputs(net, extra), slack)
	return q
}

// setSide places input j. If it freezes the input, it returns how far the side reaches from there.
func (q *Question) setSide(j int, s side) (slack float64) {
	outer, inner := s.outer(), s.inner()
	if inner.Hi-inner.Lo >= narrowest {
		q.Centre[j], q.Space.Scale[j] = outer.Lo/2+outer.Hi/2, outer.Hi/2-outer.Lo/2
		q.Space.Lo[j], q.Space.Hi[j], q.Lo[j], q.Hi[j] = outer.Lo, outer.Hi, inner.Lo, inner.Hi
		return 0
	}
	x := inner.Lo
	if inner.Lo > inner.Hi {
		x = s.middle()
	}
	q.Centre[j], q.Space.Lo[j], q.Space.Hi[j], q.Lo[j], q.Hi[j] = x, x, x, x, x
	if outer.Lo == outer.Hi {
		return 0
	}
	return outer.Shift(-x).Mag()
}

// goal returns a box's goal, and the atoms that need outputs of their own after the model's.
func (p *Property) goal(b *box, outputs int) (goal question.Goal, extra []*atom) {
	margins := map[int32]graph.Margin{}
	for _, conditions := range b.clauses {
		clause := make(question.Clause, len(conditions))
		for k, n := range conditions {
			m, ok := margins[n]
			if !ok {
				if m, ok = p.atoms[n].margin(); !ok {
					m = graph.Margin{Plus: outputs + len(extra), Minus: graph.None, Offset: p.atoms[n].offset}
					extra = append(extra, &p.atoms[n])
				}
			}
			clause[k], margins[n] = m, m
		}
		goal = append(goal, clause)
	}
	return goal, extra
}

// margin reports false unless the atom is about one output, or the difference of two.
func (a *atom) margin() (graph.Margin, bool) {
	m := graph.Margin{Plus: graph.None, Minus: graph.None, Offset: a.offset}
	for _, t := range a.terms {
		switch {
		case t.output && m.Plus == graph.None && t.factor.Cmp(one) == 0:
			m.Plus = t.index
		case t.output && m.Minus == graph.None && t.factor.Cmp(minusOne) == 0:
			m.Minus = t.index
		default:
			return m, false
		}
	}
	return m, true
}

// withOutputs adds a layer that repeats the outputs, and then gives the sum of each atom's terms.
func withOutputs(net *graph.Graph, extra []*atom) *graph.Graph {
	if len(extra) == 0 {
		return net
	}
	outputs, last := net.Classes(), len(net.Layers)-1
	fromOutputs, fromInputs := make([]graph.Row, outputs+len(extra)), make([]graph.Row, outputs+len(extra))
	for k := range outputs {
		fromOutputs[k] = graph.Row{Cols: []int32{int32(k)}, Val: []float64{1}, Rad: []float64{0}}
	}
	readsInputs := false
	for i, a := range extra {
		for _, t := range a.terms {
			row := &fromOutputs[outputs+i]
			if !t.output {
				row, readsInputs = &fromInputs[outputs+i], true
			}
			w := enclose(t.factor) // its ends are neighbours, so their difference is exact
			*row = graph.Row{Cols: append(row.Cols, int32(t.index)), Val: append(row.Val, w.Lo), Rad: append(row.Rad, w.Hi-w.Lo)}
		}
	}
	top := graph.Layer{Terms: []graph.Term{{From: last, W: graph.FromRows(outputs, fromOutputs)}}, Bias: make([]float64, len(fromOutputs))}
	if readsInputs {
		top.Terms = append(top.Terms, graph.Term{From: graph.Input, W: graph.FromRows(net.Inputs, fromInputs)})
	}
	layers := append(slices.Clone(net.Layers), top)
	layers[last].Act = activation.Identity
	return &graph.Graph{Inputs: net.Inputs, Layers: layers}
}

// withSlack widens the biases by all that the inputs can add in moving by slack.
func withSlack(net *graph.Graph, slack []float64) *graph.Graph {
	if graph.MaxAbs(slack) == 0 {
		return net
	}
	layers := slices.Clone(net.Layers)
	for l := range layers {
		for _, t := range layers[l].Terms {
			if t.From == graph.Input {
				layers[l].BiasRad = widen(layers[l].BiasRad, t.W, slack)
			}
		}
	}
	return &graph.Graph{Inputs: net.Inputs, Layers: layers}
}

// widen returns an upper bound on rad + |w|·slack. A nil rad is zero.
func widen(rad []float64, w *graph.Matrix, slack []float64) []float64 {
	wider := make([]float64, w.Rows)
	copy(wider, rad)
	for k := range wider {
		row := w.Row(k)
		for p, j := range row.Cols {
			if slack[j] != 0 {
				wider[k] = interval.Up(wider[k] + interval.Up(row.Weight(p).Mag()*slack[j]))
			}
		}
	}
	return wider
}
