package zeroset

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/subdivide"
)

const maxDim = subdivide.MaxDim

// equations encloses n functions of n variables over a box.
type equations struct {
	// at is the value at the centre, and value the range.
	at, value [maxDim]interval.I
	jacobian  [maxDim][maxDim]interval.I
	// weaker is set if they may have roots that are no solutions of the problem.
	weaker bool
}

func (e *equations) set(i int, jet *subdivide.Jet) {
	e.at[i], e.value[i], e.jacobian[i] = jet.At, jet.Value, jet.Grad
}

// excluded reports whether some equation has no zero in the box.
func (e *equations) excluded(n int) bool {
	for _, v := range e.value[:n] {
		if v.Sign() != 0 {
			return true
		}
	}
	return false
}

// krawczyk returns a box that holds every root in b. If it lies in the interior
// of b, then b holds exactly one root, where the Jacobian is invertible. The
// equations are blurred if a combination of them varies over b by less than its
// rounding, so that no smaller box would do better.
func (e *equations) krawczyk(b subdivide.Box) (image subdivide.Box, blurred bool) {
	y, centre, reach := e.preconditioner(b.N), b.Centre(), b.Reach()
	image = b
	for i := range b.N {
		var step, spread interval.I
		for k := range b.N {
			step = step.Add(e.at[k].Scale(y[i][k]))
		}
		variation := 0.0
		for j := range b.N {
			var entry interval.I
			for k := range b.N {
				entry = entry.Add(e.jacobian[k][j].Scale(y[i][k]))
			}
			variation += entry.Mag() * reach[j]
			if i == j {
				entry = entry.Shift(-1)
			}
			spread = spread.Add(entry.Mul(interval.Within(reach[j])))
		}
		image.X[i] = spread.Sub(step).Shift(centre[i])
		noise := step.Width()
		blurred = blurred || step.Contains(0) && variation <= noise && !math.IsInf(noise, 0)
	}
	return image, blurred
}

// preconditioner inverts the midpoint of the Jacobian, roughly: any matrix is
// sound. A pivot of zero is replaced by a small one.
func (e *equations) preconditioner(n int) (y [maxDim][maxDim]float64) {
	var a [maxDim][maxDim]float64
	for i := range n {
		size := 0x1p-900 // leaves room to divide by a small pivot
		for _, d := range e.jacobian[i][:n] {
			size = max(size, math.Abs(d.Mid()))
		}
		for j, d := range e.jacobian[i][:n] {
			a[i][j] = d.Mid() / size
		}
		y[i][i] = 1 / size
	}
	for col := range n {
		best := col
		for i := col; i < n; i++ {
			if math.Abs(a[i][col]) > math.Abs(a[best][col]) {
				best = i
			}
		}
		a[col], a[best], y[col], y[best] = a[best], a[col], y[best], y[col]
		pivot := math.Copysign(max(math.Abs(a[col][col]), 0x1p-120), a[col][col])
		for j := range n {
			a[col][j] /= pivot
			y[col][j] /= pivot
		}
		for i := range n {
			if factor := a[i][col]; i != col {
				for j := range n {
					a[i][j] -= factor * a[col][j]
					y[i][j] -= factor * y[col][j]
				}
			}
		}
	}
	return y
}

// inInterior reports whether inner lies strictly within outer.
func inInterior(inner, outer subdivide.Box) bool { return inInteriorAlong(inner, outer, 1<<inner.N-1) }

func inInteriorAlong(inner, outer subdivide.Box, along axes) bool {
	for j, x := range inner.X[:inner.N] {
		if along.has(j) && !(outer.X[j].Lo < x.Lo && x.Hi < outer.X[j].Hi) {
			return false
		}
	}
	return true
}
