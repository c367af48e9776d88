package kernel

// Packed is a copy of a matrix, laid out to be the right factor of many
// products. The zero value is empty. Products may share one, even concurrently.
type Packed[T Float] struct {
	rows, cols int
	routines   *routines[T]
	blocks     blocking
	data       []T // the blocks, in the order in which a product visits them
}

// usualRows is the batch that a Packed expects when it chooses its kernels.
const usualRows = 32

// Pack returns op(b) packed, where op transposes if asked.
func Pack[T Float](trans bool, b Matrix[T]) *Packed[T] {
	p := new(Packed[T])
	p.Set(trans, b)
	return p
}

// Set makes p a copy of op(b), reusing its storage if that is large enough.
func (p *Packed[T]) Set(trans bool, b Matrix[T]) {
	b.check()
	r := routinesFor[T](productSize(usualRows, b.Rows, b.Cols))
	p.rows, p.cols = b.shape(trans)
	if p.routines = r; p.rows == 0 || p.cols == 0 {
		return
	}
	p.blocks = r.blocksOf(p.rows, p.cols)
	if size := p.rows * p.blocks.padded; len(p.data) < size {
		p.data = make([]T, size)
	}
	for k := 0; k < p.rows; k += p.blocks.height {
		depth := min(p.blocks.height, p.rows-k)
		for j := 0; j < p.cols; j += p.blocks.width {
			r.pack(p.data[p.start(k, j, depth):], b.block(trans, k, j, depth, min(p.blocks.width, p.cols-j)), trans)
		}
	}
}

// Shape returns the numbers of rows and columns of op(b).
func (p *Packed[T]) Shape() (rows, cols int) { return p.rows, p.cols }

// start returns where the block at (k, j) lies, if it has depth rows.
func (p *Packed[T]) start(k, j, depth int) int { return k*p.blocks.padded + j*depth }

// GemmPacked sets c = alpha·a·b + beta·c, to the same bits as [Gemm].
func GemmPacked[T Float](alpha T, a Matrix[T], b *Packed[T], beta T, c Matrix[T]) {
	if a.Rows != c.Rows || b.cols != c.Cols || a.Cols != b.rows {
		panic(badShape)
	}
	a.check()
	c.check()
	p := product[T]{routines: b.routines, a: a, c: c, ready: b}
	p.update(alpha, beta)
}

// prepacked sweeps each block of a Packed.
func (p *product[T]) prepacked() {
	b := p.ready
	s := strip[T]{a: p.a.operand(), b: operand[T]{data: b.data, down: p.panelWidth}, c: p.c.operand()}
	for k := 0; k < b.rows; k += b.blocks.height {
		s.depth = min(b.blocks.height, b.rows-k)
		s.panelStep = s.depth * p.panelWidth
		for j := 0; j < b.cols; j += b.blocks.width {
			s.b.at = b.start(k, j, s.depth)
			p.sweep(&s, k, j, min(b.blocks.width, b.cols-j))
		}
	}
}
