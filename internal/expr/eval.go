package expr

import (
	"math"
	"math/big"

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
}

// opDifference exists only on the tape, where sums have two operands.
const opDifference = opCall + 1

// compile lays out the distinct subformulas, with constant ones evaluated.
func (e *Expr) compile() {
	var tape []step
	emit := func(s step) int {
		tape = append(tape, s)
		return len(tape) - 1
	}
	place := map[*node]int{}
	var visit func(*node) int
	visit = func(n *node) int {
		if at, ok := place[n]; ok {
			return at
		}
		switch {
		case n.constant:
			place[n] = emit(constantStep(n.span, n.number))
		case n.op == opVariable && e.slot[n.k] < 0:
			place[n] = emit(step{op: opNumber, number: e.rest[n.k], bounds: interval.Point(e.rest[n.k])})
		case n.op == opVariable:
			place[n] = emit(step{op: opVariable, k: e.slot[n.k]})
		case n.op == opSum:
			total := visit(n.args[0])
			for _, a := range n.args[1:] {
				if a.op == opNegate {
					total = emit(step{op: opDifference, a: total, b: visit(a.args[0])})
				} else {
					total = emit(step{op: opSum, a: total, b: visit(a)})
				}
			}
			place[n] = total
		case n.op == opProduct:
			place[n] = emit(step{op: opProduct, a: visit(n.args[0]), b: visit(n.args[1])})
		default:
			place[n] = emit(step{op: n.op, a: visit(n.args[0]), k: n.k, fn: n.fn, bounds: n.args[0].span.interval()})
		}
		return place[n]
	}
	visit(e.root)
	e.tape = tape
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
	expr *Expr
	tape []step

	value, slope, adjoint []float64
	box, boxAdjoint       []interval.I
	jets                  []jet
	tangent, bend         []interval.I
	point                 []interval.I

	// place is that of the last box, and singular is set if the formula may fail
	// to be analytic somewhere in it.
	place    place
	singular bool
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
	switch v := ev.Enclose(ev.point); {
	case v.Lo > 0:
		return 1, true
	case v.Hi < 0:
		return -1, true
	}
	exact := make([]*big.Rat, len(ev.point))
	for i := range exact {
		exact[i] = new(big.Rat).SetFloat64(x[i])
	}
	return ev.expr.ExactSign(exact)
}
