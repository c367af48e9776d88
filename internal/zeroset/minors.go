package zeroset

import (
	"math/bits"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

// A minor encloses a determinant over a box: at the centre, its range, and its gradient.
type minor struct {
	at, value interval.I
	grad      [maxDim]interval.I
}

// minors holds, for each set of k axes, the determinant of those columns in the
// first k rows of a matrix of functions.
type minors [1 << maxDim]minor

// fill expands by the last row. The rows are the gradients of the functions and
// then, if it is not nil, a constant direction.
func (m *minors) fill(b subdivide.Box, functions []subdivide.Jet, direction *subdivide.Point) {
	reach := b.Reach()
	m[0] = minor{at: interval.Point(1), value: interval.Point(1)}
	for columns := axes(1); columns < 1<<b.N; columns++ {
		row := columns.count() - 1
		if row > len(functions) || row == len(functions) && direction == nil {
			continue
		}
		var sum minor
		negate := row%2 == 1
		for a := range b.N {
			if !columns.has(a) {
				continue
			}
			var entry minor
			if row < len(functions) {
				entry = minor{functions[row].Slope[a], functions[row].Grad[a], functions[row].Hess[a]}
			} else {
				entry = minor{at: interval.Point(direction[a]), value: interval.Point(direction[a])}
			}
			sum.addProduct(&entry, &m[columns&^(1<<a)], negate, b.N)
			negate = !negate
		}
		sum.value = sum.value.Meet(subdivide.MeanValue(sum.at, sum.grad[:b.N], &reach))
		m[columns] = sum
	}
}

func (d *minor) addProduct(x, y *minor, negate bool, n int) {
	add := interval.I.Add
	if negate {
		add = interval.I.Sub
	}
	d.at, d.value = add(d.at, x.at.Mul(y.at)), add(d.value, x.value.Mul(y.value))
	for a := range n {
		d.grad[a] = add(d.grad[a], x.grad[a].Mul(y.value).Add(x.value.Mul(y.grad[a])))
	}
}

// pivots returns the k axes of n whose minor is the largest, and reports whether that
// minor is proved not to vanish: the first k rows are then independent.
func (m *minors) pivots(k, n int) (best axes, independent bool) {
	size := func(columns axes) float64 { return m[columns].value.Mig() + 0x1p-60*m[columns].at.Mig() }
	best = 1<<k - 1
	for columns := axes(0); columns < 1<<n; columns++ {
		if columns.count() == k && size(columns) > size(best) {
			best = columns
		}
	}
	return best, m[best].value.Sign() != 0
}

// independent reports whether the gradients of the functions are proved to be
// linearly independent throughout b.
func independent(b subdivide.Box, functions []subdivide.Jet) bool {
	switch {
	case len(functions) > b.N:
		return false
	case len(functions) == 1:
		return monotone(&functions[0], b.N) != 0
	}
	var m minors
	m.fill(b, functions, nil)
	_, ok := m.pivots(len(functions), b.N)
	return ok
}

// axes is a set of coordinate axes, one a bit.
type axes uint

func (s axes) has(axis int) bool { return s>>axis&1 == 1 }
func (s axes) count() int        { return bits.OnesCount(uint(s)) }
