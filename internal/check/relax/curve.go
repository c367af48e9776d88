package relax

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Curve is f = sign·σ, arranged for finding lines that lie under it. Lines
// above σ are lines under −σ, so each activation has two curves.
type Curve struct {
	act    activation.Func
	Sign   float64
	Kinked bool
	// Ramp says that f is linear but for at most one kink, as ReLU is.
	Ramp bool
	// Away from bowls and joints, f is concave.
	bowls  []bowl
	joints []joint
}

// A bowl is a piece on which f is convex and has no kink.
type bowl struct {
	lo, hi float64
	table  table
}

// A joint is a point or a stretch between two pieces, on which f ≥ floor.
type joint struct {
	lo, hi, floor float64
}

// wideJoint is the width beyond which a joint is enclosed afresh for each range.
const wideJoint = 0x1p-20

// jointsOf returns the joints that meet a span.
func (c *Curve) jointsOf(p *Span) []joint {
	joints := c.joints[firstToReach(len(c.joints), p.Lo, func(i int) float64 { return c.joints[i].hi }):]
	n := 0
	for n < len(joints) && joints[n].lo <= p.Hi {
		n++
	}
	return joints[:n]
}

// A Span is a unit's range, with σ and σ' as computed at its ends.
type Span struct {
	Lo, Hi, HLo, HHi, DLo, DHi float64
}

func newCurve(act activation.Func, sign float64) *Curve {
	c := &Curve{act: act, Sign: sign, Kinked: len(act.Kinks()) > 0}
	convex := activation.Convex
	if sign < 0 {
		convex = activation.Concave
	}
	afterSliver := true
	for _, p := range cutAtKinks(act) {
		sliver := p.Kind == activation.Mixed || p.Kind == activation.Undefined || interval.Up(p.Lo) > interval.Down(p.Hi)
		switch {
		case sliver:
			c.addJoint(p.Lo, p.Hi)
		case !afterSliver:
			c.addJoint(p.Lo, p.Lo)
		}
		if !sliver && p.Kind == convex {
			c.bowls = append(c.bowls, bowl{lo: p.Lo, hi: p.Hi, table: newTable(c, p.Lo, p.Hi)})
		}
		afterSliver = sliver
	}
	oneKink := len(c.joints) == 0 || len(c.joints) == 1 && c.joints[0].lo == c.joints[0].hi
	c.Ramp = oneKink && !slices.ContainsFunc(act.Shape(), func(p activation.Piece) bool { return p.Kind != activation.Linear })
	return c
}

func (c *Curve) addJoint(lo, hi float64) {
	f := c.act.Enclose(0, interval.I{Lo: lo, Hi: hi}).Scale(c.Sign)
	c.joints = append(c.joints, joint{lo: lo, hi: hi, floor: f.Lo})
}

