package tubular

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tubular/tubular/internal/measure"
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
	if err := cmp.Or(data.check(n), o.Shard.check()); err != nil {
		return nil, err
	}
	o.Norm, o.Effort = cmp.Or(o.Norm, NormEuclidean), cmp.Or(o.Effort, EffortNormal)
	j := &rowJob{model: m, data: data, options: o}
	err := cmp.Or(o.Rows.check(len(data.Rows)), j.options.resolve(n, data), j.checkTruth(), j.checkCenter())
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(j.setSearch(decide), j.setDomain(), j.setWeak()); err != nil {
		return nil, err
	}
	if j.table = data.isTable(n); j.table {
		j.binary = data.binaryColumns(n)
	}
	j.problem = schedule.New(m.net, j.search)
	return j, nil
}

func (j *rowJob) checkTruth() error {
	for i, class := range j.data.Truth {
		if j.data.Rows[i] != nil && class < 0 || class >= len(j.model.names) {
			return fmt.Errorf("row %d has the label %d, but the model has %d classes", i, class, len(j.model.names))
		}
	}
	return nil
}

func (j *rowJob) checkCenter() error {
	center := j.options.Center
	if center != nil && len(center) != j.model.Inputs() {
		return fmt.Errorf("--center has %d numbers for %d features", len(center), j.model.Inputs())
	}
	if slices.ContainsFunc(center, func(v float64) bool { return !Limit(v).Finite() }) {
		return fmt.Errorf("--center %v is not finite", center)
	}
	return nil
}

func (j *rowJob) setSearch(decide []float64) error {
	o := j.options
	efforts := map[Effort]schedule.Effort{EffortFast: schedule.Fast, EffortNormal: schedule.Normal, EffortMax: schedule.Max}
	effort, ok := efforts[o.Effort]
	if !ok {
		return fmt.Errorf("--effort %s: give fast, normal or max", o.Effort)
	}
	if o.Norm != NormEuclidean && o.Norm != NormMax {
		return fmt.Errorf("--norm %s: give 2 or inf", o.Norm)
	}
	j.search = schedule.Options{Scale: o.Scale, MaxNorm: o.Norm == NormMax, Effort: effort, Decide: decide}
	j.options.To = nil
	for _, name := range o.To {
		class, err := j.model.class(name)
		if err != nil {
			return fmt.Errorf("--to: %w", err)
		}
		if !slices.Contains(j.search.To, class) {
			j.search.To, j.options.To = append(j.search.To, class), append(j.options.To, j.model.names[class])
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
		return fmt.Errorf("--domain has %d ranges for %d features: give one LO:HI for each, or one for all", len(domain), n)
	}
	for _, r := range domain {
		if !(r.Lo <= r.Hi && Limit(r.Lo).Finite() && Limit(r.Hi).Finite()) {
			return fmt.Errorf("--domain %g:%g: LO and HI must be finite, and LO at most HI", r.Lo, r.Hi)
		}
	}
	lo, hi := slices.Repeat(domain, n/len(domain)).ends()
	for _, i := range j.options.Rows.pick(len(j.data.Rows), Shard{}) {
		for k, v := range j.data.Rows[i] {
			if v < lo[k] || v > hi[k] {
				return fmt.Errorf("row %d is outside --domain: %q is %v, and its range is %v:%v", i, j.data.Column(k), v, lo[k], hi[k])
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
		return fmt.Errorf("--weak %g: the share of directions must be at least %g and below 1", o.Weak, measure.MinWeak)
	case o.Norm == NormMax || o.Domain != nil || o.To != nil:
		return errors.New("--weak takes directions from the whole sphere, so it cannot go with --norm inf, --domain or --to")
	}
	j.rays = measure.NewModel(j.model.net, j.options.Scale, true)
	return nil
}

// header counts the time since start as set-up.
func (j *rowJob) header(command string, start time.Time) Header {
	h := newHeader(command, slices.Concat(j.model.files(), j.data.files(), j.options.files())...)
	h.Shard, h.Timing.SetupSeconds = j.options.Shard, time.Since(start).Seconds()
	return h
}

// grace is how long a stopped run goes on finding the classes of the rows that are left.
const grace = 2 * time.Second

// run solves the shard's rows, and reports whether ctx cut that short.
func (j *rowJob) run(ctx context.Context) (set RowSet, partial bool) {
	read, skipped := j.data.split(j.options.Rows.pick(len(j.data.Rows), j.options.Shard))
	rows := make([]Row, len(read))
	var cut, late atomic.Bool
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { late.Store(true) }) })
	defer stop()
	j.options.each(len(read), func() func(int) {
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
			skipped = append(skipped, j.data.skip(i, "the run was stopped long before it"))
		}
	}
	slices.SortFunc(skipped, func(a, b SkippedRow) int { return a.Row - b.Row })
	rows = slices.DeleteFunc(rows, func(r Row) bool { return r.Status == "" })
	return RowSet{Subject: j.model.info(), Data: j.data.info(), Rows: rows, Skipped: skipped}, cut.Load()
}
