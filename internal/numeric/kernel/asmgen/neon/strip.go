package main

import "fmt"

// As in package kernel, where two of these vectors count as one.
const (
	tileRows    = 4
	tileVectors = 6
)

// The bit numbers of a strip's modes, as in package kernel.
const (
	overwrite = iota
	subtract
	solve
)

// The sums take the first vector registers, then a row of b, and elements of a the last two.
const (
	factors vector = tileRows * tileVectors
	spare          = factors + tileVectors
)

// A cursor holds a strip's arguments, of which b, c and cols move from tile to tile.
type cursor struct{ a, aDown, aAcross, b, bDown, panelStep, c, cDown, cols, mode general }

func strip() {
	beginTyped("strip", "a *T", "aDown int", "aAcross int", "b *T", "bDown int", "panelStep int",
		"c *T", "cDown int", "rows int", "cols int", "depth int", "mode int")
	at := cursor{
		param("a"), step("aDown"), step("aAcross"), param("b"), step("bDown"), step("panelStep"),
		param("c"), step("cDown"), param("cols"), param("mode"),
	}
	rows := param("rows")
	for height := tileRows; height > 0; height-- {
		emit("CMP $%d, %v", height, rows)
		unless("BNE", func() { at.sweep(height) })
	}
	emit("RET")
}

// sweep emits the whole tiles of a strip, then its edge, and returns.
func (at cursor) sweep(rows int) {
	whole := tile{at, span{vectors: tileVectors}, rows}
	countDown(at.cols, whole.elements(), func() {
		whole.emit()
		emit("ADD %v, %v", at.panelStep, at.b)
		whole.pass(at.c)
	})
	for vectors := tileVectors - 1; vectors >= 0; vectors-- {
		edge := tile{at, span{vectors: vectors}, rows}
		if vectors == 0 {
			edge.span = oneElement
		}
		countDown(at.cols, edge.elements(), func() {
			edge.emit()
			edge.pass(at.b, at.c)
		})
	}
	emit("RET")
}

// A tile is a block of c that stays in registers.
type tile struct {
	cursor
	span
	rows int
}

func (t tile) sum(i, v int) vector { return vector(i*t.vectors + v) }

func (t tile) emit() {
	emit("// A tile of %d by %d.", t.rows, t.elements())
	for s := range t.sum(t.rows, 0) {
		zero(s)
	}
	unless(fmt.Sprintf("TBNZ $%d, %v,", overwrite, t.mode), func() {
		for i, row := range rowsAt(t.c, t.cDown, t.rows) {
			t.load(row, t.sum(i, 0))
		}
		t.flip()
	})
	a := rowsAt(t.a, t.aDown, t.rows)
	t.multiply(a)
	t.flip()
	if elem == double {
		unless(fmt.Sprintf("TBZ $%d, %v,", solve, t.mode), func() { t.substitute(a) })
	}
	for i, row := range rowsAt(t.c, t.cDown, t.rows) {
		t.store(t.sum(i, 0), row)
	}
}

// flip negates the sums if the product is to be subtracted.
func (t tile) flip() {
	unless(fmt.Sprintf("TBZ $%d, %v,", subtract, t.mode), func() {
		for s := range t.sum(t.rows, 0) {
			negate.ofOne(s, s)
		}
	})
}

// next loads the next element of row i of a into every lane of a register.
func (t tile) next(a []general, i int) vector {
	v := spare + vector(i%2)
	emit("VLD1R.P (%v)(%v), [%v]", a[i], t.aAcross, v)
	return v
}

// multiply adds a·b to the sums, and leaves a at column depth.
func (t tile) multiply(a []general) {
	b := clone(t.b)
	countDown(param("depth"), 1, func() {
		t.load(b, factors)
		emit("ADD %v, %v", t.bDown, b)
		for i := range t.rows {
			weight := t.next(a, i)
			for v := range t.vectors {
				mulAdd(t.sum(i, v), weight, factors+vector(v))
			}
		}
	})
}

// substitute solves by the triangle that a points at, one column at a time.
func (t tile) substitute(a []general) {
	for j := range t.rows {
		pivot := t.next(a, j)
		for v := range t.vectors {
			div.of(t.sum(j, v), t.sum(j, v), pivot)
		}
		for i := j + 1; i < t.rows; i++ {
			weight := t.next(a, i)
			for v := range t.vectors {
				mulSub(t.sum(i, v), weight, t.sum(j, v))
			}
		}
	}
}
