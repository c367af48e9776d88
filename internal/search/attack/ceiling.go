package attack

import (
	"math"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Beyond reports, without evaluating the network, that a row whose class leads by
// at least lead is not [Runtime.Fragile]. False says nothing.
func (r *Runtime) Beyond(x0 []float64, lead float64) bool {
	if !r.arith.Float || r.arith.Squash != nil || !r.frame.Net.Elementwise() {
		return false
	}
	top := 0.0
	for _, v := range x0 {
		if v = math.Abs(v); v > top {
			top = v
		}
	}
	// Rounding to the input type moves no feature by more than Unit·size, unless it overflows.
	_, power := math.Frexp(max(top, 1))
	ceiling, known := r.ceilings[power]
	if !known {
		size := math.Ldexp(1, power)
		if ceiling = math.Inf(1); r.arith.Round(size) == size {
			ceiling = r.ceiling(size)
		}
		r.ceilings[power] = ceiling
	}
	return lead > ceiling
}

// ceiling is at least the room at any point with no feature larger than size,
// plus what rounding that point can take from a lead. It is room's formula with
// every term at its largest.
func (r *Runtime) ceiling(size float64) float64 {
	net := r.frame.Net
	x, sums, h, slope := make([]float64, net.Inputs), net.PerUnit(), net.PerUnit(), net.PerUnit()
	for j := range x {
		x[j] = size
	}
	for l, layer := range net.Layers {
		for k, bias := range layer.Bias {
			sums[l][k], slope[l][k] = math.Abs(bias), 1
		}
		for _, t := range layer.Terms {
			t.W.AddAbs(sums[l], t.Source(x, h))
		}
		for k := 0; k < layer.Width() && layer.Act != nil; k++ {
			z := interval.Ball(0, sums[l][k])
			h[l][k], slope[l][k] = layer.Act.Enclose(0, z).Mag(), layer.Act.Bounds(z.Lo, z.Hi)[1]
		}
	}
	pull, variance, shift := net.PerUnit(), 1.0, 0.0
	for k := range net.Classes() {
		pull[len(pull)-1][k] = 1
	}
	for l := len(net.Layers) - 1; l >= 0; l-- {
		layer := &net.Layers[l]
		for k, adjH := range pull[l] {
			adjZ := adjH * slope[l][k]
			sum, act := adjZ*sums[l][k]*growth(layer), 2*adjH*(1+h[l][k])
			variance += sum*sum + act*act
			for _, t := range layer.Terms {
				if t.From == graph.Input {
					shift += adjZ * sums[l][k]
					continue
				}
				row := t.W.Row(k)
				for p, j := range row.Cols {
					pull[t.From][j] += adjZ * math.Abs(row.Val[p])
				}
			}
		}
	}
	const spare = 1.01 // for the rounding of these sums
	return spare * r.arith.Unit * (4*math.Sqrt(variance) + shift)
}

// growth is how much the length of a layer's sums adds to their rounding.
func growth(layer *graph.Layer) float64 {
	fan := 0
	for _, t := range layer.Terms {
		fan += t.W.Fan
	}
	return 1 + math.Sqrt(float64(fan))/4
}
