package dual

import (
	"context"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/check/quadratic"
)

// A Task asks for a ledger's radii to be raised.
type Task struct {
	Ledger *check.Ledger
	// Goal is a finite radius that need not be passed, such as an upper bound.
	Goal float64
	// Step, if not nil, is where the clause Nearest holds, about Goal away.
	Step    []float64
	Nearest int
	// Suspect is set to a step at which the clause Suspected seems to hold sooner.
	Suspect   []float64
	Suspected int
}

// A job is the state of a search on one task.
type job struct {
	*Search
	*Task
	ctx context.Context
	// spent is the share of each clause's margin that its linear bound gives up.
	spent, margins []float64
	// power models the top eigenvalue as proportional to mu·radius^power.
	power float64
	// perWeight is the last top eigenvalue over its weight, or 0.
	perWeight float64
	// limit is the work at which the budget is spent.
	limit float64
	// closing says that the job is done only once its subdomain is closed.
	closing bool
}

func (s *Search) begin(ctx context.Context, t *Task, budget float64) *job {
	q := t.Ledger.Question()
	s.ledger, s.net, s.goal, s.work, s.relaxed = t.Ledger, q.Net, q.Goal, 0, t.Ledger.Work()
	s.shape.reset()
	s.anchor.clear()
	j := &job{Search: s, Task: t, ctx: ctx, power: powerPerLayer * float64(len(q.Net.Layers)-1), limit: budget}
	floats(len(q.Goal), &j.spent, &j.margins)
	_, scores := t.Ledger.Centre()
	for i, clause := range q.Goal {
		j.margins[i] = clause.Enclose(scores).Mid()
	}
	return j
}

func (j *job) spentWork() float64 { return j.work + float64(j.ledger.Work()-j.relaxed) }

func (j *job) going() bool { return j.spentWork() < j.limit && j.ctx.Err() == nil }

func (j *job) reached(i int, radius float64) bool {
	if j.closing {
		return !j.ledger.IsOpen(j.subdomain)
	}
	return j.ledger.Proved(i) >= radius*exactShare
}

// widen takes up a whole ball, and what the linear bound proves on it. It reports false
// if that is stopped.
func (j *job) widen(radius float64) bool {
	verdicts := j.ledger.Start(j.ctx, radius, j.goal.All(), j.slopes.Advisor())
	for _, v := range verdicts {
		j.spent[v.Clause] = 1 - v.Cone.At(radius)/j.margins[v.Clause]
	}
	if verdicts != nil {
		j.enter(check.Root)
	}
	return verdicts != nil
}

// check puts a certificate to the ledger, and returns its bound.
func (j *job) check(i int, cert *quadratic.Certificate, confine bool) float64 {
	j.work += j.cost + scanWork*float64(j.units)
	return min(j.ledger.Quadratic(j.subdomain, i, cert, confine), j.scope.Radius*j.scope.Radius)
}
