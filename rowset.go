package tubular

import (
	"fmt"
	"slices"
)

// pick returns the rows of the range, in a table of n, that the shard owns.
func (r RowRange) pick(n int, shard Shard) []int {
	if r.End > 0 {
		n = min(n, r.End)
	}
	var rows []int
	for i := r.Start; i < n; i++ {
		if shard.owns(i - r.Start) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (r RowRange) check(n int) error {
	switch {
	case r.Start < 0 || r.End < 0 || r.End > 0 && r.End <= r.Start:
		return fmt.Errorf("--rows %d:%d holds no row: in A:B, A counts from 0 and B is excluded", r.Start, r.End)
	case r.Start >= n:
		return fmt.Errorf("--rows starts at %d, but the rows of the data run from 0 to %d", r.Start, n-1)
	}
	return nil
}

func (d *Data) info() DataInfo {
	o := d.options
	o.Labels, o.NoLabels, o.Like = "", false, nil // the header lists the file
	return DataInfo{Rows: len(d.Rows), Columns: d.Columns, Labelled: d.Truth != nil, Options: o}
}

// split sorts rows into those that were read and those that were skipped.
func (d *Data) split(rows []int) (read []int, skipped []SkippedRow) {
	for _, i := range rows {
		if d.Rows[i] != nil {
			read = append(read, i)
		} else {
			skipped = append(skipped, d.skip(i, d.skipped[i]))
		}
	}
	return read, skipped
}

func (d *Data) skip(i int, reason string) SkippedRow {
	row := SkippedRow{Row: i, Reason: reason}
	if d.Truth != nil && d.Truth[i] >= 0 {
		row.Truth = new(d.Truth[i])
	}
	return row
}

func (d *Data) id(i int) string {
	if d.IDs == nil {
		return ""
	}
	return d.IDs[i]
}

// A rowResult is a result that embeds a RowSet.
type rowResult interface {
	Result
	rowSet() *RowSet
}

func (s *RowSet) rowSet() *RowSet { return s }

// check refuses a stored result whose rows refer to classes that it lacks, or make no sense.
func (s *RowSet) check() error {
	classes := len(s.Subject.ClassNames)
	fits := func(class *int) bool { return class == nil || *class >= 0 && *class < classes }
	for _, r := range s.Rows {
		if !fits(&r.Class) || !fits(r.NearestClass) || !fits(r.Truth) || (r.Truth != nil) != s.Data.Labelled {
			return fmt.Errorf("row %d does not fit the model's %d classes", r.Row, classes)
		}
		if !r.consistent(s.Subject.ClassNames) {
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

// mergeRows joins the shards' rows, once each is seen to hold exactly its own.
func mergeRows(shards []Result, rows RowRange) (RowSet, error) {
	merged := RowSet{Rows: []Row{}}
	for _, shard := range shards {
		part, _ := shard.(rowResult) // all are of the caller's type
		set := part.rowSet()
		if !set.holds(rows, shard.Head().Shard) {
			return RowSet{}, fmt.Errorf("%s is truncated or edited: it does not hold exactly its own rows", shard.Head().name())
		}
		merged.Subject, merged.Data = set.Subject, set.Data
		merged.Rows, merged.Skipped = append(merged.Rows, set.Rows...), append(merged.Skipped, set.Skipped...)
	}
	slices.SortFunc(merged.Rows, func(a, b Row) int { return a.Row - b.Row })
	slices.SortFunc(merged.Skipped, func(a, b SkippedRow) int { return a.Row - b.Row })
	return merged, nil
}

// holds reports whether the set is the shard's share of the range.
func (s *RowSet) holds(rows RowRange, shard Shard) bool {
	var have []int
	for _, r := range s.Rows {
		have = append(have, r.Row)
	}
	for _, r := range s.Skipped {
		have = append(have, r.Row)
	}
	slices.Sort(have)
	end := s.Data.Rows
	if rows.End > 0 {
		end = min(end, rows.End)
	}
	next := rows.Start + shard.Index
	for _, i := range have {
		if i != next || i >= end {
			return false
		}
		next += shard.Count
	}
	return next >= end
}
