package kernel

// These affect speed only, and were chosen with BenchmarkGemm.
const (
	directRows   = 20       // up to this many rows, packing b costs more than it saves
	directStrips = 5        // or up to this many strips, if b stays in the cache
	cachedSize   = 64 << 10 // floats of b that do
	swappedRows  = 36       // up to this many rows, a·bᵀ is done as (b·aᵀ)ᵀ, which packs a instead of b
)

// Gemm sets c = alpha·op(a)·op(b) + beta·c, where op transposes if asked.
// With beta 0 it overwrites c, even NaNs. It is fastest with alpha ±1.
func Gemm[T Float](transA, transB bool, alpha T, a, b Matrix[T], beta T, c Matrix[T]) {
	m, k := a.shape(transA)
	kb, n := b.shape(transB)
	if m != c.Rows || n != c.Cols || k != kb {
		panic(badShape)
	}
	a.check()
	b.check()
	c.check()
	p := product[T]{routines: routinesFor[T](productSize(m, k, n)), a: a, b: b, c: c, transB: transB}
	if transA {
		at, s := p.borrow(m, k)
		defer p.release(s)
		p.setTransposed(at, a)
		p.a = at
	}
	p.update(alpha, beta)
}

// Syrk sets the lower triangle of c to that of alpha·a·aᵀ + beta·c, exactly as
// Gemm would. The rest of c is neither read nor written.
func Syrk(alpha float64, a Mat, beta float64, c Mat) {
	if c.Rows != a.Rows || c.Cols != a.Rows {
		panic(badShape)
	}
	a.check()
	c.check()
	var corner [largestTile]float64
	r := routinesFor[float64](productSize(a.Rows, a.Cols, a.Rows/2))
	p := product[float64]{routines: r, a: a, b: a, c: c, transB: true, lower: true, corner: corner[:]}
	p.update(alpha, beta)
}

// A product adds a·op(b) to c, or to its lower triangle.
type product[T Float] struct {
	*routines[T]
	a, b, c       Matrix[T]
	transB, lower bool
	corner        []T // room for one tile, if lower
	mode          mode
}

// row returns the part of row i of c that the product covers.
func (p *product[T]) row(i int) []T {
	if p.lower {
		return p.c.Row(i)[:i+1]
	}
	return p.c.Row(i)
}

// update reduces alpha and beta to the modes that a strip has.
func (p *product[T]) update(alpha, beta T) {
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
		sum, s := p.borrow(p.c.Rows, p.c.Cols)
		defer p.release(s)
		plain := *p
		plain.c, plain.mode = sum, overwrite
		plain.run()
		p.scale(beta)
		for i := range sum.Rows {
			p.axpy(alpha, lent(plain.row(i)), lent(p.row(i)))
		}
	}
}

func (p *product[T]) scale(beta T) {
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

func (p *product[T]) run() {
	switch m := p.c.Rows; {
	case !p.transB && (m <= directRows || m <= directStrips*p.tileRows && len(p.b.Data) <= cachedSize):
		p.direct()
	case p.transB && m <= swappedRows && m < p.c.Cols:
		p.swapped()
	default:
		p.packed()
	}
}

// direct reads b where it lies.
func (p *product[T]) direct() {
	s := strip[T]{a: p.a.operand(), b: p.b.operand(), c: p.c.operand(), panelStep: p.panelWidth}
	height := directHeight(p.b)
	for k := 0; k < p.a.Cols; k += height {
		s.b.at, s.depth = k*p.b.Stride, min(height, p.a.Cols-k)
		p.sweep(&s, k, 0, p.c.Cols)
	}
}

// directHeight returns how many rows of an unpacked b to read side by side.
func directHeight[T Float](b Matrix[T]) int {
	switch {
	case b.Rows*b.Stride <= cachedSize:
		return 64
	case b.Stride%256 == 0: // the rows compete for the same few cache sets
		return 6
	}
	return 16
}

// swapped computes cᵀ = b·aᵀ.
func (p *product[T]) swapped() {
	ct, s := p.borrow(p.c.Cols, p.c.Rows)
	defer p.release(s)
	if p.mode&overwrite == 0 {
		p.setTransposed(ct, p.c)
	}
	q := product[T]{routines: p.routines, a: p.b, b: p.a, c: ct, transB: true, mode: p.mode}
	q.packed()
	p.setTransposed(p.c, ct)
}

// packed copies one block of b at a time to where it stays in the cache.
func (p *product[T]) packed() {
	n, depth := p.c.Cols, p.a.Cols
	blocks := p.blocksOf(depth, n)
	block, held := p.borrow(blocks.height, blocks.width)
	defer p.release(held)
	s := strip[T]{a: p.a.operand(), b: operand[T]{data: block.Data, down: p.panelWidth}, c: p.c.operand()}
	for k := 0; k < depth; k += blocks.height {
		s.depth = min(blocks.height, depth-k)
		s.panelStep = s.depth * p.panelWidth
		for j := 0; j < n; j += blocks.width {
			cols := min(blocks.width, n-j)
			p.pack(block.Data, p.b.block(p.transB, k, j, s.depth, cols), p.transB)
			p.sweep(&s, k, j, cols)
		}
	}
}

// sweep runs s down c, for the block of b that starts at (k, j) and has cols columns.
func (p *product[T]) sweep(s *strip[T], k, j, cols int) {
	if s.mode = p.mode; k > 0 {
		s.mode &^= overwrite
	}
	first := 0
	if p.lower {
		first = j
	}
	for i := first; i < p.c.Rows; i += s.rows {
		left := p.c.Rows - i
		s.a.at, s.c.at = i*p.a.Stride+k, i*p.c.Stride+j
		if p.lower && i < j+cols {
			s.rows = min(left, p.tileRows)
			s.cols = i + s.rows - j
			p.stair(s)
			continue
		}
		s.rows, s.cols = p.stripHeight(left, cols), cols
		p.strip(lend(s))
	}
}

// largestTile is the number of elements in the largest float64 tile of any set.
const largestTile = 8 * 24

// stair runs a strip in which each row is one column shorter than the row below
// it. The steps must all lie in its last tile, which is worked on in a copy.
func (p *product[T]) stair(s *strip[T]) {
	panels, last := quotient(s.cols-1, p.panelWidth), *s
	if s.cols = panels * p.panelWidth; panels > 0 {
		p.strip(lend(s))
	}
	last.cols -= s.cols
	last.b.at += panels * s.panelStep
	last.c = operand[T]{data: p.corner, down: p.panelWidth}
	c, shortest := s.c.data[s.c.at+s.cols:], last.cols-(s.rows-1)
	if s.mode&overwrite == 0 {
		for i := range s.rows {
			copy(p.corner[i*p.panelWidth:], c[i*s.c.down:][:shortest+i])
		}
	}
	p.strip(lend(&last))
	for i := range s.rows {
		copy(c[i*s.c.down:][:shortest+i], p.corner[i*p.panelWidth:])
	}
}
