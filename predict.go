package tubular

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tubular/tubular/internal/dataset"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/internal/request"
)

// PredictOptions say which rows to classify.
type PredictOptions struct {
	Rows RowRange `json:"rows,omitzero"`
	// RowList is as in [DistanceOptions].
	RowList []RowRange `json:"row_list,omitempty"`
	Run     `json:"-"`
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
	if err := cmp.Or(model.NeedClasses(m), dataset.Check(data, m)); err != nil {
		return nil, err
	}
	chosen, err := choose(o.Rows, o.RowList, data.Len())
	if err != nil {
		return nil, err
	}
	read, skipped := dataset.Split(data, slices.Collect(chosen.rows(Shard{})))
	rows, failures := make([]Prediction, len(read)), make([]error, len(read))
	request.Each(o.Run, len(read), func() func(int) {
		pass, own := graph.NewPass(model.Graph(m)), graph.NewPass(model.OwnGraph(m))
		return func(k int) {
			if ctx.Err() != nil {
				return
			}
			var x []float64
			if x, failures[k] = data.Row(read[k]); x != nil {
				rows[k] = predict(m, pass, own, model.Filled(m, x))
				rows[k].Row, rows[k].ID = read[k], dataset.ID(data, read[k])
			}
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(p Prediction) bool { return p.Scores == nil })
	for _, p := range rows {
		if slices.ContainsFunc(p.Scores, func(s float64) bool { return !Limit(s).Finite() }) {
			return nil, message.BadRow(p.Row, ": the model's scores overflow float64, or are undefined there")
		}
	}
	r := &PredictResult{
		Header:  request.NewHeader("predict", slices.Concat(model.Files(m), dataset.Files(data))...),
		Options: o, Subject: model.Info(m), Data: dataset.Info(data), Rows: rows, Skipped: skipped,
	}
	r.Partial = len(rows) < len(read)
	request.Finish(r, start)
	return r, nil
}

func predict(m *Model, pass, own *graph.Pass, x []float64) Prediction {
	scores := pass.Forward(model.Graph(m), x)
	class := graph.Best(scores)
	if model.OwnGraph(m) != model.Graph(m) {
		scores = own.Forward(model.OwnGraph(m), x)
	}
	return Prediction{Class: class, ClassName: model.ClassName(m, class), Scores: slices.Clone(scores)}
}
