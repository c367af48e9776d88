package tubular

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/schedule"
)

// A rowWorker solves rows on one goroutine.
type rowWorker struct {
	*rowJob
	solver  *schedule.Solver
	pass    *graph.Pass
	runtime *attack.Runtime
}

func (j *rowJob) newWorker() *rowWorker {
	return &rowWorker{
		rowJob: j, solver: j.problem.NewSolver(), pass: graph.NewPass(model.Graph(j.model)),
		runtime: attack.NewRuntime(j.problem.Problem, j.to, arithmetic(j.model)),
	}
}

// arithmetic describes how the user's runtime evaluates a model.
func arithmetic(m *Model) attack.Arithmetic {
	source := model.Source(m)
	return attack.Arithmetic{Round: source.InputType.Round, Unit: source.Precision.Unit(), Float: source.InputType.IsFloat(), Squash: model.Squash(m)}
}

// label adds what the data say of row i.
func (j *rowJob) label(r *Row, i int) {
	r.Row, r.ID = i, dataset.ID(j.data, i)
	if j.data.Truth != nil {
		r.Truth, r.Correct = new(j.data.Truth[i]), new(r.has(j.data.Truth[i]))
	}
}

// describeMoves adds, for a table, how the features change on the way from x to the graph's inputs z.
func (j *rowJob) describeMoves(r *Row, x, z []float64) {
	if j.space.Table {
		point := j.space.Decode(x, z)
		r.Moves = j.space.Moves(x, point)
		r.Fractional, r.NotWhole, r.OutOfRange = j.space.Doubts(x, point)
	}
}

// answer makes a row of what a solver returned for the features x. It has a class even if
// ctx ended before anything was proved. Any error but ctx's is an [InternalError].
func (w *rowWorker) answer(ctx context.Context, x []float64, found schedule.Result, err error) (Row, error) {
	r, err := w.bracket(ctx, x, found, err)
	if err != nil && r.Lower == 0 && r.NearestClass == nil {
		unknown := Limit(math.Inf(1))
		r = Row{Status: StatusNotRun, Upper: unknown, Condition: Span{Upper: unknown}}
		r.Class = graph.Best(w.pass.Forward(model.Graph(w.model), model.Filled(w.model, x)))
	}
	if w.drift != nil {
		r.Class, r.Outputs = 0, w.outputs(x)
	}
	r.ClassName = model.ClassName(w.model, r.Class)
	return r, err
}

// bracket holds what was proved so far if ctx ended first.
func (w *rowWorker) bracket(ctx context.Context, x []float64, found schedule.Result, err error) (Row, error) {
	if errors.Is(err, check.ErrContradiction) {
		return Row{}, message.Internal(err)
	}
	if found.Status == "" {
		return Row{}, err
	}
	r := Row{Class: found.Class, Status: Status(found.Status), Lower: found.Lower, Upper: Limit(found.Upper)}
	size := w.space.Size(x, w.options.Center)
	r.Condition = condition(size, &r)
	if r.Status != StatusUndefined {
		w.explain(&r, x, found)
	}
	if err == nil && w.rays != nil && r.Status.proves() && w.space.Continuous(x) {
		r.WeakCondition, err = w.weakCondition(ctx, x, size.Mid(), &r)
	}
	return r, err
}

// weakCondition returns nil if the estimate is not a finite number.
func (w *rowWorker) weakCondition(ctx context.Context, x []float64, size float64, r *Row) (*Estimate, error) {
	if r.Status == StatusNoBoundary {
		return &Estimate{}, nil
	}
	along, stdErr, err := w.rays.WeakDistance(ctx, x, w.options.Weak, r.Lower)
	if err != nil {
		return nil, err
	}
	if math.IsInf(along, 1) {
		return &Estimate{}, nil
	}
	value := size / along
	if stdErr *= value / along; !Limit(value + stdErr).Finite() {
		return nil, nil
	}
	return &Estimate{Value: value, StdErr: stdErr}, nil
}

// explain adds what the point on the boundary tells.
func (w *rowWorker) explain(r *Row, x []float64, found schedule.Result) {
	z := w.space.Encode(x)
	r.RoundingSensitive = r.Status == StatusTie || w.drift == nil && !w.runtime.Beyond(z, found.Lead) && w.runtime.Fragile(z, r.Class)
	if found.Point == nil {
		return
	}
	r.NearestClass = new(found.Nearest)
	if w.keepPoints {
		r.point = slices.Clone(w.space.Decode(x, found.Point))
	}
	w.describeMoves(r, x, found.Point)
	if w.drift != nil {
		if *r.NearestClass = driftClass(found.Clause); w.options.Witnesses {
			r.Witness = w.driftWitness(x, z, found)
		}
	} else if w.options.Witnesses && !r.inTarget() {
		r.Witness = w.classWitness(x, z, r.Class, found.Point)
	}
}

// classWitness moves the point that was found until it has another class in the model's own type too.
// If no point has room for that, it gives the first that is proved to have another class. z encodes the row x.
func (w *rowWorker) classWitness(x, z []float64, class int, found []float64) (witness *Witness) {
	for start := range outward(w.search.Around(z), found) {
		strict, ok := w.runtime.Strict(z, class, start)
		if !ok {
			continue
		}
		roomy := len(w.search.Whole) == 0 || !w.runtime.Fragile(strict.Point, strict.Class)
		if roomy || witness == nil {
			witness = &Witness{Point: slices.Clone(w.space.Decode(x, strict.Point)), Class: strict.Class, Distance: strict.Distance}
		}
		if roomy {
			break
		}
	}
	return witness
}

// outward yields a valid point, and then those whose whole numbers have moved further in the same
// direction, up to twice as far. A point of whole numbers can be too near the boundary, or on it.
func outward(around question.Neighbourhood, point []float64) iter.Seq[[]float64] {
	return func(yield func([]float64) bool) {
		last := point
		if !yield(point) || len(around.Whole) == 0 {
			return
		}
		for stretch := 0x1p-20; stretch <= 1; stretch *= 2 {
			further := slices.Clone(point)
			for _, j := range around.Whole {
				if more := math.Round(stretch * (point[j] - around.Centre[j])); more != 0 {
					further[j] = min(max(point[j]+more, math.Ceil(around.Lo[j])), math.Floor(around.Hi[j]))
				}
			}
			if !slices.Equal(further, last) && !yield(further) {
				return
			}
			last = further
		}
	}
}
