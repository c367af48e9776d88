package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tubular/tubular/internal/load/table"
	"github.com/tubular/tubular/internal/message"
	"github.com/tubular/tubular/internal/model"
	"github.com/tubular/tubular/result"
)

// LoadData reads the inputs of a subject from a CSV, xlsx, Parquet, NPY or NPZ file.
func LoadData(path string, s model.Subject, o DataOptions) (*Data, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, message.InFile(path, err)
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		defer f.Close()
		return ReadData(path, f, s, o)
	}
	d, err := load(path, f, s, o, func(_ io.Reader, layout table.Options) (*table.Table, error) { return table.ReadFile(f, layout) })
	if err == nil && o.OnDemand {
		d.file = f
	} else {
		defer f.Close()
	}
	return d, err
}

// ReadData is [LoadData] for a stream. Results and errors call it name.
func ReadData(name string, r io.Reader, s model.Subject, o DataOptions) (*Data, error) {
	return load(name, r, s, o, table.Read)
}

// load identifies the file by all the bytes of r, of which read may take any or none.
func load(name string, r io.Reader, s model.Subject, o DataOptions, read func(io.Reader, table.Options) (*table.Table, error)) (*Data, error) {
	layout, err := o.layout(s)
	if err != nil {
		return nil, err
	}
	own := layout
	if o.Labels != "" {
		own.Class = nil
	}
	d := &Data{options: o}
	if m, ok := s.(*model.Model); ok {
		d.features = model.Features(m)
	}
	source, err := hashed("data", name, r, func(r io.Reader) (err error) {
		d.table, err = read(r, own)
		return err
	})
	d.sources = []result.File{source}
	if err == nil && o.Labels != "" && layout.Class != nil {
		err = d.loadLabels(o.Labels, layout)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if err := d.take(d.table, s.Inputs()); err != nil {
		return nil, errors.Join(message.InFile(name, err), d.Close())
	}
	return d, nil
}

// layout says what the subject and the options expect of a table.
func (o DataOptions) layout(s model.Subject) (table.Options, error) {
	mark, isMark := map[string]byte{"": 0, "point": '.', "comma": ','}[o.Decimal]
	header, isAnswer := map[string]table.Header{"": table.GuessHeader, "yes": table.HasHeader, "no": table.NoHeader}[strings.ToLower(o.Header)]
	layout := table.Options{
		Shape: []int{s.Inputs()}, Label: o.Label, ID: o.ID, Ignore: o.Ignore, Keep: o.Keep, Columns: o.Columns,
		Array: o.Array, Sheet: o.Sheet, Header: header, Decimal: mark, SkipBad: o.SkipBadRows,
	}
	switch {
	case !isMark:
		return layout, message.BadOption("`Decimal` %s: give point or comma", o.Decimal)
	case !isAnswer:
		return layout, message.BadOption("`Header` %s: give yes or no", o.Header)
	case o.Label != "" && o.Labels != "" && !o.NoLabels:
		return layout, message.BadOption("`Label` and `Labels` both give the true classes. To use the file, give the column to `Ignore` instead")
	}
	if o.Like != nil && o.NoLabels {
		layout.Like, layout.Keep = o.Like.Columns, nil
	}
	// Names such as x1 are not matched, as tables count such columns from 0.
	if f, ok := s.(*model.Formula); ok && f.Variables()[0] != "x1" {
		layout.Inputs = f.Variables()
	}
	if m, ok := s.(*model.Model); ok {
		layout.Shape, layout.Inputs = model.Shape(m), model.FeatureNames(m)
		expect(&layout, model.Features(m))
		if _, regressor := model.Drift(m); regressor && o.Labels != "" && !o.NoLabels {
			return layout, message.BadOption("`Labels` gives true classes, and with `Within` there are none")
		} else if !regressor && !o.NoLabels {
			layout.Class = func(label string) (int, error) { return model.Class(m, label) }
			layout.Names = m.ClassNames()
		}
	}
	return layout, nil
}

func (d *Data) loadLabels(path string, o table.Options) error {
	f, err := os.Open(path)
	if err != nil {
		return message.InFile(path, err)
	}
	defer f.Close()
	if name := d.table.LabelName; strings.EqualFold(name, "label") {
		d.table.Notes = append(d.table.Notes, fmt.Sprintf("the true classes come from `Labels`, and the column %q is not read", name))
	}
	source, err := hashed("labels", path, f, func(r io.Reader) error { return d.table.ReadLabels(r, o) })
	d.sources = append(d.sources, source)
	return err
}

// take passes once over the rows of n features, to keep them or else their profile.
func (d *Data) take(t *table.Table, n int) (err error) {
	d.Columns, d.IDs, d.Truth, d.idName, d.texts, d.skipped = t.Columns, t.IDs, t.Truth, t.IDName, t.Texts, t.Skipped
	d.notes, d.categories = t.Notes, t.Categories
	d.noteUnknown()
	if !d.options.OnDemand {
		d.Rows, err = t.All()
		d.table = nil
		return err
	}
	profile, spare := newProfiler(n), make([]float64, n)
	for i := range t.Len() {
		x, err := t.Row(i, spare)
		if err != nil {
			return err
		}
		profile.add(x)
	}
	d.profile = profile.features()
	return nil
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
