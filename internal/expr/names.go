package expr

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/numeric/activation"
)

// abbreviations defines the functions that are formulas in others.
var abbreviations = map[string]string{
	"sinh": "(exp(z)-exp(-z))/2", "cosh": "(exp(z)+exp(-z))/2",
	"sech": "1/cosh(z)", "csch": "1/sinh(z)", "coth": "1/tanh(z)",
	"sec": "1/cos(z)", "csc": "1/sin(z)", "cot": "cos(z)/sin(z)",
	"acos": "pi/2-asin(z)", "acosh": "log(z+sqrt(z^2-1))", "atanh": "(log(1+z)-log(1-z))/2",
	"log2": "log(z)/log(2)", "log10": "log(z)/log(10)", "log1p": "log(1+z)", "logit": "log(z)-log(1-z)",
	"expm1": "exp(z)-1", "cbrt": "z^(1/3)",
}

var aliases = map[string]string{
	"ln": "log", "logistic": "sigmoid", "expit": "sigmoid", "arcsin": "asin", "arccos": "acos",
	"arcsinh": "asinh", "arsinh": "asinh", "arccosh": "acosh", "arcosh": "acosh", "arctanh": "atanh", "artanh": "atanh",
}

var (
	notAnalytic = []string{"max", "min", "sign", "floor", "ceil", "round", "elu", "selu", "leakyrelu", "leaky_relu"}
	notNumbers  = []string{"inf", "infinity", "nan"}
)

// functionName returns the one name of a function, given any in lower case.
func functionName(name string) string {
	if alias, ok := aliases[name]; ok {
		return alias
	}
	if f, ok := activation.ByName(name); ok {
		return f.Name()
	}
	return name
}

func isFunction(name string) bool {
	name = functionName(name)
	return functions()[name] != nil || abbreviations[name] != "" || name == "abs"
}

// reserved reports whether a word, in lower case, is no name for a variable.
func reserved(word string) bool {
	_, isActivation := activation.ByName(word)
	return isActivation || isFunction(word) || slices.Contains(notNumbers, word) || slices.Contains([]string{"pi", "e", "and", "or"}, word)
}

// FunctionNames lists the functions that a formula may call, without their aliases.
func FunctionNames() []string {
	names := slices.AppendSeq([]string{"abs"}, maps.Keys(functions()))
	return slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(abbreviations))))
}

func (p *parser) name(t token) (*node, error) {
	name := variableName(t.typed)
	_, isActivation := activation.ByName(t.text)
	switch {
	case p.z != nil && name == "z":
		return p.z, nil
	case p.z == nil && p.names.has(name):
		return p.variable(t, name)
	case isFunction(t.text):
		return p.application(t)
	case t.text == "pi":
		return p.graph.pi(), nil
	case t.text == "e":
		return p.call(t, functions()["exp"], p.graph.integer(1))
	case isActivation || slices.Contains(notAnalytic, t.text):
		return nil, p.fail(t, "%s is not analytic, so it has no Pfaffian format", t.text)
	case reserved(t.text):
		return nil, p.fail(t, "expected a number, a variable or a function, not %v", t)
	case p.peek().is("("):
		return nil, p.fail(t, "unknown function %v; the functions are %s", t, strings.Join(FunctionNames(), ", "))
	}
	return nil, p.fail(t, "unknown name %v; the variables are %s", t, message.Abridged(p.names.list))
}

func (p *parser) variable(t token, name string) (*node, error) {
	if p.names.joined(name) != nil {
		return nil, p.fail(t, "%v looks like several names run together; if it is one variable, list it in `Variables`", t)
	}
	i := p.names.index[name]
	return p.graph.variable(i, p.domain.span(i)), nil
}

func (p *parser) application(t token) (*node, error) {
	open := p.next()
	if !open.is("(") {
		return nil, p.fail(open, "%s needs its argument in parentheses, as in %[1]s(x)", t.text)
	}
	arg, err := p.group(open)
	if err != nil {
		return nil, err
	}
	switch name := functionName(t.text); {
	case name == "abs":
		return p.absolute(t, arg)
	case abbreviations[name] != "":
		return p.abbreviation(t, name, arg)
	default:
		return p.call(t, functions()[name], arg)
	}
}

// substituted reads one of our own formulas in z, with arg in the place of z.
func (p *parser) substituted(formula string, arg *node) (*node, error) {
	outer := p.reading
	defer func() { p.reading = outer }()
	p.reading = reading{source: formula, tokens: lex(formula), z: arg}
	return p.sum()
}

func (p *parser) abbreviation(at token, name string, arg *node) (*node, error) {
	n, err := p.substituted(abbreviations[name], arg)
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.Source, fault.Column = p.source, at.column
		fault.Reason = name + "(z) is " + abbreviations[name] + ", and " + fault.Reason
		return nil, fault
	}
	if n.op != opNumber && n.abbreviated == nil && n.height > arg.height {
		n.abbreviated = &abbreviated{name, arg}
	}
	return n, nil
}

// absolute returns |arg| where that is arg or its negative.
func (p *parser) absolute(at token, arg *node) (*node, error) {
	s := p.signedSpan(arg)
	p.graph.call(reciprocal, arg) // which is analytic where |arg| is, and so serves as its guard
	switch {
	case s.hi.at <= 0:
		return p.graph.negate(arg), nil
	case s.lo.at >= 0 || !p.mustProve(arg):
		return arg, nil
	}
	return nil, p.failOnDomain(at, arg, "abs is not analytic at 0, so its argument must provably keep one sign")
}

// mustProve reports whether a function of arg has to be proved analytic.
func (p *parser) mustProve(arg *node) bool { return !p.unproved || arg.constant && p.z == nil }

// call applies fn once its argument is proved to stay in its domain.
func (p *parser) call(at token, fn *function, arg *node) (*node, error) {
	if fn == reciprocal && arg.is(0) {
		return nil, p.fail(at, "division by zero")
	}
	if fn.requires != nil && p.mustProve(arg) {
		if err := p.require(at, fn.requires, arg); err != nil {
			return nil, err
		}
	}
	if fn.periodic && !arg.constant && !p.unproved {
		var ok bool
		if fn, ok = p.graph.sinusoid(fn, arg.span); !ok {
			return nil, p.failOnDomain(at, arg, "%s has infinitely many zeros, so its argument must be provably bounded, with at most %d periods,", fn.name, MaxPeriods)
		}
	}
	if p.dependencies += min(arg.mentions, len(p.names.list)); p.dependencies > maxDependencies && !p.unproved {
		return nil, p.fail(at, "the arguments of all functions may hold at most %d variables in total", maxDependencies)
	}
	return p.limited(at, p.graph.call(fn, arg))
}

func (p *parser) require(at token, r *requirement, arg *node) error {
	guard, err := p.substituted(r.formula, arg)
	if err == nil {
		s := p.signedSpan(guard)
		if s.positive() || r.eitherSign && s.negative() || r.continuous && arg.constant && s.lo.at == 0 {
			return nil
		}
	}
	return p.failOnDomain(at, arg, "%s", r.reason)
}

// failOnDomain reports a function whose argument is not proved to suit it.
func (p *parser) failOnDomain(at token, arg *node, format string, args ...any) error {
	fault := p.fault(at, format, args...)
	if fault.NeedsDomain = !arg.constant; fault.NeedsDomain {
		fault.Reason += " " + p.domain.name()
	}
	return fault
}
