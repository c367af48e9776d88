package schedule

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/attack"
)

// A row is one question, as the stages narrow its bracket.
type row struct {
	*Solver
	question.Question
	ledger   *check.Ledger
	attacker *attack.Search
	eps      []float64
	// floor is a lower end that less effort, or no domain, would have reported.
	floor float64

	// step leads to the witness, and was found for the clause. tried is the length of
	// the shortest step that has been put to the ledger.
	step   []float64
	clause int
	tried  float64
	// anchoredAt is the upper end that the last anchored search knew.
	anchoredAt float64
	// passWork is what one pass of the linear relaxation took.
	passWork int64
}

// newRow takes up a ledger, with that one of the solver's attackers.
func (s *Solver) newRow(l *check.Ledger, eps []float64, attacker int) *row {
	if s.attackers[attacker] == nil {
		s.attackers[attacker] = attack.New(s.Frame)
	}
	r := &row{Solver: s, Question: l.Question(), ledger: l, attacker: s.attackers[attacker], eps: eps, tried: math.Inf(1)}
	r.attacker.Begin(r.Question)
	return r
}

// runUpTo goes through the efforts. With a domain it first solves the row without,
// so that a domain never lowers a lower end.
func (r *row) runUpTo(ctx context.Context, highest Effort) {
	var whole *row
	if r.Region.Lo != nil && !r.settled() {
		whole = r.newRow(r.ledger.DropDomain(), r.eps, 1)
	}
	for effort := Fast; effort <= highest; effort++ {
		if whole != nil && !r.settled() {
			whole.run(ctx, effort)
			r.floor = max(r.floor, whole.floor)
		}
		r.run(ctx, effort)
	}
}

// run goes through one effort's stages while they can still tell something.
func (r *row) run(ctx context.Context, effort Effort) {
	for _, stage := range r.stages {
		if stage.effort == effort && !r.settled() && ctx.Err() == nil && stage.suits(r) {
			stage.run(r, ctx)
		}
	}
	r.floor = r.result().Lower
}

// lower and upper are the ends as they are reported.
func (r *row) lower() float64 { return r.ledger.Lower() * lowerRoom }
func (r *row) upper() float64 { return r.ledger.Witness().Distance * upperRoom }

// enough is the radius beyond which a proof would tell nothing more. It may be +Inf.
func (r *row) enough() float64 {
	upper := r.upper()
	if len(r.eps) == 0 {
		return upper
	}
	enough := 0.0
	for _, eps := range r.eps {
		if eps < upper {
			enough = max(enough, eps/(lowerRoom*lowerRoom)+1e-300)
		}
	}
	return min(enough, upper)
}

func (r *row) settled() bool {
	return r.upper() <= r.lower()*exactRatio || r.ledger.Lower() >= r.enough()
}

// suggest searches from a step at which the clause holds or comes close, and
// returns the upper end.
func (r *row) suggest(ctx context.Context, step []float64, clause int) float64 {
	r.offer(r.attacker.From(ctx, clause, step))
	return r.upper()
}

// offer puts what a search found to the ledger, if it may be a nearer witness.
func (r *row) offer(found attack.Result) {
	if found.Step == nil || !(found.Length < r.tried) {
		return
	}
	if r.tried = found.Length; attack.Offer(r.ledger, found.Step) {
		r.step, r.clause = slices.Clone(found.Step), found.Clause
	}
}
