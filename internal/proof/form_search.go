package proof

import (
	"math"

	"github.com/tubular/tubular/internal/kernel"
)

// These methods let a search read a factorised Form as the precision matrix of a
// Gaussian in w. No proof depends on them.

// LogDet returns the logarithm of the form's determinant.
func (f *Form) LogDet() float64 {
	sum := 0.0
	for i := range f.active {
		sum += 2 * math.Log(f.factor.Row(i)[i])
	}
	return sum
}

// RemainderRows sets row k of cov to the column of J that belongs to unit k's
// remainder, for the units below the last layer that feeds a hidden one.
func (f *Form) RemainderRows(cov *kernel.Mat) {
	units, first, rows := f.K.Rows, f.start[1], 0
	for l := range f.weights {
		if f.Inner(l) {
			rows = f.start[l+1]
		}
	}
	cov.Resize(rows, units)
	clear(cov.Data[:rows*units])
	for l := range f.weights {
		for i := f.start[l+1]; i < units && f.Inner(l); i++ {
			for j, v := range f.deep.Row(i - first)[f.cols[l]:f.cols[l+1]] {
				cov.Data[(f.start[l]+j)*units+i] = v
			}
		}
	}
}
