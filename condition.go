package tubular

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// condition encloses size/distance for a solved row. By definition it is
// infinite on the boundary, and 0 if there is no boundary.
func condition(size interval.I, r *Row) Span {
	span := Span{Lower: 0, Upper: Limit(math.Inf(1))}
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
