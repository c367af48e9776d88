package slopes

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// powerSteps is how many steps of the power method propose an eigenvalue. The check
// allows the result to be 5% low.
const powerSteps = 14

// eigenvalue returns a little less than the largest eigenvalue of m.
func (s *Proposer) eigenvalue(m kernel.Mat) (value float64) {
	n := m.Rows
	s.z, s.h = resize(s.z, n), resize(s.h, n)
	if n == 0 {
		return 0
	}
	heaviest := 0
	for i := range n {
		if m.Row(i)[i] > m.Row(heaviest)[heaviest] {
			heaviest = i
		}
	}
	copy(s.z, m.Row(heaviest))
	for range powerSteps {
		kernel.MulVec(s.h, m, s.z)
		value = graph.Norm(s.h)
		clear(s.z)
		kernel.Axpy(1/value, s.h, s.z)
	}
	return value
}
