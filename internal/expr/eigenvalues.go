package expr

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// A Bender encloses the eigenvalues of a formula's Hessian, for one goroutine.
type Bender struct {
	ev *Evaluator
	// reads holds the one variable that each step depends on, or none or several.
	// It is nil unless the formula is a sum of functions of one variable each.
	reads                   []int
	first, second, diagonal []interval.I
}

const (
	readsNone    = -1
	readsSeveral = -2
)

// NewBender returns a bender of e.
func (e *Expr) NewBender() *Bender {
	n := len(e.tape)
	b := &Bender{ev: e.NewEvaluator()}
	reads := make([]int, n)
	for i, s := range e.tape {
		linear := true
		switch s.op {
		case opNumber:
			reads[i] = readsNone
		case opVariable:
			reads[i] = s.k
		case opSum, opDifference, opProduct:
			x, y := reads[s.a], reads[s.b]
			linear = s.op != opProduct || x == readsNone || y == readsNone
			if reads[i] = readsSeveral; x == y || y == readsNone {
				reads[i] = x
			} else if x == readsNone {
				reads[i] = y
			}
		default:
			reads[i], linear = reads[s.a], s.op == opNegate
		}
		if reads[i] == readsSeveral && !linear {
			return b
		}
	}
	if reads[n-1] == readsSeveral {
		b.reads, b.first, b.second, b.diagonal = reads, make([]interval.I, n), make([]interval.I, n), make([]interval.I, e.dim)
	}
	return b
}

// Eigenvalues holds every eigenvalue of the Hessian over the box. It knows their
// signs if the Hessian is diagonal, and is otherwise ±[Evaluator.Curvature].
func (b *Bender) Eigenvalues(box []interval.I) interval.I {
	if b.reads == nil {
		return interval.Ball(0, b.ev.Curvature(box))
	}
	if b.ev.EncloseGradient(b.ev.point, box); b.ev.singular {
		return interval.Whole()
	}
	clear(b.diagonal)
	for i := range b.ev.tape {
		s := &b.ev.tape[i]
		if b.reads[i] != readsSeveral {
			b.differentiate(i, s)
			continue
		}
		// A linear step, whose adjoint is a constant, takes in functions of one variable.
		switch adjoint := b.ev.boxAdjoint[i]; s.op {
		case opSum:
			b.gather(s.a, adjoint)
			b.gather(s.b, adjoint)
		case opDifference:
			b.gather(s.a, adjoint)
			b.gather(s.b, adjoint.Neg())
		}
	}
	all := interval.I{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for _, d := range b.diagonal {
		all = all.Hull(d)
	}
	return all
}

func (b *Bender) gather(step int, weight interval.I) {
	if variable := b.reads[step]; variable >= 0 {
		b.diagonal[variable] = add(b.diagonal[variable], mul(weight, b.second[step]))
	}
}

// differentiate encloses two derivatives of a step that reads at most one variable.
func (b *Bender) differentiate(i int, s *step) {
	v, d, dd := b.ev.box, b.first, b.second
	switch s.op {
	case opNumber:
	case opVariable:
		d[i] = interval.Point(1)
	case opSum:
		d[i], dd[i] = add(d[s.a], d[s.b]), add(dd[s.a], dd[s.b])
	case opDifference:
		d[i], dd[i] = add(d[s.a], d[s.b].Neg()), add(dd[s.a], dd[s.b].Neg())
	case opNegate:
		d[i], dd[i] = d[s.a].Neg(), dd[s.a].Neg()
	case opProduct:
		d[i] = add(mul(d[s.a], v[s.b]), mul(v[s.a], d[s.b]))
		dd[i] = add(add(mul(dd[s.a], v[s.b]), mul(v[s.a], dd[s.b])), mul(d[s.a], d[s.b]).Scale(2))
	default:
		slope := b.ev.derivative(s, 1)
		d[i] = mul(slope, d[s.a])
		dd[i] = add(mul(b.ev.derivative(s, 2), d[s.a].Sqr()), mul(slope, dd[s.a]))
	}
}
