package onnx

import (
	"encoding/binary"
	"slices"

	"github.com/tubular/tubular/internal/graph"
)

// This file turns the forms of a layer into one matrix for each layer that they read.

// cell is a weight in a matrix.
type cell struct {
	row, column int32
	weight      ball
}

// term collects what a layer reads of one other.
type term struct {
	cells  []cell // row by row
	blocks []*placedBlock
	index  map[*block]*placedBlock
}

// placedBlock lists the rows of a layer that read a term through one block alone.
type placedBlock struct {
	*block
	rows  []int32
	parts []part
}

// layersOf returns the layers that a block reads.
func (a *assembler) layersOf(b *block) []int {
	if a.read[b] == nil {
		var layers []int
		for _, source := range b.sources {
			if from := a.places[source].layer; !slices.Contains(layers, from) {
				layers = append(layers, from)
			}
		}
		a.read[b] = layers
	}
	return a.read[b]
}

// overlaps reports whether a part of f reads a layer that the rest of f reads too.
func (a *assembler) overlaps(f *form) bool {
	for i, p := range f.parts {
		reads := func(layer int) bool { return slices.Contains(a.layersOf(p.block), layer) }
		if slices.ContainsFunc(f.entries, func(e entry) bool { return reads(a.places[e.source].layer) }) ||
			slices.ContainsFunc(f.parts[:i], func(q part) bool { return slices.ContainsFunc(a.layersOf(q.block), reads) }) {
			return true
		}
	}
	return false
}

// terms sorts the weights of the forms by the layer that they read.
func (a *assembler) terms(forms []*form) map[int]*term {
	terms := map[int]*term{}
	termOf := func(layer int) *term {
		if terms[layer] == nil {
			terms[layer] = &term{index: map[*block]*placedBlock{}}
		}
		return terms[layer]
	}
	for row, f := range forms {
		if a.overlaps(f) {
			f = &form{entries: a.merged([]ball{{mid: 1}}, []*form{f}, true, f.partial)}
		}
		a.budget.final.spend(len(f.entries))
		for _, e := range f.entries {
			t := termOf(a.places[e.source].layer)
			t.cells = append(t.cells, cell{int32(row), int32(a.places[e.source].index), e.weight})
		}
		for _, p := range f.parts {
			for _, layer := range a.layersOf(p.block) {
				termOf(layer).add(row, p)
			}
		}
	}
	return terms
}

func (t *term) add(row int, p part) {
	b := t.index[p.block]
	if b == nil {
		b = &placedBlock{p.block, make([]int32, 0, min(p.block.val.Rows, 64)), make([]part, 0, min(p.block.val.Rows, 64))}
		t.index[p.block], t.blocks = b, append(t.blocks, b)
	}
	b.rows, b.parts = append(b.rows, int32(row)), append(b.parts, p)
}

// A matrix is stored densely if it is small, or at least this share is filled:
// dense kernels are several times faster for each entry.
const (
	smallMatrix = 1 << 12
	denseShare  = 0.25
)

// matrix returns the term that reads a layer, and the number of its weights.
func (a *assembler) matrix(t *term, rows, from int) (w *graph.Matrix, weights int) {
	cols, weights := a.widths[from], len(t.cells)
	if area := rows * cols; t.blocks == nil && (area <= smallMatrix || float64(weights) >= denseShare*float64(area)) {
		a.budget.final.spend(area - weights)
		val, rad := unpack(weights, func(i int) (int, ball) {
			return int(t.cells[i].row)*cols + int(t.cells[i].column), t.cells[i].weight
		}, area)
		return graph.Dense(rows, cols, val, rad), weights
	}
	blocks, covered := make([]graph.Block, len(t.blocks)), make([]bool, rows)
	for i, b := range t.blocks {
		blocks[i] = a.graphBlock(b, from)
		weights += len(b.rows) * len(blocks[i].Cols)
		for _, row := range b.rows {
			covered[row] = true
		}
	}
	if len(blocks) == 1 && len(blocks[0].Rows) == rows && len(blocks[0].Cols) == cols {
		return graph.Dense(rows, cols, blocks[0].W.Data, blocks[0].Rad.Data), weights
	}
	a.budget.final.spend(rows)
	rest, numbers := listedRows(t.cells, covered)
	if t.blocks == nil {
		return graph.FromRows(cols, rest), weights
	}
	if len(rest) > 0 {
		for _, b := range graph.FromRows(cols, rest).Blocks {
			b.Rows = mapped(b.Rows, func(i int32) int32 { return numbers[i] })
			blocks = append(blocks, b)
		}
	}
	return graph.Blocked(rows, cols, blocks), weights
}

