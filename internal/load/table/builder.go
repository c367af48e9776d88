package table

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A builder fills in a table whose columns have their roles.
type builder struct {
	*Table
	roles   *roles
	options Options
	numbers numberReader
	codes   []map[string]int // for each feature, the index of each category
	// padded, in a text file, is codes for the known texts without the space around them,
	// since such space may be the file's layout. Other formats hold text exactly.
	padded   []map[string]int
	repadded bool              // a cell has been found only in padded
	seen     map[string]string // one copy of each kept text
	encoded  []byte
}

func (t *Table) newBuilder(r *roles, o Options) *builder {
	t.Columns, t.Notes = r.featureNames(), append(t.Notes, r.notes...)
	if r.id >= 0 {
		t.IDName = r.names[r.id]
	}
	if r.label >= 0 {
		t.LabelName = r.names[r.label]
	}
	if o.Kinds != nil {
		t.Categories = make([][]string, len(o.Kinds))
	}
	t.Texts = map[string][]string{}
	b := &builder{
		Table: t, roles: r, options: o, numbers: numberReader{mark: o.Decimal, told: o.Decimal != 0},
		codes: make([]map[string]int, len(o.Kinds)), seen: map[string]string{},
	}
	for k, known := range o.Known {
		b.codes[k], t.Categories[k] = map[string]int{}, slices.Clone(known.Names)
		for _, text := range known.Missing {
			b.codes[k][text] = missingCode
		}
		for code, text := range known.Names {
			b.codes[k][text] = code
		}
	}
	return b
}

// allowPadding lets a cell that is no category stand for one that differs only in the space around it.
func (b *builder) allowPadding() {
	b.padded = make([]map[string]int, len(b.codes))
	for k, known := range b.options.Known {
		b.padded[k] = map[string]int{}
		for _, text := range slices.Concat(known.Missing, known.Names) {
			bare := strings.TrimSpace(text)
			if _, taken := b.padded[k][bare]; !taken || text == bare {
				b.padded[k][bare] = b.codes[k][text]
			}
		}
	}
}

const missingCode = -1

// value reads a cell of feature k, with any space that stands around it.
func (b *builder) value(k int, cell string) (float64, error) {
	kind := b.options.kind(k)
	if kind == Category {
		x := b.category(k, cell)
		if err := b.accept(k, x); err != nil {
			return x, fmt.Errorf("%s: %w", quote(cell), err)
		}
		return x, nil
	}
	if cell = strings.TrimSpace(cell); kind == Optional && isMissing(cell) {
		return math.NaN(), nil
	}
	x, err := b.numbers.read(cell)
	if err != nil {
		return x, err
	}
	return x, b.accept(k, x)
}

func (b *builder) accept(k int, x float64) error {
	if b.options.Accept == nil {
		return nil
	}
	return b.options.Accept(k, x)
}

func (b *builder) category(k int, cell string) float64 {
	code, known := b.codes[k][cell]
	if !known && b.padded != nil {
		bare := strings.TrimSpace(cell)
		if code, known = b.padded[k][bare]; !known {
			cell = bare
			code, known = b.codes[k][cell]
		} else if code != missingCode && !b.repadded {
			b.repadded = true
			b.note("%s: %s is read as the model's category %s, though a runtime would tell them apart by their spaces",
				b.roles.column(b.roles.features[k]), quote(cell), quote(b.Categories[k][code]))
		}
	}
	if !known {
		if b.codes[k] == nil {
			b.codes[k] = map[string]int{}
		}
		cell, code = strings.Clone(cell), len(b.Categories[k])
		b.codes[k][cell], b.Categories[k] = code, append(b.Categories[k], cell)
	}
	if code == missingCode {
		return math.NaN()
	}
	return float64(code)
}

// fits reports whether x can be the value of feature k.
func (b *builder) fits(k int, x float64) bool {
	return math.Abs(x) <= math.MaxFloat64 && b.accept(k, x) == nil || math.IsNaN(x) && b.options.kind(k) == Optional
}

// A place is a line of text or a row of an array, for messages.
type place struct {
	unit   string
	number int
}

func (b *builder) errorAt(at place, column int, err error) error {
	return fmt.Errorf("%s %d, %s: %w", at.unit, at.number, b.roles.column(column), err)
}

// add counts a row, and takes its ID, label and kept text from its cells. If bad
// is not nil, or the label is no class, it skips the row or fails.
func (b *builder) add(at place, cell func(j int) string, bad error) error {
	r, i := b.roles, b.rows
	if b.rows++; i >= maxRows || i*len(r.features) >= maxValues {
		return errTooLarge
	}
	if r.id >= 0 {
		b.IDs = append(b.IDs, strings.Clone(cell(r.id)))
	}
	for ref, j := range r.kept {
		b.Texts[ref] = append(b.Texts[ref], b.shared(cell(j)))
	}
	if r.label >= 0 && b.options.Class != nil {
		class, err := b.options.Class(cell(r.label))
		if err != nil {
			if class = -1; bad == nil {
				bad = b.errorAt(at, r.label, err)
			}
		}
		b.Truth = append(b.Truth, class)
	}
	if bad != nil {
		return b.skip(i, bad, b.options)
	}
	return nil
}

// shared saves memory where a column has few distinct cells, as one of groups does.
func (b *builder) shared(cell string) string {
	const mostShared = 1 << 16
	text, ok := b.seen[cell]
	if !ok {
		if text = strings.Clone(cell); len(b.seen) < mostShared {
			b.seen[text] = text
		}
	}
	return text
}

// store appends features to the copy that [builder.useStored] ends.
func (b *builder) store(s *scratch, values []float64) error {
	b.encoded = b.encoded[:0]
	for _, x := range values {
		b.encoded = binary.LittleEndian.AppendUint64(b.encoded, math.Float64bits(x))
	}
	_, err := s.Write(b.encoded)
	return err
}

// useStored makes the table read its rows from s.
func (b *builder) useStored(s *scratch, byColumn bool) error {
	data, err := s.contents()
	b.features = indices(len(b.roles.features))
	b.values = &matrix{element: element{'f', 8, binary.LittleEndian}, data: data, rows: b.rows, columns: len(b.features)}
	if byColumn {
		b.values.places = b.features
	}
	return err
}
