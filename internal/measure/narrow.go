package measure

import "math"

// A view is what is known of the boundary as seen from a cell.
type view struct {
	from, to int     // the stacked patches that can hold a nearest point
	upper    float64 // a bound on the distance of every point of the cell
	witness  *patch  // the one nearest to the cell's centre, or nil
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
// and stacks the patches that can hold a nearest point.
func (v *prover) narrow(c *cell, parent view, horizon float64) (lower float64, own view) {
	m := c.centre()
	n := narrowing{
		prover: v, view: view{from: len(v.patches), upper: parent.upper}, cell: *c, middle: cell{m, m},
		horizon: horizon, tolerance: c.halfDiagonal(), lower: horizon, nearest: math.Inf(1),
	}
	// Patches need be no sharper than the cell's own treatment.
	if cut := 2 * n.tolerance / horizon; !v.Tail {
		n.tolerance *= min(1, cut)
	} else if v.Space.N == v.Space.K {
		n.tolerance *= min(1, cut+1/v.event.level)
	}
	n.tolerance = max(n.tolerance, min(c.halfDiagonal()/2, v.goal*horizon/3)) // nor than the goal
	if parent.witness != nil {
		n.consider(parent.witness)
	}
	for _, ch := range v.patches[parent.from:parent.to] {
		n.consider(ch)
	}
	for i := parent.from; i < parent.to; i++ {
		n.take(v.patches[i])
	}
	n.to = len(v.patches)
	return n.lower, n.view
}

// consider makes a patch the witness if it is the nearest so far.
func (n *narrowing) consider(ch *patch) {
	room := n.nearest - ch.reach
	if !(room > 0) {
		return
	}
	if square, _ := n.middle.squaredRange(&ch.base); square < room*room {
		_, far := n.cell.squaredRange(&ch.base)
		n.witness, n.nearest, n.farthest = ch, math.Sqrt(square)+ch.reach, rootUp(far)+ch.reach*(1+roundoff)
		n.upper = min(n.upper, n.farthest)
	}
}

// take stacks a patch, or its descendants, unless it cannot matter.
func (n *narrowing) take(ch *patch) {
	const patchCost = 30
	n.work += patchCost
	if ch.class >= 0 || ch.regular && n.witness != nil && n.isDominated(ch) {
		return
	}
	lower, _ := ch.distances(&n.cell)
	if lower > n.upper || lower >= n.horizon {
		return
	}
	if n.isTooCoarse(ch) {
		if children := n.expand(ch); children != nil {
			n.consider(&children[0])
			n.consider(&children[1])
			n.take(&children[0])
			n.take(&children[1])
			return
		}
	}
	n.patches = append(n.patches, ch)
	n.lower = min(n.lower, lower)
}

// isTooCoarse reports whether a patch is so coarse that it holds the bounds apart.
func (n *narrowing) isTooCoarse(ch *patch) bool {
	if !n.Tail && n.upper < n.event.level*(1-roundoff) && !n.drawing || ch.looseness(min(n.upper, n.horizon)) <= n.tolerance {
		return false
	}
	lower, _ := ch.distances(&n.middle)
	return lower < n.nearest-n.tolerance
}

// isDominated reports whether every point of the cell is nearer to the witness than
// it could be to a nearest point in ch. The difference of two squared distances
// is linear, so one corner tells.
func (n *narrowing) isDominated(ch *patch) bool {
	least, size := 0.0, 0.0
	for i, w := range n.witness.base {
		step, x := w-ch.base[i], n.cell.lo[i]
		if step < 0 {
			x = n.cell.hi[i]
		}
		a, b := x-ch.base[i], x-w
		least, size = least+step*(a+b), size+a*a+b*b
	}
	return least-roundoff*size > (2*n.farthest*(n.witness.reach+ch.normalPart)+ch.spread)*(1+roundoff)+0x1p-1000
}
