package structure

import (
	"math/big"
	"slices"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/theorem"
)

// OfSet summarizes the common zeros of one or more formulas. If they are analytic
// only on a domain, a tube or a tail needs that domain to hold every point within
// reach of the distribution (X11).
func OfSet(set *expr.Set) *Summary {
	n, domain := len(set.Variables), set.Domain()
	s := Summary{N: n, Classes: 2, domain: domain, probe: blindProbe}
	if len(set.Equations) == 1 {
		s = *ofFormula(set.Equations[0], n, domain)
	} else {
		var used []int
		for _, e := range set.Equations {
			s.parts, used = append(s.parts, ofFormula(e, n, domain)), append(used, e.Used()...)
		}
		slices.Sort(used)
		s.Rank = len(slices.Compact(used))
		if formats := expr.Formats(set.Equations); len(formats) > 0 {
			s.Format = &formats[0]
			for _, f := range formats {
				s.betas, s.Format.Beta = append(s.betas, f.Beta), max(s.Format.Beta, f.Beta)
			}
		}
	}
	if len(set.Conditions) > 0 {
		s.semi = semiPfaffianOf(set)
	}
	return prepared(s)
}

// ofFormula gives a formula the bounds that its shape earns.
func ofFormula(e *expr.Expr, n int, domain expr.Domain) *Summary {
	format := e.Format()
	s := Summary{N: n, Rank: len(e.Used()), Classes: 2, Format: &format, betas: []int{format.Beta}, domain: domain, probe: formulaProbe(e)}
	if layer, ok := e.Layer(); ok {
		if s.sigmoids, s.Rank = layer.Width, min(s.Rank, layer.Width); layer.Weights != nil {
			s.Lattice = rationalLattice(layer.Weights)
		}
		if s.Lattice != nil {
			s.Rank = min(s.Rank, s.Lattice.Rank)
		}
	}
	if sum, ok := e.ExponentialSum(); ok {
		s.exponentials = &sum
	}
	return prepared(s)
}

// maxDenominatorBits keeps a lattice cheap. Far below it, the format gives better bounds.
const maxDenominatorBits = 4096

// rationalLattice returns nil if the common denominator is too long.
func rationalLattice(rows [][]*big.Rat) *Lattice {
	q, common := big.NewInt(1), new(big.Int)
	for _, row := range rows {
		for _, x := range row {
			common.GCD(nil, nil, q, x.Denom())
			if q.Mul(q, common.Quo(x.Denom(), common)); q.BitLen() > maxDenominatorBits {
				return nil
			}
		}
	}
	p := theorem.Matrix{Rows: len(rows), Cols: len(rows[0]), Entry: func(i, j int, dst *big.Int) {
		dst.Mul(dst.Quo(q, rows[i][j].Denom()), rows[i][j].Num())
	}}
	return &Lattice{theorem.NewLattice(p), q}
}

// blindProbe serves a system, which has no one function whose sign would matter.
var blindProbe = probe{start: func() func([]float64) []interval.I {
	return func([]float64) []interval.I { return []interval.I{interval.Whole(), interval.Whole()} }
}}

// semiPfaffianOf measures the equations and conditions on one chain.
func semiPfaffianOf(set *expr.Set) *theorem.SemiPfaffian {
	formats := expr.Formats(set.Formulas())
	s := &theorem.SemiPfaffian{N: len(set.Variables), Format: formats[0], Cases: len(set.Cases)}
	s.Format.Beta = 0
	for i, f := range formats {
		if i < len(set.Equations) {
			s.Format.Beta = max(s.Format.Beta, f.Beta)
		} else {
			s.Gamma = max(s.Gamma, f.Beta)
		}
	}
	for _, conditions := range set.Cases {
		s.Conditions = max(s.Conditions, len(conditions))
	}
	return s
}
