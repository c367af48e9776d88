// Package activation holds the scalar functions that networks apply to their
// units: fast values, proved enclosures, shape and Pfaffian chain.
//
// Most activations are one file that fills in a definition, and everything else
// is derived from its formulas. Ramps, steps, powers, the logarithm and the
// sinusoids have ranges in closed form. See docs/proofs/activations.md.
package activation

import (
	"maps"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// Tol bounds the error of [Func.Eval].
const Tol = 0x1p-46

// MaxOrder is the highest derivative that [Func.Enclose] bounds.
const MaxOrder = 4

// Func is a function σ of one real variable. It may jump, and may be undefined
// on part of the line. Values are immutable, safe for concurrent use, and equal
// (==) if made from equal parameters.
type Func interface {
	// Name identifies the function, without its parameters.
	Name() string

	// Params returns the arguments of the constructor that made it, or nil.
	Params() []float64

	// Eval sets h = σ(z) and, if d is not nil, d = σ'(z) (a one-sided slope at
	// a kink). Neither may alias z. For every finite z, |h − σ(z)| <= Tol·(1+|h|)
	// and |d − σ'(z)| <= Tol·(1+|d|), or that output is not finite. NaN gives
	// h = NaN, and so does a point where σ is undefined.
	Eval(h, d, z []float64)

	// Enclose contains the derivative of the given order over z: its true range,
	// up to rounding. If z contains a kink, even as an end, order 1 holds both
	// one-sided slopes and higher orders give the whole line. So do orders
	// beyond MaxOrder, orders above 0 if z contains a jump, and all orders
	// unless σ is defined on all of z.
	Enclose(order int, z interval.I) interval.I

	// Bounds returns m[k] >= sup|σ^(k)| over [lo, hi] with the kinks left out,
	// for k = 1..4. It is quick. m[0] is +Inf. So is every m[k] if [lo, hi]
	// contains a jump or a point where σ is undefined, even as an end: a finite
	// m[1] is a Lipschitz constant.
	Bounds(lo, hi float64) [5]float64

	// Kinks returns the sorted points where σ is not analytic, or nil: corners,
	// jumps, poles and the end of its domain. Of infinitely many it lists a
	// stretch, and the others lie in Mixed pieces.
	Kinks() []float64

	// Shape cuts the line into consecutive pieces, from -Inf to +Inf. Every kink
	// is a cut, except that a jump lies inside a very thin Mixed piece, as an
	// irrational inflection point does. The tails of a function that oscillates or
	// jumps for ever are Mixed.
	Shape() []Piece

	// Chain presents σ as a Pfaffian function, or reports that it is not one. If σ
	// has a kink, the chain holds only on each open piece where σ is defined.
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
	Undefined // no real value inside the piece; a pole is a piece of one point
)

// Piece is a closed interval on which σ has one kind of curvature. An end
// that it shares with an Undefined piece counts only if σ is [Defined] there.
type Piece struct {
	Lo, Hi float64
	Kind   Curvature
}

// Defined reports whether f has a real value at every point of z.
func Defined(f Func, z interval.I) bool {
	if z.Empty() {
		return false
	}
	if f.Bounds(z.Lo, z.Hi)[1] <= math.MaxFloat64 {
		return true
	}
	for _, p := range f.Shape() {
		part := z.Meet(interval.I{Lo: p.Lo, Hi: p.Hi})
		if p.Kind == Undefined && !part.Empty() && f.Enclose(0, part) == interval.Whole() {
			return false
		}
	}
	return true
}

var byName = map[string]Func{}

// ByName returns the activation without parameters that has this lower-case
// name or alias. It knows those that users may name in formulas and bounds.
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
