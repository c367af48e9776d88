package subdivision

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
)

// round reports whether a region is a Euclidean ball, whose image in u is one
// too. Other regions are kept from a cell by a separating plane λ·u = const.
func round(r question.Region) bool { return r.Norm == question.L2 && r.Lo == nil }

// separate searches, by the ellipsoid method, for a plane that proves a larger
// radius than the one known. Each success raises the aim by a part of what is
// left to the goal.
func (s *search) separate(cell subdivide.Box, cut halfspace, known float64) (best subdivide.Point, radius float64) {
	goal := s.enough()
	raise := func(t float64) float64 { return min(goal, t+0.3*(goal-t)+goal*cellGap/8) }
	start, _ := cut.nearest(cell, cut.Outer, question.L2)
	e, aim := newEllipsoid(start, cell.N, 4*math.Sqrt(float64(len(s.v)))), raise(known)
	for range 20 * cell.N * cell.N {
		s.Work -= float64(500 + 20*len(s.v)*cell.N)
		u, _ := cut.lowest(cell, e.centre)
		s.extreme(s.pull(s.w, e.centre), aim)
		for k, b := range s.Basis {
			u[k] -= kernel.Dot(b, s.v)
		}
		if kernel.Dot(u[:], e.centre[:]) > 1e-12*aim {
			if best, radius, aim = e.centre, aim, raise(aim); radius == goal {
				break
			}
		} else if !e.keep(u) {
			break
		}
	}
	return best, radius
}

// lowest returns, roughly, the point of the cell behind the cut with the least
// λ·u, and the cut's multiplier there.
func (h halfspace) lowest(cell subdivide.Box, lambda subdivide.Point) (u subdivide.Point, mu float64) {
	for j, x := range cell.X[:cell.N] {
		if u[j] = x.Lo; lambda[j] < 0 {
			u[j] = x.Hi
		}
	}
	var moved [subdivide.MaxDim]bool
	for h.dot(u) > h.Outer {
		// Move the coordinate that lowers normal·u at the least cost.
		next, price := -1, math.Inf(1)
		for j, w := range h.Normal[:cell.N] {
			if p := -lambda[j] / w; !moved[j] && p >= 0 && p < price {
				next, price = j, p
			}
		}
		if next < 0 {
			break
		}
		wanted := u[next] - (h.dot(u)-h.Outer)/h.Normal[next]
		u[next], moved[next], mu = min(max(wanted, cell.X[next].Lo), cell.X[next].Hi), true, price
		if u[next] == wanted {
			break
		}
	}
	return u, mu
}

// extreme sets s.v, roughly, to the step within t that has the largest w·v. That
// is the clamp of scale·w to the region's sides; the scale may be infinite.
func (s *search) extreme(w []float64, t float64) (scale float64) {
	region := s.Region.Within(t)
	if scale = t / math.Sqrt(kernel.Dot(w, w)); region.Norm == question.LInf {
		scale = math.Inf(1)
	}
	for {
		free, clamped := 0.0, 0.0
		for i, x := range w {
			lo, hi := region.Side(i)
			if s.v[i] = 0; x != 0 {
				s.v[i] = min(max(scale*x, lo), hi)
			}
			if s.v[i] == scale*x {
				free += x * x
			} else {
				clamped += s.v[i] * s.v[i]
			}
		}
		next := math.Sqrt((t*t - clamped) / free)
		if !(next > scale) {
			return scale
		}
		scale = next
	}
}

// pull sets v to basisᵀ·u.
func (s *search) pull(v []float64, u subdivide.Point) []float64 {
	clear(v)
	for k, b := range s.Basis {
		kernel.Axpy(u[k], b, v)
	}
	return v
}

// lift returns a short step that seems to make the clause hold, given that the
// point p behind the cut does, or else nil.
func (s *search) lift(p subdivide.Point, cut halfspace, clause int) []float64 {
	if round(s.Region) {
		return s.pull(s.v, p)
	}
	const halvings = 32
	s.Work -= float64(halvings * 10 * len(s.v))
	w := s.pull(s.w, cut.Normal)
	floats.Scale(-1, w)
	lo, hi := 0.0, s.upper
	for range halvings {
		if s.extreme(w, (lo+hi)/2); kernel.Dot(w, s.v) >= -cut.Inner {
			hi = (lo + hi) / 2
		} else {
			lo = (lo + hi) / 2
		}
	}
	s.extreme(w, hi)
	for k, b := range s.Basis {
		p[k] = kernel.Dot(b, s.v)
	}
	if !s.holds(clause, p) {
		return nil
	}
	return s.v
}

// An ellipsoid holds the planes λ that may still separate. They are normalised so
// that it is flat.
type ellipsoid struct {
	centre subdivide.Point
	shape  [subdivide.MaxDim]subdivide.Point
	// dim is its dimension, but at least 2, as the update needs.
	dim float64
}

// newEllipsoid holds the λ within the radius whose part along p has length 1.
func newEllipsoid(p subdivide.Point, n int, radius float64) ellipsoid {
	e := ellipsoid{dim: float64(max(2, n-1))}
	kernel.Axpy(1/math.Sqrt(kernel.Dot(p[:], p[:])), p[:], e.centre[:])
	for i := range n {
		e.shape[i][i] = radius * radius
		kernel.Axpy(-radius*radius*e.centre[i], e.centre[:], e.shape[i][:])
	}
	return e
}

// keep shrinks the ellipsoid around its part with g·λ > 0, and reports whether
// there is one.
func (e *ellipsoid) keep(g subdivide.Point) bool {
	var step subdivide.Point
	for i := range step {
		step[i] = kernel.Dot(e.shape[i][:], g[:])
	}
	width, n := math.Sqrt(kernel.Dot(step[:], g[:])), e.dim
	depth := -kernel.Dot(g[:], e.centre[:]) / width
	if !(math.Abs(depth) < 1) {
		return false
	}
	move := (1 + n*depth) / (n + 1)
	grow := n * n * (1 - depth*depth) / (n*n - 1)
	kernel.Axpy(move/width, step[:], e.centre[:])
	for i := range step {
		for j := range step {
			e.shape[i][j] = grow * (e.shape[i][j] - 2*move/(1+depth)*step[i]*step[j]/(width*width))
		}
	}
	return true
}
