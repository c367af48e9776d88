package tubular

import (
	"context"
	"time"

	"github.com/tubular/tubular/internal/request"
)

// DistanceOptions say what counts as near, and which rows to solve.
type DistanceOptions struct {
	Metric
	Constraints
	Norm Norm `json:"norm"`
	// Domain, if not nil, is the box outside which points do not count. An end
	// may be infinite; a result holds the largest float in its place.
	Domain Box `json:"domain,omitempty"`
	// To, if not nil, asks for the distance to where one of these classes wins.
	To []string `json:"to,omitempty"`
	// Center is the point p of the condition number |x − p| / distance. Nil is the origin.
	Center []float64 `json:"center,omitempty"`
	// Weak, if not 0, is the δ of each row's [Row.WeakCondition].
	Weak   float64  `json:"weak,omitempty"`
	Effort Effort   `json:"effort"`
	Rows   RowRange `json:"rows,omitzero"`
	// RowList chooses several ranges in place of Rows. They may overlap, in any order.
	RowList []RowRange `json:"row_list,omitempty"`
	// Resume is the path of a file that keeps each row as it is finished. The
	// same call with the same file takes those rows from it, and solves the rest.
	Resume string `json:"-"`
	// Certificate is the path of a file that gets every step of every proof, for [Check].
	// With Resume, the proofs that it holds already are kept.
	Certificate string `json:"-"`
	// Stream, if not nil, is given the rows in order, some thousands at a time,
	// and the result does not keep them. An audit still keeps its fragile rows, or
	// with figures all. The unfinished result has its header and options, and must
	// not be changed. An error from Stream ends the call.
	Stream func(unfinished Result, rows []Row) error `json:"-"`
	// Witnesses asks for each row's [Witness].
	Witnesses bool `json:"-"`
	Run       `json:"-"`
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
	r := &DistanceResult{Header: job.header("distance", start), Options: job.options, RowSet: job.rowSet()}
	var doubts rowDoubts
	if err := job.run(ctx, r, doubts.add); err != nil {
		return nil, err
	}
	r.Warnings = doubts.warnings(r.Subject)
	request.Finish(r, start)
	return r, nil
}
