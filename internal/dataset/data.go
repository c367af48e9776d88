// Package dataset holds a table of inputs, and the units and norms in which a
// step from one of its rows is measured.
//
// The root package exports these types, and with them every exported method.
// What only this module may use is therefore a function.
package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/tubular/tubular/internal/load/onnx"
	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/result"
)

// DataOptions say how to read a table. A column is given by its name, a
// pattern such as "pixel_*", an index from 0, or a range of indices "A:B".
type DataOptions struct {
	// Label is the column of true classes. By default it is the one named label.
	Label string `json:"label,omitempty"`
	// Labels is the path of a file that holds the true classes instead.
	Labels string `json:"-"`
	// NoLabels leaves the label column unread.
	NoLabels bool `json:"-"`
	// ID is a column that names the rows.
	ID string `json:"id,omitempty"`
	// Ignore lists the other columns that are not features.
	Ignore []string `json:"ignore,omitempty"`
	// Columns lists the features in the model's order. By default they are the
	// remaining columns, in the file's order.
	Columns []string `json:"columns,omitempty"`
	// Keep lists columns, features or not, by which rows may be grouped.
	Keep []string `json:"-"`
	// Like is a table whose features this one should have, such as the data beside
	// a training set. If the header has all of their names, and
	// NoLabels is set, no other column is read.
	Like *Data `json:"-"`
	// Array names the array of rows in an NPZ file where several fit.
	Array string `json:"array,omitempty"`
	// Sheet names the sheet of a workbook where several fit.
	Sheet string `json:"sheet,omitempty"`
	// Header is "yes" or "no", for a file whose first line could be a header or a row.
	Header string `json:"header,omitempty"`
	// Decimal is "point" or "comma", for a file that leaves its decimal mark in doubt.
	Decimal string `json:"decimal,omitempty"`
	// SkipBadRows lists unreadable rows in the result, instead of failing.
	SkipBadRows bool `json:"skip_bad_rows,omitempty"`
	// OnDemand leaves [Data.Rows] nil, and reads each row when it is needed, so
	// that memory does not grow with the features. Call [Data.Close] afterwards.
	OnDemand bool `json:"-"`
}

// Data is a table of inputs. Read one with [LoadData], or fill in Rows.
type Data struct {
	// Rows holds the features of each input. A skipped row is nil. Text is given by its index
	// among the categories that [Inspect] lists, and a value that the model imputes by NaN.
	Rows [][]float64
	// Columns names the features, IDs the rows, and Truth gives each row's true
	// class as an index (−1 in a skipped row that has none). Each may be nil.
	Columns []string
	IDs     []string
	Truth   []int

	options DataOptions
	sources []result.File
	skipped map[int]string
	notes   []string
	idName  string
	texts   map[string][]string // of the columns that were kept
	// features are those of the model that it was read for, and categories the text of each one's values.
	features   []onnx.Feature
	categories [][]string

	// These are set for rows on demand.
	table   *table.Table
	file    *os.File
	profile []Feature
}

func (d *Data) onDemand() bool { return d.Rows == nil && d.table != nil }

// Len is the number of rows, the skipped ones included.
func (d *Data) Len() int {
	if d.onDemand() {
		return d.table.Len()
	}
	return len(d.Rows)
}

// Row returns the features of row i, or nil if it was skipped. The caller must not
// change them. It is safe for concurrent use, and fails only with
// [DataOptions.OnDemand], when the file has changed or been closed.
func (d *Data) Row(i int) ([]float64, error) {
	if !d.onDemand() {
		return d.Rows[i], nil
	}
	x, err := d.table.Row(i, nil)
	if err != nil {
		return nil, message.InFile(d.sources[0].Name, err)
	}
	return x, nil
}

// Close lets go of the files that [DataOptions.OnDemand] keeps open.
func (d *Data) Close() (err error) {
	if d.table != nil {
		err = d.table.Close()
	}
	if d.file != nil {
		err, d.file = errors.Join(err, d.file.Close()), nil
	}
	return err
}

// Warnings returns what was inferred in reading the file, for the user to check.
func (d *Data) Warnings() (warnings []string) {
	for _, note := range d.notes {
		warnings = append(warnings, d.sources[0].Name+": "+note)
	}
	return warnings
}

// Column returns the name of feature j: its heading, or else "x" and its index.
func (d *Data) Column(j int) string {
	if j < len(d.Columns) && d.Columns[j] != "" {
		return d.Columns[j]
	}
	return fmt.Sprintf("x%d", j)
}

func (d *Data) names(features []int) []string {
	names := make([]string, len(features))
	for i, j := range features {
		names[i] = d.Column(j)
	}
	return names
}

// Files identifies the data. Rows that came from no file are hashed as text.
func Files(d *Data) []result.File {
	if d.sources != nil {
		return slices.Clone(d.sources)
	}
	sum := sha256.New()
	for _, x := range d.Rows {
		fmt.Fprintln(sum, x)
	}
	fmt.Fprintln(sum, d.Truth)
	return []result.File{{Role: "data", SHA256: hex.EncodeToString(sum.Sum(nil))}}
}

// Check refuses data, perhaps filled in by hand, that does not fit a model.
func Check(d *Data, m *model.Model) error {
	features := model.Features(m)
	err := check(d, m.Inputs(), func(j int, x float64) error {
		if features == nil || !features[j].Imputed || !math.IsNaN(x) {
			if err := checkFinite(x); err != nil || features == nil {
				return err
			}
		}
		return features[j].Check(x)
	})
	if err != nil {
		return err
	}
	if d.onDemand() && !reflect.DeepEqual(d.features, features) {
		return errors.New("the data was read for a model with other categories or missing values; read it again for this one")
	}
	return d.checkCategories(features)
}

// checkSpread refuses data that cannot give the spread of n features. Values may be missing.
func checkSpread(d *Data, n int) error {
	return check(d, n, func(_ int, x float64) error {
		if math.IsNaN(x) {
			return nil
		}
		return checkFinite(x)
	})
}

func checkFinite(x float64) error {
	if !result.Limit(x).Finite() {
		return fmt.Errorf("%v is not a finite number", x)
	}
	return nil
}

func check(d *Data, n int, accept func(j int, x float64) error) error {
	switch {
	case d == nil || d.Len() == 0:
		return errors.New("the data has no rows")
	case d.Truth != nil && len(d.Truth) != d.Len(), d.IDs != nil && len(d.IDs) != d.Len():
		return fmt.Errorf("the data has %d rows, but %d labels and %d IDs", d.Len(), len(d.Truth), len(d.IDs))
	case d.onDemand() && len(d.profile) != n:
		return fmt.Errorf("the data has %d features, but the model takes %d", len(d.profile), n)
	case d.Columns != nil && len(d.Columns) != n:
		return fmt.Errorf("the data names %d columns, but the model takes %d features", len(d.Columns), n)
	}
	for i, x := range d.Rows {
		if _, skipped := d.skipped[i]; skipped && x == nil {
			continue
		}
		if len(x) != n {
			return message.BadRow(i, " has %d features, but the model takes %d", len(x), n)
		}
		for j, v := range x {
			if err := accept(j, v); err != nil {
				return message.BadRow(i, ", column %q: %v", d.Column(j), err)
			}
		}
	}
	return nil
}
