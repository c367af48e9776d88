package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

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
	for i, name := range a.names {
		if shape := fittingShape(a.files[i], o); shape != nil && !labelArray.MatchString(name) {
			if fits = append(fits, name); len(shape) > 1 {
				tables = append(tables, name)
			}
		}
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

// fittingShape returns the shape of an array of the model's inputs, or else nil.
func fittingShape(file *zip.File, o Options) []int {
	r, err := file.Open()
	if err != nil {
		return nil
	}
	defer r.Close()
	a, err := readHeader(r)
	if err != nil {
		return nil
	}
	if _, columns, err := a.layout(o); err != nil || columns != o.features() {
		return nil
	}
	return a.shape
}

// inputWord is the part of an array's name that says it holds inputs.
var inputWord = regexp.MustCompile(`(?i)^x|x$|images?|inputs?|features|data`)

// labelsArray returns the array that labels rows: y_test for x_test, test_labels
// for test_images, else y or the like. It returns "" if there is none.
func (a *archive) labelsArray(rows string) string {
	for _, word := range []string{"y", "labels", "label", "targets", "target"} {
		want := inputWord.ReplaceAllLiteralString(rows, word)
		if i := slices.IndexFunc(a.names, func(name string) bool { return strings.EqualFold(name, want) }); i >= 0 && want != rows {
			return a.names[i]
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
