package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A record is a line of a text table or a row of a sheet, split into trimmed cells.
type record struct {
	line  int
	cells []string // without the empty ones at the end
	width int      // with them
	// untrimmed has the cells as they are written, if any has space around it.
	untrimmed []string
	// blanks are the lines just above it that have several cells, all empty.
	blanks []int
}

func (r record) cell(j int) string {
	if j < len(r.cells) {
		return r.cells[j]
	}
	return ""
}

// exact is cell j with the space around it.
func (r record) exact(j int) string {
	if j < len(r.untrimmed) {
		return r.untrimmed[j]
	}
	return r.cell(j)
}

func (r record) count(holds func(string) bool) int {
	n := 0
	for _, cell := range r.cells {
		if holds(cell) {
			n++
		}
	}
	return n
}

// records yields the lines of a table that are not empty.
type records struct {
	read      func() (record, error) // any line, untrimmed
	delimiter byte                   // 0 in a sheet
	ending    []record               // the empty lines after the last record
}

const (
	sniffBytes = 64 << 10
	// fieldMark stands in for the delimiter, whichever that is.
	fieldMark = 0x1f
)

// excelHint is the first line by which Excel is told the delimiter.
var excelHint = regexp.MustCompile(`(?i)^"?sep=([;,|\t ])"?[;,\t]*`)

func newRecords(r io.Reader) (*records, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), sniffBytes)
	head, err := text.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New("not a CSV, xlsx, Parquet, NPY or NPZ file; text must be UTF-8, or UTF-16 with a byte-order mark")
	}
	if hint := excelHint.FindSubmatch(head); hint != nil {
		delimiter := hint[1][0]
		_, err := text.Discard(len(hint[0]))
		return split(text, delimiter), err
	}
	return split(text, sniff(head)), nil
}

// sniff returns the delimiter under which most cells are numbers. The comma
// comes late, and so loses ties, because it also splits decimal commas.
func sniff(head []byte) byte {
	best, bestScore := byte(','), 0
	for _, delimiter := range []byte("\t;|, ") {
		if bytes.IndexByte(head, delimiter) < 0 {
			continue
		}
		score := 0
		for in, lines := split(bytes.NewReader(head), delimiter), 0; lines < 50; lines++ {
			rec, err := in.next()
			if errors.Is(err, io.EOF) {
				break
			}
			if rec.width > 1 {
				score += rec.count(isNumber)
			}
			if delimiter != ' ' {
				score += rec.width / 100 // the header of a wide table may be all that is seen
			}
		}
		if delimiter == ' ' {
			score /= 2 // "1, 2, 3" and "a b,1" are not set off by spaces
		}
		if score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best
}

func split(text io.Reader, delimiter byte) *records {
	in := csv.NewReader(&tidy{in: text, delimiter: delimiter, fresh: true})
	in.Comma, in.FieldsPerRecord = fieldMark, -1
	return &records{delimiter: delimiter, read: func() (record, error) {
		cells, err := in.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return record{}, fmt.Errorf("line %d: %w", bad.StartLine, bad.Err)
		}
		if err != nil {
			return record{}, err
		}
		line, _ := in.FieldPos(0)
		return record{line: line, cells: cells, width: len(cells)}, nil
	}}
}

// next returns io.EOF after the last record.
func (r *records) next() (record, error) {
	var empty []record
	for {
		rec, err := r.read()
		if err != nil {
			r.ending = append(r.ending, empty...)
			return record{}, err
		}
		filled := 0
		for j, cell := range rec.cells {
			bare := strings.TrimSpace(cell)
			if len(bare) < len(cell) && rec.untrimmed == nil {
				rec.untrimmed = slices.Clone(rec.cells)
			}
			if rec.cells[j] = bare; bare != "" {
				filled = j + 1
			}
		}
		if filled > 0 {
			rec.cells, rec.blanks = rec.cells[:filled], linesOfCells(empty, 2)
			return rec, nil
		}
		if len(empty) < maxSkipped {
			empty = append(empty, record{line: rec.line, width: rec.width})
		}
	}
}

// linesOfCells returns the lines of the records that have at least so many cells.
func linesOfCells(records []record, least int) (lines []int) {
	for _, rec := range records {
		if rec.width >= least {
			lines = append(lines, rec.line)
		}
	}
	return lines
}

// each calls visit with the records already read, and then with the rest.
func (r *records) each(read []record, visit func(rec record, last bool) error) error {
	next := func() (rec record, err error) {
		if len(read) == 0 {
			return r.next()
		}
		rec, read = read[0], read[1:]
		return rec, nil
	}
	rec, err := next()
	for err == nil {
		current := rec
		rec, err = next()
		if err := visit(current, errors.Is(err, io.EOF)); err != nil {
			return err
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// tidy rewrites text into what encoding/csv accepts: every line ends in LF,
// delimiters become fieldMark, and no spaces stand around a quoted cell.
type tidy struct {
	in        io.Reader
	delimiter byte

	fresh, quoted, closed bool // at the start of a cell, inside quotes, just past them
	afterCR               bool
	length, cells         int // of the record so far

	indent []byte       // the space that starts this cell, held until it is known that no quote follows
	out    bytes.Buffer // rewritten, and not yet read
	err    error        // of in
}

func (t *tidy) Read(p []byte) (int, error) {
	for t.out.Len() == 0 {
		if t.err != nil || len(p) == 0 {
			return 0, t.err
		}
		var n int
		n, t.err = t.in.Read(p)
		out := t.out.AvailableBuffer()
		for _, c := range p[:n] {
			if out = t.step(out, c); t.length > maxLineBytes || t.cells > maxColumns {
				return 0, fmt.Errorf("a line is over the limit of %d MiB or %d columns", maxLineBytes>>20, maxColumns)
			}
		}
		t.out.Write(out)
	}
	return t.out.Read(p)
}

// step appends what becomes of the next byte.
func (t *tidy) step(out []byte, c byte) []byte {
	t.length++
	wasCR := t.afterCR
	if t.afterCR = c == '\r'; t.afterCR {
		c = '\n'
	} else if wasCR && c == '\n' {
		return out
	}
	switch {
	case t.quoted:
		t.quoted, t.closed = c != '"', c == '"'
	case c == '\n':
		if t.cells == 0 {
			t.indent = t.indent[:0]
		}
		t.fresh, t.closed, t.length, t.cells = true, false, 0, 0
	case c == t.delimiter && c == ' ' && t.fresh:
		return out
	case c == t.delimiter:
		t.fresh, t.closed, c = true, false, fieldMark
		t.cells++
	case (c == ' ' || c == '\t') && t.fresh:
		t.indent = append(t.indent, c)
		return out
	case c == ' ' && t.closed:
		return out
	case c == '"' && (t.fresh || t.closed):
		t.fresh, t.quoted, t.indent = false, true, t.indent[:0]
	default:
		t.fresh, t.closed = false, false
	}
	if len(t.indent) > 0 {
		out, t.indent = append(out, t.indent...), t.indent[:0]
	}
	return append(out, c)
}
