package onnx

import (
	"errors"
)

// sizing is an arithmetic that only counts what the formulas will need at least,
// so that too large a model is refused before they are built. Every sum of the
// input's values is 1.
type sizing struct {
	plain
	budget *budget
	live   bool
}

func (s *sizing) enter(n *node) { s.live = n.live }

func (s *sizing) dot(as, bs []scalar) scalar {
	if !s.live {
		return s.plain.dot(as, bs)
	}
	s.budget.values.spend(1)
	for i, a := range as {
		if a.x*bs[i].x != 0 {
			s.budget.weights.spend(1)
		}
	}
	return number(1)
}

// sized fills the result of an operator with filters, and reports true, if only its size is wanted.
func (c *call) sized(result *tensor, work int) bool {
	s, ok := c.arithmetic.(*sizing)
	if !ok || !s.live {
		return false
	}
	s.budget.values.spend(len(result.data))
	s.budget.filtered.spend(work)
	for i := range result.data {
		result.data[i] = number(1)
	}
	return true
}

// checkSize refuses a model that is too large. Its other faults are left to the lowering.
func (b *batch) checkSize() {
	if b.hasAxis && b.graph.inputs[0].shape[0] < 0 {
		one := *b
		one.rows, b = 1, &one
	}
	limits := b.source.budget()
	limits.values.rows, limits.weights.rows = b.rows, b.rows
	run := &machine{arithmetic: &sizing{budget: limits}, budget: limits}
	if err := catch(func() { b.run(run, func(int, int) scalar { return number(1) }) }); errors.Is(err, errTooLarge) {
		panic(refusal{err})
	}
}
