package tubular

import (
	"math"

	"github.com/tubular/tubular/internal/interval"
)

// length encloses the norm of x − from over the free features, each in units
// of its scale. A nil from is the origin, and a nil scale is all ones.
func length(x, from, scale []float64, norm Norm) interval.I {
	step := func(j int) interval.I {
		d := interval.Point(x[j])
		if from != nil {
			d = d.Sub(interval.Point(from[j]))
		}
		switch {
		case scale == nil:
			return d.Abs()
		case scale[j] == 0:
			return interval.I{}
		}
		return d.Abs().Div(interval.Point(scale[j]))
	}
	var largest interval.I
	for j := range x {
		d := step(j)
		largest = interval.I{Lo: max(largest.Lo, d.Lo), Hi: max(largest.Hi, d.Hi)}
	}
	if norm == NormMax || largest.Hi == 0 || !Limit(largest.Hi).Finite() {
		return largest
	}
	// Squares are taken relative to the largest step, so that none overflows.
	var sum interval.I
	for j := range x {
		if d := step(j); d.Hi != 0 {
			sum = sum.Add(d.Div(interval.Point(largest.Hi)).Sqr())
		}
	}
	size := interval.Sqrt(sum).Scale(largest.Hi)
	return interval.I{Lo: max(size.Lo, largest.Lo), Hi: size.Hi}
}

// condition encloses size/distance for a solved row. By definition it is
// infinite on the boundary, and 0 if there is no boundary.
func condition(size interval.I, r *Row) Span {
	span := Span{0, Limit(math.Inf(1))}
	switch {
	case r.Status == StatusNoBoundary:
		return Span{}
	case r.Upper == 0:
		span.Lower = span.Upper
	case r.Upper.Finite():
		span.Lower = Limit(max(0, interval.Point(size.Lo).Div(interval.Point(float64(r.Upper))).Lo))
	}
	if r.Lower > 0 && Limit(size.Hi).Finite() {
		span.Upper = Limit(interval.Point(size.Hi).Div(interval.Point(r.Lower)).Hi)
	}
	return span
}
