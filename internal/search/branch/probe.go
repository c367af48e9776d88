package branch

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

// A probe that starts from another's position counts as having made warmMoves.
const warmMoves = 3

// A probe is the step at which a lane evaluates the relaxed graph. It moves
// towards where the bound is least, but only part of the way: where the relaxed
// graph is least inside the region, that point leaps from side to side.
type probe struct {
	frame   *graph.Frame
	region  question.Region
	descent slopes.Descent
	// boxed says that the region is the box middle ± half. Otherwise middle is its nearest step.
	boxed        bool
	moves        int
	middle, half []float64
	// byGram says that the step is Bᵀ·at, so that the Gram matrix stands in for both
	// products with B, and reach is B times the step. Otherwise the step is at.
	byGram    bool
	at, reach []float64
	// both holds at and reach, end to end.
	both []float64
	// The bound's part that depends on the step is gradient·v, or in the row space
	// gradient·B·v. There, image is G·gradient.
	gradient, image []float64
	// fall is how far the bound falls from the middle of the region.
	fall float64
}

func (p *probe) setRegion(r *root, region question.Region) {
	n := r.Net.Inputs
	if p.region, p.byGram = region, r.byGram; p.byGram {
		n = p.frame.B.Rows
	}
	for _, v := range []*[]float64{&p.middle, &p.half, &p.gradient, &p.image} {
		*v = slices.Grow((*v)[:0], n)[:n]
	}
	p.both = slices.Grow(p.both[:0], 2*n)[:2*n]
	p.at, p.reach = p.both[:n], p.both[n:]
	if p.boxed = region.Norm == question.LInf && len(region.Switches()) == 0; !p.boxed {
		p.descent.Reset(region, r.Net.Inputs)
		if clear(p.middle); region.Lo != nil {
			clear(p.image)
			p.descent.Step(p.middle, p.image, 0)
		}
		return
	}
	for j := range n {
		lo, hi := -region.Radius, region.Radius
		if region.Lo != nil && region.Lo[j] > lo {
			lo = region.Lo[j]
		}
		if region.Hi != nil && region.Hi[j] < hi {
			hi = region.Hi[j]
		}
		p.middle[j], p.half[j] = lo/2+hi/2, hi/2-lo/2
	}
}

// position returns where the probe is, in its own storage.
func (p *probe) position() []float64 {
	if p.byGram {
		return p.both
	}
	return p.at
}

// moveTo puts the probe at a position that it or another had, or in the middle if that is nil.
func (p *probe) moveTo(position []float64) {
	if p.moves = warmMoves; position == nil {
		position, p.moves = p.middle, 0
		clear(p.reach)
	}
	copy(p.both, position)
}

// input is what the graph's first layers read.
func (p *probe) input() []float64 {
	if p.byGram {
		return p.reach
	}
	return p.at
}

// aim takes in the gradient, and returns how far the bound falls from the step 0.
func (p *probe) aim() float64 {
	switch {
	case p.byGram:
		p.fall = p.region.Radius * math.Sqrt(max(kernel.Dot(p.gradient, p.image), 0))
	case p.boxed:
		fall, half := 0.0, p.half[:len(p.gradient)]
		for j, a := range p.gradient {
			fall += math.Abs(a) * half[j]
		}
		p.fall = fall
		return fall - kernel.Dot(p.gradient, p.middle)
	default:
		drop := p.descent.Drop(p.gradient)
		p.fall = math.Abs(drop + kernel.Dot(p.gradient, p.middle))
		return drop
	}
	return p.fall
}

// move takes a projected gradient step, for bounds that fall by about scale.
func (p *probe) move(scale float64) {
	pull := max(scale/(agility*p.region.Radius*p.region.Radius), 1e-300)
	switch {
	case p.byGram:
		kernel.Axpy(-1/pull, p.gradient, p.at)
		kernel.Axpy(-1/pull, p.image, p.reach)
		if length := math.Sqrt(kernel.Dot(p.at, p.reach)); length > p.region.Radius {
			floats.Scale(p.region.Radius/length, p.at)
			floats.Scale(p.region.Radius/length, p.reach)
		}
	case p.boxed:
		give := boxAgility * float64(len(p.at)) / max(scale, 1e-300)
		at, middle, half := p.at[:len(p.gradient)], p.middle[:len(p.gradient)], p.half[:len(p.gradient)]
		for j, a := range p.gradient {
			// This clamps the offset to ±half without a branch, which could not be predicted.
			offset := at[j] - middle[j] - give*half[j]*half[j]*a
			at[j] = middle[j] + (math.Abs(offset+half[j])-math.Abs(offset-half[j]))/2
		}
	case p.region.Norm == question.L1 || len(p.region.Switches()) > 0:
		// There is no quick projection, so it moves by Frank and Wolfe's rule.
		share := 2 / float64(p.moves+2)
		p.descent.Step(p.image, p.gradient, 0)
		floats.Scale(1-share, p.at)
		kernel.Axpy(share, p.image, p.at)
		p.moves++
	default:
		copy(p.image, p.gradient)
		kernel.Axpy(-pull, p.at, p.image)
		p.descent.Step(p.at, p.image, pull)
	}
}

// step sets v to the probe's step.
func (p *probe) step(v []float64) []float64 {
	if !p.byGram {
		copy(v, p.at)
		return v
	}
	clear(v)
	p.frame.B.AddMulT(v, p.at)
	return v
}
