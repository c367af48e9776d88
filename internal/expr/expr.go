// Package expr reads formulas and gives their values, enclosures, Pfaffian
// chains and formats. Every formula it accepts is analytic on all of Rⁿ.
// docs/formulas.md describes the language.
package expr

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
)

// Limits on a formula.
const (
	MaxLength    = 1 << 16   // characters
	MaxNesting   = 100       // levels of parentheses, signs and powers
	MaxExponent  = 1000      // of an integer power
	MaxDegree    = 1_000_000 // of any part of the formula, before cancellation
	MaxVariables = 4096

	// MaxHessian is the most variables that [Evaluator.EncloseHessian] takes.
	MaxHessian = 4

	maxDependencies = 50_000 // pairs of a call and a variable in its argument
	maxConstantBits = 1 << 16
	maxPowerOfTen   = 9999
)

// Expr is a parsed formula. It is immutable and safe for concurrent use.
//
// Variables x, y, z and x1, x2, x3 are coordinates 0, 1, 2. Every point or box
// given to an Expr or its Evaluator needs at least Dim coordinates; further
// ones are unused variables.
type Expr struct {
	source  string
	root    *node
	indexed bool  // variables are written x1..xn
	slot    []int // the coordinate that each written variable reads, or -1 for the constant 0
	dim     int
	used    []int
	zero    bool
	tape    []step
}

func newExpr(source string, root *node, dim int, indexed bool) *Expr {
	e := &Expr{source: source, root: root, indexed: indexed, dim: dim, slot: make([]int, dim)}
	for i := range e.slot {
		e.slot[i] = i
	}
	forms := newNormalizer(nil)
	e.used = forms.variables(root)
	e.zero = forms.expand(root).isZero()
	e.tape = compile(root, e.slot)
	return e
}

// String returns the formula as it was typed.
func (e *Expr) String() string { return e.source }

// Dim returns the number of the last variable written: 2 for "y", 0 for a constant.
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
	for i := range c.used {
		c.used[i] = i
	}
	c.tape = compile(c.root, c.slot)
	return &c
}

// Variable returns the name of a coordinate, in the style of the formula.
func (e *Expr) Variable(i int) string {
	if !e.indexed && i < 3 {
		return "xyz"[i : i+1]
	}
	return "x" + strconv.Itoa(i+1)
}

// IsZero reports whether the formula is proved to be 0 everywhere.
func (e *Expr) IsZero() bool { return e.zero }

// Nonzero reports whether the formula is proved to differ from 0 somewhere.
func (e *Expr) Nonzero() bool {
	ev := e.NewEvaluator()
	rng := rand.New(rand.NewPCG(1, 2))
	x := make([]float64, e.dim)
	for _, scale := range []float64{0, 1, 1, 0.1, 10, 1e-3, 1e3} {
		for i := range x {
			x[i] = scale * rng.NormFloat64()
		}
		if sign, ok := ev.Sign(x); ok && sign != 0 {
			return true
		}
	}
	return e.root.span.positive() || e.root.span.negative()
}

// ExactSign returns the sign of the formula at x, or false unless the value is
// found to be rational. It works in fractions, with other values as symbols
// that may cancel, and so decides every polynomial of moderate size.
func (e *Expr) ExactSign(x []*big.Rat) (sign int, ok bool) {
	forms := newNormalizer(func(variable int) *big.Rat {
		if e.slot[variable] < 0 {
			return new(big.Rat)
		}
		return x[e.slot[variable]]
	})
	if c, ok := forms.expand(e.root).rational(); ok {
		return c.Sign(), true
	}
	return 0, false
}
