//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Set names the kernels in use: "avx2" or "portable".
func Set() string {
	if useAVX2 {
		return "avx2"
	}
	return "portable"
}

func transpose(dst, src Mat) {
	if useAVX2 && src.Rows >= lanes && src.Cols >= lanes {
		transposeAVX2(&dst.Data[0], dst.Stride, &src.Data[0], src.Stride, src.Rows, src.Cols)
	} else {
		transposeGo(dst, src)
	}
}

func dot(x, y []float64) float64 {
	if useAVX2 {
		return dotAVX2(x, y)
	}
	return dotGo(x, y)
}

func absSum(x []float64) float64 {
	if useAVX2 {
		return absSumAVX2(x)
	}
	return absSumGo(x)
}

func (s *strip) run() {
	if useAVX2 {
		stripAVX2(&s.a.data[s.a.at], s.a.down, s.a.across, &s.b.data[s.b.at], s.b.down, s.panelStep,
			&s.c.data[s.c.at], s.c.down, s.rows, s.cols, s.depth, int(s.mode))
	} else {
		s.runGo()
	}
}

func packWhole(dst []float64, b Mat) {
	if useAVX2 {
		packWholeAVX2(&dst[0], &b.Data[0], b.Stride, b.Rows, b.Cols)
	} else {
		packWholeGo(dst, b)
	}
}

func axpy(alpha float64, x, y []float64) {
	if useAVX2 {
		axpyAVX2(alpha, x, y)
	} else {
		axpyGo(alpha, x, y)
	}
}

func mulVec(y []float64, a Mat, x []float64) {
	if useAVX2 {
		mulVecAVX2(y, a.Data, a.Stride, x)
	} else {
		mulVecGo(y, a, x)
	}
}

func addRows(y, data []float64, rows *rowSum) {
	if useAVX2 {
		addRowsAVX2(y, data, &rows.weight, &rows.start)
	} else {
		rows.addEach(y, data, len(rows.start))
	}
}

func exp(dst, x []float64) {
	if useAVX2 {
		expAVX2(dst, x)
	} else {
		expGo(dst, x)
	}
}

func tanh(dst, x []float64) {
	if useAVX2 {
		tanhAVX2(dst, x)
	} else {
		tanhGo(dst, x)
	}
}

func sigmoid(dst, x []float64) {
	if useAVX2 {
		sigmoidAVX2(dst, x)
	} else {
		sigmoidGo(dst, x)
	}
}

func piecewise(h, d, x []float64, p *Piecewise) {
	if !useAVX2 {
		piecewiseGo(h, d, x, p)
		return
	}
	half := len(p.Nodes) / 2
	middle, grid := &p.Nodes[half][0], [4]float64{p.Density, 1 / p.Density, -float64(half), float64(half)}
	piecewiseAVX2(h, d, x, middle, &grid)
	if whole := len(x) &^ (lanes - 1); whole < len(x) {
		var hTail, dTail, xTail [lanes]float64
		copy(xTail[:], x[whole:])
		piecewiseAVX2(hTail[:], dTail[:], xTail[:], middle, &grid)
		copy(d[whole:], dTail[:])
		copy(h[whole:], hTail[:])
	}
}
