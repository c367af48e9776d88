// Package activation holds the scalar functions that networks apply to their
// units: fast values, proved enclosures, shape and Pfaffian chain.
//
// Each activation is one file that fills in a definition, or a ramp if it is
// piecewise linear. Everything else is derived from its formulas, with proof:
// see docs/proofs/activations.md.
package activation

import (
	"maps"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Tol bounds the error of [Func.Eval].
const Tol = 0x1p-46

// MaxOrder is the highest derivative that [Func.Enclose] bounds.
const MaxOrder = 4

// Func is a continuous function σ of one real variable. Values are immutable,
// safe for concurrent use, and equal (==) if made from equal parameters.
type Func interface {
	// Name identifies the function, without its parameters.
	Name() string

	// Params returns the arguments of the constructor that made it, or nil.
	Params() []float64

	// Eval sets h = σ(z) and, if d is not nil, d = σ'(z) (a one-sided slope at
	// a kink). Neither may alias z. For every finite z, |h − σ(z)| <= Tol·(1+|h|)
	// and |d − σ'(z)| <= Tol·(1+|d|), or that output is not finite. NaN gives h = NaN.
	Eval(h, d, z []float64)

	// Enclose contains the derivative of the given order over z: its true range,
	// up to rounding. If z contains a kink, even as an end, order 1 holds both
	// one-sided slopes and higher orders give the whole line. So do orders
	// beyond MaxOrder.
	Enclose(order int, z interval.I) interval.I

	// Bounds returns m[k] >= sup|σ^(k)| over [lo, hi] with the kinks left out,
	// for k = 1..4. It is a table look-up. m[0] is +Inf.
	Bounds(lo, hi float64) [5]float64

	// Kinks returns the sorted points where σ is not analytic, or nil.
	Kinks() []float64

	// Shape cuts the line into consecutive pieces, from -Inf to +Inf. Every kink
	// is a cut. An irrational inflection point lies in a very thin Mixed piece.
	Shape() []Piece

	// Chain presents σ as a Pfaffian function, or reports that it is not analytic.
	Chain() (pfaffian.Chain, bool)
}

// Curvature says how a function bends on a piece.
type Curvature int

// The kinds of piece. Convex and Concave are meant weakly.
const (
	Mixed Curvature = iota // nothing is claimed
	Convex
	Concave
	Linear
)

// Piece is a closed interval on which σ has one kind of curvature.
type Piece struct {
	Lo, Hi float64
	Kind   Curvature
}

var byName = map[string]Func{}

// ByName returns the activation without parameters that has this lower-case
// name or alias.
func ByName(name string) (Func, bool) {
	f, ok := byName[name]
	return f, ok
}

// Names returns, sorted, the names and aliases that [ByName] knows.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// register makes f known to ByName.
func register(f Func, aliases ...string) Func {
	for _, name := range append(aliases, f.Name()) {
		byName[name] = f
	}
	return f
}
