package lowrank

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// outline sets a site's coordinates and points for an activation over a range.
func (u *site) outline(act activation.Func, z interval.I) {
	nodes := append(make([]float64, 0, maxPoints), z.Lo, z.Hi)
	u.origin, u.half, u.straight = z.Mid(), (z.Hi-z.Lo)/2, act.Bounds(z.Lo, z.Hi)[2] == 0
	for _, kink := range act.Kinks() {
		if z.Lo < kink && kink < z.Hi && len(nodes) < maxPoints/2 {
			nodes, u.origin = append(nodes, kink), kink
		}
	}
	if !u.straight {
		from, to, cells := math.Asinh(z.Lo/gridScale), math.Asinh(z.Hi/gridScale), maxPoints+1-len(nodes)
		for i := 1; i < cells; i++ {
			nodes = append(nodes, gridScale*math.Sinh(from+(to-from)*float64(i)/float64(cells)))
		}
	}
	slices.Sort(nodes)
	h := make([]float64, len(nodes)+1)
	act.Eval(h, nil, append(nodes, u.origin))
	u.value = h[len(nodes)]
	u.half = max(u.half, leastWidth*(math.Abs(u.origin)+leastWidth))
	u.chord, u.gap, u.points = (h[len(nodes)-1]-h[0])/(2*u.half), leastWidth*(math.Abs(u.value)+u.half), u.points[:0]
	if u.straight {
		// A unit that was split at its kink has no gap, but its range still counts.
		u.gap += leastGap * u.half
	}
	for i, at := range nodes {
		x := at - u.origin
		y := h[i] - u.value - u.chord*x
		if u.gap = max(u.gap, math.Abs(y)); u.straight && i > 0 {
			// Along a straight piece, the statistics lie in the hull of three Bernstein points.
			a, b := u.points[len(u.points)-1][coefX], u.points[len(u.points)-1][coefY]
			u.points = append(u.points, vector{(x + a) / 2, x * a / 2, (y + b) / 2, (x*b + y*a) / 2, -y * b / 2})
		}
		u.points = append(u.points, statistics(x, y))
	}
}

// least estimates the least value of the site's quadratic on the activation's graph.
func (u *site) least() float64 {
	var phi [maxPoints]float64
	for i := range u.points {
		phi[i] = dot(&u.c, &u.points[i])
	}
	least := slices.Min(phi[:len(u.points)])
	for i := 1; !u.straight && i < len(u.points)-1; i++ {
		// A parabola finds a dip between the nodes.
		if left, right := phi[i-1]-phi[i], phi[i+1]-phi[i]; left > 0 && right > 0 {
			least = min(least, phi[i]-(left-right)*(left-right)/(8*(left+right)))
		}
	}
	return least
}
