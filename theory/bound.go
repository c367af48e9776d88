package theory

import (
	"context"
	"maps"
	"time"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/request"
	"github.com/tubular/tubular/result"
)

// BoundOptions name a statement of package bound, and give its inputs as they
// are typed on a command line. One may be a sweep, as [bound.Sweep] describes.
type BoundOptions struct {
	ID     string            `json:"id"`
	Inputs map[string]string `json:"inputs"`
}

// A BoundResult is the value of a statement. For a sweep the values are in
// Sweep, and Applied only says what they are.
type BoundResult struct {
	result.Header
	Options BoundOptions `json:"options"`
	bound.Applied
	Sweep *BoundSweep `json:"sweep,omitempty"`
}

// A BoundSweep holds a statement's values along one input.
type BoundSweep struct {
	Input string       `json:"input"`
	Rows  []BoundPoint `json:"rows"`
}

// A BoundPoint is one value of a sweep, with the fields of [bound.Applied].
type BoundPoint struct {
	At      string      `json:"at"` // the input: an exact decimal, or a fraction such as "1/3"
	Value   bound.Value `json:"value"`
	Log10   *float64    `json:"log10"`
	Vacuous bool        `json:"vacuous"`
}

// Bound evaluates a statement. If ctx ends during a sweep, the result is partial.
func Bound(ctx context.Context, o BoundOptions) (*BoundResult, error) {
	start := time.Now()
	name, values, err := bound.Sweep(o.ID, o.Inputs)
	if err != nil {
		return nil, err
	}
	r := &BoundResult{Header: request.NewHeader("bound"), Options: o}
	if name == "" {
		r.Applied, err = bound.Evaluate(o.ID, o.Inputs)
	} else {
		err = r.sweep(ctx, name, values)
	}
	if err != nil {
		return nil, err
	}
	request.Finish(r, start)
	return r, nil
}

func (r *BoundResult) sweep(ctx context.Context, name string, values []string) error {
	r.Sweep = &BoundSweep{Input: name}
	inputs := maps.Clone(r.Options.Inputs)
	for i, at := range values {
		if r.Partial = i > 0 && ctx.Err() != nil; r.Partial {
			break
		}
		inputs[name] = at
		a, err := bound.Evaluate(r.Options.ID, inputs)
		if err != nil {
			return err
		}
		r.Sweep.Rows = append(r.Sweep.Rows, BoundPoint{at, a.Value, a.Log10, a.Vacuous})
		a.Value, a.Log10, a.Vacuous = bound.Value{}, nil, false
		r.Applied = a
	}
	return nil
}

// A BoundListResult lists the statements that [Bound] takes.
type BoundListResult struct {
	result.Header
	Statements []bound.Statement `json:"statements"`
}

// BoundList lists every statement.
func BoundList() *BoundListResult {
	return &BoundListResult{Header: request.NewHeader("bound list"), Statements: bound.Statements()}
}
