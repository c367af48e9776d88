package structure

import (
	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/numeric/magnitude"
)

// Theorem is a statement with its hypotheses checked against a subject.
type Theorem struct {
	ID, Source string
	Applies    bool // no hypothesis is refuted
	Hypotheses []bound.Hypothesis
}

// Theorems lists the main statements about a network; none if it is not analytic.
func (s *Summary) Theorems() []Theorem {
	if s.Format == nil {
		return nil
	}
	var all []Theorem
	for _, id := range []string{"tube-free", "tail-free", "tube-lattice", "tube", "tail-network", "bkk", "shallow-tube", "tail-shallow", "tail-hybrid"} {
		a := apply(id, number{}, s)
		all = append(all, Theorem{id, a.Source, !refuted(a.Hypotheses), a.Hypotheses})
	}
	return all
}

// Threshold returns the id of the best bound in a ball that asks nothing of the
// boundary's shape, and an ε/ρ up to which it is below 1. It needs a Format.
// If the bound is 0 at every ε, finite is false.
func (s *Summary) Threshold() (id string, u magnitude.Number, finite bool) {
	id = "tube-free"
	if s.Lattice != nil {
		id = "tube-lattice"
	}
	d := s.bestSections()
	if len(d) == 0 || s.pairs() == 0 {
		return id, u, false
	}
	// The first term alone reaches 1 at u = 1, and no chain is long enough to pass the lower end.
	return id, magnitude.Largest(-1<<60/int64(len(d)), 0, func(u number) bool {
		return d.Ball(s.N, u).Scale(s.pairs(), 1).Less(magnitude.One)
	}), true
}
