package tubular

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/certificate"
	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/vnnlib"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/internal/search/attack"
	"github.com/tubular/tubular/internal/search/schedule"
)

const (
	// While several boxes are open they take turns, so that a hard one cannot hide a
	// counterexample in another. Each turn starts afresh, and is turnGrowth times as long as the last.
	firstTurn, turnGrowth = 250 * time.Millisecond, 8
	// A box is given up after so many unsafe points that the model's own rounding might undo.
	maxShallow = 200
)

// A verifier works through the boxes of a property.
type verifier struct {
	model   *Model
	options VerifyOptions
	result  *VerifyResult
	proofs  *certificate.Writer // nil unless there is a certificate
	// shallow is set once an unsafe point is found that is no counterexample.
	shallow bool
}

// run fills in the result's answer.
func (v *verifier) run(ctx context.Context) error {
	r := v.result
	open := make([]int, r.Property.Boxes)
	for i := range open {
		open[i] = i
	}
	request.Report(v.options.Run, 0, len(open))
	for turn := firstTurn; len(open) > 0 && v.undecided(ctx); turn *= turnGrowth {
		var left []int
		for k := 0; k < len(open) && v.undecided(ctx); k++ {
			limit := turn
			if k == len(open)-1 && len(left) == 0 {
				limit = 0
			}
			if finished, err := v.box(ctx, open[k], limit); err != nil {
				return err
			} else if !finished {
				left = append(left, open[k])
			}
		}
		open = left
	}
	v.conclude(ctx.Err() != nil)
	return nil
}

func (v *verifier) undecided(ctx context.Context) bool {
	return v.result.Counterexample == nil && ctx.Err() == nil
}

func (v *verifier) conclude(stopped bool) {
	r := v.result
	switch {
	case r.Counterexample != nil:
		r.Answer = AnswerSat
		return
	case r.Property.Proved == r.Property.Boxes:
		r.Answer = AnswerUnsat
		return
	case v.shallow:
		r.Reason = fmt.Sprintf("the conditions can be met, or all but met, but no %s input was found that meets them by more than the model's own rounding", model.Source(v.model).InputType)
	case stopped:
		r.Reason = "the run was stopped before it found a proof or a counterexample"
	default:
		r.Reason = "the search ended without a proof or a counterexample"
	}
	r.Answer, r.Partial = AnswerUnknown, stopped
}

// box works on box i, for so long unless the limit is 0. It reports whether more time would be of no use.
func (v *verifier) box(ctx context.Context, i int, limit time.Duration) (finished bool, err error) {
	r := v.result
	q := r.source.Question(model.Graph(v.model), i)
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	// An equation that can be met gives neither a proof nor a counterexample, however long the search.
	var proved, solvable bool
	if len(q.Equations) > 0 {
		_, solvable, err = v.search(ctx, &q, q.WidenEquations(), nil)
	}
	switch {
	case err != nil || r.Counterexample != nil:
	case !solvable:
		proved, _, err = v.search(ctx, &q, q.Goal, v.proofs.Begin(i))
		if err := v.proofs.Flush(i); err != nil {
			return false, err
		}
	case len(q.Equations) < len(q.Goal):
		_, _, err = v.search(ctx, &q, q.WithoutEquations(), nil)
	}
	if errors.Is(err, check.ErrContradiction) {
		return false, message.Internal(err)
	} else if proved {
		r.Property.Proved++
		request.Report(v.options.Run, r.Property.Proved, r.Property.Boxes)
	}
	return err == nil, nil
}

// search reports whether no point of the box meets a goal, or else whether one all but meets
// an equation of the question. It records any counterexample to the question.
func (v *verifier) search(ctx context.Context, q *vnnlib.Question, goal question.Goal, log check.Log) (proved, solvable bool, err error) {
	problem, arith := schedule.New(q.Net, schedule.Options{Space: q.Space, Target: goal}), arithmetic(v.model)
	judge := counterexampleJudge{question: q, runtime: attack.NewRuntime(problem.Problem, nil, arith)}
	accept := judge.accept
	if len(q.Equations) > 0 && len(goal) == len(q.Goal) {
		encloser := graph.NewEncloser(q.Net)
		accept = func(point []float64) bool {
			clause, _ := goal.Nearest(encloser.Scores(q.Net, point))
			solvable = q.Equations[clause] != nil
			return judge.accept(point) || solvable
		}
	}
	found, err := problem.Refute(ctx, q.Centre, schedule.Refutation{Log: log, Threads: request.Threads(v.options.Run), Round: arith.Round, Accept: accept})
	if v.shallow = v.shallow || judge.shallow > 0; judge.point != nil {
		v.result.Counterexample = v.counterexample(q, judge.point)
	}
	return found.Status == schedule.NoBoundary, solvable, err
}

func (v *verifier) counterexample(q *vnnlib.Question, point []float64) *Counterexample {
	net := model.Graph(v.model)
	c := &Counterexample{Inputs: point, Outputs: slices.Clone(graph.NewPass(net).Forward(net, point))}
	for j := range point {
		c.Box = append(c.Box, Range{Lo: q.Lo[j], Hi: q.Hi[j]})
	}
	return c
}

// A counterexampleJudge makes a counterexample of the unsafe points that a search finds.
type counterexampleJudge struct {
	question *vnnlib.Question
	runtime  *attack.Runtime
	point    []float64
	shallow  int
}

// accept reports whether the search may stop.
func (j *counterexampleJudge) accept(unsafe []float64) bool {
	var ok bool
	if j.point, ok = j.runtime.Meet(j.question.Goal, unsafe, j.question.Lo, j.question.Hi); !ok {
		j.shallow++
	}
	return ok || j.shallow >= maxShallow
}
