package main

func packWhole() {
	beginTyped("packWhole", "dst *T", "src *T", "stride int", "rows int", "cols int")
	dst, src, stride, rows := param("dst"), param("src"), step("stride"), param("rows")
	panel, panelStep := span{vectors: tileVectors}, fresh()
	emit("MOVD $%d, %v", tileVectors*vectorBytes, panelStep)
	emit("MUL %v, %v", rows, panelStep)
	countDown(rows, 1, func() {
		to, from := clone(dst), clone(src)
		countDown(param("cols"), panel.elements(), func() {
			panel.load(from, 0)
			panel.store(0, to)
			panel.pass(from)
			emit("ADD %v, %v", panelStep, to)
		})
		emit("ADD %v, %v", stride, src)
		panel.pass(dst)
	})
	emit("RET")
}

// blockOrder is transposeBlock of package kernel.
const blockOrder = 4

// transpose needs at least four rows and four columns.
func transpose() {
	beginTyped("transpose", "dst *T", "dstStride int", "src *T", "srcStride int", "rows int", "cols int")
	dst, dstStride, src, srcStride := param("dst"), step("dstStride"), param("src"), step("srcStride")
	rowsFrom := func(start, stride, i, j general) []general {
		at := fresh()
		emit("MADD %v, %v, %v, %v", stride, start, i, at)
		emit("ADD %v<<%d, %v", j, elem.shift, at)
		return rowsAt(at, stride, blockOrder)
	}
	blocks(param("rows"), func(i general) {
		blocks(param("cols"), func(j general) {
			transposeBlock(rowsFrom(dst, dstStride, j, i), rowsFrom(src, srcStride, i, j))
		})
	})
	emit("RET")
}

// blocks runs body at 0, 4, 8 and so on, and last at n−4, where it may overlap.
func blocks(n general, body func(at general)) {
	at, loop := clone("ZR"), newLabel()
	emit("SUB $%d, %v", blockOrder, n)
	place(loop)
	body(at)
	emit("CMP %v, %v", n, at)
	unless("BGE", func() {
		emit("ADD $%d, %v", blockOrder, at)
		emit("CMP %v, %v", n, at)
		emit("CSEL GT, %[1]v, %[2]v, %[2]v", n, at)
		emit("B %s", loop)
	})
}

// transposeBlock interleaves the first half of the block with the second, twice.
// That turns an element's four-bit index by two places, which swaps row and column.
func transposeBlock(to, from []general) {
	row := span{vectors: blockOrder / lanes()}
	var in vector
	size := vector(blockOrder * row.vectors)
	for i, at := range from {
		row.load(at, vector(i*row.vectors))
	}
	for range 2 {
		for v := range size / 2 {
			emit("VZIP1 %v, %v, %v", in+v+size/2, in+v, in+size+2*v)
			emit("VZIP2 %v, %v, %v", in+v+size/2, in+v, in+size+2*v+1)
		}
		in += size
	}
	for i, at := range to {
		row.store(in+vector(i*row.vectors), at)
	}
}
