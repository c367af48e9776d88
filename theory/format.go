package theory

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/pfaffian"
	"github.com/tubular/tubular/result"
)

// A FormatResult presents a formula as a polynomial in its variables and a Pfaffian chain.
type FormatResult struct {
	result.Header
	Options FormatOptions `json:"options"`
	pfaffian.Format
	// Autonomous is set if no variable appears in any of the polynomials.
	Autonomous bool        `json:"autonomous"`
	Chain      []ChainLink `json:"chain"`
	Value      Polynomial  `json:"value"` // the formula itself
	// Domain is where the chain is analytic. It is nil for the whole space.
	Domain []Side `json:"domain,omitempty"`
}

// FormatOptions hold the formula, in the language of docs/formulas.md.
type FormatOptions struct {
	Formula string `json:"formula"`
	// Chain defines further functions by their derivatives, in equations such as
	// "dq/dx = y*q; dq/dy = x*q". That they have a solution is assumed.
	Chain string `json:"chain,omitempty"`
	// Domain, if not nil, names the variables or narrows their ranges.
	Domain *Domain `json:"domain,omitempty"`
}

// Notation is a piece of mathematics, as a formula and in LaTeX.
type Notation struct {
	Plain string `json:"text"`
	LaTeX string `json:"latex"`
}

// A ChainLink is one function of a chain, with its differential equations.
type ChainLink struct {
	Name       Notation  `json:"name"`
	Definition Notation  `json:"definition"` // in the variables alone; empty for a link of the option Chain
	Partials   []Partial `json:"partials"`   // those that are not 0
}

// A Partial is the derivative of a chain function by one variable.
type Partial struct {
	Variable Notation `json:"variable"`
	Polynomial
}

// A Polynomial is in the variables and the chain. If it is too long to write
// out, its notation is empty and Degree is an upper bound.
type Polynomial struct {
	Notation
	Degree int `json:"degree"`
}

// Format finds a formula's Pfaffian chain and format.
func Format(o FormatOptions) (*FormatResult, error) {
	start := time.Now()
	chain, sides, err := o.chain()
	if err != nil {
		return nil, err
	}
	polynomial := func(p expr.Polynomial) Polynomial { return Polynomial{Notation(p.Text), p.Degree} }
	r := &FormatResult{
		Header: request.NewHeader("format"), Options: o, Format: chain.Format,
		Autonomous: chain.Autonomous, Chain: []ChainLink{}, Value: polynomial(chain.Value),
	}
	if !chain.Entire {
		r.Domain = sides
	}
	for _, l := range chain.Links {
		link := ChainLink{Name: Notation(l.Name), Definition: Notation(l.Definition), Partials: []Partial{}}
		for _, p := range l.Partials {
			link.Partials = append(link.Partials, Partial{Notation(p.Variable), polynomial(p.Polynomial)})
		}
		r.Chain = append(r.Chain, link)
	}
	request.Finish(r, start)
	return r, nil
}

// chain returns the formula's chain, and the domain that was asked for.
func (o FormatOptions) chain() (expr.Chain, []Side, error) {
	asked := cmp.Or(o.Domain, &Domain{})
	system := expr.System{Equations: []string{o.Formula}, Variables: asked.Variables}
	variables, err := system.ChainVariables(o.Chain)
	if err != nil {
		return expr.Chain{}, nil, err
	}
	sides, err := asked.sides(variables)
	if err != nil {
		return expr.Chain{}, nil, err
	}
	var domain expr.Domain
	for _, side := range sides {
		domain.Box = append(domain.Box, interval.I{Lo: side.Lo, Hi: side.Hi})
	}
	chain, err := system.Chain(o.Chain, domain)
	if fault, ok := errors.AsType[*expr.Error](err); ok && fault.NeedsDomain && asked.Sides == nil {
		err = fmt.Errorf("%w\nIt may be Pfaffian on less: give the positive orthant as `Domain: 0:inf`, or a box as `Domain: 1:2`", err)
	}
	return chain, sides, err
}
