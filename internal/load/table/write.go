package table

import (
	"errors"
	"io"

	"codeberg.org/sbinet/npyio/npz"
	"gonum.org/v1/gonum/mat"
)

// Points are inputs to be written out, each with the row that it came from.
type Points struct {
	Rows      []int64
	Distances []float64
	Values    [][]float64
	Columns   []string // nil if the features have no names
}

// WriteNPZ writes the arrays row, distance and x, which has a point in each
// row, and one array for each named column whose name is still free.
func WriteNPZ(w io.Writer, p Points) error {
	out := npz.NewWriter(w)
	err := errors.Join(out.Write("row.npy", p.Rows), out.Write("distance.npy", p.Distances))
	if len(p.Values) == 0 {
		return errors.Join(err, out.Write("x.npy", []float64{}), out.Close())
	}
	x := mat.NewDense(len(p.Values), len(p.Values[0]), nil)
	for i, values := range p.Values {
		x.SetRow(i, values)
	}
	err = errors.Join(err, out.Write("x.npy", x))
	taken := map[string]bool{"": true, "row": true, "distance": true, "x": true}
	for j, name := range p.Columns {
		if !taken[name] && err == nil {
			taken[name] = true
			err = out.Write(name+".npy", mat.Col(nil, j, x))
		}
	}
	return errors.Join(err, out.Close())
}
