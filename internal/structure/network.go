package structure

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/theorem"
	"github.com/tubular/tubular/pfaffian"
)

// Lattice describes weights as integers over their least common denominator Q.
type Lattice struct {
	*theorem.Lattice
	Q *big.Int
}

// OfNetwork summarizes the decision boundary of net. If stored is not nil, the
// first layer's pre-activation is exactly stored·y plus a constant, for some
// affine function y of the input.
func OfNetwork(net *graph.Graph, stored [][]float64) *Summary {
	s := Summary{N: net.Inputs, Classes: net.Classes(), Format: networkFormat(net), net: net, probe: networkProbe(net)}
	if s.Format != nil {
		s.betas = []int{s.Format.Beta}
	}
	var first []*graph.Matrix
	for _, l := range net.Layers {
		s.deviation = max(s.deviation, l.Dev)
		for _, t := range l.Terms {
			if t.From == graph.Input {
				first = append(first, t.W)
			}
		}
	}
	s.Rank = structuralRank(first, net.Inputs)
	onlyFirstLayer := len(first) == 1 && len(net.Layers[0].Terms) == 1
	if act := net.Layers[0].Act; onlyFirstLayer && len(net.Layers) == 2 && (act == activation.Sigmoid || act == activation.Tanh) {
		s.sigmoids = net.Units()
	}
	if !onlyFirstLayer || len(stored) != first[0].Rows {
		stored = exactRows(first)
	}
	if len(stored) > 0 && (s.sigmoids > 0 || len(stored)*len(stored[0]) <= maxRankEntries) {
		lattice := floatLattice(stored)
		s.Rank = min(s.Rank, lattice.Rank)
		if s.sigmoids > 0 {
			s.Lattice = lattice
		}
	}
	return prepared(s)
}

// networkFormat follows the network-format rule through any acyclic graph.
func networkFormat(net *graph.Graph) *pfaffian.Format {
	values, length := make([]theorem.Degrees, len(net.Layers)), 0
	for i, l := range net.Layers {
		values[i] = theorem.Affine
		for _, t := range l.Terms {
			if t.From != graph.Input {
				values[i] = values[i].Join(values[t.From])
			}
		}
		if l.Op != nil {
			return nil // the rule knows no product or maximum
		}
		if l.Act != nil {
			chain, analytic := l.Act.Chain()
			analytic = analytic && len(l.Act.Kinks()) == 0 // the theorems need a chain on the whole line
			values[i] = values[i].Activate(chain)
			if length += l.Width() * len(chain.Links); !analytic || values[i].Chain > maxDegree {
				return nil
			}
		}
	}
	format := values[len(values)-1].Format(length)
	return &format
}

// maxDegree keeps the degrees of very deep networks from overflowing.
const maxDegree = 1 << 36

// structuralRank bounds the rank of stacked matrices by the rows, and the
// columns, that are not certainly zero.
func structuralRank(stack []*graph.Matrix, cols int) int {
	rows, columns, used := 0, 0, make([]bool, cols)
	for _, m := range stack {
		for i := range m.Rows {
			live := 0
			row := m.Row(i)
			for p, j := range row.Cols {
				if row.Weight(p).Mag() == 0 {
					continue
				}
				if live = 1; !used[j] {
					used[j] = true
					columns++
				}
			}
			rows += live
		}
	}
	return min(rows, columns)
}

// Limits on the matrices that are written out as integers.
const (
	maxRankEntries    = 100_000
	maxLatticeEntries = 20_000_000
)

// exactRows returns the rows of stacked matrices, or nil unless they are exact and of moderate size.
func exactRows(stack []*graph.Matrix) [][]float64 {
	var rows [][]float64
	for _, m := range stack {
		if !m.Exact() || (len(rows)+m.Rows)*m.Cols > maxLatticeEntries {
			return nil
		}
		dense := m.Mat()
		for i := range m.Rows {
			rows = append(rows, dense.Row(i))
		}
	}
	return rows
}

// oddPart writes a finite x as k·2^e with k odd, or 0.
func oddPart(x float64) (k int64, e int) {
	if x == 0 {
		return 0, 0
	}
	fraction, e := math.Frexp(x)
	k = int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(k))
	return k >> zeros, e - 53 + zeros
}

func floatLattice(rows [][]float64) *Lattice {
	shift := 0
	for _, row := range rows {
		for _, x := range row {
			_, e := oddPart(x)
			shift = max(shift, -e)
		}
	}
	p := theorem.Matrix{Rows: len(rows), Cols: len(rows[0]), Entry: func(i, j int, dst *big.Int) {
		k, e := oddPart(rows[i][j])
		dst.Lsh(dst.SetInt64(k), uint(e+shift))
	}}
	return &Lattice{theorem.NewLattice(p), new(big.Int).Lsh(big.NewInt(1), uint(shift))}
}
