package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// openZip opens a workbook or an NPZ file.
func openZip(in source) (*zip.Reader, *io.SectionReader, error) {
	file, err := in.whole()
	if err != nil {
		return nil, nil, err
	}
	z, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, nil, fmt.Errorf("damaged or truncated NPZ or xlsx file: %w", err)
	}
	return z, file, nil
}

func (t *Table) readZip(in source, o Options) error {
	z, file, err := openZip(in)
	if err != nil {
		return err
	}
	if isWorkbook(z) {
		return withWorkbook(file, func(book *excelize.File) error { return t.readWorkbook(book, o) })
	}
	a := archive{table: t, file: file}
	for _, f := range z.File {
		if name, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			a.names, a.entries = append(a.names, name), append(a.entries, f)
		}
	}
	if a.names == nil {
		return errors.New("a zip file that is neither NPZ nor xlsx; save a spreadsheet as xlsx or CSV, and unpack an archive first")
	}
	return a.read(o)
}

// An archive is an NPZ file: a zip file of named arrays.
type archive struct {
	table   *Table
	file    *io.SectionReader
	names   []string
	entries []*zip.File
}

// with calls use on the contents of the named array.
func (a *archive) with(name string, use func(source) error) error {
	i := slices.Index(a.names, name)
	if i < 0 {
		return fmt.Errorf("no array is %s; there are %d%s", quote(name), len(a.names), listed(a.names))
	}
	if err := a.withEntry(a.entries[i], use); err != nil {
		return fmt.Errorf("array %s: %w", quote(name), err)
	}
	return nil
}

func (a *archive) withEntry(entry *zip.File, use func(source) error) error {
	r, err := entry.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	var stored *io.SectionReader
	if offset, err := entry.DataOffset(); err == nil && entry.Method == zip.Store && entry.CompressedSize64 <= maxBytes {
		stored = io.NewSectionReader(a.file, offset, int64(entry.CompressedSize64))
	}
	in, err := a.table.open(r, stored)
	if err == nil {
		err = use(in)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, in) // the checksum is tested at the end
	}
	return err
}

// header returns nil if that of array i cannot be read.
func (a *archive) header(i int) *array {
	r, err := a.entries[i].Open()
	if err != nil {
		return nil
	}
	defer r.Close()
	header, _ := readHeader(r)
	return header
}

var labelArray = regexp.MustCompile(`(?i)^(labels?|targets?|y)$`)

// rowsArray returns the name of the only array whose shape fits the model.
func (a *archive) rowsArray(o Options) (string, error) {
	if len(a.names) == 1 {
		return a.names[0], nil
	}
	if a.isSparse() {
		return "", errors.New("the file holds a sparse matrix of SciPy; save matrix.toarray() with numpy.save")
	}
	var fits, tables []string
	for i, name := range a.names {
		if h := a.header(i); h != nil && h.fits(o) && !labelArray.MatchString(name) {
			if fits = append(fits, name); len(h.shape) > 1 {
				tables = append(tables, name)
			}
		}
	}
	switch {
	case len(tables) == 1:
		return tables[0], a.checkLargest(tables[0])
	case len(fits) == 1:
		return fits[0], a.checkLargest(fits[0])
	case len(fits) == 0:
		return "", fmt.Errorf("no array has rows of %d numbers; there are %d%s", o.features(), len(a.names), listed(a.names))
	}
	return "", fmt.Errorf("%d arrays fit the model%s; choose one with `Array`", len(fits), listed(fits))
}

func (a *archive) isSparse() bool {
	return slices.Contains(a.names, "format") && slices.Contains(a.names, "shape") && slices.Contains(a.names, "data")
}

// checkLargest refuses an array that fits beside a larger one, which is more
// likely the data, unless that has as many rows, as labels do.
func (a *archive) checkLargest(name string) error {
	chosen := a.header(slices.Index(a.names, name)).shape
	for i, other := range a.names {
		h := a.header(i)
		if h != nil && product(h.shape) > product(chosen) && (len(chosen) < 2 || len(h.shape) == 0 || h.shape[0] != chosen[0]) {
			return fmt.Errorf("only the array %s, of shape %s, fits the model, but %s is larger, with shape %s; choose one with `Array`",
				quote(name), tuple(chosen), quote(other), tuple(h.shape))
		}
	}
	return nil
}

// fits reports whether the array holds inputs of the model, and nothing else.
func (a *array) fits(o Options) bool {
	_, each, err := a.layout(o)
	return err == nil && product(each) == o.features()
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

func (a *archive) read(o Options) (err error) {
	rows, labels := o.Array, o.Label
	if rows == "" {
		if rows, err = a.rowsArray(o); err != nil {
			return err
		}
	}
	witnesses := slices.Contains(a.names, "row") && slices.Contains(a.names, "distance")
	switch {
	case labels == "" && witnesses: // they have no labels, though a feature may be named y
	case labels == "":
		labels = a.labelsArray(rows)
	case slices.Contains(a.names, labels):
		o.Label = ""
	default:
		labels = "" // a column of the rows
	}
	t := a.table
	if unread := slices.DeleteFunc(slices.Clone(a.names), func(name string) bool { return name == rows || name == labels }); len(unread) > 0 && !witnesses {
		a.noteChoice(rows, labels, unread, o)
	}
	err = a.with(rows, func(in source) error { return t.readNPY(in, o) })
	if err != nil || labels == "" || o.Class == nil {
		return err
	}
	return a.with(labels, func(in source) error { return t.readLabels(in, o) })
}

// noteChoice says which arrays were picked, where there were others.
func (a *archive) noteChoice(rows, labels string, unread []string, o Options) {
	switch {
	case o.Array == "" && labels != "" && o.Class != nil:
		a.table.note("the array %s is taken for the rows, and %s for their labels. Not read%s", quote(rows), quote(labels), listed(unread))
	case o.Array == "":
		a.table.note("the array %s is taken for the rows. Not read%s", quote(rows), listed(unread))
	}
}
