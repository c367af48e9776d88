package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// ReadLabels sets each row's class from a file of labels: an NPY array, which
// may be one-hot, or text with one label to a line.
func (t *Table) ReadLabels(r io.Reader, o Options) error {
	in, err := open(r)
	if err != nil {
		return err
	}
	var labels []string
	if startsWith(in, npyMagic) {
		labels, err = arrayLabels(in, len(t.Rows), o.Names)
	} else {
		labels, err = textLabels(in, len(t.Rows), o)
	}
	if err != nil {
		return err
	}
	if len(labels) != len(t.Rows) {
		return fmt.Errorf("there are %d labels for %d rows", len(labels), len(t.Rows))
	}
	t.Truth = make([]int, len(labels))
	for i, label := range labels {
		t.Truth[i], err = o.Class(label)
		if err != nil && t.Rows[i] != nil {
			if err = fmt.Errorf("the label of row %d: %w", i, err); !o.SkipBad {
				return err
			}
			t.Rows[i], t.Skipped = nil, append(t.Skipped, BadRow{Row: i, Reason: err.Error()})
		}
		if err != nil {
			t.Truth[i] = -1
		}
	}
	slices.SortFunc(t.Skipped, func(a, b BadRow) int { return a.Row - b.Row })
	return nil
}

func arrayLabels(r io.Reader, rows int, names []string) ([]string, error) {
	a, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	shape := axes(a.shape)
	if len(shape) > 2 || len(shape) == 2 && a.isText() || len(shape) > 0 && shape[0] != rows {
		return nil, fmt.Errorf("an array of shape %s is not a list of labels for %d rows", tuple(a.shape), rows)
	}
	if err := a.readData(r); err != nil {
		return nil, err
	}
	if len(shape) == 2 && len(a.data) > 0 {
		return oneHotLabels(a, shape[0], shape[1], names)
	}
	labels := make([]string, product(shape))
	for k := range labels {
		labels[k] = a.text(k)
	}
	return labels, nil
}

// oneHotLabels takes column j for class j, whatever number that class is named by.
func oneHotLabels(a *array, rows, classes int, names []string) ([]string, error) {
	if names != nil && len(names) != classes {
		return nil, fmt.Errorf("an array of shape %s cannot hold one-hot labels of %d classes", tuple(a.shape), len(names))
	}
	labels := make([]string, rows)
	for i := range labels {
		hot := where(classes, func(j int) bool { return a.number(i*classes+j) != 0 })
		if len(hot) != 1 || a.number(i*classes+hot[0]) != 1 {
			return nil, fmt.Errorf("an array of shape %s must be one-hot to hold labels, and row %d is not", tuple(a.shape), i)
		}
		if labels[i] = strconv.Itoa(hot[0]); names != nil {
			labels[i] = names[hot[0]]
		}
	}
	return labels, nil
}

// textLabels reads one column, or one line, of labels. Titles, a header and pandas' index may come with them.
func textLabels(r io.Reader, rows int, o Options) ([]string, error) {
	in, err := newRecords(r)
	if err != nil {
		return nil, err
	}
	const mostTitles = 50
	var lines []record
	err = in.each(nil, func(rec record) error {
		if lines = append(lines, rec); len(lines) > rows+mostTitles {
			return fmt.Errorf("there are more labels than the %d rows", rows)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0:
		return nil, errEmpty
	case len(lines) == 1:
		return lines[0].cells, nil
	}
	lines = withoutTitles(lines, rows, o)
	first := lines[0]
	column := slices.IndexFunc(first.cells, labelName.MatchString)
	if column < 0 {
		if column = len(first.cells) - 1; first.count(isEmpty) < column && in.delimiter != ' ' {
			return nil, errors.New(`the file has several columns, and none is named "label"`)
		}
	}
	// pandas heads an unnamed series with 0, which could also be one label too many.
	if _, err := o.Class(first.cell(column)); len(lines) > rows && (err != nil || first.cells[0] == "") {
		lines = lines[1:]
	}
	labels := make([]string, len(lines))
	for i, rec := range lines {
		if labels[i] = rec.cell(column); in.delimiter == ' ' {
			labels[i] = strings.Join(rec.cells, " ")
		}
	}
	return labels, nil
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
