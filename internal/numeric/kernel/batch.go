package kernel

import "math"

// These routines serve a batch of linear functions, stored with a row for each
// variable and a column for each function. They visit listed rows only, so sparse
// functions cost nothing for the variables that they do not read.

// BatchLanes divides the number of columns of a batch.
const BatchLanes = 8

// linkedDepth is how many rows of a batch stay in the level-1 cache, at 48 columns.
const linkedDepth = 48

// These two types have no names of their own, so that asmgen can spell them.

// A Link pairs a row or a column of some weights with a row of a batch.
type Link = struct{ Weights, Row int32 }

// A Line is Slope·x + Shift.
type Line = struct{ Slope, Shift float64 }

// batchRoutines work on at most widest columns at once, and trust their arguments.
type batchRoutines struct {
	widest    int
	addLinked func(c, b []float64, stride, cols int, w []float64, wStride int, to, from []Link)
	bySign    func(a []float64, stride int, sum []float64, index []int32, lines []Line)
}

// AddLinked adds w(f.Weights, t.Weights) times row f.Row of b to row t.Row of c, for
// every f in from, in order, and every t in to. No row of c may be listed twice. The
// batches b and c have one stride, and one number of columns, a multiple of [BatchLanes].
func AddLinked(c *Mat, to []Link, w, b *Mat, from []Link) {
	if b.Cols != c.Cols || b.Stride != c.Stride || b.Cols%BatchLanes != 0 {
		panic(badShape)
	}
	if len(to) == 0 {
		return
	}
	b.check()
	c.check()
	w.check()
	checkLinks(to, w.Cols, c.Rows)
	checkLinks(from, w.Rows, b.Rows)
	r := &active.batch
	for j := 0; j < c.Cols; j += r.widest {
		for p := 0; p < len(from); p += linkedDepth {
			part := from[p:min(p+linkedDepth, len(from))]
			r.addLinked(c.Data[j:], b.Data[j:], c.Stride, min(r.widest, c.Cols-j), w.Data, w.Stride, to, part)
		}
	}
}

func checkLinks(links []Link, weights, rows int) {
	for _, link := range links {
		if uint(link.Weights) >= uint(weights) || uint(link.Row) >= uint(rows) {
			panic(badView)
		}
	}
}

// linkedBy builds addLinked from a set's vector routines.
func linkedBy(addRows func(y, data []float64, weight *[rowsAtOnce]float64, start *[rowsAtOnce]int), axpy func(alpha float64, x, y []float64),
) func(c, b []float64, stride, cols int, w []float64, wStride int, to, from []Link) {
	return func(c, b []float64, stride, cols int, w []float64, wStride int, to, from []Link) {
		var weight [rowsAtOnce]float64
		var start [rowsAtOnce]int
		for _, t := range to {
			y, column, left := c[int(t.Row)*stride:][:cols], w[t.Weights:], from
			for ; len(left) >= rowsAtOnce; left = left[rowsAtOnce:] {
				for i, f := range left[:rowsAtOnce] {
					weight[i], start[i] = column[int(f.Weights)*wStride], int(f.Row)*stride
				}
				addRows(y, b, lend(&weight), lend(&start))
			}
			for _, f := range left {
				axpy(column[int(f.Weights)*wStride], b[int(f.Row)*stride:][:cols], y)
			}
		}
	}
}

// BySign takes each element x of row i of a through a line: lines[2·index[i]] if its sign
// bit is clear, and the next if not. It adds x·Shift to the column's sum, and multiplies
// x by Slope. The batch has one column, or a multiple of [BatchLanes].
func BySign(a Mat, index []int32, lines []Line, sum []float64) {
	if len(index) != a.Rows || len(sum) != a.Cols || a.Cols != 1 && a.Cols%BatchLanes != 0 {
		panic(badShape)
	}
	if a.check(); a.Rows == 0 {
		return
	}
	if a.Cols == 1 {
		bySignGo(a.Data, a.Stride, sum, index, lines)
		return
	}
	for _, k := range index {
		if uint(k) >= uint(len(lines)/2) {
			panic(badView)
		}
	}
	r := &active.batch
	for j := 0; j < a.Cols; j += r.widest {
		r.bySign(a.Data[j:], a.Stride, sum[j:min(j+r.widest, a.Cols)], index, lines)
	}
}

func bySignGo(a []float64, stride int, sum []float64, index []int32, lines []Line) {
	for i, k := range index {
		row, pair := a[i*stride:][:len(sum)], (*[2]Line)(lines[2*int(k):])
		for j, x := range row {
			line := &pair[math.Float64bits(x)>>63]
			row[j], sum[j] = x*line.Slope, mulAdd(x, line.Shift, sum[j])
		}
	}
}

// Transpose sets dst to srcᵀ.
func Transpose(dst, src Mat) {
	if dst.Rows != src.Cols || dst.Cols != src.Rows {
		panic(badShape)
	}
	dst.check()
	if src.check(); src.Rows > 0 && src.Cols > 0 {
		active.double.setTransposed(dst, src)
	}
}
