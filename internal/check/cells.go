package check

import (
	"math"

	"github.com/tubular/tubular/internal/check/cells"
)

// StartCells begins a cover of the steps within a radius by boxes in few directions.
// It returns nil if the question does not allow one. The boxes lie along the axes, if there are any.
func (l *Ledger) StartCells(radius float64, axes [][]float64) *cells.Geometry {
	if l.take(kindStartCurvedCells, &startCells{radius, axes, true}); l.cells == nil {
		return nil
	}
	return &l.cells.Geometry
}

type startCells struct {
	radius float64
	axes   [][]float64
	// curved is false only in the step of earlier certificates, which has no axes.
	curved bool
}

func (s *startCells) code(c *codec, l *Ledger) {
	if c.radius(&s.radius); s.curved {
		upTo(c, &s.axes, cells.MaxDirections, func(axis *[]float64) { c.floats(axis, l.question.Net.Inputs) })
	}
}

func (s *startCells) apply(l *Ledger) bool {
	l.settle()
	if l.cells = nil; l.Basis() != nil && validRadius(s.radius) {
		l.cells = l.Basis().Along(l.Frame, s.axes).NewCover(l.question, s.radius, s.curved)
	}
	return true
}

// Halve cuts a cell across an axis, and bounds the distance in both halves with
// the advisor's multipliers. It reports false if the cell cannot be cut.
func (l *Ledger) Halve(cell, axis int, a cells.Advisor) (halves [2]cells.Half, ok bool) {
	s := &halve{cell: cell, axis: axis, source: a}
	l.take(kindHalve, s)
	return s.halves, s.ok
}

type halve struct {
	cell, axis int
	// source is the search's advisor. A replay has none, and reads the list instead.
	source cells.Advisor
	list   []cellAdvice
	halves [2]cells.Half
	ok     bool
}

type cellAdvice struct {
	half, clause int
	cells.Multipliers
}

func (s *halve) code(c *codec, l *Ledger) {
	number(c, &s.cell, 0, math.MaxInt)
	if l.cells != nil && !l.cells.Flat {
		number(c, &s.axis, 0, cells.MaxDirections)
	}
	upTo(c, &s.list, 2*len(l.proved), func(a *cellAdvice) {
		number(c, &a.half, 0, 2)
		number(c, &a.clause, 0, len(l.proved))
		if c.err != nil {
			return
		}
		number(c, &a.First, 0, len(l.question.Goal[a.clause]))
		number(c, &a.Second, 0, len(l.question.Goal[a.clause]))
		c.float(&a.Share)
		c.float(&a.S)
		separates := a.T != 0
		if c.flag(&separates); separates {
			for _, x := range []*float64{&a.T, &a.Mu, &a.Scale, &a.Lambda[0], &a.Lambda[1], &a.Lambda[2], &a.Lambda[3]} {
				c.float(x)
			}
		}
	})
}

func (s *halve) apply(l *Ledger) bool {
	if l.cells == nil {
		return false
	}
	s.halves, s.ok = l.cells.Halve(s.cell, s.axis, func(q cells.Query) (m cells.Multipliers) {
		if s.source != nil {
			if m = s.source(q); l.log != nil {
				s.list = append(s.list, cellAdvice{q.Half, q.Clause, m})
			}
			return m
		}
		// The list is in the order of asking, but a replay may not need all of it.
		for len(s.list) > 0 && (s.list[0].half < q.Half || s.list[0].half == q.Half && s.list[0].clause <= q.Clause) {
			if a := s.list[0]; a.half == q.Half && a.clause == q.Clause {
				m = a.Multipliers
			}
			s.list = s.list[1:]
		}
		return m
	})
	return s.ok
}
