package graph

import "github.com/tubular/tubular/internal/numeric/interval"

// None stands in a Margin for a unit that is left out.
const None = -1

// A Margin is one score less another, plus a constant that lies in Offset. Either
// score may be None.
type Margin struct {
	Plus, Minus int
	Offset      interval.I
}

// Each visits the margin's scores, with their signs.
func (m Margin) Each(visit func(k int, sign float64)) {
	if m.Plus != None {
		visit(m.Plus, 1)
	}
	if m.Minus != None {
		visit(m.Minus, -1)
	}
}

// At returns the margin at these scores, in plain floating point.
func (m Margin) At(scores []float64) (value float64) {
	m.Each(func(k int, sign float64) { value += sign * scores[k] })
	return value + m.Offset.Lo
}

// Enclose contains the margin at these scores.
func (m Margin) Enclose(scores []interval.I) interval.I {
	value := m.Offset
	if m.Plus != None {
		value = value.Add(scores[m.Plus])
	}
	if m.Minus != None {
		value = value.Sub(scores[m.Minus])
	}
	return value
}
