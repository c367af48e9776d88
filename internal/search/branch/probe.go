package branch

import (
	"math"

	"github.com/tubular/tubular/internal/check/relax"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/slopes"
)

// agility is how many radii a bound of the usual size would move the probe.
const agility = 4

// A probe is the step at which a tuner evaluates the relaxed network. It moves
// towards where the bound is least, but only part of the way: where the relaxed
// network is least inside the region, that point leaps from side to side.
type probe struct {
	frame   *graph.Frame
	region  question.Region
	descent slopes.Descent
	// byGram says that the step is kept as Bᵀ·y, so that the Gram matrix stands in
	// for both products with B. Otherwise it is kept as v.
	byGram bool
	y, v   []float64
	// reach is B times the step.
	reach []float64
	// The bound's part that depends on the step is stacked·B·v, or normal·v. In the
	// row space, image is G·stacked.
	stacked, normal, image []float64
}

func newProbe(f *graph.Frame) probe {
	rows, cols := f.B.Rows, f.Step.Inputs
	return probe{
		frame: f, y: make([]float64, rows), v: make([]float64, cols), reach: make([]float64, rows),
		stacked: make([]float64, rows), normal: make([]float64, cols), image: make([]float64, rows),
	}
}

func (p *probe) setRegion(region question.Region) {
	p.region, p.byGram = region, relax.InRowSpace(p.frame, region)
	p.descent.Reset(region, len(p.v))
}

// cost is that of one aim and one move.
func (p *probe) cost() int64 {
	if p.byGram {
		return denseWork * int64(len(p.frame.G.Data))
	}
	return 2*productWork(p.frame.B) + 4*sparseWork*int64(len(p.v))
}

// centre puts the probe at the step 0.
func (p *probe) centre() {
	clear(p.y)
	clear(p.v)
	clear(p.reach)
}

// aim takes in stacked, and returns how far the bound falls over the region.
func (p *probe) aim() float64 {
	if p.byGram {
		kernel.MulVec(p.image, p.frame.G, p.stacked)
		return p.region.Radius * math.Sqrt(max(kernel.Dot(p.stacked, p.image), 0))
	}
	clear(p.normal)
	p.frame.B.AddMulT(p.normal, p.stacked)
	return p.descent.Drop(p.normal)
}

// move takes a projected gradient step, for bounds that fall by about scale.
func (p *probe) move(scale float64) {
	pull := max(scale/(agility*p.region.Radius*p.region.Radius), 1e-300)
	if p.byGram {
		kernel.Axpy(-1/pull, p.stacked, p.y)
		kernel.Axpy(-1/pull, p.image, p.reach)
		if length := math.Sqrt(kernel.Dot(p.y, p.reach)); length > p.region.Radius {
			shrink(p.y, p.region.Radius/length)
			shrink(p.reach, p.region.Radius/length)
		}
		return
	}
	if p.region.Norm == question.LInf {
		pull /= float64(len(p.v))
	}
	kernel.Axpy(-pull, p.v, p.normal)
	p.descent.Step(p.v, p.normal, pull)
	clear(p.reach)
	p.frame.B.AddMul(p.reach, p.v)
}

// step returns the probe's step, in storage that the caller may change.
func (p *probe) step() []float64 {
	if !p.byGram {
		return append(p.normal[:0], p.v...)
	}
	clear(p.normal)
	p.frame.B.AddMulT(p.normal, p.y)
	return p.normal
}

func shrink(x []float64, factor float64) {
	for i := range x {
		x[i] *= factor
	}
}
