package measure

import "math"

// A view is what is known of the boundary as seen from a cell.
type view struct {
	from, to int     // the stacked charts that can hold a nearest point
	upper    float64 // a bound on the distance of every point of the cell
	witness  *chart  // the one nearest to the cell's centre, or nil
	covered  bool    // the whole cell is in the event
}

var rootView = view{from: 0, to: 1, upper: math.Inf(1)}

// A narrowing derives a cell's view from its parent's.
type narrowing struct {
	*prover
	view
	cell, middle       cell
	horizon, tolerance float64
	lower              float64
	// The witness is within nearest of the middle, and within farthest of every point.
	nearest, farthest float64
}

// narrow bounds the distance to the boundary over a cell, as far as the horizon,
// and stacks the charts that can hold a nearest point.
func (v *prover) narrow(c *cell, parent view, horizon float64) (lower float64, own view) {
	m := c.centre()
	n := narrowing{
		prover: v, view: view{from: len(v.charts), upper: parent.upper}, cell: *c, middle: cell{m, m},
		horizon: horizon, tolerance: c.halfDiagonal(), lower: horizon, nearest: math.Inf(1),
	}
	// Charts need be no sharper than the cell's own treatment.
	if cut := 2 * n.tolerance / horizon; !v.Tail {
		n.tolerance *= min(1, cut)
	} else if v.Space.N == v.Space.K {
		n.tolerance *= min(1, cut+1/v.event.level)
	}
	n.tolerance = max(n.tolerance, min(c.halfDiagonal()/2, v.goal*horizon/3)) // nor than the goal
	if parent.witness != nil {
		n.consider(parent.witness)
	}
	for _, ch := range v.charts[parent.from:parent.to] {
		n.consider(ch)
	}
	for i := parent.from; i < parent.to; i++ {
		n.take(v.charts[i])
	}
	n.to = len(v.charts)
	return n.lower, n.view
}

// consider makes a chart the witness if it is the nearest so far.
func (n *narrowing) consider(ch *chart) {
	room := n.nearest - ch.reach
	if !(room > 0) {
		return
	}
	if square, _ := n.middle.squaredRange(&ch.foot); square < room*room {
		_, far := n.cell.squaredRange(&ch.foot)
		n.witness, n.nearest, n.farthest = ch, math.Sqrt(square)+ch.reach, rootUp(far)+ch.reach*(1+slop)
		n.upper = min(n.upper, n.farthest)
	}
}

// take stacks a chart, or its descendants, unless it cannot matter.
func (n *narrowing) take(ch *chart) {
	const chartCost = 30
	n.work += chartCost
	if ch.class >= 0 || ch.regular && n.witness != nil && n.outdone(ch) {
		return
	}
	lower, _ := ch.distances(&n.cell)
	if lower > n.upper || lower >= n.horizon {
		return
	}
	if n.blurs(ch) {
		if kids := n.expand(ch); kids != nil {
			n.consider(&kids[0])
			n.consider(&kids[1])
			n.take(&kids[0])
			n.take(&kids[1])
			return
		}
	}
	n.charts = append(n.charts, ch)
	n.lower = min(n.lower, lower)
}

// blurs reports whether a chart is so coarse that it holds the bounds apart.
func (n *narrowing) blurs(ch *chart) bool {
	if !n.Tail && n.upper < n.event.level*(1-slop) && !n.drawing || ch.blur(min(n.upper, n.horizon)) <= n.tolerance {
		return false
	}
	lower, _ := ch.distances(&n.middle)
	return lower < n.nearest-n.tolerance
}

// outdone reports whether every point of the cell is nearer to the witness than
// it could be to a nearest point in ch. The difference of two squared distances
// is linear, so one corner tells.
func (n *narrowing) outdone(ch *chart) bool {
	least, size := 0.0, 0.0
	for i, w := range n.witness.foot {
		step, x := w-ch.foot[i], n.cell.lo[i]
		if step < 0 {
			x = n.cell.hi[i]
		}
		a, b := x-ch.foot[i], x-w
		least, size = least+step*(a+b), size+a*a+b*b
	}
	return least-slop*size > (2*n.farthest*(n.witness.reach+ch.tilt)+ch.spread)*(1+slop)+0x1p-1000
}
