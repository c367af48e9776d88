package expr

import (
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// Enclose holds the formula's values over the box. Like the other enclosures
// it follows the formula as written, so it is tight when no variable occurs
// twice, and otherwise too wide by a multiple of the box's size. A mean-value
// form built on [Evaluator.EncloseGradient] does better on small boxes.
//
// On the border of the domain, only the points of the domain count. Beyond it the
// result is the whole line, unless every function is analytic at its argument.
func (ev *Evaluator) Enclose(box []interval.I) interval.I {
	if !ev.enter(box) {
		return interval.Whole()
	}
	for i := range ev.tape {
		if !ev.encloseStep(i, box) {
			return interval.Whole()
		}
	}
	return ev.box[len(ev.box)-1]
}

// enter places a box in the domain. It fails as encloseStep does, for the calls that the tape lacks.
func (ev *Evaluator) enter(box []interval.I) bool {
	ev.place, ev.singular = ev.expr.domain.place(box), false
	if ev.place == interior || ev.expr.guard == nil {
		return true
	}
	if ev.guard == nil {
		ev.guard = ev.expr.guard.NewEvaluator()
	}
	ev.guard.Enclose(box)
	ev.singular = ev.guard.singular
	return !ev.singular || ev.place != outside
}

// encloseStep fails if the step may be undefined.
func (ev *Evaluator) encloseStep(i int, box []interval.I) bool {
	switch s, v := &ev.tape[i], ev.box; s.op {
	case opNumber:
		v[i] = s.bounds
	case opVariable:
		v[i] = box[s.k]
	case opSum:
		v[i] = v[s.a].Add(v[s.b])
	case opDifference:
		v[i] = v[s.a].Sub(v[s.b])
	case opProduct:
		v[i] = v[s.a].Mul(v[s.b])
	case opNegate:
		v[i] = v[s.a].Neg()
	default:
		if ev.place != interior && s.op == opCall && s.fn.requires != nil && !s.fn.requires.holds(v[s.a]) {
			if ev.singular = true; ev.place == outside {
				return false
			}
		}
		v[i] = ev.derivative(s, 0)
	}
	return true
}

// derivative encloses a derivative of a power or a call, of order 0 to 2.
func (ev *Evaluator) derivative(s *step, order int) interval.I {
	switch z := ev.box[s.a]; {
	case s.op == opCall && ev.place == outside:
		return s.fn.enclose(order, z)
	case s.op == opCall:
		return s.fn.enclose(order, z.Meet(s.bounds))
	case s.k == 2 && order == 0:
		return z.Sqr()
	case s.k == 2 && order == 1:
		return z.Scale(2)
	case s.k == 2:
		return interval.Point(2)
	case order == 0:
		return z.Pow(s.k)
	case order == 1:
		return z.Pow(s.k - 1).Scale(float64(s.k))
	default:
		return z.Pow(s.k - 2).Scale(float64(s.k * (s.k - 1)))
	}
}

// EncloseGradient returns an enclosure of the value over the box, and sets all
// of g to one of the gradient.
func (ev *Evaluator) EncloseGradient(g, box []interval.I) interval.I {
	result := ev.Enclose(box)
	v, d := ev.box, ev.boxAdjoint
	if clear(g); ev.singular {
		ev.forget(g)
		return result
	}
	clear(d)
	d[len(d)-1] = one
	for i := len(d) - 1; i >= 0; i-- {
		switch s := &ev.tape[i]; s.op {
		case opNumber:
		case opVariable:
			g[s.k] = d[i]
		case opSum:
			d[s.a] = add(d[s.a], d[i])
			d[s.b] = add(d[s.b], d[i])
		case opDifference:
			d[s.a] = add(d[s.a], d[i])
			d[s.b] = add(d[s.b], d[i].Neg())
		case opProduct:
			d[s.a] = add(d[s.a], mul(d[i], v[s.b]))
			d[s.b] = add(d[s.b], mul(d[i], v[s.a]))
		case opNegate:
			d[s.a] = add(d[s.a], d[i].Neg())
		default:
			d[s.a] = add(d[s.a], mul(d[i], ev.derivative(s, 1)))
		}
	}
	return result
}

// forget sets the derivatives by the variables that occur to the whole line.
func (ev *Evaluator) forget(g []interval.I) {
	for _, s := range ev.tape {
		if s.op == opVariable {
			g[s.k] = interval.Whole()
		}
	}
}

var zero, one = interval.Point(0), interval.Point(1)

// add and mul keep structural zeros and ones exact, which also saves most of the work.
func add(a, b interval.I) interval.I {
	switch {
	case a == zero:
		return b
	case b == zero:
		return a
	}
	return a.Add(b)
}

func mul(a, b interval.I) interval.I {
	switch {
	case a == zero || b == one:
		return a
	case b == zero || a == one:
		return b
	}
	return a.Mul(b)
}

// A jet holds a gradient, then the lower triangle of a Hessian by rows.
type jet [MaxHessian + MaxHessian*(MaxHessian+1)/2]interval.I

var unknownJet = jet(slices.Repeat([]interval.I{interval.Whole()}, len(jet{})))

// EncloseHessian is like [Evaluator.EncloseGradient] for a box of n <= MaxHessian
// coordinates, and also sets h, of n×n entries by rows, to enclose the Hessian.
func (ev *Evaluator) EncloseHessian(g, h, box []interval.I) interval.I {
	n := len(box)
	if n > MaxHessian {
		panic("expr: too many variables for a Hessian")
	}
	if ev.jets == nil {
		ev.jets = make([]jet, len(ev.tape))
	}
	result, last := ev.encloseJets(box), &ev.jets[len(ev.jets)-1]
	if ev.singular {
		last = &unknownJet
	}
	copy(g, last[:n])
	for r, at := 0, n; r < n; r++ {
		for c := 0; c <= r; c, at = c+1, at+1 {
			h[r*n+c], h[c*n+r] = last[at], last[at]
		}
	}
	return result
}

func (ev *Evaluator) encloseJets(box []interval.I) interval.I {
	if !ev.enter(box) {
		return interval.Whole()
	}
	for i := range ev.tape {
		if !ev.encloseStep(i, box) {
			return interval.Whole()
		}
		if ev.advance(i, len(box)); ev.Form == Natural || ev.tape[i].summands == nil {
			continue
		}
		if form := ev.expr.taylorForms()[i]; form != nil {
			ev.box[i] = ev.box[i].Meet(ev.expansion.enclose(form, ev.Form, box, &ev.jets[i]))
		}
	}
	return ev.box[len(ev.box)-1]
}

// advance computes the jet of step i in n variables.
func (ev *Evaluator) advance(i, n int) {
	s := &ev.tape[i]
	size := n + n*(n+1)/2
	out, a, b := ev.jets[i][:size], ev.jets[s.a][:size], ev.jets[s.b][:size]
	switch s.op {
	case opNumber:
	case opVariable:
		out[s.k] = one
	case opSum:
		for j := range out {
			out[j] = add(a[j], b[j])
		}
	case opDifference:
		for j := range out {
			out[j] = add(a[j], b[j].Neg())
		}
	case opNegate:
		for j := range out {
			out[j] = a[j].Neg()
		}
	case opProduct:
		productRule(out, a, b, ev.box[s.a], ev.box[s.b], n)
	default:
		chainRule(out, a, ev.derivative(s, 1), ev.derivative(s, 2), n)
	}
}

func productRule(out, a, b []interval.I, valueA, valueB interval.I, n int) {
	for j := range out {
		out[j] = add(mul(a[j], valueB), mul(b[j], valueA))
	}
	for r, at := 0, n; r < n; r++ {
		for c := 0; c <= r; c, at = c+1, at+1 {
			out[at] = add(out[at], add(mul(a[r], b[c]), mul(a[c], b[r])))
		}
	}
}

func chainRule(out, a []interval.I, first, second interval.I, n int) {
	for j := range out {
		out[j] = mul(first, a[j])
	}
	for r, at := 0, n; r < n; r++ {
		for c := 0; c <= r; c, at = c+1, at+1 {
			pair := mul(a[r], a[c])
			if c == r && pair != zero && pair != one {
				pair = a[r].Sqr()
			}
			out[at] = add(out[at], mul(second, pair))
		}
	}
}
