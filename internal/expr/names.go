package expr

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/internal/numeric/activation"
)

const wholeSpace = "the bounds hold only for functions analytic on the whole space"

var indexedVariable = regexp.MustCompile(`^x_?(\d+)$`)

func (p *parser) name(t token) (*node, error) {
	name := t.text
	if f, ok := activation.ByName(name); ok {
		name = f.Name()
	} else if name == "ln" {
		name = "log"
	}
	if fn, ok := functions()[name]; ok {
		return p.application(t, fn)
	}
	if match := indexedVariable.FindStringSubmatch(name); match != nil {
		i, err := strconv.Atoi(match[1])
		if err != nil || i < 1 || i > MaxVariables {
			return nil, p.fail(t, "variables are numbered from x1 to x%d", MaxVariables)
		}
		return p.variable(t, i-1, true)
	}
	switch name {
	case "pi":
		return p.graph.pi(), nil
	case "e":
		return p.call(t, functions()["exp"], p.graph.integer(1))
	case "x", "y", "z":
		return p.variable(t, int(name[0]-'x'), false)
	}
	if reason := refusal(name); reason != "" {
		return nil, p.fail(t, "%s", reason)
	}
	if p.peek().is("(") {
		return nil, p.fail(t, "unknown function %v; the functions are %s", t, strings.Join(slices.Sorted(maps.Keys(functions())), ", "))
	}
	return nil, p.fail(t, "unknown name %v; variables are x, y, z or x1..xn, and products are written x*y", t)
}

// refusal says why a well-known function cannot be used, or returns "".
func refusal(name string) string {
	_, kinked := activation.ByName(name)
	switch {
	case slices.Contains([]string{"sin", "cos", "tan", "cot", "sec", "csc"}, name):
		return name + " has infinitely many zeros, so it is not Pfaffian on the whole line"
	case kinked || slices.Contains([]string{"abs", "max", "min", "sign", "floor", "ceil", "elu", "selu", "leakyrelu", "leaky_relu"}, name):
		return name + " is not analytic, so it has no Pfaffian format"
	}
	return ""
}

func (p *parser) variable(t token, i int, indexed bool) (*node, error) {
	if p.z != nil {
		return p.z, nil
	}
	if p.dim > 0 && indexed != p.indexed {
		return nil, p.fail(t, "use either x, y, z or x1..xn, not both")
	}
	p.dim, p.indexed = max(p.dim, i+1), indexed
	return p.graph.variable(i), nil
}

func (p *parser) application(name token, fn *function) (*node, error) {
	open := p.next()
	if !open.is("(") {
		return nil, p.fail(open, "%s needs its argument in parentheses, as in %[1]s(x)", name.text)
	}
	arg, err := p.group(open)
	if err != nil {
		return nil, err
	}
	return p.call(name, fn, arg)
}

// call applies fn once its argument is proved to stay in its domain.
func (p *parser) call(at token, fn *function, arg *node) (*node, error) {
	s := arg.span
	switch {
	case p.z != nil:
	case fn == reciprocal && arg.is(0):
		return nil, p.fail(at, "division by zero")
	case fn == reciprocal:
		if s = p.signedSpan(arg); !s.positive() && !s.negative() {
			return nil, p.fail(at, "the divisor must provably keep one sign everywhere, as 1+x^2 does: %s", wholeSpace)
		}
	case fn == logarithm || fn == squareRoot:
		if s = p.signedSpan(arg); !s.positive() {
			return nil, p.fail(at, "the argument of %s must be provably positive everywhere, as 1+x^2 is: %s", fn.name, wholeSpace)
		}
	}
	if p.dependencies += min(arg.mentions, p.dim); p.dependencies > maxDependencies {
		return nil, p.fail(at, "the arguments of all functions may hold at most %d variables in total", maxDependencies)
	}
	return p.limited(at, p.graph.call(fn, arg, s))
}

// signedSpan returns the span of n, narrowed to one sign if that can be proved.
func (p *parser) signedSpan(n *node) span {
	if n.span.positive() || n.span.negative() {
		return n.span
	}
	r, form := &p.forms.ring, p.forms.expand(n)
	if least := r.quadraticMinimum(form); least != nil {
		n.span = n.span.meet(span{below(least, false), wholeLine.hi})
	} else if least := r.quadraticMinimum(r.negate(form)); least != nil {
		n.span = n.span.meet(span{wholeLine.lo, below(least, false).negate()})
	}
	return n.span
}
