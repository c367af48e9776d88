package question

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Norm measures a step.
type Norm uint8

// The norms.
const (
	L2   Norm = iota // Euclidean
	LInf             // the largest change in one coordinate
)

// Length returns an upper bound on the norm of v, within rounding of it.
func (n Norm) Length(v []float64) float64 {
	if n == LInf {
		return graph.MaxAbs(v)
	}
	return graph.Norm(v)
}

// A Region is the set of steps v with |v| ≤ Radius and Lo ≤ v ≤ Hi.
type Region struct {
	Norm   Norm
	Radius float64
	// Lo and Hi are both nil, or a box. An end may be infinite. A question's box
	// holds 0, but a subdomain's need not.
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

// Boxed returns the same region of n coordinates, with a finite box of its own.
func (r Region) Boxed(n int) Region {
	sides := make([]float64, 2*n)
	for i := range n {
		sides[i], sides[n+i] = r.Side(i)
	}
	r.Lo, r.Hi = sides[:n:n], sides[n:]
	return r
}

// Length returns an upper bound on the region's norm of v.
func (r Region) Length(v []float64) float64 { return r.Norm.Length(v) }

// Nearest returns a lower bound on the length of every step in the box.
func (r Region) Nearest() float64 {
	var largest, squares float64
	for i, lo := range r.Lo {
		if gap := max(lo, -r.Hi[i]); gap > 0 {
			largest, squares = max(largest, gap), interval.Down(squares+interval.Down(gap*gap))
		}
	}
	if r.Norm == L2 && squares > 0 {
		return max(largest, interval.Down(math.Sqrt(squares)))
	}
	return largest
}

// Farthest returns a positive radius whose ball holds the whole box, or +Inf.
func (r Region) Farthest() float64 {
	if r.Lo == nil {
		return math.Inf(1)
	}
	corner := make([]float64, len(r.Lo))
	for i, lo := range r.Lo {
		corner[i] = max(-lo, r.Hi[i])
	}
	return max(r.Length(corner), 0x1p-500)
}
