package dual

import "math"

// A grid tabulates each unit's activation over its range.
type grid struct {
	nodes int
	z, h  []float64
}

func (g *grid) init(units, nodes int) {
	g.nodes = nodes
	floats(units*nodes, &g.z, &g.h)
}

// nodesOf returns unit k's part of a table over the anchored search's grid.
func nodesOf(v []float64, k int) *[gridNodes]float64 { return (*[gridNodes]float64)(v[k*gridNodes:]) }

// tabulate fills a grid for the current scope.
func (s *Search) tabulate(g *grid) {
	for l, layer := range s.net.Hidden() {
		from, to := s.form.Span(l)
		kinks := layer.Act.Kinks()
		for k := from; k < to; k++ {
			placeNodes(g.z[k*g.nodes:][:g.nodes], s.scope.Z[k].Lo, s.scope.Z[k].Hi, kinks)
		}
		layer.Act.Eval(g.h[from*g.nodes:to*g.nodes], nil, g.z[from*g.nodes:to*g.nodes])
	}
}

func placeNodes(z []float64, lo, hi float64, kinks []float64) {
	last := len(z) - 1
	if kinks == nil && hi-lo > 2*gridScale {
		up, ratio := expAsinh(lo/gridScale), math.Pow(expAsinh(hi/gridScale)/expAsinh(lo/gridScale), 1/float64(last))
		down, inverse := 1/up, 1/ratio
		for j := range z {
			z[j] = gridScale / 2 * (up - down)
			up, down = up*ratio, down*inverse
		}
	} else {
		step := (hi - lo) / float64(last)
		for j := range z {
			z[j] = lo + step*float64(j)
		}
	}
	z[0], z[last] = lo, hi
	for _, kink := range kinks {
		if lo < kink && kink < hi {
			z[int(clamp(math.Round((kink-lo)/(hi-lo)*float64(last)), 1, float64(last-1)))] = kink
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
