// Package structure applies the theorems to one formula or network: it finds the
// format, rank and lattice data, checks the hypotheses that can be checked, and
// lists the bounds that apply. docs/bounds.md has the statements.
package structure

import (
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/theorem"
	"github.com/tubular/tubular/pfaffian"
)

// Summary is what the theorems need to know of a subject. It is immutable and
// safe for concurrent use.
type Summary struct {
	// N is the dimension, and Rank a proved upper bound on the number of
	// directions on which the subject depends.
	N, Rank int
	// Classes is 2 for a formula.
	Classes int
	// Format serves all the formulas, or is that of any difference of two scores. It is
	// nil if the subject is not analytic; no bound applies then.
	Format *pfaffian.Format
	// Lattice is set for one hidden sigmoid or tanh layer with exactly known weights.
	Lattice *Lattice

	net       *graph.Graph // nil for a formula
	sigmoids  int          // the width, if the subject is one hidden sigmoid or tanh layer
	deviation float64      // of the file's activations from those analysed
	// exponentials is set for a sum of exponentials.
	exponentials *expr.ExponentialSum
	// betas holds the degree of each equation on the chain of Format. If there are
	// several, parts summarizes each alone.
	betas  []int
	parts  []*Summary
	semi   *theorem.SemiPfaffian // set if there are conditions
	domain expr.Domain           // on which the chain is proved analytic
	frozen bool
	probe  probe
	center []float64 // the values of frozen coordinates
	scale  []float64 // 0 for a frozen coordinate

	seen            func() sighting
	formatSections  func() theorem.Sections
	latticeSections func() theorem.Sections
}

// Restrict returns the summary of the subject in rescaled coordinates, where a
// scale of 0 holds that coordinate at its value in center. A nil center is the
// origin. Formats and section bounds survive every affine change of variables.
func (s *Summary) Restrict(scale, center []float64) *Summary {
	if scale == nil {
		return s
	}
	r := *s
	r.scale, r.center, r.N = slices.Clone(scale), slices.Clone(center), 0
	for _, unit := range scale {
		if unit != 0 {
			r.N++
		}
	}
	r.parts = slices.Clone(s.parts)
	for i, part := range r.parts {
		r.parts[i] = part.Restrict(scale, center)
	}
	r.Rank, r.frozen = min(r.Rank, r.N), r.N < s.N
	return prepared(r)
}

// entire reports whether the chain is analytic on the whole space.
func (s *Summary) entire() bool { return s.domain.Box == nil }

// hypersurfaces returns summaries of hypersurfaces that each hold the whole set.
func (s *Summary) hypersurfaces() []*Summary {
	if s.parts == nil {
		return []*Summary{s}
	}
	return slices.DeleteFunc(slices.Clone(s.parts), func(part *Summary) bool { return part.probe.isZero })
}

// prepared attaches the results that are computed when first needed.
func prepared(s Summary) *Summary {
	s.seen = sync.OnceValue(s.look)
	s.formatSections = sync.OnceValue(func() theorem.Sections {
		d := theorem.FormatSections(*s.Format, s.Rank)
		if s.sigmoids > 0 && s.Lattice == nil && s.Rank > 0 {
			d[0] = minimum(d[0], theorem.RealLineZeros(s.sigmoids))
		}
		if sum := s.exponentials; sum != nil && s.Rank > 0 {
			terms := sum.Terms
			if !sum.Constant {
				terms++ // a section bound must hold for f − δ
			}
			d[0] = minimum(d[0], theorem.ExponentialZeros(terms))
		}
		return d
	})
	s.latticeSections = sync.OnceValue(func() theorem.Sections {
		d := s.Lattice.Sections()
		return d[:min(len(d), s.Rank)]
	})
	return &s
}
