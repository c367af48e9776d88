// Package table reads rows of numbers from CSV, xlsx, Parquet, NPY and NPZ files,
// as people and programs save them. Where a file can be read in two ways it is
// refused, with the place and the remedy: a silent misread would end in a false proof.
package table

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// Limits, checked before anything of that size is allocated.
const (
	maxBytes     = 16 << 30 // of a file, once decompressed
	maxValues    = 1 << 29  // rows times columns
	maxRows      = 1 << 24
	maxSkipped   = 1 << 20
	maxColumns   = 1 << 20
	maxLineBytes = 32 << 20
)

var errTooLarge = fmt.Errorf("the table is over the limit of %d rows, %d columns or %d values", maxRows, maxColumns, maxValues)

// Options say what is expected of a table.
type Options struct {
	// Shape is the shape of one input of the model.
	Shape []int
	// Kinds, if not nil, says what each feature holds.
	Kinds []Kind
	// Known, if not nil, has for each feature the texts whose values are fixed beforehand.
	Known []Known
	// Accept, if not nil, says why a value cannot be that of a feature.
	Accept func(feature int, x float64) error
	// Class turns a label into a class. If it is nil, labels are left unread.
	Class func(label string) (int, error)
	// Names has a label for each class, for one-hot labels. Nil means their indices.
	Names []string
	// Label, ID and Ignore name the columns that are not features, as [Select] reads them.
	Label, ID string
	Ignore    []string
	// Keep names columns, features or not, whose text is wanted.
	Keep []string
	// Columns, if not nil, lists the features in the model's order.
	Columns []string
	// Inputs, if not nil, has the model's own name for each feature. It serves
	// as Columns if the header has all of those names.
	Inputs []string
	// Like, if not nil, has the features' names in another table. If the header has
	// them all, they are the features, and no other column is looked for.
	Like []string
	// Array names the array of an NPZ file that holds the rows, and Sheet the sheet of a workbook.
	Array, Sheet string
	// Header says whether a text file or a sheet has one.
	Header Header
	// Decimal is the decimal mark, '.' or ','. Zero takes it from the file.
	Decimal byte
	// SkipBad lists unreadable rows instead of failing on the first.
	SkipBad bool
}

func (o Options) features() int { return product(o.Shape) }

func (o Options) kind(feature int) Kind {
	if o.Kinds == nil {
		return Number
	}
	return o.Kinds[feature]
}

// A Kind says what the cells of a feature hold.
type Kind uint8

// The kinds of feature.
const (
	Number   Kind = iota // a finite number
	Optional             // a finite number, or NaN where it is missing
	Category             // any text; the value is its index in [Table.Categories]
)

// Known holds the texts of a [Category] that come first, and those that are read as NaN.
// A cell must match exactly, but in a text file one that does not may differ in the space around it.
type Known struct{ Names, Missing []string }

// A Table has checked every row of a file, and reads their features on demand.
type Table struct {
	Columns    []string            // the features' names; nil if the file gives none
	Truth      []int               // each row's class, -1 if unreadable; nil without labels
	IDs        []string            // nil without an ID column
	IDName     string              // the heading of that column
	LabelName  string              // the heading of the label column
	Texts      map[string][]string // the cells of each column of [Options.Keep]
	Categories [][]string          // for each feature, its distinct cells if it is a [Category]
	Skipped    map[int]string      // why each of these rows could not be read
	Notes      []string            // what was inferred, for the user to check

	rows     int
	values   *matrix
	features []int // their columns in values
	scratch  []*scratch
}

// Read reads a table, which may be gzipped. Its first bytes tell its format.
func Read(r io.Reader, o Options) (*Table, error) { return read(r, nil, o) }

// ReadFile is [Read] for a regular file, which must stay open until the table is closed.
func ReadFile(f *os.File, o Options) (*Table, error) {
	file, err := inPlace(f)
	if err != nil {
		return nil, err
	}
	return read(io.NewSectionReader(file, 0, file.Size()), file, o)
}

func read(r io.Reader, file *io.SectionReader, o Options) (*Table, error) {
	t := &Table{Skipped: map[int]string{}}
	in, err := t.open(r, file)
	switch {
	case err != nil:
	case in.startsWith(npyMagic):
		err = t.readNPY(in, o)
	case in.startsWith(zipMagic):
		err = t.readZip(in, o)
	case in.startsWith(parquetMagic):
		err = t.readParquet(in, o)
	default:
		err = t.readCSV(in, o)
	}
	if err == nil {
		err = t.checkSomeRow()
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

var errNoRows = errors.New("the file has no rows of data")

func (t *Table) checkSomeRow() error {
	switch t.rows {
	case 0:
		return errNoRows
	case len(t.Skipped):
		return fmt.Errorf("no row can be read: %s", t.Skipped[0])
	}
	return nil
}

// Len is the number of rows, the skipped ones included.
func (t *Table) Len() int { return t.rows }

// Row returns the features of row i in x, which it grows if need be, or nil if
// the row was skipped. It is safe for concurrent use, and fastest in rising order.
func (t *Table) Row(i int, x []float64) ([]float64, error) {
	if _, skipped := t.Skipped[i]; skipped {
		return nil, nil
	}
	x = slices.Grow(x[:0], len(t.features))[:len(t.features)]
	return x, t.values.numbers(i, t.features, x)
}

// All returns every row, with nil for a skipped one, and closes the table.
func (t *Table) All() (rows [][]float64, err error) {
	rows = make([][]float64, t.rows)
	for i := 0; i < t.rows && err == nil; i++ {
		rows[i], err = t.Row(i, nil)
	}
	return rows, errors.Join(err, t.Close())
}

// Close frees the table's temporary files. No row can be read afterwards.
func (t *Table) Close() (err error) {
	for _, s := range t.scratch {
		err = errors.Join(err, s.close())
	}
	t.scratch = nil
	return err
}

func (t *Table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// skip lists row i as unreadable, or fails, as the options say.
func (t *Table) skip(i int, bad error, o Options) error {
	switch _, listed := t.Skipped[i]; {
	case !o.SkipBad:
		return fmt.Errorf("%w (`SkipBadRows` lists such rows and goes on)", bad)
	case len(t.Skipped) >= maxSkipped:
		return fmt.Errorf("over the limit of %d rows cannot be read, such as %w", maxSkipped, bad)
	case !listed:
		t.Skipped[i] = bad.Error()
	}
	return nil
}
