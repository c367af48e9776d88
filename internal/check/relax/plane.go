package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// A Plane is the lower bound Offset + Normal·v on a function of the step v.
type Plane struct {
	Normal []float64
	Offset float64
}

// plane writes out function i of the batch, which reads only the step.
func (r *Relaxer) plane(normal []float64, i int) Plane {
	clear(normal)
	for p, a := range r.byFunction.Row(i) {
		normal[r.step.Units[p]] = a
	}
	return Plane{normal, r.offset(i)}
}

func (r *Relaxer) offset(i int) float64 {
	if !finite(r.consts[i]) {
		// A sum that overflowed upward says nothing either.
		return math.Inf(-1)
	}
	return interval.Down(r.consts[i] - 2*r.tiny)
}

// A Hull is the least box around some parts of a region. Its zero value holds none.
type Hull struct{ Region question.Region }

// Add takes in the part of a region's box, which must be finite, where no plane is
// positive. It reports whether there may be one: "Clipping" in docs/proofs/branching.md.
func (h *Hull) Add(region question.Region, planes ...Plane) bool {
	part := region.Boxed(len(region.Lo))
	for _, p := range planes {
		if !p.clip(part.Lo, part.Hi) {
			return false
		}
	}
	for j := range h.Region.Lo {
		part.Lo[j], part.Hi[j] = min(part.Lo[j], h.Region.Lo[j]), max(part.Hi[j], h.Region.Hi[j])
	}
	h.Region = part
	return true
}

// clip shrinks a box around its steps where the plane is not positive, and reports
// whether any may be left.
func (p Plane) clip(lo, hi []float64) bool {
	least, size := p.Offset, math.Abs(p.Offset)
	for j, a := range p.Normal {
		term := min(a*lo[j], a*hi[j])
		least, size = least+term, size+math.Abs(term)
	}
	// No term can rise above its least by more than room.
	room := 2*interval.Gamma(len(lo)+4)*size + kernel.Tiny - least
	if !finite(room) {
		return true
	}
	room = interval.Up(room)
	for j, a := range p.Normal {
		reach := interval.Up(room / math.Abs(a))
		if a > 0 {
			hi[j] = min(hi[j], interval.Up(lo[j]+reach))
		} else if a < 0 {
			lo[j] = max(lo[j], interval.Down(hi[j]-reach))
		}
	}
	return room >= 0
}
