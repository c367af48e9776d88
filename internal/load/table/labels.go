package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// ReadLabels sets each row's class from a file of labels: an NPY array, which
// may be one-hot, or a table with one label to a line.
func (t *Table) ReadLabels(r io.Reader, o Options) error {
	in, err := t.open(r, nil)
	if err != nil {
		return err
	}
	return t.readLabels(in, o)
}

func (t *Table) readLabels(in source, o Options) (err error) {
	var labels []string
	if in.startsWith(npyMagic) {
		labels, err = arrayLabels(in, t.rows, o.Names)
	} else {
		labels, err = t.tableLabels(in, o)
	}
	if err != nil {
		return err
	}
	if len(labels) != t.rows {
		return fmt.Errorf("there are %d labels for %d rows", len(labels), t.rows)
	}
	t.Truth = make([]int, len(labels))
	for i, label := range labels {
		if t.Truth[i], err = o.Class(label); err != nil {
			t.Truth[i] = -1
			if err := t.skip(i, fmt.Errorf("the label of row %d: %w", i, err), o); err != nil {
				return err
			}
		}
	}
	return nil
}

func arrayLabels(in source, rows int, names []string) ([]string, error) {
	a, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	shape := axes(a.shape)
	if rows == 1 && len(shape) == 1 {
		shape = []int{1, shape[0]}
	}
	if len(shape) > 2 || len(shape) == 2 && a.isText() || slices.Contains(shape, 0) || len(shape) > 0 && shape[0] != rows {
		return nil, fmt.Errorf("an array of shape %s is not a list of labels for %d rows", tuple(a.shape), rows)
	}
	if len(shape) == 2 && (shape[1] > maxColumns || names != nil && len(names) != shape[1]) {
		return nil, fmt.Errorf("an array of shape %s cannot hold one-hot labels of %d classes", tuple(a.shape), len(names))
	}
	m, err := a.open(in, product(shape[:min(1, len(shape))]), shape[min(1, len(shape)):])
	if err != nil {
		return nil, err
	}
	labels := make([]string, m.rows)
	for i := range labels {
		if err := m.load(i); err != nil {
			return nil, err
		}
		if m.columns == 1 {
			labels[i] = m.text(m.cell(i, 0))
		} else if labels[i] = oneHotLabel(m, i, names); labels[i] == "" {
			return nil, fmt.Errorf("an array of shape %s must be one-hot to hold labels, and row %d is not", tuple(a.shape), i)
		}
	}
	return labels, nil
}

// oneHotLabel takes column j for class j, whatever number that class is named
// by. It returns "" unless row i is one-hot.
func oneHotLabel(m *matrix, i int, names []string) string {
	hot := where(m.columns, func(j int) bool { return m.number(m.cell(i, j)) != 0 })
	switch {
	case len(hot) != 1 || m.number(m.cell(i, hot[0])) != 1:
		return ""
	case names != nil:
		return names[hot[0]]
	}
	return strconv.Itoa(hot[0])
}

// tableLabels reads one column, or one line, of labels. Titles, a header and pandas' index may come with them.
func (t *Table) tableLabels(in source, o Options) ([]string, error) {
	lines, spaced, err := t.labelLines(in)
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0:
		return nil, errEmpty
	case len(lines) == 1:
		return lines[0].cells, nil
	}
	lines = withoutTitles(lines, t.rows, o)
	first := lines[0]
	column := slices.IndexFunc(first.cells, labelName.MatchString)
	if column < 0 {
		if column = len(first.cells) - 1; first.count(isEmpty) < column && !spaced {
			return nil, errors.New(`the file has several columns, and none is named "label"`)
		}
	}
	// pandas heads an unnamed series with 0, which could also be one label too many.
	if _, err := o.Class(first.cell(column)); len(lines) > t.rows && (err != nil || first.cells[0] == "") {
		lines = lines[1:]
		if err := t.checkIDs(first, lines); err != nil {
			return nil, err
		}
	}
	labels := make([]string, len(lines))
	for i, rec := range lines {
		if labels[i] = rec.cell(column); spaced {
			labels[i] = strings.Join(rec.cells, " ")
		}
	}
	return labels, nil
}

// checkIDs refuses labels that name their rows, if those are not the table's in order.
func (t *Table) checkIDs(header record, lines []record) error {
	j := locate(header.cells, indices(len(header.cells)), []string{t.IDName})[0]
	for i := 0; j >= 0 && i < min(len(lines), len(t.IDs)); i++ {
		if id := lines[i].cell(j); id != t.IDs[i] && anyNumber(id) != anyNumber(t.IDs[i]) {
			return fmt.Errorf("the label of row %d is for %s, but that row of the data is %s; put both files in one order", i, quote(id), quote(t.IDs[i]))
		}
	}
	return nil
}

// labelLines also reports whether the cells were set off by spaces.
func (t *Table) labelLines(in source) (lines []record, spaced bool, err error) {
	const mostTitles = 50
	collect := func(in *records) error {
		spaced = in.delimiter == ' '
		return in.each(nil, func(rec record, _ bool) error {
			if lines = append(lines, rec); len(lines) > t.rows+mostTitles {
				return fmt.Errorf("there are more labels than the %d rows", t.rows)
			}
			return nil
		})
	}
	switch {
	case in.startsWith(parquetMagic):
		lines, err = parquetLines(in, t.rows)
	case in.startsWith(zipMagic):
		err = withOnlySheet(in, collect)
	default:
		var text *records
		if text, err = newRecords(in); err == nil {
			err = collect(text)
		}
	}
	return lines, spaced, err
}

func withOnlySheet(in source, use func(*records) error) error {
	z, file, err := openZip(in)
	if err != nil {
		return err
	}
	if !isWorkbook(z) {
		return errors.New("labels cannot be read from an archive; save them with numpy.save")
	}
	return withWorkbook(file, func(book *excelize.File) error {
		sheets := filledSheets(book)
		if len(sheets) != 1 {
			return fmt.Errorf("a workbook of labels must have one sheet, and this has %d%s", len(sheets), listed(sheets))
		}
		return withSheet(book, sheets[0], use)
	})
}

// parquetLines returns a header and the rows, as pandas would write them in text.
func parquetLines(in source, rows int) (lines []record, err error) {
	const mostColumns = 16 // each is held as text
	defer blameFile("Parquet", &err)
	p, err := openParquet(in)
	switch {
	case err != nil:
		return nil, err
	case p.rows != rows:
		return nil, fmt.Errorf("there are %d labels for %d rows", p.rows, rows)
	case len(p.names) == 0 || len(p.names) > mostColumns:
		return nil, fmt.Errorf("a file of labels has from 1 to %d columns, and this has %d", mostColumns, len(p.names))
	}
	lines, err = p.records(rows)
	header := record{cells: p.names}
	if own := where(len(p.names), func(j int) bool { return !slices.Contains(p.index, j) }); len(own) == 1 {
		header.cells[own[0]] = "label"
	}
	return append([]record{header}, lines...), err
}

// withoutTitles keeps one line above the labels of the rows, if no line that
// this drops could be a label.
func withoutTitles(lines []record, rows int, o Options) []record {
	titles := max(0, len(lines)-rows-1)
	for _, line := range lines[:titles] {
		if _, err := o.Class(line.cells[len(line.cells)-1]); err == nil && len(line.cells) == len(lines[len(lines)-1].cells) {
			return lines
		}
	}
	return lines[titles:]
}
