package tubular

import (
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// pick returns the rows of the range, in a table of n, that the shard owns.
func (r RowRange) pick(n int, shard Shard) []int {
	if r.End > 0 {
		n = min(n, r.End)
	}
	var rows []int
	for i := r.Start; i < n; i++ {
		// Rows are dealt round like cards, so that a run of hard ones is shared out.
		if shard.Count == 0 || (i-r.Start)%shard.Count == shard.Index {
			rows = append(rows, i)
		}
	}
	return rows
}

func (r RowRange) check(n int) error {
	switch {
	case r.Start < 0 || r.End < 0 || r.End > 0 && r.End <= r.Start:
		return message.BadOption("`Rows` %d:%d holds no row: in A:B, A counts from 0 and B is excluded", r.Start, r.End)
	case r.Start >= n:
		return message.BadOption("`Rows` starts at %d, but the rows of the data run from 0 to %d", r.Start, n-1)
	}
	return nil
}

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
