package theory

import (
	"time"

	"github.com/tubular/tubular/internal/expr"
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
}

// FormatOptions hold the formula, in the language of docs/formulas.md.
type FormatOptions struct {
	Formula string `json:"formula"`
}

// Notation is a piece of mathematics, as a formula and in LaTeX.
type Notation struct {
	Plain string `json:"text"`
	LaTeX string `json:"latex"`
}

// A ChainLink is one function of a chain, with its differential equations.
type ChainLink struct {
	Name       Notation  `json:"name"`
	Definition Notation  `json:"definition"` // in the variables alone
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
	e, err := expr.Parse(o.Formula)
	if err != nil {
		return nil, err
	}
	polynomial := func(p expr.Polynomial) Polynomial { return Polynomial{Notation(p.Text), p.Degree} }
	chain := e.Chain()
	r := &FormatResult{
		Header: request.NewHeader("format"), Options: o, Format: chain.Format,
		Autonomous: chain.Autonomous, Chain: []ChainLink{}, Value: polynomial(chain.Value),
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
