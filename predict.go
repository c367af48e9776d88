package tubular

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/graph"
)

// PredictOptions say which rows to classify.
type PredictOptions struct {
	Rows RowRange `json:"rows,omitzero"`
	Run  `json:"-"`
}

// A Prediction is the model's answer for one row.
type Prediction struct {
	Row       int    `json:"row"`
	ID        string `json:"id,omitempty"`
	Class     int    `json:"class"`
	ClassName string `json:"class_name"`
	// Scores are the model's own logits, or costs, whatever the threshold. A
	// single output z gives [0, z].
	Scores []float64 `json:"scores"`
}

// A PredictResult holds the class of each row.
type PredictResult struct {
	Header
	Options PredictOptions `json:"options"`
	Subject SubjectInfo    `json:"subject"`
	Data    DataInfo       `json:"data"`
	Rows    []Prediction   `json:"rows"`
	Skipped []SkippedRow   `json:"skipped,omitempty"`
}

// Predict evaluates the model in float64, to show that it was read as meant.
// It proves nothing.
func Predict(ctx context.Context, m *Model, data *Data, o PredictOptions) (*PredictResult, error) {
	start := time.Now()
	if err := data.check(m.Inputs()); err != nil {
		return nil, err
	}
	if err := o.Rows.check(len(data.Rows)); err != nil {
		return nil, err
	}
	read, skipped := data.split(o.Rows.pick(len(data.Rows), Shard{}))
	rows := make([]Prediction, len(read))
	o.each(len(read), func() func(int) {
		pass := graph.NewPass(m.net)
		return func(k int) {
			if i := read[k]; ctx.Err() == nil {
				rows[k] = m.predict(pass, data.Rows[i])
				rows[k].Row, rows[k].ID = i, data.id(i)
			}
		}
	})
	rows = slices.DeleteFunc(rows, func(p Prediction) bool { return p.Scores == nil })
	for _, p := range rows {
		if slices.ContainsFunc(p.Scores, func(s float64) bool { return !Limit(s).Finite() }) {
			return nil, fmt.Errorf("row %d: the model's scores overflow float64", p.Row)
		}
	}
	r := &PredictResult{
		Header:  newHeader("predict", slices.Concat(m.files(), data.files())...),
		Options: o, Subject: m.info(), Data: data.info(), Rows: rows, Skipped: skipped,
	}
	r.Partial = len(rows) < len(read)
	r.finish(start)
	return r, nil
}

func (m *Model) predict(pass *graph.Pass, x []float64) Prediction {
	scores := pass.Forward(m.net, x)
	class := graph.Best(scores)
	if m.own != m.net {
		scores = pass.Forward(m.own, x)
	}
	return Prediction{Class: class, ClassName: m.names[class], Scores: slices.Clone(scores)}
}
