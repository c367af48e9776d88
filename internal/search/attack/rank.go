package attack

import (
	"cmp"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// rank sizes up the network at the origin, and sorts the clauses by their
// linearised distances.
func (s *Search) rank() {
	clear(s.start)
	s.clause = s.clauses[0]
	s.atOrigin()
	size := leastSquare * float64(len(s.adjoint))
	for l, z := range s.pass.Z {
		if s.frame.Offset[l] >= 0 {
			size += kernel.Dot(z, z)
		}
	}
	s.scale = math.Sqrt(size) / graph.Norm(s.frame.Norms)
	s.blur(usualBlur)

	for _, s.clause = range s.clauses {
		s.guess[s.clause] = s.roughDistance()
	}
	s.sortClauses(s.guess)
	least, ratio := s.guess[s.clauses[0]], 1.0
	for _, s.clause = range s.clauses {
		rough := s.guess[s.clause]
		if rough > unlikely*least && s.frame.B.Entries() > largeB {
			s.guess[s.clause] = orInf(rough * ratio)
			continue
		}
		s.gradient(coarse)
		s.guess[s.clause] = orInf(s.lead(s.clause) / s.downhill(s.start))
		if s.clause == s.clauses[0] {
			ratio = s.guess[s.clause] / rough
		}
	}
	s.sortClauses(s.guess)
}

// roughDistance is g/|∇g| with B's rows taken as orthogonal, which saves a
// product and is good enough for an unlikely clause.
func (s *Search) roughDistance() float64 {
	s.backward()
	sum := 0.0
	for k, a := range s.adjoint {
		a *= s.frame.Norms[k]
		sum += a * a
	}
	return orInf(s.lead(s.clause) / math.Sqrt(sum))
}

func orInf(length float64) float64 {
	if length >= 0 {
		return length
	}
	return math.Inf(1)
}

func (s *Search) sortClauses(key []float64) {
	slices.SortStableFunc(s.clauses, func(a, b int) int { return cmp.Compare(key[a], key[b]) })
}
