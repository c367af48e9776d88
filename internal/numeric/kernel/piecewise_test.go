package kernel

import (
	"math"
	"testing"
)

func TestPiecewise(t *testing.T) {
	p := Piecewise{Density: 2, Nodes: make([][PieceTerms]float64, 5)}
	for i := range p.Nodes {
		for j := range PieceTerms {
			p.Nodes[i][j] = float64(10*i + j)
		}
	}
	// Powers of these offsets are exact, and so is every sum.
	x := []float64{0, 0.125, -0.125, 0.375, -0.625, 1, -3, 4, 0.875, math.NaN(), -0.5}
	eachSet(t, func(t *testing.T) {
		for n := range len(x) + 1 {
			h, d, alone := make([]float64, n), make([]float64, n), make([]float64, n)
			p.Eval(h, d, x[:n])
			p.Eval(alone, nil, x[:n])
			for i, v := range x[:n] {
				if math.IsNaN(v) {
					if !math.IsNaN(h[i]) {
						t.Errorf("NaN gives %v", h[i])
					}
					continue
				}
				k := min(max(math.Round(2*v), -2), 2)
				e, value, slope := v-k/2, 0.0, 0.0
				for j, c := range p.Nodes[2+int(k)] {
					value += c * math.Pow(e, float64(j))
					slope += c * float64(j) * math.Pow(e, float64(max(j-1, 0)))
				}
				if h[i] != value || alone[i] != value || d[i] != slope {
					t.Errorf("at %v of %d: got %v, %v and %v, want %v and %v", v, n, h[i], alone[i], d[i], value, slope)
				}
			}
		}
	})
}
