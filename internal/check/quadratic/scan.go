package quadratic

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

const (
	// scanTol covers an activation's own error and the few operations after it.
	scanTol = 4 * activation.Tol
	// A cell is accepted as it stands once the scan has this many rounds behind
	// it, or this many cells a unit before it.
	scanRounds = 40
	scanCells  = 64
)

// A unit is one hidden unit's share of a certificate, the function
//
//	φ(z) = q·η − p·δ + ½a·δ² − ½τ·S²,  δ = z − centre, η = σ(z) − anchor, S = η − m·δ
//
// on [lo, hi]. See docs/proofs/quadratic.md, step 3.
type unit struct {
	lo, hi, centre, anchor float64
	p, q, a, m, tau        float64

	// The scan proves φ ≥ least, |δ| ≤ far, |S| ≤ rest and |S′| ≤ steep.
	least, far, rest, steep float64
	// eps bounds the error of a computed S, and of S′ times the range's width.
	eps float64
	// seen is the lowest φ met. It only decides which cells are worth splitting.
	seen float64
}

// A node holds φ, φ′, |S| and |S′| at z.
type node struct{ z, phi, dphi, s, ds float64 }

// A cell is the stretch between two nodes of one unit.
type cell struct{ unit, left, right int32 }

// A scanner finds the minima of a layer's units together, so that each round
// evaluates the activation in one vector call.
type scanner struct {
	nodes       []node
	cells, next []cell
	owner       []int32
	z, h, d     []float64
}

// minimise fills in the proved fields of the units, each least within about tol
// of its true minimum. It fails if a number is out of range.
func (s *scanner) minimise(act activation.Func, units []unit, tol float64) bool {
	s.nodes, s.cells, s.z, s.owner = s.nodes[:0], s.cells[:0], s.z[:0], s.owner[:0]
	if !s.prepare(act, units) {
		return false
	}
	kinks := act.Kinks()
	for i := range units {
		s.seed(int32(i), &units[i], kinks)
	}
	for round := 0; len(s.cells) > 0; round++ {
		s.evaluate(act, units)
		final := round >= scanRounds || len(s.cells) > scanCells*len(units)
		s.next = s.next[:0]
		for _, c := range s.cells {
			u, left, right := &units[c.unit], &s.nodes[c.left], &s.nodes[c.right]
			least, rest, steep := u.over(left, right, act.Bounds(left.z, right.z), kinked(kinks, left.z, right.z))
			if mid := left.z + (right.z-left.z)/2; least < u.seen-tol-u.eps*math.Abs(u.q) && !final && left.z < mid && mid < right.z {
				at := s.add(c.unit, mid)
				s.next = append(s.next, cell{c.unit, c.left, at}, cell{c.unit, at, c.right})
				continue
			}
			u.least, u.rest, u.steep = min(u.least, least), max(u.rest, rest), max(u.steep, steep)
		}
		s.cells, s.next = s.next, s.cells
	}
	for i := range units {
		u := &units[i]
		width := u.hi - u.lo
		u.least -= 2*u.eps*(math.Abs(u.q)+u.tau*(u.rest+u.steep*width)) +
			scanTol*(math.Abs(u.p)+math.Abs(u.a)*u.far)*(u.far+width)
	}
	return true
}

// prepare sets far and eps from a crude bound on the size of every term of S.
func (s *scanner) prepare(act activation.Func, units []unit) bool {
	for i := range units {
		s.z = append(s.z, units[i].lo)
	}
	s.h = slices.Grow(s.h[:0], len(s.z))[:len(s.z)]
	act.Eval(s.h, nil, s.z)
	s.z = s.z[:0]
	for i := range units {
		u := &units[i]
		if !(u.lo <= u.hi) {
			return false
		}
		u.far = max(math.Abs(u.lo-u.centre), math.Abs(u.hi-u.centre)) * (1 + 0x1p-50)
		slopes := 1 + math.Abs(u.m) + act.Bounds(u.lo, u.hi)[1]
		size := 1 + math.Abs(u.anchor) + math.Abs(s.h[i]) + slopes*(u.far+(u.hi-u.lo))
		if !(size < hugeValue && math.Abs(u.q) < hugeValue) {
			return false
		}
		u.eps, u.least, u.seen, u.rest, u.steep = scanTol*size, math.Inf(1), math.Inf(1), 0, 0
	}
	return true
}

