package subdivision

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/internal/check/cells"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/kernel"
	"github.com/tubular/tubular/internal/question"
	"github.com/tubular/tubular/internal/subdivide"
)

// principalAxes returns the right singular vectors of the weights that read the input, strongest
// first, or nil if the region's cells should not be turned. A graph is often nearly linear along
// the last of them, and cells can then stay long.
func principalAxes(f *graph.Frame, region question.Region) (axes [][]float64) {
	n := f.B.Cols
	if !round(region) || n < 2 || n > cells.MaxDirections || !(graph.MaxAbs(f.Norms)*region.Radius < maxTurnedReach) {
		return nil
	}
	b, gram := f.B.Mat(), kernel.NewMat(n, n)
	kernel.Gemm(true, false, 1, b, b, 0, gram)
	var eigen mat.EigenSym
	if !(graph.MaxAbs(gram.Data) < math.MaxFloat64) || !eigen.Factorize(mat.NewSymDense(n, gram.Data), true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for j := range n {
		axes = append(axes, mat.Col(nil, n-1-j, &vectors))
	}
	return axes
}

// worstAxis returns the axis that adds most to the error of the margins' linear models or, if
// that tells nothing or the cell is already thin along it, the widest.
func worstAxis(cell *subdivide.Box, margins []subdivide.Jet) int {
	var blame subdivide.Point
	reach, worst, widest := cell.Reach(), 0, cell.Widest()
	for a, r := range reach[:cell.N] {
		for i := range margins {
			m := &margins[i]
			blame[a] += (m.Slope[a].Hi - m.Slope[a].Lo) * r
			for b := 0; b < cell.N && m.Smooth; b++ {
				blame[a] += m.Hess[a][b].Mag() * reach[b] * r
			}
		}
		if blame[a] > blame[worst] {
			worst = a
		}
	}
	if blame[worst] > 0 && blame[worst] < math.MaxFloat64 && reach[worst] > thinnest*reach[widest] {
		return worst
	}
	return widest
}
