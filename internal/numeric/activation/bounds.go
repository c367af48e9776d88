package activation

import (
	"math"
	"math/bits"

	"github.com/tubular/tubular/internal/numeric/interval"
)

// The cells of a boundTable are 1/16 wide near 0 and grow with |z|, so that a
// cell's number is read off the bits of |z| + cellOffset.
const (
	cellOffset = 4
	cellShift  = 52 - 6   // 64 cells an octave
	sideCells  = 8*64 + 1 // the last one is unbounded
	cellEnd    = 1024 - cellOffset
	cells      = 2 * sideCells
	cellLevels = 11 // 2^cellLevels > cells
)

// boundTable[l][i] bounds |σ'| to |σ⁗| over the 2^l cells from cell i. It holds
// the bits of floats >= 0, which order as the floats do.
type boundTable [cellLevels][cells][MaxOrder]uint64

func cellOf(z float64) int {
	a := math.Abs(z)
	if a > cellEnd {
		a = cellEnd
	}
	i := int((math.Float64bits(a+cellOffset) - math.Float64bits(cellOffset)) >> cellShift)
	if z < 0 {
		i = ^i
	}
	return sideCells + i
}

// cell returns an interval that holds each z with cellOf(z) = i.
func cell(i int) interval.I {
	if i < sideCells {
		return cell(cells - 1 - i).Neg()
	}
	edge := func(k int) float64 {
		return math.Float64frombits(math.Float64bits(cellOffset)+uint64(k)<<cellShift) - cellOffset
	}
	i -= sideCells
	z := interval.I{Lo: edge(i) - 0x1p-40, Hi: edge(i + 1)} // the sum may round up to an edge
	if i == sideCells-1 {
		z.Hi = math.Inf(1)
	}
	return z
}

func (f *definition) buildBounds() {
	f.profileOnce.Do(f.buildProfiles)
	t := new(boundTable)
	for i := range cells {
		for k := range MaxOrder {
			t[0][i][k] = math.Float64bits(math.Abs(rangeOver(f.profiles[k+1], k+1, cell(i)).Mag()))
		}
	}
	for l := 1; l < cellLevels; l++ {
		for i := 0; i+1<<l <= cells; i++ {
			for k := range MaxOrder {
				t[l][i][k] = max(t[l-1][i][k], t[l-1][i+1<<(l-1)][k])
			}
		}
	}
	f.bounds = t
}

func (f *definition) Bounds(lo, hi float64) (m [5]float64) {
	f.boundsOnce.Do(f.buildBounds)
	if !(lo <= hi) {
		return unbounded
	}
	i, j := cellOf(lo), cellOf(hi)
	l := bits.Len(uint(j-i+1)) - 1
	a, b := &f.bounds[l][i], &f.bounds[l][j+1-1<<l]
	m[0] = math.Inf(1)
	m[1] = math.Float64frombits(max(a[0], b[0]))
	m[2] = math.Float64frombits(max(a[1], b[1]))
	m[3] = math.Float64frombits(max(a[2], b[2]))
	m[4] = math.Float64frombits(max(a[3], b[3]))
	return m
}

var unbounded = [5]float64{math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)}
