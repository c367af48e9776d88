package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// linkedRows is the height of addLinked's tile.
	linkedRows = 4
	linkBytes  = 8
)

// batchVectors is the width of the widest tile, which package kernel repeats in columns.
func batchVectors() int {
	if isa.wide {
		return 6
	}
	return 3
}

// eachWidth emits body for each number of vectors, to run if that many hold cols.
func eachWidth(cols reg.Register, body func(vectors int)) {
	for vectors := batchVectors(); vectors > 0; vectors-- {
		CMPQ(cols, U8(vectors*lanes()))
		unless(JNE, func() {
			body(vectors)
			end()
		})
	}
	end()
}

func vectorAt(row reg.Register, v int) Mem { return Mem{Base: row, Disp: v * isa.vectorBytes} }

// scaled loads the 32-bit index at m, times a distance.
func scaled(m Mem, distance reg.Register) reg.Register {
	r := GP64()
	MOVLQSX(m, r)
	IMULQ(distance, r)
	return r
}

// lastOf returns the address of the last link of a slice, which is not empty.
func lastOf(slice string) reg.Register {
	r := base(slice)
	LEAQ(Mem{Base: r, Index: length(slice), Scale: linkBytes, Disp: -linkBytes}, r)
	return r
}

func addLinked() {
	begin("addLinked", "func(c, b []float64, stride, cols int, w []float64, wStride int, to, from []struct{ Weights, Row int32 })")
	eachWidth(param("cols"), func(vectors int) {
		t, loop := linkedTile{vectors, base("to"), step("stride")}, newLabel("tiles")
		Label(loop)
		t.transfer(func(m Mem, sum reg.Register) { VMOVUPD(m, sum) })
		t.multiply()
		t.transfer(func(m Mem, sum reg.Register) { VMOVUPD(sum, m) })
		ADDQ(U8(linkedRows*linkBytes), t.to)
		CMPQ(t.to, lastOf("to"))
		JLS(LabelRef(loop))
	})
}

// A linkedTile is the rows of c that the next links name. Beyond the end of the list
// it repeats the last, and stores the same values again.
type linkedTile struct {
	vectors    int
	to, stride reg.Register
}

func (t linkedTile) sum(i, v int) reg.Register { return isa.register(i*t.vectors + v) }

func (t linkedTile) link(i int, last reg.Register) reg.Register {
	r := GP64()
	LEAQ(Mem{Base: t.to, Disp: i * linkBytes}, r)
	CMPQ(r, last)
	CMOVQHI(last, r)
	return r
}

func (t linkedTile) transfer(move func(Mem, reg.Register)) {
	c, last := base("c"), lastOf("to")
	for i := range linkedRows {
		row := scaled(Mem{Base: t.link(i, last), Disp: 4}, t.stride)
		ADDQ(c, row)
		for v := range t.vectors {
			move(vectorAt(row, v), t.sum(i, v))
		}
	}
}

func (t linkedTile) multiply() {
	w, last := base("w"), lastOf("to")
	var columns [linkedRows]reg.Register
	for i := range columns {
		columns[i] = t.link(i, last)
		MOVLQSX(Mem{Base: columns[i]}, columns[i])
		LEAQ(Mem{Base: w, Index: columns[i], Scale: 8}, columns[i])
	}
	factor := func(v int) reg.Register { return isa.register(linkedRows*batchVectors() + v) }
	weight := factor(batchVectors())
	from, final, b, wStride, loop := base("from"), lastOf("from"), base("b"), step("wStride"), newLabel("terms")
	Label(loop)
	down, row := scaled(Mem{Base: from}, wStride), scaled(Mem{Base: from, Disp: 4}, t.stride)
	ADDQ(b, row)
	for v := range t.vectors {
		VMOVUPD(vectorAt(row, v), factor(v))
	}
	for i, column := range columns {
		VBROADCASTSD(Mem{Base: column, Index: down, Scale: 1}, weight)
		for v := range t.vectors {
			VFMADD231PD(factor(v), weight, t.sum(i, v))
		}
	}
	ADDQ(U8(linkBytes), from)
	CMPQ(from, final)
	JLS(LabelRef(loop))
}

func bySign() {
	begin("bySign", "func(a []float64, stride int, sum []float64, index []int32, lines []struct{ Slope, Shift float64 })")
	eachWidth(length("sum"), func(vectors int) {
		row, stride, sum, index, lines := base("a"), step("stride"), base("sum"), base("index"), base("lines")
		sums := each(vectors, func(v int, to Op) { VMOVUPD(vectorAt(sum, v), to) })
		countDown(length("index"), 1, func() {
			at := GP64()
			MOVLQSX(Mem{Base: index}, at)
			SHLQ(U8(5), at)
			pair := each(4, func(i int, to Op) { VBROADCASTSD(Mem{Base: lines, Index: at, Scale: 1, Disp: 8 * i}, to) })
			for v := range vectors {
				x, slope, shift := vector(), vector(), vector()
				VMOVUPD(vectorAt(row, v), x)
				if isa.wide {
					VPMOVQ2M(x, reg.K2)
					VBLENDMPD(pair[2], pair[0], reg.K2, slope)
					VBLENDMPD(pair[3], pair[1], reg.K2, shift)
				} else {
					VBLENDVPD(x, pair[2], pair[0], slope)
					VBLENDVPD(x, pair[3], pair[1], shift)
				}
				VFMADD231PD(x, shift, sums[v])
				VMULPD(x, slope, slope)
				VMOVUPD(slope, vectorAt(row, v))
			}
			ADDQ(stride, row)
			ADDQ(U8(4), index)
		})
		for v := range vectors {
			VMOVUPD(sums[v], vectorAt(sum, v))
		}
	})
}
