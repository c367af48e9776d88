package interval

import "math"

const (
	halfPiHead = 0x1.921fb54442d18p0 // the float nearest to π/2
	maxAngle   = 0x1p45              // up to here, a reduced angle is below 0.8
	sinTerms   = 9                   // leaves a tail below u/16 for such an angle
)

var halfPiTail = Rounded(math.Pi/2 - halfPiHead)

// Sin contains sin x. It is [−1, 1] if x reaches beyond ±2⁴⁵.
func Sin(x I) I { return shiftedSin(x, 0) }

// Cos contains cos x. It is [−1, 1] if x reaches beyond ±2⁴⁵.
func Cos(x I) I { return shiftedSin(x, 1) }

// shiftedSin contains sin(x + quarters·π/2)
// (docs/proofs/activations.md, "Sine and cosine").
func shiftedSin(x I, quarters int64) I {
	if x.Empty() || x.Mag() > maxAngle || x.Width() > 2*math.Pi {
		return I{-1, 1}
	}
	first, lo := reduceAngle(x.Lo)
	y := quadrantSin(first+quarters, lo)
	if x.Lo == x.Hi {
		return y.Meet(I{-1, 1})
	}
	last, hi := reduceAngle(x.Hi)
	y = y.Hull(quadrantSin(last+quarters, hi))
	if lo.Lo > 0 {
		first++
	}
	if hi.Hi < 0 {
		last--
	}
	for k := first; k <= last; k++ { // the multiples of π/2 that may lie in x
		switch (k + quarters) & 3 {
		case 1:
			y.Hi = 1
		case 3:
			y.Lo = -1
		}
	}
	return y.Meet(I{-1, 1})
}

// reduceAngle returns a whole number k near 2x/π, and encloses x − k·π/2.
func reduceAngle(x float64) (int64, I) {
	k := math.Round(x * (2 / math.Pi))
	if k == 0 {
		return 0, Point(x)
	}
	return int64(k), Rounded(math.FMA(-k, halfPiHead, x)).Sub(halfPiTail.Scale(k))
}

// quadrantSin contains sin(r + k·π/2), for |r| <= 1.
func quadrantSin(k int64, r I) I {
	sine := int(1 - k&1) // 1 for the series of sin r, 0 for that of cos r
	square, y := r.Sqr(), I{0, 1}
	for j := sinTerms; j >= 1; j-- {
		n := float64(2*j + sine)
		y = I{1, 1}.Sub(square.Mul(y).Div(Point(n * (n - 1))))
	}
	if sine == 1 {
		y = y.Mul(r)
	}
	if k&2 != 0 {
		return y.Neg()
	}
	return y
}
