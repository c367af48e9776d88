package kernel

// The tiling of the portable set.
const (
	portableLanes = 4
	portablePanel = 3 * portableLanes
)

// An operand is a matrix whose element (i, j) is data[at+i*down+j*across].
// Steps may be negative.
type operand[T Float] struct {
	data             []T
	at, down, across int
}

func (m *Matrix[T]) operand() operand[T] { return operand[T]{data: m.Data, down: m.Stride, across: 1} }

// A mode is a set of variations on a strip's work. The values are repeated in asmgen.
type mode int

const (
	// overwrite takes c to be zero, and does not read it.
	overwrite mode = 1 << iota
	// subtract takes the product from c instead of adding it.
	subtract
	// solve ends with forward substitution, by the lower triangle that starts
	// at column depth of a. It is for float64 only.
	solve
)

// A strip is the one step that products, solves and factorisations are made of:
// c += a·b, where c has a few rows. Each element of c takes its depth terms one
// by one and in order, so cutting a product into strips in another way never
// changes a bit of the result.
//
// The rows of b and c are contiguous. Those of b are cut into panels of
// panelWidth columns, which start panelStep apart.
type strip[T Float] struct {
	a, b, c           operand[T]
	rows, cols, depth int
	panelStep         int
	mode              mode
}

// stripHeight returns how many of the rows that are left the next strip takes.
func (t *tiling) stripHeight(left, cols int) int {
	switch {
	case cols <= t.lanes && left >= t.tallRows:
		return t.tallRows
	case left <= t.tileRows:
		return left
	case left < 2*t.tileRows: // a low strip leaves the multipliers idle, so share the rows
		return (left + 1) / 2
	case left == 2*t.tileRows+1:
		return t.tileRows - 1
	}
	return t.tileRows
}

// mulAdd returns a·b + c, rounded in the same way wherever it is called. Left to
// itself the compiler fuses in some loops and not in others, and an element
// would then depend on which loop it fell to.
func mulAdd[T Float](a, b, c T) T { return T(a*b) + c } //nolint:unconvert // the conversion forbids fusing

func (s *strip[T]) runGo() {
	for j := 0; j < s.cols; j += portableLanes {
		b := s.b.at + j/portablePanel*s.panelStep + j%portablePanel
		for i := 0; i < s.rows; i += 2 {
			below := min(i+1, s.rows-1)
			upper, lower := s.vector(i, j), s.vector(below, j)
			if len(upper) == portableLanes {
				s.block(upper, lower, i, below, b)
				continue
			}
			s.fringe(upper, i, b)
			if below != i {
				s.fringe(lower, below, b)
			}
		}
	}
	if s.mode&solve != 0 {
		s.substitute()
	}
}

// vector returns up to a vector of c, from (i, j) on.
func (s *strip[T]) vector(i, j int) []T {
	v := s.c.data[s.c.at+i*s.c.down+j:][:min(portableLanes, s.cols-j)]
	if s.mode&overwrite != 0 {
		clear(v)
	}
	return v
}

// sign is applied to c before and after the sum, as c − Σ is −(−c + Σ) exactly.
func (s *strip[T]) sign() T {
	if s.mode&subtract != 0 {
		return -1
	}
	return 1
}

// block updates the whole vectors x and y of rows i and k, which may be one row.
func (s *strip[T]) block(x, y []T, i, k, b int) {
	sign := s.sign()
	x0, x1, x2, x3 := sign*x[0], sign*x[1], sign*x[2], sign*x[3]
	y0, y1, y2, y3 := sign*y[0], sign*y[1], sign*y[2], sign*y[3]
	as, bs, across, down := s.a.data, s.b.data, s.a.across, s.b.down
	a, gap := s.a.at+i*s.a.down, (k-i)*s.a.down
	for range s.depth {
		u, v, w := as[a], as[a+gap], bs[b:b+portableLanes:b+portableLanes]
		x0, y0 = mulAdd(u, w[0], x0), mulAdd(v, w[0], y0)
		x1, y1 = mulAdd(u, w[1], x1), mulAdd(v, w[1], y1)
		x2, y2 = mulAdd(u, w[2], x2), mulAdd(v, w[2], y2)
		x3, y3 = mulAdd(u, w[3], x3), mulAdd(v, w[3], y3)
		a, b = a+across, b+down
	}
	x[0], x[1], x[2], x[3] = sign*x0, sign*x1, sign*x2, sign*x3
	y[0], y[1], y[2], y[3] = sign*y0, sign*y1, sign*y2, sign*y3
}

// fringe updates x, a part of row i, one element at a time.
func (s *strip[T]) fringe(x []T, i, b int) {
	sign, a := s.sign(), s.a.at+i*s.a.down
	for j := range x {
		sum := sign * x[j]
		for p := range s.depth {
			sum = mulAdd(s.a.data[a+p*s.a.across], s.b.data[b+p*s.b.down+j], sum)
		}
		x[j] = sign * sum
	}
}

func (s *strip[T]) substitute() {
	for i := range s.rows {
		l := s.a.at + i*s.a.down + s.depth*s.a.across
		y := s.c.data[s.c.at+i*s.c.down:][:s.cols]
		for p := range i {
			axpyGo(-s.a.data[l+p*s.a.across], s.c.data[s.c.at+p*s.c.down:][:s.cols], y)
		}
		pivot := s.a.data[l+i*s.a.across]
		for j := range y {
			y[j] /= pivot
		}
	}
}
