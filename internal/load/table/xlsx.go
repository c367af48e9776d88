package table

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook is read whole, and its sheets are unpacked at once.
const maxWorkbookBytes, maxUnpackedBytes = 256 << 20, 2 << 30

func isWorkbook(z *zip.Reader) bool {
	return slices.ContainsFunc(z.File, func(f *zip.File) bool { return strings.EqualFold(f.Name, "xl/workbook.xml") })
}

// withWorkbook calls use on the workbook in file.
func withWorkbook(file *io.SectionReader, use func(*excelize.File) error) (err error) {
	if file.Size() > maxWorkbookBytes {
		return fmt.Errorf("the workbook is over the limit of %d MiB; save it as CSV", maxWorkbookBytes>>20)
	}
	defer blameFile("xlsx", &err)
	book, err := excelize.OpenReader(file, excelize.Options{UnzipSizeLimit: maxUnpackedBytes})
	if book != nil {
		defer book.Close()
	}
	if err != nil {
		return fmt.Errorf("cannot read the xlsx file: %w", err)
	}
	return use(book)
}

// blameFile, deferred, turns a library's panic over a damaged file into an error.
func blameFile(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("damaged %s file: %v", format, cause)
	}
}

func (t *Table) readWorkbook(book *excelize.File, o Options) error {
	sheet, err := t.chooseSheet(book, o)
	if err != nil {
		return err
	}
	return withSheet(book, sheet, func(in *records) error { return t.readLines(in, o) })
}

// chooseSheet returns the sheet that was asked for, or else the only one that fits the model.
func (t *Table) chooseSheet(book *excelize.File, o Options) (string, error) {
	sheets := book.GetSheetList()
	if o.Sheet != "" {
		if i := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(name, o.Sheet) }); i >= 0 {
			return sheets[i], nil
		}
		return "", fmt.Errorf("`Sheet`: no sheet is %s; there are %d%s", quote(o.Sheet), len(sheets), listed(sheets))
	}
	if sheets = filledSheets(book); len(sheets) == 1 {
		return sheets[0], nil
	}
	var fits []string
	misfits := []error{errors.New("no sheet fits the model")}
	for _, name := range sheets {
		err := withSheet(book, name, func(in *records) error {
			_, _, err := readLayout(in, o)
			return err
		})
		if misfits = append(misfits, err); err == nil {
			fits = append(fits, name)
		}
	}
	switch {
	case len(sheets) == 0:
		return "", errEmpty
	case len(fits) == 0:
		return "", errors.Join(misfits...)
	case len(fits) > 1:
		return "", fmt.Errorf("%d sheets fit the model%s; choose one with `Sheet`", len(fits), listed(fits))
	}
	t.note("of %d sheets, only %s fits the model, and is read", len(sheets), quote(fits[0]))
	return fits[0], nil
}

func filledSheets(book *excelize.File) []string {
	return slices.DeleteFunc(book.GetSheetList(), func(name string) bool {
		return errors.Is(withSheet(book, name, func(in *records) error {
			_, err := in.next()
			return err
		}), io.EOF)
	})
}

// withSheet calls use on the records of a sheet, whose lines are its rows from 1.
func withSheet(book *excelize.File, name string, use func(*records) error) error {
	var (
		s   sheet
		err error
	)
	if s.stored, err = book.Rows(name); err == nil {
		defer s.stored.Close()
	}
	if err == nil && mayHaveDates(book) {
		if s.shown, err = book.Rows(name); err == nil {
			defer s.shown.Close()
		}
	}
	if err == nil {
		err = use(&records{read: s.read})
	}
	if err != nil {
		return fmt.Errorf("sheet %s: %w", quote(name), err)
	}
	return nil
}

// A sheet gives cells as they are stored, with every digit. A date is stored as a
// count of days, which must not pass for a feature, so it is given as it is shown.
type sheet struct {
	stored, shown *excelize.Rows // shown is nil if no cell can be a date
	line          int
}

var shownDate = regexp.MustCompile(`(?i)\d[-/:]\d|\d\.\d+\.|\d[年月]|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)

func (s *sheet) read() (record, error) {
	if !s.stored.Next() {
		return record{}, cmp.Or(s.stored.Error(), io.EOF)
	}
	s.line++
	cells, err := s.stored.Columns(excelize.Options{RawCellValue: true})
	if err == nil && s.shown != nil && s.shown.Next() {
		var shown []string
		shown, err = s.shown.Columns()
		for j := range min(len(cells), len(shown)) {
			if shownDate.MatchString(shown[j]) {
				cells[j] = shown[j]
			}
		}
	}
	return record{line: s.line, cells: cells, width: maxColumns}, err // a cell has its own address, so no row is too short
}

// mayHaveDates reports whether any style has more than a built-in format for numbers or text.
func mayHaveDates(book *excelize.File) bool {
	const firstDate, firstAccounting, lastAccounting, text = 14, 37, 44, 49
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return false
	}
	for _, style := range book.Styles.CellXfs.Xf {
		if id := style.NumFmtID; id != nil && *id >= firstDate && *id != text && (*id < firstAccounting || *id > lastAccounting) {
			return true
		}
	}
	return false
}
