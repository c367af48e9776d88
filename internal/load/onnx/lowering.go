package onnx

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/activation"
)

// lowering is the arithmetic of formulas. Each element is a constant, a
// function of one affine value, or part of a head; see docs/proofs/lowering.md.
type lowering struct {
	*algebra
	budget     *budget
	node       *node
	features   int
	units      []*unit
	multiplies bool // a product is among them
	bases      int

	linears   map[*poly]*linear
	constants map[scalar]*poly
	results   map[step]*poly
	branches  map[[3]*poly]*poly

	spans    map[spanKey]span
	outers   map[*poly]peeled
	rescaled map[rescaledKey]*rescaled

	// Scratch space.
	forms          []*form
	columns        []int
	slot           []int32
	sums, unrolled []entry
	key            []byte
}

// step is an elementwise operation on normal forms. The elements of a tensor
// mostly take the same step, so each is worked out once.
type step struct {
	f    function
	op   operation
	p, q *poly
}

// foreign is an element that depends on another row of the batch.
type foreign struct{}

func (foreign) varies() bool { return true }

func isForeign(a scalar) bool { return a.s == foreign{} }

// choice is values[i], a constant, where scores[i] is the largest.
type choice struct{ scores, values []scalar }

func (*choice) varies() bool { return true }

func newLowering(b *budget, features int) *lowering {
	return &lowering{
		algebra: newAlgebra(&b.algebra), budget: b, features: features, node: &node{op: "input"},
		linears: map[*poly]*linear{}, constants: map[scalar]*poly{}, results: map[step]*poly{},
		branches: map[[3]*poly]*poly{},
		spans:    map[spanKey]span{}, outers: map[*poly]peeled{}, rescaled: map[rescaledKey]*rescaled{},
	}
}

func (l *lowering) enter(n *node) {
	l.node = n
	clear(l.branches) // another node may take the other branch at a tie
}

// input returns feature i.
func (l *lowering) input(i int) scalar {
	return l.at(l.newBase(&form{entries: []entry{{i, ball{mid: 1}}}}), l.t)
}

func (l *lowering) newBase(f *form) *base { return l.initBase(new(base), f) }

func (l *lowering) initBase(b *base, f *form) *base {
	l.bases++
	l.budget.values.spend(1)
	b.form, b.serial, b.op = *f, l.bases, l.node.op
	return b
}

// at returns p at a base, which is nil if p is a constant.
func (l *lowering) at(b *base, p *poly) scalar {
	if b == nil {
		return p.value().scalar()
	}
	return scalar{s: &varying{base: b, f: p}}
}

// operand returns an element as a function of a base, which is nil for a constant.
func (l *lowering) operand(a scalar) (*base, *poly) {
	if !a.varies() {
		if l.constants[a] == nil {
			l.constants[a] = l.constant(constantBall(a))
		}
		return nil, l.constants[a]
	}
	v := l.real(a)
	return v.base, v.f
}

// real returns an element that varies as a real function, which a choice is not.
func (l *lowering) real(a scalar) *varying {
	v, ok := a.s.(*varying)
	if !ok {
		unsupported("it computes with a discrete choice, so the function jumps; %s", adviceLayers)
	}
	return v
}

// remembered returns the result of a step, which is nil if it has none.
func (l *lowering) remembered(key step, compute func() *poly) *poly {
	if l.results[key] == nil {
		l.results[key] = compute()
	}
	return l.results[key]
}

func (l *lowering) unary(f function, a scalar) scalar {
	switch {
	case isForeign(a):
		return a
	case !a.varies() && f.name == "Sqrt":
		return constantBall(a).sqrt().scalar()
	case f.name == "Round" && l.meaningOf(a) == Probability:
		return l.argmax([]scalar{number(0.5), a})
	}
	if p, ok := l.undone(f, a); ok {
		return p
	}
	b, p := l.operand(a)
	if b != nil && p.degree == 0 { // keep it symbolic, for f may be a head
		b, p = l.newBase(l.formOf(b, p)), l.t
	}
	if result := l.remembered(step{f: f, p: p}, func() *poly { return l.function(f, p) }); result != nil {
		return l.at(b, result)
	}
	return l.onDomain(f, l.at(b, p))
}

// undone returns p if f(a) is exp(log p). The logarithm is an atom only where p is proved positive.
func (l *lowering) undone(f function, a scalar) (scalar, bool) {
	if v, ok := a.s.(*varying); f.name != "Exp" || !ok || !v.is(activation.Log) {
		return a, false
	}
	return l.argument(activation.Log, a)
}

