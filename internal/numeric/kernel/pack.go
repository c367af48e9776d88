package kernel

import "math"

// pack lays b, or bᵀ if trans, out in dst as consecutive panels of panelWidth
// columns, so that a strip reads it from start to end.
func (r *routines[T]) pack(dst []T, b Matrix[T], trans bool) {
	depth, cols := b.shape(trans)
	j, panelWidth := 0, r.panelWidth
	if !trans && cols >= panelWidth {
		j = quotient(cols, panelWidth) * panelWidth
		r.packWhole(lent(dst[:j*depth]), *lend(new(b.View(0, 0, depth, j))), panelWidth)
	}
	for ; j < cols; j += panelWidth {
		width := min(panelWidth, cols-j)
		panel := Matrix[T]{Rows: depth, Cols: width, Stride: panelWidth, Data: dst[j*depth:][:depth*panelWidth]}
		if trans {
			r.setTransposed(panel, b.View(j, 0, width, depth))
			continue
		}
		for p := range depth {
			copy(panel.Row(p), b.Row(p)[j:])
		}
	}
}

// packWholeGo packs b, whose columns fill whole panels.
func packWholeGo[T Float](dst []T, b Matrix[T], panelWidth int) {
	for p := range b.Rows {
		row := b.Row(p)
		for j := 0; j < len(row); j += panelWidth {
			copy(dst[j*b.Rows+p*panelWidth:], row[j:j+panelWidth])
		}
	}
}

// setTransposed sets dst to srcᵀ.
func (r *routines[T]) setTransposed(dst, src Matrix[T]) { r.transpose(*lend(&dst), *lend(&src)) }

func transposeGo[T Float](dst, src Matrix[T]) {
	if src.Rows > src.Cols {
		for j := range dst.Rows {
			row := dst.Row(j)
			for i := range row {
				row[i] = src.Data[i*src.Stride+j]
			}
		}
		return
	}
	for i := range src.Rows {
		for j, v := range src.Row(i) {
			dst.Data[j*dst.Stride+i] = v
		}
	}
}

// A blocking cuts a matrix into nearly equal blocks that stay in the cache.
type blocking struct {
	height, width int // of a block; the width is a number of whole panels
}

func (t *tiling) blocksOf(rows, cols int) blocking {
	panels := ceilDiv(cols, t.panelWidth)
	across := evenBlock(panels, t.blockPanels)
	return blocking{
		height: evenBlock(rows, quotient(t.blockDepth*t.blockPanels, across)),
		width:  across * t.panelWidth,
	}
}

// evenBlock returns a block size, at most limit, that cuts n into nearly equal parts.
func evenBlock(n, limit int) int {
	if n <= limit {
		return n
	}
	return ceilDiv(n, ceilDiv(n, limit))
}

func ceilDiv(a, b int) int { return quotient(a+b-1, b) }

// quotient returns a/b for a >= 0 and b > 0. Many processors divide 32 bits three
// times as fast as 64, which shows in small products.
func quotient(a, b int) int {
	if uint64(a|b) <= math.MaxUint32 {
		return int(uint32(a) / uint32(b))
	}
	return a / b
}
