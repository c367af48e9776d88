package tubular

import (
	"context"
	"time"

	"github.com/tubular/tubular/internal/request"
)

// DistanceOptions say what counts as near, and which rows to solve.
type DistanceOptions struct {
	Metric
	Norm Norm `json:"norm"`
	// Domain, if not nil, is the box outside which points do not count.
	Domain Box `json:"domain,omitempty"`
	// To, if not nil, asks for the distance to where one of these classes wins.
	To []string `json:"to,omitempty"`
	// Center is the point p of the condition number |x − p| / distance. Nil is the origin.
	Center []float64 `json:"center,omitempty"`
	// Weak, if not 0, is the δ of each row's [Row.WeakCondition].
	Weak   float64  `json:"weak,omitempty"`
	Effort Effort   `json:"effort"`
	Rows   RowRange `json:"rows,omitzero"`
	// Witnesses asks for each row's [Witness].
	Witnesses bool `json:"-"`
	Run       `json:"-"`
}

// A RowRange is the rows from Start up to but not including End. An End of 0
// means the end of the data.
type RowRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// RowSet is the part that [DistanceResult] and [AuditResult] share.
type RowSet struct {
	Subject SubjectInfo `json:"subject"`
	Data    DataInfo    `json:"data"`
	// Rows and Skipped together hold each chosen row once, in order.
	Rows    []Row        `json:"rows"`
	Skipped []SkippedRow `json:"skipped,omitempty"`
}

// A DistanceResult holds the distance of each row.
type DistanceResult struct {
	Header
	Options  DistanceOptions `json:"options"`
	Warnings []string        `json:"warnings,omitempty"`
	RowSet
}

// Distance brackets the distance from each row to the model's decision boundary.
func Distance(ctx context.Context, m *Model, data *Data, o DistanceOptions) (*DistanceResult, error) {
	start := time.Now()
	job, err := newRowJob(m, data, o, nil)
	if err != nil {
		return nil, err
	}
	r := &DistanceResult{Header: job.header("distance", start), Options: job.options}
	r.RowSet, r.Partial = job.run(ctx)
	r.Warnings = r.rowWarnings()
	request.Finish(r, start)
	return r, nil
}
