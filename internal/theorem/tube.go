package theorem

import (
	"fmt"

	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/pfaffian"
)

// binomialSum returns Σ C(n,j)·u^j·weight(j) over from <= j <= to. Its terms
// are positive, so nothing cancels however small u is.
func binomialSum(n, from, to int, u Number, weight func(j int) Number) Number {
	var sum Number
	term := one
	for j := 1; j <= to; j++ {
		term = term.Mul(u).Scale(n-j+1, j)
		if j >= from {
			sum = sum.Add(term.Mul(weight(j)))
		}
	}
	return sum
}

func unweighted(int) Number { return one }

// TubeDegrees bounds the relative volume of a tube from the degrees of the
// sections of a manifold of codimension c (Theorem 3.2). Here and below, u = ε/ρ.
func TubeDegrees(n, c int, degrees []Number, u Number) Number {
	return num(2).Mul(binomialSum(n, c, n, u, func(j int) Number { return degrees[j-c] }))
}

// TubeConstant is the constant C of Theorem 3.6.
func TubeConstant(n int, f pfaffian.Format) Number {
	base := n*(2*f.Alpha+max(f.Beta, 2)-1) + f.Beta + 1
	return product(num(6*f.Beta), chainFactor(f.S), num(base).Pow(f.S))
}

// growth is α + max(β,2) + 1.
func growth(f pfaffian.Format) Number { return num(f.Alpha + max(f.Beta, 2) + 1) }

// Tube is the bound of Theorem 3.6.
func Tube(n int, f pfaffian.Format, u Number) Number {
	a := growth(f)
	return TubeConstant(n, f).Mul(binomialSum(n, 1, n, u, func(j int) Number { return a.Pow(j).Sub(one) }))
}

// TubeSimple is the cruder bound of Remark 3.8.
func TubeSimple(n int, f pfaffian.Format, u Number) Number {
	return TubeConstant(n, f).Mul(growth(f).Mul(u).Add(one).Pow(n))
}

// TubeSlope is the slope of [Tube] at u = 0.
func TubeSlope(n int, f pfaffian.Format) Number {
	return product(TubeConstant(n, f), num(n), growth(f).Sub(one))
}

// Sections holds the section bounds D_1, D_2, ... of X2. All later ones are 0.
type Sections []Number

// FormatSections returns the section bounds of X3 and X6.
func FormatSections(f pfaffian.Format, rank int) Sections {
	d := make(Sections, rank)
	for i := range d {
		d[i] = DegreeFormat(i+1, f)
	}
	return d
}

// At returns D_j.
func (d Sections) At(j int) Number {
	if j > len(d) {
		return Number{}
	}
	return d[j-1]
}

// Ball is the bound U(u) of X2 in Rⁿ, for n >= len(d).
func (d Sections) Ball(n int, u Number) Number {
	wider := u.Add(one)
	return wider.Pow(n).Mul(binomialSum(n, 1, len(d), u.Div(wider), d.At))
}

// Work limits of the two formulas whose cost is quadratic.
const (
	MaxGaussianRank = 4096
	MaxBoxWork      = 20_000_000 // sides times rank
)

// Gaussian is the Gaussian tube bound of X2 in dimension len(d) (X6), at x = ε/σ.
func (d Sections) Gaussian(x Number) (Number, error) {
	n := len(d)
	if n > MaxGaussianRank {
		return Number{}, fmt.Errorf("rank %d is over this formula's limit of %d", n, MaxGaussianRank)
	}
	// C(k,j)·D_j = k!·(D_j/j!)·1/(k−j)!
	inverse, scaled := make([]Number, n+1), make([]Number, n+1)
	inverse[0] = one.Loose()
	for j := 1; j <= n; j++ {
		inverse[j] = inverse[j-1].Scale(1, j)
		scaled[j] = inverse[j].Mul(d.At(j))
	}
	moments := chiNorms(n)
	return binomialSum(n, 1, n, x, func(k int) Number {
		var sum Number
		for j := 1; j <= k; j++ {
			sum = sum.Add(scaled[j].Mul(inverse[k-j]))
		}
		return sum.Div(inverse[k]).Mul(moments[n-k])
	}).Div(moments[n]), nil
}

// Box is the bound of X2 for a box with at least len(d) positive sides.
func (d Sections) Box(sides []Number, eps Number) (Number, error) {
	work := len(sides) * len(d)
	if work > MaxBoxWork {
		return Number{}, fmt.Errorf("%d sides times rank %d is over this formula's limit of %d", len(sides), len(d), MaxBoxWork)
	}
	if work > 100 {
		eps = eps.Loose()
	}
	// With b = a + 2ε, ε^j·e_(n−j)(b) = Πb · e_j(ε/b).
	stretch, symmetric := one, make([]Number, len(d)+1)
	symmetric[0] = one
	for i, a := range sides {
		b := a.Add(eps).Add(eps)
		stretch = stretch.Mul(b.Div(a))
		share := eps.Div(b)
		for j := min(i+1, len(d)); j > 0; j-- {
			symmetric[j] = symmetric[j].Add(symmetric[j-1].Mul(share))
		}
	}
	var sum Number
	for j, volume := range ballVolumes(len(d))[1:] {
		sum = sum.Add(product(d[j], volume, symmetric[j+1]))
	}
	return stretch.Mul(sum), nil
}

// ballVolumes returns ω_0..ω_n.
func ballVolumes(n int) []Number {
	v := []Number{one, num(2)}
	for j := 2; j <= n; j++ {
		v = append(v, v[j-2].Mul(magnitude.Pi).Scale(2, j))
	}
	return v[:n+1]
}

// WeakTail bounds the tail of the weak condition number, given at most zeros
// ties on any line (X7).
func WeakTail(n int, zeros, delta, t Number) Number {
	v := ballVolumes(n)
	return zeros.Mul(v[n-1]).Div(product(v[n], delta, t))
}
