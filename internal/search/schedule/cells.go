package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/search/attack"
)

// Budgets for subdivision, in check.CellQuery's units.
const normalCellWork, maxCellWork = 2e9, 6e9

// subdivided returns the stage that closes the bracket by subdivision, if the
// network depends on few directions. Without a witness it searches ever larger balls.
func (r *row) subdivided(work float64) stage {
	return func(ctx context.Context) {
		const growth, smallest, rounds = 4, 0x1p-20, 32
		for left, round := work, 0; r.cells != nil && left > 0 && round < rounds && !r.settled(); round++ {
			radius := r.goal()
			if radius < r.upper {
				radius *= 1 + 1e-6 // the search stops just short of its radius
			}
			if r.point == nil {
				radius = min(radius, growth*max(r.lower(), smallest))
			}
			found := r.cells.Prove(ctx, check.CellQuery{Net: r.net, Rivals: r.rivals, Region: r.region.Within(radius), Lower: r.lower(), Work: left})
			if r.prove(found.Lower); found.Lower > r.farthest() {
				r.prove(math.Inf(1))
			}
			r.accept(attack.Result{Step: found.Step, Length: r.region.Length(found.Step), Rival: found.Rival})
			if found.Step != nil && !r.settled() {
				r.suggest(ctx, found.Step, found.Rival)
			}
			if left = found.Work; r.point != nil || found.Lower < radius/2 {
				return
			}
		}
	}
}

// farthest bounds the length of every step that stays in the domain.
func (r *row) farthest() float64 {
	corner := make([]float64, r.net.Inputs)
	for i := range corner {
		lo, hi := r.region.Within(math.Inf(1)).Side(i)
		corner[i] = max(-lo, hi)
	}
	return r.region.Length(corner)
}
