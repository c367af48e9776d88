package tubular

import (
	"errors"
	"slices"

	"github.com/tubular/tubular/result"
)

func init() {
	result.Register("predict", result.Kind[*PredictResult]{})
	result.Register("compare", result.Kind[*CompareResult]{})
	result.Register("check", result.Kind[*CheckResult]{})
	result.Register("inspect", result.Kind[*InspectResult]{})
	result.Register("verify", result.Kind[*VerifyResult]{Check: (*VerifyResult).check})
	result.Register("distance", result.Kind[*DistanceResult]{
		Check:      (*DistanceResult).check,
		Settings:   func(r *DistanceResult) any { return r.settings() },
		CheckShard: func(r *DistanceResult) error { return r.checkShare(&r.Options, r.Shard) },
		Merge:      mergeDistances,
	})
	result.Register("audit", result.Kind[*AuditResult]{
		Check:      (*AuditResult).check,
		Settings:   func(r *AuditResult) any { return r.settings() },
		CheckShard: (*AuditResult).checkShard,
		Merge:      mergeAudits,
	})
}

// A rowResult is a result that embeds a RowSet.
type rowResult interface {
	Result
	rowSet() *RowSet
	distanceOptions() *DistanceOptions
	// settings returns a result that has only what is alike in every part of one run.
	settings() Result
}

func (s *RowSet) rowSet() *RowSet { return s }

func (r *DistanceResult) distanceOptions() *DistanceOptions { return &r.Options }
func (r *AuditResult) distanceOptions() *DistanceOptions    { return &r.Options.DistanceOptions }

func (r *DistanceResult) settings() Result {
	return &DistanceResult{Options: r.Options, RowSet: r.withoutRows()}
}

func (r *AuditResult) settings() Result {
	return &AuditResult{Options: r.Options, RowSet: r.withoutRows()}
}

func (s *RowSet) withoutRows() RowSet { return RowSet{Subject: s.Subject, Data: s.Data} }

func (s *RowSet) checkShare(o *DistanceOptions, shard Shard) error {
	if !s.holds(o, shard) {
		return errors.New("is truncated or edited: it does not hold exactly its own rows")
	}
	return nil
}

func (r *AuditResult) checkShard() error {
	if (r.Figures != nil) != r.Options.Figures {
		return errors.New("is truncated or edited: its figures do not match its options")
	}
	return r.checkShare(&r.Options.DistanceOptions, r.Shard)
}

func mergeDistances(h Header, shards []*DistanceResult) *DistanceResult {
	set := mergeRows(shards)
	var doubts rowDoubts
	for i := range set.Rows {
		doubts.add(&set.Rows[i])
	}
	return &DistanceResult{Header: h, Options: shards[0].Options, Warnings: doubts.warnings(set.Subject), RowSet: set}
}

func mergeAudits(h Header, shards []*AuditResult) *AuditResult {
	first, set := shards[0], mergeRows(shards)
	merged := &AuditResult{Header: h, Options: first.Options, Model: first.Model, Warnings: first.Warnings, RowSet: set}
	merged.Figures = mergeFigures(shards, set.Rows)
	merged.SkippedGroups = mergeSkippedGroups(shards, set.Skipped)
	merged.Summary = summarise(merged)
	return merged
}

// summarise works out the summary of an audit that holds all its rows.
func summarise(r *AuditResult) Summary {
	t := newTally(r)
	for i := range r.Rows {
		t.add(&r.Rows[i])
	}
	return t.summary()
}

func mergeRows[R rowResult](shards []R) RowSet {
	merged := shards[0].rowSet().withoutRows()
	merged.Rows = []Row{}
	for _, shard := range shards {
		set := shard.rowSet()
		merged.Rows, merged.Skipped = append(merged.Rows, set.Rows...), append(merged.Skipped, set.Skipped...)
	}
	slices.SortFunc(merged.Rows, func(a, b Row) int { return a.Row - b.Row })
	slices.SortFunc(merged.Skipped, func(a, b SkippedRow) int { return a.Row - b.Row })
	return merged
}
