package schedule

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/internal/search/branch"
)

// Pending is a row that is still open.
type Pending struct{ row *row }

// Finish works on open rows of the problem, on that many threads, until each is exact or
// settled, no search can help it, or ctx ends. The rows take turns, and the last few share the
// threads. It calls done once for each, from any thread, with what Solve would return.
func (p *Problem) Finish(ctx context.Context, rows []*Pending, threads int, done func(i int, r Result, err error)) {
	open := make([]int, len(rows))
	for i := range open {
		open[i] = i
	}
	for round := 0; len(open) > 0; round++ {
		q := branch.Query{Budget: turnBudget, Threads: max(threads/len(open), 1), Memory: allMemory / len(open), Curved: true}
		if len(p.options.Decide) == 0 {
			// An attempt to widen starts afresh, so it needs ever more.
			q.Budget <<= min(round, 20)
		}
		finished := make([]bool, len(rows))
		parallel.Each(threads, len(open), func() func(int) {
			s := p.NewSolver()
			return func(k int) {
				i, r := open[k], rows[open[k]].row
				if r.moveTo(s); round == 0 {
					r.runUpTo(ctx, Max)
				}
				if finished[i] = r.settled() || ctx.Err() != nil || round > 0 && (!r.branchFor(ctx, q) || r.settled()); finished[i] {
					result, err := r.conclude(ctx)
					if rows[i].row = nil; r.settled() && result.Status != "" {
						err = nil
					}
					done(i, result, err)
				}
			}
		})
		open = slices.DeleteFunc(open, func(i int) bool { return finished[i] })
	}
}
