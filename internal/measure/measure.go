// Package measure finds the probability that a random point lies near a
// boundary, in three ways: proved by subdivision, sampled with every sample
// decided by proof, and estimated where samples are too few.
//
// Everything happens in the step v from the distribution's centre, where
// distances are Euclidean. The derivations are in docs/proofs/sampling.md.
package measure

import (
	"context"
	"math"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/parallel"
)

// A Subject gives each class a score, and has a boundary where the best is
// tied. A formula f has the scores 0 and f. Each goroutine makes its own tools.
type Subject interface {
	newDecider() decider
	newProjector() *projector
	newPatcher() patcher
	// cost is the work of one evaluation, in units of about a nanosecond.
	cost() float64
	// isEverywhere reports whether every point is known to be on the boundary.
	isEverywhere() bool
}

// A Problem asks for the probability of an event at each of several levels.
type Problem struct {
	Subject Subject
	Space   Space
	// Levels are the ε of the tubes {Δ ≤ ε} or, with Tail, the t of {norm/Δ > t}.
	Levels []float64
	Tail   bool
	// A tail's norm is that of Origin plus the step. A nil Origin is zero; any
	// other needs K = N.
	Origin []float64
	// Weak is δ if the tail is that of the weak condition number, or else 0.
	Weak float64
	// Flip also asks how often the class differs from the centre's.
	Flip bool

	Seed uint64
	// Effort multiplies every limit on work.
	Effort float64
}

// A Plan says which parts of the answer to compute, and how.
type Plan struct {
	Samples int64
	// Of the blocks of samples, this run takes Shard, Shard+Shards, and so on.
	Shard, Shards   int
	Estimate, Prove bool
	Threads         int
	Progress        func(done, total int)
}

// A Finding is what is known of one event.
type Finding struct {
	Tally    Tally
	Proved   *interval.I
	Estimate *Estimate
}

// An Answer holds the findings of a run.
type Answer struct {
	Levels []Finding
	// Flip is nil unless it was asked for and the centre has a proved Class.
	Flip    *Finding
	Class   int
	Slope   *Slope
	Margins *Margins
	Picture *Picture
	Partial bool
	// Err is set if two proofs contradict each other. Nothing else is then to be trusted.
	Err error
}

// An event is a level of the problem, or the flip.
type event struct {
	level float64
	flip  bool
	class int // the centre's
}

// hasSides reports whether the boundary parts classes, so that lines can cross it.
func (p *Problem) hasSides() bool {
	_, several := p.Subject.(system)
	return !several
}

func (p *Problem) events() []event {
	events := make([]event, len(p.Levels))
	for i, level := range p.Levels {
		events[i].level = level
	}
	return events
}

// Solve answers the problem. If ctx ends, what is done by then still holds.
// Sampling comes first, since it serves every level at once.
func (p *Problem) Solve(ctx context.Context, plan Plan) *Answer {
	a := &Answer{Class: -1}
	events := p.events()
	if p.Flip {
		if a.Class = p.centreClass(); a.Class >= 0 {
			events = append(events, event{flip: true, class: a.Class})
		}
	}
	findings := make([]Finding, len(events))
	tallies, whole, err := p.sample(ctx, events, forSamples, plan)
	if err != nil {
		return &Answer{Err: err}
	}
	for i, t := range tallies {
		findings[i].Tally = t
	}
	a.Levels = findings[:len(p.Levels)]
	if len(events) > len(p.Levels) {
		a.Flip = &findings[len(p.Levels)]
	}
	a.Partial = !whole
	if plan.Shard == 0 {
		finished := p.deepen(ctx, events, findings, a, plan)
		a.Partial = a.Partial || !finished
	}
	return a
}

// deepen adds the margins, estimates and proved brackets, and reports whether it
// finished. Each is a task of its own, so none depends on the others or on the
// number of threads.
func (p *Problem) deepen(ctx context.Context, events []event, findings []Finding, a *Answer, plan Plan) bool {
	var tasks []func()
	run := func(task func()) { tasks = append(tasks, task) }
	if net, ok := p.Subject.(*netSubject); ok && a.Class >= 0 && p.Space.Shape == Gauss && !p.Tail {
		run(func() { a.Margins = p.margins(ctx, net, a.Class, plan.Samples) })
	}
	pilot := make([]Tally, len(events))
	if plan.Estimate {
		size := int64(pilotSamples)
		if p.Subject.cost() > largeCost {
			size = blockSize
		}
		pilot, _, a.Err = p.sample(ctx, events, forPilot, Plan{Samples: size, Shards: 1, Threads: plan.Threads})
		for i, e := range events {
			run(func() { findings[i].Estimate = p.estimate(ctx, e, pilot[i]) })
		}
		if !p.Tail && p.hasSides() {
			run(func() { a.Slope = p.estimateSlope(ctx) })
		}
	}
	if plan.Prove && p.Space.K <= maxDirections {
		for i, e := range events {
			run(func() {
				bracket, picture := p.prove(ctx, e, i == 0)
				findings[i].Proved = &bracket
				if i == 0 {
					a.Picture = picture
				}
			})
		}
	}
	parallel.Each(plan.Threads, len(tasks), func() func(int) {
		return func(i int) {
			if ctx.Err() == nil {
				tasks[i]()
			}
		}
	})
	for i, f := range findings {
		findings[i].Estimate = f.Estimate.within(f.known(pilot[i]))
	}
	return len(tasks) == 0 || ctx.Err() == nil
}

// known returns a range that holds the probability, but for a negligible chance.
// It uses the pilot and not the samples, which differ from shard to shard.
func (f Finding) known(pilot Tally) interval.I {
	if f.Proved != nil {
		return *f.Proved
	}
	const risk = 1e-9
	lo, hi := pilot.Interval(risk)
	return interval.I{Lo: lo, Hi: hi}
}

// length returns the norm of a tail's condition number at a step.
func (p *Problem) length(v []float64, rest float64) float64 {
	if !p.Tail {
		return 0
	}
	sum := rest * rest
	for i, x := range v {
		if p.Origin != nil {
			x += p.Origin[i]
		}
		sum += x * x
	}
	return math.Sqrt(sum)
}

// radius returns how near the boundary a step of this length must be.
func (p *Problem) radius(e event, length float64) float64 {
	if p.Tail {
		return length / e.level
	}
	return e.level
}
