package relax

import (
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// panel is the height of the blocks into which a triangular matrix is cut.
const panel = 64

// trianglePanels returns n rows of the lower triangular a, from row first on,
// with most of their zeros left out.
func trianglePanels(a kernel.Mat, first, n int) *graph.Matrix {
	var blocks []graph.Block
	for i := 0; i < n; i += panel {
		end := min(i+panel, n)
		blocks = append(blocks, graph.Block{Rows: graph.Count(i, end), Cols: graph.Count(0, first+end), W: a.View(first+i, 0, end-i, first+end)})
	}
	return graph.Blocked(n, a.Cols, blocks)
}

// A sheet holds the coefficients that a batch of linear functions give to one
// layer. Only the units that some function reads have a column.
type sheet struct {
	// units names the columns; column is its inverse, and −1 elsewhere.
	units, column []int32
	store         kernel.Mat
	// The first plain units are 0, 1, 2 and so on.
	plain int
}

func newSheet(width int) sheet {
	s := sheet{column: make([]int32, width)}
	for i := range s.column {
		s.column[i] = -1
	}
	return s
}

// reset makes the sheet hold that many functions, all zero.
func (s *sheet) reset(rows int) {
	for _, k := range s.units {
		s.column[k] = -1
	}
	s.units, s.plain = s.units[:0], 0
	s.store.Resize(rows, len(s.column))
}

func (s *sheet) row(i int) []float64 { return s.store.Row(i)[:len(s.units)] }

// admit gives a column of zeros to each of the units that has none.
func (s *sheet) admit(units []int32) {
	old := len(s.units)
	for _, k := range units {
		if s.column[k] < 0 {
			s.column[k] = int32(len(s.units))
			s.units = append(s.units, k)
		}
	}
	for s.plain < len(s.units) && s.units[s.plain] == int32(s.plain) {
		s.plain++
	}
	if len(s.units) > old {
		for i := range s.store.Rows {
			clear(s.row(i)[old:])
		}
	}
}

// repeat copies the column of each of the first m units to those m, 2m and so on further.
func (s *sheet) repeat(m int) {
	outputs := s.units
	for at := int32(m); int(at) < len(s.column); at += int32(m) {
		for c, k := range outputs {
			if int(k) >= m {
				continue
			}
			s.admit([]int32{k + at})
			for i := range s.store.Rows {
				s.row(i)[s.column[k+at]] = s.row(i)[c]
			}
		}
	}
}

// window returns the columns of the units, if they lie side by side in order.
func (s *sheet) window(units []int32) (kernel.Mat, bool) {
	first := s.column[units[0]]
	for i, k := range units {
		if first < 0 || s.column[k] != first+int32(i) {
			return kernel.Mat{}, false
		}
	}
	return s.store.View(0, int(first), s.store.Rows, len(units)), true
}

// addRow adds weight times row k of o to function i.
func (s *sheet) addRow(i int, weight float64, o *graph.Matrix, k int32) {
	b := &o.Blocks[o.Owner(k)]
	if len(b.Cols) == 0 {
		return
	}
	w := o.Row(int(k)).Val
	if b.Plain && len(w) <= s.plain {
		kernel.Axpy(weight, w, s.row(i)[:len(w)])
		return
	}
	s.admit(b.Cols)
	s.scatter(i, weight, w, b.Cols)
}

// A multiplier is the workspace for products of sheets and matrices.
type multiplier struct {
	in, out kernel.Mat
	done    []bool
	// work counts the multiplications so far.
	work int64
}

// mulAdd adds src·o to dst.
func (m *multiplier) mulAdd(dst, src *sheet, o *graph.Matrix) {
	m.done = resize(m.done, len(o.Blocks))
	clear(m.done)
	for _, k := range src.units {
		if i := o.Owner(k); !m.done[i] {
			m.done[i] = true
			m.mulAddBlock(dst, src, &o.Blocks[i])
		}
	}
}

func (m *multiplier) mulAddBlock(dst, src *sheet, b *graph.Block) {
	if len(b.Cols) == 0 {
		return
	}
	rows := src.store.Rows
	m.work += int64(rows) * int64(len(b.Rows)+scatterWork) * int64(len(b.Cols))
	dst.admit(b.Cols)
	in, ok := src.window(b.Rows)
	if !ok {
		in = m.gather(src, b.Rows)
	}
	if len(b.Rows) == 1 {
		for i := range rows {
			dst.scatter(i, in.Row(i)[0], b.W.Row(0), b.Cols)
		}
		return
	}
	if out, ok := dst.window(b.Cols); ok {
		kernel.Gemm(false, false, 1, in, b.W, 1, out)
		return
	}
	m.out.Resize(rows, len(b.Cols))
	kernel.Gemm(false, false, 1, in, b.W, 0, m.out)
	for i := range rows {
		dst.scatter(i, 1, m.out.Row(i), b.Cols)
	}
}

// scatterWork is the cost of handling one coefficient outside Gemm, in
// multiplications inside it.
const scatterWork = 16

func (m *multiplier) gather(src *sheet, units []int32) kernel.Mat {
	m.in.Resize(src.store.Rows, len(units))
	for i := range m.in.Rows {
		from, to := src.row(i), m.in.Row(i)
		for p, k := range units {
			to[p] = 0
			if c := src.column[k]; c >= 0 {
				to[p] = from[c]
			}
		}
	}
	return m.in
}

// scatter adds scale·values to function i, in the columns of units.
func (s *sheet) scatter(i int, scale float64, values []float64, units []int32) {
	if scale == 0 {
		return
	}
	row, column := s.row(i), s.column
	values = values[:len(units)]
	for p, k := range units {
		row[column[k]] += scale * values[p]
	}
}
