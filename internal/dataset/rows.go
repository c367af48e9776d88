package dataset

import (
	"fmt"
	"slices"
	"strconv"
)

// DataInfo records in a result how its table was read.
type DataInfo struct {
	Rows     int         `json:"rows"` // in the whole table
	Columns  []string    `json:"columns,omitempty"`
	Labelled bool        `json:"labelled"`
	Options  DataOptions `json:"options,omitzero"`
}

// A SkippedRow could not be read, or a stopped run had no time even to classify it.
type SkippedRow struct {
	Row    int    `json:"row"`
	Truth  *int   `json:"truth,omitempty"`
	Reason string `json:"reason"`
}

// Info describes the data for a result.
func Info(d *Data) DataInfo {
	o := d.options
	o.Labels, o.NoLabels, o.Like = "", false, nil // the header lists the file
	return DataInfo{Rows: len(d.Rows), Columns: d.Columns, Labelled: d.Truth != nil, Options: o}
}

// Split sorts rows into those that were read and those that were skipped.
func Split(d *Data, rows []int) (read []int, skipped []SkippedRow) {
	for _, i := range rows {
		if d.Rows[i] != nil {
			read = append(read, i)
		} else {
			skipped = append(skipped, Skip(d, i, d.skipped[i]))
		}
	}
	return read, skipped
}

// Skip lists row i as skipped.
func Skip(d *Data, i int, reason string) SkippedRow {
	row := SkippedRow{Row: i, Reason: reason}
	if d.Truth != nil && d.Truth[i] >= 0 {
		row.Truth = new(d.Truth[i])
	}
	return row
}

// ID returns the name of row i, or "" if rows have none.
func ID(d *Data, i int) string {
	if d.IDs == nil {
		return ""
	}
	return d.IDs[i]
}

// Text returns each row's value of the feature of that name.
func Text(d *Data, column string) ([]string, error) {
	j := slices.Index(d.Columns, column)
	if j < 0 {
		return nil, fmt.Errorf("there is no column %q", column)
	}
	cells := make([]string, len(d.Rows))
	for i, x := range d.Rows {
		if x != nil {
			cells[i] = strconv.FormatFloat(x[j], 'g', -1, 64)
		}
	}
	return cells, nil
}
