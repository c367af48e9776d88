// Package batch multiplies a graph's matrices with many vectors at once, in either float
// type. A batch is a matrix with a row for each unit and a column for each lane, so a
// convolution's windows are gathered and scattered a whole row at a time.
package batch

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An Operator is a matrix, or its transpose, in the type that batches use.
type Operator[T kernel.Float] struct {
	dense  bool
	blocks []block[T]
}

// A block adds w times the rows from to the rows to.
type block[T kernel.Float] struct {
	from, to []int32
	w        kernel.Matrix[T]
}

func newOperator[T kernel.Float](m *graph.Matrix, transposed bool) Operator[T] {
	type storage struct {
		first      *float64
		rows, cols int
	}
	o, made := Operator[T]{dense: m.IsDense()}, map[storage]kernel.Matrix[T]{}
	for _, b := range m.Blocks {
		if len(b.Rows)*len(b.Cols) == 0 {
			continue
		}
		key := storage{&b.W.Data[0], b.W.Rows, b.W.Cols}
		if _, ok := made[key]; !ok {
			made[key] = convert[T](b.W, transposed)
		}
		if transposed {
			b.Rows, b.Cols = b.Cols, b.Rows
		}
		o.blocks = append(o.blocks, block[T]{b.Cols, b.Rows, made[key]})
	}
	return o
}

func convert[T kernel.Float](w kernel.Mat, transposed bool) kernel.Matrix[T] {
	if !transposed {
		return kernel.Convert[T](w)
	}
	out := kernel.NewMatrix[T](w.Cols, w.Rows)
	for i := range w.Rows {
		for j, v := range w.Row(i) {
			out.Data[j*w.Rows+i] = T(v)
		}
	}
	return out
}

// A Workspace holds the rows that a block reads and writes.
type Workspace[T kernel.Float] struct{ in, out kernel.Matrix[T] }

// AddMul adds o·x to y.
func (m *Workspace[T]) AddMul(y kernel.Matrix[T], o Operator[T], x kernel.Matrix[T]) {
	// Below this many entries, a block is quicker row by row.
	const small = 24
	for i := range o.blocks {
		b := &o.blocks[i]
		switch {
		case o.dense && x.Cols == 1:
			m.out.Resize(len(b.to), 1)
			kernel.MulVec(m.out.Data, b.w, x.Data[:len(b.from)])
			kernel.Axpy(1, m.out.Data, y.Data[:len(b.to)])
		case o.dense:
			kernel.Gemm(false, false, 1, b.w, x.View(0, 0, len(b.from), x.Cols), 1, y.View(0, 0, len(b.to), y.Cols))
		case len(b.from)*len(b.to) < small:
			for p, k := range b.to {
				for q, w := range b.w.Row(p) {
					kernel.Axpy(w, x.Row(int(b.from[q])), y.Row(int(k)))
				}
			}
		default:
			gather(&m.in, x, b.from)
			gather(&m.out, y, b.to)
			kernel.Gemm(false, false, 1, b.w, m.in, 1, m.out)
			for p, k := range b.to {
				copy(y.Data[int(k)*y.Cols:], m.out.Data[p*y.Cols:][:y.Cols])
			}
		}
	}
}

func gather[T kernel.Float](dst *kernel.Matrix[T], x kernel.Matrix[T], rows []int32) {
	dst.Resize(len(rows), x.Cols)
	for p, k := range rows {
		copy(dst.Data[p*x.Cols:], x.Data[int(k)*x.Cols:][:x.Cols])
	}
}

// Weights holds a frame's matrices in one type. It is immutable.
type Weights[T kernel.Float] struct {
	// Forward and Backward have an operator for each term of each layer.
	Forward, Backward [][]Operator[T]
	// Gram is the frame's G, if that is reduced.
	Gram Operator[T]
}

// NewWeights converts a frame's matrices.
func NewWeights[T kernel.Float](f *graph.Frame) *Weights[T] {
	w := &Weights[T]{}
	for _, layer := range f.Step.Layers {
		var forward, backward []Operator[T]
		for _, t := range layer.Terms {
			forward, backward = append(forward, newOperator[T](t.W, false)), append(backward, newOperator[T](t.W, true))
		}
		w.Forward, w.Backward = append(w.Forward, forward), append(w.Backward, backward)
	}
	if f.Reduced {
		w.Gram = newOperator[T](graph.Dense(f.G.Rows, f.G.Cols, f.G.Data, nil), false)
	}
	return w
}

// Zero makes m a batch of zeros.
func Zero[T kernel.Float](m *kernel.Matrix[T], rows, cols int) {
	m.Resize(rows, cols)
	clear(m.Data)
}

// ScaleRows multiplies each row of m by its number.
func ScaleRows[T kernel.Float](m kernel.Matrix[T], by []float64) {
	for k, s := range by {
		switch row := m.Data[k*m.Cols:][:m.Cols]; s {
		case 1:
		case 0:
			clear(row)
		default:
			for c := range row {
				row[c] *= T(s)
			}
		}
	}
}
