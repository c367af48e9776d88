package theorem

import (
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/pfaffian"
)

// Shallow is one hidden layer of sigmoid units on Rⁿ, with lattice constant L.
type Shallow struct {
	N     int
	L     Number
	Width int
}

// SigmoidLayer returns the format of a sum of so many sigmoid units.
func SigmoidLayer(width int) pfaffian.Format { return pfaffian.Format{Alpha: 2, Beta: 1, S: width} }

func (s Shallow) spread() Number { return num(2 * s.Width).Mul(s.L) }

// BKK bounds the degree of the Gauss map (Proposition 4.9).
func (s Shallow) BKK() Number { return product(num(2), factorial(s.N), s.spread().Pow(s.N)) }

// SectionDegree is M_i(w) of Proposition 4.14.
func (s Shallow) SectionDegree(i int) Number {
	b, length := num(2*s.N).Mul(s.spread()), 2*s.N-i-1
	return product(num(2), chainFactor(length), b.Pow(i+1), num(i+1).Mul(b).Add(num(2*s.N-i)).Pow(length))
}

// Constant is K(n,L) of Proposition 4.14.
func (s Shallow) Constant() Number {
	var k Number
	s.Width = 1
	if s.N > 100 {
		s.L = s.L.Loose() // far too large to be exact
	}
	for i := range s.N {
		k = magnitude.Max(k, s.SectionDegree(i))
	}
	return k
}

// higher returns 2K·w^(2n)·Σ C(n,j)·u^j over j >= from.
func (s Shallow) higher(from int, u Number) Number {
	return product(num(2), s.Constant(), num(s.Width).Pow(2*s.N), binomialSum(s.N, from, s.N, u, unweighted))
}

// Tube is the bound of Theorem 4.15.
func (s Shallow) Tube(u Number) Number { return s.higher(1, u) }

// LineZeros bounds the isolated zeros on a line (Lemma 4.17).
func (s Shallow) LineZeros() Number { return s.spread().Add(one).Pow(s.N).Sub(one) }

// TubeSharp is the bound of Corollary 4.18, with its O(·) written out.
func (s Shallow) TubeSharp(u Number) Number {
	return product(num(2*s.N), s.LineZeros(), u).Add(s.higher(2, u))
}

// Hybrid is the Gaussian tail bound of Proposition 5.10 for one pair of
// classes, at u = 1/t and z = radius/σ.
func (s Shallow) Hybrid(u, z Number) Number {
	if s.L.IsZero() {
		return Number{}
	}
	return s.Tube(u).Add(NewChi(s.N).Weight(z).Mul(Tube(s.N, SigmoidLayer(s.Width), u)))
}

// BreakEven returns a lower bound on the largest z at which the second term of
// [Shallow.Hybrid] is at most the first (Remark 5.11), or false if it always is.
func (s Shallow) BreakEven(u Number) (Number, bool) {
	first, second := s.Tube(u), Tube(s.N, SigmoidLayer(s.Width), u)
	if second.Less(first) || second.Sub(magnitude.Min(first, second)).IsZero() {
		return Number{}, false
	}
	chi := NewChi(s.N)
	return magnitude.Largest(-(1<<60)/int64(s.N+2), 20, func(z Number) bool {
		return chi.Weight(z).Mul(second).Less(first)
	}), true
}
