//go:build (amd64 || arm64) && !purego

package kernel

// These adapt routines in assembly, which take plain pointers, to the fields of a set.

func stripBy[T Float](run func(a *T, aDown, aAcross int, b *T, bDown, panelStep int, c *T, cDown, rows, cols, depth, mode int)) func(*strip[T]) {
	return func(s *strip[T]) {
		run(&s.a.data[s.a.at], s.a.down, s.a.across, &s.b.data[s.b.at], s.b.down, s.panelStep,
			&s.c.data[s.c.at], s.c.down, s.rows, s.cols, s.depth, int(s.mode))
	}
}

func packWholeBy[T Float](run func(dst, src *T, stride, rows, cols int)) func([]T, Matrix[T], int) {
	return func(dst []T, b Matrix[T], _ int) { run(&dst[0], &b.Data[0], b.Stride, b.Rows, b.Cols) }
}

// transposeBlock is the order of the blocks that the assembly transposes.
const transposeBlock = 4

func transposeBy[T Float](run func(dst *T, dstStride int, src *T, srcStride, rows, cols int)) func(dst, src Matrix[T]) {
	return func(dst, src Matrix[T]) {
		if src.Rows < transposeBlock || src.Cols < transposeBlock {
			transposeGo(dst, src)
			return
		}
		run(&dst.Data[0], dst.Stride, &src.Data[0], src.Stride, src.Rows, src.Cols)
	}
}
