package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// As in package kernel.
const (
	tallRows    = 8
	tileVectors = 3
)

func panelWidth() int { return tileVectors * lanes() }
func panelBytes() int { return tileVectors * isa.vectorBytes }

// Up to this depth a tile ends so soon that prefetching c only gets in the way.
const prefetchDepth = 64

const lineBytes = 64

// The modes of a strip, as in package kernel.
const (
	overwrite = 1 << iota
	subtract
	solve
)

// The largest tile needs nearly all vector registers, so they are assigned by
// hand: the sums, then a row of b, then a spare.
func factor(v int) reg.Register { return isa.register(isa.tileRows*tileVectors + v) }
func spare() reg.Register       { return factor(tileVectors) }

// A cursor is the state that lasts from one tile of a strip to the next.
type cursor struct {
	b, c, cols, mode reg.Register
	ahead            reg.Register // a row of a, below this strip, to fetch into the cache
}

func strip() {
	beginTyped("strip", "func(a *T, aDown, aAcross int, b *T, bDown, panelStep int, c *T, cDown, rows, cols, depth, mode int)")
	at := cursor{b: param("b"), c: param("c"), cols: param("cols"), mode: param("mode")}
	rows := param("rows")
	for height := isa.tileRows; height > 0; height-- {
		CMPQ(rows, U8(height))
		unless(JNE, func() { at.sweep(height) })
	}
	if tallRows > isa.tileRows {
		tile{cursor: at, rows: tallRows, vectors: 1, edge: true}.emit()
	}
	end()
}

// sweep emits the whole tiles of a strip, then its edge, and returns.
func (at cursor) sweep(rows int) {
	loop, edge := newLabel("tiles"), newLabel("edge")
	at.ahead = step("aDown")
	IMUL3Q(U8(rows), at.ahead, at.ahead)
	ADDQ(param("a"), at.ahead)
	Label(loop)
	CMPQ(at.cols, U8(panelWidth()))
	JL(LabelRef(edge))
	tile{cursor: at, rows: rows, vectors: tileVectors}.emit()
	ADDQ(step("aDown"), at.ahead)
	ADDQ(step("panelStep"), at.b)
	ADDQ(U32(panelBytes()), at.c)
	SUBQ(U8(panelWidth()), at.cols)
	JMP(LabelRef(loop))
	Label(edge)
	for vectors := tileVectors; vectors > 0; vectors-- {
		CMPQ(at.cols, U8((vectors-1)*lanes()))
		unless(JLE, func() {
			SUBQ(U8((vectors-1)*lanes()), at.cols)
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
	last          mask // of an edge tile
}

func (t tile) sum(i, v int) reg.Register { return isa.register(i*t.vectors + v) }

func (t tile) eachSum(emit func(reg.Register)) {
	for i := range t.rows * t.vectors {
		emit(isa.register(i))
	}
}

func (t tile) emit() {
	Commentf("A tile of %d by %d vectors.", t.rows, t.vectors)
	if t.edge {
		t.last = maskFor(t.cols).through(spare())
	}
	t.inMode(overwrite, func() {
		t.eachSum(func(s reg.Register) { VXORPD(s, s, s) })
	}, func() {
		t.transfer(func(m Mem, r Op) { VMOVUPD(m, r) }, t.last.load)
		t.flip()
	})
	if !t.edge {
		CMPQ(param("depth"), U8(prefetchDepth))
		unless(JLE, t.prefetchBelow)
	}
	a, across := rowsAt(param("a"), step("aDown"), t.rows), step("aAcross")
	t.multiply(a, across)
	t.flip()
	if elem.bytes == double.bytes {
		TESTQ(U32(solve), t.mode)
		unless(JE, func() { t.substitute(a, across) })
	}
	t.transfer(func(m Mem, r Op) { VMOVUPD(r, m) }, func(m Mem, r Op) { t.last.store(r, m) })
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
		for at := 0; at < panelBytes(); at += lineBytes {
			PREFETCHT1(c.row(i).Offset(at))
		}
	}
}

// flip negates the sums if the product is to be subtracted.
func (t tile) flip() {
	TESTQ(U32(subtract), t.mode)
	unless(JE, func() {
		VMOVUPD(bits(elem.signBits), spare())
		t.eachSum(func(s reg.Register) { VXORPD(spare(), s, s) })
	})
}

// transfer moves the sums to or from c.
func (t tile) transfer(whole, part func(Mem, Op)) {
	c, last := rowsAt(t.c, step("cDown"), t.rows), t.vectors-1
	column := func(v int, move func(Mem, Op)) {
		for i := range t.rows {
			move(c.row(i).Offset(v*isa.vectorBytes), t.sum(i, v))
		}
	}
	for v := range last {
		column(v, whole)
	}
	if !t.edge {
		column(last, whole)
		return
	}
	// Masked stores are slow, so a full vector avoids them.
	CMPQ(t.cols, U8(lanes()))
	either(JE, func() { column(last, whole) }, func() { column(last, part) })
}

// multiply adds a·b to the sums, and leaves a at column depth.
func (t tile) multiply(a rowSet, across reg.Register) {
	b, down, depth := clone(t.b), step("bDown"), param("depth")
	term := func() {
		t.term(a, b, down)
		a.advance(across)
		ADDQ(down, b)
	}
	if !t.edge && t.rows > 2 {
		ahead := clone(t.ahead)
		countDown(depth, isa.unroll, func() {
			PREFETCHT1(Mem{Base: ahead})
			LEAQ(Mem{Base: ahead, Index: across, Scale: uint8(isa.unroll)}, ahead)
			for range isa.unroll {
				term()
			}
		})
	}
	countDown(depth, 1, term)
}

// term adds the product of one column of a and one row of b.
func (t tile) term(a rowSet, b, down reg.Register) {
	for v := range t.vectors {
		from := Mem{Base: b, Disp: v * isa.vectorBytes}
		if t.edge && v == t.vectors-1 {
			t.last.load(from, factor(v))
		} else {
			VMOVUPD(from, factor(v))
		}
	}
	for i := range t.rows {
		elem.broadcast(a.row(i), spare())
		for v := range t.vectors {
			elem.mulAdd(factor(v), spare(), t.sum(i, v))
		}
		if isa.wide && i < t.vectors { // the processor's own prefetching cannot keep up
			PREFETCHT0(Mem{Base: b, Index: down, Scale: 8, Disp: i * lineBytes})
		}
	}
}

// substitute solves by the triangle that a points at, one column at a time.
func (t tile) substitute(a rowSet, across reg.Register) {
	for j := range t.rows {
		VBROADCASTSD(a.row(j), spare())
		for v := range t.vectors {
			VDIVPD(spare(), t.sum(j, v), t.sum(j, v))
		}
		for i := j + 1; i < t.rows; i++ {
			VBROADCASTSD(a.row(i), spare())
			for v := range t.vectors {
				VFNMADD231PD(t.sum(j, v), spare(), t.sum(i, v))
			}
		}
		a.advance(across)
	}
}
