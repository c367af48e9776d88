package table

import (
	"io"
	"sync"
)

// A matrix reads the rows of an array a block at a time, so that its memory
// does not grow with the array.
type matrix struct {
	element
	data          io.ReaderAt
	rows, columns int
	// places gives, for an array in column-major order, where each column is stored.
	places []int

	mutex       sync.Mutex
	block       []byte
	first, held int // the rows in block
}

// A block in column-major order takes one read for each column, so it is the larger.
var rowBlockBytes, columnBlockBytes = 256 << 10, 16 << 20

// columnMajor returns where each element of that shape, counted in row-major
// order, stands in column-major order.
func columnMajor(shape []int) []int {
	places := make([]int, product(shape))
	for j := range places {
		for axis, k := len(shape)-1, j; axis >= 0; axis-- {
			n := shape[axis]
			places[j], k = places[j]*n+k%n, k/n
		}
	}
	return places
}

// numbers sets x to some columns of row i.
func (m *matrix) numbers(i int, columns []int, x []float64) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if err := m.load(i); err != nil {
		return err
	}
	for k, j := range columns {
		x[k] = m.number(m.cell(i, j))
	}
	return nil
}

// cell returns the bytes at row i, which must have been loaded, and column j.
func (m *matrix) cell(i, j int) []byte {
	k := (i-m.first)*m.columns + j
	if m.places != nil {
		k = m.places[j]*m.held + i - m.first
	}
	return m.block[k*m.size : (k+1)*m.size]
}

// load makes the block hold row i.
func (m *matrix) load(i int) error {
	if i >= m.first && i < m.first+m.held {
		return nil
	}
	blockBytes, runs, width := rowBlockBytes, 1, m.columns*m.size
	if m.places != nil {
		blockBytes, runs, width = columnBlockBytes, m.columns, m.size
	}
	each := min(max(1, blockBytes/(runs*width)), m.rows)
	if m.block == nil {
		m.block = make([]byte, each*runs*width)
	}
	m.first, m.held = i-i%each, 0
	held := min(each, m.rows-m.first)
	for run := range runs {
		part := m.block[run*held*width:][:held*width]
		if n, err := m.data.ReadAt(part, (int64(run)*int64(m.rows)+int64(m.first))*int64(width)); n < len(part) {
			return err
		}
	}
	m.held = held
	return nil
}
