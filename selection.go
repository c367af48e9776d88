package tubular

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tubular/tubular/internal/message"
)

// A RowRange is the rows from Start up to but not including End. An End of 0
// means the end of the data.
type RowRange struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// A selection is the rows that a run chose: ranges that rise, do not touch, and lie within the data.
type selection []RowRange

// choose checks the options Rows and RowList against a table of n rows.
func choose(rows RowRange, list []RowRange, n int) (selection, error) {
	switch {
	case len(list) == 0:
		list = []RowRange{rows}
	case rows != RowRange{}:
		return nil, message.BadOption("give `RowList` or `Rows`, not both")
	}
	var s selection
	for _, r := range slices.SortedFunc(slices.Values(list), func(a, b RowRange) int { return cmp.Compare(a.Start, b.Start) }) {
		switch {
		case r.Start < 0 || r.End < 0 || r.End > 0 && r.End <= r.Start:
			return nil, message.BadOption("`Rows` %d:%d holds no row: in A:B, A counts from 0 and B is excluded", r.Start, r.End)
		case r.Start >= n:
			return nil, message.BadOption("`Rows` asks for row %d, but the rows of the data run from 0 to %d", r.Start, n-1)
		}
		r.End = min(cmp.Or(r.End, n), n)
		if last := len(s) - 1; last >= 0 && r.Start <= s[last].End {
			s[last].End = max(s[last].End, r.End)
		} else {
			s = append(s, r)
		}
	}
	return s, nil
}

// rows yields a shard's share in order. Rows are dealt round like cards, so
// that a run of hard ones is shared out.
func (s selection) rows(shard Shard) iter.Seq[int] {
	return func(yield func(int) bool) {
		next := shard.Index // counted from the start of the range in hand
		for _, r := range s {
			for ; next < r.End-r.Start; next += max(shard.Count, 1) {
				if !yield(r.Start + next) {
					return
				}
			}
			next -= r.End - r.Start
		}
	}
}
