package tubular

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
)

// isTable reports whether features mean something one by one, as pixels do not.
// Wide data counts as an image if its columns are only numbered, and most of
// those that vary fill one common range.
func (d *Data) isTable(n int) bool {
	const narrow = 48
	stem := func(name string) string { return strings.Trim(name, "0123456789_-x") }
	if n <= narrow || slices.ContainsFunc(d.Columns, func(name string) bool { return stem(name) != stem(d.Columns[0]) }) {
		return true
	}
	ranges := d.spreads(n, false)
	widest := floats.Max(ranges)
	varying := floats.Count(func(r float64) bool { return r > 0 }, ranges)
	return 2*floats.Count(func(r float64) bool { return r >= widest/2 }, ranges) < varying
}

// binaryColumns lists the features that hold 0 and 1, and nothing else.
func (d *Data) binaryColumns(n int) []int {
	var binary []int
	var column []float64
	for j := range n {
		column = d.values(column[:0], j)
		other := slices.ContainsFunc(column, func(v float64) bool { return v != 0 && v != 1 })
		if !other && slices.Contains(column, 0) && slices.Contains(column, 1) {
			binary = append(binary, j)
		}
	}
	return binary
}

// moves returns the few features that change most from x to point, in units of
// scale. Changes far smaller than the largest are left out.
func (d *Data) moves(x, point, scale []float64) []Move {
	const listed, negligible = 3, 0.01
	size := func(j int) float64 {
		if scale != nil && scale[j] != 0 {
			return math.Abs(point[j]-x[j]) / scale[j]
		}
		return math.Abs(point[j] - x[j])
	}
	order := indices(len(x))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(size(j), size(i)) })
	var moves []Move
	for _, j := range order[:min(len(order), listed)] {
		if size(j) > negligible*size(order[0]) {
			moves = append(moves, Move{Feature: j, Name: d.Column(j), From: x[j], By: point[j] - x[j]})
		}
	}
	return moves
}

// fractional names the first few of the binary columns that are not 0 or 1 at point.
func (d *Data) fractional(point []float64, binary []int) []string {
	const listed, noise = 10, 1e-6
	var names []string
	for _, j := range binary {
		if min(math.Abs(point[j]), math.Abs(point[j]-1)) > noise && len(names) < listed {
			names = append(names, d.Column(j))
		}
	}
	return names
}
