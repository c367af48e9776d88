package kernel

// pack lays b, or bᵀ if trans, out in dst as consecutive panels of panelWidth
// columns, so that a strip reads it from start to end.
func pack(dst []float64, b Mat, trans bool) {
	depth, cols := b.shape(trans)
	j := 0
	if !trans && cols >= panelWidth {
		j = cols - cols%panelWidth
		packWhole(dst[:j*depth], b.View(0, 0, depth, j))
	}
	for ; j < cols; j += panelWidth {
		width := min(panelWidth, cols-j)
		panel := Mat{Rows: depth, Cols: width, Stride: panelWidth, Data: dst[j*depth:][:depth*panelWidth]}
		if trans {
			transpose(panel, b.View(j, 0, width, depth))
			continue
		}
		for p := range depth {
			copy(panel.Row(p), b.Row(p)[j:])
		}
	}
}

// packWholeGo packs b, whose columns fill whole panels.
func packWholeGo(dst []float64, b Mat) {
	for p := range b.Rows {
		row := b.Row(p)
		for j := 0; j < len(row); j += panelWidth {
			copy(dst[j*b.Rows+p*panelWidth:], row[j:j+panelWidth])
		}
	}
}

// transposeGo sets dst to srcᵀ.
func transposeGo(dst, src Mat) {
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
