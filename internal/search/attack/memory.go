package attack

import "github.com/tubular/tubular/internal/numeric/kernel"

// memory is the limited-memory BFGS estimate of an inverse Hessian.
type memory struct {
	step, change [pairs]vec     // of the point, and of its residual
	curvature    [pairs]float64 // step·change
	used, newest int
	scale        float64
}

func (m *memory) reset() { m.used = 0 }

// add learns from the move between two points, if it shows positive curvature.
func (m *memory) add(sp *space, from, to *point) {
	i := (m.newest + 1) % pairs
	step, change := m.step[i], m.change[i]
	copy(step, to.at)
	kernel.Axpy(-1, from.at, step)
	copy(change, to.res)
	kernel.Axpy(-1, from.res, change)
	if !sp.gram {
		for k, r := range to.res {
			if r == 0 || from.res[k] == 0 { // held by a bound, which is no curvature
				step[k], change[k] = 0, 0
			}
		}
	}
	curvature, size := sp.dot(step, change), sp.dot(change, change)
	if !(curvature > 0 && size > 0) {
		m.used = min(m.used, pairs-1)
		return
	}
	m.curvature[i], m.scale = curvature, curvature/size
	m.newest, m.used = i, min(m.used+1, pairs)
}

// solve sets d to minus the estimate times r. With nothing learnt, the estimate
// is first times the identity.
func (m *memory) solve(sp *space, d, r vec, first float64) {
	var weight [pairs]float64
	copy(d, r)
	for age := range m.used {
		i := (m.newest - age + pairs) % pairs
		weight[i] = sp.dot(m.step[i], d) / m.curvature[i]
		kernel.Axpy(-weight[i], m.change[i], d)
	}
	if m.used > 0 {
		first = m.scale
	}
	d.scale(-first)
	for age := m.used - 1; age >= 0; age-- {
		i := (m.newest - age + pairs) % pairs
		kernel.Axpy(-weight[i]-sp.dot(m.change[i], d)/m.curvature[i], m.step[i], d)
	}
}
