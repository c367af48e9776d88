package graph

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A row space is kept only while its Gram matrix and B are of modest size.
const (
	maxGramOrder   = 2048
	maxDenseValues = 1 << 25
)

// A Frame restates a network in the step v from a centre x0, where
// x[Free[i]] = x0[Free[i]] + Scale[i]·v[i] and other features stay put. It holds
// all that does not depend on x0, and is immutable. See docs/proofs/values.md.
type Frame struct {
	// Net is the network in the units of its own input.
	Net   *Graph
	Free  []int
	Scale []float64
	// Step has the weights of every network that At returns, and Net's biases.
	Step *Graph

	// B stacks the stored weights of all terms of Step that read v, without
	// their radii. Offset gives each layer's first row in it, or −1.
	B      *Matrix
	Offset []int
	// Norms bounds the Euclidean norm of each row of B, and of A.
	Norms []float64
	// A spans the row space: |Bᵀc| ≤ |Aᵀc| for every c, so every B·v is A·u for
	// some |u| ≤ |v|. It is B itself unless Reduced, and then square and lower
	// triangular. G is A·Aᵀ as computed, both triangles. Both have no rows if
	// the row space is too large to keep.
	A, G    kernel.Mat
	Reduced bool
}

// NewFrame prepares n for steps measured in units of scale, which has one entry
// for each input: nil is all ones, and 0 freezes a feature.
func NewFrame(n *Graph, scale []float64) *Frame {
	f := NewPlainFrame(n, scale)
	if f.B.Rows <= maxGramOrder {
		f.span()
	}
	return f
}

// NewWideFrame is NewFrame without a scale, and with a row space of any order.
func NewWideFrame(n *Graph) *Frame {
	f := NewPlainFrame(n, nil)
	f.span()
	return f
}

// NewPlainFrame is NewFrame without the row space, which only the Euclidean norm can use.
func NewPlainFrame(n *Graph, scale []float64) *Frame {
	f := &Frame{Net: n}
	for i := range n.Inputs {
		s := 1.0
		if scale != nil {
			s = scale[i]
		}
		if s != 0 {
			f.Free, f.Scale = append(f.Free, i), append(f.Scale, s)
		}
	}
	f.Step = &Graph{Inputs: len(f.Free), Layers: slices.Clone(n.Layers)}
	var blocks []*Matrix
	rows := 0
	for l := range f.Step.Layers {
		layer := &f.Step.Layers[l]
		layer.Terms = slices.Clone(layer.Terms)
		f.Offset = append(f.Offset, -1)
		for i, t := range layer.Terms {
			if t.From != Input {
				continue
			}
			if scale != nil {
				layer.Terms[i].W = f.rescale(t.W)
			}
			blocks = append(blocks, layer.Terms[i].W)
			f.Offset[l], rows = rows, rows+t.W.Rows
		}
	}
	f.B = stack(blocks, rows, len(f.Free))
	f.Norms = slices.Clone(f.B.norms)
	return f
}

// HasRowSpace reports whether A and G are kept.
func (f *Frame) HasRowSpace() bool { return f.A.Rows > 0 }

// Block returns the part of a vector over B's rows that belongs to layer l. It
// is nil if the layer does not read the input.
func (f *Frame) Block(stacked []float64, l int) []float64 {
	if f.Offset[l] < 0 {
		return nil
	}
	return stacked[f.Offset[l]:][:f.Step.Layers[l].Width()]
}

// At returns the network whose true value at v is Net's at the point v from x0.
func (f *Frame) At(x0 []float64) *Graph {
	n := &Graph{Inputs: f.Step.Inputs, Layers: slices.Clone(f.Step.Layers)}
	size := make([]float64, len(x0))
	for l := range n.Layers {
		from := &f.Net.Layers[l]
		for _, t := range from.Terms {
			if t.From != Input {
				continue
			}
			bias, rad, gamma := make([]float64, from.Width()), make([]float64, from.Width()), from.Gamma()
			from.startSum(bias, rad, gamma)
			addTerm(bias, rad, t.W, x0, nil, gamma, size)
			finishSum(rad, gamma)
			n.Layers[l].Bias, n.Layers[l].BiasRad = bias, rad
		}
	}
	return n
}

// Point sets x to the point at the step v from x0, as nearly as floats allow.
func (f *Frame) Point(x, x0, v []float64) {
	copy(x, x0)
	for i, j := range f.Free {
		x[j] += f.Scale[i] * v[i]
	}
}

