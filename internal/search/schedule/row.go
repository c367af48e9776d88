package schedule

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/branch"
)

// A row is one question, as the stages narrow its bracket.
type row struct {
	*Solver
	question.Question
	ledger   *check.Ledger
	attacker attack.Attacker
	eps      []float64
	// whole is the same row without its domain, if that is solved too. It is relaxed.
	whole   *row
	relaxed bool
	// done is the highest effort that has been run.
	done Effort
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
	// decision is the attempt at one of the radii eps that branching has begun.
	decision *branch.Decision
}

func (s *Solver) newRow(l *check.Ledger, eps []float64) *row {
	r := &row{Question: l.Question(), ledger: l, eps: eps, tried: math.Inf(1), done: Fast - 1}
	r.moveTo(s)
	// A row is also solved without its domain, so that a domain never lowers a lower end.
	// In the maximum norm that cannot help to decide a radius, and a costly graph has no time for it.
	if r.Region.Lo != nil && !r.Plan.Costly() && len(r.Region.Switches()) == 0 && !r.settled() && (len(eps) == 0 || r.Region.Norm == question.L2) {
		r.whole = &row{ledger: l.DropDomain(), eps: eps, tried: math.Inf(1), relaxed: true}
		r.whole.Question = r.whole.ledger.Question()
		r.whole.moveTo(s)
	}
	return r
}

// moveTo has the row use a solver's workspaces, until that takes up another row.
func (r *row) moveTo(s *Solver) {
	slot := &s.attackers[0]
	if r.relaxed {
		slot = &s.attackers[1]
	}
	if *slot == nil {
		*slot = attack.For(s.Frame, r.Region)
	}
	r.Solver, r.ledger, r.attacker = s, r.ledger.With(s.checker), *slot
	if r.attacker.Begin(r.Question); r.whole != nil {
		r.whole.moveTo(s)
	}
}

// runUpTo goes through the efforts that have not been run.
func (r *row) runUpTo(ctx context.Context, highest Effort) {
	for ; r.done < highest; r.done++ {
		if r.whole != nil && !r.settled() {
			r.whole.run(ctx, r.done+1)
			r.floor = max(r.floor, r.whole.floor)
		}
		r.run(ctx, r.done+1)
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
			enough = max(enough, beyond(eps))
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
