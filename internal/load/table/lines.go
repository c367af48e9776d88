package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// The layout of a file is worked out from its first rows.
const (
	sampleRows  = 200
	sampleCells = 1 << 18
	leastSample = 12 // rows, however wide
)

func (t *Table) readCSV(r io.Reader, o Options) error {
	in, err := newRecords(r)
	if err != nil {
		return err
	}
	return t.readLines(in, o)
}

// A lineReader turns the records of a text file or a sheet into rows.
type lineReader struct {
	*builder
	layout
	stored  *scratch
	x       []float64
	totals  totals
	suspect suspect // the last one

	previous                   int   // the line of the last record
	blanks, summaries, headers []int // lines that were left out
	repeats, doubted           []int // rows that look like the header, and like a total
	afterSummary               bool  // the last record summed up others
}

func (t *Table) readLines(in *records, o Options) error {
	l, roles, err := readLayout(in, o)
	if err != nil {
		return err
	}
	r := &lineReader{builder: t.newBuilder(roles, o), layout: l, stored: t.newScratch(), x: make([]float64, o.features()), previous: l.header.line}
	t.Notes = append(t.Notes, l.notes(o)...)
	if l.header.cells != nil && l.header.width < len(roles.names) && !slices.Contains(roles.features, 0) {
		t.note("the first column has no heading, and is taken for the rows' names")
	}
	if in.delimiter != 0 {
		r.allowPadding()
	}
	if in.delimiter != ';' {
		r.numbers.usual = '.'
	}
	r.numbers.learn(l.body, roles.numeric(o))
	if err := in.each(l.body, r.visit); err != nil {
		return err
	}
	r.noteLeftOut(linesOfCells(in.ending, min(2, len(roles.names))))
	return r.useStored(r.stored, false)
}

// readLayout reads the first records, and gives the columns their roles.
func readLayout(in *records, o Options) (layout, *roles, error) {
	var sample []record
	for cells := 0; len(sample) < leastSample || len(sample) < sampleRows && cells < sampleCells; {
		rec, err := in.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return layout{}, nil, err
		}
		sample, cells = append(sample, rec), cells+len(rec.cells)
	}
	if len(sample) == 0 {
		return layout{}, nil, errEmpty
	}
	l := findHeader(sample, o)
	if len(l.body) == 0 {
		return l, nil, errNoRows
	}
	roles, err := assign(columnNames(l.header, l.body), l.body, nil, o)
	if err != nil && l.header.cells == nil && o.Header == GuessHeader {
		err = fmt.Errorf("%w\nLine %d is taken for a row; if it is a header, give `Header: yes`", err, l.body[0].line)
	}
	return l, roles, err
}

// visit adds a record as a row, unless it is something else.
func (r *lineReader) visit(rec record, last bool) error {
	if len(r.blanks) < maxSkipped {
		r.blanks = append(r.blanks, r.blanksAbove(rec)...)
	}
	r.previous = rec.line
	if repeated, err := r.repeatsHeader(rec); repeated || err != nil {
		return err
	}
	at, cell, exact := place{"line", rec.line}, rec.cell, rec.exact
	var bad error
	if len(rec.cells) > len(r.roles.names) || rec.width < len(r.roles.names) {
		// A cell too few or too many shifts the others into the wrong columns.
		bad = fmt.Errorf("line %d: the table has %d columns, but this line has %d", rec.line, len(r.roles.names), len(rec.cells))
		cell = func(j int) string {
			if j != r.roles.id {
				return ""
			}
			return rec.cell(j)
		}
		exact = cell
	}
	for k, j := range r.roles.features {
		var err error
		if r.x[k], err = r.value(k, exact(j)); err != nil && bad == nil {
			bad = r.errorAt(at, j, err)
		}
	}
	if r.afterSummary = r.sumsUp(rec, bad == nil, last); r.afterSummary {
		r.summaries = append(r.summaries, rec.line)
		return nil
	}
	if bad == nil {
		r.totals.add(r.x)
	}
	return errors.Join(r.add(at, cell, bad), r.store(r.stored, r.x))
}

// blanksAbove returns the lines just above rec that could be rows of missing values.
func (r *lineReader) blanksAbove(rec record) []int {
	if len(r.roles.names) > 1 {
		return rec.blanks
	}
	var lines []int // in a table of one column such a row is an empty line
	for line := r.previous + 1; line < rec.line && r.previous > 0 && len(lines) < maxSkipped; line++ {
		lines = append(lines, line)
	}
	return lines
}

// repeatsHeader recognises where files were joined end to end.
func (r *lineReader) repeatsHeader(rec record) (bool, error) {
	const beyondChance = 4 // numbers that equal the header's
	header := r.header.cells
	switch {
	case len(rec.cells) != len(header):
		return false, nil
	case r.numbered && !slices.Equal(rec.cells, header):
		return false, nil
	case r.numbered && len(header) < beyondChance && r.header.count(isNumber) == len(header):
		r.repeats = append(r.repeats, rec.line)
		return false, nil
	case r.numbered:
		r.headers = append(r.headers, rec.line)
		return true, nil
	case slices.Equal(rec.cells, header):
		return true, nil
	case slices.Contains(header, rec.cells[len(header)-1]) && slices.Equal(slices.Sorted(slices.Values(rec.cells)), slices.Sorted(slices.Values(header))):
		return false, fmt.Errorf("line %d repeats the header in another order, so the columns below it are not those above", rec.line)
	}
	return false, nil
}

func (r *lineReader) noteLeftOut(ending []int) {
	if r.blanks != nil {
		r.note("empty and left out, so that later rows move up: %s. If that is a row of missing values, write NaN in its cells", lineList(r.blanks))
	}
	if ending != nil {
		r.note("empty and left out, after the last row: %s. If that is a row of missing values, write NaN in its cells", lineList(ending))
	}
	if r.doubted != nil {
		r.note("named like a total or an average, but taken for a row: %s", lineList(r.doubted))
	}
	r.noteSuspect()
	if r.summaries != nil {
		r.note("taken for a total or an average of other rows, and left out: %s", lineList(r.summaries))
	}
	if r.headers != nil {
		r.note("equal to the header, and left out: %s", lineList(r.headers))
	}
	if r.repeats != nil {
		r.note("equal to the header, but taken for a row: %s", lineList(r.repeats))
	}
}

// lineList names the first few lines.
func lineList(lines []int) string {
	const shown = 5
	var words []string
	for _, line := range lines[:min(len(lines), shown)] {
		words = append(words, "line "+strconv.Itoa(line))
	}
	if len(lines) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(lines)-shown)
	}
	return strings.Join(words, ", ")
}