// seed cuts a unit's range at its centre, where a tight φ touches its minimum,
// and closely on either side of each kink.
func (s *scanner) seed(i int32, u *unit, kinks []float64) {
	first := len(s.z)
	s.add(i, u.lo)
	inside := func(z float64) {
		if u.lo < z && z < u.hi {
			s.add(i, z)
		}
	}
	inside(u.centre)
	for _, k := range kinks {
		gap := 0x1p-44 * (math.Abs(k) + u.hi - u.lo)
		inside(k - gap)
		inside(k + gap)
	}
	last := s.add(i, u.hi)
	if kinks != nil {
		slices.Sort(s.z[first:])
	}
	for at := int32(first); at < last; at++ {
		s.cells = append(s.cells, cell{i, at, at + 1})
	}
}

// add queues a node for the next evaluation, and returns its future index.
func (s *scanner) add(owner int32, z float64) int32 {
	s.z, s.owner = append(s.z, z), append(s.owner, owner)
	return int32(len(s.nodes) + len(s.z) - 1)
}

func (s *scanner) evaluate(act activation.Func, units []unit) {
	n := len(s.z)
	s.h, s.d = slices.Grow(s.h[:0], n)[:n], slices.Grow(s.d[:0], n)[:n]
	act.Eval(s.h, s.d, s.z)
	for i, z := range s.z {
		u := &units[s.owner[i]]
		delta, eta := z-u.centre, s.h[i]-u.anchor
		rest, steep := eta-u.m*delta, s.d[i]-u.m
		phi := u.q*eta - u.p*delta + (u.a*delta*delta-u.tau*rest*rest)/2
		dphi := u.q*s.d[i] - u.p + u.a*delta - u.tau*rest*steep
		s.nodes = append(s.nodes, node{z, phi, dphi, math.Abs(rest), math.Abs(steep)})
		if phi < u.seen {
			u.seen = phi
		}
	}
	s.z, s.owner = s.z[:0], s.owner[:0]
}

func kinked(kinks []float64, lo, hi float64) bool {
	for _, k := range kinks {
		if lo <= k && k <= hi {
			return true
		}
	}
	return false
}

// over bounds φ from below on a cell, and |S| and |S′| from above, given bounds
// on the activation's derivatives there.
func (u *unit) over(left, right *node, sup [5]float64, kinked bool) (least, rest, steep float64) {
	const up = 1 + 0x1p-44
	w := right.z - left.z
	rest = max(left.s, right.s) + u.eps
	if kinked {
		steep = sup[1] + math.Abs(u.m)
		rest = (rest + steep*w/2) * up
		slope := math.Abs(u.q)*sup[1] + math.Abs(u.p) + math.Abs(u.a)*u.far + u.tau*rest*steep
		return min(left.phi, right.phi) - slope*w/2*up, rest, steep
	}
	rest = (rest + sup[2]*w*w/8) * up
	steep = (max(left.ds, right.ds) + sup[2]*w/2 + scanTol*(1+sup[1]+math.Abs(u.m))) * up
	fourth := (math.Abs(u.q)+u.tau*rest)*sup[4] + u.tau*(4*steep*sup[3]+3*sup[2]*sup[2])
	// φ is at least the least Bernstein coefficient of a quartic: its Hermite
	// cubic, less the largest remainder that the fourth derivative allows.
	middle := (left.phi+right.phi)/2 + w*(left.dphi-right.dphi)/6 - fourth*(w*w)*(w*w)/144*up
	return min(left.phi, left.phi+w*left.dphi/4, middle, right.phi-w*right.dphi/4, right.phi), rest, steep
}
