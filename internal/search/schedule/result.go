package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/question"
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
	Undefined  Status = "undefined"
)

const (
	// exactRatio is the largest Upper/Lower that counts as exact, less a margin for
	// the rounding of whoever tests it.
	exactRatio = 1 + 0.999999*question.Tolerance
	// An exact bracket is reported no narrower than exactRoom. Digits beyond it turn on
	// how a float32 constant such as √2 is read, on which tools differ.
	exactRoom = 1 - 0.3*question.Tolerance
	// Both ends are reported a little wider than they were proved, so that a machine
	// whose sums round otherwise can prove them again.
	lowerRoom, upperRoom = 1 - 0x1p-30, 1 + 0x1p-40
)

// A Result brackets one row's distance.
type Result struct {
	// Class leads at the row, by about Lead.
	Class  int
	Lead   float64
	Status Status
	// Lower is finite. Upper is +Inf if no witness was found.
	Lower, Upper float64
	// Point is the witness in the input's units, and Clause the one that is proved to hold
	// there. For a change of class, Nearest is the class that ties or leads. They are nil
	// and −1 without a witness.
	Clause, Nearest int
	Point           []float64
	// Pending is set at the effort Full, if the row is still open.
	Pending *Pending
}

// describe returns what the centre alone shows.
func describe(l *check.Ledger) Result {
	_, scores := l.Centre()
	res := Result{Lead: math.Inf(1), Clause: -1, Nearest: -1}
	res.Class, _ = graph.Leader(scores)
	for other, score := range scores {
		if other != res.Class {
			res.Lead = min(res.Lead, scores[res.Class].Lo-score.Hi)
		}
	}
	return res
}

// conclude returns the result so far, with ctx's error. If the ends cross, there is none.
func (r *row) conclude(ctx context.Context) (Result, error) {
	if err := r.ledger.Consistent(); err != nil {
		return Result{}, err
	}
	return r.result(), ctx.Err()
}

func (r *row) result() Result {
	res, witness := describe(r.ledger), r.ledger.Witness()
	res.Status, res.Lower, res.Upper = Bracket, r.lower(), r.upper()
	if witness.Point != nil {
		res.Point, res.Clause, res.Nearest = witness.Point, witness.Clause, res.Class
		if clause := r.Goal[witness.Clause]; len(clause) > 0 {
			res.Nearest = clause[0].Minus
		}
	}
	switch {
	case res.Point == nil && math.IsInf(res.Lower, 1):
		res.Status, res.Lower = NoBoundary, math.MaxFloat64
	case res.Point == nil:
		res.Status = NoWitness
	case res.Upper <= res.Lower*exactRatio:
		res.Status, res.Lower = Exact, max(r.floor, min(res.Lower, res.Upper*exactRoom))
	}
	return res
}
