package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

func readNPY(r io.Reader, o Options) (*Table, error) {
	a, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	rows, roles, err := a.layout(o)
	if err != nil {
		return nil, err
	}
	if err := a.readData(r); err != nil {
		return nil, err
	}
	t := &Table{}
	for i := range rows {
		row, bad := a.row(i, roles, o)
		if err := t.add(row, bad, roles, o); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// layout says how the array divides into rows, and what their columns are for.
func (a *array) layout(o Options) (rows int, r *roles, err error) {
	if a.isText() {
		return 0, nil, errors.New("the array holds text, not numbers")
	}
	rows, each := 1, a.shape
	if len(a.shape) > 0 && product(a.shape) != o.features() && (len(a.shape) > 1 || o.features() == 1) {
		rows, each = a.shape[0], a.shape[1:]
	}
	if rows > maxRows || product(each) > maxColumns {
		return 0, nil, errTooLarge
	}
	have, want := axes(each), axes(o.Shape)
	if len(have) > 1 && len(want) > 1 && !slices.Equal(have, want) {
		return 0, nil, fmt.Errorf("the model takes inputs of shape %s, but the array has shape %s; transpose or reshape it",
			tuple(o.Shape), tuple(a.shape))
	}
	if r, err = assign(make([]string, product(each)), nil, o); err != nil {
		if len(a.shape) == 2 && a.shape[0] == o.features() {
			err = fmt.Errorf("%w\nIf each column is one input, transpose the array", err)
		}
		return 0, nil, fmt.Errorf("shape %s: %w", tuple(a.shape), err)
	}
	return rows, r, nil
}

// axes drops the axes of length 1, which do not affect the order of values.
func axes(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

func (a *array) row(i int, r *roles, o Options) (row, error) {
	start := i * len(r.names)
	out := row{x: make([]float64, len(r.features)), truth: -1}
	if r.id >= 0 {
		out.id = a.text(start + r.id)
	}
	if r.label >= 0 && o.Class != nil {
		class, err := o.Class(a.text(start + r.label))
		if err != nil {
			return out, fmt.Errorf("row %d, %s: %w", i, r.column(r.label), err)
		}
		out.truth = class
	}
	for k, j := range r.features {
		if out.x[k] = a.number(start + j); !(math.Abs(out.x[k]) <= math.MaxFloat64) {
			return out, fmt.Errorf("row %d, %s: %v is not a finite number", i, r.column(j), out.x[k])
		}
	}
	return out, nil
}

// An archive is an NPZ file: a zip file of named arrays.
type archive struct {
	names []string
	files []*zip.File
}

func openArchive(r io.Reader) (*archive, error) {
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("damaged or truncated NPZ file: %w", err)
	}
	var a archive
	for _, f := range z.File {
		if name, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			a.names, a.files = append(a.names, name), append(a.files, f)
		}
	}
	if a.names == nil {
		return nil, errors.New("a zip file without NumPy arrays; save a spreadsheet as CSV, and unpack an archive first")
	}
	return &a, nil
}

// with calls use on the contents of the named array.
func (a *archive) with(name string, use func(io.Reader) error) error {
	i := slices.Index(a.names, name)
	if i < 0 {
		return fmt.Errorf("no array is %s; there are %d%s", quote(name), len(a.names), listed(a.names))
	}
	f, err := a.files[i].Open()
	if err == nil {
		err = errors.Join(use(f), f.Close())
	}
	if err != nil {
		return fmt.Errorf("array %s: %w", quote(name), err)
	}
	return nil
}

var labelArray = regexp.MustCompile(`(?i)^(labels?|targets?|y)$`)

// rowsArray returns the name of the only array whose shape fits the model.
func (a *archive) rowsArray(o Options) (string, error) {
	if len(a.names) == 1 {
		return a.names[0], nil
	}
	var fits, tables []string
	for _, name := range a.names {
		// An array that cannot be read is not a candidate.
		_ = a.with(name, func(r io.Reader) error {
			header, err := readHeader(r)
			if err == nil && !labelArray.MatchString(name) {
				if _, _, err = header.layout(Options{Shape: o.Shape}); err == nil {
					fits = append(fits, name)
					if len(header.shape) > 1 {
						tables = append(tables, name)
					}
				}
			}
			return err
		})
	}
	switch {
	case len(tables) == 1:
		return tables[0], nil
	case len(fits) == 1:
		return fits[0], nil
	case len(fits) == 0:
		return "", fmt.Errorf("no array has rows of %d numbers; there are %d%s", o.features(), len(a.names), listed(a.names))
	}
	return "", fmt.Errorf("%d arrays fit the model%s; choose one with --array", len(fits), listed(fits))
}

// labelsArray returns the array that labels rows: y_test for x_test, else y or
// the like. It returns "" if there is none.
func (a *archive) labelsArray(rows string) string {
	for _, name := range a.names {
		if rest, ok := strings.CutPrefix(strings.ToLower(rows), "x"); ok && strings.EqualFold(name, "y"+rest) {
			return name
		}
	}
	if i := slices.IndexFunc(a.names, labelArray.MatchString); i >= 0 && a.names[i] != rows {
		return a.names[i]
	}
	return ""
}

func readNPZ(r io.Reader, o Options) (*Table, error) {
	a, err := openArchive(r)
	if err != nil {
		return nil, err
	}
	if o.Array == "" {
		if o.Array, err = a.rowsArray(o); err != nil {
			return nil, err
		}
	}
	labels := o.Label
	switch {
	case labels == "" && slices.Contains(a.names, "distance"):
		// Witnesses have no labels, though a feature may be named y.
	case labels == "":
		labels = a.labelsArray(o.Array)
	case slices.Contains(a.names, labels):
		o.Label = ""
	default:
		labels = "" // a column of the rows
	}
	var t *Table
	err = a.with(o.Array, func(r io.Reader) (err error) {
		t, err = readNPY(r, o)
		return err
	})
	if err != nil || labels == "" || o.Class == nil {
		return t, err
	}
	return t, a.with(labels, func(r io.Reader) error { return t.ReadLabels(r, o) })
}
