package distance

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/quadratic"
	"github.com/tubular/tubular/internal/relax"
)

// Above normalCheckCost, a quadratic certificate is left to the highest effort.
const normalCheckCost = 2.5e8

// linear proves what the linear relaxation can.
func (r *row) linear(ctx context.Context) {
	q := relax.Query{Class: r.class, Rivals: r.rivals, Region: r.region}
	if goal := r.goal(); !math.IsInf(goal, 1) {
		q.Region.Radius = goal
		if goal < r.upper {
			q.Hint = goal
		}
	} else if relax.WinsEverywhere(r.net, r.region, r.class, r.rivals) {
		r.prove(math.Inf(1))
		return
	}
	found := r.relaxer.Radius(ctx, r.net, q)
	r.prove(found.Radius)
	for i, radius := range found.Proved {
		r.proved[i] = max(r.proved[i], radius)
	}
}

// anchored tries the quadratic certificate about stationary points.
func (r *row) anchored(ctx context.Context) {
	if r.region.MaxNorm || r.checkCost > normalCheckCost || r.lower() == 0 {
		return
	}
	t := r.task()
	r.search().Anchored(ctx, t)
	if r.anchoredAt = r.upper; t.Suspect != nil {
		r.suggest(ctx, t.Suspect, t.Suspected)
	}
}

// anchoredAgain tries to close the bracket at a witness that was found since.
func (r *row) anchoredAgain(ctx context.Context) {
	if r.upper < r.anchoredAt*(1-1e-7) && r.lower() > 0.95*r.upper {
		r.anchored(ctx)
	}
}

func (r *row) search() *quadratic.Search {
	if r.quadratic == nil {
		r.quadratic = quadratic.New(r.frame, r.relaxer)
	}
	return r.quadratic
}

// task states the row for the quadratic search, which raises r.proved in place.
func (r *row) task() *quadratic.Task {
	// No quadratic certificate gains this much on the linear bound.
	const farthest = 4
	t := &quadratic.Task{Net: r.net, Class: r.class, Rivals: r.rivals, Proved: r.proved, Goal: min(r.goal(), farthest*r.lower())}
	if t.Goal == r.upper {
		t.Step, t.Nearest = r.step, r.rival
	}
	return t
}
