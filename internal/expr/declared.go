package expr

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// maxDeclaredLinks limits a chain that the user defines.
const maxDeclaredLinks = 1000

// A derivative is one equation of a chain that the user defines.
type derivative struct {
	link, variable string // the variable is "" in q' = ...
	right          string
}

var (
	leibniz  = regexp.MustCompile(`^\s*[d∂]\s*(\pL[\pL\d_]*)\s*/\s*[d∂]\s*(\pL[\pL\d_]*)\s*=(.*)$`)
	lagrange = regexp.MustCompile(`^\s*(\pL[\pL\d_]*)\s*['′’]()\s*=(.*)$`)
)

// A declaration is a chain that the user defines by its derivatives. To the
// parser its links are further variables, after the first n.
type declaration struct {
	names *coordinates
	n     int
	// partials holds each link's derivatives by the variables.
	partials []map[int]*node
}

// Chain presents the system's one formula on a domain. The functions that any
// equations define, as in "dq/dx = y*q; dq/dy = x*q", may appear in it by name. It
// checks that they can be ordered into a triangular chain, but not that they exist.
func (s System) Chain(equations string, d Domain) (Chain, error) {
	if equations != "" {
		return s.declaredChain(equations, d)
	}
	set, err := s.On(d)
	if err != nil {
		return Chain{}, err
	}
	return set.Equations[0].Chain(), nil
}

func (s System) declaredChain(equations string, d Domain) (Chain, error) {
	derivatives, err := splitDerivatives(equations)
	if err != nil {
		return Chain{}, err
	}
	decl, err := s.declare(derivatives)
	if err != nil {
		return Chain{}, err
	}
	if err := decl.read(derivatives); err != nil {
		return Chain{}, err
	}
	order, err := decl.triangularOrder()
	if err != nil {
		return Chain{}, err
	}
	if d.Box != nil {
		d.Box = append(slices.Clone(d.Box[:decl.n]), slices.Repeat([]interval.I{interval.Whole()}, len(order))...)
	}
	p, err := parseOn(s.Equations[0], decl.names, d, (*parser).equation)
	if err != nil {
		return Chain{}, err
	}
	c := decl.chainer(order)
	if err := decl.checkIntegrable(c); err != nil {
		return Chain{}, err
	}
	chain := c.present(p.expr(p.root))
	chain.Entire = d.whole() // the declared functions may exist only there
	return chain, nil
}

// ChainVariables returns the variables of [System.Chain].
func (s System) ChainVariables(equations string) ([]string, error) {
	if equations == "" {
		return s.Check()
	}
	derivatives, err := splitDerivatives(equations)
	if err != nil {
		return nil, err
	}
	decl, err := s.declare(derivatives)
	if err != nil {
		return nil, err
	}
	return decl.names.list[:decl.n], nil
}

func splitDerivatives(text string) (all []derivative, err error) {
	if len(text) > MaxLength {
		return nil, message.BadOption("`Chain` may have at most %d characters", MaxLength)
	}
	for _, equation := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(";,\r\n", r) }) {
		match := leibniz.FindStringSubmatch(equation)
		if match == nil {
			match = lagrange.FindStringSubmatch(equation)
		}
		if match != nil {
			all = append(all, derivative{variableName(match[1]), variableName(match[2]), strings.TrimSpace(match[3])})
		} else if strings.TrimSpace(equation) != "" {
			return nil, message.BadOption("`Chain`: %.60q is not an equation such as dq/dx = y*q, or q' = 1 + q^2", strings.TrimSpace(equation))
		}
	}
	return all, nil
}

// declare names the variables, and then the links.
func (s System) declare(derivatives []derivative) (*declaration, error) {
	var links, variables []string
	sources := slices.Clone(s.Equations)
	for _, d := range derivatives {
		if !slices.Contains(links, d.link) {
			links = append(links, d.link)
		}
		sources = append(sources, d.variable, d.right)
	}
	if len(links) > maxDeclaredLinks {
		return nil, message.BadOption("`Chain` may define at most %d functions", maxDeclaredLinks)
	}
	for _, source := range sources {
		for _, t := range mentions(source) {
			if name := variableName(t.typed); !slices.Contains(links, name) && !slices.Contains(variables, name) {
				variables = append(variables, name)
			}
		}
	}
	if s.Variables != nil {
		variables = s.Variables
	} else if slices.SortFunc(variables, compareNames); variables == nil && slices.Contains(links, "x") {
		variables = []string{"t"}
	} else if variables == nil {
		variables = []string{"x"}
	}
	names, err := declaredCoordinates(variables)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		if names.has(link) || reserved(strings.ToLower(link)) && !strings.EqualFold(link, "e") {
			return nil, message.BadOption("`Chain`: the name %s is taken, so it cannot name a new function", link)
		}
		names.add(link)
	}
	if len(names.list) > MaxVariables {
		return nil, fmt.Errorf("there may be at most %d variables and functions", MaxVariables)
	}
	return &declaration{names: names, n: len(variables), partials: make([]map[int]*node, len(links))}, nil
}

