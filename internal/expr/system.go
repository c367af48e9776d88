package expr

import (
	"errors"
	"slices"
)

// A System is the text of some equations and conditions in the same variables.
type System struct {
	Equations []string
	// Where holds conditions that must all hold, such as "0 < x < 1 or y >= 2".
	Where []string
	// Variables, if not nil, names the coordinates in order.
	Variables []string
	// Dim, if not 0, is the number of coordinates, of which some may be unused.
	Dim int
}

// A Set is a semi-Pfaffian set (Definition 2.8): the points of a domain at which
// all equations are 0, and all conditions of some case hold.
type Set struct {
	Variables  []string
	Equations  []*Expr
	Conditions []Condition
	// Cases lists indices into Conditions. Without conditions there is one empty case.
	Cases [][]int
}

// A Condition says that a formula is positive or, unless Strict, zero.
type Condition struct {
	*Expr
	Strict bool
}

// Formulas returns the equations, and then the formulas of the conditions.
func (s *Set) Formulas() []*Expr {
	all := slices.Clone(s.Equations)
	for _, c := range s.Conditions {
		all = append(all, c.Expr)
	}
	return all
}

// Domain returns where the formulas are proved analytic. It is the zero Domain
// if they are so on the whole space, whichever was asked for.
func (s *Set) Domain() Domain {
	for _, e := range s.Formulas() {
		if !e.domain.whole() {
			return e.domain
		}
	}
	return Domain{}
}

// Entire reports whether the formulas are proved analytic on the whole space.
func (s *Set) Entire() bool { return s.Domain().whole() }

// Parse reads a formula that is analytic on the whole space, or an equation
// "a = b" as a − b.
func Parse(source string) (*Expr, error) {
	set, err := System{Equations: []string{source}}.On(Domain{})
	if err != nil {
		return nil, err
	}
	return set.Equations[0], nil
}

// Check reads the system without asking where it is analytic, and returns the
// names of its coordinates.
func (s System) Check() ([]string, error) {
	names, err := s.coordinates()
	if err != nil {
		return nil, err
	}
	for i, source := range slices.Concat(s.Equations, s.Where) {
		rule := (*parser).equation
		if i >= len(s.Equations) {
			rule = (*parser).conditions
		}
		if err := checkSyntax(source, names, rule); err != nil {
			return nil, err
		}
	}
	return names.list, nil
}

// On reads the system, and proves it analytic on the domain. A fault in a formula
// is an [*Error].
func (s System) On(d Domain) (*Set, error) {
	names, err := s.coordinates()
	if err != nil {
		return nil, err
	}
	set := &Set{Variables: names.list, Cases: [][]int{nil}}
	for _, source := range s.Equations {
		p, err := parseOn(source, names, d, (*parser).equation)
		if err != nil {
			return nil, err
		}
		set.Equations = append(set.Equations, p.expr(p.root))
	}
	for _, source := range s.Where {
		p, err := parseOn(source, names, d, (*parser).conditions)
		if err != nil {
			return nil, err
		}
		if err := set.require(p); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// require adds the conditions that p has read.
func (s *Set) require(p *parser) (err error) {
	for _, indices := range p.cases {
		for i := range indices {
			indices[i] += len(s.Conditions)
		}
	}
	for _, c := range p.comparisons {
		s.Conditions = append(s.Conditions, Condition{p.expr(c.difference), c.strict})
	}
	s.Cases, err = p.both(token{column: 1}, s.Cases, p.cases)
	return err
}

// A rule reads a whole source, and leaves the result in the parser.
type rule func(*parser) error

// parseOn prefers the whole space to d, since more theorems hold there.
func parseOn(source string, names *coordinates, d Domain, read rule) (*parser, error) {
	p := newParser(source, names, Domain{})
	err := read(p)
	if fault, ok := errors.AsType[*Error](err); ok && fault.NeedsDomain && !d.whole() {
		p = newParser(source, names, d)
		err = read(p)
	}
	if fault, ok := errors.AsType[*Error](err); ok && !fault.NeedsDomain {
		return nil, suggest(fault, names, read)
	}
	return p, err
}

func checkSyntax(source string, names *coordinates, read rule) error {
	p := newParser(source, names, Domain{})
	p.unproved = true
	if fault, ok := errors.AsType[*Error](read(p)); ok {
		return suggest(fault, names, read)
	}
	return nil
}
