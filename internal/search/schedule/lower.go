package schedule

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/relax"
	"github.com/tubular/tubular/internal/search/dual"
)

// Work is counted in multiplications inside a matrix product; a core does some
// 10¹⁰ a second.
const (
	// maxCheckCost is the most that one quadratic certificate may cost.
	maxCheckCost = 2.5e8
	// freeBudget is the work of the free dual on one row.
	freeBudget = 4e10
	// Beyond cachedCheckCost the matrices outgrow the cache, and work is slower.
	cachedCheckCost = 1e8
)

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
	r.passWork = r.searchRadius(ctx, q)
}

// linearThoroughly goes a little further on convolutions, at some cost.
func (r *row) linearThoroughly(ctx context.Context) {
	const usualGain, dearest = 1.07, 5e8
	if r.relaxer.CanBeThorough(r.region) && r.lower() > 0 && r.passWork <= dearest {
		q := relax.Query{Class: r.class, Rivals: r.rivals, Region: r.region.Within(r.goal()), Hint: usualGain * r.lower(), Thorough: true}
		r.searchRadius(ctx, q)
	}
}

// searchRadius records what a search proves, and returns its work for each pass.
func (r *row) searchRadius(ctx context.Context, q relax.Query) int64 {
	began := r.relaxer.Work()
	found := r.relaxer.Radius(ctx, r.net, q)
	r.prove(found.Radius)
	r.proveEach(found.Proved)
	return (r.relaxer.Work() - began) / int64(max(found.Passes, 1))
}

// linearAtGoal closes a bracket in which the network is as good as linear. The
// search for the linear radius stops a little short of that.
func (r *row) linearAtGoal(context.Context) {
	goal := r.goal()
	if r.lower() < 0.98*goal {
		return
	}
	r.relaxer.Ranges(r.net, r.region.Within(goal), nil)
	for i, cone := range r.relaxer.Margins(r.class, r.rivals) {
		r.proved[i] = max(r.proved[i], cone.Reach(goal))
	}
}

// quadraticServes reports whether quadratic certificates are worth seeking. They
// cannot use a domain, so a row that has one inherits them.
func (r *row) quadraticServes() bool {
	return !r.region.MaxNorm && r.region.Lo == nil && r.checkCost <= maxCheckCost && r.lower() > 0
}

// free optimises the quadratic certificate in full.
func (r *row) free(ctx context.Context) {
	if !r.quadraticServes() {
		return
	}
	budget := float64(freeBudget)
	if r.checkCost > cachedCheckCost {
		budget /= 2
	}
	r.search().Free(ctx, r.task(), budget)
}

// anchored tries the quadratic certificate about stationary points.
func (r *row) anchored(ctx context.Context) {
	if !r.quadraticServes() {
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

func (r *row) search() *dual.Search {
	if r.quadratic == nil {
		r.quadratic = dual.New(r.frame, r.relaxer)
	}
	return r.quadratic
}

// task states the row for the quadratic search, which raises r.proved in place.
func (r *row) task() *dual.Task {
	// No quadratic certificate gains this much on the linear bound.
	const farthest = 4
	t := &dual.Task{Net: r.net, Class: r.class, Rivals: r.rivals, Proved: r.proved, Goal: min(r.goal(), farthest*r.lower())}
	if t.Goal == r.upper {
		t.Step, t.Nearest = r.step, r.rival
	}
	return t
}
