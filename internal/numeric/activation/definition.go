package activation

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/pfaffian"
)

// formula encloses the derivative of the given order, 0 to MaxOrder+1, over any
// interval. It may overestimate on wide ones, but must show the sign of the top
// order on a far enough tail.
type formula func(order int, z interval.I) interval.I

// limit holds the limits of σ and σ' at one end of the line.
type limit struct{ value, slope interval.I }

var (
	zero = interval.Point(0)
	one  = interval.Point(1)
	huge = interval.I{Lo: math.MaxFloat64, Hi: math.Inf(1)} // stands for the limit +∞

	vanishing = limit{zero, zero}
	identity  = limit{huge, one}
)

// definition is what an activation's file states. It implements Func.
type definition struct {
	name        string
	params      []float64
	kinks       []float64
	branches    []formula // one more than kinks, each valid on its closed interval
	sharp       int       // orders below this one never overestimate, and need no profile
	left, right limit
	eval        func(h, d, z []float64) // optional: without it, values come from the formulas
	chain       func() pfaffian.Chain   // nil if there are kinks

	profileOnce sync.Once
	profiles    [MaxOrder + 1][]span
	boundsOnce  sync.Once
	bounds      *boundTable
}

type instance struct {
	name   string
	params [2]float64
}

var instances sync.Map // instance → *definition

// intern returns one definition for each choice of parameters, so that equal
// functions compare equal and share their tables.
func intern(f *definition) Func {
	key := instance{name: f.name}
	copy(key.params[:], f.params)
	first, _ := instances.LoadOrStore(key, f)
	return first.(Func)
}

func (f *definition) Name() string { return f.name }

func (f *definition) Params() []float64 { return f.params }

func (f *definition) Kinks() []float64 { return f.kinks }

func (f *definition) Chain() (pfaffian.Chain, bool) {
	if f.chain == nil {
		return pfaffian.Chain{}, false
	}
	return f.chain(), true
}

func (f *definition) Eval(h, d, z []float64) {
	h = h[:len(z)]
	if d != nil {
		d = d[:len(z)]
	}
	if f.eval != nil {
		f.eval(h, d, z)
		return
	}
	for i, x := range z {
		branch, _ := slices.BinarySearch(f.kinks, x)
		h[i] = centre(f.branches[branch](0, interval.Point(x)))
		if d != nil {
			d[i] = centre(f.branches[branch](1, interval.Point(x)))
		}
	}
}

// centre returns a float within Eval's tolerance of all of y, or NaN.
func centre(y interval.I) float64 {
	if y.Rad() <= tolerance(y) {
		return y.Mid()
	}
	return math.NaN()
}

// tolerance returns an error that Eval may make on any value in y.
func tolerance(y interval.I) float64 { return 0.99 * Tol * (1 + y.Mig()) }

func (f *definition) Enclose(order int, z interval.I) interval.I {
	switch {
	case z.Empty() || order > MaxOrder || (order >= 2 && slices.ContainsFunc(f.kinks, z.Contains)):
		return interval.Whole()
	case order < f.sharp:
		return f.branches[0](order, z)
	}
	f.profileOnce.Do(f.buildProfiles)
	return rangeOver(f.profiles[order], order, z)
}

func (f *definition) Shape() []Piece {
	f.profileOnce.Do(f.buildProfiles)
	kinds := [...]Curvature{unknown: Mixed, rising: Convex, falling: Concave, flat: Linear}
	var pieces []Piece
	for i, s := range f.profiles[1] {
		if last := len(pieces) - 1; i > 0 && pieces[last].Kind == kinds[s.trend] && !slices.Contains(f.kinks, s.Lo) {
			pieces[last].Hi = s.Hi
			continue
		}
		pieces = append(pieces, Piece{s.Lo, s.Hi, kinds[s.trend]})
	}
	return pieces
}

// term returns coeff·z^powers[0]·q₁^powers[1]···, for writing chains.
func term(coeff int64, powers ...int) pfaffian.Term {
	return pfaffian.Term{Coeff: big.NewRat(coeff, 1), Powers: powers}
}

// link returns the function of a chain that has this formula and derivative.
func link(formula string, derivative ...pfaffian.Term) pfaffian.Link {
	return pfaffian.Link{Formula: formula, Derivative: derivative}
}

// horner encloses the polynomial with exact coefficients c, lowest first.
func horner(x interval.I, c ...float64) interval.I {
	sum := interval.Point(c[len(c)-1])
	for k := len(c) - 2; k >= 0; k-- {
		sum = sum.Mul(x).Shift(c[k])
	}
	return sum
}

// polynomial returns the formula of the polynomial with coefficients c, lowest first.
func polynomial(c ...interval.I) formula {
	return func(order int, z interval.I) interval.I {
		sum := zero
		for k := len(c) - 1; k >= order; k-- {
			coeff := c[k]
			for j := range order {
				coeff = coeff.Scale(float64(k - j))
			}
			sum = sum.Mul(z).Add(coeff)
		}
		return sum
	}
}
