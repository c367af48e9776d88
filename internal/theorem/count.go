// Package theorem evaluates the paper's formulas and our extensions X1 to X9,
// all stated in docs/bounds.md. It checks neither ranges nor hypotheses: package
// bound does the first for typed inputs, and package theory the second.
package theorem

import (
	"slices"

	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/pfaffian"
)

// Number is the type of every value here.
type Number = magnitude.Number

var (
	num     = magnitude.Int
	one     = magnitude.One
	product = magnitude.Product
)

// Pairs returns m(m−1)/2.
func Pairs(m int) int { return m * (m - 1) / 2 }

// chainFactor returns 2^(s(s−1)/2).
func chainFactor(s int) Number { return num(2).Pow(Pairs(s)) }

func productAndSum(betas []int) (all Number, sum int) {
	all = one
	for _, b := range betas {
		all, sum = all.Mul(num(b)), sum+b
	}
	return all, sum
}

// Khovanskii bounds the non-degenerate solutions of len(betas) equations on a
// chain that uses k of the unknowns (Theorem 2.10).
func Khovanskii(alpha int, betas []int, s, k int) Number {
	all, sum := productAndSum(betas)
	if all.IsZero() {
		return all
	}
	return product(chainFactor(s), all, num(sum-len(betas)+min(k, s)*alpha+1).Pow(s))
}

// Components bounds the connected components of a zero set in Rⁿ (Corollary 2.11).
func Components(n int, f pfaffian.Format, k int) Number {
	beta := max(f.Beta, 1)
	if f.S == 0 {
		return product(num(2*beta), num(2*beta).Pow(n-1))
	}
	base := num(n).Mul(num(f.Alpha + 2*beta - 2)).Add(num(f.Alpha*(min(k, f.S)-1) + 2))
	return product(num(2*beta), chainFactor(f.S), num(f.Alpha+2*beta-1).Pow(n-1), base.Pow(f.S))
}

// ClosedComponents bounds the smooth compact components of a set of positive
// dimension. Each has two points in every fibre of the Gauss map (Lemma 4.10).
func ClosedComponents(degree Number) Number { return degree.Scale(1, 2) }

// SemiPfaffian measures a union of basic semi-Pfaffian sets in Rⁿ, on one chain.
type SemiPfaffian struct {
	N      int
	Format pfaffian.Format // of the equations
	// Each of the Cases has at most so many Conditions, of degree at most Gamma.
	Cases, Conditions, Gamma int
}

// Components bounds the set's connected components (X13).
func (s SemiPfaffian) Components() Number {
	lifted := s.Format
	if s.Conditions > 0 {
		lifted.Beta = max(lifted.Beta, s.Gamma+2)
	}
	return Components(s.N+s.Conditions, lifted, s.N).Scale(s.Cases, 1)
}

// ExponentialZeros bounds the zeros of a sum of so many real exponentials (Lemma 4.16).
func ExponentialZeros(terms int) Number { return num(terms - 1) }

// GaussDegree bounds the degree of the Gauss map of a complete intersection (Proposition 3.4).
func GaussDegree(n, alpha int, betas []int, s int) Number {
	all, sum := productAndSum(betas)
	if all.IsZero() {
		return all
	}
	b := slices.Max(betas)
	base := (n+min(n, s))*alpha + n*(b-1) + sum - len(betas) + 1
	return product(chainFactor(s), num(alpha+b).Pow(n), all, num(base).Pow(s))
}

// GaussDegreeByMinors is the weaker bound of Remark 3.5, in codimension c.
func GaussDegreeByMinors(n, c int, f pfaffian.Format) Number {
	f.Beta = max(f.Beta, c*(f.Alpha+f.Beta-1))
	return Components(n, f, n)
}

// DegreeFormat is the section bound D_j from a format (X3).
func DegreeFormat(j int, f pfaffian.Format) Number {
	beta := max(f.Beta, 1)
	if f.S == 0 {
		return num(beta).Mul(num(beta - 1).Pow(j - 1))
	}
	e := f.Alpha + beta - 1
	return product(chainFactor(f.S), num(beta), num(e).Pow(j-1), num(beta+(j-1)*(e-1)+min(j, f.S)*f.Alpha).Pow(f.S))
}

// DegreeLattice is the section bound D_j from the lattice size A (X4).
func DegreeLattice(n int, a Number, j int) Number {
	return product(chainFactor(n), a, num(2).Mul(a).Pow(j-1), num(2*j-1).Mul(a).Add(one).Pow(n))
}

func factorial(n int) Number {
	f := one
	for k := 2; k <= n; k++ {
		f = f.Scale(k, 1)
	}
	return f
}
