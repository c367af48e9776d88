package tubular

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/schedule"
)

// This file has all in which a regressor's rows differ from a classifier's.

// setDrift asks for the distance to where an output leaves its tolerance.
func (j *rowJob) setDrift(drift question.Drift) error {
	if j.options.To != nil || j.options.Weak != 0 || j.data.Truth != nil {
		return message.BadOption("`Within` is for regressors, so it cannot go with `To`, `Weak` or true classes")
	}
	j.drift, j.search.Target = &drift, drift
	return nil
}

// driftClass is the class of the points where a clause of the drift holds. A row's own is 0.
func driftClass(clause int) int { return 1 + clause }

// outputs returns the watched outputs at x.
func (w *rowWorker) outputs(x []float64) []Limit {
	all := w.pass.Forward(model.Graph(w.model), model.Filled(w.model, x))
	return converted(w.drift.Outputs, func(k int) Limit {
		if !(math.Abs(all[k]) <= math.MaxFloat64) {
			return Limit(math.Inf(1)) // which a stored result holds as null
		}
		return Limit(all[k])
	})
}

// driftWitness moves the point that was found until the output is out of tolerance in the model's own type too.
// z encodes the row x.
func (w *rowWorker) driftWitness(x, z []float64, found schedule.Result) *Witness {
	net, around := w.space.Graph, w.search.Around(z)
	goal, _ := w.drift.At(graph.NewEncloser(net).Scores(net, around.Centre))
	// Whole numbers and categories stay as they are at each start.
	discrete := slices.Clone(around.Whole)
	for _, choice := range around.Choices {
		discrete = append(discrete, choice.Columns...)
	}
	lo, hi := slices.Clone(around.Lo), slices.Clone(around.Hi)
	for start := range outward(around, found.Point) {
		for _, j := range discrete {
			lo[j], hi[j] = start[j], start[j]
		}
		if point, ok := w.runtime.Meet(question.Goal{goal[found.Clause]}, start, lo, hi); ok {
			return &Witness{Point: w.space.Decode(x, point), Class: driftClass(found.Clause), Distance: around.Distance(point)}
		}
	}
	return nil
}

// checkOutputs checks that a row's outputs are the model's, as nearly as machines agree.
func (r *rowCheck) checkOutputs(wide []interval.I, row *Row) error {
	var watched []int
	if r.drift != nil {
		watched = r.drift.Outputs
	}
	if !slices.EqualFunc(watched, row.Outputs, func(k int, y Limit) bool { return wide[k].Lo <= float64(y) && float64(y) <= wide[k].Hi }) {
		return refuse("its outputs are not the model's")
	}
	return nil
}

// reached reports whether the ledger's witness is proved to have or tie with the row's nearest class.
func (r *rowCheck) reached(l *check.Ledger, row *Row) bool {
	return slices.ContainsFunc(l.Met(), func(c question.Clause) bool {
		if r.drift == nil {
			return c.Rival(row.Class) == *row.NearestClass
		}
		return driftClass(slices.IndexFunc(l.Question().Goal, func(d question.Clause) bool { return slices.Equal(c, d) })) == *row.NearestClass
	})
}
