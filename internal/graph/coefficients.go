package graph

import (
	"math/bits"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Work is counted in multiplications inside a matrix product. By profiles of small
// convolutions, visiting a block costs blockWork, and each of its rows and columns linkWork.
const blockWork, linkWork = 1000, 30

// Up to fewFunctions leave so many lanes idle that it pays to transpose them, for a block
// of which largeBlock rows and columns, and most entries, are in use.
const fewFunctions, largeBlock = 12, 40

// Coefficients are those that a batch of linear functions give to the units of one
// layer. Only the units that some function reads have a row, so a unit of a convolution
// is followed back over its receptive field alone.
type Coefficients struct {
	// Units names the rows of Values, which has a column for each function. Unless there is
	// just one function, spare columns pad it to whole vectors.
	Units  []int32
	Values kernel.Mat
	// row is the inverse of Units, and −1 elsewhere.
	row       []int32
	functions int

	// These serve AddProduct.
	to, from []kernel.Link
	visited  []bool
	in, out  kernel.Mat
}

// NewCoefficients returns an empty batch for a layer of that many units.
func NewCoefficients(width int) Coefficients {
	c := Coefficients{row: make([]int32, width)}
	for k := range c.row {
		c.row[k] = -1
	}
	return c
}

// Reset makes the batch that many functions, all zero.
func (c *Coefficients) Reset(functions int) {
	for _, k := range c.Units {
		c.row[k] = -1
	}
	if c.functions = functions; functions > 1 {
		functions += -functions & (kernel.BatchLanes - 1)
	}
	c.Units, c.Values = c.Units[:0], kernel.Mat{Cols: functions, Stride: functions, Data: c.Values.Data[:0]}
}

// Of returns the coefficients of unit k, which are valid until another unit gets a row.
func (c *Coefficients) Of(k int32) []float64 {
	if c.row[k] < 0 {
		c.admit(k)
		c.grow()
	}
	return c.Values.Row(int(c.row[k]))
}

// Admit gives a row to each of the units that has none, in order.
func (c *Coefficients) Admit(units []int32) {
	for _, k := range units {
		c.admit(k)
	}
	c.grow()
}

// admit returns the number of unit k's row. A new one has no storage until grow.
func (c *Coefficients) admit(k int32) int32 {
	if c.row[k] < 0 {
		c.row[k], c.Units = int32(len(c.Units)), append(c.Units, k)
	}
	return c.row[k]
}

// grow fills the new rows with zeros.
func (c *Coefficients) grow() {
	v := &c.Values
	old, size := len(v.Data), len(c.Units)*v.Stride
	if size > cap(v.Data) {
		// Go aligns blocks whose size is a power of two, which suits vector loads.
		v.Data = append(make([]float64, 0, 1<<bits.Len(uint(size-1))), v.Data...)
	}
	v.Rows, v.Data = len(c.Units), v.Data[:size]
	clear(v.Data[old:])
}

// Repeat copies the row of each output of a layer with an Op to the further units that
// the output reads, but for those that skip marks; nil marks none.
func (c *Coefficients) Repeat(layer *Layer, skip []bool) {
	if layer.Op == nil {
		return
	}
	outputs, m := c.Units, int32(layer.Outputs())
	for i, k := range outputs {
		for k += m; int(k) < len(c.row); k += m {
			if skip == nil || !skip[k] {
				to := c.Of(k)
				copy(to, c.Values.Row(i))
			}
		}
	}
}

// AddProduct adds the coefficients that src, which are those of w's rows, give to its
// columns. It leaves out the columns that skip marks; nil marks none. It returns the work.
func (c *Coefficients) AddProduct(src *Coefficients, w *Matrix, skip []bool) (work int64) {
	if w.single.Cols != nil {
		return c.addSingles(src, w, skip)
	}
	if len(c.visited) < len(w.Blocks) {
		c.visited = make([]bool, len(w.Blocks))
	}
	for _, k := range src.Units {
		if i := w.owner[k]; !c.visited[i] {
			c.visited[i] = true
			work += c.addBlock(src, &w.Blocks[i], skip)
		}
	}
	for _, k := range src.Units {
		c.visited[w.owner[k]] = false
	}
	return work
}

// addSingles is AddProduct for a matrix with one entry in each row.
func (c *Coefficients) addSingles(src *Coefficients, w *Matrix, skip []bool) (work int64) {
	for _, k := range src.Units {
		if j := w.single.Cols[k]; skip == nil || !skip[j] {
			c.admit(j)
		}
	}
	c.grow()
	for i, k := range src.Units {
		switch to := int(c.row[w.single.Cols[k]]); {
		case to < 0:
		case c.Values.Cols == 1:
			c.Values.Data[to] += w.single.Val[k] * src.Values.Data[i]
		default:
			kernel.Axpy(w.single.Val[k], src.Values.Row(i), c.Values.Row(to))
		}
	}
	return int64(len(src.Units)) * int64(linkWork+4*c.Values.Cols)
}

func (c *Coefficients) addBlock(src *Coefficients, b *Block, skip []bool) (work int64) {
	c.to = resize(c.to, len(b.Cols))
	to := links(c.to, b.Cols, c.row, skip)
	for i, t := range to {
		if t.Row < 0 {
			to[i].Row = c.admit(b.Cols[t.Weights])
		}
	}
	c.grow()
	c.from = resize(c.from, len(b.Rows))
	n := 0
	for i, k := range b.Rows {
		// Adding the test's result spares a branch that no processor could predict.
		c.from[n] = kernel.Link{Weights: int32(i), Row: src.row[k]}
		n += int(^uint32(src.row[k]) >> 31)
	}
	if c.functions == 1 || c.functions <= fewFunctions && min(n, len(to)) >= largeBlock && 2*n*len(to) > b.W.Rows*b.W.Cols {
		c.addByFunction(to, b.W, src.Values, c.from[:n])
	} else {
		kernel.AddLinked(&c.Values, to, &b.W, &src.Values, c.from[:n])
	}
	return int64(n)*int64(len(to))*int64(max(c.Values.Cols, 2)) + blockWork + linkWork*int64(len(b.Rows)+len(b.Cols))
}

// links pairs each column that skip does not mark with its row, in the storage of dst.
func links(dst []kernel.Link, cols, row []int32, skip []bool) []kernel.Link {
	n := 0
	for p, j := range cols {
		dst[n] = kernel.Link{Weights: int32(p), Row: row[j]}
		kept := 1
		if skip != nil && skip[j] {
			kept = 0
		}
		n += kept
	}
	return dst[:n]
}

// addByFunction is [kernel.AddLinked] with vectors that run along the rows of w, which
// a few functions fill better.
func (c *Coefficients) addByFunction(to []kernel.Link, w, src kernel.Mat, from []kernel.Link) {
	c.in.Resize(c.functions, w.Rows)
	c.out.Resize(c.functions, w.Cols)
	clear(c.in.Data)
	for i := range c.functions {
		in := c.in.Row(i)
		for _, f := range from {
			in[f.Weights] = src.Data[int(f.Row)*src.Stride+i]
		}
	}
	if c.functions == 1 {
		kernel.MulVecT(c.out.Data, w, c.in.Data)
	} else {
		kernel.Gemm(false, false, 1, c.in, w, 0, c.out)
	}
	for i := range c.functions {
		out := c.out.Row(i)
		for _, t := range to {
			c.Values.Data[int(t.Row)*src.Stride+i] += out[t.Weights]
		}
	}
}

// resize returns s with length n, in its own storage if that is large enough.
func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
