package tubular

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/search/schedule"
)

// A batch is the rows that are in hand. One that there was no time even to classify has no status.
type batch struct {
	*rowRun
	numbers []int
	rows    []Row
	// fail stops the work on all the rows.
	fail context.CancelFunc

	mu       sync.Mutex
	failure  error
	finished int
	progress func(finished int)
	// At full effort, pending has the rows that their first turn left open, by their places.
	pending []*schedule.Pending
}

// batch solves the rows of these numbers.
func (run *rowRun) batch(ctx context.Context, numbers []int, progress func(finished int)) ([]Row, error) {
	// A failure ends the later turns, which have no budget of their own.
	turns, cancel := context.WithCancel(ctx)
	defer cancel()
	n := len(numbers)
	b := &batch{rowRun: run, numbers: numbers, rows: make([]Row, n), fail: cancel, progress: progress, pending: make([]*schedule.Pending, n)}
	parallel.Each(request.Threads(run.options.Run), n, func() func(int) {
		worker := sync.OnceValue(run.newWorker)
		return func(k int) {
			if run.late.Load() || b.failed() {
				run.cut.Store(true)
			} else if err := b.begin(ctx, worker, k); b.pending[k] == nil {
				b.count(err)
			}
		}
	})
	b.finishPending(turns)
	return b.rows, b.failure
}

// begin takes the row at place k from the journal, or else gives it its first turn.
func (b *batch) begin(ctx context.Context, worker func() *rowWorker, k int) (err error) {
	i := b.numbers[k]
	if b.journal != nil && b.journal.has(i) && !b.proofs.Lacks(i) {
		b.rows[k], err = b.journal.read(i)
		return err
	}
	x, err := b.data.Row(i)
	if err != nil {
		return err
	}
	found, err := worker().solver.Solve(ctx, b.space.Encode(x), b.proofs.Begin(i))
	if b.pending[k] = found.Pending; found.Pending != nil {
		return nil
	}
	b.rows[k], err = worker().answer(ctx, x, found, err)
	return b.enter(k, err)
}

// finishPending shares the time and the threads among the rows that are still open.
func (b *batch) finishPending(ctx context.Context) {
	var places []int
	var open []*schedule.Pending
	for k, row := range b.pending {
		if row != nil {
			places, open = append(places, k), append(open, row)
		}
	}
	workers := sync.Pool{New: func() any { return b.newWorker() }}
	b.problem.Finish(ctx, open, request.Threads(b.options.Run), func(n int, found schedule.Result, stopped error) {
		w, k := workers.Get().(*rowWorker), places[n]
		defer workers.Put(w)
		x, err := b.data.Row(b.numbers[k])
		if err == nil {
			b.rows[k], err = w.answer(ctx, x, found, stopped)
			err = b.enter(k, err)
		}
		b.count(err)
	})
}

// enter labels the row at place k, whose answer came with that error. It puts a finished
// row in the journal, but only once its proof is written.
func (b *batch) enter(k int, err error) error {
	i := b.numbers[k]
	b.label(&b.rows[k], i)
	if err := b.proofs.Flush(i); err != nil {
		return err
	}
	if _, internal := errors.AsType[*InternalError](err); internal {
		return fmt.Errorf("row %d: %w", i, err)
	} else if err != nil {
		b.cut.Store(true)
	} else if b.journal != nil {
		return b.journal.write(b.rows[k])
	}
	return nil
}

// count records that a row is finished, or has failed.
func (b *batch) count(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil && b.failure == nil {
		b.failure = err
		b.fail()
	}
	b.finished++
	b.progress(b.finished)
}

func (b *batch) failed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failure != nil
}
