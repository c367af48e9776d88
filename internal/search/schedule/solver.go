// Package schedule brackets the distance from a point to where a goal holds. It
// decides which searches run, and for how long. Both ends come from the ledger.
package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/branch"
	"github.com/tubular/tubular/internal/search/dual"
	"github.com/tubular/tubular/internal/search/slopes"
)

// Effort says how much work a row may take. Each level starts with all the work
// of the one below, so more effort never gives a wider bracket.
type Effort int

// The efforts, in rising order.
const (
	Fast Effort = iota - 1
	Normal
	Max
	// Full has Solve do the work of Normal, and leaves a row that is still open to [Finish].
	Full
)

// Options say what is asked, and how hard to look.
type Options struct {
	question.Space
	// Target is nil for a change to any other class.
	Target question.Target
	Effort Effort
	// Decide, if not empty, stops a row once Lower > ε or Upper ≤ ε for each ε.
	Decide []float64
}

// A Problem holds the set-up that all rows share. It is immutable.
type Problem struct {
	*check.Problem
	options Options
	stages  []stage
	branch  *branch.Problem
	// checkCost is the cost of one quadratic certificate.
	checkCost float64
}

// New prepares a graph for many rows.
func New(net *graph.Graph, o Options) *Problem {
	if o.Target == nil {
		o.Target = question.ClassChange{}
	}
	return newProblem(check.NewProblem(net, o.Space), o, stages)
}

func newProblem(p *check.Problem, o Options, stages []stage) *Problem {
	return &Problem{Problem: p, options: o, stages: stages, branch: branch.New(p), checkCost: dual.Cost(p.Frame)}
}

// A Solver brackets rows on one goroutine. A row's result does not depend on the
// rows before it.
type Solver struct {
	*Problem
	checker *check.Checker
	slopes  *slopes.Proposer
	// attackers has one for a row, and one for the same row without its domain.
	attackers [2]attack.Attacker
	dual      *dual.Search // made on first use
}

// NewSolver returns a solver. It may be called concurrently.
func (p *Problem) NewSolver() *Solver {
	return &Solver{Problem: p, checker: p.NewChecker(), slopes: slopes.New(p.Problem)}
}

// Solve brackets the distance from x, and gives the steps of its proof to the log, which
// may be nil. If ctx ends first, the result holds what was proved so far, or has no Status
// if the row was not begun. The only other error is [check.ErrContradiction].
func (s *Solver) Solve(ctx context.Context, x []float64, log check.Log) (Result, error) {
	return s.Decide(ctx, x, s.options.Decide, log)
}

// Decide is Solve with other radii to settle than those of the options.
func (s *Solver) Decide(ctx context.Context, x, eps []float64, log check.Log) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	ledger, ok := s.checker.Open(x, s.options.Target, log)
	if !ok {
		result := describe(ledger)
		result.Status, result.Upper = Tie, math.Inf(1)
		if _, scores := ledger.Centre(); !graph.Bounded(scores) {
			result.Status = Undefined
		}
		return result, nil
	}
	r := s.newRow(ledger, eps)
	if s.options.Effort < Full {
		r.runUpTo(ctx, s.options.Effort)
		return r.conclude(ctx)
	}
	r.runUpTo(ctx, Normal)
	result, err := r.conclude(ctx)
	if err == nil && !r.settled() {
		result.Pending = &Pending{r}
	}
	return result, err
}