func (l *lowering) binary(op operation, a, b scalar) scalar {
	switch {
	case isForeign(a) || isForeign(b):
		return scalar{s: foreign{}}
	case op == opPow:
		return l.power(a, b)
	case op == opMax && a.x == math.Inf(-1), op == opMin && a.x == math.Inf(1):
		return b
	case op == opMax && b.x == math.Inf(-1), op == opMin && b.x == math.Inf(1):
		return a
	case op == opAdd && (isMasked(a) || isMasked(b)) && a.x+b.x < 0:
		if l.partial(a) || l.partial(b) {
			refuse("it adds −∞ to a value that may be undefined, and a NaN survives that; mask with `masked_fill`, or with a large finite number")
		}
		return number(math.Inf(-1))
	case !a.varies() && !b.varies():
		return foldConstants(op, constantBall(a), constantBall(b)).scalar()
	}
	s, p := l.operand(a)
	t, q := l.operand(b)
	if s == nil {
		s = t
	}
	long := len(p.terms)+len(q.terms) > maxTerms/4
	switch {
	case t != nil && s != t, long && op <= opSub, op == opMul && len(p.terms)*len(q.terms) > maxTerms/2 && a.varies() && b.varies():
		return l.acrossBases(op, a, b)
	case op == opMax || op == opMin:
		if value, ok := l.boundedExtreme(op, a, b); ok {
			return value
		}
	}
	result := l.remembered(step{op: op, p: p, q: q}, func() *poly { return l.operate(op, p, q) })
	if result == nil {
		return l.quotient(a, b)
	}
	return l.at(s, result)
}

// boundedExtreme handles the extremes of functions of one variable that their
// ranges decide, and those whose range a polynomial would hide.
func (l *lowering) boundedExtreme(op operation, a, b scalar) (scalar, bool) {
	if !a.varies() {
		a, b = b, a
	}
	if v := l.real(a); v.f == l.t && !v.base.narrowed {
		return a, false
	}
	s, t := l.span(a), l.span(b)
	if op == opMin {
		s, t = s.neg(), t.neg()
	}
	switch {
	case s.Lo >= t.Hi && !l.partial(b):
		return a, true
	case b.varies() && (s.bounded() || t.bounded()):
		return l.extreme(op, a, b), true
	}
	return a, false
}

func foldConstants(op operation, a, b ball) ball {
	switch op {
	case opAdd:
		return a.add(b)
	case opSub:
		return a.add(b.neg())
	case opMul:
		return a.mul(b)
	case opDiv:
		return a.div(b)
	case opMax:
		return a.max(b)
	default:
		return a.neg().max(b.neg()).neg()
	}
}

// operate combines two functions of the same variable.
func (s *algebra) operate(op operation, p, q *poly) *poly {
	if (op == opMax || op == opMin) && p.degree == 0 {
		p, q = q, p
	}
	switch op {
	case opAdd:
		return s.add(p, q)
	case opSub:
		return s.sub(p, q)
	case opMul:
		return s.product(p, q)
	case opMax:
		return s.add(q, s.relu(s.sub(p, q)))
	case opMin:
		return s.sub(q, s.relu(s.sub(q, p)))
	default:
		if inverse := s.reciprocal(q); inverse != nil {
			return s.product(p, inverse)
		}
		return nil
	}
}

// acrossBases combines functions of different variables.
func (l *lowering) acrossBases(op operation, a, b scalar) scalar {
	switch op {
	case opAdd:
		return l.sum([]scalar{a, b})
	case opSub:
		if !a.varies() || !b.varies() {
			return l.dot([]scalar{number(1), number(-1)}, []scalar{a, b})
		}
		if logarithm, ok := l.logShare(a, b); ok {
			return logarithm
		}
		gap := l.dot([]scalar{number(1), number(-1)}, []scalar{a, b})
		l.real(gap).base.origin = &origin{op, a, b}
		return gap
	case opMul:
		return l.times(a, b)
	case opDiv:
		return l.quotient(a, b)
	}
	return l.extreme(op, a, b)
}

func (l *lowering) power(a, b scalar) scalar {
	switch n := b.x; {
	case b.s == nil && n == 0.5:
		return l.unary(function{name: "Sqrt"}, a)
	case b.s == nil && n == math.Trunc(n) && math.Abs(n) <= 8:
		result := number(1)
		for range int(math.Abs(n)) {
			result = l.binary(opMul, result, a)
		}
		if n < 0 {
			return l.binary(opDiv, number(1), result)
		}
		return result
	case b.s == nil && a.varies():
		return l.unary(function{name: "Power", alpha: constantBall(b).mid}, a)
	}
	return l.unary(function{name: "Exp"}, l.binary(opMul, b, l.unary(function{name: "Log"}, a)))
}

