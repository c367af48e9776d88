package tubular

import (
	"context"
	"sync"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/search/schedule"
)

// A Solver brackets the distances of rows that arrive one at a time, as in a
// service. It does once the work that all rows share, and is safe for concurrent use.
type Solver struct {
	job     *rowJob
	workers sync.Pool
}

// NewSolver prepares a solver. The data, which may be nil, only names the features
// and gives their spreads and ranges. The options that choose, share out and keep rows are not used.
func NewSolver(m *Model, data *Data, o DistanceOptions) (*Solver, error) {
	if data != nil {
		if err := dataset.Check(data, m); err != nil {
			return nil, err
		}
	}
	s := &Solver{job: &rowJob{model: m, data: data, options: o}}
	s.workers.New = func() any { return s.job.newWorker() }
	if err := s.job.prepare(nil); err != nil {
		return nil, err
	}
	return s, nil
}

// Solve returns the row that [Distance] would give for the features x, numbered 0.
// If ctx ends first, it returns ctx's error, with a row that holds what was proved by then.
func (s *Solver) Solve(ctx context.Context, x []float64) (Row, error) {
	if err := dataset.Check(&Data{Rows: [][]float64{x}, Columns: s.job.data.Columns}, s.job.model); err != nil {
		return Row{}, err
	}
	if err := s.job.space.Check(0, x); err != nil {
		return Row{}, err
	}
	w := s.workers.Get().(*rowWorker)
	defer s.workers.Put(w)
	found, err := w.solver.Solve(ctx, s.job.space.Encode(x), nil)
	if found.Pending != nil {
		threads := request.Threads(s.job.options.Run)
		s.job.problem.Finish(ctx, []*schedule.Pending{found.Pending}, threads, func(_ int, last schedule.Result, stopped error) { found, err = last, stopped })
	}
	return w.answer(ctx, x, found, err)
}
