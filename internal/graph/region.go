package graph

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Region is the set of steps v with |v| ≤ Radius and Lo ≤ v ≤ Hi.
type Region struct {
	// MaxNorm selects the maximum norm instead of the Euclidean.
	MaxNorm bool
	Radius  float64
	// Lo and Hi are both nil, or a box that holds 0. An end may be infinite.
	Lo, Hi []float64
}

// Within returns the region with another radius.
func (r Region) Within(radius float64) Region {
	r.Radius = radius
	return r
}

// Side returns a range that holds coordinate i of every step in the region.
func (r Region) Side(i int) (lo, hi float64) {
	if r.Lo == nil {
		return -r.Radius, r.Radius
	}
	return max(-r.Radius, r.Lo[i]), min(r.Radius, r.Hi[i])
}

// Length returns an upper bound on the region's norm of v.
func (r Region) Length(v []float64) float64 {
	if r.MaxNorm {
		return MaxAbs(v)
	}
	return Norm(v)
}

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
