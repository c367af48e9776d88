package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in package kernel.
const (
	tileRows    = 4
	tallRows    = 8
	tileVectors = 3
	panelWidth  = tileVectors * lanes
)

// Up to this depth a tile ends so soon that prefetching c only gets in the way.
const prefetchDepth = 64

// The modes of a strip, as in package kernel.
const (
	overwrite = 1 << iota
	subtract
	stair
	solve
)

// The largest tile needs all sixteen vector registers, so they are assigned by hand.
var (
	sums    = []reg.Register{reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7, reg.Y8, reg.Y9, reg.Y10, reg.Y11}
	factors = []reg.Register{reg.Y12, reg.Y13, reg.Y14}
	spare   = reg.Y15
)

// A cursor is the state that lasts from one tile of a strip to the next.
type cursor struct {
	b, c, cols, mode reg.Register
	ahead            reg.Register // a row of a, below this strip, to fetch into the cache
}

func strip() {
	begin("strip", "func(a *float64, aDown, aAcross int, b *float64, bDown, panelStep int, c *float64, cDown, rows, cols, depth, mode int)")
	at := cursor{b: param("b"), c: param("c"), cols: param("cols"), mode: param("mode")}
	rows := param("rows")
	for height := tileRows; height > 0; height-- {
		CMPQ(rows, U8(height))
		unless(JNE, func() { at.sweep(height) })
	}
	tile{cursor: at, rows: tallRows, vectors: 1, edge: true}.emit()
	end()
}

// sweep emits the whole tiles of a strip, then its edge, and returns.
func (at cursor) sweep(rows int) {
	loop, edge := newLabel("tiles"), newLabel("edge")
	at.ahead = step("aDown")
	IMUL3Q(U8(rows), at.ahead, at.ahead)
	ADDQ(param("a"), at.ahead)
	Label(loop)
	CMPQ(at.cols, U8(panelWidth))
	JL(LabelRef(edge))
	unless(JG, func() {
		TESTQ(U32(stair), at.mode)
		JNE(LabelRef(edge))
	})
	tile{cursor: at, rows: rows, vectors: tileVectors}.emit()
	ADDQ(step("aDown"), at.ahead)
	ADDQ(step("panelStep"), at.b)
	ADDQ(U8(panelWidth*floatBytes), at.c)
	SUBQ(U8(panelWidth), at.cols)
	JMP(LabelRef(loop))
	Label(edge)
	for vectors := tileVectors; vectors > 0; vectors-- {
		CMPQ(at.cols, U8((vectors-1)*lanes))
		unless(JLE, func() {
			SUBQ(U8((vectors-1)*lanes), at.cols)
			tile{cursor: at, rows: rows, vectors: vectors, edge: true}.emit()
			end()
		})
	}
	end()
}

// A tile is a block of c that stays in registers. In an edge tile the last
// vector has only cursor.cols lanes.
type tile struct {
	cursor
	rows, vectors int
	edge          bool
}

func (t tile) sum(i, v int) reg.Register { return sums[i*t.vectors+v] }

func (t tile) emit() {
	Commentf("A tile of %d by %d vectors.", t.rows, t.vectors)
	t.inMode(overwrite, func() {
		for _, s := range sums[:t.rows*t.vectors] {
			VXORPD(s, s, s)
		}
	}, func() {
		t.transfer(func(m Mem, r reg.Register) { VMOVUPD(m, r) }, func(m Mem, r reg.Register) { VMASKMOVPD(m, spare, r) })
		t.flip()
	})
	if !t.edge {
		CMPQ(param("depth"), U8(prefetchDepth))
		unless(JLE, t.prefetchBelow)
	}
	a, across := rowsAt(param("a"), step("aDown"), t.rows), step("aAcross")
	t.multiply(a, across)
	t.flip()
	TESTQ(U32(solve), t.mode)
	unless(JE, func() { t.substitute(a, across) })
	t.transfer(func(m Mem, r reg.Register) { VMOVUPD(r, m) }, func(m Mem, r reg.Register) { VMASKMOVPD(r, spare, m) })
}

