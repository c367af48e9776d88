package kernel

import "math"

// The routines here take panelWidth rows at a time and transpose them into a
// panel. Each row then has a vector lane to itself, and substitution runs down
// the panel with the triangle read where it lies.

// SolveLT sets b to b·l⁻ᵀ by forward substitution: each row y of the result
// solves l·y = row. Only the lower triangle of l is read.
func SolveLT(l, b Mat) { solveRows(l, b, false) }

// SolveL sets b to b·l⁻¹ by back substitution: each row y of the result solves
// lᵀ·y = row. Only the lower triangle of l is read.
func SolveL(l, b Mat) { solveRows(l, b, true) }

func solveRows(l, b Mat, backward bool) {
	n := l.Rows
	if l.Cols != n || b.Cols != n {
		panic(badShape)
	}
	l.check()
	b.check()
	if n == 0 {
		return
	}
	r := routinesFor[float64](solveSize(b.Rows, n))
	panelWidth := r.panelWidth
	panel, held := r.borrow(n, panelWidth)
	defer r.release(held)
	triangle, unknowns := l.operand(), panel.operand()
	if backward {
		// Read from its last element, lᵀ is a lower triangle too.
		triangle.at, triangle.down, triangle.across = (n-1)*(l.Stride+1), -1, -l.Stride
		unknowns.at, unknowns.down = (n-1)*panelWidth, -panelWidth
	}
	for i := 0; i < b.Rows; i += panelWidth {
		width := min(panelWidth, b.Rows-i)
		rows, columns := b.View(i, 0, width, n), panel.View(0, 0, n, width)
		if r.wholeVectors(width) != width {
			clear(panel.Data)
		}
		r.setTransposed(columns, rows)
		solvePanel(r, triangle, unknowns, n, width)
		r.setTransposed(rows, columns)
	}
}

// solveSize weighs a solve for m rows of n unknowns against a vector. Each row has
// a lane, so a few rows leave a wide vector mostly idle.
func solveSize(m, n int) int {
	const fewRows = 4
	if m <= fewRows {
		return 0
	}
	return 2 * n
}

// wholeVectors rounds a number of columns up to whole vectors.
func (t *tiling) wholeVectors(cols int) int { return (cols + t.lanes - 1) &^ (t.lanes - 1) }

// solvePanel sets the first n rows of a panel to l⁻¹ times themselves.
// It works on whole vectors, so lanes beyond width should hold zeros.
func solvePanel(r *routines[float64], l, panel operand[float64], n, width int) {
	s := strip[float64]{a: l, b: panel, c: panel, cols: r.wholeVectors(width), mode: subtract | solve}
	for i := 0; i < n; i += s.rows {
		s.rows, s.depth = r.stripHeight(n-i, s.cols), i
		s.a.at, s.c.at = l.at+i*l.down, panel.at+i*panel.down
		r.strip(lend(&s))
	}
}

// Cholesky replaces the lower triangle of the symmetric matrix a by l, where
// a = l·lᵀ. The rest of a is neither read nor written. It reports false, leaving
// the triangle undefined, if a pivot is not positive and finite.
//
// On success every element of l is finite and, underflow apart,
// |l·lᵀ − a| <= γ(n+1)·|l|·|l|ᵀ: see docs/proofs/kernels.md.
func Cholesky(a Mat) bool {
	n := a.Rows
	if a.Cols != n {
		panic(badShape)
	}
	a.check()
	r := routinesFor[float64](n)
	panelWidth := r.panelWidth
	panel, held := r.borrow(n, panelWidth)
	defer r.release(held)
	for i := 0; i < n; i += panelWidth {
		width := min(panelWidth, n-i)
		rows, columns := a.View(i, 0, width, i), panel.View(0, 0, i, width)
		corner := panel.Data[i*panelWidth : (i+width)*panelWidth]
		if r.wholeVectors(width) != width {
			clear(panel.Data)
		}
		clear(corner)
		r.setTransposed(columns, rows)
		for k := range width {
			for c, v := range a.Data[(i+k)*a.Stride+i:][:k+1] {
				corner[c*panelWidth+k] = v
			}
		}
		solvePanel(r, a.operand(), panel.operand(), i, width)
		if !factorCorner(r, panel.Data, i, width) {
			return false
		}
		r.setTransposed(rows, columns)
		for k := range width {
			row := a.Data[(i+k)*a.Stride+i:][:k+1]
			for c := range row {
				row[c] = corner[c*panelWidth+k]
			}
		}
	}
	return true
}

// factorCorner finishes a panel of lᵀ whose first done rows are solved, by
// factoring the upper triangle of the width×width block below them.
func factorCorner(r *routines[float64], panel []float64, done, width int) bool {
	lanes, panelWidth := r.lanes, r.panelWidth
	s := strip[float64]{
		a: operand[float64]{data: panel, down: 1, across: panelWidth},
		b: operand[float64]{data: panel, down: panelWidth},
		c: operand[float64]{data: panel, down: panelWidth},
	}
	for j := 0; j < width; j += lanes {
		diagonal := (done+j)*panelWidth + j
		s.rows, s.cols, s.depth = min(lanes, width-j), r.wholeVectors(width-j), done+j
		s.a.at, s.b.at, s.c.at, s.mode = j, j, diagonal, subtract
		r.strip(lend(&s))
		if !factorSmall(panel[diagonal:], s.rows, panelWidth) {
			return false
		}
		if s.cols > lanes {
			s.cols, s.depth = s.cols-lanes, 0
			s.a.at, s.c.at, s.mode = diagonal, diagonal+lanes, solve
			r.strip(lend(&s))
		}
	}
	return true
}

// factorSmall factors the n×n upper triangle at the start of a panel.
func factorSmall(u []float64, n, panelWidth int) bool {
	for i := range n {
		row := u[i*panelWidth:][:n]
		if !(row[i] > 0 && row[i] <= math.MaxFloat64) {
			return false
		}
		pivot := math.Sqrt(row[i])
		row[i] = pivot
		for j := i + 1; j < n; j++ {
			v := row[j] / pivot
			row[j] = v
			for k := i + 1; k <= j; k++ {
				u[k*panelWidth+j] -= row[k] * v
			}
		}
	}
	return true
}
