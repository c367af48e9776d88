package theorem

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/magnitude"
)

// chiNorms returns 2^(k/2)·Γ(k/2+1) for k = 0..n.
func chiNorms(n int) []Number {
	g := []Number{one, magnitude.RootHalfPi}
	for k := 2; k <= n; k++ {
		g = append(g, g[k-2].Scale(k, 1))
	}
	return g[:n+1]
}

// Chi is the distribution chi(n+2): a Gaussian in Rⁿ is uniform in a ball of this radius.
type Chi struct {
	n    int
	norm Number
}

// NewChi returns the distribution for dimension n.
func NewChi(n int) Chi { return Chi{n, chiNorms(n + 2)[n+2]} }

// WeightBound is the bound on [Chi.Weight] of equation 5.5.
func (c Chi) WeightBound(z Number) Number { return z.Pow(c.n + 2).Div(c.norm) }

// Weight returns γ_n(z) = P{chi(n+2) <= z}, by the series
// WeightBound·e^(−x)·Σ x^k/((a+1)···(a+k)) with x = z²/2 and a = n/2 + 1.
func (c Chi) Weight(z Number) Number {
	square := z.Pow(2).Loose()
	if far := c.n + 24*int(math.Sqrt(float64(c.n))) + 250; num(far).Less(square) {
		return magnitude.Between(Number{}, one) // the upper end is right to 20 digits
	}
	sum, term, negligible := one, one, one.Div(num(2).Pow(64))
	for k := 1; ; k++ {
		ratio := square.Scale(1, c.n+2+2*k)
		term = term.Mul(ratio)
		if ratio.Less(one) {
			// The ratios fall, so a geometric series bounds what is left.
			if gap := one.Sub(ratio); term.Less(product(sum, gap, negligible)) {
				sum = magnitude.Between(sum, sum.Add(term.Div(gap)))
				break
			}
		}
		sum = sum.Add(term)
	}
	return magnitude.Min(one, c.WeightBound(z).Mul(sum).Div(square.Div(num(2)).Exp()))
}
