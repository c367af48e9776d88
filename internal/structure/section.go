package structure

import (
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/theorem"
)

// Section lists the bounds on mdeg_i: the regular points of one boundary, within
// an affine section of dimension i+1, that share a normal there.
func (s *Summary) Section(i int) []bound.Applied {
	return s.collect(1, func(l *list) {
		l.add("section-degree", theorem.GaussDegree(i+1, s.Format.Alpha, []int{s.Format.Beta}, s.Format.S))
		l.add("degree-format", theorem.DegreeFormat(i+1, *s.Format))
		if s.wholeLattice() {
			l.add("degree-lattice", theorem.DegreeLattice(s.N, s.Lattice.A, i+1))
		}
		if i == 0 && s.Lattice != nil {
			l.add("line-zeros-sharp", s.Lattice.LineZerosSharp())
			l.add("line-zeros", s.Lattice.LineZeros())
		}
	})
}
