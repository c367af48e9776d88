package relax

import (
	"math"

	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
)

// Curvature is tabled in cells of width 1/cellsPerUnit, for |z| < tabledReach.
const cellsPerUnit, tabledReach = 32, 16

// newConcavity tables an upper bound on −f″ in each cell; it is +Inf at a kink.
func newConcavity(act activation.Func) (concavity [2][]float64) {
	for i := -tabledReach * cellsPerUnit; i < tabledReach*cellsPerUnit; i++ {
		second := act.Enclose(2, interval.I{Lo: float64(i) / cellsPerUnit, Hi: float64(i+1) / cellsPerUnit})
		concavity[0], concavity[1] = append(concavity[0], -second.Lo), append(concavity[1], second.Hi)
	}
	return concavity
}

// bend returns κ ≥ 0 such that f(z+δ) ≥ f(z) + f'(z)·δ − κ·δ² for |δ| ≤ reach on the
// side of z that way gives, 1 or −1. That stretch
// must lie well inside the table. It integrates the running
// maximum of the table against Taylor's kernel 1 − t.
func bend(concavity []float64, z, reach float64, way int) float64 {
	z *= cellsPerUnit
	cell := math.Floor(z)
	edge := z - cell
	if way > 0 {
		edge = 1 - edge
	}
	// Rounding may only bring a cell nearer.
	edge -= 0x1p-40
	stride := (1 - 0x1p-40) / (reach*cellsPerUnit + 0x1p-40)
	i := int(cell) + len(concavity)/2
	top := concavity[i]
	first, sum := top, top
	for ; edge*stride < 1; edge++ {
		i += way
		if concavity[i] > top {
			rest := 1 - edge*stride
			sum += (concavity[i] - top) * rest * rest
			top = concavity[i]
		}
	}
	return max(0, sum/2+0x1p-30*(math.Abs(first)+math.Abs(top)))
}