func (decl *declaration) read(derivatives []derivative) error {
	for _, d := range derivatives {
		variable, known := decl.names.index[d.variable]
		switch {
		case d.variable == "" && decl.n > 1:
			return message.BadOption("`Chain`: with the variables %s, write d%s/d%s in place of %[2]s'", message.Abridged(decl.names.list[:decl.n]), d.link, decl.names.list[0])
		case d.variable != "" && (!known || variable >= decl.n):
			return message.BadOption("`Chain`: in d%s/d%s, %[2]s is not a variable", d.link, d.variable)
		}
		i, name := decl.names.index[d.link]-decl.n, "d"+d.link+"/d"+decl.names.list[variable]
		if decl.partials[i][variable] != nil {
			return message.BadOption("`Chain` gives %s twice", name)
		}
		p := newParser(d.right, decl.names, Domain{})
		p.unproved = true
		if err := p.equation(); err != nil {
			return checkSyntax(d.right, decl.names, (*parser).equation)
		}
		if !p.root.isPolynomial() {
			return message.BadOption("`Chain`: %s = %.60s is not a polynomial; give each function in it, such as 1/x, a name and equations of its own", name, d.right)
		}
		if decl.partials[i] == nil {
			decl.partials[i] = map[int]*node{}
		}
		decl.partials[i][variable] = p.root
	}
	return nil
}

func (n *node) isPolynomial() bool {
	polynomial := true
	n.walk(map[*node]bool{}, func(m *node) { polynomial = polynomial && (m.op != opCall || m.constant) })
	return polynomial
}

// uses lists the other links in the derivatives of link i.
func (decl *declaration) uses(i int) (links []int) {
	for _, right := range decl.partials[i] {
		for _, v := range newNormalizer(nil).variables(right) {
			if v >= decl.n && v-decl.n != i {
				links = append(links, v-decl.n)
			}
		}
	}
	slices.Sort(links)
	return slices.Compact(links)
}

// triangularOrder puts each link after those in its derivatives.
func (decl *declaration) triangularOrder() (order []int, err error) {
	var visit func(path []int) error
	visit = func(path []int) error {
		i := path[len(path)-1]
		if start := slices.Index(path, i); start < len(path)-1 {
			return decl.cycle(path[start:])
		}
		if slices.Contains(order, i) {
			return nil
		}
		for _, next := range decl.uses(i) {
			if err := visit(append(path, next)); err != nil {
				return err
			}
		}
		order = append(order, i)
		return nil
	}
	for i := 0; i < len(decl.partials) && err == nil; i++ {
		err = visit([]int{i})
	}
	return order, err
}

func (decl *declaration) cycle(path []int) error {
	names := make([]string, len(path))
	for k, i := range path {
		names[k] = decl.names.list[decl.n+i]
	}
	return message.BadOption("`Chain` is not triangular in any order: the derivative of %s needs %s", names[0], strings.Join(names[1:], ", whose derivative needs "))
}

// chainer returns a chainer that starts with the declared links.
func (decl *declaration) chainer(order []int) *chainer {
	c := newChainer()
	for position, i := range order {
		c.declared[decl.n+i] = position
	}
	for _, i := range order {
		gradient := map[int]poly{}
		for _, v := range slices.Sorted(maps.Keys(decl.partials[i])) {
			gradient[v] = c.expand(decl.partials[i][v])
		}
		c.extend(link{name: decl.names.list[decl.n+i]}, constantPoly(big.NewRat(1, 1)), gradient)
	}
	return c
}

// checkIntegrable refuses a link whose mixed second derivatives differ by a
// polynomial in the variables alone. A difference that involves links may vanish
// on a particular solution, and so proves nothing.
func (decl *declaration) checkIntegrable(c *chainer) error {
	for _, l := range c.links {
		second := map[int]map[int]poly{}
		for _, a := range slices.Sorted(maps.Keys(l.gradient)) {
			var ok bool
			if second[a], ok = c.polynomialGradient(l.gradient[a]); !ok {
				return nil
			}
		}
		for _, a := range slices.Sorted(maps.Keys(second)) {
			for _, b := range slices.Sorted(maps.Keys(second[a])) {
				gap := c.sum(second[a][b], c.negate(second[b][a]))
				if symbols := gap.symbols(); !gap.opaque && !gap.isZero() && !slices.ContainsFunc(symbols, func(s int) bool { return s < 0 || s >= firstFunction }) {
					return message.BadOption("`Chain`: no function has these derivatives, since those of d%s/d%s by %s and of d%[1]s/d%[3]s by %[2]s differ; one that is not given is 0",
						l.name, decl.names.list[a], decl.names.list[b])
				}
			}
		}
	}
	return nil
}
