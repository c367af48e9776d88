package onnx

import (
	"slices"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// filter is a matrix of constant weights that is applied to many vectors, or is large.
// The true weights lie within rad of val. rad has no data if they are exact.
type filter struct {
	val, rad kernel.Mat
	zeros    int
}

// newFilter returns the filter whose weights are at(row, column).
func newFilter(rows, cols int, at func(i, j int) ball) *filter {
	f := &filter{val: kernel.NewMat(rows, cols)}
	for i := range rows {
		row := f.val.Row(i)
		for j := range row {
			w := at(i, j)
			if !w.finite() {
				overflows()
			}
			if w.rad != 0 && f.rad.Data == nil {
				f.rad = kernel.NewMat(rows, cols)
			}
			if row[j] = w.mid; w.rad != 0 {
				f.rad.Row(i)[j] = w.rad
			} else if w.mid == 0 {
				f.zeros++
			}
		}
	}
	return f
}

func (f *filter) sparse() bool { return float64(f.zeros) > (1-denseShare)*float64(len(f.val.Data)) }

func overflows() { refuse("its weights overflow when its affine layers are folded together") }

func (f *filter) at(i, j int) ball {
	w := ball{mid: f.val.Data[i*f.val.Stride+j]}
	if f.rad.Data != nil {
		w.rad = f.rad.Data[i*f.rad.Stride+j]
	}
	return w
}

// leastFiltered is the number of multiply-adds from which an operator keeps its
// weights as a filter. Below it, a sum for each element loads in milliseconds,
// and drops weights that are zero.
const leastFiltered = 1 << 16

// filters reports whether an operator of so many multiply-adds should keep input i as filters.
func (c *call) filters(i, work int) bool {
	return (work >= leastFiltered || c.budget.asLarge) && !c.liveInput(i)
}

// filterOf returns the filter that holds element index(i, j) of a constant at
// row i and column j. The tensor keeps it under the key, for every run of the graph.
func (c *call) filterOf(t *tensor, key string, rows, cols int, index func(i, j int) int) *filter {
	id := filterKey{c.node, key}
	if t.filters[id] == nil {
		if t.filters == nil {
			t.filters = map[filterKey]*filter{}
		}
		c.budget.final.spend(rows * cols)
		t.filters[id] = newFilter(rows, cols, func(i, j int) ball { return constantBall(t.element(index(i, j))) })
	}
	return t.filters[id]
}

type filterKey struct {
	node *node
	part string
}

// filtered sets out to f·xs + bias. The bias may be nil.
func (c *call) filtered(out []scalar, f *filter, xs, bias []scalar) {
	c.budget.work.spend(len(xs) + len(out))
	c.budget.filtered.spend(len(xs) * len(out))
	if slices.ContainsFunc(bias, scalar.varies) {
		c.affine(out, f, xs, nil)
		for i, b := range bias {
			out[i] = c.binary(opAdd, out[i], b)
		}
		return
	}
	c.affine(out, f, xs, bias)
}

// condensed returns t for an operator that makes so many outputs, with so many multiply-adds.
func (c *call) condensed(t *tensor, outputs, work int) *tensor {
	return &tensor{typ: t.typ, shape: t.shape, data: c.condense(t.data, outputs, work/max(len(t.data), 1))}
}
