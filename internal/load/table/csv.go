package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The layout of a file is worked out from its first rows.
const (
	sampleRows  = 200
	sampleCells = 1 << 18
)

func readCSV(r io.Reader, o Options) (*Table, error) {
	in, err := newRecords(r)
	if err != nil {
		return nil, err
	}
	sample, err := readSample(in)
	if err != nil {
		return nil, err
	}
	header, body := findHeader(sample, o)
	if len(body) == 0 {
		return nil, errors.New("the file has no rows of data")
	}
	names := columnNames(header, body)
	roles, err := assign(names, body, o)
	if err != nil {
		return nil, err
	}
	numbers := numberReader{mark: o.Decimal, told: o.Decimal != 0}
	if in.delimiter != ';' {
		numbers.usual = '.'
	}
	numbers.learn(body, roles.features)

	t := &Table{Columns: roles.featureNames(), Notes: roles.notes}
	numbered := header.count(isText) == 0
	if header.cells != nil && numbered {
		t.Notes = append(t.Notes, fmt.Sprintf("line %d only numbers the columns, and is taken for the header", header.line))
	}
	if first := body[0]; header.cells == nil && len(body) > 1 && len(first.cells) > 2 && countsUp(len(first.cells), first.cell) {
		t.Notes = append(t.Notes, fmt.Sprintf("line %d is taken for a row; if it only numbers the columns, remove it", first.line))
	}
	if header.cells != nil && header.width < len(names) && !slices.Contains(roles.features, 0) {
		t.Notes = append(t.Notes, "the first column has no heading, and is taken for the rows' names")
	}
	return t, in.each(body, func(rec record) error {
		if !numbered && slices.Equal(rec.cells, header.cells) {
			return nil // files joined end to end repeat their header
		}
		row, bad := roles.read(rec, &numbers, o)
		return t.add(row, bad, roles, o)
	})
}

func readSample(in *records) ([]record, error) {
	const fewest = 12 // rows, however wide
	var sample []record
	for cells := 0; len(sample) < fewest || len(sample) < sampleRows && cells < sampleCells; {
		rec, err := in.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		sample, cells = append(sample, rec), cells+rec.width
	}
	if len(sample) == 0 {
		return nil, errEmpty
	}
	return sample, nil
}

// findHeader splits the first records into the header, if any, and the data.
// Titles above them are dropped. A line that may be a damaged row stays data.
func findHeader(sample []record, o Options) (header record, body []record) {
	width := usualWidth(sample)
	numbers := min(o.features(), width) // in a whole row
	wide := func(r record) bool { return len(r.cells) >= width-1 && r.count(isEmpty) <= len(r.cells)/2 }
	start := slices.IndexFunc(sample, func(r record) bool {
		return wide(r) && 2*r.count(isNumber) >= numbers && !namesColumns(r, o)
	})
	if start < 0 {
		start = len(sample)
	}
	// Of the lines above the data, the first of the widest is the header.
	found := -1
	for i, r := range sample[:start] {
		isHeader := wide(r) && (namesColumns(r, o) || 2*r.count(isText) > len(r.cells)-r.count(isEmpty))
		afterComment := found >= 0 && strings.HasPrefix(sample[found].cells[0], "#")
		if isHeader && (found < 0 || afterComment || namesColumns(r, o) || len(r.cells) > len(sample[found].cells)) {
			found = i
		}
	}
	if found < 0 && start < len(sample) && numbersColumns(sample[start], sample[start+1:]) {
		found = start
	}
	if found >= 0 {
		return sample[found], sample[found+1:]
	}
	isTitle := func(r record) bool { return !wide(r) && r.count(isText) > 0 }
	for start > 0 && isTitle(sample[0]) {
		sample, start = sample[1:], start-1
	}
	return record{}, sample
}

// usualWidth is the commonest number of cells, the larger in a tie.
func usualWidth(sample []record) int {
	seen, best := map[int]int{}, 0
	for _, r := range sample {
		n := len(r.cells)
		if seen[n]++; seen[n] > seen[best] || seen[n] == seen[best] && n > best {
			best = n
		}
	}
	return best
}

// namesColumns reports whether a line holds the name of a column that is asked for.
func namesColumns(r record, o Options) bool {
	asked := append([]string{"label", o.Label, o.ID}, o.Ignore...)
	return slices.ContainsFunc(r.cells, func(cell string) bool {
		return slices.ContainsFunc(asked, func(name string) bool { return strings.EqualFold(cell, name) }) && isText(cell)
	})
}

// numbersColumns recognises 0,1,2,..., which pandas writes for unnamed columns, and
// 1,2,3,..., perhaps before the label's name. A short run could be data, unless
// enough rows below it are not whole numbers.
func numbersColumns(r record, below []record) bool {
	const beyondChance = 8
	cells := r.cells
	if cells[0] == "" {
		cells = cells[1:]
	}
	if last := len(cells) - 1; last > 0 && labelName.MatchString(cells[last]) && len(cells[last]) > 1 {
		cells = cells[:last]
	}
	if !countsUp(len(cells), func(j int) string { return cells[j] }) {
		return false
	}
	if len(cells) < len(r.cells) || len(cells) >= beyondChance {
		return len(below) > 0
	}
	fractional := 0
	for _, b := range below {
		if b.count(isWhole) < b.count(isNumber) {
			fractional++
		}
	}
	return len(cells) > 1 && fractional*len(cells) >= beyondChance && 2*fractional > len(below)
}

// columnNames returns a name, perhaps empty, for each column of the data.
func columnNames(header record, body []record) []string {
	width := usualWidth(body)
	names := slices.Clone(header.cells)
	if len(names) > 0 && strings.HasPrefix(names[0], "#") { // numpy.savetxt
		if name := strings.TrimSpace(names[0][1:]); name != "" {
			names[0] = name
		} else if len(names) > width {
			names = names[1:]
		}
	}
	if header.width == width-1 && len(names) > 1 && len(body) > 1 && distinct(body, 0) {
		return append([]string{""}, names...) // R gives its row names no heading
	}
	return append(names, make([]string, max(0, width-len(names)))...)
}

// distinct reports whether column j holds text or whole numbers that never repeat.
func distinct(body []record, j int) bool {
	seen := map[string]bool{}
	return every(body, j, func(cell string) bool {
		fresh := !seen[cell]
		seen[cell] = true
		return fresh && (isText(cell) || isWhole(cell))
	})
}

// read takes a row from a record. With an error, the row's ID and class may still be set.
func (r *roles) read(rec record, numbers *numberReader, o Options) (row, error) {
	out := row{truth: -1}
	if r.id >= 0 {
		out.id = strings.Clone(rec.cell(r.id))
	}
	if len(rec.cells) > len(r.names) || rec.width < len(r.names) {
		// A cell too few or too many shifts the others into the wrong columns.
		return out, fmt.Errorf("line %d: the table has %d columns, but this line has %d", rec.line, len(r.names), len(rec.cells))
	}
	var badLabel error
	if r.label >= 0 && o.Class != nil {
		if out.truth, badLabel = o.Class(rec.cell(r.label)); badLabel != nil {
			out.truth, badLabel = -1, fmt.Errorf("line %d, %s: %w", rec.line, r.column(r.label), badLabel)
		}
	}
	out.x = make([]float64, len(r.features))
	for i, j := range r.features {
		var err error
		if out.x[i], err = numbers.read(rec.cell(j)); err != nil {
			return out, fmt.Errorf("line %d, %s: %w", rec.line, r.column(j), err)
		}
	}
	return out, badLabel
}
