package activation

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Log is the natural logarithm. It is undefined at 0 and below.
var Log Func = logarithm{}

type logarithm struct{}

func (logarithm) Name() string { return "log" }

func (logarithm) Params() []float64 { return nil }

func (logarithm) Kinks() []float64 { return []float64{0} }

func (logarithm) Shape() []Piece {
	return []Piece{{math.Inf(-1), 0, Undefined}, {0, math.Inf(1), Concave}}
}

func (logarithm) Eval(h, d, z []float64) {
	for i, x := range z {
		if !(x > 0) {
			x = math.NaN()
		}
		h[i] = centre(interval.Log(interval.Point(x)))
		if d != nil {
			d[i] = 1 / x
		}
	}
}

func (logarithm) Enclose(order int, z interval.I) interval.I {
	switch {
	case !(z.Lo > 0) || order > MaxOrder:
		return interval.Whole()
	case order == 0:
		return interval.Log(z)
	}
	return Reciprocal.Enclose(order-1, z)
}

func (logarithm) Bounds(lo, hi float64) [5]float64 {
	m := unbounded
	if 0 < lo && lo <= hi {
		slopes := Reciprocal.Bounds(lo, hi)
		m[1] = interval.Up(1 / lo)
		copy(m[2:], slopes[1:])
	}
	return m
}

func (logarithm) Chain() (pfaffian.Chain, bool) {
	return pfaffian.Chain{
		Links: []pfaffian.Link{reciprocalLink(), link("log(z)", term(1, 0, 1))},
		Value: pfaffian.Poly{term(1, 0, 0, 1)},
	}, true
}
