package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tubular/tubular/internal/load/table"
)

// DataInfo records in a result how its table was read.
type DataInfo struct {
	Rows     int         `json:"rows"` // in the whole table
	Columns  []string    `json:"columns,omitempty"`
	Labelled bool        `json:"labelled"`
	Options  DataOptions `json:"options,omitzero"`
	// Warnings say what was inferred in reading it, such as lines that were left out.
	Warnings []string `json:"warnings,omitempty"`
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
	o.Labels, o.NoLabels, o.Like, o.Keep, o.OnDemand = "", false, nil, nil, false // none is stored
	return DataInfo{Rows: d.Len(), Columns: d.Columns, Labelled: d.Truth != nil, Options: o, Warnings: slices.Clone(d.notes)}
}

// Readable reports whether row i has features, without reading them.
func Readable(d *Data, i int) bool {
	if !d.onDemand() {
		return d.Rows[i] != nil
	}
	_, skipped := d.skipped[i]
	return !skipped
}

// Split sorts rows into those that were read and those that were skipped.
func Split(d *Data, rows []int) (read []int, skipped []SkippedRow) {
	for _, i := range rows {
		if Readable(d, i) {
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

// IDName returns the heading of the column of IDs, or else "id".
func IDName(d *Data) string { return cmp.Or(d.idName, "id") }

// Text returns each row's cell in one column: as the file has it if the column is
// in [DataOptions.Keep], and otherwise the value of the feature of that name.
func Text(d *Data, column string) ([]string, error) {
	if cells, ok := d.texts[column]; ok {
		return cells, nil
	}
	found, err := table.Select(d.Columns, column)
	if err != nil {
		return nil, fmt.Errorf("%w. A column that is no feature must be read with `Keep`", err)
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("the features %d and %d are both %q; give the index of one", found[0], found[1], column)
	}
	cells := make([]string, d.Len())
	for i := range cells {
		x, err := d.Row(i)
		if err != nil {
			return nil, err
		}
		if x != nil {
			cells[i], _ = Cell(d, found[0], x[found[0]])
		}
	}
	return cells, nil
}
