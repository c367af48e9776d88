// Package table reads rows of numbers from CSV, NPY and NPZ files, as people
// and programs save them. Where a file can be read in two ways it is refused,
// with the place and the remedy: a silent misread would end in a false proof.
package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// Limits, checked before anything of that size is allocated.
const (
	maxBytes     = 16 << 30 // of a file, once decompressed
	maxValues    = 1 << 29  // rows times columns
	maxRows      = 1 << 24
	maxColumns   = 1 << 20
	maxLineBytes = 32 << 20
)

// Options say what is expected of a table.
type Options struct {
	// Shape is the shape of one input of the model.
	Shape []int
	// Class turns a label into a class. If it is nil, labels are left unread.
	Class func(label string) (int, error)
	// Names has a label for each class, for one-hot labels. Nil means their indices.
	Names []string
	// Label, ID and Ignore name the columns that are not features, as [Select] reads them.
	Label, ID string
	Ignore    []string
	// Columns, if not nil, lists the features in the model's order.
	Columns []string
	// Inputs, if not nil, has the model's own name for each feature. It serves
	// as Columns if the header has all of those names.
	Inputs []string
	// Like, if not nil, has the features' names in another table. If the header has
	// them all, they are the features, and no other column is looked for.
	Like []string
	// Array names the array of an NPZ file that holds the rows.
	Array string
	// Decimal is the decimal mark, '.' or ','. Zero takes it from the file.
	Decimal byte
	// SkipBad lists unreadable rows instead of failing on the first.
	SkipBad bool
}

func (o Options) features() int { return product(o.Shape) }

// A Table holds the rows of a file.
type Table struct {
	Columns []string    // the features' names; nil if the file gives none
	Rows    [][]float64 // finite; nil where a row was skipped
	Truth   []int       // each row's class, -1 if unreadable; nil without labels
	IDs     []string    // nil without an ID column
	Skipped []BadRow
	Notes   []string // what was inferred, for the user to check
}

// A BadRow is a row that could not be read.
type BadRow struct {
	Row    int
	Reason string
}

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zipMagic  = []byte("PK\x03\x04")
	npyMagic  = []byte("\x93NUMPY")
	errEmpty  = errors.New("the file is empty")
)

// Read reads a table, which may be gzipped. Its first bytes tell its format.
func Read(r io.Reader, o Options) (*Table, error) {
	in, err := open(r)
	if err != nil {
		return nil, err
	}
	var t *Table
	switch {
	case startsWith(in, npyMagic):
		t, err = readNPY(in, o)
	case startsWith(in, zipMagic):
		t, err = readNPZ(in, o)
	default:
		t, err = readCSV(in, o)
	}
	switch {
	case err != nil:
		return nil, err
	case len(t.Rows) == 0:
		return nil, errors.New("the file has no rows of data")
	case len(t.Rows) == len(t.Skipped):
		return nil, fmt.Errorf("no row can be read: %s", t.Skipped[0].Reason)
	}
	return t, nil
}

// open undoes gzip and applies the limit of size.
func open(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReader(r)
	if startsWith(in, gzipMagic) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip file: %w", err)
		}
		r = unzipped
	} else {
		r = in
	}
	in = bufio.NewReader(&capped{r: r})
	_, err := in.Peek(1)
	if errors.Is(err, io.EOF) {
		err = errEmpty
	}
	return in, err
}

func startsWith(in *bufio.Reader, magic []byte) bool {
	head, _ := in.Peek(len(magic))
	return bytes.Equal(head, magic)
}

// capped fails, rather than ends, beyond maxBytes.
type capped struct {
	r    io.Reader
	read int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if c.read += int64(n); c.read > maxBytes {
		return 0, fmt.Errorf("the file is over the limit of %d GiB", maxBytes>>30)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is truncated")
	}
	return n, err
}

// A row is what one record of a file gave.
type row struct {
	x     []float64
	truth int
	id    string
}

// add appends a row, or, if bad is not nil, skips it or fails as the options say.
func (t *Table) add(r row, bad error, roles *roles, o Options) error {
	if n := len(t.Rows); n >= maxRows || n*len(roles.features) >= maxValues {
		return errTooLarge
	}
	if bad != nil {
		if !o.SkipBad {
			return fmt.Errorf("%w (--skip-bad-rows lists such rows and goes on)", bad)
		}
		t.Skipped = append(t.Skipped, BadRow{Row: len(t.Rows), Reason: bad.Error()})
		r.x = nil
	}
	t.Rows = append(t.Rows, r.x)
	if roles.label >= 0 && o.Class != nil {
		t.Truth = append(t.Truth, r.truth)
	}
	if roles.id >= 0 {
		t.IDs = append(t.IDs, r.id)
	}
	return nil
}

var errTooLarge = fmt.Errorf("the table is over the limit of %d rows, %d columns or %d values", maxRows, maxColumns, maxValues)
