package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// MaxAbs returns the largest magnitude in v, or NaN if v holds one.
func MaxAbs(v []float64) float64 {
	top := 0.0
	for _, x := range v {
		top = max(top, math.Abs(x))
	}
	return top
}

// Norm returns an upper bound on the Euclidean norm of v, within rounding of it.
func Norm(v []float64) float64 {
	slack := 1 + interval.Gamma(len(v)+8)
	if sum := kernel.Dot(v, v); sum > 0x1p-800 && sum < 0x1p800 {
		return math.Sqrt(sum) * slack
	}
	// The squares underflow or overflow, so measure in units of the largest.
	top := MaxAbs(v)
	if top == 0 || math.IsInf(top, 0) {
		return top
	}
	sum := 0.0
	for _, x := range v {
		sum += (x / top) * (x / top)
	}
	return interval.Up(math.Sqrt(sum) * slack * top)
}
