package dual

import (
	"context"
	"slices"

	"github.com/tubular/tubular/internal/graph"
)

// exactShare of the upper bound is as good as all of it.
const exactShare = 1 - 8e-7

// A Task asks for a lower bound on the distance to where a rival ties with Class.
type Task struct {
	// Net is a network that the frame's At made.
	Net    *graph.Graph
	Class  int
	Rivals []int
	// Proved holds a proved radius for each rival. A search raises them.
	Proved []float64
	// Goal is a finite radius that need not be passed, such as an upper bound.
	Goal float64
	// Step, if not nil, is where the rival Nearest ties, about Goal away.
	Step    []float64
	Nearest int
	// Suspect is set to a step at which the rival Suspected seems to tie sooner.
	Suspect   []float64
	Suspected int
}

// Lower returns the radius proved against all rivals.
func (t *Task) Lower() float64 { return slices.Min(t.Proved) }

// A job is the state of a search on one task.
type job struct {
	*Search
	*Task
	// spent is the share of each rival's margin that its linear bound gives up.
	spent, margins []float64
	// power models the top eigenvalue as proportional to mu·radius^power.
	power float64
	// perWeight is the last top eigenvalue over its weight, or 0.
	perWeight float64
	// limit is the work at which the budget is spent.
	limit float64
}

func (s *Search) begin(t *Task, budget float64) *job {
	s.net, s.class, s.work, s.relaxed = t.Net, t.Class, 0, s.relaxer.Work()
	s.shape.reset()
	s.anchor.clear()
	j := &job{Search: s, Task: t, power: 0.5 * float64(len(t.Net.Layers)-1), limit: budget}
	floats(len(t.Rivals), &j.spent, &j.margins)
	scores := s.anchor.pass.ForwardReach(s.frame, s.net, s.anchor.reach)
	for i, rival := range t.Rivals {
		j.margins[i] = scores[t.Class] - scores[rival]
	}
	return j
}

func (j *job) spentWork() float64 { return j.work + float64(j.relaxer.Work()-j.relaxed) }

func (j *job) going(ctx context.Context) bool { return j.spentWork() < j.limit && ctx.Err() == nil }

func (j *job) reached(i int, radius float64) bool { return j.Proved[i] >= radius*exactShare }

// widen sets the scope to a whole ball, and takes what the linear bound proves on it.
func (j *job) widen(radius float64) {
	j.setScope(radius, j.relaxer.Ranges(j.net, graph.Region{Radius: radius}, nil))
	for i, cone := range j.relaxer.Margins(j.class, j.Rivals) {
		j.Proved[i] = max(j.Proved[i], cone.Reach(radius))
		j.spent[i] = 1 - cone.At(radius)/j.margins[i]
	}
}
