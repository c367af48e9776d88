package graph

import (
	"math"
	"sync"

	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/numeric/kernel"
)

// A Matrix is an immutable linear operator, cut into dense blocks of whole rows.
// A dense matrix is one block. A convolution has a block for each position, and
// those share the storage of its kernel.
//
// Its products are plain floating-point sums of at most Fan terms a row; callers
// account for their rounding.
type Matrix struct {
	Rows, Cols int
	// Fan is the largest number of entries stored in a row.
	Fan int
	// Blocks holds every row once.
	Blocks []Block

	// Row i is row place[i] of block owner[i].
	owner, place []int32
	entries      int
	dense, exact bool
	// If each row has one entry, as in a skip connection, single lists them by row.
	single Row

	abs, radii func() *Matrix
	// norms bounds the length of each row, and longest of all.
	norms   []float64
	longest float64
}

// A Block holds all the entries of some rows, which lie in the columns Cols. No
// column is listed twice. The true entries lie within Rad of W.
type Block struct {
	Rows, Cols []int32
	// Rad has no data if W is exact.
	W, Rad kernel.Mat
}

// A Row lists the stored entries of one row, some of which may be zero. Rad is
// nil if they are exact. The slices belong to the matrix.
type Row struct {
	Cols     []int32
	Val, Rad []float64
}

// Weight encloses the true entry at place p of the row.
func (r Row) Weight(p int) interval.I {
	if r.Rad == nil || r.Rad[p] == 0 {
		return interval.Point(r.Val[p])
	}
	return interval.Ball(r.Val[p], r.Rad[p])
}

// Dense returns the matrix with the given row-major entries and, unless rad is
// nil, their radii. It keeps the slices.
func Dense(rows, cols int, val, rad []float64) *Matrix {
	b := Block{Rows: Count(0, rows), Cols: Count(0, cols), W: rowMajor(rows, cols, val), Rad: rowMajor(rows, cols, rad)}
	m := Blocked(rows, cols, []Block{b})
	m.dense = true
	return m
}

func rowMajor(rows, cols int, val []float64) kernel.Mat {
	return kernel.Mat{Rows: rows, Cols: cols, Stride: cols, Data: val}
}

// Blocked returns the matrix made of the blocks, which must hold every row once.
// It keeps them, and they may share storage.
func Blocked(rows, cols int, blocks []Block) *Matrix {
	m := &Matrix{
		Rows: rows, Cols: cols, Blocks: blocks, exact: true,
		owner: make([]int32, rows), place: make([]int32, rows), norms: make([]float64, rows),
	}
	for n, b := range blocks {
		for i, row := range b.Rows {
			m.owner[row], m.place[row], m.norms[row] = int32(n), int32(i), Norm(b.W.Row(i))
		}
		m.Fan, m.entries = max(m.Fan, len(b.Cols)), m.entries+len(b.Rows)*len(b.Cols)
		m.exact = m.exact && b.Rad.Data == nil
	}
	if m.Fan == 1 && m.entries == rows {
		for i := range rows {
			row := m.Row(i)
			m.single.Cols, m.single.Val = append(m.single.Cols, row.Cols[0]), append(m.single.Val, row.Val[0])
		}
	}
	m.longest = MaxAbs(m.norms)
	m.abs, m.radii = sync.OnceValue(m.newAbs), sync.OnceValue(m.newRadii)
	return m
}

// Count returns the numbers from from up to to.
func Count(from, to int) []int32 {
	list := make([]int32, to-from)
	for i := range list {
		list[i] = int32(from + i)
	}
	return list
}

// IsDense reports whether the matrix is one block, with rows and columns in order.
func (m *Matrix) IsDense() bool { return m.dense }

// Exact reports whether no entry has a radius.
func (m *Matrix) Exact() bool { return m.exact }

// Entries counts the multiplications in a product with a vector.
func (m *Matrix) Entries() int { return m.entries }

// Owner returns the number of the block that holds row i.
func (m *Matrix) Owner(i int32) int32 { return m.owner[i] }

// Row returns row i.
func (m *Matrix) Row(i int) Row {
	b, place := &m.Blocks[m.owner[i]], int(m.place[i])
	r := Row{Cols: b.Cols, Val: b.W.Row(place)}
	if b.Rad.Data != nil {
		r.Rad = b.Rad.Row(place)
	}
	return r
}

// Mat returns the entries as a dense matrix: a read-only view if m is dense,
// and otherwise a new copy.
func (m *Matrix) Mat() kernel.Mat {
	if m.dense {
		return m.Blocks[0].W
	}
	out := kernel.NewMat(m.Rows, m.Cols)
	for i := range m.Rows {
		row := m.Row(i)
		for p, j := range row.Cols {
			out.Row(i)[j] = row.Val[p]
		}
	}
	return out
}

// Abs returns the exact matrix of the stored entries' magnitudes.
func (m *Matrix) Abs() *Matrix { return m.abs() }

// Radii returns the exact matrix of the entries' radii, or nil if there are none.
func (m *Matrix) Radii() *Matrix { return m.radii() }

func (m *Matrix) newAbs() *Matrix {
	type storage struct {
		first              *float64
		rows, cols, stride int
	}
	made := map[storage]kernel.Mat{}
	return m.like(func(b Block) Block {
		if b.W.Rows*b.W.Cols == 0 {
			return Block{Rows: b.Rows, Cols: b.Cols, W: b.W}
		}
		key := storage{&b.W.Data[0], b.W.Rows, b.W.Cols, b.W.Stride}
		abs, ok := made[key]
		if !ok {
			abs = kernel.NewMat(b.W.Rows, b.W.Cols)
			for i := range abs.Rows {
				row := abs.Row(i)
				for p, v := range b.W.Row(i) {
					row[p] = math.Abs(v)
				}
			}
			made[key] = abs
		}
		return Block{Rows: b.Rows, Cols: b.Cols, W: abs}
	})
}

func (m *Matrix) newRadii() *Matrix {
	if m.exact {
		return nil
	}
	return m.like(func(b Block) Block {
		if b.Rad.Data == nil {
			return Block{Rows: b.Rows, W: kernel.NewMat(len(b.Rows), 0)}
		}
		return Block{Rows: b.Rows, Cols: b.Cols, W: b.Rad}
	})
}

// like returns a matrix of m's shape, with each block replaced.
func (m *Matrix) like(replace func(Block) Block) *Matrix {
	blocks := make([]Block, len(m.Blocks))
	for i, b := range m.Blocks {
		blocks[i] = replace(b)
	}
	out := Blocked(m.Rows, m.Cols, blocks)
	out.dense = m.dense
	return out
}
