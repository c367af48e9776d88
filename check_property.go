package tubular

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/check"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/load/vnnlib"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/question"
)

// CheckProperty is [Check] for a result of [Verify]: it proves again the boxes that
// hold no unsafe point, and that any counterexample is one.
func CheckProperty(ctx context.Context, claimed *VerifyResult, m *Model, p *Property, o CheckOptions) (*CheckResult, error) {
	if err := p.fit(m); err != nil {
		return nil, err
	}
	return runCheck(ctx, claimed, append(model.Files(m), p.file()), o, func(c *checking) error {
		if err := c.open(propertyIdentity(claimed).fits); err != nil {
			return err
		}
		if err := claimed.check(); err != nil {
			return refuse("the result is damaged: %w", err)
		}
		net := model.Graph(m)
		truth := PropertyInfo{Inputs: m.Inputs(), Outputs: net.Classes(), Boxes: p.source.Boxes(), Proved: max(claimed.Property.Proved, 0)}
		if err := sameJSON("what the result says of the property", claimed.Property, truth); err != nil {
			return err
		}
		pose := func(box int) vnnlib.Question { return p.source.Question(net, box) }
		if err := c.boxes(ctx, truth, pose); err != nil || claimed.Counterexample == nil {
			return err
		}
		if err := proveCounterexample(ctx, claimed.Counterexample, truth.Boxes, pose); err != nil {
			return err
		}
		return claimed.Counterexample.hasType(model.Source(m).InputType)
	})
}

func propertyIdentity(r *VerifyResult) proofIdentity[struct{}] {
	return proofIdentity[struct{}]{Files: digests(r.Files)}
}

// boxes proves as many of them safe as are claimed to be. The result does not say which.
func (c *checking) boxes(ctx context.Context, claimed PropertyInfo, pose func(box int) vnnlib.Question) error {
	if claimed.Proved == 0 {
		return nil
	}
	prove := func(box int) error {
		q := pose(box)
		l, _ := check.NewProblem(q.Net, q.Space).NewChecker().Open(q.Centre, q.Goal, nil)
		err := c.replay(ctx, box, l)
		if err == nil && !math.IsInf(l.Lower(), 1) {
			err = refuse("its proof leaves a part open")
		}
		if reason, refused := errors.AsType[refusal](err); refused {
			return refuse("box %d of the property: %w", box, reason.error)
		}
		return err
	}
	err := c.each(ctx, claimed.Boxes, func(int) *int { return nil }, func() func(int) error { return prove })
	if c.result.Checked >= claimed.Proved {
		c.result.Failed = c.result.Failed[:0]
	} else if err == nil {
		err = refuse("%d boxes are claimed to be safe, but only %d are proved", claimed.Proved, c.result.Checked)
	}
	return err
}

// proveCounterexample looks for a box in which it is one. Boxes with the same sides may have other conditions.
func proveCounterexample(ctx context.Context, c *Counterexample, boxes int, pose func(box int) vnnlib.Question) error {
	reason := refuse("the counterexample does not lie in a box of the property, or not in the one that it names")
	for box := range boxes {
		if err := ctx.Err(); err != nil {
			return err
		}
		q := pose(box)
		if !c.liesIn(&q) {
			continue
		}
		scores := graph.NewEncloser(q.Net).Scores(q.Net, c.Inputs)
		defined := !slices.ContainsFunc(scores, func(s interval.I) bool { return !Limit(s.Mag()).Finite() })
		switch {
		case !defined || !slices.ContainsFunc(q.Goal, func(clause question.Clause) bool { return clause.Enclose(scores).Hi < 0 }):
			reason = refuse("the counterexample is not proved to meet the property's conditions")
		case !slices.EqualFunc(widened(scores[:len(c.Outputs)]), c.Outputs, interval.I.Contains):
			reason = refuse("the counterexample's outputs are not the model's")
		default:
			return nil
		}
	}
	return reason
}

func (c *Counterexample) liesIn(q *vnnlib.Question) bool {
	for j, x := range c.Inputs {
		if c.Box[j] != (Range{Lo: q.Lo[j], Hi: q.Hi[j]}) || !(q.Lo[j] <= x && x <= q.Hi[j]) {
			return false
		}
	}
	return true
}

// hasType refuses inputs that no runtime could be given. Only a side of the box that holds no
// value of a floating-point type is excused: then the value nearest to its middle lies outside.
func (c *Counterexample) hasType(t onnx.Type) error {
	for j, x := range c.Inputs {
		side := c.Box[j]
		nearest := t.Round(side.Lo/2 + side.Hi/2)
		if t.Round(x) != x && (!t.IsFloat() || side.Lo <= nearest && nearest <= side.Hi) {
			return refuse("input %d of the counterexample, %v, is not a value of the model's type %v", j, x, t)
		}
	}
	return nil
}
