package schedule

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/search/attack"
)

// A row is the bracket of one point, as the stages narrow it.
type row struct {
	*Solver
	x     []float64
	net   *graph.Graph
	class int
	// region has the norm and the box, but no radius.
	region graph.Region
	eps    []float64

	rivals []int
	// proved holds, for each rival, a radius within which it cannot win.
	proved []float64
	// floor is a lower end that less effort, or no domain, would have reported.
	floor float64

	// step leads to point, where nearest ties or leads, upper away.
	upper       float64
	step, point []float64
	nearest     int
	// rival is whom the step was found against, and tried the length of the
	// shortest step that has been put to the proof.
	rival int
	tried float64
	// anchoredAt is the upper end that the last anchored search knew.
	anchoredAt float64
	// passWork is what one pass of the linear relaxation took.
	passWork int64
}

func (s *Solver) newRow(x []float64, net *graph.Graph, class int, eps []float64) *row {
	o := &s.options
	r := &row{Solver: s, x: x, net: net, class: class, eps: eps, upper: math.Inf(1), tried: math.Inf(1), nearest: -1}
	r.region.MaxNorm = o.MaxNorm
	if o.Lo != nil {
		r.region.Lo, r.region.Hi = s.frame.Box(x, o.Lo, o.Hi)
	}
	if slices.Contains(o.To, class) {
		r.upper, r.point, r.nearest, r.proved = 0, slices.Clone(x), class, []float64{0}
		return r
	}
	for rival := range r.net.Classes() {
		if rival != class && (len(o.To) == 0 || slices.Contains(o.To, rival)) {
			r.rivals = append(r.rivals, rival)
		}
	}
	r.proved = make([]float64, len(r.rivals))
	if r.net.Inputs == 0 {
		r.prove(math.Inf(1))
		return r
	}
	s.attacker.Begin(r.net, attack.Query{Class: class, Rivals: r.rivals, Outright: len(o.To) > 0, Region: r.region})
	return r
}

// A stage narrows the bracket, or leaves it.
type stage func(context.Context)

// stages lists what an effort adds to the work of those below, cheapest first.
func (r *row) stages(effort Effort) []stage {
	switch effort {
	case Fast:
		return []stage{r.attack(attack.Fast), r.linear}
	case Normal:
		return []stage{
			r.attack(attack.Local), r.linearAtGoal, r.anchored, r.subdivided(normalCellWork),
			r.attack(attack.Normal), r.anchoredAgain, r.tilted(Normal), r.linearThoroughly, r.branchBriefly,
		}
	default:
		return []stage{r.attack(attack.Max), r.subdivided(maxCellWork), r.anchoredAgain, r.free, r.tilted(Max), r.branchFully}
	}
}

// run goes through one effort's stages while they can still tell something.
func (r *row) run(ctx context.Context, effort Effort) {
	for _, stage := range r.stages(effort) {
		if r.settled() || ctx.Err() != nil {
			break
		}
		stage(ctx)
	}
	r.floor = r.result().Lower
}

// inherit takes over what is proved of the same point without the domain.
func (r *row) inherit(whole *row) {
	r.proveEach(whole.proved)
	r.floor = max(r.floor, whole.floor)
}

// lower is the radius proved against every rival.
func (r *row) lower() float64 {
	least := math.Inf(1)
	for _, radius := range r.proved {
		least = min(least, radius)
	}
	return least
}

// prove records a radius that holds against every rival.
func (r *row) prove(radius float64) {
	for i, held := range r.proved {
		if radius > held {
			r.proved[i] = radius
		}
	}
}

// proveEach records a radius for each rival.
func (r *row) proveEach(radii []float64) {
	for i, radius := range radii {
		r.proved[i] = max(r.proved[i], radius)
	}
}

// goal is the radius beyond which a proof would tell nothing more. It may be +Inf.
func (r *row) goal() float64 {
	if len(r.eps) == 0 {
		return r.upper
	}
	goal := 0.0
	for _, eps := range r.eps {
		if eps < r.upper {
			goal = max(goal, eps*(1+1e-9)+1e-300)
		}
	}
	return min(goal, r.upper)
}

func (r *row) settled() bool {
	lower := r.lower()
	return r.upper <= lower*exactRatio || lower >= r.goal()
}

func (r *row) result() Result {
	res := Result{Class: r.class, Status: Bracket, Lower: r.lower(), Upper: r.upper, Nearest: r.nearest, Point: r.point}
	switch {
	case r.point == nil && math.IsInf(res.Lower, 1):
		res.Status, res.Lower = NoBoundary, math.MaxFloat64
	case r.point == nil:
		res.Status = NoWitness
	case res.Upper <= res.Lower*exactRatio:
		res.Status = Exact
		if res.Lower <= res.Upper {
			res.Lower = max(r.floor, min(res.Lower, res.Upper*exactRoom))
		}
	}
	return res
}
