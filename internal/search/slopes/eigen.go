package slopes

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// powerSteps is how many steps of the power method propose an eigenvalue. The check
// allows the result to be 5% low.
const powerSteps = 14

// eigenvalue returns a little less than the largest eigenvalue of m.
func (e *Proposer) eigenvalue(m kernel.Mat) (value float64) {
	n := m.Rows
	e.z, e.h = resize(e.z, n), resize(e.h, n)
	if n == 0 {
		return 0
	}
	heaviest := 0
	for i := range n {
		if m.Row(i)[i] > m.Row(heaviest)[heaviest] {
			heaviest = i
		}
	}
	copy(e.z, m.Row(heaviest))
	for range powerSteps {
		kernel.MulVec(e.h, m, e.z)
		value = graph.Norm(e.h)
		clear(e.z)
		kernel.Axpy(1/value, e.h, e.z)
	}
	return value
}
