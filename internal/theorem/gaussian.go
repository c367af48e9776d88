package theorem

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/magnitude"
)

// The bounds of X10 take, for each rival, a lower bound on its clearance
// (margin/L − ε)/σ. See docs/proofs/concentration.md.

// Concentration is the bound from the margins' means.
func Concentration(clearances []float64) (sum Number) {
	for _, z := range clearances {
		sum = sum.Add(gaussianDecay(max(z, 0)))
	}
	return sum
}

// Isoperimetric is the bound from the margins' least values among so many samples.
// It fails with a chance of at most risk. The samples' margins are not those of the
// clearances with a chance of at most other.
func Isoperimetric(clearances []float64, samples int, risk float64, other Number) (sum Number) {
	q := interval.Log(interval.Point(float64(len(clearances))).Div(interval.Point(risk))).Div(interval.Point(float64(samples)))
	start := normalScore(q.Shift(interval.Exp(interval.Point(max(other.Log10().Hi, -300)).Mul(interval.Rounded(math.Ln10))).Hi).Hi)
	for _, z := range clearances {
		if z > 0 {
			sum = sum.Add(normalTail(interval.Down(start + z)))
		} else {
			sum = sum.Add(one)
		}
	}
	return sum
}

// Escape bounds the chance that one of so many standard normal variables exceeds z in size.
func Escape(count int, z float64) Number { return normalTail(z).Scale(2*count, 1) }

// gaussianDecay bounds exp(−z²/2) from above, for z ≥ 0.
func gaussianDecay(z float64) Number {
	const farthest = 1 << 15 // which keeps the exponent in range
	if z == 0 {
		return one
	}
	return one.Div(magnitude.Float(interval.Point(min(z, farthest)).Sqr().Scale(0.5).Lo).Exp())
}

// normalAbove encloses the chance that a standard normal variable exceeds z.
func normalAbove(z float64) interval.I {
	return interval.Erfc(interval.Point(z).Div(interval.Rounded(math.Sqrt2))).Scale(0.5)
}

// normalTail bounds normalAbove from above, however small it is.
func normalTail(z float64) Number {
	const deep = 30 // where Mills' bound is within 0.2%, and floats are near their end
	if z < deep {
		return magnitude.Float(min(1, normalAbove(max(z, -deep)).Hi))
	}
	return gaussianDecay(z).Div(magnitude.RootHalfPi.Mul(magnitude.Float(min(z, 1e100))).Scale(2, 1))
}

// normalScore returns a z that a standard normal variable exceeds with a chance of at least q, or −Inf.
func normalScore(q float64) float64 {
	const margin = 1e-12 // far more than the error of the library's quantile, which is then checked
	if q > 0 && q < 1 {
		if z := -mathext.NormalQuantile(q) - margin; normalAbove(z).Lo >= q {
			return z
		}
	}
	return math.Inf(-1)
}
