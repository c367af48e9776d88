package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/tubular/tubular/internal/message"
)

// A parquetFile is read one column at a time, since reading by rows would hold
// a page of every column in memory.
type parquetFile struct {
	rows    int
	names   []string
	columns []parquetColumn
	index   []int // the columns that hold pandas' index
}

func openParquet(in source) (*parquetFile, error) {
	content, err := in.whole()
	if err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, fmt.Errorf("damaged or truncated Parquet file: %w", err)
	}
	if file.NumRows() < 0 || file.NumRows() > maxRows {
		return nil, errTooLarge
	}
	p := &parquetFile{rows: int(file.NumRows())}
	halves, pages := halfColumns(file), new(unpacker)
	for _, c := range file.Root().Columns() {
		p.names = append(p.names, strings.TrimSpace(c.Name()))
		p.columns = append(p.columns, newParquetColumn(c, halves[c.Name()]))
		for _, group := range file.Metadata().RowGroups {
			if c.Leaf() && !c.Repeated() {
				if err := pages.checkPages(content, &group.Columns[c.Index()].MetaData, p.rows); err != nil {
					return nil, fmt.Errorf("damaged Parquet file: column %s: %w", quote(c.Name()), err)
				}
			}
		}
	}
	var pandas struct {
		Index []json.RawMessage `json:"index_columns"` // names, or the description of a range
	}
	if text, ok := file.Lookup("pandas"); ok && json.Unmarshal([]byte(text), &pandas) == nil {
		for _, item := range pandas.Index {
			var name string
			if json.Unmarshal(item, &name) == nil && slices.Contains(p.names, name) {
				p.index = append(p.index, slices.Index(p.names, name))
			}
		}
	}
	return p, nil
}

// each calls visit with the first n values of column j.
func (p *parquetFile) each(j, n int, visit func(i int, v parquet.Value) error) error {
	c := p.columns[j]
	if !c.Leaf() || c.Repeated() {
		return fmt.Errorf("column %s holds lists or records; give each number a column of its own", quote(p.names[j]))
	}
	pages := c.Pages()
	defer pages.Close()
	values := make([]parquet.Value, min(n, 1024))
	for i := 0; i < n; {
		page, err := pages.ReadPage()
		if err != nil {
			return fmt.Errorf("damaged Parquet file: column %s ends after %d of %d rows: %w", quote(p.names[j]), i, p.rows, err)
		}
		for in := page.Values(); i < n && err == nil; {
			var read int
			read, err = in.ReadValues(values[:min(len(values), n-i)])
			for _, v := range values[:read] {
				if err := visit(i, v); err != nil {
					return err
				}
				i++
			}
		}
		if parquet.Release(page); err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("damaged Parquet file: column %s: %w", quote(p.names[j]), err)
		}
	}
	return nil
}

// texts returns the first n cells of column j.
func (p *parquetFile) texts(j, n int) (cells []string, err error) {
	err = p.each(j, n, func(_ int, v parquet.Value) error {
		cells = append(cells, p.columns[j].text(v))
		return nil
	})
	return cells, err
}

// records returns the first n rows as text.
func (p *parquetFile) records(n int) ([]record, error) {
	rows := make([]record, n)
	for j, c := range p.columns {
		cells, err := slices.Repeat([]string{"[…]"}, n), error(nil)
		if c.Leaf() && !c.Repeated() {
			cells, err = p.texts(j, n)
		}
		if err != nil {
			return nil, err
		}
		for i, cell := range cells {
			rows[i].cells = append(rows[i].cells, cell)
		}
	}
	return rows, nil
}

func (t *Table) readParquet(in source, o Options) (err error) {
	defer blameFile("Parquet", &err)
	p, err := openParquet(in)
	if err != nil || p.rows == 0 {
		return err
	}
	if p.rows*o.features() > maxValues {
		return errTooLarge
	}
	sample, err := p.records(min(p.rows, sampleRows, max(leastSample, sampleCells/max(1, len(p.names)))))
	if err != nil {
		return err
	}
	roles, err := assign(p.names, sample, p.index, o)
	if err != nil {
		if j := slices.IndexFunc(p.columns, func(c parquetColumn) bool { return !c.Leaf() }); j >= 0 {
			err = fmt.Errorf("%w\nColumn %s holds lists or records; give each number a column of its own", err, quote(p.names[j]))
		}
		return err
	}
	b, stored := t.newBuilder(roles, o), t.newScratch()
	b.numbers.learn(sample, slices.DeleteFunc(roles.numeric(o), func(j int) bool { return p.columns[j].number != nil }))
	b.numbers.usual = '.'
	for k := range roles.features {
		if err := p.storeFeature(b, k, stored); err != nil {
			return err
		}
	}
	if err := p.addRows(b); err != nil {
		return err
	}
	return b.useStored(stored, true)
}

// storeFeature copies the column of feature k.
func (p *parquetFile) storeFeature(b *builder, k int, stored *scratch) error {
	j := b.roles.features[k]
	c, chunk := p.columns[j], make([]float64, 0, min(p.rows, 1024))
	numeric := c.number != nil && b.options.kind(k) != Category
	return p.each(j, p.rows, func(i int, v parquet.Value) (err error) {
		var x float64
		if numeric && !v.IsNull() {
			x = c.number(v)
		}
		if !numeric || v.IsNull() || !b.fits(k, x) {
			if x, err = b.value(k, c.exact(v)); err != nil {
				err = b.skip(i, b.errorAt(place{"row", i}, j, err), b.options)
			}
		}
		if chunk = append(chunk, x); err == nil && (len(chunk) == cap(chunk) || i == p.rows-1) {
			chunk, err = chunk[:0], b.store(stored, chunk)
		}
		return err
	})
}

// addRows reads the columns that are wanted as text.
func (p *parquetFile) addRows(b *builder) (err error) {
	wanted := append(slices.Collect(maps.Values(b.roles.kept)), b.roles.id)
	if err := p.noteSummaries(b); err != nil {
		return err
	}
	if b.options.Class != nil {
		wanted = append(wanted, b.roles.label)
	}
	texts := map[int][]string{}
	for _, j := range wanted {
		if j >= 0 && err == nil {
			texts[j], err = p.texts(j, p.rows)
		}
	}
	for i := 0; i < p.rows && err == nil; i++ {
		err = b.add(place{"row", i}, func(j int) string { return texts[j][i] }, nil)
	}
	return err
}

// noteSummaries warns of rows that are named as totals are. They stay, since the rows of
// this format are known by their numbers.
func (p *parquetFile) noteSummaries(b *builder) error {
	for j, c := range p.columns {
		if c.number != nil || j != b.roles.id && !slices.Contains(p.index, j) {
			continue
		}
		var names []string
		err := p.each(j, p.rows, func(i int, v parquet.Value) error {
			if name := c.text(v); len(names) < maxSkipped && summaryName.MatchString(name) {
				names = append(names, fmt.Sprintf("row %d (%s)", i, name))
			}
			return nil
		})
		if err != nil {
			return err
		}
		if names != nil {
			b.note("named like a total or an average, but taken for a row: %s", message.Abridged(names))
		}
	}
	return nil
}
