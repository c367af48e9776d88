package graph

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tubular/tubular/internal/numeric/kernel"
)

// Neighbouring blocks are merged up to mergedRows, the height at which a block
// keeps the product's kernel busy.
const mergedRows = 16

// FromRows returns the matrix with these rows. Rows that read nearly the same
// columns form a block, and equal blocks share their storage, so an unrolled
// convolution gets its structure back. No column may be listed twice in a row.
func FromRows(cols int, rows []Row) *Matrix {
	b := blocker{rows: rows, column: slices.Repeat([]int32{-1}, cols), stored: map[string]kernel.Mat{}}
	entries := 0
	for _, group := range groupRows(rows) {
		more := rows[group[0]].Cols
		if len(b.open.Rows) > 0 && !b.worthMerging(len(group), more) {
			b.finish()
		}
		for _, j := range more {
			if b.column[j] < 0 {
				b.column[j], b.open.Cols = int32(len(b.open.Cols)), append(b.open.Cols, j)
			}
		}
		b.open.Rows = append(b.open.Rows, group...)
		entries += len(group) * len(more)
	}
	b.finish()
	m := Blocked(len(rows), cols, b.blocks)
	m.entries = entries
	return m
}

// Sparse is FromRows for compressed rows: row i is val[start[i]:start[i+1]], in
// the columns that index gives. The radii may be nil.
func Sparse(rows, cols int, start, index []int32, val, rad []float64) *Matrix {
	list := make([]Row, rows)
	for i := range list {
		list[i] = Row{Cols: index[start[i]:start[i+1]], Val: val[start[i]:start[i+1]]}
		if rad != nil {
			list[i].Rad = rad[start[i]:start[i+1]]
		}
	}
	return FromRows(cols, list)
}

// groupRows gathers the rows that list the same columns.
func groupRows(rows []Row) [][]int32 {
	var groups [][]int32
	var key []byte
	seen := map[string]int{}
	for i, row := range rows {
		key = key[:0]
		for _, j := range row.Cols {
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

// A blocker gathers rows into blocks.
type blocker struct {
	rows   []Row
	blocks []Block
	// open is the block in hand, and column the inverse of its Cols, or −1.
	open   Block
	column []int32
	// stored holds the matrices made so far, by their contents.
	stored  map[string]kernel.Mat
	key     []byte
	scratch kernel.Mat
}

// worthMerging reports whether the open block should take that many more rows,
// which read these columns. A few zeros cost less than a tiny product.
func (b *blocker) worthMerging(rows int, cols []int32) bool {
	fresh := 0
	for _, j := range cols {
		if b.column[j] < 0 {
			fresh++
		}
	}
	return len(b.open.Rows)+rows <= mergedRows && 2*fresh <= len(cols)
}

func (b *blocker) finish() {
	b.open.W = b.store(func(r Row) []float64 { return r.Val })
	if slices.ContainsFunc(b.open.Rows, func(i int32) bool { return MaxAbs(b.rows[i].Rad) != 0 }) {
		b.open.Rad = b.store(func(r Row) []float64 { return r.Rad })
	}
	for _, j := range b.open.Cols {
		b.column[j] = -1
	}
	b.blocks, b.open = append(b.blocks, b.open), Block{}
}

// store lays out one part of the open block's rows.
func (b *blocker) store(part func(Row) []float64) kernel.Mat {
	w := &b.scratch
	w.Resize(len(b.open.Rows), len(b.open.Cols))
	clear(w.Data)
	for i, row := range b.open.Rows {
		for p, v := range part(b.rows[row]) {
			w.Row(i)[b.column[b.rows[row].Cols[p]]] = v
		}
	}
	b.key = binary.AppendUvarint(b.key[:0], uint64(w.Rows))
	for _, v := range w.Data {
		b.key = binary.LittleEndian.AppendUint64(b.key, math.Float64bits(v))
	}
	stored, ok := b.stored[string(b.key)]
	if !ok {
		stored = rowMajor(w.Rows, w.Cols, slices.Clone(w.Data))
		b.stored[string(b.key)] = stored
	}
	return stored
}

// MapRows returns the matrix of that many columns whose rows are those of m,
// changed. If m is dense, each new row must list every column in order.
func (m *Matrix) MapRows(cols int, change func(i int, r Row) Row) *Matrix {
	if !m.dense {
		rows := make([]Row, m.Rows)
		for i := range rows {
			rows[i] = change(i, m.Row(i))
		}
		return FromRows(cols, rows)
	}
	val := make([]float64, m.Rows*cols)
	var rad []float64
	for i := range m.Rows {
		row := change(i, m.Row(i))
		copy(val[i*cols:], row.Val)
		if MaxAbs(row.Rad) != 0 {
			if rad == nil {
				rad = make([]float64, len(val))
			}
			copy(rad[i*cols:], row.Rad)
		}
	}
	return Dense(m.Rows, cols, val, rad)
}
