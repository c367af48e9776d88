package tubular

import (
	"errors"
	"slices"

	"github.com/tubular/tubular/result"
)

func init() {
	result.Register("predict", result.Kind[*PredictResult]{})
	result.Register("inspect", result.Kind[*InspectResult]{})
	result.Register("distance", result.Kind[*DistanceResult]{
		Check:      (*DistanceResult).check,
		Settings:   func(r *DistanceResult) any { return DistanceResult{Options: r.Options, RowSet: r.withoutRows()} },
		CheckShard: func(r *DistanceResult) error { return r.checkShare(r.Options.Rows, r.Shard) },
		Merge:      mergeDistances,
	})
	result.Register("audit", result.Kind[*AuditResult]{
		Check:      (*AuditResult).check,
		Settings:   func(r *AuditResult) any { return AuditResult{Options: r.Options, RowSet: r.withoutRows()} },
		CheckShard: (*AuditResult).checkShard,
		Merge:      mergeAudits,
	})
}

func (s *RowSet) withoutRows() RowSet { return RowSet{Subject: s.Subject, Data: s.Data} }

func (s *RowSet) checkShare(rows RowRange, shard Shard) error {
	if !s.holds(rows, shard) {
		return errors.New("is truncated or edited: it does not hold exactly its own rows")
	}
	return nil
}

func (r *AuditResult) checkShard() error {
	if (r.Figures != nil) != r.Options.Figures {
		return errors.New("is truncated or edited: its figures do not match its options")
	}
	return r.checkShare(r.Options.Rows, r.Shard)
}

func mergeDistances(h Header, shards []*DistanceResult) *DistanceResult {
	set := mergeRows(shards, func(r *DistanceResult) *RowSet { return &r.RowSet })
	return &DistanceResult{Header: h, Options: shards[0].Options, Warnings: set.rowWarnings(), RowSet: set}
}

func mergeAudits(h Header, shards []*AuditResult) *AuditResult {
	first, set := shards[0], mergeRows(shards, func(r *AuditResult) *RowSet { return &r.RowSet })
	merged := &AuditResult{Header: h, Options: first.Options, Model: first.Model, Warnings: first.Warnings, RowSet: set}
	merged.Figures = mergeFigures(shards, set.Rows)
	merged.summarize()
	return merged
}

func mergeRows[R Result](shards []R, rowsOf func(R) *RowSet) RowSet {
	merged := rowsOf(shards[0]).withoutRows()
	merged.Rows = []Row{}
	for _, shard := range shards {
		set := rowsOf(shard)
		merged.Rows, merged.Skipped = append(merged.Rows, set.Rows...), append(merged.Skipped, set.Skipped...)
	}
	slices.SortFunc(merged.Rows, func(a, b Row) int { return a.Row - b.Row })
	slices.SortFunc(merged.Skipped, func(a, b SkippedRow) int { return a.Row - b.Row })
	return merged
}
