package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

func (t *Table) readNPY(in source, o Options) error {
	a, err := readHeader(in)
	if err != nil {
		return err
	}
	rows, each, err := a.layout(o)
	if err != nil {
		return err
	}
	values, err := a.open(in, rows, each)
	if err != nil || rows*values.columns == 0 {
		return err
	}
	roles, err := assign(make([]string, values.columns), nil, nil, o)
	if err != nil {
		if len(a.shape) == 2 && a.shape[0] == o.features() {
			err = fmt.Errorf("%w\nIf each column is one input, transpose the array", err)
		}
		return fmt.Errorf("shape %s: %w", tuple(a.shape), err)
	}
	if len(each) > 1 && len(each) == len(a.shape) && each[0] > 1 && len(axes(o.Shape)) < 2 {
		t.note("the array of shape %s is taken for one row of %d features, not for %d rows", tuple(a.shape), values.columns, each[0])
	}
	t.values, t.features = values, roles.features
	return t.newBuilder(roles, o).checkArray()
}

// checkArray adds the rows of the table's own array.
func (b *builder) checkArray() error {
	m, x := b.values, make([]float64, len(b.features))
	for i := range m.rows {
		if err := m.numbers(i, b.features, x); err != nil {
			return err
		}
		at := place{"row", i}
		var bad error
		for k, v := range x {
			if !b.fits(k, v) {
				bad = b.errorAt(at, b.features[k], cmp.Or(b.accept(k, v), fmt.Errorf("%v is not a finite number", v)))
				break
			}
		}
		if err := b.add(at, func(j int) string { return m.text(m.cell(i, j)) }, bad); err != nil {
			return err
		}
	}
	return nil
}

// layout says how the array divides into rows, and the shape of each.
func (a *array) layout(o Options) (rows int, each []int, err error) {
	switch {
	case a.isText():
		return 0, nil, errors.New("the array holds text, not numbers")
	case slices.Contains(o.Kinds, Category):
		return 0, nil, errors.New("the model takes text, which an array of numbers cannot give; save the table as CSV or Parquet")
	}
	rows, each = 1, a.shape
	if len(a.shape) > 0 && product(a.shape) != o.features() && (len(a.shape) > 1 || o.features() == 1) {
		rows, each = a.shape[0], a.shape[1:]
	}
	if rows > maxRows || product(each) > maxColumns {
		return 0, nil, errTooLarge
	}
	have, want := axes(each), axes(o.Shape)
	if len(have) > 1 && len(want) > 1 && !slices.Equal(have, want) {
		return 0, nil, fmt.Errorf("the model takes inputs of shape %s, but the array has shape %s; transpose or reshape it",
			tuple(o.Shape), tuple(a.shape))
	}
	return rows, each, nil
}

// axes drops the axes of length 1, which do not affect the order of values.
func axes(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}
