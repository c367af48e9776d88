package table

import (
	"errors"
	"io"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npz"
	"gonum.org/v1/gonum/mat"
)

// Points are inputs to be written out, each with the row that it came from.
type Points struct {
	Rows      []int64
	Distances []float64
	IDs       []string // nil if the rows have none
	Values    [][]float64
	Columns   []string // nil if the features have no names
}

// matrix returns nil if there is no point.
func (p Points) matrix() *mat.Dense {
	if len(p.Values) == 0 {
		return nil
	}
	x := mat.NewDense(len(p.Values), len(p.Values[0]), nil)
	for i, values := range p.Values {
		x.SetRow(i, values)
	}
	return x
}

// WriteNPY writes the points alone, one in each row.
func WriteNPY(w io.Writer, p Points) error {
	if x := p.matrix(); x != nil {
		return npy.Write(w, x)
	}
	return npy.Write(w, []float64{})
}

// WriteNPZ writes the arrays row, distance and x, which has a point in each row,
// id if there are IDs, and one array for each named column whose name is still free.
func WriteNPZ(w io.Writer, p Points) error {
	out := npz.NewWriter(w)
	err := errors.Join(out.Write("row.npy", p.Rows), out.Write("distance.npy", p.Distances))
	x := p.matrix()
	if x == nil {
		return errors.Join(err, out.Write("x.npy", []float64{}), out.Close())
	}
	err = errors.Join(err, out.Write("x.npy", x))
	taken := map[string]bool{"": true, "row": true, "distance": true, "x": true, "id": p.IDs != nil}
	if p.IDs != nil {
		err = errors.Join(err, out.Write("id.npy", p.IDs))
	}
	for j, name := range p.Columns {
		if !taken[name] && err == nil {
			taken[name] = true
			err = out.Write(name+".npy", mat.Col(nil, j, x))
		}
	}
	return errors.Join(err, out.Close())
}
