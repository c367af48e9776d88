package kernel

// Block sizes. They affect speed only, and were chosen with BenchmarkGemm.
const (
	packedSize  = 24 << 10 // floats of b packed at once: well within a level-2 cache
	packedWidth = 10 * panelWidth
	directRows  = 20 // up to this many rows, packing b costs more than it saves
	swappedRows = 36 // up to this many rows, a·bᵀ is done as (b·aᵀ)ᵀ, which packs a instead of b
)

// Gemm sets c = alpha·op(a)·op(b) + beta·c, where op transposes if asked.
// With beta 0 it overwrites c, even NaNs. It is fastest with alpha ±1.
func Gemm(transA, transB bool, alpha float64, a, b Mat, beta float64, c Mat) {
	m, k := a.shape(transA)
	kb, n := b.shape(transB)
	if m != c.Rows || n != c.Cols || k != kb {
		panic(badShape)
	}
	a.check()
	b.check()
	c.check()
	if transA {
		at, s := borrow(m, k)
		defer s.release()
		transpose(at, a)
		a = at
	}
	product{a: a, b: b, c: c, transB: transB}.update(alpha, beta)
}

// Syrk sets the lower triangle of c to that of alpha·a·aᵀ + beta·c, exactly as
// Gemm would. The rest of c is neither read nor written.
func Syrk(alpha float64, a Mat, beta float64, c Mat) {
	if c.Rows != a.Rows || c.Cols != a.Rows {
		panic(badShape)
	}
	a.check()
	c.check()
	product{a: a, b: a, c: c, transB: true, lower: true}.update(alpha, beta)
}

func (m Mat) shape(trans bool) (rows, cols int) {
	if trans {
		return m.Cols, m.Rows
	}
	return m.Rows, m.Cols
}

// A product adds a·op(b) to c, or to its lower triangle.
type product struct {
	a, b, c       Mat
	transB, lower bool
	mode          mode
}

// row returns the part of row i of c that the product covers.
func (p *product) row(i int) []float64 {
	if p.lower {
		return p.c.Row(i)[:i+1]
	}
	return p.c.Row(i)
}

// update reduces alpha and beta to the modes that a strip has.
func (p product) update(alpha, beta float64) {
	switch {
	case p.c.Rows == 0 || p.c.Cols == 0:
	case p.a.Cols == 0:
		p.scale(beta)
	case alpha == 1 || alpha == -1:
		if alpha < 0 {
			p.mode |= subtract
		}
		if beta == 0 {
			p.mode |= overwrite
		} else {
			p.scale(beta)
		}
		p.run()
	default:
		sum, s := borrow(p.c.Rows, p.c.Cols)
		defer s.release()
		plain := p
		plain.c, plain.mode = sum, overwrite
		plain.run()
		p.scale(beta)
		for i := range sum.Rows {
			axpy(alpha, plain.row(i), p.row(i))
		}
	}
}

func (p *product) scale(beta float64) {
	if beta == 1 {
		return
	}
	for i := range p.c.Rows {
		row := p.row(i)
		if beta == 0 {
			clear(row)
			continue
		}
		for j := range row {
			row[j] *= beta
		}
	}
}

func (p *product) run() {
	switch m := p.c.Rows; {
	case !p.transB && m <= directRows:
		p.direct()
	case p.transB && m <= swappedRows && m < p.c.Cols:
		p.swapped()
	default:
		p.packed()
	}
}

// direct reads b where it lies.
func (p *product) direct() {
	s := strip{a: p.a.operand(), b: p.b.operand(), c: p.c.operand(), panelStep: panelWidth}
	height := directHeight(p.b)
	for k := 0; k < p.a.Cols; k += height {
		s.b.at, s.depth = k*p.b.Stride, min(height, p.a.Cols-k)
		p.sweep(&s, k, 0, p.c.Cols)
	}
}

// directHeight returns how many rows of an unpacked b to read side by side.
func directHeight(b Mat) int {
	switch {
	case b.Rows*b.Stride <= 64<<10: // all of b stays in the cache
		return 64
	case b.Stride%256 == 0: // the rows compete for the same few cache sets
		return 6
	}
	return 16
}

// swapped computes cᵀ = b·aᵀ.
func (p *product) swapped() {
	ct, s := borrow(p.c.Cols, p.c.Rows)
	defer s.release()
	if p.mode&overwrite == 0 {
		transpose(ct, p.c)
	}
	q := product{a: p.b, b: p.a, c: ct, transB: true, mode: p.mode}
	q.packed()
	transpose(p.c, ct)
}

// packed copies one block of b at a time to where it stays in the cache.
func (p *product) packed() {
	n, depth := p.c.Cols, p.a.Cols
	width := evenBlock(ceilDiv(n, panelWidth), packedWidth/panelWidth) * panelWidth
	height := evenBlock(depth, packedSize/width)
	block, held := borrow(height, width)
	defer held.release()
	s := strip{a: p.a.operand(), b: operand{data: block.Data, down: panelWidth}, c: p.c.operand()}
	for k := 0; k < depth; k += height {
		s.depth = min(height, depth-k)
		s.panelStep = s.depth * panelWidth
		for j := 0; j < n; j += width {
			cols := min(width, n-j)
			if p.transB {
				pack(block.Data, p.b.View(j, k, cols, s.depth), true)
			} else {
				pack(block.Data, p.b.View(k, j, s.depth, cols), false)
			}
			p.sweep(&s, k, j, cols)
		}
	}
}

// sweep runs s down c, for the block of b that starts at (k, j) and has cols columns.
func (p *product) sweep(s *strip, k, j, cols int) {
	mode, first := p.mode, 0
	if k > 0 {
		mode &^= overwrite
	}
	if p.lower {
		first = j
	}
	for i := first; i < p.c.Rows; i += s.rows {
		left := p.c.Rows - i
		s.rows, s.cols, s.mode = stripHeight(left, cols), cols, mode
		if p.lower && i < j+cols {
			s.rows = min(left, tileRows)
			s.cols, s.mode = i+s.rows-j, mode|stair
		}
		s.a.at, s.c.at = i*p.a.Stride+k, i*p.c.Stride+j
		s.run()
	}
}

// evenBlock returns a block size, at most limit, that cuts n into nearly equal parts.
func evenBlock(n, limit int) int { return ceilDiv(n, ceilDiv(n, limit)) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
