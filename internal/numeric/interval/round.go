package interval

import "math"

const (
	unit     = 0x1p-53   // the unit roundoff u
	smallest = 0x1p-1022 // the smallest normal float
	infBits  = 0x7FF << 52
)

// Up returns the float after x, or the smallest normal float after 0, so that
// Up(a∘b) >= a∘b for each correctly rounded operation ∘. Up(NaN) is +Inf.
func Up(x float64) float64 {
	if x == 0 {
		return smallest
	}
	if x <= math.MaxFloat64 {
		b := int64(math.Float64bits(x))
		return math.Float64frombits(uint64(b + (b>>63 | 1)))
	}
	return math.Float64frombits(infBits)
}

// Down is the mirror image of [Up]. Down(NaN) is -Inf.
func Down(x float64) float64 { return -Up(-x) }

// Gamma returns an upper bound on k·u/(1−k·u), the relative error of k
// successive roundings, or +Inf if k·u >= 1.
func Gamma(k int) float64 {
	ku := float64(k) * unit
	if ku >= 1 {
		return math.Inf(1)
	}
	return Up(ku / Down(1-ku))
}

// addUp is a+b rounded up. A sum that rounds to zero is exact.
func addUp(a, b float64) float64 {
	s := a + b
	if s == 0 {
		return 0
	}
	return Up(s)
}

func addDown(a, b float64) float64 { return -addUp(-a, -b) }

// mulUp is a·b rounded up, never across zero. An infinite end stands for a
// finite unknown, so 0·Inf is 0.
func mulUp(a, b float64) float64 {
	p := a * b
	if a == 0 || b == 0 || (p == 0 && math.Signbit(p)) {
		return 0
	}
	return Up(p)
}

func mulDown(a, b float64) float64 { return -mulUp(-a, b) }

// divUp is a/b rounded up, never across zero, for b != 0.
func divUp(a, b float64) float64 {
	q := a / b
	if a == 0 || (q == 0 && math.Signbit(q)) {
		return 0
	}
	return Up(q)
}

func divDown(a, b float64) float64 { return -divUp(-a, b) }
