package structure

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/tubular/tubular/internal/expr"
	"github.com/tubular/tubular/internal/graph"
	"github.com/tubular/tubular/internal/numeric/activation"
	"github.com/tubular/tubular/internal/numeric/interval"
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
	return ofNetwork(net, stored, networkFormat(net, wholeRanges(net)), expr.Domain{})
}

// OfNetworkOn is like [OfNetwork], but falls back on a box if the network has a
// format only there. For each layer that [NeedsDomain], ranges holds its
// pre-activations on the box.
func OfNetworkOn(net *graph.Graph, stored [][]float64, box []interval.I, ranges map[int][]interval.I) *Summary {
	if s := OfNetwork(net, stored); s.Format != nil || len(ranges) == 0 {
		return s
	}
	return ofNetwork(net, stored, networkFormat(net, ranges), expr.Domain{Box: box})
}

func ofNetwork(net *graph.Graph, stored [][]float64, format *pfaffian.Format, domain expr.Domain) *Summary {
	s := Summary{N: net.Inputs, Classes: net.Classes(), Format: format, domain: domain, net: net, probe: networkProbe(net)}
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
