package structure

import (
	"errors"
	"math"
	"math/big"

	"github.com/tubular/tubular/bound"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
	"github.com/tubular/tubular/internal/theorem"
)

// Rounded describes a one-layer network whose first-layer weights were rounded (X9).
type Rounded struct {
	Lattice *Lattice
	// Eta bounds how far rounding moves any difference of two scores on B(center, rho+eps).
	Eta float64
	// Bound is tube-lattice for the rounded network: the first term of X9.
	Bound bound.Applied
}

// Round rounds the first-layer weights of a network to multiples of 1/q, in the
// units of its input. The center has one entry for each input.
func (s *Summary) Round(q int, center []float64, eps, rho float64) (Rounded, error) {
	if s.sigmoids == 0 {
		return Rounded{}, errors.New("rounding needs a model with one hidden sigmoid or tanh layer")
	}
	layer := s.net.Layers[0]
	w := layer.Terms[0].W
	if w.Rows*w.Cols > maxLatticeEntries {
		return Rounded{}, errors.New("the first layer is too large to write out as integers")
	}
	slope := 1.0
	if layer.Act == activation.Sigmoid {
		slope = 0.25
	}
	reach := interval.Point(rho).Shift(eps)
	rows, moves := make([][]float64, w.Rows), make([]interval.I, w.Rows)
	for k := range rows {
		rows[k], moves[k] = roundRow(w, k, float64(q), center, reach)
		moves[k] = moves[k].Scale(slope)
	}
	eta := largestChange(s.net.Output(), moves)
	if !(eta <= math.MaxFloat64) {
		return Rounded{}, errors.New("the effect of rounding overflows; use a smaller ball or centre")
	}
	lattice := floatLattice(rows)
	lattice.Q = big.NewInt(int64(q))
	value := lattice.Sections().Ball(s.N, ratio(eps, rho)).Scale(theorem.Pairs(s.Classes), 1)
	// Nothing was evaluated for the rounded network, so only its shape is checked.
	a := apply("tube-lattice", value, nil)
	a.Hypotheses[0].Status, a.Assumes = bound.Checked, a.Assumes[1:]
	return Rounded{lattice, eta, a}, nil
}

// roundRow returns row k of w as integers over q, and encloses a bound on how
// far that moves the unit's pre-activation within reach of center.
func roundRow(w *graph.Matrix, k int, q float64, center []float64, reach interval.I) ([]float64, interval.I) {
	row := make([]float64, w.Cols)
	var atCenter, square interval.I
	stored := w.Row(k)
	for p, j := range stored.Cols {
		row[j] = math.Round(stored.Val[p] * q)
		change := stored.Weight(p).Sub(interval.Point(row[j]).Div(interval.Point(q)))
		atCenter, square = atCenter.Add(change.Scale(center[j])), square.Add(change.Sqr())
	}
	return row, atCenter.Abs().Add(interval.Sqrt(square).Mul(reach))
}

// largestChange bounds Σ_k |d_k|·moves[k], where d is the difference of any two rows of output weights.
func largestChange(output *graph.Layer, moves []interval.I) float64 {
	if len(output.Terms) == 0 {
		return 0
	}
	w, eta := output.Terms[0].W, 0.0
	rows := make([][]interval.I, w.Rows)
	for i := range rows {
		rows[i] = make([]interval.I, w.Cols)
		stored := w.Row(i)
		for p, j := range stored.Cols {
			rows[i][j] = stored.Weight(p)
		}
		for _, other := range rows[:i] {
			var sum interval.I
			for k, move := range moves {
				sum = sum.Add(rows[i][k].Sub(other[k]).Abs().Mul(move))
			}
			eta = max(eta, sum.Hi)
		}
	}
	return eta
}
