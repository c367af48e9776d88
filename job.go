package tubular

import (
	"cmp"
	"slices"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/schedule"
)

// A rowJob is a checked request for the distances of some rows.
type rowJob struct {
	model   *Model
	data    *Data
	options DistanceOptions // with defaults and scales filled in
	chosen  selection
	space   *dataset.Space
	search  schedule.Options
	to      []int           // the classes that count as a change, if not all do
	drift   *question.Drift // nil unless the model is a regressor
	problem *schedule.Problem
	rays    *measure.Model // for weak condition numbers

	keepPoints bool // rows keep their points on the boundary, for figures
}

func newRowJob(m *Model, data *Data, o DistanceOptions, decide []float64) (*rowJob, error) {
	if err := cmp.Or(dataset.Check(data, m), o.Shard.Validate()); err != nil {
		return nil, err
	}
	chosen, err := choose(o.Rows, o.RowList, data.Len())
	if err != nil {
		return nil, err
	}
	if len(o.RowList) > 0 {
		o.RowList = chosen
	}
	j := &rowJob{model: m, data: data, options: o, chosen: chosen}
	if err := j.checkTruth(); err != nil {
		return nil, err
	}
	return j, j.prepare(decide)
}

// prepare resolves the options, and does the work that all rows share. The data is nil for a [Solver] without any.
func (j *rowJob) prepare(decide []float64) (err error) {
	o := &j.options
	o.Norm, o.Effort = cmp.Or(o.Norm, NormEuclidean), cmp.Or(o.Effort, EffortNormal)
	if j.space, err = dataset.NewSpace(j.model, j.data, o.Norm, &o.Metric, &o.Constraints, &o.Domain); err != nil {
		return err
	}
	j.data = cmp.Or(j.data, &Data{})
	if err := cmp.Or(j.checkCenter(), j.setSearch(decide), j.checkRows(), j.setWeak()); err != nil {
		return err
	}
	j.problem = schedule.New(j.space.Graph, j.search)
	return nil
}

func (j *rowJob) checkTruth() error {
	classes := len(j.model.ClassNames())
	for i, class := range j.data.Truth {
		if dataset.Readable(j.data, i) && class < 0 || class >= classes {
			return message.BadRow(i, " has the label %d, but the model has %d classes", class, classes)
		}
	}
	return nil
}

func (j *rowJob) checkCenter() error {
	center := j.options.Center
	if center != nil && len(center) != j.model.Inputs() {
		return message.BadOption("`Center` has %d numbers for %d features", len(center), j.model.Inputs())
	}
	if slices.ContainsFunc(center, func(v float64) bool { return !Limit(v).Finite() }) {
		return message.BadOption("`Center` %v is not finite", center)
	}
	return nil
}

func (j *rowJob) setSearch(decide []float64) error {
	o := j.options
	efforts := map[Effort]schedule.Effort{EffortFast: schedule.Fast, EffortNormal: schedule.Normal, EffortMax: schedule.Max, EffortFull: schedule.Full}
	effort, ok := efforts[o.Effort]
	if !ok {
		return message.BadOption("`Effort` %s: give fast, normal, max or full", o.Effort)
	}
	j.search = schedule.Options{Space: j.space.Question, Effort: effort, Decide: decide}
	if drift, ok := model.Drift(j.model); ok {
		return j.setDrift(drift)
	} else if model.Info(j.model).Options.Raw {
		return message.BadOption("a model that is loaded with `Raw` has no boundary: load it without, or with `Within`")
	}
	j.options.To = nil
	for _, name := range o.To {
		class, err := model.Class(j.model, name)
		if err != nil {
			return message.BadOption("`To`: %w", err)
		}
		if !slices.Contains(j.to, class) {
			j.to, j.options.To = append(j.to, class), append(j.options.To, model.ClassName(j.model, class))
		}
	}
	j.search.Target = question.ClassChange{To: j.to}
	return nil
}

// checkRows refuses a row that is not valid. It looks at every chosen one, so that all shards refuse alike.
func (j *rowJob) checkRows() error {
	if !j.space.Restricts() {
		return nil
	}
	for i := range j.chosen.rows(Shard{}) {
		x, err := j.data.Row(i)
		if err := cmp.Or(err, j.space.Check(i, x)); err != nil {
			return err
		}
	}
	return nil
}

func (j *rowJob) setWeak() error {
	switch o := j.options; {
	case o.Weak == 0:
		return nil
	case !(o.Weak >= measure.MinWeak && o.Weak < 1):
		return message.BadOption("`Weak` %g: the share of directions must be at least %g and below 1", o.Weak, measure.MinWeak)
	case o.Norm != NormEuclidean || o.Domain != nil || o.To != nil || o.Applied != nil:
		return message.BadOption("`Weak` takes directions from the whole sphere, so it cannot go with `Norm: inf`, `Domain` or `To`, nor with the sum norm, whole numbers, one-way features or categories")
	}
	j.rays = measure.NewModel(model.Graph(j.model), j.options.Scale, true)
	return nil
}
