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
	"io"
	"os"
	"slices"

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
	// Like is a table whose features this one should have, such as the data beside
	// a training set. If the header has all of their names, and
	// NoLabels is set, no other column is read.
	Like *Data `json:"-"`
	// Array names the array of rows in an NPZ file where several fit.
	Array string `json:"array,omitempty"`
	// Decimal is "point" or "comma", for a file that leaves its decimal mark in doubt.
	Decimal string `json:"decimal,omitempty"`
	// SkipBadRows lists unreadable rows in the result, instead of failing.
	SkipBadRows bool `json:"skip_bad_rows,omitempty"`
}

// Data is a table of inputs. Read one with [LoadData], or fill in Rows.
type Data struct {
	// Rows holds the features of each input. A skipped row is nil.
	Rows [][]float64
	// Columns names the features, IDs the rows, and Truth gives each row's true
	// class as an index (−1 in a skipped row that has none). Each may be nil.
	Columns []string
	IDs     []string
	Truth   []int

	options  DataOptions
	sources  []result.File
	skipped  map[int]string
	warnings []string
}

// LoadData reads the inputs of a subject from a CSV, NPY or NPZ file.
func LoadData(path string, s model.Subject, o DataOptions) (*Data, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	defer f.Close()
	return ReadData(path, f, s, o)
}

// ReadData is [LoadData] for a stream. Results and errors call it name.
func ReadData(name string, r io.Reader, s model.Subject, o DataOptions) (*Data, error) {
	marks := map[string]byte{"": 0, "point": '.', "comma": ','}
	mark, ok := marks[o.Decimal]
	if !ok {
		return nil, message.BadOption("`Decimal` %s: give point or comma", o.Decimal)
	}
	layout := table.Options{
		Shape: []int{s.Inputs()}, Label: o.Label, ID: o.ID, Ignore: o.Ignore, Columns: o.Columns,
		Array: o.Array, Decimal: mark, SkipBad: o.SkipBadRows,
	}
	if o.Like != nil && o.NoLabels {
		layout.Like = o.Like.Columns
	}
	labelled := layout
	if m, ok := s.(*model.Model); ok {
		layout.Shape, layout.Inputs = model.Shape(m), model.FeatureNames(m)
		if !o.NoLabels {
			labelled.Class = func(label string) (int, error) { return model.Class(m, label) }
			labelled.Names = m.ClassNames()
		}
	}
	if o.Labels == "" {
		layout.Class, layout.Names = labelled.Class, labelled.Names
	}
	var t *table.Table
	source, err := hashed("data", name, r, func(r io.Reader) (err error) {
		t, err = table.Read(r, layout)
		return err
	})
	if err != nil {
		return nil, err
	}
	d := &Data{options: o, sources: []result.File{source}, skipped: map[int]string{}}
	if o.Labels != "" && labelled.Class != nil {
		if source, err = loadLabels(t, o.Labels, labelled); err != nil {
			return nil, err
		}
		d.sources = append(d.sources, source)
	}
	d.Rows, d.Columns, d.IDs, d.Truth = t.Rows, t.Columns, t.IDs, t.Truth
	for _, bad := range t.Skipped {
		d.skipped[bad.Row] = bad.Reason
	}
	for _, note := range t.Notes {
		d.warnings = append(d.warnings, name+": "+note)
	}
	return d, nil
}

func loadLabels(t *table.Table, path string, o table.Options) (result.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return result.File{}, message.InFile(path, err)
	}
	defer f.Close()
	return hashed("labels", path, f, func(r io.Reader) error { return t.ReadLabels(r, o) })
}

// hashed calls read, and identifies the stream by all of its bytes.
func hashed(role, name string, r io.Reader, read func(io.Reader) error) (result.File, error) {
	sum := sha256.New()
	err := read(io.TeeReader(r, sum))
	if err == nil {
		_, err = io.Copy(sum, r)
	}
	if err != nil {
		return result.File{}, message.InFile(name, err)
	}
	return result.File{Role: role, Name: name, SHA256: hex.EncodeToString(sum.Sum(nil))}, nil
}

// Warnings returns what was inferred in reading the file, for the user to check.
func (d *Data) Warnings() []string { return slices.Clone(d.warnings) }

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

// Check refuses data, perhaps filled in by hand, that does not fit n features.
func Check(d *Data, n int) error {
	switch {
	case d == nil || len(d.Rows) == 0:
		return errors.New("the data has no rows")
	case d.Truth != nil && len(d.Truth) != len(d.Rows), d.IDs != nil && len(d.IDs) != len(d.Rows):
		return fmt.Errorf("the data has %d rows, but %d labels and %d IDs", len(d.Rows), len(d.Truth), len(d.IDs))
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
			if !result.Limit(v).Finite() {
				return message.BadRow(i, ", column %q: %v is not a finite number", d.Column(j), v)
			}
		}
	}
	return nil
}
