package tubular

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tubular/tubular/internal/certificate"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
)

const (
	// batchRows is how many rows are in hand at once. It is enough that cores
	// seldom wait for the last row of a batch, and takes a few megabytes.
	batchRows = 8192
	// grace is how long a stopped run goes on finding the classes of the rows that are left.
	grace = 500 * time.Millisecond
)

// header counts the time since start as set-up.
func (j *rowJob) header(command string, start time.Time) Header {
	h := request.NewHeader(command, slices.Concat(model.Files(j.model), dataset.Files(j.data), dataset.MetricFiles(&j.options.Metric))...)
	h.Shard, h.Timing.SetupSeconds = j.options.Shard, time.Since(start).Seconds()
	return h
}

// rowSet returns a set that has no rows yet.
func (j *rowJob) rowSet() RowSet {
	return RowSet{Subject: model.Info(j.model), Data: dataset.Info(j.data), Rows: []Row{}}
}

// A rowRun is one pass of a job over its rows.
type rowRun struct {
	*rowJob
	journal *journal            // nil unless the run can be resumed
	proofs  *certificate.Writer // nil unless there is a certificate
	// cut is set once a row is left unfinished, and late once the grace is over.
	cut, late atomic.Bool
}

// run solves the shard's rows, and puts them in r or gives them to the stream.
// Before that, see is called on each, in order.
func (j *rowJob) run(ctx context.Context, r rowResult, see func(*Row)) (err error) {
	run := &rowRun{rowJob: j}
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { run.late.Store(true) }) })
	defer stop()
	if j.options.Resume != "" {
		if run.journal, err = openJournal(j.options.Resume, identify(r)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, run.journal.close()) }()
	}
	if run.proofs, err = rowIdentity(r).create(j.options.Certificate, run.journal != nil); err != nil {
		return err
	}
	err = run.all(ctx, r, see)
	return cmp.Or(err, run.proofs.Close())
}

func (run *rowRun) all(ctx context.Context, r rowResult, see func(*Row)) error {
	const stopped = "the run was stopped long before it"
	j := run.rowJob
	read, skipped := dataset.Split(j.data, slices.Collect(j.chosen.rows(j.options.Shard)))
	request.Report(j.options.Run, 0, len(read))
	start, size := 0, batchRows
	if j.options.Effort == EffortFull {
		size = len(read) // a row that never closes must not keep later ones from their turn
	}
	for ; start < len(read) && !run.late.Load(); start += size {
		numbers := read[start:min(start+size, len(read))]
		rows, err := run.batch(ctx, numbers, func(done int) { request.Report(j.options.Run, start+done, len(read)) })
		if err != nil {
			return err
		}
		for k, i := range numbers {
			if rows[k].Status == "" {
				skipped = append(skipped, dataset.Skip(j.data, i, stopped))
			} else {
				see(&rows[k])
			}
		}
		if err := j.deliver(r, slices.DeleteFunc(rows, func(r Row) bool { return r.Status == "" })); err != nil {
			return err
		}
	}
	left := read[min(start, len(read)):]
	skipped = slices.Grow(skipped, len(left))
	for _, i := range left {
		skipped = append(skipped, dataset.Skip(j.data, i, stopped))
	}
	slices.SortFunc(skipped, func(a, b SkippedRow) int { return a.Row - b.Row })
	r.rowSet().Skipped, r.Head().Partial = skipped, run.cut.Load() || len(left) > 0
	return nil
}

func (j *rowJob) deliver(r rowResult, rows []Row) error {
	if set := r.rowSet(); j.options.Stream == nil || j.keepPoints {
		set.Rows = append(set.Rows, rows...)
	}
	if j.options.Stream == nil || len(rows) == 0 {
		return nil
	}
	return j.options.Stream(r, rows)
}