// Box returns a box that holds every step from x0 that stays in [lo, hi].
func (f *Frame) Box(x0, lo, hi []float64) (stepLo, stepHi []float64) {
	stepLo, stepHi = make([]float64, len(f.Free)), make([]float64, len(f.Free))
	for i, j := range f.Free {
		if lo[j] < x0[j] {
			stepLo[i] = interval.Down(interval.Down(lo[j]-x0[j]) / f.Scale[i])
		}
		if hi[j] > x0[j] {
			stepHi[i] = interval.Up(interval.Up(hi[j]-x0[j]) / f.Scale[i])
		}
	}
	return stepLo, stepHi
}

// rescale keeps the free columns of w, each times its scale.
func (f *Frame) rescale(w *Matrix) *Matrix {
	column := slices.Repeat([]int32{-1}, w.Cols)
	for i, j := range f.Free {
		column[j] = int32(i)
	}
	return w.MapRows(len(f.Free), func(_ int, from Row) Row {
		n := min(len(from.Cols), len(f.Free))
		to := Row{make([]int32, 0, n), make([]float64, 0, n), make([]float64, 0, n)}
		for p, j := range from.Cols {
			c := column[j]
			if c < 0 {
				continue
			}
			v, r := from.Val[p]*f.Scale[c], 0.0
			if from.Val[p] != 0 && f.Scale[c] != 1 {
				r = math.Abs(v)*0x1p-52 + kernel.Tiny
			}
			if from.Rad != nil && from.Rad[p] != 0 {
				r = interval.Up(r + interval.Up(from.Rad[p]*f.Scale[c]))
			}
			to = Row{append(to.Cols, c), append(to.Val, v), append(to.Rad, r)}
		}
		return to
	})
}

// stack sets matrices one above another, without their radii.
func stack(parts []*Matrix, rows, cols int) *Matrix {
	if len(parts) == 1 {
		only := parts[0].like(func(b Block) Block { return Block{Rows: b.Rows, Cols: b.Cols, W: b.W} })
		only.entries = parts[0].entries
		return only
	}
	if !slices.ContainsFunc(parts, func(w *Matrix) bool { return !w.IsDense() }) {
		var val []float64
		for _, w := range parts {
			val = append(val, w.Mat().Data...)
		}
		return Dense(rows, cols, val, nil)
	}
	var blocks []Block
	first := int32(0)
	for _, w := range parts {
		for _, b := range w.Blocks {
			moved := make([]int32, len(b.Rows))
			for i, row := range b.Rows {
				moved[i] = first + row
			}
			blocks = append(blocks, Block{Rows: moved, Cols: b.Cols, W: b.W})
		}
		first += int32(w.Rows)
	}
	return Blocked(rows, cols, blocks)
}

// span sets A and G.
func (f *Frame) span() {
	rows, cols := f.B.Rows, f.B.Cols
	if rows == 0 || cols == 0 || rows*cols > maxDenseValues {
		return
	}
	f.A = f.B.Mat()
	f.G = Gram(f.A)
	if rows >= cols {
		return
	}
	if factor, ok := Factor(f.G, cols); ok {
		f.A, f.G, f.Reduced = factor, Gram(factor), true
		for i := range rows {
			f.Norms[i] = max(f.Norms[i], Norm(factor.Row(i)))
		}
	}
}

// Gram returns a·aᵀ as computed, with both triangles filled.
func Gram(a kernel.Mat) kernel.Mat {
	g := kernel.NewMat(a.Rows, a.Rows)
	kernel.Syrk(1, a, 0, g)
	for i := range g.Rows {
		for j, v := range g.Row(i)[:i] {
			g.Row(j)[i] = v
		}
	}
	return g
}

// Factor returns a lower triangular l with l·lᵀ ⪰ b·bᵀ exactly, given the
// computed Gram matrix g of a matrix b with that many columns. The diagonal is
// raised by more than the rounding of both steps: docs/proofs/values.md.
func Factor(g kernel.Mat, cols int) (l kernel.Mat, ok bool) {
	n := g.Rows
	lift := 1 + 4*float64(n)*interval.Gamma(cols+n+8)
	l = kernel.NewMat(n, n)
	for i := range n {
		copy(l.Row(i), g.Row(i)[:i])
		l.Row(i)[i] = g.Row(i)[i]*lift + 0x1p-900
	}
	if !kernel.Cholesky(l) {
		return kernel.Mat{}, false
	}
	for i := range n {
		clear(l.Row(i)[i+1:])
	}
	return l, true
}
