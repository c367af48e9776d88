package tubular

import (
	"fmt"

	"github.com/tubular/tubular/internal/model"
)

// RowSet is the part that [DistanceResult] and [AuditResult] share.
type RowSet struct {
	Subject SubjectInfo `json:"subject"`
	Data    DataInfo    `json:"data"`
	// Rows and Skipped together hold each chosen row once, in order, unless
	// the rows went to [DistanceOptions.Stream].
	Rows    []Row        `json:"rows"`
	Skipped []SkippedRow `json:"skipped,omitempty"`
}

// check refuses a stored result whose rows refer to classes that it lacks, or make no sense.
func (s *RowSet) check() error {
	classes := len(s.Subject.ClassNames)
	fits := func(class *int) bool { return class == nil || *class >= 0 && *class < classes }
	for _, r := range s.Rows {
		if !fits(&r.Class) || !fits(r.NearestClass) || !fits(r.Truth) || (r.Truth != nil) != s.Data.Labelled {
			return fmt.Errorf("row %d does not fit the model's %d classes", r.Row, classes)
		}
		if !r.consistent(s.Subject.ClassNames) || len(r.Outputs) != model.Watched(s.Subject) {
			return fmt.Errorf("row %d contradicts itself", r.Row)
		}
	}
	for _, r := range s.Skipped {
		if !fits(r.Truth) {
			return fmt.Errorf("row %d does not fit the model's %d classes", r.Row, classes)
		}
	}
	return nil
}

// holds reports whether the set is exactly the shard's share of the rows that the options choose.
func (s *RowSet) holds(o *DistanceOptions, shard Shard) bool {
	chosen, err := choose(o.Rows, o.RowList, s.Data.Rows)
	if err != nil || shard.Validate() != nil {
		return false
	}
	rows, skipped := s.Rows, s.Skipped
	for i := range chosen.rows(shard) {
		switch {
		case len(rows) > 0 && rows[0].Row == i:
			rows = rows[1:]
		case len(skipped) > 0 && skipped[0].Row == i:
			skipped = skipped[1:]
		default:
			return false
		}
	}
	return len(rows)+len(skipped) == 0
}
