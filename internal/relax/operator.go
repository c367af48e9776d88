package relax

import (
	"encoding/binary"
	"slices"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// An operator is a matrix cut into dense blocks of whole rows. The channels of
// a convolution at one position read the same columns, so they form a block,
// and products with it stay local and run through Gemm.
type operator struct {
	blocks []block
	// Row i of the matrix is row place[i] of block owner[i].
	owner, place []int32
}

// A block holds all the entries of some rows, which lie in the columns cols.
type block struct {
	rows, cols []int32
	w          kernel.Mat
	// plain says that cols is 0, 1, 2 and so on.
	plain bool
}

const (
	// panel is the height of the blocks into which a triangular matrix is cut.
	panel = 64
	// Neighbouring blocks of a sparse matrix are merged up to mergedRows.
	mergedRows = 16
)

func (o *operator) add(b block) {
	for i, row := range b.rows {
		o.owner[row], o.place[row] = int32(len(o.blocks)), int32(i)
	}
	b.plain = true
	for p, j := range b.cols {
		b.plain = b.plain && j == int32(p)
	}
	o.blocks = append(o.blocks, b)
}

func emptyOperator(rows int) *operator {
	return &operator{owner: make([]int32, rows), place: make([]int32, rows)}
}

func newOperator(m *graph.Matrix) *operator {
	o := emptyOperator(m.Rows)
	if m.IsDense() {
		o.add(block{rows: count(0, m.Rows), cols: count(0, m.Cols), w: m.Mat()})
		return o
	}
	// A sheet of no functions serves as the set of the block's columns.
	cols := newSheet(m.Cols)
	var rows []int32
	for _, group := range groupRows(m) {
		lo, hi := m.Span(int(group[0]))
		if len(rows) > 0 && !worthMerging(&cols, len(rows)+len(group), m.Index[lo:hi]) {
			o.add(newBlock(m, rows, &cols))
			cols.reset(0)
			rows = nil
		}
		cols.admit(m.Index[lo:hi])
		rows = append(rows, group...)
	}
	o.add(newBlock(m, rows, &cols))
	return o
}

// worthMerging reports whether a block with the columns cols should grow to that
// many rows, with rows that read more. A few zeros cost less than a tiny product.
func worthMerging(cols *sheet, rows int, more []int32) bool {
	fresh := 0
	for _, j := range more {
		if cols.column[j] < 0 {
			fresh++
		}
	}
	return rows <= mergedRows && 2*fresh <= len(more)
}

func newBlock(m *graph.Matrix, rows []int32, cols *sheet) block {
	b := block{rows: rows, cols: slices.Clone(cols.units), w: kernel.NewMat(len(rows), len(cols.units))}
	for i, row := range rows {
		for p, end := m.Span(int(row)); p < end; p++ {
			b.w.Row(i)[cols.column[m.Index[p]]] = m.Val[p]
		}
	}
	return b
}

// groupRows gathers the rows of a sparse matrix that list the same columns.
func groupRows(m *graph.Matrix) [][]int32 {
	var groups [][]int32
	var key []byte
	seen := map[string]int{}
	for i := range m.Rows {
		lo, hi := m.Span(i)
		key = key[:0]
		for _, j := range m.Index[lo:hi] {
			key = binary.LittleEndian.AppendUint32(key, uint32(j))
		}
		g, ok := seen[string(key)]
		if !ok {
			g, groups = len(groups), append(groups, nil)
			seen[string(key)] = g
		}
		groups[g] = append(groups[g], int32(i))
	}
	return groups
}

// trianglePanels returns n rows of the lower triangular a, from row first on,
// with most of their zeros left out.
func trianglePanels(a kernel.Mat, first, n int) *operator {
	o := emptyOperator(n)
	for i := 0; i < n; i += panel {
		end := min(i+panel, n)
		o.add(block{rows: count(i, end), cols: count(0, first+end), w: a.View(first+i, 0, end-i, first+end)})
	}
	return o
}

func count(from, to int) []int32 {
	list := make([]int32, to-from)
	for i := range list {
		list[i] = int32(from + i)
	}
	return list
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

// addRow adds sign times row k of o to function i.
func (s *sheet) addRow(i int, sign float64, o *operator, k int32) {
	b := &o.blocks[o.owner[k]]
	if len(b.cols) == 0 {
		return
	}
	w := b.w.Row(int(o.place[k]))
	if b.plain && len(w) <= s.plain {
		kernel.Axpy(sign, w, s.row(i)[:len(w)])
		return
	}
	s.admit(b.cols)
	s.scatter(i, sign, w, b.cols)
}

// A multiplier is the workspace for products of sheets and operators.
type multiplier struct {
	in, out kernel.Mat
	done    []bool
	// work counts the multiplications so far.
	work int64
}

// mulAdd adds src·o to dst.
func (m *multiplier) mulAdd(dst, src *sheet, o *operator) {
	m.done = resize(m.done, len(o.blocks))
	clear(m.done)
	for _, k := range src.units {
		if i := o.owner[k]; !m.done[i] {
			m.done[i] = true
			m.mulAddBlock(dst, src, &o.blocks[i])
		}
	}
}

func (m *multiplier) mulAddBlock(dst, src *sheet, b *block) {
	if len(b.cols) == 0 {
		return
	}
	rows := src.store.Rows
	m.work += int64(rows) * int64(len(b.rows)+scatterWork) * int64(len(b.cols))
	dst.admit(b.cols)
	in, ok := src.window(b.rows)
	if !ok {
		in = m.gather(src, b.rows)
	}
	if len(b.rows) == 1 {
		for i := range rows {
			dst.scatter(i, in.Row(i)[0], b.w.Row(0), b.cols)
		}
		return
	}
	if out, ok := dst.window(b.cols); ok {
		kernel.Gemm(false, false, 1, in, b.w, 1, out)
		return
	}
	m.out.Resize(rows, len(b.cols))
	kernel.Gemm(false, false, 1, in, b.w, 0, m.out)
	for i := range rows {
		dst.scatter(i, 1, m.out.Row(i), b.cols)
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
