package relax

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// This file bounds linear functions over switches, and in the sum norm. Both are derived
// in docs/proofs/discrete.md.

// Collapse restates the coefficients a of the coordinates coords for the collapsed region.
// At every valid step, a·v is at least that function less free, which is the gain of the
// switches that cost nothing.
func (e *Support) Collapse(a []float64, coords []int32) (_ []float64, _ []int32, free float64) {
	switches := e.valid.Switches()
	if len(switches) == 0 {
		return a, coords, 0
	}
	if n := len(e.valid.Lo); len(e.every) != n {
		e.every, e.collapsed = graph.Count(0, n), make([]float64, n)
	}
	all := e.collapsed
	clear(all)
	for p, j := range coords[:len(a)] {
		all[j] = a[p]
	}
	for i := range switches {
		s := &switches[i]
		gain, _ := e.valid.Gain(s, all)
		for _, j := range s.Others {
			all[j] = 0
		}
		if all[s.Own] = 0; s.Cost > 0 {
			all[s.Own] = -interval.Up(gain / s.Cost)
		} else if !(gain <= 0) || !e.valid.MayStay(s) {
			free = interval.Up(free + gain)
		}
	}
	return all, e.every, free
}

// splitSum is Split in the sum norm. The ball holds up to the level of each coefficient,
// and the box the rest.
func (e *Support) splitSum(a []float64, coords []int32) (boxed, slope float64) {
	if e.region.Lo == nil {
		return 0, graph.MaxAbs(a)
	}
	level := e.SumLevel(a, coords)
	for p, x := range a {
		side := against(coords[p], x)
		switch size, room, back := math.Abs(x), e.room[side], e.room[side^1]; {
		case room < 0:
			boxed += (size + level) * room
		case !(size <= level):
			boxed += (size - level) * room
		case back < 0:
			boxed += (level - size) * back
		}
	}
	return boxed, level
}

// SumLevel returns the size of the coefficient at which a step runs out of radius in the
// sum norm, if it moves each coordinate as far as the box allows, largest coefficient first.
func (e *Support) SumLevel(a []float64, coords []int32) float64 {
	left := e.region.Radius
	e.order = e.order[:0]
	for p, x := range a {
		side := against(coords[p], x)
		if left += min(e.room[side], e.room[side^1], 0); e.room[side] > 0 && x != 0 {
			e.order = append(e.order, p)
		}
	}
	slices.SortFunc(e.order, func(p, q int) int { return cmp.Compare(math.Abs(a[q]), math.Abs(a[p])) })
	for _, p := range e.order {
		side := against(coords[p], a[p])
		if left -= e.room[side] + min(e.room[side^1], 0); !(left > 0) {
			return math.Abs(a[p])
		}
	}
	return 0
}
