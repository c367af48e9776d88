package model

import (
	"errors"
	"slices"
	"strings"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/result"
)

// A Formula is one real function of some variables, or several whose common zeros
// are meant. Each call proves it analytic where that call needs it. It is
// immutable and safe for concurrent use.
type Formula struct {
	// Pointers keep the type comparable.
	system    *expr.System
	variables *[]string
}

// FormulaOptions say what the variables of a formula are.
type FormulaOptions struct {
	// Variables names the coordinates in order. If it is nil, x, y, z and x1..xn
	// take their own places, and other names follow x, y and z in alphabetical order.
	Variables []string
	// Dim, if not 0, is the number of coordinates, of which some may be unused.
	Dim int
}

// maxEquations limits a system. More would leave no room for a solution.
const maxEquations = expr.MaxVariables

// ParseFormulas reads equations in the same variables.
func ParseFormulas(texts []string, o FormulaOptions) (*Formula, error) {
	if len(texts) == 0 {
		return nil, errors.New("there is no equation")
	}
	if len(texts) > maxEquations {
		return nil, message.BadOption("there may be at most %d equations", maxEquations)
	}
	system := expr.System{Equations: slices.Clone(texts), Variables: slices.Clone(o.Variables), Dim: o.Dim}
	variables, err := system.Check()
	if err != nil {
		return nil, err
	}
	return &Formula{&system, &variables}, nil
}

// ParseFormula reads a formula as a function of dim variables, of which some
// may be unused. If dim is 0, the variables written decide.
func ParseFormula(text string, dim int) (*Formula, error) {
	return ParseFormulas([]string{text}, FormulaOptions{Dim: dim})
}

// Inputs is the number of variables.
func (f *Formula) Inputs() int { return len(*f.variables) }

// Variables returns the name of each coordinate.
func (f *Formula) Variables() []string { return slices.Clone(*f.variables) }

// String returns the formula as it was typed, or several joined by "; ".
func (f *Formula) String() string { return strings.Join(f.system.Equations, "; ") }

// System returns the text of a formula. The caller must not change its slices.
func System(f *Formula) expr.System { return *f.system }

// FormulaOn returns the equations of f, once they are proved analytic on the domain.
func FormulaOn(f *Formula, d expr.Domain) (*expr.Set, error) { return f.system.On(d) }

func (f *Formula) files() []result.File { return nil }

func (f *Formula) info() SubjectInfo {
	return SubjectInfo{Inputs: f.Inputs(), Formula: f.String(), Variables: UnusualNames(*f.variables)}
}

// UnusualNames returns the names of some coordinates, or nil if they are the
// first of x, y, z or of x1..xn.
func UnusualNames(names []string) []string {
	for i, name := range names {
		if expr.StandardPlace(name) != i {
			return names
		}
	}
	return nil
}
