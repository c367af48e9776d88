package model

import (
	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/result"
)

// A Subject has a boundary. It is a [*Model], whose boundary is where the two
// leading classes tie, or a [*Formula], whose boundary is where it is 0.
type Subject interface {
	// Inputs is the number of coordinates of a point.
	Inputs() int

	files() []result.File
	info() SubjectInfo
}

// Files identifies the files that a subject was read from.
func Files(s Subject) []result.File { return s.files() }

// Info describes a subject for a result.
func Info(s Subject) SubjectInfo { return s.info() }

// SubjectInfo records in a result what it is about.
type SubjectInfo struct {
	Inputs  int    `json:"inputs"`
	Formula string `json:"formula,omitempty"`
	// The rest describes a model.
	ClassNames []string     `json:"class_names,omitempty"`
	Reading    string       `json:"reading,omitempty"` // what its output was taken to be, in words
	Rule       string       `json:"rule,omitempty"`    // how the class is decided, in words
	Options    ModelOptions `json:"options,omitzero"`
}

// A Formula is a real function of x, y, z or x1..xn. It is immutable and safe
// for concurrent use.
type Formula struct {
	expr *expr.Expr
	dim  int
}

// ParseFormula reads a formula as a function of dim variables, of which some
// may be unused. If dim is 0, the last variable written decides.
func ParseFormula(text string, dim int) (*Formula, error) {
	e, err := expr.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case dim == 0:
		dim = max(e.Dim(), 1)
	case dim < 0 || dim > expr.MaxVariables:
		return nil, message.BadOption("`Dim` %d: the number of variables must be from 1 to %d", dim, expr.MaxVariables)
	case dim < e.Dim():
		return nil, message.BadOption("`Dim` %d: the formula uses %s, so it has at least %d variables", dim, e.Variable(e.Dim()-1), e.Dim())
	}
	return &Formula{expr: e, dim: dim}, nil
}

// Inputs is the number of variables.
func (f *Formula) Inputs() int { return f.dim }

// String returns the formula as it was typed.
func (f *Formula) String() string { return f.expr.String() }

// Expr returns the parsed formula.
func Expr(f *Formula) *expr.Expr { return f.expr }

func (f *Formula) files() []result.File { return nil }

func (f *Formula) info() SubjectInfo { return SubjectInfo{Inputs: f.dim, Formula: f.String()} }
