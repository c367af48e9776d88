// Package expr reads formulas and gives their values, enclosures, Pfaffian
// chains and formats. Every formula is proved analytic on its domain.
// docs/formulas.md describes the language.
package expr

import (
	"math/big"
	"slices"
)

// Limits on a formula.
const (
	MaxLength    = 1 << 16   // characters
	MaxNesting   = 100       // levels of parentheses, signs and powers
	MaxExponent  = 1000      // of an integer power
	MaxDegree    = 1_000_000 // of any part of the formula, before cancellation
	MaxVariables = 4096

	// MaxHessian is the most variables that [Evaluator.EncloseHessian] takes.
	MaxHessian = 6

	maxDependencies = 50_000 // pairs of a call and a variable in its argument
	maxConstantBits = 1 << 16
	maxPowerOfTen   = 9999
)

// Expr is a parsed formula. It is immutable and safe for concurrent use.
//
// Every point or box given to an Expr or its Evaluator needs at least Dim
// coordinates; further ones are unused variables.
type Expr struct {
	source string
	root   *node
	names  []string // of the written variables
	slot   []int    // the coordinate that each written variable reads, or -1 if it is held at rest
	rest   []float64
	domain Domain // the zero Domain if the formula is analytic on the whole space
	dim    int
	used   []int
	zero   bool
	tape   []step
	// partial lists the calls, as the formula was typed, that are not analytic everywhere. The
	// guard evaluates those that root has lost, or is nil: "Domains" in docs/proofs/geometry.md.
	partial []*node
	guard   *Expr
	// taylorForms builds them when first needed.
	taylorForms func() map[int]*taylorForm
}

// compiled returns root as a formula that can only be evaluated.
func (p *parser) compiled(root *node) *Expr {
	dim := len(p.names.list)
	e := &Expr{source: p.source, root: root, names: p.names.list, domain: p.domain, dim: dim, slot: make([]int, dim)}
	for i := range e.slot {
		e.slot[i] = i
	}
	e.rest = e.domain.Point(make([]float64, dim))
	e.compile()
	return e
}

func (p *parser) expr(root *node) *Expr {
	e := p.compiled(root)
	e.partial = slices.Clip(p.graph.partial)
	e.compile()
	e.analyse()
	return e
}

// analyse finds what multiplying out reveals.
func (e *Expr) analyse() {
	forms := newNormalizer(nil)
	e.used = forms.variables(e.root)
	e.zero = forms.expand(e.root).isZero()
}

// String returns the formula as it was typed.
func (e *Expr) String() string { return e.source }

// Dim returns the number of coordinates: 2 for "y".
func (e *Expr) Dim() int { return e.dim }

// Used lists, in increasing order, the coordinates on which the value may
// depend. It is proved independent of all others.
func (e *Expr) Used() []int { return slices.Clone(e.used) }

// Compact returns the same function of the used variables alone: its
// coordinate i is coordinate Used()[i] of e.
func (e *Expr) Compact() *Expr {
	c := *e
	c.dim = len(e.used)
	c.slot = make([]int, len(e.slot))
	for v, old := range e.slot {
		c.slot[v] = slices.Index(e.used, old)
	}
	c.used = make([]int, c.dim)
	c.domain.Box = nil
	for i, old := range e.used {
		if c.used[i] = i; e.domain.Box != nil {
			c.domain.Box = append(c.domain.Box, e.domain.Box[old])
		}
	}
	c.compile()
	return &c
}

// IsZero reports whether the formula is proved to be 0 everywhere.
func (e *Expr) IsZero() bool { return e.zero }

// ExactSign returns the sign of the formula at x, or false unless the value is
// found to be rational. It works in fractions, with other values as symbols
// that may cancel, and so decides every polynomial of moderate size.
func (e *Expr) ExactSign(x []*big.Rat) (sign int, ok bool) {
	if !e.definedAt(x) {
		return 0, false
	}
	forms := newNormalizer(func(variable int) *big.Rat {
		if e.slot[variable] < 0 {
			return new(big.Rat).SetFloat64(e.rest[variable])
		}
		return x[e.slot[variable]]
	})
	if c, ok := forms.expand(e.root).rational(); ok {
		return c.Sign(), true
	}
	return 0, false
}

// definedAt reports whether the formula is proved analytic at x.
func (e *Expr) definedAt(x []*big.Rat) bool {
	if e.domain.Box == nil {
		return true
	}
	ev := e.NewEvaluator()
	for i := range ev.point {
		ev.point[i] = ratSpan(x[i]).interval()
	}
	ev.Enclose(ev.point)
	return !ev.singular
}
