package quadratic

import "math"

const (
	gridNodes = 20
	// Nodes are evenly spaced in asinh(z/gridScale): close where activations
	// bend, and far apart in their tails.
	gridScale = 1.25
)

// A grid tabulates each unit's activation over its range.
type grid struct{ z, h []float64 }

func (g *grid) init(units int) { floats(units*gridNodes, &g.z, &g.h) }

func nodesOf(v []float64, k int) *[gridNodes]float64 { return (*[gridNodes]float64)(v[k*gridNodes:]) }

// tabulate fills the grid for the current scope.
func (s *Search) tabulate() {
	for l, layer := range s.net.Hidden() {
		from, to := s.form.Span(l)
		kinks := layer.Act.Kinks()
		for k := from; k < to; k++ {
			placeNodes(nodesOf(s.grid.z, k), s.scope.Lo[k], s.scope.Hi[k], kinks)
		}
		layer.Act.Eval(s.grid.h[from*gridNodes:to*gridNodes], nil, s.grid.z[from*gridNodes:to*gridNodes])
	}
}

func placeNodes(z *[gridNodes]float64, lo, hi float64, kinks []float64) {
	if kinks == nil && hi-lo > 2*gridScale {
		up, ratio := expAsinh(lo/gridScale), math.Pow(expAsinh(hi/gridScale)/expAsinh(lo/gridScale), 1.0/(gridNodes-1))
		down, inverse := 1/up, 1/ratio
		for j := range z {
			z[j] = gridScale / 2 * (up - down)
			up, down = up*ratio, down*inverse
		}
	} else {
		step := (hi - lo) / (gridNodes - 1)
		for j := range z {
			z[j] = lo + step*float64(j)
		}
	}
	z[0], z[gridNodes-1] = lo, hi
	for _, kink := range kinks {
		if lo < kink && kink < hi {
			z[int(clamp(math.Round((kink-lo)/(hi-lo)*(gridNodes-1)), 1, gridNodes-2))] = kink
		}
	}
}

func expAsinh(x float64) float64 {
	e := math.Abs(x) + math.Sqrt(1+x*x)
	if x < 0 {
		return 1 / e
	}
	return e
}
