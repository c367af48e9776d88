package quadratic

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/kernel"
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

// Amplify replaces force by the c with c = force + a·K·c.
func (f *Form) Amplify(force []float64) {
	if len(f.active) == 0 {
		return
	}
	kernel.MulVec(f.variance, f.k, force)
	f.whiten(kernel.Mat{Rows: 1, Cols: len(force), Stride: len(force), Data: f.variance})
	y := f.border.Row(0)
	for i := range f.negative {
		y[i] = -y[i]
	}
	kernel.SolveL(f.factor, f.border)
	for i, k := range f.active {
		force[k] += f.root[i] * y[i]
	}
}

// Covariance sets cov to scale times the covariance of every unit's δ, and then of
// the remainder of every unit up to the last that feeds a hidden layer.
func (f *Form) Covariance(cov *kernel.Mat, scale float64) {
	units, first, all := f.k.Rows, f.start[1], f.k.Rows
	for l := range f.weights {
		if f.Inner(l) {
			all = units + f.start[l+1]
		}
	}
	cov.Resize(all, all)
	clear(cov.Data[:all*all])
	for k := range units {
		copy(cov.Row(k), f.k.Row(k))
	}
	for l := range f.weights {
		for j := range f.cols[l+1] - f.cols[l] {
			k := f.start[l] + j
			row := cov.Row(units + k)
			for i := f.start[l+1]; i < units; i++ {
				row[i] = f.noise[k] * f.deep.Row(i - first)[f.cols[l]+j]
			}
			row[units+k] = f.noise[k] * f.noise[k]
		}
	}
	f.whiten(cov.View(0, 0, all, units))
	if f.negative > 0 {
		kernel.Syrk(-1, f.border.View(0, 0, all, f.negative), 1, *cov)
	}
	if positive := len(f.active) - f.negative; positive > 0 {
		kernel.Syrk(1, f.border.View(0, f.negative, all, positive), 1, *cov)
	}
	for i := range all {
		row := cov.Row(i)[:i+1]
		for j := range row {
			row[j] *= scale
			cov.Data[j*cov.Stride+i] = row[j]
		}
	}
}
