package structure

import (
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/numeric/magnitude"
	"github.com/tubular/tubular/internal/theorem"
)

// Zeros lists the bounds on the simple solutions of N equations.
func (s *Summary) Zeros() []bound.Applied {
	return s.collect(1, func(l *list) {
		l.addLineZeros()
		l.add("khovanskii", theorem.Khovanskii(s.Format.Alpha, s.betas, s.Format.S, s.N))
	})
}

// addLineZeros lists what a function's shape says of its simple zeros on a line.
func (l *list) addLineZeros() {
	switch s := l.summary; {
	case s.Lattice != nil:
		l.add("line-zeros-sharp", s.Lattice.LineZerosSharp())
		l.add("line-zeros", s.Lattice.LineZeros())
	case s.sigmoids > 0:
		l.add("line-zeros-real", theorem.RealLineZeros(s.sigmoids))
	case s.exponentials != nil:
		l.add("exponential-zeros", theorem.ExponentialZeros(s.exponentials.Terms))
	}
}

// Degree lists the bounds on the regular points of one boundary at which a given
// direction is normal.
func (s *Summary) Degree() []bound.Applied {
	return s.collect(1, (*list).addDegree)
}

func (l *list) addDegree() {
	s := l.summary
	if s.parts == nil {
		l.add("degree-format", theorem.DegreeFormat(s.N, *s.Format))
	}
	l.add("gauss-degree", theorem.GaussDegree(s.N, s.Format.Alpha, s.betas, s.Format.S))
	if s.parts != nil && s.entire() {
		l.add("gauss-degree-minors", theorem.GaussDegreeByMinors(s.N, len(s.parts), *s.Format))
	}
	if s.N == 1 && s.Lattice == nil {
		l.addLineZeros()
	}
	if !s.wholeLattice() {
		return
	}
	if value, err := s.Lattice.Zonotope(); err == nil {
		l.add("bkk-zonotope", value)
	}
	l.add("bkk", s.Lattice.BKK())
	l.add("degree-lattice", theorem.DegreeLattice(s.N, s.Lattice.A, s.N))
}

// Section lists the bounds on mdeg_i: the regular points of one boundary that
// share a normal, within an affine section that meets it in dimension i.
func (s *Summary) Section(i int) []bound.Applied {
	return s.collect(1, func(l *list) {
		l.add("section-degree", s.sectionDegree(i))
		if s.parts == nil {
			l.add("degree-format", theorem.DegreeFormat(i+1, *s.Format))
		}
		if s.wholeLattice() {
			l.add("degree-lattice", theorem.DegreeLattice(s.N, s.Lattice.A, i+1))
		}
		if i == 0 {
			l.addLineZeros()
		}
	})
}

func (s *Summary) sectionDegree(i int) number {
	return theorem.GaussDegree(len(s.betas)+i, s.Format.Alpha, s.betas, s.Format.S)
}

// Components lists the bounds on the connected components of one boundary, or of
// a semi-Pfaffian set. A box may cut one component into many pieces. Corollary
// 2.11 needs the whole space: on a domain, only closed components have a bound.
func (s *Summary) Components() []bound.Applied {
	if s.semi != nil && s.entire() {
		return []bound.Applied{apply("components-semi", s.semi.Components(), s)}
	}
	if !s.entire() && len(s.betas) == s.N {
		return s.Zeros()
	}
	return s.collect(1, func(l *list) {
		if s.entire() {
			l.add("components", theorem.Components(s.N, *s.Format, s.N))
		} else {
			l.add("closed-components", theorem.ClosedComponents(s.leastDegree()))
		}
	})
}

// leastDegree bounds mdeg from the format.
func (s *Summary) leastDegree() number {
	degree := s.sectionDegree(s.N - len(s.betas))
	if s.parts == nil {
		return magnitude.Min(degree, theorem.DegreeFormat(s.N, *s.Format))
	}
	return degree
}

// Boundary lists the bounds on the connected components of a classifier's whole
// decision boundary, which is semi-Pfaffian by Proposition 4.5.
func (s *Summary) Boundary() []bound.Applied {
	if !s.entire() {
		return []bound.Applied{}
	}
	return s.collect(1, func(l *list) {
		set := theorem.SemiPfaffian{N: s.N, Format: *s.Format, Gamma: s.Format.Beta, Conditions: s.Classes - 2, Cases: s.pairs()}
		l.add("components-semi", set.Components())
	})
}