// listedRows returns the rows that no block covers, and their numbers.
func listedRows(cells []cell, covered []bool) (rows []graph.Row, numbers []int32) {
	for rest := cells; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(c cell) bool { return c.row != rest[0].row })
		if n < 0 {
			n = len(rest)
		}
		slices.SortFunc(rest[:n], func(a, b cell) int { return int(a.column - b.column) })
		rest = rest[n:]
	}
	cols := mapped(cells, func(c cell) int32 { return c.column })
	val, rad := unpack(len(cells), func(i int) (int, ball) { return i, cells[i].weight }, len(cells))
	rows, numbers = make([]graph.Row, 0, min(len(cells), len(covered))), make([]int32, 0, min(len(cells), len(covered)))
	end := 0
	for i := range covered {
		start := end
		for end < len(cells) && int(cells[end].row) == i {
			end++
		}
		row := graph.Row{Cols: cols[start:end], Val: val[start:end]}
		if rad != nil {
			row.Rad = rad[start:end]
		}
		if !covered[i] {
			rows, numbers = append(rows, row), append(numbers, int32(i))
		}
	}
	return rows, numbers
}

// graphBlock returns the columns of a block that read a layer, in that layer's
// order. Blocks that take the same of one filter share their storage.
func (a *assembler) graphBlock(b *placedBlock, from int) graph.Block {
	indices, columns := make([]int32, len(b.sources)), make([]int, 0, len(b.sources))
	for j, source := range b.sources {
		if at := a.places[source]; at.layer == from {
			indices[j], columns = int32(at.index), append(columns, j)
		}
	}
	if len(columns) < len(indices) || !slices.IsSorted(indices) {
		slices.SortFunc(columns, func(i, j int) int { return int(indices[i] - indices[j]) })
		indices = mapped(columns, func(j int) int32 { return indices[j] })
	}
	key, whole := binary.AppendUvarint(a.key[:0], uint64(len(columns))), len(columns) == b.val.Cols && len(b.parts) == b.val.Rows
	for j, column := range columns {
		key, whole = binary.AppendUvarint(key, uint64(column)), whole && column == j
	}
	for i, p := range b.parts {
		key, whole = appendBall(binary.AppendUvarint(key, uint64(p.row)), p.weight), whole && p.row == i && p.weight == ball{mid: 1}
	}
	a.key = key
	f := b.filter
	if id := (rescaledKey{f, string(key)}); !whole {
		if a.taken[id] == nil {
			a.budget.final.spend(len(b.parts) * len(columns))
			a.taken[id] = newFilter(len(b.parts), len(columns), func(i, j int) ball { return b.parts[i].weight.mul(b.at(b.parts[i].row, columns[j])) })
		}
		f = a.taken[id]
	}
	return graph.Block{Rows: b.rows, Cols: indices, W: f.val, Rad: f.rad}
}

// unpack lays n balls out in slices of the given length, where item says. The
// radii are nil if all are zero.
func unpack(n int, item func(i int) (at int, b ball), length int) (val, rad []float64) {
	val = make([]float64, length)
	for i := range n {
		at, b := item(i)
		if !b.finite() {
			overflows()
		}
		if b.rad != 0 && rad == nil {
			rad = make([]float64, length)
		}
		if val[at] = b.mid; rad != nil {
			rad[at] = b.rad
		}
	}
	return val, rad
}