func (l *lowering) dot(as, bs []scalar) scalar {
	if slices.ContainsFunc(as, isForeign) || slices.ContainsFunc(bs, isForeign) {
		return scalar{s: foreign{}}
	}
	var bias ball
	weights, values := make([]ball, 0, len(as)), make([]*varying, 0, len(as))
	for i, a := range as {
		b := bs[i]
		if a.varies() && b.varies() {
			a, b = number(1), l.binary(opMul, a, b)
		} else if a.varies() {
			a, b = b, a
		}
		if b.varies() {
			weights, values = append(weights, constantBall(a)), append(values, l.real(b))
		} else {
			bias = bias.add(constantBall(a).mul(constantBall(b)))
		}
	}
	if len(values) == 0 {
		return bias.scalar()
	}
	sum := l.newBase(l.combination(weights, mapped(values, l.flatten), bias))
	l.noteOrigin(sum, weights, values, bias)
	return l.at(sum, l.t)
}

// noteOrigin records what lattice data and heads need to know.
func (l *lowering) noteOrigin(sum *base, weights []ball, values []*varying, bias ball) {
	stored, plain, narrowed := sum.depth == 0 && (sum.serial-l.features)*l.features <= maxLattice, bias.isZero(), false
	for i, v := range values {
		stored = stored && weights[i].rad == 0 && len(v.flat.entries) == 1 && len(v.flat.parts) == 0
		plain, narrowed = plain && weights[i] == ball{mid: 1}, narrowed || v.base.narrowed
	}
	if stored || plain {
		l.budget.weights.spend(len(values))
	}
	for i := 0; stored && i < len(values); i++ {
		sum.stored = append(sum.stored, storedWeight{values[i], weights[i].mid})
	}
	if plain {
		sum.summands = values
	}
	if narrowed {
		l.narrowSum(sum, weights, values, bias)
	}
}

// is reports whether v is exactly an activation of something.
func (v *varying) is(act activation.Func) bool {
	if len(v.f.terms) != 1 {
		return false
	}
	m := v.f.terms[0]
	return len(m.factors) == 1 && m.factors[0].power == 1 && m.factors[0].atom.act == act && m.coefficient() == ball{mid: 1}
}

func (l *lowering) argmax(scores []scalar) scalar {
	switch {
	case slices.ContainsFunc(scores, isForeign):
		return scalar{s: foreign{}}
	case len(scores) == 1:
		refuse("it takes the largest of a single score, which is always class 0; export the score itself")
	case !slices.ContainsFunc(scores, scalar.varies):
		refuse("it takes the largest of constants; export with constants folded")
	}
	values := mapped(upTo(len(scores)), func(i int) scalar { return number(float64(i)) })
	return scalar{s: &choice{slices.Clone(scores), values}}
}

func (l *lowering) each(a scalar, f func(scalar) scalar) scalar {
	c, ok := a.s.(*choice)
	if cases, isCategory := a.s.(*category); isCategory {
		return l.eachCase(cases, f)
	} else if isForeign(a) {
		return a
	} else if !ok {
		return f(a)
	}
	l.budget.computed.spend(len(c.values))
	values := mapped(c.values, f)
	switch {
	case slices.ContainsFunc(values, isForeign):
		return scalar{s: foreign{}}
	case !slices.ContainsFunc(values, scalar.varies):
		return scalar{s: &choice{c.scores, values}}
	case len(values) != 2:
		jumps()
	}
	return l.branch(c.scores[1], c.scores[0], values[1], values[0])
}

func jumps() {
	unsupported("it switches between two formulas that do not meet, or not provably, so the function may jump; use a continuous activation")
}

// branch returns above where a > b, and below where a < b.
func (l *lowering) branch(a, b, above, below scalar) scalar {
	switch [2]scalar{above, below} {
	case [2]scalar{a, b}:
		return l.binary(opMax, a, b)
	case [2]scalar{b, a}:
		return l.binary(opMin, a, b)
	}
	common, test := l.operand(l.binary(opSub, a, b))
	s, p := l.operand(above)
	t, q := l.operand(below)
	if s != nil && s != common || t != nil && t != common {
		jumps()
	}
	key := [3]*poly{test, p, q}
	if l.branches[key] == nil {
		l.branches[key] = l.piecewise(test, p, q)
	}
	if l.branches[key] == nil { // the same function, with the test turned round
		l.branches[key] = l.piecewise(l.scale(-1, test), q, p)
	}
	if l.branches[key] == nil {
		jumps()
	}
	return l.at(common, l.branches[key])
}
