package attack

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
)

// downhill sets s.dir to the steepest direction of unit length that the box
// allows from x, and returns the rate at which g falls along it.
func (s *Search) downhill(x vec) float64 {
	copy(s.dir, s.grad)
	for i, lo := range s.region.Lo {
		if d := s.dir[i]; (d > 0 && x[i] <= lo) || (d < 0 && x[i] >= s.region.Hi[i]) {
			s.dir[i] = 0
		}
	}
	if s.region.Norm == question.L2 {
		rate := s.length(s.dir)
		s.dir.scale(-1 / rate)
		return rate
	}
	rate := 0.0
	for i, d := range s.dir {
		if d != 0 {
			rate, s.dir[i] = rate+math.Abs(d), math.Copysign(1, -d)
		}
	}
	return rate
}

// walk goes downhill in g from s.start, by gradients of the given blur, until it
// crosses the boundary, and makes that crossing s.now. It gives up at a local
// minimum of g, or further out than limit.
func (s *Search) walk(clause int, blur, limit float64) bool {
	s.clause = clause
	x, y, negligible := s.start, s.trial, coarse
	if blur == 0 {
		negligible = 0
	}
	s.aim(x)
	g, longest := s.at(1), min(longestStride*s.scale, limit/leastStrides)
	for range walkSteps {
		if g <= 0 {
			return s.land(x)
		}
		length := s.length(x)
		if length > limit || s.ctx.Err() != nil {
			return false
		}
		s.blur(blur)
		s.gradient(negligible)
		rate := s.downhill(x)
		if !(rate > 0 && rate <= math.MaxFloat64) {
			return false
		}
		stride := min(strideOvershoot*g/rate+strideShare*length, longest)
		last := g
		for try := 0; ; try++ {
			copy(y, x)
			kernel.Axpy(stride, s.dir, y)
			s.aim(y)
			if g = s.at(1); g <= last {
				break
			}
			if try == halvings {
				return false
			}
			stride /= 2
		}
		s.place(x, 1)
		longest = min(strideGrowth*stride, limit/leastStrides)
	}
	return false
}

// land makes s.now the crossing of the ray y, which is beyond the boundary at 1.
func (s *Search) land(y vec) bool {
	s.aim(y)
	c, ok := s.cross(1, 1, landingTolerance)
	if ok {
		s.settle(s.now, c, landingNegligible)
	}
	return ok
}

// scatter sets x to a random step of the given length, before clipping.
func (s *Search) scatter(x vec, length float64) {
	if s.gram || s.size > 2*len(s.adjoint) {
		for k := range s.adjoint {
			s.adjoint[k] = s.rng.NormFloat64()
		}
		s.combine(x, s.adjoint, 0)
	} else {
		for i := range x {
			x[i] = s.rng.NormFloat64()
		}
	}
	if size := s.length(x); size > 0 {
		x.scale(length / size)
	}
}
