package question

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Norm measures a step.
type Norm uint8

// The norms.
const (
	L2   Norm = iota // Euclidean
	LInf             // the largest change in one coordinate
	L1               // the sum of the changes
)

// Length returns an upper bound on the norm of v, within rounding of it.
func (n Norm) Length(v []float64) float64 {
	switch n {
	case LInf:
		return graph.MaxAbs(v)
	case L1:
		return kernel.AbsSum(v) * (1 + interval.Gamma(len(v)+4))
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
	// Lattice is nil if every step is valid. Otherwise there is a box.
	Lattice *Lattice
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
	if r.Lattice.InSwitch(i) {
		return r.Lo[i], r.Hi[i]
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
func (r Region) Length(v []float64) float64 {
	if len(r.Switches()) == 0 || v == nil {
		return r.Norm.Length(v)
	}
	v = slices.Clone(v)
	for _, s := range r.Switches() {
		v[s.Own] *= s.Cost
		for _, j := range s.Others {
			v[j] = 0
		}
	}
	return r.Norm.Length(v)
}

// Nearest returns a lower bound on the length of every valid step in the box.
func (r Region) Nearest() float64 {
	var largest, sum, squares float64
	r = r.Collapsed()
	for i, lo := range r.Lo {
		if gap := max(lo, -r.Hi[i]); gap > 0 {
			largest, sum, squares = max(largest, gap), interval.Down(sum+gap), interval.Down(squares+interval.Down(gap*gap))
		}
	}
	switch {
	case r.Norm == L1:
		return max(largest, sum)
	case r.Norm == L2 && squares > 0:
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