func (t tile) inMode(bit int, set, unset func()) {
	TESTQ(U32(bit), t.mode)
	either(JNE, set, unset)
}

// prefetchBelow asks for the tile of c that the next strip has in this place.
func (t tile) prefetchBelow() {
	down, below := step("cDown"), GP64()
	IMUL3Q(U8(t.rows), down, below)
	ADDQ(t.c, below)
	c := rowsAt(below, down, t.rows)
	for i := range t.rows {
		PREFETCHT1(c.row(i))
		PREFETCHT1(c.row(i).Offset(2 * vectorBytes))
	}
}

// flip negates the sums if the product is to be subtracted.
func (t tile) flip() {
	TESTQ(U32(subtract), t.mode)
	unless(JE, func() {
		VMOVUPD(bits(signBit), spare)
		for _, s := range sums[:t.rows*t.vectors] {
			VXORPD(spare, s, s)
		}
	})
}

// transfer moves the sums to or from c. A part of a vector has its mask in spare.
func (t tile) transfer(whole, part func(Mem, reg.Register)) {
	c, last := rowsAt(t.c, step("cDown"), t.rows), t.vectors-1
	column := func(v int) {
		for i := range t.rows {
			whole(c.row(i).Offset(v*vectorBytes), t.sum(i, v))
		}
	}
	for v := range last {
		column(v)
	}
	if !t.edge {
		column(last)
		return
	}
	// Masked stores are slow, so a full vector without steps avoids them.
	rise, short := clone(t.mode), clone(t.cols)
	ANDQ(U8(stair), rise)
	XORQ(U8(lanes), short)
	ORQ(rise, short)
	either(JE, func() { column(last) }, func() {
		mask := maskFor(t.cols)
		for i := t.rows - 1; i >= 0; i-- {
			VMOVUPD(mask, spare)
			part(c.row(i).Offset(last*vectorBytes), t.sum(i, last))
			LEAQ(Mem{Base: mask.Base, Index: rise, Scale: floatBytes / stair}, mask.Base)
		}
	})
}

// multiply adds a·b to the sums, and leaves a at column depth.
func (t tile) multiply(a rowSet, across reg.Register) {
	var mask Mem
	if t.edge {
		mask = maskFor(t.cols)
	}
	b, down, depth := clone(t.b), step("bDown"), param("depth")
	term := func() {
		for v := range t.vectors {
			from := Mem{Base: b, Disp: v * vectorBytes}
			if t.edge && v == t.vectors-1 {
				VMOVUPD(mask, spare)
				VMASKMOVPD(from, spare, factors[v])
			} else {
				VMOVUPD(from, factors[v])
			}
		}
		for i := range t.rows {
			VBROADCASTSD(a.row(i), spare)
			for v := range t.vectors {
				VFMADD231PD(factors[v], spare, t.sum(i, v))
			}
		}
		a.advance(across)
		ADDQ(down, b)
	}
	if !t.edge && t.rows > 2 {
		const unroll = 4
		ahead := clone(t.ahead)
		countDown(depth, unroll, func() {
			PREFETCHT1(Mem{Base: ahead})
			LEAQ(Mem{Base: ahead, Index: across, Scale: unroll}, ahead)
			for range unroll {
				term()
			}
		})
	}
	countDown(depth, 1, term)
}

// substitute solves by the triangle that a points at, one column at a time.
func (t tile) substitute(a rowSet, across reg.Register) {
	for j := range t.rows {
		VBROADCASTSD(a.row(j), spare)
		for v := range t.vectors {
			VDIVPD(spare, t.sum(j, v), t.sum(j, v))
		}
		for i := j + 1; i < t.rows; i++ {
			VBROADCASTSD(a.row(i), spare)
			for v := range t.vectors {
				VFNMADD231PD(t.sum(j, v), spare, t.sum(i, v))
			}
		}
		a.advance(across)
	}
}
