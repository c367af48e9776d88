// Package pfaffian describes Pfaffian functions: their formats, the rules by
// which formats combine, and the chains of functions of one variable.
//
// A chain is a list of analytic functions q_1..q_s in which every partial
// derivative of q_i is a polynomial in x and q_1..q_i. A Pfaffian function is
// a polynomial in x and a chain. Statement numbers refer to the paper named in
// docs/paper.md.
package pfaffian

import "fmt"

// Format measures a Pfaffian function (Definition 2.1). Raising any entry
// keeps a format valid. A polynomial of degree d has format (1, d, 0).
//
// The rules in this package work in int and do not guard against overflow.
type Format struct {
	Alpha int `json:"alpha"` // degree of the chain's derivative polynomials, at least 1
	Beta  int `json:"beta"`  // degree of the function in x and the chain
	S     int `json:"s"`     // length of the chain
}

// String returns the format as "(α, β, s)".
func (f Format) String() string { return fmt.Sprintf("(%d, %d, %d)", f.Alpha, f.Beta, f.S) }

// Sum returns a format of g + h (Lemma 2.4). If shared, the chain of one is
// the start of the other's, or all of it (Remark 2.5).
func Sum(g, h Format, shared bool) Format {
	return Format{max(g.Alpha, h.Alpha), max(g.Beta, h.Beta), joined(g, h, shared)}
}

// Product returns a format of g·h (Lemma 2.4), with shared as for [Sum].
func Product(g, h Format, shared bool) Format {
	return Format{max(g.Alpha, h.Alpha), g.Beta + h.Beta, joined(g, h, shared)}
}

func joined(g, h Format, shared bool) int {
	if shared {
		return max(g.S, h.S)
	}
	return g.S + h.S
}

// Derivative returns a format of any partial derivative of g (Lemma 2.4).
func Derivative(g Format) Format { return Format{g.Alpha, g.Alpha + g.Beta - 1, g.S} }

// Composition describes the two maps given to [Compose].
type Composition struct {
	Components int  // number of components of the inner map; 0 means 1
	Shared     bool // the inner map's components use one chain
	Autonomous bool // the outer function's polynomials do not contain its variables
}

// Compose returns a format of outer∘inner (Lemma 2.6, Remark 2.7). If the
// inner map is affine, outer itself is a format too, and a smaller one.
func Compose(outer, inner Format, c Composition) Format {
	beta := max(inner.Beta, 1) // degree 0 would give a chain of degree 0
	s := inner.S
	if !c.Shared {
		s *= max(c.Components, 1)
	}
	switch {
	case outer.S == 0:
		return Format{inner.Alpha, beta * outer.Beta, s}
	case c.Autonomous:
		return Format{outer.Alpha + inner.Alpha + beta - 1, outer.Beta, s + outer.S}
	default:
		return Format{(outer.Alpha+1)*beta + inner.Alpha - 1, beta * outer.Beta, s + outer.S}
	}
}
