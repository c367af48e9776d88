// Package schedule brackets the distance from a point to a network's decision
// boundary. It decides which searches to run and for how long; every end that it
// reports comes from a check in package proof or relax.
package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/relax"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/branch"
	"github.com/tubular/tubular/internal/search/dual"
)

// Effort says how much work a row may take. Each level starts with all the work
// of the one below, so more effort never gives a wider bracket.
type Effort int

// The efforts, in rising order.
const (
	Fast Effort = iota - 1
	Normal
	Max
)

// Status classifies a bracket.
type Status string

// The statuses of a finished row.
const (
	Exact      Status = "exact"
	Bracket    Status = "bracket"
	NoWitness  Status = "no_witness"
	NoBoundary Status = "no_boundary"
	Tie        Status = "tie"
)

// exactRatio is the largest Upper/Lower that counts as exact, less a margin for
// the rounding of whoever tests it.
const exactRatio = 1 + 0.999999e-6

// An exact bracket is reported no narrower than exactRoom. Digits beyond it turn on
// how a float32 constant such as √2 is read, on which tools differ.
const exactRoom = 1 - 3e-7

// Options say what counts as near, and how hard to look.
type Options struct {
	// Scale has the unit of each feature: nil is all ones, and 0 freezes one.
	Scale []float64
	// Lo and Hi are nil, or the domain in the input's units. It must hold every row.
	Lo, Hi  []float64
	MaxNorm bool
	// To, if not empty, lists the only classes that count as a change.
	To     []int
	Effort Effort
	// Decide, if not empty, stops a row once Lower > ε or Upper ≤ ε for each ε.
	Decide []float64
}

// A Result brackets one row's distance.
type Result struct {
	Class  int
	Status Status
	// Lower is finite. Upper is +Inf if no witness was found.
	Lower, Upper float64
	// Point is the witness in the input's units, and Nearest the class that is
	// proved to tie or lead there. They are nil and −1 without one.
	Nearest int
	Point   []float64
	// Lead is about how far the class's score is ahead of the next, at the row itself.
	Lead float64
}

// A Problem holds the set-up that all rows share. It is immutable.
type Problem struct {
	options Options
	frame   *graph.Frame
	relaxer *relax.Relaxer
	// checkCost is the cost of one quadratic certificate.
	checkCost float64
	// cells is nil unless the network depends on few directions.
	cells *check.Cells
}

// New prepares a network for many rows.
func New(net *graph.Graph, o Options) *Problem {
	frame := graph.NewFrame(net, o.Scale)
	return &Problem{options: o, frame: frame, relaxer: relax.New(frame), checkCost: dual.Cost(frame), cells: check.NewCells(frame)}
}

// Frame returns the network restated in steps.
func (p *Problem) Frame() *graph.Frame { return p.frame }

// A Solver brackets rows on one goroutine. A row's result does not depend on the
// rows before it.
type Solver struct {
	*Problem
	relaxer   *relax.Relaxer
	encloser  *graph.Encloser
	attacker  *attack.Search
	witnesser *check.Witnesser
	// These are made on first use.
	quadratic *dual.Search
	brancher  *branch.Searcher
	// whole solves the same rows without the domain, if there is one. What it
	// proves holds inside too, so a domain never lowers a lower end.
	whole *Solver
}

// NewSolver returns a solver. It may be called concurrently.
func (p *Problem) NewSolver() *Solver {
	o := &p.options
	s := &Solver{
		Problem: p, relaxer: p.relaxer.Clone(), encloser: graph.NewEncloser(p.frame.Net),
		attacker:  attack.New(p.frame),
		witnesser: check.NewWitnesser(p.frame, check.WitnessRules{MaxNorm: o.MaxNorm, Lo: o.Lo, Hi: o.Hi, To: o.To}),
	}
	if o.Lo != nil {
		whole := *p
		whole.options.Lo, whole.options.Hi = nil, nil
		s.whole = whole.NewSolver()
	}
	return s
}

// Solve brackets the distance from x. It fails only if ctx ends first. The result
// then holds what was proved so far, or has no Status if the row was not begun.
func (s *Solver) Solve(ctx context.Context, x []float64) (Result, error) {
	return s.Decide(ctx, x, s.options.Decide)
}

// Decide is Solve with other radii to settle than those of the options.
func (s *Solver) Decide(ctx context.Context, x, eps []float64) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	net := s.frame.At(x)
	scores := s.encloser.Scores(net, nil)
	class, sure := graph.Leader(scores)
	if !sure {
		return Result{Class: class, Status: Tie, Upper: math.Inf(1), Nearest: -1}, nil
	}
	lead := math.Inf(1)
	for rival, score := range scores {
		if rival != class {
			lead = min(lead, scores[class].Lo-score.Hi)
		}
	}
	r := s.newRow(x, net, class, eps)
	var whole *row
	if s.whole != nil {
		whole = s.whole.newRow(x, net, class, eps)
	}
	for effort := Fast; effort <= s.options.Effort; effort++ {
		if whole != nil {
			whole.run(ctx, effort)
			r.inherit(whole)
		}
		r.run(ctx, effort)
	}
	result := r.result()
	result.Lead = lead
	return result, ctx.Err()
}
