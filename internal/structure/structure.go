// Package structure applies the theorems to one formula or network: it finds the
// format, rank and lattice data, checks the hypotheses that can be checked, and
// lists the bounds that apply. docs/paper.md has the statements.
package structure

import (
	"slices"
	"sync"

	"github.com/tubular/tubular/bound"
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
	// Format is that of the formula, or of any difference of two scores. It is
	// nil if the subject is not analytic; no bound applies then.
	Format *pfaffian.Format
	// Lattice is set for one hidden sigmoid or tanh layer with exactly known weights.
	Lattice *Lattice

	net       *graph.Graph // nil for a formula
	sigmoids  int          // the width, if the subject is one hidden sigmoid or tanh layer
	deviation float64      // of the file's activations from those analysed
	frozen    bool
	probe     probe
	center    []float64 // the values of frozen coordinates
	scale     []float64 // 0 for a frozen coordinate

	seen            func() sighting
	formatSections  func() theorem.Sections
	latticeSections func() theorem.Sections
}

// OfFormula summarizes the zero set of e in Rⁿ, for n >= e.Dim().
func OfFormula(e *expr.Expr, n int) *Summary {
	format := e.Format()
	return prepared(Summary{N: n, Rank: len(e.Used()), Classes: 2, Format: &format, probe: formulaProbe(e)})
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
	r.Rank, r.frozen = min(r.Rank, r.N), r.N < s.N
	return prepared(r)
}

// prepared attaches the results that are computed when first needed.
func prepared(s Summary) *Summary {
	s.seen = sync.OnceValue(s.look)
	s.formatSections = sync.OnceValue(func() theorem.Sections {
		d := theorem.FormatSections(*s.Format, s.Rank)
		if s.sigmoids > 0 && s.Lattice == nil && s.Rank > 0 {
			d[0] = minimum(d[0], theorem.RealLineZeros(s.sigmoids))
		}
		return d
	})
	s.latticeSections = sync.OnceValue(func() theorem.Sections {
		d := s.Lattice.Sections()
		return d[:min(len(d), s.Rank)]
	})
	return &s
}

// Zeros bounds the non-degenerate common zeros of n formulas in Rⁿ.
func Zeros(equations []*expr.Expr, n int) []bound.Applied {
	if len(equations) != n || n == 0 {
		return []bound.Applied{}
	}
	formats, betas := expr.Formats(equations), make([]int, n)
	for i, f := range formats {
		betas[i] = f.Beta
	}
	return []bound.Applied{apply("khovanskii", theorem.Khovanskii(formats[0].Alpha, betas, formats[0].S, n), nil)}
}
