package measure

import (
	"math"
	"math/bits"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// Cutting a cell by a plane, instead of counting all of it as undecided, makes a
// bracket's width fall as the square of the cells' size.

var anyShare = interval.I{Lo: 0, Hi: 1}

// halves returns the cell's half sides, and a bound on how far its computed
// centre and these are from describing it exactly.
func (c *cell) halves() (half point, slack float64) {
	for i := range half {
		half[i] = c.hi[i]/2 - c.lo[i]/2
		slack += roundoff * (math.Abs(c.lo[i]) + math.Abs(c.hi[i]))
	}
	return half, slack
}

// shareBelow encloses the share of the box |δ| ≤ half where normal·δ ≤ t.
func shareBelow(normal, half *point, t interval.I) interval.I {
	var widths point
	for i := range widths {
		widths[i] = math.Abs(normal[i]) * half[i]
	}
	widest := max(widths[0], widths[1], widths[2])
	if !(widest > 0x1p-900 && widest < 0x1p900 && t.Lo <= t.Hi) {
		return anyShare
	}
	// Narrow sides would make the formula cancel, so they widen t instead.
	kept, dropped := widths[:0], roundoff
	for _, w := range widths {
		if w /= widest; w < 1e-3 {
			dropped += w
		} else {
			kept = append(kept, w)
		}
	}
	dropped += 8 * roundoff
	const rounding = 1e-7
	return interval.I{
		Lo: max(0, sumBelow(kept, t.Lo/widest-dropped, -rounding)),
		Hi: min(1, sumBelow(kept, t.Hi/widest+dropped, rounding)),
	}
}

// sumBelow returns the chance that Σ w·U ≤ t, for independent U uniform on [−1, 1],
// by inclusion and exclusion over the corners. It adds bias unless that is 0 or 1.
func sumBelow(widths []float64, t, bias float64) float64 {
	total, volume := 0.0, 1.0
	for i, w := range widths {
		total, volume = total+w, volume*2*w*float64(i+1)
	}
	if t <= -total {
		return 0
	} else if t >= total {
		return 1
	}
	sum := 0.0
	for corner := range uint(1) << len(widths) {
		depth := t + total
		for i, w := range widths {
			depth -= 2 * w * float64(corner>>i&1)
		}
		if depth <= 0 {
			continue
		}
		term := float64(1 - 2*(bits.OnesCount(corner)%2))
		for range widths {
			term *= depth
		}
		sum += term
	}
	return sum/volume + bias
}

// away returns about the unit vector from b to a, and their distance.
func away(a, b *point) (unit point, distance float64) {
	unit = point{a[0] - b[0], a[1] - b[1], a[2] - b[2]}
	distance = math.Sqrt(unit[0]*unit[0] + unit[1]*unit[1] + unit[2]*unit[2])
	return point{unit[0] / distance, unit[1] / distance, unit[2] / distance}, distance
}

// shareOfBall encloses the share of a cell within a radius of a point.
func shareOfBall(c *cell, centre *point, radius float64) interval.I {
	m := c.centre()
	half, slack := c.halves()
	normal, d := away(&m, centre)
	if !(d > 0x1p-400 && radius > 0) {
		return anyShare
	}
	// d + normal·δ ≤ |m + δ − centre| ≤ d + normal·δ + |δ|²/2d.
	bulge := c.halfDiagonal() + slack
	bulge *= bulge / (2 * d)
	slack += roundoff * (radius + d + bulge)
	return shareBelow(&normal, &half, interval.I{Lo: radius - d - bulge - slack, Hi: radius - d + slack})
}

// shareNear encloses the share of a cell whose distance to the boundary is below
// a radius in r. The patches hold every nearest point that is within r.Hi.
func shareNear(c *cell, witness *patch, patches []*patch, r interval.I) interval.I {
	m := c.centre()
	half, slack := c.halves()
	inner := shareOfBall(c, &witness.base, (r.Lo-witness.reach)*(1-roundoff))

	// The points that a patch claims lie below a plane, at a height from a base
	// point towards m. One half-space holds all these parts of the cell.
	normal, _ := away(&m, &witness.base)
	extent := func(base *point, height float64) float64 {
		own, d := away(&m, base)
		if !(d > 0x1p-400) {
			return math.Inf(1)
		}
		t := height - d + roundoff*(height+d)
		for i, h := range half {
			t += math.Abs(own[i]-normal[i]) * h
		}
		return t
	}
	t := -math.MaxFloat64
	for _, ch := range patches {
		own := math.Inf(1)
		if ch.regular {
			own = extent(&ch.base, rootUp(r.Hi*r.Hi+2*r.Hi*ch.normalPart+ch.spread))
		}
		if !(own <= t) {
			nearest := ch.cell.clamp(&m)
			t = max(t, min(own, extent(&nearest, r.Hi)))
		}
	}
	return interval.I{Lo: inner.Lo, Hi: shareBelow(&normal, &half, interval.Point(t+4*slack)).Hi}
}

// shareOther encloses the share of a part of the patch's cell whose class is not
// the given one.
func (c *patch) shareOther(part *cell, class int) interval.I {
	switch {
	case c.class == class:
		return interval.I{}
	case c.class >= 0 || c.regular && class != int(c.pair[0]) && class != int(c.pair[1]):
		return interval.I{Lo: 1, Hi: 1}
	case !c.regular:
		return anyShare
	}
	m := part.centre()
	half, slack := part.halves()
	margin := c.rest // at m + δ, the margin is this plus slope·δ
	for i, slope := range c.slope {
		margin = margin.Add(interval.Ball(m[i], slack).Shift(-c.base[i]).Scale(slope))
	}
	if class == int(c.pair[1]) {
		margin = margin.Neg()
	}
	return shareBelow(&c.slope, &half, margin) // δ and −δ are equally likely
}
