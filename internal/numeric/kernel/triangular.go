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
	panel, held := borrow(n, panelWidth)
	defer held.release()
	triangle, unknowns := l.operand(), panel.operand()
	if backward {
		// Read from its last element, lᵀ is a lower triangle too.
		triangle.at, triangle.down, triangle.across = (n-1)*(l.Stride+1), -1, -l.Stride
		unknowns.at, unknowns.down = (n-1)*panelWidth, -panelWidth
	}
	for i := 0; i < b.Rows; i += panelWidth {
		width := min(panelWidth, b.Rows-i)
		rows, columns := b.View(i, 0, width, n), panel.View(0, 0, n, width)
		if width%lanes != 0 {
			clear(panel.Data)
		}
		transpose(columns, rows)
		solvePanel(triangle, unknowns, n, width)
		transpose(rows, columns)
	}
}

// solvePanel sets the first n rows of a panel to l⁻¹ times themselves.
// It works on whole vectors, so lanes beyond width should hold zeros.
func solvePanel(l, panel operand, n, width int) {
	s := strip{a: l, b: panel, c: panel, cols: ceilDiv(width, lanes) * lanes, mode: subtract | solve}
	for i := 0; i < n; i += s.rows {
		s.rows, s.depth = stripHeight(n-i, s.cols), i
		s.a.at, s.c.at = l.at+i*l.down, panel.at+i*panel.down
		s.run()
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
	panel, held := borrow(n, panelWidth)
	defer held.release()
	for i := 0; i < n; i += panelWidth {
		width := min(panelWidth, n-i)
		rows, columns := a.View(i, 0, width, i), panel.View(0, 0, i, width)
		corner := panel.Data[i*panelWidth : (i+width)*panelWidth]
		if width%lanes != 0 {
			clear(panel.Data)
		}
		clear(corner)
		transpose(columns, rows)
		for r := range width {
			for c, v := range a.Data[(i+r)*a.Stride+i:][:r+1] {
				corner[c*panelWidth+r] = v
			}
		}
		solvePanel(a.operand(), panel.operand(), i, width)
		if !factorCorner(panel.Data, i, width) {
			return false
		}
		transpose(rows, columns)
		for r := range width {
			row := a.Data[(i+r)*a.Stride+i:][:r+1]
			for c := range row {
				row[c] = corner[c*panelWidth+r]
			}
		}
	}
	return true
}

// factorCorner finishes a panel of lᵀ whose first done rows are solved, by
// factoring the upper triangle of the width×width block below them.
func factorCorner(panel []float64, done, width int) bool {
	s := strip{
		a: operand{data: panel, down: 1, across: panelWidth},
		b: operand{data: panel, down: panelWidth},
		c: operand{data: panel, down: panelWidth},
	}
	for j := 0; j < width; j += lanes {
		diagonal := (done+j)*panelWidth + j
		s.rows, s.cols, s.depth = min(lanes, width-j), ceilDiv(width-j, lanes)*lanes, done+j
		s.a.at, s.b.at, s.c.at, s.mode = j, j, diagonal, subtract
		s.run()
		if !factorSmall(panel[diagonal:], s.rows) {
			return false
		}
		if s.cols > lanes {
			s.cols, s.depth = s.cols-lanes, 0
			s.a.at, s.c.at, s.mode = diagonal, diagonal+lanes, solve
			s.run()
		}
	}
	return true
}

// factorSmall factors the n×n upper triangle at the start of a panel.
func factorSmall(u []float64, n int) bool {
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
