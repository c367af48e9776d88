package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

func readNPY(r io.Reader, o Options) (*Table, error) {
	a, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	rows, columns, err := a.layout(o)
	if err != nil {
		return nil, err
	}
	if err := a.readData(r); err != nil {
		return nil, err
	}
	if len(a.data) == 0 {
		return &Table{}, nil
	}
	roles, err := assign(make([]string, columns), nil, o)
	if err != nil {
		if len(a.shape) == 2 && a.shape[0] == o.features() {
			err = fmt.Errorf("%w\nIf each column is one input, transpose the array", err)
		}
		return nil, fmt.Errorf("shape %s: %w", tuple(a.shape), err)
	}
	t := &Table{}
	for i := range rows {
		row, bad := a.row(i, roles, o)
		if err := t.add(row, bad, roles, o); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// layout says how the array divides into rows.
func (a *array) layout(o Options) (rows, columns int, err error) {
	if a.isText() {
		return 0, 0, errors.New("the array holds text, not numbers")
	}
	rows, each := 1, a.shape
	if len(a.shape) > 0 && product(a.shape) != o.features() && (len(a.shape) > 1 || o.features() == 1) {
		rows, each = a.shape[0], a.shape[1:]
	}
	if rows > maxRows || product(each) > maxColumns {
		return 0, 0, errTooLarge
	}
	have, want := axes(each), axes(o.Shape)
	if len(have) > 1 && len(want) > 1 && !slices.Equal(have, want) {
		return 0, 0, fmt.Errorf("the model takes inputs of shape %s, but the array has shape %s; transpose or reshape it",
			tuple(o.Shape), tuple(a.shape))
	}
	return rows, product(each), nil
}

// axes drops the axes of length 1, which do not affect the order of values.
func axes(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

func (a *array) row(i int, r *roles, o Options) (row, error) {
	start := i * len(r.names)
	out := row{x: make([]float64, len(r.features)), truth: -1}
	if r.id >= 0 {
		out.id = a.text(start + r.id)
	}
	if r.label >= 0 && o.Class != nil {
		class, err := o.Class(a.text(start + r.label))
		if err != nil {
			return out, fmt.Errorf("row %d, %s: %w", i, r.column(r.label), err)
		}
		out.truth = class
	}
	for k, j := range r.features {
		if out.x[k] = a.number(start + j); !(math.Abs(out.x[k]) <= math.MaxFloat64) {
			return out, fmt.Errorf("row %d, %s: %v is not a finite number", i, r.column(j), out.x[k])
		}
	}
	return out, nil
}
