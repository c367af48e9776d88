package tubular

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/measure"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/search/schedule"
)

// A rowJob is a checked request for the distances of some rows.
type rowJob struct {
	model   *Model
	data    *Data
	options DistanceOptions // with defaults and scales filled in
	search  schedule.Options
	problem *schedule.Problem
	rays    *measure.Model // for weak condition numbers
	table   bool           // features are reported one by one
	binary  []int          // the 0/1 columns of a table

	keepPoints bool // rows keep their points on the boundary, for figures
}

func newRowJob(m *Model, data *Data, o DistanceOptions, decide []float64) (*rowJob, error) {
	n := m.Inputs()
	if err := cmp.Or(dataset.Check(data, n), o.Shard.Validate()); err != nil {
		return nil, err
	}
	o.Norm, o.Effort = cmp.Or(o.Norm, NormEuclidean), cmp.Or(o.Effort, EffortNormal)
	j := &rowJob{model: m, data: data, options: o}
	err := cmp.Or(o.Rows.check(len(data.Rows)), dataset.ResolveMetric(&j.options.Metric, n, data), j.checkTruth(), j.checkCenter())
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(j.setSearch(decide), j.setDomain(), j.setWeak()); err != nil {
		return nil, err
	}
	if j.table = dataset.IsTable(data, n); j.table {
		j.binary = dataset.BinaryColumns(data, n)
	}
	j.problem = schedule.New(model.Graph(m), j.search)
	return j, nil
}

func (j *rowJob) checkTruth() error {
	classes := len(j.model.ClassNames())
	for i, class := range j.data.Truth {
		if j.data.Rows[i] != nil && class < 0 || class >= classes {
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
	efforts := map[Effort]schedule.Effort{EffortFast: schedule.Fast, EffortNormal: schedule.Normal, EffortMax: schedule.Max}
	effort, ok := efforts[o.Effort]
	if !ok {
		return message.BadOption("`Effort` %s: give fast, normal or max", o.Effort)
	}
	if o.Norm != NormEuclidean && o.Norm != NormMax {
		return message.BadOption("`Norm` %s: give 2 or inf", o.Norm)
	}
	j.search = schedule.Options{Scale: o.Scale, MaxNorm: o.Norm == NormMax, Effort: effort, Decide: decide}
	j.options.To = nil
	for _, name := range o.To {
		class, err := model.Class(j.model, name)
		if err != nil {
			return message.BadOption("`To`: %w", err)
		}
		if !slices.Contains(j.search.To, class) {
			j.search.To, j.options.To = append(j.search.To, class), append(j.options.To, model.ClassName(j.model, class))
		}
	}
	return nil
}

// setDomain looks at every chosen row, so that all shards refuse alike.
func (j *rowJob) setDomain() error {
	domain, n := j.options.Domain, j.model.Inputs()
	if domain == nil {
		return nil
	}
	if len(domain) != 1 && len(domain) != n {
		return message.BadOption("`Domain` has %d ranges for %d features: give one LO:HI for each, or one for all", len(domain), n)
	}
	for _, r := range domain {
		if !(r.Lo <= r.Hi && Limit(r.Lo).Finite() && Limit(r.Hi).Finite()) {
			return message.BadOption("`Domain` %g:%g: LO and HI must be finite, and LO at most HI", r.Lo, r.Hi)
		}
	}
	lo, hi := request.Corners(slices.Repeat(domain, n/len(domain)))
	for _, i := range j.options.Rows.pick(len(j.data.Rows), Shard{}) {
		for k, v := range j.data.Rows[i] {
			if v < lo[k] || v > hi[k] {
				return message.BadRow(i, " is outside `Domain`: %q is %v, and its range is %v:%v", j.data.Column(k), v, lo[k], hi[k])
			}
		}
	}
	j.search.Lo, j.search.Hi = lo, hi
	return nil
}

func (j *rowJob) setWeak() error {
	switch o := j.options; {
	case o.Weak == 0:
		return nil
	case !(o.Weak >= measure.MinWeak && o.Weak < 1):
		return message.BadOption("`Weak` %g: the share of directions must be at least %g and below 1", o.Weak, measure.MinWeak)
	case o.Norm == NormMax || o.Domain != nil || o.To != nil:
		return message.BadOption("`Weak` takes directions from the whole sphere, so it cannot go with `Norm: inf`, `Domain` or `To`")
	}
	j.rays = measure.NewModel(model.Graph(j.model), j.options.Scale, true)
	return nil
}

// header counts the time since start as set-up.
func (j *rowJob) header(command string, start time.Time) Header {
	h := request.NewHeader(command, slices.Concat(model.Files(j.model), dataset.Files(j.data), dataset.MetricFiles(&j.options.Metric))...)
	h.Shard, h.Timing.SetupSeconds = j.options.Shard, time.Since(start).Seconds()
	return h
}

// grace is how long a stopped run goes on finding the classes of the rows that are left.
const grace = 2 * time.Second

// run solves the shard's rows, and reports whether ctx cut that short.
func (j *rowJob) run(ctx context.Context) (set RowSet, partial bool) {
	read, skipped := dataset.Split(j.data, j.options.Rows.pick(len(j.data.Rows), j.options.Shard))
	rows := make([]Row, len(read))
	var cut, late atomic.Bool
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { late.Store(true) }) })
	defer stop()
	request.Each(j.options.Run, len(read), func() func(int) {
		w := j.newWorker()
		return func(k int) {
			finished := false
			if !late.Load() {
				rows[k], finished = w.row(ctx, read[k])
			}
			if !finished {
				cut.Store(true)
			}
		}
	})
	for k, i := range read {
		if rows[k].Status == "" {
			skipped = append(skipped, dataset.Skip(j.data, i, "the run was stopped long before it"))
		}
	}
	slices.SortFunc(skipped, func(a, b SkippedRow) int { return a.Row - b.Row })
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Status == "" })
	return RowSet{Subject: model.Info(j.model), Data: dataset.Info(j.data), Rows: rows, Skipped: skipped}, cut.Load()
}
