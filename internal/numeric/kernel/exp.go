package kernel

import "math"

// The error of Exp, Tanh and Sigmoid is at most Tol·|true value| + Tiny, for
// every argument whose true value is within the range of float64. The bounds
// are derived in docs/proofs/kernels.md.
const (
	ExpTol     = 0x1p-50
	TanhTol    = 0x1p-49
	SigmoidTol = 0x1p-49
	Tiny       = 0x1p-1000
)

// Exp sets dst[i] = exp(x[i]), which is never negative, and is +Inf just when
// the true value overflows. NaN gives NaN. dst may be x.
func Exp(dst, x []float64) {
	sameLength(dst, x)
	setFor(len(x)).exp(lent(dst), lent(x))
}

// Tanh sets dst[i] = tanh(x[i]), within [−1, 1]. NaN gives NaN. dst may be x.
func Tanh(dst, x []float64) {
	sameLength(dst, x)
	setFor(len(x)).tanh(lent(dst), lent(x))
}

// Sigmoid sets dst[i] = 1/(1+exp(−x[i])), within [0, 1]. NaN gives NaN. dst may be x.
func Sigmoid(dst, x []float64) {
	sameLength(dst, x)
	setFor(len(x)).sigmoid(lent(dst), lent(x))
}

// These constants are repeated in asmgen.
const (
	expMin, expMax = -746, 710 // beyond them exp rounds to 0 and +Inf
	tanhMax        = 20        // beyond it tanh rounds to 1

	ln2Hi = 0x0.b17217f7p0 // 32 bits, so that its small multiples are exact
	ln2Lo = math.Ln2 - ln2Hi

	// Adding rounder rounds to an integer k, and leaves k plus twice the
	// exponent bias in the low bits.
	rounder = 0x1.8p52 + 2*bias
	bias    = 1023
)

// reduce writes exp(x) as 2^k·(1+p), for x within [expMin, expMax] or NaN.
// The low 13 bits of biased hold k + 2·bias.
func reduce(x float64) (p float64, biased uint64) {
	t := x*math.Log2E + rounder
	k := t - rounder
	r := (x - k*ln2Hi) - k*ln2Lo
	q := r*(1.0/6227020800) + 1.0/479001600
	q = r*q + 1.0/39916800
	q = r*q + 1.0/3628800
	q = r*q + 1.0/362880
	q = r*q + 1.0/40320
	q = r*q + 1.0/5040
	q = r*q + 1.0/720
	q = r*q + 1.0/120
	q = r*q + 1.0/24
	q = r*q + 1.0/6
	q = r*q + 1.0/2
	return r*(r*q) + r, math.Float64bits(t)
}

// power returns the power of two whose biased exponent is in the low bits of e.
func power(e uint64) float64 { return math.Float64frombits(e << 52) }

func expOne(x float64) float64 {
	p, biased := reduce(min(max(x, expMin), expMax))
	half := biased >> 1 // 2^k itself may be out of range
	return float64((1 + p) * power(half) * power(biased-half))
}

func expGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = expOne(v)
	}
}

func tanhGo(dst, x []float64) {
	for i, v := range x {
		p, biased := reduce(2 * min(math.Abs(v), tanhMax))
		s := power(biased - bias)
		m := s*p + (s - 1) // exp(2|v|) − 1, without cancellation near 0
		dst[i] = math.Copysign(m/(m+2), v)
	}
}

func sigmoidGo(dst, x []float64) {
	for i, v := range x {
		e, top := expOne(-math.Abs(v)), 1.0
		if v < 0 {
			top = e
		}
		dst[i] = top / (1 + e)
	}
}
