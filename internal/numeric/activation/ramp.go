package activation

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// ramp is a piecewise linear Func: z from lo to hi, constant above hi, and
// leak·z below lo = 0 or, without a leak, constant below lo. Its ranges are exact
// where they can be, and cheaper than a definition's.
type ramp struct {
	name         string
	lo, hi, leak float64
}

func (r ramp) Name() string { return r.name }

func (r ramp) Params() []float64 {
	switch {
	case r.leak != 0:
		return []float64{r.leak}
	case r == Identity:
	case r.lo != 0 || !math.IsInf(r.hi, 1):
		return []float64{r.lo, r.hi}
	}
	return nil
}

func (r ramp) Chain() (pfaffian.Chain, bool) {
	if r == Identity {
		return pfaffian.Chain{Value: pfaffian.Poly{term(1, 1)}}, true
	}
	return pfaffian.Chain{}, false
}

func (r ramp) Kinks() []float64 {
	kinks := slices.DeleteFunc([]float64{r.lo, r.hi}, func(x float64) bool { return math.IsInf(x, 0) })
	if len(kinks) == 0 {
		return nil
	}
	return slices.Compact(kinks)
}

func (r ramp) Shape() []Piece {
	var pieces []Piece
	lo := math.Inf(-1)
	for _, hi := range append(r.Kinks(), math.Inf(1)) {
		pieces = append(pieces, Piece{lo, hi, Linear})
		lo = hi
	}
	return pieces
}

func (r ramp) Eval(h, d, z []float64) {
	h = h[:len(z)]
	if r.lo == 0 && math.IsInf(r.hi, 1) {
		for i, x := range z {
			slope := bySign(x, r.leak, 1)
			h[i] = slope * x
			if d != nil {
				d[i] = slope
			}
		}
		return
	}
	for i, x := range z {
		h[i] = min(max(x, r.lo), r.hi)
		if d != nil {
			d[i] = 0
			if h[i] == x && r.lo < r.hi {
				d[i] = 1
			}
		}
	}
}

func (r ramp) Enclose(order int, z interval.I) interval.I {
	switch {
	case z.Empty():
		return interval.Whole()
	case order == 0:
		return r.values(z)
	case order == 1:
		return r.slopes(z)
	case (z.Contains(r.lo) && !math.IsInf(r.lo, 0)) || (z.Contains(r.hi) && !math.IsInf(r.hi, 0)):
		return interval.Whole()
	}
	return zero
}

func (r ramp) values(z interval.I) interval.I {
	clipped := interval.I{Lo: min(max(z.Lo, r.lo), r.hi), Hi: min(max(z.Hi, r.lo), r.hi)}
	switch {
	case r.leak == 0 || z.Lo >= 0:
		return clipped
	case z.Hi <= 0:
		return z.Scale(r.leak)
	}
	return clipped.Hull(interval.I{Lo: z.Lo}.Scale(r.leak))
}

func (r ramp) slopes(z interval.I) interval.I {
	slopes := interval.I{Lo: math.Inf(1), Hi: math.Inf(-1)}
	if z.Lo <= r.lo && !math.IsInf(r.lo, 0) {
		slopes = interval.Point(r.leak)
	}
	if z.Hi >= r.lo && z.Lo <= r.hi && r.lo < r.hi {
		slopes = slopes.Hull(one)
	}
	if z.Hi >= r.hi && !math.IsInf(r.hi, 0) {
		slopes = slopes.Hull(zero)
	}
	return slopes
}

func (r ramp) Bounds(lo, hi float64) [5]float64 {
	if !(lo <= hi) {
		return unbounded
	}
	slope := 0.0
	if lo <= r.lo {
		slope = math.Abs(r.leak)
	}
	if hi >= r.lo && lo <= r.hi && slope < 1 && r.lo < r.hi {
		slope = 1
	}
	return [5]float64{0: math.Inf(1), 1: slope}
}