// cutAtKinks returns the activation's pieces, cut so that none has a kink inside.
func cutAtKinks(act activation.Func) []activation.Piece {
	var pieces []activation.Piece
	for _, p := range act.Shape() {
		for _, kink := range act.Kinks() {
			if p.Lo < kink && kink < p.Hi {
				pieces = append(pieces, activation.Piece{Lo: p.Lo, Hi: kink, Kind: p.Kind})
				p.Lo = kink
			}
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// tangents collects the tangent lines that one call of floors needs, so that
// the activation is evaluated on a whole vector.
type tangents struct {
	at, h, d []float64
	jobs     []tangentJob
}

// A tangentJob asks for the least value over [lo, hi] of a tangent less a line.
type tangentJob struct {
	unit   int
	lo, hi float64
}

// floors sets dst[k] ≤ f(z) − slopes[k]·z for all z in spans[k], or to NaN. It
// is right for any slopes. See "Lines" in docs/proofs/linear.md.
func (c *Curve) floors(dst, slopes []float64, spans []Span, t *tangents) {
	if c.Ramp {
		c.rampFloors(dst, slopes, spans)
		return
	}
	t.at, t.jobs = t.at[:0], t.jobs[:0]
	for k := range spans {
		p, s := &spans[k], slopes[k]
		least := min(under(c.Sign*p.HLo, s*p.Lo), under(c.Sign*p.HHi, s*p.Hi))
		for _, j := range c.jointsOf(p) {
			lo, hi := max(j.lo, p.Lo), min(j.hi, p.Hi)
			if j.hi-j.lo > wideJoint {
				j.floor = c.act.Enclose(0, interval.I{Lo: lo, Hi: hi}).Scale(c.Sign).Lo
			}
			least = min(least, under(j.floor, s*lo), under(j.floor, s*hi))
		}
		dst[k] = least
		for i := range c.bowls {
			b := &c.bowls[i]
			if b.lo < p.Hi && p.Lo < b.hi && !c.monotone(b, p, s) {
				at, _ := b.table.touch(s)
				// The tangent must not be taken at a kink, whose slope may be the neighbour's.
				at = clamp(clamp(at, p.Lo, p.Hi), b.table.first, b.table.last)
				t.at = append(t.at, at)
				t.jobs = append(t.jobs, tangentJob{k, clamp(p.Lo, b.lo, b.hi), clamp(p.Hi, b.lo, b.hi)})
			}
		}
	}
	t.h, t.d = resize(t.h, len(t.at)), resize(t.d, len(t.at))
	c.act.Eval(t.h, t.d, t.at)
	for i, job := range t.jobs {
		at, s, d := t.at[i], slopes[job.unit], c.Sign*t.d[i]
		left, right := job.lo-at, job.hi-at
		dip := min((d-s)*left, (d-s)*right)
		doubt := 2 * activation.Tol * (1 + math.Abs(d) + math.Abs(s)) * (math.Abs(left) + math.Abs(right))
		dst[job.unit] = min(dst[job.unit], under(c.Sign*t.h[i], s*at)+dip-doubt)
	}
}

// rampFloors is floors for a ramp, which less a line is least at an end or at its kink.
func (c *Curve) rampFloors(dst, slopes []float64, spans []Span) {
	kink, atKink := c.Kink()
	dst, slopes = dst[:len(spans)], slopes[:len(spans)]
	for k := range spans {
		p, s := &spans[k], slopes[k]
		least := min(under(c.Sign*p.HLo, s*p.Lo), under(c.Sign*p.HHi, s*p.Hi))
		if p.Lo < kink && kink < p.Hi {
			least = min(least, under(atKink, s*kink))
		}
		dst[k] = least
	}
}

// Kink returns where a ramp bends and a lower bound on f there, or NaN if it is one line.
func (c *Curve) Kink() (z, f float64) {
	if len(c.joints) == 0 {
		return math.NaN(), math.NaN()
	}
	return c.joints[0].hi, c.joints[0].floor
}

// monotone reports that f(z) − s·z is proved monotone where p meets the bowl,
// so that it is least at an end of p.
func (c *Curve) monotone(b *bowl, p *Span, s float64) bool {
	dLo, dHi := c.Sign*p.DLo, c.Sign*p.DHi
	return b.lo < p.Lo && dLo-s > 2*activation.Tol*(1+math.Abs(dLo)) ||
		p.Hi < b.hi && s-dHi > 2*activation.Tol*(1+math.Abs(dHi))
}

// under returns a value below f − line, given f as the activation computed it
// and line as a rounded product. Half of the margin is left for the caller's
// next few operations.
func under(f, line float64) float64 {
	return f - line - 2*activation.Tol*(1+math.Abs(f)+math.Abs(line))
}

// clamp returns the point of [lo, hi] nearest to x, and lo if x is NaN.
func clamp(x, lo, hi float64) float64 {
	if x > hi {
		return hi
	}
	if x > lo {
		return x
	}
	return lo
}

// resize returns s with length n, in its own storage if that is large enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
