package theorem

import (
	"fmt"
	"math/big"

	"github.com/tubular/tubular/internal/numeric/magnitude"
)

// Matrix is a matrix of integers that are produced on demand.
type Matrix struct {
	Rows, Cols int
	Entry      func(i, j int, dst *big.Int)
}

// Lattice describes the integer weights P of one sigmoid layer, a row for each
// unit. Its Width counts the rows that are not zero.
type Lattice struct {
	Shallow
	A    Number // Σ over rows of the larger of their positive and negative sums
	Rank int    // an upper bound, exact for small matrices

	p       Matrix
	rows    []int // those that are not zero
	bits    int   // of L
	offsets Number
}

// NewLattice measures p, which it keeps.
func NewLattice(p Matrix) *Lattice {
	l := &Lattice{p: p, offsets: one}
	var entry, largest, size big.Int
	columns := make([]big.Int, p.Cols)
	for i := range p.Rows {
		var sums [2]big.Int
		for j := range p.Cols {
			p.Entry(i, j, &entry)
			sum := &sums[max(entry.Sign(), 0)]
			sum.Add(sum, entry.Abs(&entry))
			columns[j].Add(&columns[j], &entry)
			if entry.Cmp(&largest) > 0 {
				largest.Set(&entry)
			}
		}
		larger := &sums[max(sums[1].Cmp(&sums[0]), 0)]
		if size.Add(&size, larger); larger.Sign() > 0 {
			l.rows = append(l.rows, i)
		}
	}
	for j := range columns {
		l.Rank += columns[j].Sign()
		l.offsets = l.offsets.Mul(magnitude.BigInt(&columns[j]).Add(one))
	}
	l.Shallow = Shallow{p.Cols, magnitude.BigInt(&largest), len(l.rows)}
	l.A, l.bits, l.Rank = magnitude.BigInt(&size), largest.BitLen(), min(l.Rank, l.Width)
	if l.Width*l.N <= maxRankWork {
		if rank, ok := eliminate(l.load(), maxRankWork); ok {
			l.Rank = rank
		}
	}
	return l
}

// maxRankWork limits the search for the exact rank, in updates of short entries.
const maxRankWork = 100_000

func newIntegers(rows, cols int) [][]big.Int {
	m := make([][]big.Int, rows)
	for i := range m {
		m[i] = make([]big.Int, cols)
	}
	return m
}

func (l *Lattice) load() [][]big.Int {
	m := newIntegers(l.Width, l.N)
	for i, row := range m {
		for j := range row {
			l.p.Entry(l.rows[i], j, &row[j])
		}
	}
	return m
}

// eliminate returns the rank of m by Bareiss's fraction-free elimination, or
// false once it has used its work. In a square m of full rank it leaves the
// determinant, up to sign, as the last entry.
func eliminate(m [][]big.Int, work int) (rank int, ok bool) {
	var previous *big.Int
	var a, b big.Int
	for col := 0; rank < len(m) && col < len(m[0]); col++ {
		at := rank
		for at < len(m) && m[at][col].Sign() == 0 {
			at++
		}
		if at == len(m) {
			continue
		}
		m[rank], m[at] = m[at], m[rank]
		top := m[rank]
		rank++
		words := top[col].BitLen() / 256
		if work -= (len(m) - rank) * (len(top) - col - 1) * (1 + words*words); work < 0 {
			return 0, false
		}
		for _, row := range m[rank:] {
			for j := col + 1; j < len(row); j++ {
				row[j].Sub(a.Mul(&row[j], &top[col]), b.Mul(&row[col], &top[j]))
				if previous != nil {
					row[j].Quo(&row[j], previous)
				}
			}
		}
		previous = &top[col]
	}
	return rank, true
}

// RealLineZeros bounds the zeros on a line of a sum of so many sigmoid units,
// whatever their weights (X5).
func RealLineZeros(width int) Number { return num(2).Pow(width).Sub(one) }

// LineZerosSharp bounds the zeros on a line (X5).
func (l *Lattice) LineZerosSharp() Number {
	return magnitude.Min(RealLineZeros(l.Width), l.offsets.Sub(one))
}

// MaxZonotopeWork limits [Lattice.Zonotope]: C(w,n)·n³, and more for long entries.
const MaxZonotopeWork = 2_000_000

// Zonotope returns n!·2ⁿ·Σ|det| over all sets of n rows (Proposition 4.9).
func (l *Lattice) Zonotope() (Number, error) {
	n := l.N
	if l.Rank < n {
		return Number{}, nil
	}
	work := num(n).Pow(3).Mul(num(1 + n*l.bits/256).Pow(2))
	for k := range n {
		work = work.Mul(num(l.Width - k)).Div(num(k + 1))
	}
	if num(MaxZonotopeWork).Less(work) {
		return Number{}, fmt.Errorf("summing over all sets of %d of the %d rows takes %s steps, over the limit of %d; bkk bounds it",
			n, l.Width, magnitude.Shorten(work.Upper(), 2, true), MaxZonotopeWork)
	}
	var sum big.Int
	all, square, chosen := l.load(), newIntegers(n, n), make([]int, n)
	var choose func(k, from int)
	choose = func(k, from int) {
		if k == n {
			addDeterminant(&sum, square, all, chosen)
			return
		}
		for chosen[k] = from; chosen[k] <= l.Width-(n-k); chosen[k]++ {
			choose(k+1, chosen[k]+1)
		}
	}
	choose(0, 0)
	return product(factorial(n), num(2).Pow(n), magnitude.BigInt(&sum)), nil
}

// addDeterminant adds |det| of the chosen rows to sum, using square as scratch space.
func addDeterminant(sum *big.Int, square, all [][]big.Int, chosen []int) {
	n := len(chosen)
	for i, row := range chosen {
		for j := range n {
			square[i][j].Set(&all[row][j])
		}
	}
	if rank, _ := eliminate(square, 1<<62); rank == n {
		last := &square[n-1][n-1]
		sum.Add(sum, last.Abs(last))
	}
}

// Sections returns the least section bounds known (X4).
func (l *Lattice) Sections() Sections {
	d := FormatSections(SigmoidLayer(l.Width), l.Rank)
	if len(d) == 0 {
		return d
	}
	for i := range d {
		d[i] = magnitude.Min(d[i], DegreeLattice(l.N, l.A, i+1))
	}
	d[0] = magnitude.Min(d[0], l.LineZerosSharp())
	if len(d) == l.N {
		if top, err := l.Zonotope(); err == nil {
			d[l.N-1] = magnitude.Min(d[l.N-1], top)
		}
	}
	return d
}
