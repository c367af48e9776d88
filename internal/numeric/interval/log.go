package interval

import "math"

// seriesTol bounds the relative error of log, log1p and atan
// (docs/proofs/activations.md, "Logarithm and arctangent").
const seriesTol = 16 * unit

var oddInverses = [...]float64{
	1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15, 1.0 / 17, 1.0 / 19, 1.0 / 21,
	1.0 / 23, 1.0 / 25, 1.0 / 27, 1.0 / 29, 1.0 / 31, 1.0 / 33, 1.0 / 35, 1.0 / 37, 1.0 / 39,
}

// oddSeries returns y·Σ qʲ/(2j+1) over j = 0..n: atanh y for q = y², and
// atan y for q = −y².
func oddSeries(y, q float64, n int) float64 {
	sum := 0.0
	for j := n - 1; j >= 0; j-- {
		sum = (sum + oddInverses[j]) * q
	}
	return y * (1 + sum)
}

// logRatio returns log((1+y)/(1−y)) for |y| <= 0.172.
func logRatio(y float64) float64 { return 2 * oddSeries(y, y*y, 10) }

func log(x float64) float64 {
	if math.IsInf(x, 1) {
		return x
	}
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	return float64(k)*math.Ln2 + logRatio((m-1)/(m+1))
}

func log1p(x float64) float64 {
	if x >= -0.29 && x <= 0.41 {
		return logRatio(x / (2 + x))
	}
	return log(1 + x)
}

func atan(x float64) float64 {
	base, y := 0.0, math.Abs(x)
	switch {
	case y > math.Sqrt2+1:
		base, y = math.Pi/2, -1/y
	case y > math.Sqrt2-1:
		base, y = math.Pi/4, (y-1)/(y+1)
	}
	return math.Copysign(base+oddSeries(y, -y*y, 19), x)
}

// increasing encloses f over x, for f one of the three functions above.
func increasing(f func(float64) float64, x I) I {
	lo := f(x.Lo)
	if x.Lo == x.Hi {
		return spread(lo, lo, seriesTol)
	}
	return spread(lo, f(x.Hi), seriesTol)
}

// Log contains ln x. It is the whole line unless x is positive.
func Log(x I) I {
	if x.Empty() || x.Lo <= 0 {
		return Whole()
	}
	return pin(increasing(log, x), I{x.Lo - 1, x.Hi - 1}, 0)
}

// Log1p contains ln(1+x). It is the whole line unless x > −1.
func Log1p(x I) I {
	if x.Empty() || x.Lo <= -1 {
		return Whole()
	}
	return pin(increasing(log1p, x), x, 0)
}

// Atan contains arctan x.
func Atan(x I) I {
	return pin(increasing(atan, x), x, 0).Meet(I{-Pi.Hi / 2, Pi.Hi / 2})
}
