package schedule

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/search/attack"
)

// attack returns the stage that looks for a witness up to that level of work.
func (r *row) attack(level attack.Level) stage {
	return func(ctx context.Context) { r.accept(r.attacker.Run(ctx, level)) }
}

// suggest searches from a step at which the rival wins or comes close, and
// returns the upper end.
func (r *row) suggest(ctx context.Context, step []float64, rival int) float64 {
	r.accept(r.attacker.From(ctx, rival, step))
	return r.upper
}

// accept takes what the search found, if it is proved to be a nearer witness.
func (r *row) accept(found attack.Result) {
	if found.Step == nil || !(found.Length < r.tried) {
		return
	}
	r.tried = found.Length
	if w, ok := r.witnesser.Prove(r.x, r.class, found.Step); ok && w.Distance < r.upper {
		r.upper, r.point, r.nearest = w.Distance, w.Point, w.Class
		r.step, r.rival = slices.Clone(found.Step), found.Rival
	}
}
