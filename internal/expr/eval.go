package expr

import (
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A step computes one value from those of earlier steps. The last gives the result.
type step struct {
	op   op
	a, b int // the operands' steps
	k    int // coordinate or exponent
	fn   *function

	number float64
	bounds interval.I // of the number, or of all arguments that a call has on the domain
	// summands, if not nil, are polynomials with rational coefficients whose sum this step is.
	summands []*node
}

// opDifference exists only on the tape, where sums have two operands.
const opDifference = opCall + 1

// compile lays out the distinct subformulas, with constant ones evaluated.
func (e *Expr) compile() {
	c := compiler{expr: e, place: map[*node]int{}}
	c.visit(e.root, false)
	e.tape, e.taylorForms = c.tape, sync.OnceValue(e.buildTaylorForms)
	lost := slices.DeleteFunc(slices.Clone(e.partial), func(n *node) bool { _, kept := c.place[n]; return kept })
	if e.guard = nil; len(lost) > 0 && e.domain.Box != nil {
		guard := *e
		guard.partial = nil
		e.guard = guard.withRoot(&node{op: opSum, args: lost})
	}
}

type compiler struct {
	expr  *Expr
	tape  []step
	place map[*node]int
}

func (c *compiler) emit(s step) int {
	c.tape = append(c.tape, s)
	return len(c.tape) - 1
}

// visit returns the step of n. It is covered if it is part of a larger sum of polynomials.
func (c *compiler) visit(n *node, covered bool) int {
	if at, ok := c.place[n]; ok {
		return at
	}
	switch e := c.expr; {
	case n.constant:
		c.place[n] = c.emit(constantStep(n.span, n.number))
	case n.op == opVariable && e.slot[n.k] < 0:
		c.place[n] = c.emit(step{op: opNumber, number: e.rest[n.k], bounds: interval.Point(e.rest[n.k])})
	case n.op == opVariable:
		c.place[n] = c.emit(step{op: opVariable, k: e.slot[n.k]})
	case n.op == opSum:
		c.place[n] = c.sum(n, covered)
	case n.op == opProduct:
		c.place[n] = c.emit(step{op: opProduct, a: c.visit(n.args[0], covered), b: c.visit(n.args[1], covered)})
	default:
		c.place[n] = c.emit(step{op: n.op, a: c.visit(n.args[0], covered), k: n.k, fn: n.fn, bounds: n.args[0].span.interval()})
	}
	return c.place[n]
}

// sum adds the polynomials first, so that one step holds their total.
func (c *compiler) sum(n *node, covered bool) int {
	polynomials := slices.DeleteFunc(slices.Clone(n.args), func(a *node) bool { return !a.rational })
	others := slices.DeleteFunc(slices.Clone(n.args), func(a *node) bool { return a.rational })
	total := 0
	for i, a := range slices.Concat(polynomials, others) {
		inside := covered || a.rational && len(polynomials) > 1
		switch {
		case i == 0:
			total = c.visit(a, inside)
		case a.op == opNegate:
			total = c.emit(step{op: opDifference, a: total, b: c.visit(a.args[0], inside)})
		default:
			total = c.emit(step{op: opSum, a: total, b: c.visit(a, inside)})
		}
		if i > 0 && i == len(polynomials)-1 && !covered {
			c.tape[total].summands = polynomials
		}
	}
	return total
}

func constantStep(s span, exact *big.Rat) step {
	out := step{op: opNumber, bounds: s.interval(), number: s.interval().Mid()}
	if exact != nil {
		out.number, _ = exact.Float64()
	}
	return out
}

// Evaluator evaluates one formula without allocating. It serves one goroutine.
type Evaluator struct {
	// Form is used by [Evaluator.EncloseHessian] alone.
	Form Form

	expr      *Expr
	tape      []step
	expansion expansion

	value, slope, adjoint []float64
	box, boxAdjoint       []interval.I
	jets                  []jet
	tangent, bend         []interval.I
	point                 []interval.I

	// place is that of the last box, and singular is set if the formula may fail
	// to be analytic somewhere in it.
	place    place
	singular bool
	guard    *Evaluator // made on first use
}

// NewEvaluator returns an evaluator of e.
func (e *Expr) NewEvaluator() *Evaluator {
	n := len(e.tape)
	return &Evaluator{
		expr: e, tape: e.tape,
		value: make([]float64, n), slope: make([]float64, n), adjoint: make([]float64, n),
		box: make([]interval.I, n), boxAdjoint: make([]interval.I, n), point: make([]interval.I, e.dim),
	}
}

// Value returns the formula at x in floating point, with no guarantee.
func (ev *Evaluator) Value(x []float64) float64 {
	v := ev.value
	for i := range ev.tape {
		switch s := &ev.tape[i]; s.op {
		case opNumber:
			v[i] = s.number
		case opVariable:
			v[i] = x[s.k]
		case opSum:
			v[i] = v[s.a] + v[s.b]
		case opDifference:
			v[i] = v[s.a] - v[s.b]
		case opProduct:
			v[i] = v[s.a] * v[s.b]
		case opNegate:
			v[i], ev.slope[i] = -v[s.a], -1
		case opPower:
			lower := power(v[s.a], s.k-1)
			v[i], ev.slope[i] = lower*v[s.a], lower*float64(s.k)
		case opCall:
			s.fn.eval(v[i:i+1], ev.slope[i:i+1], v[s.a:s.a+1])
		}
	}
	return v[len(v)-1]
}

func power(x float64, k int) float64 {
	result := 1.0
	for ; k > 0; k, x = k/2, x*x {
		if k%2 == 1 {
			result *= x
		}
	}
	return result
}

// Gradient returns the value at x and sets all of g to the gradient, with no guarantee.
func (ev *Evaluator) Gradient(g, x []float64) float64 {
	result := ev.Value(x)
	v, d := ev.value, ev.adjoint
	clear(g)
	clear(d)
	d[len(d)-1] = 1
	for i := len(d) - 1; i >= 0; i-- {
		switch s := &ev.tape[i]; s.op {
		case opNumber:
		case opVariable:
			g[s.k] = d[i]
		case opSum:
			d[s.a] += d[i]
			d[s.b] += d[i]
		case opDifference:
			d[s.a] += d[i]
			d[s.b] -= d[i]
		case opProduct:
			d[s.a] += d[i] * v[s.b]
			d[s.b] += d[i] * v[s.a]
		default:
			d[s.a] += d[i] * ev.slope[i]
		}
	}
	return result
}

// Sign returns the proved sign of the formula at x: −1, 0 or 1, or false if it
// cannot tell. Where an enclosure does not decide, it turns to
// [Expr.ExactSign], which allocates.
func (ev *Evaluator) Sign(x []float64) (sign int, ok bool) {
	for i := range ev.point {
		if math.IsNaN(x[i]) || math.IsInf(x[i], 0) {
			return 0, false
		}
		ev.point[i] = interval.Point(x[i])
	}
	if sign = ev.Enclose(ev.point).Sign(); sign != 0 {
		return sign, true
	}
	exact := make([]*big.Rat, len(ev.point))
	for i := range exact {
		exact[i] = new(big.Rat).SetFloat64(x[i])
	}
	return ev.expr.ExactSign(exact)
}
